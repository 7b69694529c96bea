package release

import (
	"archive/zip"
	"crypto/x509"
	"encoding/pem"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"
)

// The end-to-end tests unpack a tarball and run an image.
func TestZipKeepsContentAndModes(t *testing.T) {
	name := filepath.Join(t.TempDir(), "a.zip")
	if err := writeArchive(name, Within("top", []File{{"run.exe", []byte("code"), true}})); err != nil {
		t.Fatal(err)
	}
	archive, err := zip.OpenReader(name)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	if content, err := fs.ReadFile(archive, "top/run.exe"); string(content) != "code" || archive.File[0].Mode() != 0o755 {
		t.Errorf("got %q with mode %v, %v", content, archive.File[0].Mode(), err)
	}
}

func TestImageTrustsTheCloudsRoots(t *testing.T) {
	var names []string
	for block, rest := pem.Decode(rootCertificates().Content); block != nil; block, rest = pem.Decode(rest) {
		root, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, root.Subject.CommonName)
	}
	for _, want := range []string{"Amazon Root CA 1", "GTS Root R1", "ISRG Root X1"} {
		if !slices.Contains(names, want) {
			t.Errorf("no %s", want)
		}
	}
}
