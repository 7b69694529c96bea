package average

import (
	"cmp"
	"math"
	"slices"

	"github.com/plearn/plearn/pkg/graph"
)

// faint is the chance below which a pair is left out of a Posterior.
const faint = 1e-3

// Chances are the posterior probabilities of one pair, with From < To.
type Chances struct {
	graph.Edge
	Forward, Backward float64 // that From is a parent of To, and the reverse
	CoParents         float64 // that they share a child
}

// Direct returns the chance that one is a parent of the other.
func (c Chances) Direct() float64 { return min(c.Forward+c.Backward, 1) }

// Likelier returns the pair pointed its more probable way.
func (c Chances) Likelier() graph.Edge {
	if c.Backward > c.Forward {
		return c.Reversed()
	}
	return c.Edge
}

// Direction returns the chance that the pair, if it is linked, points from this end.
func (c Chances) Direction(from int32) float64 {
	if c.Direct() == 0 {
		return 0.5
	} else if from == c.From {
		return c.Forward / (c.Forward + c.Backward)
	}
	return c.Backward / (c.Forward + c.Backward)
}

// Posterior is the average over networks.
type Posterior struct {
	Pairs []Chances // in ascending order; any other pair has next to no chance
	// Fit, from 0 to 1, is how far the data show the dependence between co-parents
	// that the directions predict.
	Fit float64
	// Repeats is for the caller to fill in, and until then changes nothing.
	Repeats Repeats

	starts []int // of each variable's Pairs
}

// Repeats counts the links that two independent parts of the samples both point. One
// that all the samples point the other way counts as Opposite too.
type Repeats struct {
	Same, Opposite int
	// Against holds, for an arc, how much likelier a part finds its reverse.
	Against map[graph.Edge]float64
}

// repeatability is 1 if directions repeat as they do where the model is right,
// 95% of the time or more, and 0 at chance. A few imagined ones that repeat keep a small
// network's arrows if none is contradicted. But among few, a majority can be luck, so
// those that are count for a standard error more.
func (r Repeats) repeatability() float64 {
	const usual, imagined, few = 0.95, 4, 20
	opposite, all := float64(r.Opposite), float64(r.Same+r.Opposite+imagined)
	agreement := 1 - (opposite+math.Sqrt(opposite)*min(few/all, 1))/all
	return min(max((agreement-0.5)/(usual-0.5), 0), 1)
}

// Trust, from 0 to 1, is how far the data bear out the directions: the lower of
// their fit and their repeatability.
func (p *Posterior) Trust() float64 { return min(p.Fit, p.Repeats.repeatability()) }

// Moral returns the chance that a pair is an edge of the moral graph. Its chance
// as co-parents counts as far as the directions are trusted, or as far as the
// pair's own test has confirmed it. A confirmed pair is linked in the very
// networks where it shares no child, so its two chances add up.
func (p *Posterior) Moral(c Chances, confirmed float64) float64 {
	repeats := p.Repeats.repeatability() // of which co-parents need two
	return c.Direct() + max(min(p.Fit, repeats*repeats)*c.CoParents*(1-c.Direct()), confirmed*min(c.CoParents, 1-c.Direct()))
}

// Believed returns the chance that a link points from this end, pulled toward a half
// as far as trust is lacking, and as far as a part of the samples points it the other way.
func (p *Posterior) Believed(c Chances, from int32) float64 {
	const veto = 0.25 // a part that leans the other way by so much leaves no direction
	return 0.5 + p.Trust()*(1-min(p.Repeats.Against[c.Likelier()]/veto, 1))*(c.Direction(from)-0.5)
}

// Place returns that of a pair in Pairs, or -1. From must be less than To.
func (p *Posterior) Place(pair graph.Edge) int {
	if len(p.Pairs) > 0 {
		from, to := p.starts[pair.From], p.starts[pair.From+1]
		if i, found := slices.BinarySearchFunc(p.Pairs[from:to], pair.To, func(c Chances, to int32) int { return int(c.To - to) }); found {
			return from + i
		}
	}
	return -1
}

// Find returns the chances of any pair, with From < To.
func (p *Posterior) Find(pair graph.Edge) Chances {
	if i := p.Place(pair); i >= 0 {
		return p.Pairs[i]
	}
	return Chances{Edge: pair}
}

// Posterior sums up the last round.
func (m *Model) Posterior() *Posterior {
	sorted := sortByPair(len(m.Widths), func(yield func(Chances) bool) {
		for _, o := range m.outcomes {
			for _, c := range o.pairs {
				if !yield(c) {
					return
				}
			}
		}
	}, func(c Chances) graph.Edge { return c.Edge })
	p := &Posterior{Pairs: merged(sorted.all), Fit: m.fit, starts: sorted.starts}
	next := 0
	for v := range p.starts {
		for next < len(p.Pairs) && int(p.Pairs[next].From) < v {
			next++
		}
		p.starts[v] = next
	}
	return p
}

// allChances returns those of the part's pairs, by their numbers among all variables.
func (s *sampler) allChances(chances []float32, chosen *choices, visits []float32) (all []Chances) {
	add := func(c Chances) {
		if c.From, c.To = s.number(c.From), s.number(c.To); c.From > c.To {
			c.Edge, c.Forward, c.Backward = c.Reversed(), c.Backward, c.Forward
		}
		all = append(all, c)
	}
	parents := chosen.Parents
	for v := range int32(len(s.Variables)) {
		for a, c := range s.of(v) {
			if chance := chances[s.starts[v]+a]; chance > 0 {
				add(Chances{Edge: graph.Edge{From: c.parent, To: v}, Forward: float64(chance)})
			}
		}
		for a, first := range parents[:chosen.Counts[v]] {
			for b, both := range visits[:a] {
				if both > faint {
					add(Chances{Edge: graph.Edge{From: first, To: parents[b]}, CoParents: float64(min(both, 1))})
				}
			}
			visits = visits[a+1:]
		}
		parents = parents[chosen.Counts[v]:]
	}
	slices.SortFunc(all, func(a, b Chances) int {
		if a.Edge != b.Edge {
			return graph.CompareEdges(a.Edge, b.Edge)
		}
		return cmp.Compare(a.CoParents, b.CoParents)
	})
	return slices.DeleteFunc(merged(all), func(c Chances) bool { return c.Direct() <= faint && c.CoParents == 0 })
}

// merged joins the entries of each pair in a sorted list, taking its chances
// of sharing different children as independent.
func merged(list []Chances) []Chances {
	kept := list[:0]
	for _, c := range list {
		if len(kept) == 0 || kept[len(kept)-1].Edge != c.Edge {
			kept = append(kept, c)
			continue
		}
		own := &kept[len(kept)-1]
		own.Forward, own.Backward, own.CoParents = own.Forward+c.Forward, own.Backward+c.Backward, own.CoParents+c.CoParents*(1-own.CoParents)
	}
	return kept
}
