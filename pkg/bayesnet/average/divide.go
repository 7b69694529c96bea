package average

import (
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/buckets"
	"github.com/plearn/plearn/pkg/graph"
)

const (
	// A round is cut into at most mostParts, of at least leastPart variables.
	mostParts, leastPart = 256, 512
	// A group of more than largestGroup is split, if that cuts no more than mostCut of the
	// evidence for its links. A cut link has a random direction, the same in both its parts.
	largestGroup, mostCut = 4096, 0.002
	// remote is the log odds below which a candidate binds no two variables. Later
	// priors seldom raise the odds by half of what that leaves to spare.
	remote = hopeless - 4
	// strengths is how many units of log odds, from remote up, tell bonds apart.
	strengths = 32
)

// bond is a candidate that has a chance, or may come to.
type bond struct {
	graph.Edge
	odds float32 // the logarithm of the best that it can have
}

// divide shares out the variables that have a bond among parts. It also reports
// whether it cut any that may prove likely.
func divide(variables int, bonds []bond) (parts [][]int32, unsettled bool) {
	g := join(variables, bonds, math.MaxInt32)
	if limit := int32(max(largestGroup, variables/mostParts)); slices.Max(g.sizes) > limit {
		g = g.split(bonds, limit)
		least := float32(math.Log(unlikely))
		unsettled = slices.ContainsFunc(bonds, func(b bond) bool { return b.odds > least && g.root(b.From) != g.root(b.To) })
	}
	// Groups follow each other in the order of their first variables.
	linked := func(yield func(int32) bool) {
		for v, bonded := range g.bonded {
			if bonded && !yield(int32(v)) {
				return
			}
		}
	}
	sorted, starts := buckets.Sort(linked, variables, g.root)
	size, from := max(leastPart, len(sorted)/mostParts+1), 0
	for _, to := range starts {
		if to-from >= size || to > from && to == len(sorted) {
			parts, from = append(parts, sorted[from:to:to]), to
		}
	}
	return parts, unsettled
}

// groups are disjoint sets of variables, each known by its first.
type groups struct {
	first, sizes []int32
	bonded       []bool
}

// join follows the bonds in their order, but for any that would make a group too large.
func join(variables int, bonds []bond, limit int32) groups {
	g := groups{make([]int32, variables), make([]int32, variables), make([]bool, variables)}
	for v := range g.first {
		g.first[v], g.sizes[v] = int32(v), 1
	}
	for _, b := range bonds {
		g.bonded[b.From], g.bonded[b.To] = true, true
		if one, other := g.root(b.From), g.root(b.To); one != other && g.sizes[one]+g.sizes[other] <= limit {
			g.first[max(one, other)], g.sizes[min(one, other)] = min(one, other), g.sizes[one]+g.sizes[other]
		}
	}
	return g
}

func (g groups) root(v int32) int32 {
	for ; g.first[v] != v; v = g.first[v] {
		g.first[v] = g.first[g.first[v]]
	}
	return v
}

// split joins the strongest bonds first, so that the weakest are cut. That suits long, thin
// groups. Where all variables are a few strong links apart, their group stays whole.
func (g groups) split(bonds []bond, limit int32) groups {
	strongest, _ := buckets.Sort(slices.Values(bonds), strengths, func(b bond) int32 {
		return strengths - 1 - int32(min(max(b.odds-remote, 0), strengths-1))
	})
	pieces, spare, softplus := join(len(g.first), strongest, limit), make([]float64, len(g.first)), softplusCurve()
	for _, b := range bonds {
		evidence, whole := float64(max(b.odds, 0)+softplus.at(magnitude(b.odds))), g.root(b.From)
		if spare[whole] += mostCut * evidence; pieces.root(b.From) != pieces.root(b.To) {
			spare[whole] -= evidence
		}
	}
	for v := range int32(len(g.first)) {
		if whole := g.root(v); spare[whole] < 0 {
			pieces.first[v] = whole
		}
	}
	return pieces
}
