package plearn

import (
	"reflect"
	"runtime"
	"sync"
)

// variant is how a Job differs from the one that NewJob made. Executors know
// only that one, so a variant travels with each stage that needs it.
type variant struct {
	// Factors are further covariates: a score of each hidden factor for each sample.
	Factors [][]float32
	// Replicate, from 1, is the bootstrap's resample that stands for the data.
	Replicate int
}

// collectAbove is the number of values at which fresh memory for a frame costs
// more than a collection.
const collectAbove = 8 << 20

// variantCache keeps a job's latest variant and latest frame, which successive
// stages share. A frame is as large as the data, so earlier ones are let go.
type variantCache struct {
	sync.Mutex
	latest *Job
	frame  *frame
}

func (j *Job) frame() *frame {
	j.variants.Lock()
	defer j.variants.Unlock()
	if j.variants.frame == nil || j.variants.frame.Job != j {
		j.variants.frame = nil
		// The new one can then take the memory of the last, or of the data as read.
		if len(j.variables)*j.data.Samples > collectAbove {
			runtime.GC()
		}
		j.variants.frame = newFrame(j)
	}
	return j.variants.frame
}

// derive returns a variant of the root job.
func (j *Job) derive(v variant) *Job {
	j.variants.Lock()
	defer j.variants.Unlock()
	if latest := j.variants.latest; latest != nil && reflect.DeepEqual(latest.variant, v) {
		return latest
	}
	derived := *j.root
	derived.variant = v
	if v.Replicate > 0 {
		derived.setData(j.root.data.Subset(j.root.resample(v.Replicate)))
		derived.options.Bootstrap, derived.options.AllPairs = 0, false
	}
	j.variants.latest = &derived
	return &derived
}

// wrap makes a stage of this job into a stage of its root.
func (j *Job) wrap(stage Stage) Stage {
	if j == j.root {
		return stage
	}
	return variantStage{j.variant, stage}
}

type variantStage struct {
	Variant variant
	Stage   Stage
}

func (s variantStage) Name() string         { return s.Stage.Name() }
func (s variantStage) Tiles(j *Job) int     { return s.Stage.Tiles(j.derive(s.Variant)) }
func (s variantStage) Open(j *Job) TileFunc { return s.Stage.Open(j.derive(s.Variant)) }
