package pages

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/edsrzf/mmap-go"
)

// file is filled from its start.
type file struct {
	handle *os.File
	memory mmap.MMap
	used   int
}

// defaultFolder prefers the user's cache, since the temporary folder is often held in
// memory. A container's user often has a home that cannot be written to.
func defaultFolder() string {
	if cache, err := os.UserCacheDir(); err == nil {
		folder := filepath.Join(cache, "plearn")
		if trial, err := newFile(folder, 1); err == nil {
			trial.free()
			return folder
		}
	}
	return os.TempDir()
}

func newFile(folder string, size int) (*file, error) {
	const deleteOnClose = 0x04000000 // Windows cannot remove a file that is open
	path, flags := filepath.Join(folder, "plearn-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL
	if runtime.GOOS == "windows" {
		flags |= deleteOnClose
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	handle, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, err
	}
	f := &file{handle: handle}
	if runtime.GOOS != "windows" {
		err = os.Remove(path)
	}
	if err = errors.Join(err, handle.Truncate(int64(size))); err == nil {
		f.memory, err = mmap.Map(handle, mmap.RDWR, 0)
	}
	if err != nil {
		return nil, errors.Join(err, handle.Close())
	}
	mapped.Lock()
	defer mapped.Unlock()
	mapped.files = append(mapped.files, f)
	return f, nil
}

// piece is the most that is written at once. Linux caches each write as one large page, which is
// as quick to map as a small one, but all counts as in memory once a single column of it is read.
const piece, streamedPiece = 64 << 10, 2 << 20

var zeros [streamedPiece]byte

// write puts content at an offset, or so many zeros if it is nil. Writing those, and not
// leaving a hole, makes a full disk an error here in place of a crash later.
func (f *file) write(offset, size, piece int, content []byte) (err error) {
	for done := 0; done < size && err == nil; {
		some := zeros[:min(piece-(offset+done)%piece, size-done)]
		if content != nil {
			some = content[done:][:len(some)]
		}
		_, err = f.handle.WriteAt(some, int64(offset+done))
		done += len(some)
	}
	return err
}

func (f *file) slice(offset, size int) []byte { return slices.Clip(f.memory[offset:][:size]) }

func (f *file) free() {
	mapped.Lock()
	mapped.files = slices.DeleteFunc(mapped.files, func(other *file) bool { return other == f })
	mapped.Unlock()
	mapped.bytes.Add(-int64(f.used))
	_ = errors.Join(f.memory.Unmap(), f.handle.Close()) // nothing is lost
}
