package chain

import (
	"slices"

	"github.com/plearn/plearn/pkg/graph"
)

// Colliders returns what tells graphs of one skeleton apart under a reading:
// the complexes or the triplexes. A graph with none is equivalent to its skeleton.
func (g *Graph) Colliders(reading Reading) [][]int32 {
	if reading == AMP {
		return g.Triplexes()
	}
	return g.Complexes()
}

// Difference returns nil if two graphs on the same nodes are Markov equivalent.
// Otherwise it returns the nodes of an edge or a collider, and the only one of
// the graphs that has it.
func Difference(a, b *Graph, reading Reading) (nodes []int32, owner *Graph) {
	pairs := [][2]*Graph{{a, b}, {b, a}}
	for _, pair := range pairs {
		for _, edge := range append(pair[0].Arcs(), pair[0].Lines()...) {
			if !pair[1].Adjacent(edge.From, edge.To) {
				return []int32{edge.From, edge.To}, pair[0]
			}
		}
	}
	colliders := [][][]int32{a.Colliders(reading), b.Colliders(reading)}
	for i, pair := range pairs {
		others := map[[4]int32]bool{}
		for _, collider := range colliders[1-i] {
			others[[4]int32(ends(collider))] = true
		}
		for _, collider := range colliders[i] {
			if !others[[4]int32(ends(collider))] {
				return collider, pair[0]
			}
		}
	}
	return nil, nil
}

// EquivalentDAG returns a DAG with the same independences, or nil if none has.
func (g *Graph) EquivalentDAG(reading Reading) *graph.DAG {
	var arcs []graph.Edge
	for _, collider := range g.Colliders(reading) {
		e := ends(collider)
		arcs = append(arcs, graph.Edge{From: e[0], To: e[2]}, graph.Edge{From: e[1], To: e[3]})
	}
	pattern, err := graph.NewPDAG(g.Len(), arcs, g.Skeleton().Edges())
	if err != nil {
		return nil
	}
	dag, consistent := pattern.Extend()
	if !consistent {
		return nil
	}
	directed, err := New(g.Len(), dag.Arcs(), nil)
	if err != nil {
		return nil
	}
	if nodes, _ := Difference(g, directed, reading); nodes != nil {
		return nil
	}
	return dag
}

// Representative returns the graph that stands for all equivalent ones: under
// LWF the largest chain graph, and under AMP the essential graph.
func (g *Graph) Representative(reading Reading) (*Graph, error) {
	points := g.largest
	if reading == AMP {
		points = g.essential
	}
	var arcs, lines []graph.Edge
	isArc := points()
	for _, edge := range g.Skeleton().Edges() {
		switch {
		case isArc(edge):
			arcs = append(arcs, edge)
		case isArc(edge.Reversed()):
			arcs = append(arcs, edge.Reversed())
		default:
			lines = append(lines, edge)
		}
	}
	return New(g.Len(), arcs, lines)
}

// largest merges each component into that of its last parent wherever this
// keeps the complexes (Studený, Roverato and Štěpánová, 2009). A merger leaves
// the upper one's parents as they were, so one pass will do.
func (g *Graph) largest() (isArc func(graph.Edge) bool) {
	merged := slices.Clone(g.componentOf)
	for _, component := range g.Components {
		parents, upper := g.parentsOf(component), int32(-1)
		for _, parent := range parents {
			upper = max(upper, merged[parent])
		}
		feasible := upper >= 0 && !slices.ContainsFunc(parents, func(inside int32) bool {
			return merged[inside] == upper && slices.ContainsFunc(parents, func(other int32) bool { return other != inside && !g.Adjacent(other, inside) })
		})
		for i := 0; feasible && i < len(component); i++ {
			merged[component[i]] = upper
		}
	}
	return func(e graph.Edge) bool { return merged[e.From] < merged[e.To] }
}
