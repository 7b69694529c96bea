package average

import (
	"math"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/graph"
)

const (
	// learningRounds come before the last round, and only teach it its priors.
	learningRounds = 3
	// typicalShare is the mean squared partial correlation of a true link.
	typicalShare = 0.09
	// unshieldedOdds is the log odds of two parents with no link between them,
	// where the last round's directions earned no trust.
	unshieldedOdds = -1
	// linkedOdds gives each link back its part of that. Without it, such a network's
	// links that have a chance of 0.5 to 0.8 were true 0.13 more often than that.
	// More than this lets in false links among nearly collinear neighbours.
	linkedOdds = 0.3
	// requiredOdds outweighs whatever a required link costs its neighbours.
	requiredOdds = 50
	// leastUnlinked is how many imagined pairs with no link join every class. A
	// few variables would otherwise learn even odds, which blur a v-structure.
	leastUnlinked = 20
	// hopeless is the log odds below which a candidate is left out of a round.
	hopeless = -6
)

// Problem is what a Model averages over.
type Problem struct {
	Free     float64 // as in Scorer
	Families []Family
	Widths   []uint8 // each variable's number of columns
	Discrete []bool
	// Groups gives each variable's, and Classes describes each two groups in the
	// order of pairs.Class. Each class has a prior of its own.
	Groups  []int32
	Classes []Class
	// Whitened says that the candidates' Excess already holds a correction of the prior.
	Whitened bool
	// Brief runs no more chains on a small problem than on a large one, and gives no Fit.
	Brief bool
	Seed  uint64
}

// Class counts the pairs that could be linked, and the edges that tests found among
// them, which give the first round its prior.
type Class struct{ Pairs, Edges float64 }

// All returns the sum of the classes.
func (p *Problem) All() (all Class) {
	for _, class := range p.Classes {
		all.Pairs, all.Edges = all.Pairs+class.Pairs, all.Edges+class.Edges
	}
	return all
}

// slab is the prior variance of a true link's z-score.
func (p *Problem) slab() float64 { return max(typicalShare*p.Free, 1) }

// weight is as in Round.
func (p *Problem) weight() float64 { return p.slab() / (1 + p.slab()) / 2 }

// Model holds what the rounds so far have learnt. It never reads the data, and but for
// one quick pass over the candidates, a round costs it only as much as those that it keeps.
type Model struct {
	Problem
	priors priors
	rounds int
	// These describe the latest round.
	parts  [][]int32
	kept   []Set  // each variable's candidates in it
	bonds  []bond // the same as a list
	visits Visits
	visit  []int32 // where each variable's begin
	pairs  []pair
	likely likelyLinks
	fit    float64 // as in Posterior
}

// pair is two variables of which at least one was a candidate of the other in the latest round.
type pair struct {
	graph.Edge // From < To
	category
	forward, backward float32 // the chance of each arc
}

func (p *pair) direct() float32 { return min(p.forward+p.backward, 1) }

// likelier returns the pair pointed its more probable way, and that arc's chance.
func (p *pair) likelier() (graph.Edge, float32) {
	if p.backward > p.forward {
		return p.Reversed(), p.backward
	}
	return p.Edge, p.forward
}

// NewModel returns a Model that is ready for its first Round. It keeps the
// problem's families, and changes them.
func NewModel(problem Problem) *Model {
	m := &Model{Problem: problem, kept: make([]Set, len(problem.Families)), visit: make([]int32, len(problem.Families))}
	m.findReverses()
	// Both directions have one prior, or it would choose between them. The lower end sets it.
	parallel.Each(len(m.Families), func(v int) {
		for a := range m.Families[v].Candidates {
			c := &m.Families[v].Candidates[a]
			if c.reverse == 0 {
				c.category = m.classify(int32(v), c)
			} else if int(c.Parent) > v {
				other := &m.Families[c.Parent].Candidates[c.reverse.first()]
				c.Excess, c.Root = (c.Excess+other.Excess)/2, (c.Root+other.Root)/2
				c.category = m.classify(int32(v), c)
				other.Excess, other.Root, other.Required, other.category = c.Excess, c.Root, c.Required, c.category
			}
		}
	})
	m.likely.collect(len(m.Families), nil)
	m.guessPriors()
	return m
}

// findReverses first copies the parents into one array, where a search is one read from memory.
func (m *Model) findReverses() {
	parents := make([][MaxCandidates]int32, len(m.Families))
	parallel.Each(len(m.Families), func(v int) {
		for a, c := range m.Families[v].Candidates {
			parents[v][a] = ^c.Parent // so that 0 is none
		}
	})
	parallel.Each(len(m.Families), func(v int) {
		for a := range m.Families[v].Candidates {
			c := &m.Families[v].Candidates[a]
			var reverse Set
			for b, parent := range &parents[c.Parent] {
				if parent == ^int32(v) {
					reverse = 1 << b
				}
			}
			c.reverse = reverse
		}
	})
}

// schedule returns a round's chains. Small problems can afford more of them,
// which makes the result depend less on the seed.
func schedule(round, variables int) *Round {
	batches := min(max((20_000/variables+1)/2, 1), 4)
	if round < learningRounds {
		return &Round{Batches: max(batches/2, 1), Anneal: 10, Keep: 4}
	}
	return &Round{Batches: batches, Anneal: 20, Keep: 6}
}

// Sweeps returns how many times all rounds together move each variable.
func Sweeps(variables int) (sweeps int) {
	for number := range learningRounds + 1 {
		round := schedule(number, variables)
		sweeps += lanes * round.Batches * (round.Anneal + round.Keep)
	}
	return sweeps
}

// Next returns the next round, or nil after the last.
func (m *Model) Next() *Round {
	if m.rounds > learningRounds {
		return nil
	} else if m.rounds > 0 {
		m.learnPriors()
	}
	round := schedule(m.rounds, len(m.Families))
	if m.Brief {
		round = schedule(m.rounds, math.MaxInt)
	}
	round.Free, round.Weight, round.Seed = m.Free, m.weight(), m.Seed*(learningRounds+1)+uint64(m.rounds)
	m.keepHopeful()
	m.parts = divide(len(m.Families), m.bonds)
	round.Parts = m.describe(m.parts)
	m.rounds++
	return round
}

// keepHopeful chooses the candidates of a round.
func (m *Model) keepHopeful() {
	bestOdds := func(v int32, c *Candidate) float32 { return m.ownOdds(v, c) + m.priors.weight*c.Best }
	parallel.Each(len(m.Families), func(v int) {
		var kept Set
		for a := range m.Families[v].Candidates {
			if !(bestOdds(int32(v), &m.Families[v].Candidates[a]) < hopeless) {
				kept |= 1 << a
			}
		}
		m.kept[v] = kept
	})
	m.bonds = perPair(m, m.bonds, func(v int32, a int) bond {
		c := &m.Families[v].Candidates[a]
		return bond{graph.Edge{From: c.Parent, To: v}, bestOdds(v, c)}
	})
}

// perPair refills a list with a value for each pair of the round, from one of its candidates.
func perPair[T any](m *Model, list []T, value func(v int32, a int) T) []T {
	owned, starts := make([]Set, len(m.kept)), make([]int32, len(m.kept)+1)
	parallel.Each(len(m.kept), func(v int) {
		for set := m.kept[v]; set != 0; set &= set - 1 {
			if c := &m.Families[v].Candidates[set.first()]; int(c.Parent) > v || m.kept[c.Parent]&c.reverse == 0 {
				owned[v] |= set & -set
			}
		}
	})
	for v, set := range owned {
		starts[v+1] = starts[v] + int32(set.size())
	}
	list = resized(list, int(starts[len(owned)]))
	parallel.Each(len(owned), func(v int) {
		for i, set := starts[v], owned[v]; set != 0; i, set = i+1, set&(set-1) {
			list[i] = value(int32(v), set.first())
		}
	})
	return list
}

// Observe takes the results of the last round's parts, in their order. It returns the
// checks of the likeliest network, whose results Judge must get before anything else.
func (m *Model) Observe(parts []Visits) []Check {
	end := 0
	for _, variables := range m.parts {
		for _, v := range variables {
			m.visit[v], end = int32(end), end+triangle(m.kept[v].size(), 0)
		}
	}
	m.visits = resized(m.visits, end)
	for i, visits := range parts {
		copy(m.visits[m.visit[m.parts[i][0]]:], visits)
	}
	m.pairs = perPair(m, m.pairs, func(v int32, a int) pair {
		c := &m.Families[v].Candidates[a]
		p := pair{graph.Edge{From: c.Parent, To: v}, c.category, m.chance(v, 1<<a), m.chance(c.Parent, c.reverse)}
		if p.From > p.To {
			p.Edge, p.forward, p.backward = p.Reversed(), p.backward, p.forward
		}
		return p
	})
	m.likely.collect(len(m.Families), m.pairs)
	if m.Brief && m.rounds > learningRounds {
		return nil
	}
	return m.checks()
}

// chance returns that of one of v's candidates, given as a set of one or none.
func (m *Model) chance(v int32, one Set) float32 {
	if m.kept[v]&one == 0 {
		return 0
	}
	a := (m.kept[v] & (one - 1)).size()
	return max(m.visits[int(m.visit[v])+triangle(a, a)], 0)
}
