package plearn

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/factors"
	"github.com/plearn/plearn/pkg/plearn/internal/refined"
)

// Stage is one step of the method, cut into tiles. Its value holds all that
// its tiles need besides the Job: the results of earlier stages.
type Stage interface {
	Name() string
	Tiles(*Job) int
	// Open builds what the tiles share. Call it once a stage and machine.
	Open(*Job) TileFunc
	// Possible reports whether a tile could have given an output. One that fails
	// this ends the run once it is gathered, so an Executor may try the tile again.
	Possible(job *Job, tile int, output Output) bool
	// Needs lists the blocks that are one tile's own, and Reads those that all share, so
	// that they can be fetched early. There are none unless the job came from OpenJob.
	Needs(job *Job, tile int) []blocks.Need
	Reads(*Job) []blocks.Need
}

// TileFunc runs one tile on the calling goroutine. It is pure, is safe for
// concurrent use, and returns soon after its context ends.
type TileFunc func(ctx context.Context, tile int) (Output, error)

// Output is the result of a tile, which only its stage's merge reads.
type Output = any

// Executor runs stages.
type Executor interface {
	// Execute calls gather exactly once for each tile of the stage, in any
	// order but never concurrently, unless it returns an error.
	Execute(ctx context.Context, job *Job, stage Stage, gather func(tile int, output Output)) error
}

// Local runs tiles on this machine.
type Local struct {
	Threads int // 0 for one on each processor
}

// Execute implements Executor. A panic in a stage or in gather becomes its error.
func (l Local) Execute(ctx context.Context, job *Job, stage Stage, gather func(tile int, output Output)) (err error) {
	defer parallel.Recover(&err)
	run, tiles := stage.Open(job), stage.Tiles(job)
	var taken atomic.Int64
	var gathering sync.Mutex
	deliver := func(tile int, output Output) {
		gathering.Lock()
		defer gathering.Unlock()
		gather(tile, output)
	}
	group, ctx := errgroup.WithContext(ctx)
	for range min(cmp.Or(max(l.Threads, 0), runtime.GOMAXPROCS(0)), tiles) {
		group.Go(func() (err error) {
			defer parallel.Recover(&err)
			for tile := int(taken.Add(1)) - 1; tile < tiles; tile = int(taken.Add(1)) - 1 {
				output, err := run(ctx, tile)
				if err != nil {
					return err
				}
				deliver(tile, output)
			}
			return nil
		})
	}
	return group.Wait()
}

// stage is the one kind of Stage: a method's own, and the version of the data that it reads.
type stage struct {
	// Prepared is false for the stages that prepare the data. Brief is then not known yet.
	Prepared bool
	Brief    blocks.Ref
	Version  engine.Version
	Stored   engine.Stored
	Stage    engine.Stage

	// last spares each tile the search for its job's version.
	last atomic.Pointer[resolved] `flat:"-"`
}

type resolved struct {
	job     *Job
	version *engine.Job
}

// on returns the stage's version of a job. If that cannot be had, it calls parallel.Fail.
func (s *stage) on(j *Job) *engine.Job {
	if last := s.last.Load(); last != nil && last.job == j {
		return last.version
	}
	version := j.unprepared
	if s.Prepared {
		original, err := j.prepared(s.Brief)
		if err != nil {
			parallel.Fail(err)
		}
		version = original.With(s.Version).Adopt(s.Stored)
	}
	s.last.Store(&resolved{j, version})
	return version
}

func (s *stage) Name() string                         { return s.Stage.Name() }
func (s *stage) Tiles(j *Job) int                     { return s.Stage.Tiles(s.on(j)) }
func (s *stage) Needs(j *Job, tile int) []blocks.Need { return engine.Needs(s.on(j), s.Stage, tile) }
func (s *stage) Reads(j *Job) []blocks.Need           { return engine.Reads(s.on(j), s.Stage) }

func (s *stage) Possible(j *Job, tile int, output Output) bool {
	return engine.Possible(s.on(j), s.Stage, tile, output)
}

// Open holds whatever a tile reads for as long as it runs: see package pages.
func (s *stage) Open(j *Job) TileFunc {
	defer pages.Hold()()
	version := s.on(j)
	run := s.Stage.Open(version)
	return func(ctx context.Context, tile int) (output Output, err error) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		defer parallel.Recover(&err)
		defer runtime.KeepAlive(version)
		defer pages.Hold()()
		return run(ctx, tile)
	}
}

// Sketch is refined.Sketch. It serves only the scaling benchmark, so Stage leaves it out.
func (s *stage) Sketch(j *Job, groups map[string]int) func(tile, bytes int) Output {
	return refined.Sketch(s.on(j), s.Stage, groups)
}

// Whole reports whether the stage's version has all the variables. It too serves only that benchmark.
func (s *stage) Whole() bool { return s.Version.Nodes == nil }

// drive calls steps with a run on a version of the job, whose stages go to the executor.
func (j *Job) drive(ctx context.Context, executor Executor, version *engine.Job, work []engine.StageTime, progress func(Progress), steps func(*engine.Run)) error {
	execute := func(ctx context.Context, version *engine.Job, own engine.Stage, gather func(int, Output)) error {
		s := &stage{Prepared: version != j.unprepared, Version: version.Version, Stored: version.Stored(), Stage: own}
		if s.last.Store(&resolved{j, version}); s.Prepared {
			s.Brief = j.brief
		}
		return executor.Execute(ctx, j, s, gather)
	}
	report := func(p engine.Progress) {
		if progress != nil {
			progress(Progress(p))
		}
	}
	return engine.Drive(ctx, version, execute, work, report, steps)
}

// adjusted returns the job with the adjustment that a run would estimate, on this machine.
func (j *Job) adjusted(ctx context.Context, factorCount int) (version *engine.Job, err error) {
	err = j.drive(ctx, Local{}, j.engine, nil, nil, func(r *engine.Run) {
		r.Adjust(factors.Estimate(r, factorCount))
		version = r.Job
	})
	return version, err
}
