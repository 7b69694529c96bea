// Package paper is Algorithm 1 of Xu, Jia and Liang (2019), "Learning moral graphs
// in construction of high-dimensional Bayesian networks for mixed data", Neural
// Computation 31(6), to the letter. This file follows the algorithm; the others
// make it fast without changing its answer.
package paper

import (
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/plearn/internal/conditional"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/factors"
	"github.com/plearn/plearn/pkg/plearn/internal/markov"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Method is the paper's.
var Method = &engine.Method{
	Learn: learn, Cost: predict, Wire: []any{marginalStage{}, spouseStage{}, screenRule{}, colliderStage{}},
	Design: design{}, MostListed: math.MaxInt, EventsPerColumn: eventsPerColumn, SlowTests: true, Rehearses: true,
	Transform: "none", Factors: "0",
	Properties: engine.Properties{Arcs: true, SplitsMethylation: true},
}

// eventsPerColumn is where the paper's large blankets call for Firth's penalty.
// With fewer, a fit is so near separation that its plain likelihood ratio is far too large.
const eventsPerColumn = 3

func learn(r *engine.Run) {
	// The paper adjusts for no hidden factor, but a user may.
	factors.Adjust(r)

	// Step (a): test every ordered pair marginally, with a multiple test at α1.
	// Each variable keeps at most n/(c1 log n) neighbours.
	var sampled []float64
	for _, e := range (conditional.Tests{Label: engine.Marginal, Pairs: r.Rules.Tested.Sample(engine.LeastSample)}).Run(r) {
		sampled = append(sampled, float64(score(e.LogP[0])), float64(score(e.LogP[1])))
	}
	neighbours := markov.Neighbours[marginalStage](r, markov.Threshold(r.Job, r.Options.MultipleTest, sampled))

	// Step (b): add the variables that share a neighbour, at most n/(c2 log n), by
	// their tests given that neighbour.
	r.Blankets = engine.Concat(r, spouseStage{markov.Spouses{Neighbours: neighbours}})

	// Step (c): test every ordered pair as design says, with a multiple test at α2.
	conditional.Edges(r, conditional.Plan{
		Level: r.Options.FDR, Expected: expectedDiscoveries(r.Blankets), Reach: 1, Trial: trial,
		Screen: screenRule{},
	})
	if r.Thresholds[0].Passed > 0 && slices.ContainsFunc(r.Traits, func(t vars.Traits) bool { return t.Missing > 0 }) {
		r.WhyEmpty += " With missing values, few samples may be complete in the large sets that --method paper conditions on; the default method's are small."
	}
	conditional.Marry(r, "")

	// From the moral graph to a network.
	pointByColliders(r)
}

// design gives both of a pair's tests the smaller of its two blankets, and makes
// the pair an edge if either passes.
type design struct{}

func (design) Owner(blankets engine.Lists, response, predictor int32) int32 {
	size := func(v, other int32) int {
		if slices.Contains(blankets[v], other) {
			return len(blankets[v]) - 1
		}
		return len(blankets[v])
	}
	if size(predictor, response) < size(response, predictor) {
		return predictor
	}
	return response
}

func (design) Scores(logP [2]float64) ([2]float64, int) {
	a, b := tails.Z(logP[0]), tails.Z(logP[1])
	return [2]float64{max(a, b), min(a, b)}, 2
}

func (design) LogP(logP [2]float64) float64 { return min(logP[0], logP[1]) }

func (design) Needed(floor, other float64) float64 {
	if other < floor {
		return floor
	}
	return tails.MinZ
}
