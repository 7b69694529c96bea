package engine

import (
	"cmp"
	"slices"

	"github.com/plearn/plearn/pkg/bayesnet/average"
	"github.com/plearn/plearn/pkg/graph"
	"github.com/plearn/plearn/pkg/plearn/internal/fdr"
	"github.com/plearn/plearn/pkg/plearn/internal/mixed"
)

// Network is what a method fills in, decoys and all. It becomes a plearn.Result,
// which describes its fields, and those of Edge and Arc.
type Network struct {
	Blankets            Lists // by variable
	Edges, Pairs        []Edge
	Arcs                []Arc
	Repeats             *average.Repeats
	Trust               *float64
	Thresholds, ByClass []fdr.Record
	Factors             []Factor
	Mixed               *mixed.Model // nil unless the data were whitened
	WhyEmpty            string
}

// Edge is a tested pair of nodes.
type Edge struct {
	From, To                             int32
	Effect, LogP, LogQ, LogPFrom, LogPTo float64
	Kind                                 string
	Probability, Support                 float64
	Rule, Via                            string
}

// The values of an edge's Kind, and of its Rule.
const (
	Direct, CoParents = "direct", "co-parents"
	Required, Married = "required", "married"
)

// Grain is the step in which probabilities are given. Markov chains of the
// length that a run can afford resolve no finer.
const Grain = 1e-4

// Arc is a direct link between nodes.
type Arc struct {
	From, To                                          int32
	Directed, ByRule                                  bool
	Probability, Direction, Support, DirectionSupport float64
}

// Factor is a hidden factor.
type Factor struct {
	Share     float64
	Loadings  []float64
	Strongest []int32 // nodes
	// Unit and Own are a traits.Score's Values and Own.
	Unit []float32
	Own  float64
}

// Compare is a result's order of edges: by probability, then by p-value.
func Compare(a, b *Edge) int {
	switch {
	case a.Probability != b.Probability:
		return cmp.Compare(b.Probability, a.Probability)
	case a.LogP < b.LogP:
		return -1
	case a.LogP > b.LogP:
		return 1
	}
	return cmp.Or(cmp.Compare(a.LogP, b.LogP), int(a.From-b.From), int(a.To-b.To))
}

// Sort puts edges in that order. They are large, so it sorts their places and then moves each once.
func Sort(edges []Edge) {
	places := make([]int32, len(edges))
	for i := range places {
		places[i] = int32(i)
	}
	slices.SortFunc(places, func(a, b int32) int { return Compare(&edges[a], &edges[b]) })
	for start := range int32(len(places)) {
		if places[start] == start {
			continue
		}
		held, i := edges[start], start
		for places[i] != start {
			next := places[i]
			edges[i], places[i], i = edges[next], i, next
		}
		edges[i], places[i] = held, i
	}
}

// Ends returns an edge's ends as variables, the lower first.
func (j *Job) Ends(e *Edge) graph.Edge {
	a, b := j.VariableOf[e.From], j.VariableOf[e.To]
	return graph.Edge{From: min(a, b), To: max(a, b)}
}
