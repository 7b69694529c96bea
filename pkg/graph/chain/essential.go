package chain

import (
	"slices"

	"github.com/plearn/plearn/pkg/graph"
)

// blocks finds the edge ends at which no AMP-equivalent graph has an arrowhead,
// by the rules of Sonntag and Peña (2015). An edge that is blocked at one end
// alone is an arc of the essential graph.
type blocks struct {
	*Graph
	skeleton *graph.Undirected
	at       map[graph.Edge]bool // the edge is blocked at its From
	fresh    []graph.Edge
}

func (g *Graph) essential() (isArc func(graph.Edge) bool) {
	b := &blocks{Graph: g, skeleton: g.Skeleton(), at: map[graph.Edge]bool{}}
	for _, triplex := range g.Triplexes() {
		b.block(triplex[0], triplex[1])
		b.block(triplex[2], triplex[1])
	}
	for _, line := range g.Lines() {
		if (!b.at[line] || !b.at[line.Reversed()]) && g.onChordlessCycle(line) {
			b.block(line.From, line.To)
			b.block(line.To, line.From)
		}
	}
	for before := -1; len(b.at) > before; {
		before = len(b.at)
		for v := range int32(g.Len()) {
			b.blockCycles(v)
			b.blockDiamonds(v)
		}
	}
	return func(e graph.Edge) bool { return b.at[e] && !b.at[e.Reversed()] }
}

func (b *blocks) has(from, to int32) bool { return b.at[graph.Edge{From: from, To: to}] }

// passes reports whether x, v, y is an induced path, and not a triplex.
func (b *blocks) passes(x, v, y int32) bool {
	triplex := (b.HasArc(x, v) || b.HasArc(y, v)) && !b.HasArc(v, x) && !b.HasArc(v, y)
	return x != y && !triplex && !b.Adjacent(x, y)
}

// block sets one, and those beyond it without which there would be a new triplex.
func (b *blocks) block(from, to int32) {
	for b.fresh = append(b.fresh, graph.Edge{From: from, To: to}); len(b.fresh) > 0; {
		e := b.fresh[len(b.fresh)-1]
		if b.fresh = b.fresh[:len(b.fresh)-1]; b.at[e] {
			continue
		}
		b.at[e] = true
		for _, next := range b.skeleton.Neighbours(e.To) {
			if b.passes(e.From, e.To, next) {
				b.fresh = append(b.fresh, graph.Edge{From: e.To, To: next})
			}
		}
	}
}

// open returns the other ends of v's edges that could yet be blocked at v.
func (b *blocks) open(v int32) []int32 {
	return slices.DeleteFunc(slices.Concat(b.Children(v), b.Neighbours(v)), func(w int32) bool { return b.has(v, w) })
}

// blockCycles blocks the edges at which an arrowhead would close a cycle of blocks.
func (b *blocks) blockCycles(v int32) {
	open, last := b.open(v), int32(-1)
	for _, w := range open {
		last = max(last, b.componentOf[w]) // blocks never lead to an earlier component
	}
	reached := map[int32]bool{v: true}
	for queue := []int32{v}; len(queue) > 0 && last >= 0; queue = queue[1:] {
		for _, w := range b.skeleton.Neighbours(queue[0]) {
			if b.componentOf[w] <= last && !reached[w] && b.has(queue[0], w) {
				reached[w], queue = true, append(queue, w)
			}
		}
	}
	for _, w := range open {
		if reached[w] {
			b.block(v, w)
		}
	}
}

// blockDiamonds blocks v's edge to w if x, v, y passes and x and y are both
// blocked toward w: an arrowhead at v would force a triplex there.
func (b *blocks) blockDiamonds(v int32) {
	for _, w := range b.open(v) {
		sides := slices.DeleteFunc(b.skeleton.Common(v, w), func(x int32) bool { return !b.has(x, w) })
		if slices.ContainsFunc(sides, func(x int32) bool {
			return slices.ContainsFunc(sides, func(y int32) bool { return b.passes(x, v, y) })
		}) {
			b.block(v, w)
		}
	}
}

// onChordlessCycle reports whether a line is on a chordless cycle of four or
// more lines, which every equivalent graph must leave undirected.
func (g *Graph) onChordlessCycle(line graph.Edge) (found bool) {
	near, far := line.From, line.To
	if len(g.Neighbours(near)) > len(g.Neighbours(far)) {
		near, far = far, near
	}
	g.lineSearch(near, func(v int32) (onward, stop bool) {
		touches := v != near && g.HasLine(v, far)
		found = touches && !g.HasLine(v, near)
		return v != far && !touches, found
	})
	return found
}
