package source

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/plearn/plearn/pkg/dataset"
)

const (
	zipMagic     = "PK\x03\x04"
	workbookPart = "[Content_Types].xml"
	maxMembers   = 1_000_000
	// maxKeptBytes bounds the small members of a tar archive that stay in memory.
	maxKeptBytes = 256 << 20
)

// Bundle is a folder, or a zip or tar archive. Nothing is ever unpacked to
// disk, and only its own members can be read.
type Bundle struct {
	Path string
	// Members lists the files by their slash-separated paths, sorted.
	Members []string

	files fs.FS             // nil for tar, which can only be read in order
	kept  map[string][]byte // of a tar archive
	close func() error
}

// OpenBundle returns nil if name is neither a folder nor an archive. The
// members for which isIndex holds can be read without a further pass.
func OpenBundle(ctx context.Context, name string, isIndex func(member string) bool) (*Bundle, error) {
	info, err := os.Stat(name)
	if name == Stdin || err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return nil, nil
	}
	b := &Bundle{Path: name, kept: map[string][]byte{}}
	if info.IsDir() {
		b.files = os.DirFS(name)
	} else if archive, err := zip.OpenReader(name); err == nil || errors.Is(err, zip.ErrInsecurePath) {
		b.files, b.close = archive, archive.Close
		if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == workbookPart }) {
			return nil, archive.Close()
		}
		if err := checkGrowth(name, info.Size(), unpackedSize(&archive.Reader)); err != nil {
			return nil, errors.Join(err, archive.Close())
		}
	}
	if b.files != nil {
		err = b.listFiles(ctx)
	} else if err = b.listTar(ctx, isIndex); errors.Is(err, errNotTar) {
		return nil, nil
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	slices.Sort(b.Members)
	b.Members = slices.Compact(b.Members)
	return b, nil
}

// OpenSiblings returns the files of a folder, without those of its subfolders.
func OpenSiblings(dir string) (*Bundle, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, pathError(dir, err)
	}
	b := &Bundle{Path: dir, files: os.DirFS(dir)}
	for _, entry := range entries {
		if !entry.IsDir() {
			b.Members = append(b.Members, entry.Name())
		}
	}
	return b, nil
}

// Close releases the bundle.
func (b *Bundle) Close() {
	if b.close != nil {
		_ = b.close()
	}
}

// Name returns the path of a member, for messages and reports.
func (b *Bundle) Name(member string) string { return filepath.Join(b.Path, filepath.FromSlash(member)) }

// Has reports whether member is in the bundle.
func (b *Bundle) Has(member string) bool {
	_, found := slices.BinarySearch(b.Members, member)
	return found
}

// Each calls visit with each of members open, in the order that is cheapest.
func (b *Bundle) Each(ctx context.Context, members []string, sheet string, visit func(member string, f *File) error) error {
	decode := func(member string, stored io.Reader) error {
		f, err := Decode(ctx, b.Name(member), stored, sheet)
		if err != nil {
			return err
		}
		defer f.Close()
		return visit(member, f)
	}
	inTar := map[string]bool{}
	for _, member := range members {
		var err error
		if content, ok := b.kept[member]; ok {
			err = decode(member, bytes.NewReader(content))
		} else if b.files != nil {
			err = b.withFile(member, decode)
		} else {
			inTar[member] = true
		}
		if err != nil {
			return err
		}
	}
	if len(inTar) == 0 {
		return nil
	}
	return b.walkTar(ctx, func(member string, content io.Reader) error {
		if !inTar[member] {
			return nil
		}
		delete(inTar, member)
		if err := decode(member, content); err != nil || len(inTar) > 0 {
			return err
		}
		return fs.SkipAll
	})
}

func (b *Bundle) withFile(member string, use func(string, io.Reader) error) error {
	stored, err := b.files.Open(member)
	if err != nil {
		return pathError(b.Name(member), err)
	}
	defer func() { _ = stored.Close() }()
	return use(member, stored)
}

// add lists a member, unless it is hidden or litter from macOS.
func (b *Bundle) add(member string) (added bool, err error) {
	if strings.HasPrefix(path.Base(member), ".") || strings.HasPrefix(member, "__MACOSX/") {
		return false, nil
	}
	if len(b.Members) >= maxMembers {
		return false, &dataset.InputError{File: b.Path, Problem: fmt.Sprintf("it passes the limit of %d files", maxMembers), Remedy: "name the study's own folder"}
	}
	b.Members = append(b.Members, member)
	return true, nil
}

func (b *Bundle) listFiles(ctx context.Context) error {
	return fs.WalkDir(b.files, ".", func(member string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return pathError(b.Name(member), err)
		case !entry.IsDir():
			_, err = b.add(member)
			return err
		case member != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		}
		return ctx.Err()
	})
}

func (b *Bundle) listTar(ctx context.Context, isIndex func(string) bool) error {
	room := int64(maxKeptBytes)
	return b.walkTar(ctx, func(member string, content io.Reader) error {
		if added, err := b.add(member); !added || !isIndex(member) || room <= 0 {
			return err
		}
		kept, err := io.ReadAll(io.LimitReader(content, room))
		if err != nil {
			return damaged(b.Path, "tar", err)
		}
		if room -= int64(len(kept)); room > 0 {
			b.kept[member] = kept
		}
		return nil
	})
}

var errNotTar = errors.New("not a tar archive")

// walkTar visits the regular files of a tar archive, until fs.SkipAll.
func (b *Bundle) walkTar(ctx context.Context, visit func(member string, content io.Reader) error) error {
	stored, err := os.Open(b.Path)
	if err != nil {
		return pathError(b.Path, err)
	}
	defer func() { _ = stored.Close() }()
	content, release, err := decompress(ctx, b.Path, &tally{r: stored})
	if err != nil {
		return err
	}
	defer release()
	const magicAt = 257
	if start, _ := content.Peek(magicAt + 6); !bytes.HasSuffix(start, []byte("ustar\x00")) && !bytes.HasSuffix(start, []byte("ustar ")) {
		return errNotTar
	}
	for archive := tar.NewReader(content); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, content) // gzip's checksum comes last
			return err
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return damaged(b.Path, "tar", err)
		}
		member := path.Clean(header.Name)
		if header.Typeflag != tar.TypeReg || !fs.ValidPath(member) {
			continue
		}
		if err := visit(member, archive); errors.Is(err, fs.SkipAll) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func unpackedSize(archive *zip.Reader) (size int64) {
	for _, f := range archive.File {
		size += int64(min(f.UncompressedSize64, maxBytes+1))
	}
	return size
}

// readWhole holds in memory a format that is read from its end.
func readWhole(name string, content io.Reader, limit int64) (*bytes.Reader, error) {
	whole, err := io.ReadAll(io.LimitReader(content, limit+1))
	if err == nil && int64(len(whole)) > limit {
		err = tooLargeToHold(name, limit)
	}
	return bytes.NewReader(whole), err
}

func tooLargeToHold(name string, limit int64) error {
	return &dataset.InputError{File: name, Problem: fmt.Sprintf("it passes the limit of %d GiB for its format", limit>>30), Remedy: "save it as CSV or TSV"}
}

// checkWorkbook refuses a zip file that is no workbook, or unpacks to too much.
func checkWorkbook(name string, stored *bytes.Reader) error {
	archive, err := zip.NewReader(stored, stored.Size())
	if err != nil {
		return damaged(name, "zip or xlsx", err)
	}
	if !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == workbookPart }) {
		return &dataset.InputError{File: name, Problem: "this is a zip archive, not a table", Remedy: "unpack it first"}
	}
	size := unpackedSize(archive)
	if size > maxWorkbookBytes {
		return tooLargeToHold(name, maxWorkbookBytes)
	}
	if size > max(debug.SetMemoryLimit(-1), freeBytes) {
		return &dataset.InputError{File: name, Problem: "a workbook is read whole, and this one does not fit in memory", Remedy: "save it as CSV or TSV, or raise --max-memory"}
	}
	return checkGrowth(name, stored.Size(), size)
}
