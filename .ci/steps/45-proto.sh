# The API must be tidy, and its Go files what buf would write.
version=1.66.0
prefix=${tools:?}/buf-$version
if [[ ! -x $prefix/bin/buf ]]; then
	if command -v micromamba >/dev/null; then
		micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "buf=$version"
	else
		GOBIN=$prefix/bin go install "github.com/bufbuild/buf/cmd/buf@v$version"
	fi
fi

"$prefix/bin/buf" lint
"$prefix/bin/buf" format --diff --exit-code
"$prefix/bin/buf" generate --output "${scratch:?}"
diff -r --exclude '*.proto' --exclude state.go proto "$scratch/proto"
