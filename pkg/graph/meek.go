package graph

import "slices"

// Propagate orients every line whose other direction would make a cycle or a
// new v-structure, by the four rules of Meek (1995).
//
// A graph learnt from data can contradict itself. So the rules are applied in
// rounds, each judged on the graph as it stood before, and a line that they
// would point both ways stays a line.
func (g *PDAG) Propagate() {
	for changed := g.Order(); len(changed) > 0; {
		var implied []Edge
		for _, to := range sortedSet(changed) {
			for _, from := range g.neighbours[to] {
				if g.implies(from, to) && !g.implies(to, from) {
					implied = append(implied, Edge{from, to})
				}
			}
		}
		var heads []int32
		for _, arc := range implied {
			if g.Orient(arc.From, arc.To) {
				heads = append(heads, arc.To)
			}
		}
		// A new arc can only help to imply one into its head, or into a
		// neighbour or a child of its head.
		changed = changed[:0]
		for _, head := range sortedSet(heads) {
			changed = append(append(append(changed, head), g.neighbours[head]...), g.children[head]...)
		}
	}
}

// implies reports whether a rule turns the line a — b into a → b.
func (g *PDAG) implies(a, b int32) bool {
	apartFromB := func(v int32) bool { return !g.Adjacent(v, b) }
	if slices.ContainsFunc(g.parents[a], apartFromB) { // 1: v → a — b
		return true
	}
	for i, c := range g.parents[b] {
		if g.HasArc(a, c) { // 2: a → c → b
			return true
		}
		// 3: a — c → b ← d — a
		if g.HasLine(a, c) && slices.ContainsFunc(g.parents[b][:i], func(d int32) bool { return g.HasLine(a, d) && !g.Adjacent(c, d) }) {
			return true
		}
		// 4: a — d → c → b
		if g.Adjacent(a, c) && slices.ContainsFunc(g.parents[c], func(d int32) bool { return g.HasLine(a, d) && apartFromB(d) }) {
			return true
		}
	}
	return false
}
