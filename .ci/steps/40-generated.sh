# Generated files and go.mod must be what their tools would write.
go mod tidy -diff
snapshot() { git ls-files -z --cached --others --exclude-standard | sort -z | xargs -0 sha256sum; }
snapshot >"${scratch:?}/before"
go generate ./...
snapshot | diff "$scratch/before" -
