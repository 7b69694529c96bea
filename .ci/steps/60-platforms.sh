# Nothing here is run, so the optimiser is turned off to save time. plearnd adds
# etcd and the clouds' libraries, which take minutes a platform: plearnrelease
# builds those.
for platform in linux/arm64 {darwin,windows}/{amd64,arm64}; do
	echo "$platform"
	GOOS=${platform%/*} GOARCH=${platform#*/} go build -gcflags='all=-N -l -dwarf=false' ./cmd/plearnctl ./worker
done
