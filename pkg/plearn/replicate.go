package plearn

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/internal/base/words"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/replicate"
)

// ForAnotherCohort returns the options without those that name a study's own variables,
// or that only add to a run.
func (o Options) ForAnotherCohort() Options {
	other := DefaultOptions()
	other.Method, other.FDR, other.Transform, other.Factors = o.Method, o.FDR, o.Transform, o.Factors
	other.MinCarriers, other.MaxMissing, other.NoSegments = o.MinCarriers, o.MaxMissing, o.NoSegments
	return other
}

// OptionsToRepeat returns ForAnotherCohort of the result's options. If the result has copy
// number but no segment, as those of the first release do, they make no segments either.
func (r *Result) OptionsToRepeat() Options {
	options := r.Options.ForAnotherCohort()
	options.NoSegments = slices.ContainsFunc(r.Nodes, func(n Node) bool { return n.Layer == dataset.LayerCopyNumber }) && !r.hasSegments()
	return options
}

// Replicate tests a result's edges in the job's data, which are another cohort's. Each is
// given the blankets that it was found with, as far as the cohort has them, and the
// cohort's own adjustment. Variables are matched by name, as naming.Index.Match does.
// The job should have the result's method: see Result.OptionsToRepeat.
func (j *Job) Replicate(ctx context.Context, r *Result) (_ *Replication, err error) {
	defer parallel.Recover(&err)
	defer pages.Hold()()
	there, nodes := j.engine, j.Nodes()
	matched := r.matchIn(nodes)
	variable := func(node int32) int32 {
		if m := matched[node].node; m >= 0 && there.Data.Variables[m].Predicts() {
			return there.VariableOf[m]
		}
		return -1
	}
	rep := &Replication{Samples: there.Samples, FDR: j.options.FDR, Notes: j.Notes()}
	blankets, ofNodes, incomplete := make(engine.Lists, there.Size()), make(engine.Lists, len(r.Nodes)), make([]bool, len(r.Nodes))
	for node := range int32(len(r.Nodes)) {
		if matched[node].node < 0 {
			continue
		}
		rep.Variables++
		for _, member := range r.Nodes[node].Blanket {
			if v := variable(member); v < 0 {
				incomplete[node] = incomplete[node] || !r.Nodes[member].IsOutcome()
			} else if len(ofNodes[node]) < there.MostGiven() && !slices.Contains(ofNodes[node], v) {
				ofNodes[node] = append(ofNodes[node], v)
			}
		}
		if v := variable(node); v >= 0 && blankets[v] == nil { // several nodes may be one there
			blankets[v] = ofNodes[node]
		}
	}
	if rep.Variables < 2 {
		first := slices.IndexFunc(r.Nodes, func(n Node) bool { return n.Status == StatusUsed })
		return nil, &dataset.InputError{
			Problem: fmt.Sprintf("the cohorts share %s: the result has names such as %q, and these data such as %q", words.Counted(rep.Variables, "variable"), r.Nodes[max(first, 0)].Name, there.Described(0).Name),
			Remedy:  "give each matrix as the layer that it was in the run, and turn probes or ids into genes with --probe-map",
		}
	}

	adjusted, err := j.adjusted(ctx, there.Options.Factors)
	if err != nil {
		return nil, err
	}
	rep.Effective = effectiveOf(adjusted.Version.Adjustment.Mixed)
	_, rep.Covariates = adjust.Covariates(there.Data)
	edges, ends := r.claims(), make([][2]int32, len(r.Edges))
	for i, e := range r.Edges {
		if ends[i] = [2]int32{variable(e.From), variable(e.To)}; edges[i].Links != nil || ends[i][0] == ends[i][1] {
			ends[i][0] = -1
		}
	}
	findings, err := replicate.Measure(ctx, adjusted, blankets, ends)
	if err != nil {
		return nil, err
	}
	partly := 0
	for i, e := range r.Edges {
		for _, order := range [][2]int32{{e.From, e.To}, {e.To, e.From}} {
			if time, v := matched[order[0]].node, variable(order[1]); time >= 0 && v >= 0 && there.Data.Variables[time].IsOutcome() {
				findings[i] = replicate.MeasureHazard(there, time, v, ofNodes[order[0]])
			}
		}
		if edges[i].There = findings[i].Turned(matched[e.From].sign * matched[e.To].sign); findings[i].Samples > 0 && (incomplete[e.From] || incomplete[e.To]) {
			partly++
		}
	}
	if partly > 0 {
		rep.Notes = append(rep.Notes, fmt.Sprintf("Edges tested without some member of a blanket, which this cohort lacks: %d. One of them may replicate through that variable.", partly))
	}
	if len(r.Covariates) > 0 && len(rep.Covariates) == 0 {
		rep.Notes = append(rep.Notes, fmt.Sprintf("The first cohort was adjusted for %s, and this one for no covariate.", words.SomeOf(r.Covariates, 3)))
	}
	rep.judge(r, edges)
	return rep, nil
}

// independentSamples is the number that the result's tests counted on.
func (r *Result) independentSamples() float64 {
	if r.Effective != nil {
		return float64(r.Effective.Adjusted)
	}
	return float64(r.Samples)
}

// neededScore returns the z that one more pair's conditional tests would have needed.
func (r *Result) neededScore() float64 {
	if i := slices.IndexFunc(r.Thresholds, func(t Threshold) bool { return t.Stage == engine.Conditional }); i >= 0 {
		return r.Thresholds[i].Needed()
	}
	return math.Inf(1)
}

// claims returns the edges as this result shows them.
func (r *Result) claims() []replicate.Edge {
	nodes, own := make(map[string]int32, len(r.Nodes)), make(map[pairs.Pair]int, len(r.Edges))
	for v, node := range r.Nodes {
		nodes[node.Name] = int32(v)
	}
	for i, e := range r.Edges {
		if e.Via == "" {
			own[pairs.Of(e.From, e.To)] = i
		}
	}
	edges := make([]replicate.Edge, len(r.Edges))
	for i, e := range r.Edges {
		edges[i].Here = replicate.Reported(e.Effect, e.LogP, r.independentSamples())
		for _, end := range []int32{e.From, e.To} {
			kind := dataset.Kind(r.Nodes[end].Type)
			edges[i].Here.Unsigned = edges[i].Here.Unsigned || kind == dataset.Categorical
			edges[i].Here.Discrete = edges[i].Here.Discrete || kind != dataset.Continuous && kind != dataset.Count
		}
		if child, found := nodes[e.Via]; found && e.Via != "" {
			first, hasFirst := own[pairs.Of(e.From, child)]
			if second, hasSecond := own[pairs.Of(e.To, child)]; hasFirst && hasSecond {
				edges[i].Links = []int{first, second}
			}
		}
	}
	return edges
}

// judge gives each edge its verdict, and counts them.
func (rep *Replication) judge(r *Result, edges []replicate.Edge) {
	level := math.Log(rep.FDR)
	rep.Edges = make([]Replica, len(edges))
	for i, j := range replicate.Judge(edges, r.neededScore(), rep.FDR) {
		e, replica := r.Edges[i], &rep.Edges[i]
		*replica = Replica{
			From: e.From, To: e.To, Effect: e.Effect, EffectThere: j.Effect, LogP: j.LogP, LogQ: j.LogQ, Verdict: TooLittlePower,
			Corrected: j.Corrected, Combined: j.Combined, Power: j.Power, Error: math.NaN(), ErrorThere: math.NaN(),
		}
		switch {
		case !j.Measured:
			replica.Verdict = NotMeasured
			continue
		case j.LogQ <= level:
			replica.Verdict = Replicated
			rep.Replicated++
		case j.LogQShort <= level:
			replica.Verdict = Contradicted
			rep.Contradicted++
		}
		if edges[i].Links == nil {
			replica.Error, replica.ErrorThere = 1/math.Sqrt(edges[i].Here.Samples), 1/math.Sqrt(edges[i].There.Samples)
		}
		rep.Measured, rep.Expected = rep.Measured+1, rep.Expected+j.Power
	}
	rep.Share, rep.Expected = float64(rep.Replicated)/float64(max(rep.Measured, 1)), rep.Expected/float64(max(rep.Measured, 1))
}

// NoteShared records how many patients the two cohorts share, as replicates.Shared counts
// them. If any, the first of the Notes then says what that means.
func (rep *Replication) NoteShared(patients int) {
	if rep.SharedPatients = &patients; patients > 0 {
		rep.Notes = slices.Insert(rep.Notes, 0, fmt.Sprintf("The two cohorts share %s, so this is no independent test, and false edges replicate too. "+
			"Keep only the others, with --samples.", words.Counted(patients, "patient")))
	}
}

// Against is Job.Replicate for a cohort of which only the result is at hand. An edge that
// the other result lacks is taken to be as strong there as it could be and still be missed.
// So few edges are Contradicted, and only the verdicts are of use.
func (r *Result) Against(other *Result) *Replication {
	matched, edges, theirs := r.matchIn(other.Nodes), r.claims(), map[pairs.Pair]replicate.Finding{}
	for i, e := range other.claims() {
		theirs[pairs.Of(other.Edges[i].From, other.Edges[i].To)] = e.Here
	}
	for i, e := range r.Edges {
		a, b := matched[e.From], matched[e.To]
		if a.node < 0 || b.node < 0 || a.node == b.node {
			continue
		}
		if there, found := theirs[pairs.Of(a.node, b.node)]; found {
			edges[i].There = there.Turned(a.sign * b.sign)
		} else {
			present := 1 - float64(other.Nodes[a.node].Missing+other.Nodes[b.node].Missing)/float64(other.Samples)
			edges[i].There = replicate.Missed(e.Effect, other.neededScore(), max(present*other.independentSamples(), 1))
		}
	}
	rep := &Replication{Samples: other.Samples, Effective: other.Effective, FDR: other.Options.FDR}
	rep.judge(r, edges)
	return rep
}
