# `buf generate` rewrites the Go files under proto/. The plugins are the tools
# that go.mod pins.
version: v2
plugins:
  - local: [go, tool, protoc-gen-go]
    out: proto
    opt: paths=source_relative
  - local: [go, tool, protoc-gen-go-grpc]
    out: proto
    opt: paths=source_relative
