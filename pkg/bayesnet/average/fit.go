package average

import (
	"math"
	"slices"

	"github.com/plearn/plearn/pkg/graph"
)

const (
	// mostChecked is enough pairs of co-parents to fix the slope to about 0.01.
	mostChecked = 2000
	// enoughSquares fixes the slope to 0.15.
	enoughSquares = 45
	// widestCheck bounds the columns of a blanket that a check regresses on.
	widestCheck = 60
)

// Judge takes the results of Observe's checks, in their order.
//
// The directions of the likeliest network predict a partial correlation for each
// pair of co-parents, which no arc was fitted to. The slope of those seen on those
// predicted is 1 where directions are real, and about a half where they only imitate
// hidden causes or weak links.
func (m *Model) Judge(results []Agreement) {
	var sum, plain Agreement
	for _, result := range results {
		if sum.add(result); result.Plain {
			plain.add(result)
		}
	}
	// The many coefficients of a categorical variable fit noise, which then
	// confirms itself. So those checks count only where there are few others.
	if plain.Squares >= enoughSquares {
		sum = plain
	}
	if m.fit = 0; sum.Squares > 0 {
		slope, standardError := sum.Products/sum.Squares, 1/math.Sqrt(sum.Squares)
		m.fit = min(max(2*(slope-standardError)-1, 0), 1)
	}
}

// checks returns some of those of the pairs that are unlinked and probably share a child, and counts such pairs.
func (s *sampler) checks() (checks []Check, count int) {
	g := s.likeliest()
	unlinked := slices.Compact(sortByPair(len(s.Variables), func(yield func(graph.Edge) bool) {
		for i, one := range g.parents.all {
			for _, other := range g.parents.all[g.parents.starts[one.From]:i] {
				if one.chance*other.chance > 0.5 && s.likely.chance(other.To, one.To) <= 0.5 && !yield(graph.Edge{From: other.To, To: one.To}) {
					return
				}
			}
		}
	}, func(e graph.Edge) graph.Edge { return e }).all)
	for _, pair := range evenly(unlinked, s.quota(mostChecked)) {
		if check, feasible := g.check(pair, s.Variables); feasible {
			checks = append(checks, check)
		}
	}
	return checks, len(unlinked)
}

// network has an arc from each variable to each of its parents, and to each of its children.
type network struct{ parents, children byPair[arc] }

// likeliest returns the links that are more likely than not, each pointed its likelier way.
func (s *sampler) likeliest() (g network) {
	g.children = sortByPair(len(s.Variables), func(yield func(arc) bool) {
		for i := range s.pairs {
			if edge, chance := s.pairs[i].likelier(); s.pairs[i].direct() > 0.5 && !yield(arc{edge, chance}) {
				return
			}
		}
	}, arc.ends)
	g.parents = sortByPair(len(s.Variables), func(yield func(arc) bool) {
		for _, a := range g.children.all {
			if !yield(arc{a.Reversed(), a.chance}) {
				return
			}
		}
	}, arc.ends)
	return g
}

// check describes a pair's, about the end with fewer links. It gives each variable its number.
func (g *network) check(pair graph.Edge, numbers []int32) (c Check, feasible bool) {
	c.A, c.B = pair.From, pair.To
	if len(g.children.of(c.B))+len(g.parents.of(c.B)) < len(g.children.of(c.A))+len(g.parents.of(c.A)) {
		c.A, c.B = c.B, c.A
	}
	children := g.children.of(c.A)
	if len(children) > widestCheck {
		return c, false
	}
	c.Families = make([]int32, 0, 4*(len(children)+1))
	add := func(child int32) {
		for _, parent := range g.parents.of(child) {
			c.Families = append(c.Families, numbers[parent.To])
		}
		c.Families = append(c.Families, ^numbers[child])
	}
	for _, child := range children {
		add(child.To)
	}
	add(c.A)
	c.A, c.B = numbers[c.A], numbers[c.B]
	return c, true
}
