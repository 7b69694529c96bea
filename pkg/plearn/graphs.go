package plearn

import (
	"math"

	"github.com/plearn/plearn/pkg/graph"
)

// HasArcs reports whether the method learns directions.
func (o Options) HasArcs() bool { return o.Method != MethodRefined }

// MoralGraph returns the graph of the Edges, on the indexes of Nodes.
func (r *Result) MoralGraph() *graph.Undirected {
	edges := make([]graph.Edge, len(r.Edges))
	for i, e := range r.Edges {
		edges[i] = graph.Edge{From: e.From, To: e.To}
	}
	return graph.NewUndirected(len(r.Nodes), edges)
}

// Network returns the graph of the Arcs as they are pointed. Only a result
// that was edited can give graph.ErrCycle.
func (r *Result) Network() (*graph.DAG, error) {
	claimed, undecided := r.arcsByClaim()
	return graph.NewDAG(len(r.Nodes), append(claimed, undecided...))
}

// Claims returns the Arcs with a line for each that is not Directed.
func (r *Result) Claims() (*graph.PDAG, error) {
	claimed, undecided := r.arcsByClaim()
	return graph.NewPDAG(len(r.Nodes), claimed, undecided)
}

func (r *Result) arcsByClaim() (claimed, undecided []graph.Edge) {
	for _, arc := range r.Arcs {
		if edge := (graph.Edge{From: arc.From, To: arc.To}); arc.Directed {
			claimed = append(claimed, edge)
		} else {
			undecided = append(undecided, edge)
		}
	}
	return claimed, undecided
}

// Strength is a score that ranks pairs as a result does: by probability, if
// the method gives one, and then by p-value.
func (e Edge) Strength() float64 { return math.Round(e.Probability/grain) - e.LogP/(1-e.LogP) }
