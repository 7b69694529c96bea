package plearn

import (
	"context"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/fdr"
	"github.com/plearn/plearn/pkg/plearn/internal/mixed"
	"github.com/plearn/plearn/pkg/plearn/internal/outcome"
)

// Learn learns a network from the data, on all of this machine's processors.
// Faults of the data or the options are *dataset.InputError.
func Learn(ctx context.Context, data *dataset.Dataset, options Options) (*Result, error) {
	job, err := NewJob(data, options)
	if err != nil {
		return nil, err
	}
	return job.Learn(ctx, Local{}, nil)
}

// Learn runs the method. It gives the executor the same stages in the same order
// on every call, so an executor can resume a job by replaying outputs. progress
// may be nil, and is never called concurrently.
//
// An output that its tile cannot have given, or a panic, ends the run with an error.
func (j *Job) Learn(ctx context.Context, executor Executor, progress func(Progress)) (result *Result, err error) {
	defer parallel.Recover(&err)
	if err := j.prepare(ctx, executor, progress); err != nil {
		return nil, err
	}
	if err := j.drive(ctx, executor, j.engine, nil, progress, (*engine.Run).Predict); err != nil {
		return nil, err
	}
	err = j.drive(ctx, executor, j.engine, j.work(), progress, func(r *engine.Run) {
		// The scans come first, so that their copies of the data are gone before the run makes its own.
		targets := j.scan(r)
		r.Method.Learn(r)
		r.Meter.Lap(engine.Threshold)
		models := outcome.Learn(r, outcome.Folds)
		learnt := j.result(r)
		learnt.addOutcomes(r, models)
		r.Meter.Lap(engine.Threshold)
		learnt.Targets = targets
		linkTraits(r, learnt)
		r.Meter.Lap(engine.Traits)
		compareGroups(r, models, learnt)
		decoys(r, learnt)
		bootstrap(r, learnt)
		learnt.Stages, result = mapped(r.Meter.Times, func(t engine.StageTime) StageTime { return StageTime(t) }), learnt
	})
	return result, err
}

// result describes a finished run in terms of the user's variables alone.
func (j *Job) result(r *engine.Run) *Result {
	edges := func(list []engine.Edge) []Edge {
		list = slices.DeleteFunc(slices.Clone(list), func(e engine.Edge) bool { return r.IsDecoy(e.To) })
		engine.Sort(list)
		return mapped(list, func(e engine.Edge) Edge { return Edge(e) })
	}
	threshold := func(t fdr.Record) Threshold { return Threshold(t) }
	arcs := slices.DeleteFunc(r.Arcs, func(a engine.Arc) bool { return r.IsDecoy(max(a.From, a.To)) })
	if len(outcome.Nodes(r.Set)) > 0 {
		arcs = inOrderOfEdges(arcs, r.Edges)
	}
	result := &Result{
		Options: j.options, Samples: r.Samples, Variables: len(r.Originals), Nodes: j.Nodes(), Notes: j.Notes(), Trust: r.Trust,
		Edges: edges(r.Edges), Pairs: edges(r.Pairs), Arcs: mapped(arcs, func(a engine.Arc) Arc { return Arc(a) }),
		Thresholds: mapped(r.Thresholds, threshold), ByLayer: mapped(r.ByClass, threshold),
	}
	_, result.Covariates = adjust.Covariates(r.Data)
	for _, v := range r.Originals {
		blanket := slices.DeleteFunc(mapped(r.Blankets[v], func(member int32) int32 { return r.NodeOf[member] }), r.IsDecoy)
		slices.Sort(blanket)
		node := &result.Nodes[r.NodeOf[v]]
		if node.Blanket = blanket; len(r.ByClass) > 0 {
			node.Class = r.GroupName(r.GroupOf[v])
		}
	}
	for _, e := range result.Edges {
		result.Nodes[e.From].Degree++
		result.Nodes[e.To].Degree++
	}
	if len(result.Edges) == 0 {
		result.WhyEmpty = r.WhyEmpty
	}
	if r.Repeats != nil {
		result.Repeats = &Repeats{r.Repeats.Same, r.Repeats.Opposite}
	}
	result.Effective = effectiveOf(r.Mixed)
	for k, f := range r.Factors {
		named := func(nodes []int32) []Loading { // never nil, which JSON would give as null
			return append([]Loading{}, mapped(nodes, func(node int32) Loading {
				return Loading{result.Nodes[node].Name, math.Round(f.Loadings[node]*1e4) / 1e4}
			})...)
		}
		result.Factors = append(result.Factors, Factor{FactorName(k + 1), f.Share, named(f.Strongest), []Loading{}, f.Loadings})
	}
	return result
}

// effectiveOf returns nil if the samples have no model.
func effectiveOf(m *mixed.Model) *Effective {
	if m == nil {
		return nil
	}
	return &Effective{int(math.Round(m.Unadjusted)), int(math.Round(m.Effective))}
}

// inOrderOfEdges sorts arcs as a result's edges are.
func inOrderOfEdges(arcs []engine.Arc, edges []engine.Edge) []engine.Arc {
	engine.Sort(edges)
	places := make(map[pairs.Pair]int, len(edges))
	for place, e := range edges {
		places[pairs.Of(e.From, e.To)] = place
	}
	slices.SortFunc(arcs, func(a, b engine.Arc) int { return places[pairs.Of(a.From, a.To)] - places[pairs.Of(b.From, b.To)] })
	return arcs
}

// mapped converts each item of a list. It gives nil for an empty one.
func mapped[From, To any](list []From, convert func(From) To) []To {
	converted := slices.Grow([]To(nil), len(list))
	for _, item := range list {
		converted = append(converted, convert(item))
	}
	return converted
}
