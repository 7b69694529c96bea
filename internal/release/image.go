package release

import (
	"bytes"
	"encoding/pem"
	"io"
	"path"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// Image is a container image that holds nothing but its files.
type Image struct {
	Name     string // with its registry and tag
	Platform string
	User     string
	Command  []string
	Files    []File
}

// Write saves the image as docker, podman, ctr, kind and crane load it.
func (i Image) Write(file string) error {
	tag, err := name.NewTag(i.Name)
	if err != nil {
		return err
	}
	var content bytes.Buffer
	if err := writeTarball(&content, i.Files); err != nil {
		return err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content.Bytes())), nil })
	if err != nil {
		return err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: path.Dir(i.Platform), Architecture: path.Base(i.Platform), Created: v1.Time{Time: stamp}, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{User: i.User, Cmd: i.Command, Env: []string{"PATH=/usr/local/bin"}},
	})
	if err != nil {
		return err
	}
	if image, err = mutate.AppendLayers(image, layer); err != nil {
		return err
	}
	return tarball.WriteToFile(file, tag, image)
}

// rootCertificates lets the image reach the data services and cloud storage. A
// file of certificates cannot say that a root is trusted only in part, so
// those are left out.
func rootCertificates() File {
	file := File{Path: "etc/ssl/certs/ca-certificates.crt"}
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			file.Content = append(file.Content, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return file
}
