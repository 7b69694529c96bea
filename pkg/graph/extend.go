package graph

import "slices"

// Extend points every line so as to make a DAG, by Dor and Tarsi's (1992)
// method: it takes off, one at a time, a node that can be the child of all its
// neighbours. consistent reports that no v-structure was added. Where that is
// impossible, the node with the fewest parents goes next.
func (g *PDAG) Extend() (dag *DAG, consistent bool) {
	e := extender{PDAG: g, gone: make([]bool, g.Len()), children: make([]int, g.Len()), degree: make([]int, g.Len())}
	for v := range int32(g.Len()) {
		e.children[v], e.degree[v] = len(g.children[v]), len(g.parents[v])+len(g.neighbours[v])
	}
	pending := g.Order()
	consistent = true
	var arcs []Edge
	for left := g.Len(); left > 0; {
		var v int32
		if len(pending) > 0 {
			if v, pending = pending[0], pending[1:]; !e.sink(v) {
				continue
			} else if !e.harmless(v) {
				e.postpone(v)
				continue
			}
		} else {
			v, consistent = e.leastHarmful(), false
		}
		e.gone[v] = true
		left--
		for _, parent := range e.remaining(v) {
			arcs, pending = append(arcs, Edge{parent, v}), append(pending, parent)
			if g.HasArc(parent, v) {
				e.children[parent]--
			} else {
				e.degree[parent]--
			}
		}
	}
	dag, _ = NewDAG(g.Len(), arcs) // each node left before its parents did
	return dag, consistent
}

type extender struct {
	*PDAG
	gone             []bool
	children, degree []int // among the nodes that are left; degree counts parents and neighbours
	// postponed lists, by degree, the sinks that would gain a v-structure.
	postponed [][]int32
	adjacent  []int32
}

func (e *extender) sink(v int32) bool { return !e.gone[v] && e.children[v] == 0 }

// remaining is valid until its next call.
func (e *extender) remaining(v int32) []int32 {
	e.adjacent = append(append(e.adjacent[:0], e.parents[v]...), e.neighbours[v]...)
	return slices.DeleteFunc(e.adjacent, func(u int32) bool { return e.gone[u] })
}

// harmless reports whether each neighbour of v is adjacent to all else that v is.
func (e *extender) harmless(v int32) bool {
	for _, a := range e.neighbours[v] {
		if e.gone[a] {
			continue
		}
		for _, others := range [][]int32{e.parents[v], e.neighbours[v]} {
			if slices.ContainsFunc(others, func(b int32) bool { return b != a && !e.gone[b] && !e.Adjacent(a, b) }) {
				return false
			}
		}
	}
	return true
}

func (e *extender) postpone(v int32) {
	for len(e.postponed) <= e.degree[v] {
		e.postponed = append(e.postponed, nil)
	}
	e.postponed[e.degree[v]] = append(e.postponed[e.degree[v]], v)
}

// leastHarmful finds a sink, which arcs with no cycle always leave.
func (e *extender) leastHarmful() int32 {
	for degree := 0; ; degree++ {
		for len(e.postponed[degree]) > 0 {
			v := e.postponed[degree][0]
			if e.postponed[degree] = e.postponed[degree][1:]; !e.gone[v] {
				return v
			}
		}
	}
}
