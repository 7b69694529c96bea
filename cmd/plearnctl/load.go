package main

import (
	"context"
	"time"

	"github.com/plearn/plearn/internal/progress"
	"github.com/plearn/plearn/internal/result"
	"github.com/plearn/plearn/internal/study"
	"github.com/plearn/plearn/internal/version"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read"
	"github.com/plearn/plearn/pkg/plearn"
)

const inputsHelp = `The inputs are one of:
  a table       with samples in rows, as R and pandas write it
  layers        --expression, --methylation, --mutations and others, joined by patient
  a download    a cBioPortal study or a GDC download, as folder or archive
  a study.yaml  whose keys are the flags below; flags override it`

// readInputs reads the study's files.
func readInputs(ctx context.Context, settings study.Settings, display *progress.Display) (*read.Study, error) {
	display.Step("reading")
	return withinMemory(ctx, settings.MemoryLimit(), func(ctx context.Context) (*read.Study, error) {
		return read.Load(ctx, settings.Inputs)
	})
}

// loadStudy reads the study's files, and describes them for the result.
func loadStudy(ctx context.Context, settings study.Settings, display *progress.Display) (*dataset.Dataset, result.Source, error) {
	source := result.Source{Version: version.String(), Inputs: settings.Inputs}
	start := time.Now()
	loaded, err := readInputs(ctx, settings, display)
	if err != nil {
		return nil, source, err
	}
	source.SetReport(loaded.Report)
	source.Before = []plearn.StageTime{{Name: "read", Seconds: time.Since(start).Seconds()}}
	return loaded.Data, source, nil
}

func prepareJob(ctx context.Context, data *dataset.Dataset, settings study.Settings, display *progress.Display) (*plearn.Job, error) {
	display.Step("preparing")
	return withinMemory(ctx, settings.MemoryLimit(), func(context.Context) (*plearn.Job, error) {
		return plearn.NewJob(data, settings.Options)
	})
}

// interruptible lets Ctrl-C end a command during work that may not notice it,
// such as a wait on a pipe. The work must write no file.
func interruptible[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
