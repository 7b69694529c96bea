package graph

import (
	"cmp"
	"slices"
)

// Edge joins two different nodes. As an arc it points From a parent To a child.
type Edge struct{ From, To int32 }

// Reversed returns the edge with its ends swapped.
func (e Edge) Reversed() Edge { return Edge{e.To, e.From} }

// CompareEdges is the ascending order of edges: by From, then by To.
func CompareEdges(a, b Edge) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) }

// lists holds a sorted set of nodes for each node.
type lists [][]int32

// newLists lists each edge's To under its From, and each backward one's From
// under its To.
func newLists(nodes int, forward, backward []Edge) lists {
	l, counts, room := make(lists, nodes), make([]int32, nodes), make([]int32, len(forward)+len(backward))
	for _, e := range forward {
		counts[e.From]++
	}
	for _, e := range backward {
		counts[e.To]++
	}
	for v, count := range counts {
		if count > 0 {
			l[v], room = room[:0:count], room[count:]
		}
	}
	for _, e := range forward {
		l[e.From] = append(l[e.From], e.To)
	}
	for _, e := range backward {
		l[e.To] = append(l[e.To], e.From)
	}
	for v := range l {
		l[v] = sortedSet(l[v])
	}
	return l
}

func sortedSet(nodes []int32) []int32 {
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

func (l lists) clone() lists {
	copied, room := make(lists, len(l)), slices.Concat(l...)
	for v, list := range l {
		if len(list) > 0 {
			copied[v], room = room[:len(list):len(list)], room[len(list):]
		}
	}
	return copied
}

func (l lists) has(v, member int32) bool {
	_, found := slices.BinarySearch(l[v], member)
	return found
}

func (l lists) add(v, member int32) {
	if i, found := slices.BinarySearch(l[v], member); !found {
		l[v] = slices.Insert(l[v], i, member)
	}
}

func (l lists) remove(v, member int32) {
	if i, found := slices.BinarySearch(l[v], member); found {
		l[v] = slices.Delete(l[v], i, i+1)
	}
}

func (l lists) edges() (edges []Edge) {
	for v, list := range l {
		for _, member := range list {
			edges = append(edges, Edge{int32(v), member})
		}
	}
	return edges
}

func (l lists) ascendingEdges() []Edge {
	return slices.DeleteFunc(l.edges(), func(e Edge) bool { return e.From > e.To })
}

// Undirected is a graph of lines, such as a moral graph or a skeleton.
type Undirected struct{ neighbours lists }

// NewUndirected returns the graph of these edges, which may repeat.
func NewUndirected(nodes int, edges []Edge) *Undirected {
	return &Undirected{newLists(nodes, edges, edges)}
}

// Len returns the number of nodes.
func (g *Undirected) Len() int { return len(g.neighbours) }

// Neighbours returns the nodes joined to v.
func (g *Undirected) Neighbours(v int32) []int32 { return g.neighbours[v] }

// Adjacent reports whether an edge joins a and b.
func (g *Undirected) Adjacent(a, b int32) bool { return g.neighbours.has(a, b) }

// Edges returns every edge once, with From < To, in ascending order.
func (g *Undirected) Edges() []Edge { return g.neighbours.ascendingEdges() }

// Common returns the nodes joined to both a and b, in a list of the caller's own.
func (g *Undirected) Common(a, b int32) (common []int32) {
	if len(g.neighbours[a]) > len(g.neighbours[b]) {
		a, b = b, a
	}
	for _, v := range g.neighbours[a] {
		if g.Adjacent(b, v) {
			common = append(common, v)
		}
	}
	return common
}
