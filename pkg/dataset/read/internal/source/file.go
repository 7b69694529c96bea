// Package source turns what users have on disk into text: it decompresses,
// decodes, hashes, renders workbooks and Parquet as tab-separated lines, and
// reads folders and archives in place, without unpacking them.
package source

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// The limits on decompression. A stream may grow to freeBytes at any rate, and
// past that to maxRatio times its stored size, which only padding can exceed.
const (
	maxBytes    = 256 << 30
	freeBytes   = 128 << 20
	maxRatio    = 500
	maxWindow   = 128 << 20
	bufferBytes = 64 << 10
)

// File is an open input. Reading it gives its text in UTF-8.
type File struct {
	// Name is the file's in messages.
	Name string
	// Container is "xlsx" or "Parquet" if the text was rendered from one.
	Container string

	start   []byte // the first of the text, folded
	text    io.Reader
	stored  *tally
	closers []func()
}

// Open opens a file, or standard input. Sheet picks from a workbook.
func Open(ctx context.Context, path, sheet string) (*File, error) {
	if path == Stdin {
		return Decode(ctx, "standard input", os.Stdin, sheet)
	}
	stored, err := os.Open(path)
	if err != nil {
		return nil, pathError(path, err)
	}
	file, err := Decode(ctx, path, stored, sheet)
	if err != nil {
		_ = stored.Close()
		return nil, err
	}
	file.closers = append(file.closers, func() { _ = stored.Close() })
	return file, nil
}

// Decode reads a file from its stored bytes, which tell its format.
func Decode(ctx context.Context, name string, stored io.Reader, sheet string) (*File, error) {
	f := &File{Name: name, stored: &tally{r: stored, hash: sha256.New()}}
	content, release, err := decompress(ctx, name, f.stored)
	if err != nil {
		return nil, err
	}
	f.closers = append(f.closers, release)
	start, _ := content.Peek(512) // a fault here comes again with the first Read
	switch {
	case bytes.HasPrefix(start, []byte(zipMagic)):
		f.Container, err = "xlsx", f.render(ctx, func() (renderer, error) { return openWorkbook(name, content, sheet) })
	case bytes.HasPrefix(start, []byte("PAR1\x15")):
		whole := new(pages.Spool)
		f.Container, err = "Parquet", f.render(ctx, func() (renderer, error) { return openParquet(name, content, whole) })
		f.closers = append(f.closers, whole.Free)
	default:
		if f.text = content; len(start) > 0 && start[0] >= utf8.RuneSelf { // it may be a byte order mark
			f.text = transform.NewReader(content, unicode.BOMOverride(transform.Nop))
		}
		f.start = folded(start)
		err = f.refuse(unreadFormats)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *File) Read(p []byte) (int, error) { return f.text.Read(p) }

// Digest returns the size and SHA-256 of the stored bytes, reading any that remain.
func (f *File) Digest() (size int64, sum string, err error) {
	if _, err := io.Copy(io.Discard, f.text); err != nil {
		return 0, "", err
	}
	return f.stored.size, hex.EncodeToString(f.stored.hash.Sum(nil)), nil
}

// Close releases the file.
func (f *File) Close() {
	for _, release := range f.closers {
		release()
	}
}

// A renderer writes a table as tab-separated text.
type renderer func(io.Writer) error

// render starts a renderer, which has stopped by the time that later closers run.
func (f *File) render(ctx context.Context, open func() (renderer, error)) (err error) {
	defer parallel.Recover(&err)
	write, err := open()
	if err != nil {
		return err
	}
	text, w := io.Pipe()
	stopped := make(chan struct{})
	go func() {
		var err error
		defer close(stopped)
		defer func() { w.CloseWithError(err) }()
		defer parallel.Recover(&err)
		err = write(w)
	}()
	f.text = &guard{ctx: ctx, name: f.Name, r: text, stored: f.stored}
	f.closers = append(f.closers, func() {
		_ = text.Close()
		<-stopped
	})
	return nil
}

// decompress undoes gzip or zstd, if stored is either.
func decompress(ctx context.Context, name string, stored *tally) (content *bufio.Reader, release func(), err error) {
	buffered := bufio.NewReaderSize(stored, bufferBytes)
	guarded := &guard{ctx: ctx, name: name, r: buffered, stored: stored}
	release = func() {}
	switch start, _ := buffered.Peek(4); {
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		guarded.format = "gzip"
		guarded.r, err = gzip.NewReader(buffered)
	case bytes.Equal(start, []byte("\x28\xb5\x2f\xfd")):
		var decoder *zstd.Decoder
		decoder, err = zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		guarded.format, guarded.r, release = "zstd", decoder, decoder.Close
	}
	if err != nil {
		return nil, nil, guarded.explain(err)
	}
	return bufio.NewReaderSize(guarded, bufferBytes), release, nil
}

// A tally counts, and optionally hashes, the bytes read through it.
type tally struct {
	r    io.Reader
	hash hash.Hash
	size int64
}

func (t *tally) Read(p []byte) (int, error) {
	n, err := t.r.Read(p)
	t.size += int64(n)
	if t.hash != nil {
		t.hash.Write(p[:n])
	}
	return n, err
}

// A guard enforces the limits on a decompressed stream, and names its faults.
type guard struct {
	ctx          context.Context
	name, format string
	r            io.Reader
	stored       *tally
	size         int64
	err          error
}

func (g *guard) Read(p []byte) (int, error) {
	if g.err == nil {
		g.err = g.ctx.Err()
	}
	if g.err == nil {
		g.err = checkGrowth(g.name, g.stored.size, g.size)
	}
	if g.err != nil {
		return 0, g.err
	}
	n, err := g.r.Read(p)
	g.size += int64(n)
	if err != nil {
		g.err = g.explain(err)
	}
	return n, g.err
}

func (g *guard) explain(err error) error {
	var input *dataset.InputError
	var path *fs.PathError
	switch {
	case errors.Is(err, io.EOF) || errors.As(err, &input) || errors.Is(err, pages.ErrNoRoom) || g.ctx.Err() != nil:
		return err
	case errors.As(err, &path):
		return pathError(g.name, err)
	}
	return damaged(g.name, g.format, err)
}

func checkGrowth(name string, stored, unpacked int64) error {
	if unpacked <= freeBytes || unpacked <= maxBytes && unpacked/maxRatio <= stored {
		return nil
	}
	return &dataset.InputError{
		File:    name,
		Problem: fmt.Sprintf("the content passes the limit of %d GiB, or of %d times its compressed size", maxBytes>>30, maxRatio),
		Remedy:  "if it is real data, unpack it first or cut it down",
	}
}

func damaged(name, format string, err error) error {
	var input *dataset.InputError
	if errors.As(err, &input) || errors.Is(err, context.Canceled) {
		return err
	}
	if format != "" {
		format += " "
	}
	problem := fmt.Sprintf("the %sfile is damaged (%v)", format, err)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		problem = fmt.Sprintf("the %sfile is truncated", format)
	}
	return &dataset.InputError{File: name, Problem: problem, Remedy: "download or copy it again"}
}

// pathError makes a bad path the user's fault, and leaves a failing disk the machine's.
func pathError(name string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &dataset.InputError{File: name, Problem: "there is no such file", Remedy: "check the path"}
	case errors.Is(err, fs.ErrPermission):
		return &dataset.InputError{File: name, Problem: "you have no permission to read it"}
	}
	switch info, statErr := os.Stat(name); {
	case statErr != nil:
		return &dataset.InputError{File: name, Problem: err.Error(), Remedy: "check the path"}
	case info.IsDir():
		return &dataset.InputError{File: name, Problem: "this is a folder", Remedy: "name a file"}
	}
	return err
}
