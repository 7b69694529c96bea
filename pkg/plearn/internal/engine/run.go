package engine

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Executor runs every tile of a stage on a version of the job, and calls gather
// once for each, in any order but never concurrently.
type Executor func(ctx context.Context, version *Job, stage Stage, gather func(tile int, output any)) error

// Run is one pass of a method over one set of samples. Its Job changes once, when
// the adjustment has been estimated.
type Run struct {
	*Job
	Network
	Meter    Meter
	ctx      context.Context
	executor Executor
}

// Drive calls steps with a new run, whose stages are expected to take so long.
//
// No method can go on after a stage has failed. So Execute returns no error: it
// unwinds to here, and a method reads as a plain list of steps. Any other panic
// on the way, in a merge for one, becomes an error too.
func Drive(ctx context.Context, j *Job, executor Executor, work []StageTime, progress func(Progress), steps func(*Run)) (err error) {
	defer parallel.Recover(&err)
	steps(&Run{Job: j, Meter: newMeter(work, progress), ctx: ctx, executor: executor})
	return nil
}

// Subset returns a new run on some of this one's samples, given in ascending
// order. It starts unadjusted, and keeps no list of all pairs. Pass it to a
// method's Learn, or to any of its steps. nodes is as in Version, and progress may be nil.
func (r *Run) Subset(samples []int, nodes []int32, progress func(Progress)) *Run {
	if own := r.Version.Samples; own != nil {
		samples = slices.Clone(samples)
		for i, sample := range samples {
			samples[i] = own[sample]
		}
	}
	return r.On(Selection{Nodes: nodes, Shuffled: r.Version.Shuffled, Samples: samples}, progress)
}

// On returns a new, unadjusted run on a selection of the data. It takes over this one's
// Repeats, which would double its time.
func (r *Run) On(selection Selection, progress func(Progress)) *Run {
	work, _ := r.Cost()
	on := &Run{Job: r.With(Version{Selection: selection}), Network: Network{Repeats: r.Repeats}, Meter: newMeter(work, progress), ctx: r.ctx, executor: r.executor}
	if pieces := on.chosen.Table; on.gathers(selection) && pieces.Refs() == nil {
		pieces.Adopt(Concat(on, gatherStage{Filling{int32(pieces.Len())}}))
	}
	if selection.Samples != nil {
		var traits []vars.Traits
		var refs []blocks.Ref
		for _, c := range Execute(on, subsetStage{}) {
			traits, refs = append(traits, c.Traits...), append(refs, c.Ref)
		}
		if on.gathers(selection) {
			on.Table.Adopt(refs)
		}
		on.Job = on.With(Version{Selection: selection, Traits: traits})
	}
	return on
}

// Adjust makes every later stage of the run see the data adjusted by the model, which may
// be empty. A view of one part is not worth a stage, and each machine computes it for itself.
func (r *Run) Adjust(model adjust.Model) {
	// Above so many values, fresh memory costs more than a collection, after which
	// the new view can take the memory of the last, or of the data as read.
	const collectAbove = 8 << 20
	version := r.Version
	version.Adjustment = model
	if r.Job = r.With(version); r.Store == nil && int(r.Size())*r.Samples > collectAbove {
		runtime.GC()
	}
	if view := r.View(); view.Parts.Len() > 1 {
		view.Adopt(Execute(r, viewStage{}))
	}
}

// Execute runs a stage, and returns its outputs in the order of their tiles, once
// each has been found valid. If the stage fails, it does not return: see Drive.
func Execute[T any](r *Run, stage StageOf[T]) []T {
	ctx, fail := context.WithCancelCause(r.ctx)
	defer fail(nil)
	name, tiles := stage.Name(), stage.Tiles(r.Job)
	outputs, seen, done := make([]T, tiles), make([]bool, tiles), 0
	var err error
	if tiles > 0 {
		r.Meter.Advance(name, 0, tiles)
		err = r.executor(ctx, r.Job, stage, func(tile int, output any) {
			typed, ok := output.(T)
			if !ok || tile < 0 || tile >= tiles || seen[tile] || !stage.Valid(r.Job, tile, typed) {
				fail(fmt.Errorf("tile %d of the %s stage gave an output that it cannot have computed", tile, name))
				return
			}
			outputs[tile], seen[tile], done = typed, true, done+1
			r.Meter.Advance(name, done, tiles)
		})
		r.Meter.Lap(name)
	}
	if err = cmp.Or(context.Cause(ctx), err); err == nil && done != tiles {
		err = fmt.Errorf("the %s stage got the outputs of %d of its %d tiles", name, done, tiles)
	}
	if err != nil {
		parallel.Fail(cmp.Or(r.ctx.Err(), err))
	}
	return outputs
}

// Concat is Execute for outputs that are lists, which it joins.
func Concat[E any](r *Run, stage StageOf[[]E]) []E { return slices.Concat(Execute(r, stage)...) }
