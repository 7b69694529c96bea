package release

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
)

// stamp is every file's time, so that one commit always gives the same bytes.
var stamp = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// File is a member of an archive or an image.
type File struct {
	Path       string
	Content    []byte
	Executable bool
}

func (f File) mode() fs.FileMode {
	if f.Executable {
		return 0o755
	}
	return 0o644
}

// Within returns the files moved into a folder.
func Within(folder string, files []File) (moved []File) {
	for _, f := range files {
		f.Path = path.Join(folder, f.Path)
		moved = append(moved, f)
	}
	return moved
}

// readFiles reads the named files, and all that is in the named folders.
func readFiles(from fs.FS, names ...string) (files []File, err error) {
	for _, name := range names {
		err = errors.Join(err, fs.WalkDir(from, name, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(from, path)
			files = append(files, File{Path: path, Content: content})
			return err
		}))
	}
	return files, err
}

func writeArchive(name string, files []File) error {
	write := writeTarball
	if strings.HasSuffix(name, ".zip") {
		write = writeZip
	}
	var archive bytes.Buffer
	if err := write(&archive, files); err != nil {
		return err
	}
	return os.WriteFile(name, archive.Bytes(), 0o666)
}

func writeTarball(w io.Writer, files []File) error {
	zipper := gzip.NewWriter(w)
	archive := tar.NewWriter(zipper)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: f.Path, Mode: int64(f.mode()), Size: int64(len(f.Content)), ModTime: stamp}); err != nil {
			return err
		}
		if _, err := archive.Write(f.Content); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), zipper.Close())
}

func writeZip(w io.Writer, files []File) error {
	archive := zip.NewWriter(w)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.Path, Method: zip.Deflate, Modified: stamp}
		header.SetMode(f.mode())
		member, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := member.Write(f.Content); err != nil {
			return err
		}
	}
	return archive.Close()
}
