package plearn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/graph"
)

// MaxBootstrap bounds Options.Bootstrap.
const MaxBootstrap = 10_000

// resampledShare is the share of the samples that a bootstrap draw holds.
const resampledShare = 1 - 1/math.E

func (j *Job) resampleSize() int { return int(math.Ceil(resampledShare * float64(j.data.Samples))) }

// checkBootstrap refuses resamples that would be too small to learn from.
func (j *Job) checkBootstrap() error {
	factors, _ := strconv.Atoi(j.options.Factors)
	if needed := prepare.MinSamples + columnsOf(covariatesOf(j.data)...) + factors; j.options.Bootstrap > 0 && j.resampleSize() < needed {
		return &dataset.InputError{
			Problem: fmt.Sprintf("--bootstrap would learn from %d of the %d samples at a time, and needs %d", j.resampleSize(), j.data.Samples, needed),
			Remedy:  "leave it out, or use more samples",
		}
	}
	return nil
}

// resample returns the samples of one replicate, in order: as many as a draw
// with replacement would hold, but each once. A test would take a repeated
// sample for new evidence, and find edges between independent variables.
func (j *Job) resample(replicate int) []int {
	samples := rand.New(rand.NewPCG(j.options.Seed, uint64(replicate))).Perm(j.data.Samples)[:j.resampleSize()]
	slices.Sort(samples)
	return samples
}

// bootstrap learns the network again from each resample, and counts how often
// the result's edges and arcs come back.
func (r *run) bootstrap() error {
	if r.options.Bootstrap == 0 || len(r.result.Edges) == 0 {
		return nil
	}
	edges, arcs := map[graph.Edge]*Edge{}, map[graph.Edge]*Arc{}
	for i, e := range r.result.Edges {
		edges[graph.Edge{From: e.From, To: e.To}] = &r.result.Edges[i]
	}
	for i, a := range r.result.Arcs {
		arcs[graph.Edge{From: a.From, To: a.To}] = &r.result.Arcs[i]
	}
	r.meter.stop(stageThreshold)
	for replicate := range r.options.Bootstrap {
		again := r.root.derive(variant{Replicate: replicate + 1}).newRun(r.ctx, r.executor, func(p Progress) {
			const steps = 100
			r.meter.advance(stageBootstrap, steps*replicate+int(steps*p.Fraction), steps*r.options.Bootstrap)
		})
		if err := again.network(); err != nil {
			return err
		}
		for _, e := range again.result.Edges {
			if known := edges[graph.Edge{From: e.From, To: e.To}]; known != nil {
				known.Support++
			}
		}
		for _, a := range again.result.Arcs {
			if known := arcs[graph.Edge{From: a.To, To: a.From}]; known != nil {
				known.Support++
			} else if known := arcs[graph.Edge{From: a.From, To: a.To}]; known != nil {
				if known.Support++; a.Directed {
					known.DirectionSupport++
				}
			}
		}
	}
	replicates := float64(r.options.Bootstrap)
	for _, e := range edges {
		e.Support /= replicates
	}
	for _, a := range arcs {
		a.Support, a.DirectionSupport = a.Support/replicates, a.DirectionSupport/replicates
	}
	r.meter.stop(stageBootstrap)
	return nil
}
