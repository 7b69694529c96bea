package graph

import (
	"cmp"
	"errors"
	"slices"
)

// ErrCycle is returned for arcs that lead from a node back to itself.
var ErrCycle = errors.New("the arcs form a cycle")

// directed is a set of arcs with no cycle.
type directed struct {
	parents, children lists
	place             []int32 // of each node in an order with parents first
}

func newDirected(nodes int, arcs []Edge) (directed, error) {
	g := directed{newLists(nodes, nil, arcs), newLists(nodes, arcs, nil), make([]int32, nodes)}
	waiting, order := make([]int, nodes), make([]int32, 0, nodes)
	for v, parents := range g.parents {
		if waiting[v] = len(parents); waiting[v] == 0 {
			order = append(order, int32(v))
		}
	}
	for i := 0; i < len(order); i++ {
		g.place[order[i]] = int32(i)
		for _, child := range g.children[order[i]] {
			if waiting[child]--; waiting[child] == 0 {
				order = append(order, child)
			}
		}
	}
	if len(order) < nodes {
		return directed{}, ErrCycle
	}
	return g, nil
}

// Len returns the number of nodes.
func (g *directed) Len() int { return len(g.parents) }

// Parents returns the nodes with an arc to v.
func (g *directed) Parents(v int32) []int32 { return g.parents[v] }

// Children returns the nodes with an arc from v.
func (g *directed) Children(v int32) []int32 { return g.children[v] }

// HasArc reports whether an arc points from one node to another.
func (g *directed) HasArc(from, to int32) bool { return g.parents.has(to, from) }

// Arcs returns every arc, in ascending order.
func (g *directed) Arcs() []Edge { return g.children.edges() }

// Order returns all nodes, each after its parents, in a list of the caller's own.
func (g *directed) Order() []int32 {
	order := make([]int32, g.Len())
	for v, place := range g.place {
		order[place] = int32(v)
	}
	return order
}

// addArc adds an arc unless it would close a cycle. It mends the order only
// between the arc's ends (Pearce and Kelly, 2006).
func (g *directed) addArc(from, to int32) bool {
	if low, high := g.place[to], g.place[from]; low < high {
		below := g.reach(g.children, to, low, high)
		if below[len(below)-1] == from {
			return false
		}
		moved := append(g.reach(g.parents, from, low, high), below...)
		places := make([]int32, len(moved))
		for i, v := range moved {
			places[i] = g.place[v]
		}
		slices.Sort(places)
		for i, v := range moved {
			g.place[v] = places[i]
		}
	}
	g.children.add(from, to)
	g.parents.add(to, from)
	return true
}

// reach returns, in order, the nodes reached from start through places from
// low to high.
func (g *directed) reach(next lists, start, low, high int32) []int32 {
	reached, seen := []int32{start}, map[int32]bool{start: true}
	for i := 0; i < len(reached); i++ {
		for _, v := range next[reached[i]] {
			if low <= g.place[v] && g.place[v] <= high && !seen[v] {
				reached, seen[v] = append(reached, v), true
			}
		}
	}
	slices.SortFunc(reached, func(a, b int32) int { return cmp.Compare(g.place[a], g.place[b]) })
	return reached
}
