package study

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/version"
	"github.com/plearn/plearn/internal/base/words"
	"github.com/plearn/plearn/internal/cohort/source"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/result"
	"github.com/plearn/plearn/pkg/result/network"
)

// Display is told how a session's work goes, from any goroutine.
type Display interface {
	Step(name string)
	Update(plearn.Progress)
	Notice(message string)
	Close()
}

// Session takes a study from its settings to a result on this machine: it
// downloads, reads, prepares and learns, within the study's limit on memory.
type Session struct {
	Settings
	Link    source.Link
	Display Display
	// EverySample leaves replicates unmerged, for work that answers for each sample.
	EverySample bool

	release *result.Release // once the cohort is downloaded
}

// List asks the study's data service for the cohort's current files.
func (s *Session) List(ctx context.Context) (*source.Client, *source.Listing, error) {
	service, err := source.New(s.Link, s.Remote, s.Inputs, source.Observer{
		Notice: func(message string) { s.Display.Notice(words.Printable(message)) },
		Progress: func(done, files int, fraction float64) {
			s.Display.Update(plearn.Progress{Stage: "downloading", Done: done, Tiles: files, Fraction: fraction})
		},
	})
	if err != nil {
		return nil, nil, err
	}
	s.Display.Step("listing the cohort's files")
	listing, err := service.List(ctx)
	return service, listing, err
}

// Download fetches what List found. The settings then name the files, and no
// longer the service.
func (s *Session) Download(ctx context.Context, service *source.Client, listing *source.Listing) (result.Release, error) {
	inputs, release, err := service.Fetch(ctx, listing)
	s.Inputs, s.Remote, s.release = inputs, source.Remote{}, &release
	return release, err
}

// Read reads the study's files, which it first downloads if need be, and
// describes them for the result.
func (s *Session) Read(ctx context.Context) (loaded *read.Study, origin result.Source, err error) {
	if s.Source != "" {
		service, listing, err := s.List(ctx)
		if err == nil {
			_, err = s.Download(ctx, service, listing)
		}
		if err != nil {
			return nil, origin, err
		}
	}
	s.Display.Step("reading")
	start := time.Now()
	var sets []read.NamedSet
	if !s.Reread {
		if sets, err = read.NamedSets(ctx, s.LabelSets...); err != nil {
			return nil, origin, err
		}
	}
	loaded, err = withinMemory(ctx, s.MemoryLimit(), func(ctx context.Context) (*read.Study, error) {
		// A table with samples in rows leaves a copy behind. Collected now, its
		// pages serve the next step, where fresh ones would raise the peak.
		defer runtime.GC()
		inputs := s.Inputs
		inputs.Wanted = s.NamesInUse()
		loaded, err := read.Load(ctx, inputs)
		if err != nil || s.EverySample {
			return loaded, err
		}
		return loaded, mergeReplicates(loaded)
	})
	if err != nil {
		return nil, origin, err
	}
	origin = result.Source{Title: s.Title, Version: version.String(), Inputs: s.Inputs, Release: s.release, LabelSets: sets}
	origin.SetReport(loaded.Report)
	hideSamples(&origin, loaded)
	origin.Before = []plearn.StageTime{{Name: "read", Seconds: time.Since(start).Seconds()}}
	return loaded, origin, nil
}

// Prepare makes the job that would learn from the data.
func (s *Session) Prepare(ctx context.Context, data *dataset.Dataset) (*plearn.Job, error) {
	s.Display.Step("preparing")
	return withinMemory(ctx, s.MemoryLimit(), func(context.Context) (*plearn.Job, error) { return plearn.NewJob(data, s.Options) })
}

// longRunSeconds is the expected time from which a run announces it.
const longRunSeconds = 30

// Learn learns from a study that was read, which it frees, and adds its own part to the origin.
func (s *Session) Learn(ctx context.Context, loaded *read.Study, origin result.Source) (*plearn.Result, result.Source, error) {
	start := time.Now()
	job, err := s.Prepare(ctx, loaded.Data)
	if err != nil {
		return nil, origin, err // if it was interrupted, the work may still read the data
	}
	loaded.Free()
	origin.Before = append(origin.Before, plearn.StageTime{Name: "prepare", Seconds: time.Since(start).Seconds()})
	origin.Kernel, origin.Threads = kernel.Name(), s.Threads
	estimate := job.Estimate(s.Threads)
	if err := CheckMemory(estimate.LeastBytes, s.MemoryLimit()); err != nil {
		return nil, origin, err
	}
	if estimate.Seconds > longRunSeconds {
		s.Display.Notice(fmt.Sprintf("Expect about %s.", words.Duration(estimate.Seconds)))
	}
	learnt, err := job.Learn(ctx, plearn.Local{Threads: s.Threads}, s.Display.Update)
	if err == nil {
		Label(learnt, origin.LabelSets)
	}
	return learnt, origin, err
}

// Label tests a new result against the sets of --label-sets, if there are any. A run is
// not lost for sets that do not fit its genes: a note says so.
func Label(learnt *plearn.Result, sets []read.NamedSet) {
	if sets == nil {
		return
	}
	var err error
	if learnt.Enrichment, err = network.Enrich(learnt, sets, nil, 0); err != nil {
		learnt.Notes = append(learnt.Notes, fmt.Sprintf("The modules have no labels: %v.", err))
	}
}

// Scan tests every variable of data that was read against the study's targets.
func (s *Session) Scan(ctx context.Context, data *dataset.Dataset) (*plearn.Result, error) {
	job, err := s.Prepare(ctx, data)
	if err != nil {
		return nil, err
	}
	s.Display.Step("scanning")
	return withinMemory(ctx, s.MemoryLimit(), job.Scan)
}
