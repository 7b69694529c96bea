package graph

import "slices"

// PDAG is a partially directed graph, such as an essential graph: two nodes
// are joined by an arc, by a line or by nothing, and the arcs have no cycle.
type PDAG struct {
	directed
	neighbours lists
}

// NewPDAG returns the graph of these arcs and lines, or ErrCycle. A line whose
// ends also have an arc is left out.
func NewPDAG(nodes int, arcs, lines []Edge) (*PDAG, error) {
	d, err := newDirected(nodes, arcs)
	if err != nil {
		return nil, err
	}
	lines = slices.DeleteFunc(slices.Clone(lines), func(e Edge) bool { return d.HasArc(e.From, e.To) || d.HasArc(e.To, e.From) })
	return &PDAG{d, newLists(nodes, lines, lines)}, nil
}

// Unoriented returns a PDAG with a line for each edge, ready to be oriented.
func (g *Undirected) Unoriented() *PDAG {
	d, _ := newDirected(g.Len(), nil) // no arcs, no cycle
	return &PDAG{d, g.neighbours.clone()}
}

// Neighbours returns the nodes joined to v by a line.
func (g *PDAG) Neighbours(v int32) []int32 { return g.neighbours[v] }

// HasLine reports whether a line joins a and b.
func (g *PDAG) HasLine(a, b int32) bool { return g.neighbours.has(a, b) }

// Adjacent reports whether an arc or a line joins a and b.
func (g *PDAG) Adjacent(a, b int32) bool { return g.HasLine(a, b) || g.HasArc(a, b) || g.HasArc(b, a) }

// Lines returns every line once, with From < To, in ascending order.
func (g *PDAG) Lines() []Edge { return g.neighbours.ascendingEdges() }

// Skeleton returns the arcs and lines without directions.
func (g *PDAG) Skeleton() *Undirected { return NewUndirected(g.Len(), append(g.Arcs(), g.Lines()...)) }

// Orient turns a line into an arc unless that would close a cycle. It reports
// whether the graph now has the arc.
func (g *PDAG) Orient(from, to int32) bool {
	if g.HasLine(from, to) && g.addArc(from, to) {
		g.neighbours.remove(from, to)
		g.neighbours.remove(to, from)
	}
	return g.HasArc(from, to)
}

// Distance returns the structural Hamming distance of two graphs on the same
// nodes: the number of pairs that they do not join in the same way.
func Distance(a, b *PDAG) (distance int) {
	count := func(edges []Edge, matched func(from, to int32) bool) {
		for _, e := range edges {
			if !matched(e.From, e.To) {
				distance++
			}
		}
	}
	count(a.Arcs(), b.HasArc)
	count(a.Lines(), b.HasLine)
	count(b.Skeleton().Edges(), a.Adjacent)
	return distance
}

// Clone returns a copy that can be oriented without changing g.
func (g *PDAG) Clone() *PDAG {
	return &PDAG{directed{g.parents.clone(), g.children.clone(), slices.Clone(g.place)}, g.neighbours.clone()}
}
