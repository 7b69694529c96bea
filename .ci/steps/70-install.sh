# Installs the last commit as a user would, with git sent to a local copy of
# the repository, and runs it away from the checkout.
module=$(go list -m)
commit=$(git rev-parse HEAD)
git init --quiet --bare --initial-branch=main "${scratch:?}/repository"
git -C "$scratch/repository" fetch --quiet --update-shallow "$PWD" HEAD:main
cd "$scratch" || exit

GIT_ALLOW_PROTOCOL=file GIT_CONFIG_COUNT=1 \
	GIT_CONFIG_KEY_0="url.file://$scratch/repository.insteadOf" GIT_CONFIG_VALUE_0="https://$module" \
	GOPRIVATE=${module%/*} GOBIN=$scratch/bin go install "$module/cmd/plearnctl@$commit"

bin/plearnctl version | grep -F "${commit:0:12}"
bin/plearnctl example >/dev/null
test -s example/result/edges.tsv
