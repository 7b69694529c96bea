package graph

import "slices"

// DAG is a directed acyclic graph: the structure of a Bayesian network.
type DAG struct{ directed }

// NewDAG returns the graph of these arcs, which may repeat, or ErrCycle.
func NewDAG(nodes int, arcs []Edge) (*DAG, error) {
	d, err := newDirected(nodes, arcs)
	if err != nil {
		return nil, err
	}
	return &DAG{d}, nil
}

// Adjacent reports whether an arc joins a and b, either way.
func (g *DAG) Adjacent(a, b int32) bool { return g.HasArc(a, b) || g.HasArc(b, a) }

// Skeleton returns the arcs without their directions.
func (g *DAG) Skeleton() *Undirected { return NewUndirected(g.Len(), g.Arcs()) }

// Moral returns the skeleton with each two parents of a child joined.
func (g *DAG) Moral() *Undirected {
	edges := g.Arcs()
	for _, parents := range g.parents {
		for i, a := range parents {
			for _, b := range parents[:i] {
				edges = append(edges, Edge{b, a})
			}
		}
	}
	return NewUndirected(g.Len(), edges)
}

// Blanket returns v's Markov blanket: its parents, its children and their
// other parents.
func (g *DAG) Blanket(v int32) []int32 {
	blanket := slices.Concat(g.parents[v], g.children[v])
	for _, child := range g.children[v] {
		blanket = append(blanket, g.parents[child]...)
	}
	return slices.DeleteFunc(sortedSet(blanket), func(member int32) bool { return member == v })
}

// Separated reports whether the given nodes d-separate a from b, so that every
// distribution with this structure makes them conditionally independent. It
// is Shachter's (1998) Bayes-ball.
func (g *DAG) Separated(a, b int32, given []int32) bool {
	const observed, sentUp, sentDown = 1, 2, 4
	state := make(map[int32]uint8, len(given))
	for _, v := range given {
		state[v] = observed
	}
	type visit struct {
		node      int32
		fromChild bool
	}
	pending := []visit{{a, true}}
	send := func(v int32, mark uint8, to []int32) {
		if state[v]&mark == 0 {
			state[v] |= mark
			for _, next := range to {
				pending = append(pending, visit{next, mark == sentUp})
			}
		}
	}
	for len(pending) > 0 {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if at.node == b {
			return false
		}
		free := state[at.node]&observed == 0
		if free == at.fromChild {
			send(at.node, sentUp, g.parents[at.node])
		}
		if free {
			send(at.node, sentDown, g.children[at.node])
		}
	}
	return true
}

// Essential returns the essential graph, which keeps an arc's direction only
// if every Markov equivalent DAG has it.
func (g *DAG) Essential() *PDAG {
	var colliding, lines []Edge
	for _, arc := range g.Arcs() {
		if slices.ContainsFunc(g.parents[arc.To], func(other int32) bool { return other != arc.From && !g.Adjacent(other, arc.From) }) {
			colliding = append(colliding, arc)
		} else {
			lines = append(lines, arc)
		}
	}
	essential := &PDAG{
		directed{newLists(g.Len(), nil, colliding), newLists(g.Len(), colliding, nil), slices.Clone(g.place)},
		newLists(g.Len(), lines, lines),
	}
	essential.Propagate()
	return essential
}

// Equivalent reports whether two DAGs on the same nodes imply the same
// conditional independences, so that no observations can tell them apart.
func (g *DAG) Equivalent(other *DAG) bool { return Distance(g.Essential(), other.Essential()) == 0 }
