// Package store keeps a cluster's data, checkpoints and results in a folder or
// a bucket. A program links the drivers of the clouds that it supports.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	"gocloud.dev/gcerrors"
	"google.golang.org/api/googleapi"
)

// A request may take this long, and a second more for each slowestRate bytes,
// so that a store which has gone silent counts as failing.
const (
	patience    = 30 * time.Second
	slowestRate = 1 << 20
)

// Store is a flat set of named objects, each written whole or not at all.
type Store struct {
	bucket *blob.Bucket
	folder string // empty for a bucket
	prefix string
}

// Open opens a folder, given as a path or a file:// URL, or a bucket.
func Open(ctx context.Context, location string) (*Store, error) {
	if strings.HasPrefix(location, "file://") {
		parsed, err := url.Parse(location)
		if err != nil {
			return nil, err
		}
		location = parsed.Host + parsed.Path
		if drive := strings.TrimPrefix(location, "/"); filepath.VolumeName(drive) != "" {
			location = drive
		}
	}
	s := &Store{}
	var err error
	if strings.Contains(location, "://") {
		s.bucket, err = blob.OpenBucket(ctx, location)
	} else {
		err = s.openFolder(location)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the store: %w", err)
	}
	return s, nil
}

func (s *Store) openFolder(path string) (err error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	// fileblob lists nothing in a folder that is a link.
	if _, notLink := os.Readlink(filepath.Clean(path)); notLink == nil {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	// NoTempDir keeps unfinished objects, which are patient data, out of the
	// system's temporary folder.
	s.folder = path
	s.bucket, err = fileblob.OpenBucket(path, &fileblob.Options{DirFileMode: 0o700, NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
	return err
}

// Close ends the use of the store and of all its views.
func (s *Store) Close() error { return s.bucket.Close() }

// Within returns a view of the objects whose names start with prefix.
func (s *Store) Within(prefix string) *Store { return &Store{s.bucket, s.folder, s.prefix + prefix} }

// Missing reports whether an error means that there is no such object. The drivers
// also say NotFound for Google's 403, for a missing S3 bucket, and for Azure's unknown host.
func Missing(err error) bool {
	if google, ok := errors.AsType[*googleapi.Error](err); ok && google.Code != http.StatusNotFound {
		return false
	}
	var amazon interface{ ErrorCode() string }
	if errors.As(err, &amazon) && amazon.ErrorCode() == "NoSuchBucket" {
		return false
	}
	_, unknownHost := errors.AsType[*net.DNSError](err)
	return !unknownHost && gcerrors.Code(err) == gcerrors.NotFound
}

func deadline(ctx context.Context, size int64) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, patience+time.Duration(size/slowestRate)*time.Second)
}

// Write stores an object, given whole or in pieces, durably.
func (s *Store) Write(ctx context.Context, name string, pieces ...[]byte) error {
	return s.write(ctx, name, pieces, true)
}

// WriteReplaceable does not wait for a folder's disk. It is for what can be verified, and computed again.
func (s *Store) WriteReplaceable(ctx context.Context, name string, content []byte) error {
	return s.write(ctx, name, [][]byte{content}, false)
}

func (s *Store) write(ctx context.Context, name string, pieces [][]byte, durably bool) error {
	if err := s.present(); err != nil {
		return err
	}
	var size int
	for _, piece := range pieces {
		size += len(piece)
	}
	ctx, cancel := deadline(ctx, int64(size))
	defer cancel()
	var file *os.File // set if the store is a folder
	writer, err := s.bucket.NewWriter(ctx, s.prefix+name, &blob.WriterOptions{
		ContentType: "application/octet-stream",
		BeforeWrite: func(as func(any) bool) error {
			if as(&file) {
				_ = file.Chmod(0o600) // some network file systems have no modes
			}
			return nil
		},
	})
	if err != nil {
		return err
	}
	for i := 0; i < len(pieces) && err == nil; i++ {
		_, err = writer.Write(pieces[i])
	}
	if err == nil && file != nil && durably {
		err = file.Sync()
	}
	if err != nil {
		cancel() // so that Close discards the object
	}
	if err = errors.Join(err, writer.Close()); err == nil && file != nil && durably {
		s.syncFolders(name)
	}
	return err
}

// syncFolders makes an object's name survive a power cut, where the system can:
// Windows and some network file systems do not sync folders.
func (s *Store) syncFolders(name string) {
	for name = s.prefix + name; name != "." && name != "/"; {
		name = path.Dir(name)
		if folder, err := os.Open(filepath.Join(s.folder, name)); err == nil {
			_ = errors.Join(folder.Sync(), folder.Close())
		}
	}
}

// Reader opens an object. It lasts as long as ctx.
func (s *Store) Reader(ctx context.Context, name string) (*blob.Reader, error) {
	return s.bucket.NewReader(ctx, s.prefix+name, nil)
}

// Read returns an object of about the given size.
func (s *Store) Read(ctx context.Context, name string, size int64) ([]byte, error) {
	ctx, cancel := deadline(ctx, size)
	defer cancel()
	reader, err := s.bucket.NewReader(ctx, s.prefix+name, nil)
	if err != nil {
		return nil, cmp.Or(s.present(), err)
	}
	defer reader.Close()
	content := make([]byte, reader.Size())
	_, err = io.ReadFull(reader, content)
	return content, err
}

// Object describes a stored object.
type Object struct {
	Name string
	Size int64
}

// List describes all the objects.
func (s *Store) List(ctx context.Context) ([]Object, error) {
	ctx, cancel := deadline(ctx, 0)
	defer cancel()
	var objects []Object
	for pages := s.bucket.List(&blob.ListOptions{Prefix: s.prefix}); ; {
		object, err := pages.Next(ctx)
		if errors.Is(err, io.EOF) {
			return objects, s.present()
		}
		if err != nil {
			return nil, err
		}
		objects = append(objects, Object{strings.TrimPrefix(object.Key, s.prefix), object.Size})
	}
}

// present reports a folder that has gone, which fileblob would take for an
// empty one, or make again.
func (s *Store) present() (err error) {
	if s.folder != "" {
		_, err = os.Stat(s.folder)
	}
	return err
}

// Delete removes an object, if it exists.
func (s *Store) Delete(ctx context.Context, name string) error {
	ctx, cancel := deadline(ctx, 0)
	defer cancel()
	if err := s.bucket.Delete(ctx, s.prefix+name); !Missing(err) {
		return err
	}
	return nil
}

// URL returns an address at which anyone can read the object for the next
// minute, or an error if the store offers none.
func (s *Store) URL(ctx context.Context, name string) (string, error) {
	return s.sign(ctx, name, http.MethodGet)
}

// PutURL is URL for writing the object.
func (s *Store) PutURL(ctx context.Context, name string) (string, error) {
	return s.sign(ctx, name, http.MethodPut)
}

func (s *Store) sign(ctx context.Context, name, method string) (string, error) {
	ctx, cancel := deadline(ctx, 0)
	defer cancel()
	return s.bucket.SignedURL(ctx, s.prefix+name, &blob.SignedURLOptions{Expiry: time.Minute, Method: method})
}
