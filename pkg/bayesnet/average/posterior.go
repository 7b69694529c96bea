package average

import (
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

// Find returns the chances of any pair, with From < To.
func (p *Posterior) Find(pair graph.Edge) Chances {
	if len(p.Pairs) > 0 {
		own := p.Pairs[p.starts[pair.From]:p.starts[pair.From+1]]
		if i, found := slices.BinarySearchFunc(own, pair.To, func(c Chances, to int32) int { return int(c.To - to) }); found {
			return own[i]
		}
	}
	return Chances{Edge: pair}
}

// Posterior sums up the last round.
func (m *Model) Posterior() *Posterior {
	chances := sortByPair(len(m.Families), m.eachChance, func(c Chances) graph.Edge { return c.Edge })
	// A pair's entries are joined, taking its chances of sharing different children as independent.
	kept := chances.all[:0]
	for v := range int32(len(m.Families)) {
		own := chances.of(v)
		chances.starts[v] = len(kept)
		for _, c := range own {
			if last := len(kept) - 1; last >= 0 && kept[last].Edge == c.Edge {
				kept[last].CoParents += c.CoParents * (1 - kept[last].CoParents)
			} else {
				kept = append(kept, c)
			}
		}
	}
	chances.starts[len(m.Families)] = len(kept)
	return &Posterior{Pairs: kept, Fit: m.fit, starts: chances.starts}
}

// eachChance yields those of the links, and then those of each two parents of each variable.
func (m *Model) eachChance(yield func(Chances) bool) {
	for i := range m.pairs {
		if p := &m.pairs[i]; p.direct() > faint && !yield(Chances{Edge: p.Edge, Forward: float64(p.forward), Backward: float64(p.backward)}) {
			return
		}
	}
	var parents []int32
	for v, kept := range m.kept {
		if kept.size() < 2 {
			continue
		}
		parents = m.Families[v].Members(parents[:0], kept)
		for a, first := range parents {
			for b, both := range m.visits[int(m.visit[v])+triangle(a, 0):][:a] {
				if both > faint && !yield(Chances{Edge: graph.Edge{From: min(first, parents[b]), To: max(first, parents[b])}, CoParents: float64(min(both, 1))}) {
					return
				}
			}
		}
	}
}
