package history

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plearn/plearn/internal/base/draft"
	"github.com/plearn/plearn/internal/base/words"
	"github.com/plearn/plearn/internal/cohort/study"
	"github.com/plearn/plearn/internal/view/report"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/result"
)

// Learner learns a network elsewhere than on this machine, as the job of this id.
type Learner func(ctx context.Context, s *study.Session, id string, data *dataset.Dataset, origin result.Source) (*plearn.Result, result.Source, error)

// Outcome is what a reanalysis found.
type Outcome struct {
	Release result.Release
	// Dir is the result folder of the newest analysis.
	Dir string
	// Result is nil if nothing was new, and Changes also for a first analysis.
	Result  *plearn.Result
	Source  result.Source
	Changes *Changes
}

// Reanalyse adds the cohort's current release to the history in the study's
// output folder. Unless forced, it does nothing if the files and the settings
// are those of the last analysis. With no learner, the session learns.
func Reanalyse(ctx context.Context, s *study.Session, force bool, learn Learner) (*Outcome, error) {
	h, err := open(ctx, s.Out, func() { s.Display.Step("waiting for another reanalysis of this folder") })
	if err != nil {
		return nil, err
	}
	defer h.unlock()
	settings, err := s.Describe()
	if err != nil {
		return nil, err
	}
	sameSettings := !force && h.last != nil && maps.Equal(h.last.Settings, settings)

	service, listing, err := s.List(ctx)
	if err != nil {
		return nil, err
	}
	if sameSettings && listing.Listing != "" && listing.Listing == h.last.Release.Listing {
		return &Outcome{Release: listing.Release, Dir: h.last.resultDir()}, nil
	}
	release, err := s.Download(ctx, service, listing)
	if err != nil {
		return nil, err
	}
	if sameSettings && release.Content == h.last.Release.Content {
		return &Outcome{Release: release, Dir: h.last.resultDir()}, nil
	}
	return h.analyse(ctx, s, h.next(release, settings), learn)
}

func (h *history) analyse(ctx context.Context, s *study.Session, a Analysis, learn Learner) (_ *Outcome, err error) {
	var old *plearn.Result
	var oldSource result.Source
	if h.last != nil {
		if old, oldSource, err = result.Read(h.last.resultDir()); err != nil {
			return nil, fmt.Errorf("%w, or move %s away", err, h.last.Dir)
		}
	}
	loaded, origin, err := s.Read(ctx)
	if err != nil {
		return nil, err
	}
	a.Samples = slices.Sorted(slices.Values(loaded.Data.Samples))
	o := &Outcome{Release: a.Release, Dir: a.resultDir()}
	if learn == nil {
		o.Result, o.Source, err = s.Learn(ctx, loaded, origin)
	} else {
		o.Result, o.Source, err = learn(ctx, s, a.jobID(), loaded.Data, origin)
	}
	if err != nil {
		return nil, err
	}
	loaded.Free()
	if old != nil {
		o.Changes = changesBetween(*h.last, a, old, o.Result)
		now, before := Side{o.Result, origin}, Side{old, oldSource}
		if o.Changes.Verdicts, err = JudgeEdges(ctx, s.Machine, s.Display, now, before); err != nil {
			return nil, err
		}
	}
	return o, h.add(a, func(dir string) error {
		if err := report.Save(ctx, filepath.Join(dir, resultFolder), o.Result, o.Source); err != nil || old == nil {
			return err
		}
		return errors.Join(
			draft.WriteFile(filepath.Join(dir, changesText), func(w io.Writer) error {
				return words.Aligned(w, func(w io.Writer) {
					o.Changes.Verdicts.Write(w)
					fmt.Fprintln(w)
					o.Changes.Write(w)
				})
			}),
			draft.WriteFile(filepath.Join(dir, changesJSON), draft.JSON(o.Changes)),
		)
	})
}

func (a *Analysis) resultDir() string { return filepath.Join(a.Dir, resultFolder) }

// jobID names an analysis's job, so that a run which was cut off finds it again.
func (a *Analysis) jobID() string {
	sum := sha256.Sum256(fmt.Append(nil, a.Dir, a.Number, a.Release.Content, a.Settings))
	return strings.ReplaceAll(fmt.Sprintf("%.36s-%.12s-%x", a.Release.Cohort, a.Release.Name, sum[:5]), "+", "-")
}
