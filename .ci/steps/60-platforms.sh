# Nothing here is run, so the optimiser is turned off to save time.
for platform in linux/arm64 {darwin,windows}/{amd64,arm64}; do
	echo "$platform"
	GOOS=${platform%/*} GOARCH=${platform#*/} go build -gcflags='all=-N -l -dwarf=false' ./...
done
