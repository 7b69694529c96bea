package result

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/plearn/plearn/pkg/plearn"
)

// Write stores a result in dir, whole or not at all: it fills a hidden folder
// beside dir and renames that. It replaces only what Check allows.
func Write(ctx context.Context, dir string, r *plearn.Result, source Source) error {
	place, err := locate(dir)
	if err != nil {
		return err
	}
	staging, err := place.newStaging()
	if err != nil {
		return err
	}
	fresh := filepath.Join(staging, "result")
	if err := writeFiles(ctx, fresh, r, source); err != nil {
		return errors.Join(err, os.RemoveAll(staging))
	}
	if err := place.install(fresh, filepath.Join(staging, "replaced")); err != nil {
		// The run may have taken hours, so its result is not thrown away.
		return fmt.Errorf("%w (the new result is kept in %s)", err, fresh)
	}
	return os.RemoveAll(staging)
}

func writeFiles(ctx context.Context, dir string, r *plearn.Result, source Source) error {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	// The page is made while the tables wait for the disk.
	page := sync.OnceValues(func() (string, error) {
		return writeFile(filepath.Join(dir, ReportFile), func(w io.Writer) error { return writeReport(w, r, source) })
	})
	var pending sync.WaitGroup
	defer pending.Wait()
	pending.Go(func() { _, _ = page() })

	run := newRun(r, source)
	for _, t := range tablesOf(r) {
		if t.omit {
			continue
		}
		hash, err := writeFile(filepath.Join(dir, t.file), func(w io.Writer) error { return t.write(ctx, w) })
		if err != nil {
			return err
		}
		run.Outputs[t.file] = hash
	}
	var err error
	if run.Outputs[ReportFile], err = page(); err != nil {
		return err
	}
	_, err = writeFile(filepath.Join(dir, runFile), run.write)
	return errors.Join(err, ctx.Err())
}

func (run *Run) write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(run)
}

// writeFile makes a file durable, and returns its SHA-256.
func writeFile(path string, fill func(io.Writer) error) (string, error) {
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	out := bufio.NewWriterSize(io.MultiWriter(file, hash), 1<<16)
	if err = fill(out); err == nil {
		err = errors.Join(out.Flush(), file.Sync())
	}
	return hex.EncodeToString(hash.Sum(nil)), errors.Join(err, file.Close())
}
