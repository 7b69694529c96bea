version=2.12.2
prefix=${tools:?}/golangci-lint-$version
if [[ ! -x $prefix/bin/golangci-lint ]]; then
	if command -v micromamba >/dev/null; then
		micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "golangci-lint=$version"
	else
		GOBIN=$prefix/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
	fi
fi
need_debian shellcheck shellcheck

go vet ./...
# A shared cache replays findings under the paths of other checkouts, where the
# exclusions no longer match them.
GOLANGCI_LINT_CACHE=${scratch:?}/cache "$prefix/bin/golangci-lint" run --allow-parallel-runners ./...
git ls-files -z '*.go' | xargs -0 gofmt -l | (! grep .)
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
