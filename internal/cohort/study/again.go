package study

import (
	"context"
	"os"
	"slices"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/result"
)

// AtHand reads again the data that a result was learnt from. It returns nil if the files
// have moved or changed, or were a pipe.
func AtHand(ctx context.Context, origin result.Source, display Display) *read.Study {
	if slices.ContainsFunc(origin.Report.Files, func(file read.File) bool {
		info, err := os.Stat(file.Path)
		return file.Path == "-" || err == nil && !info.Mode().IsRegular()
	}) {
		return nil
	}
	s := Session{Settings: Settings{Inputs: origin.Inputs}, Display: display}
	s.Reread = true
	loaded, _, err := s.Read(ctx)
	if err != nil {
		return nil
	}
	if origin.Changed(loaded.Report) != "" {
		loaded.Free()
		return nil
	}
	return loaded
}

// Replicate tests a result's edges in data that were read, with the session's options.
func (s *Session) Replicate(ctx context.Context, r *plearn.Result, data *dataset.Dataset) (*plearn.Replication, error) {
	job, err := s.Prepare(ctx, data)
	if err != nil {
		return nil, err
	}
	s.Display.Step("testing the edges")
	return withinMemory(ctx, s.MemoryLimit(), func(ctx context.Context) (*plearn.Replication, error) { return job.Replicate(ctx, r) })
}
