package average

import (
	"math"
	"slices"

	"github.com/plearn/plearn/internal/parallel"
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
	Columns  Columns
	Free     float64 // as in Scorer
	Families []Family
	Discrete []bool
	// Pairs counts those that could be linked, by their number of Discrete ends.
	Pairs [3]float64
	// Edges is how many the tests found, which gives the first round its prior.
	Edges int
	Seed  uint64
}

func (p *Problem) allPairs() float64 { return p.Pairs[0] + p.Pairs[1] + p.Pairs[2] }

// slab is the prior variance of a true link's z-score.
func (p *Problem) slab() float64 { return max(typicalShare*p.Free, 1) }

// Model holds what the rounds so far have learnt.
type Model struct {
	Problem
	pairs  []pair
	pairOf [][]int32 // of each candidate
	likely likelyLinks
	rates  rates
	round  *Round
	rounds int
	visits Visits // the mean of the last round's
}

// pair is two variables of which at least one is a candidate of the other.
// Both directions have one prior, or it would choose between them.
type pair struct {
	graph.Edge        // From < To
	excess, root      float32
	required          bool
	odds              float32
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

func (f Family) find(parent int32) int {
	return slices.IndexFunc(f, func(c Candidate) bool { return c.Parent == parent })
}

// NewModel returns a Model that is ready for its first Round.
func NewModel(problem Problem) *Model {
	m := &Model{Problem: problem, pairOf: make([][]int32, len(problem.Families)), likely: make(likelyLinks, len(problem.Families))}
	edges := float64(m.Edges)
	odds := float32(math.Log((edges + 1) / (max(m.allPairs()-edges, edges) + leastUnlinked)))
	for i, family := range m.Families {
		v := int32(i)
		m.pairOf[v] = make([]int32, len(family))
		for a, c := range family {
			if b := m.Families[c.Parent].find(v); b >= 0 && c.Parent < v {
				m.pairOf[v][a] = m.pairOf[c.Parent][b]
				p := &m.pairs[m.pairOf[v][a]]
				p.excess, p.root = (p.excess+c.Excess)/2, (p.root+c.Root)/2
				continue
			}
			m.pairOf[v][a] = int32(len(m.pairs))
			m.pairs = append(m.pairs, pair{
				Edge:   graph.Edge{From: min(v, c.Parent), To: max(v, c.Parent)},
				excess: c.Excess, root: c.Root, required: c.Required, odds: odds,
			})
		}
	}
	return m
}

// schedule returns a round's chains. Small problems can afford more of them,
// which makes the result depend less on the seed.
func schedule(round, variables int) *Round {
	chains := 2 * min(max(40_000/variables, 3), 16)
	if round < learningRounds {
		return &Round{Chains: chains / 6 * 2, Anneal: 10, Keep: 4}
	}
	return &Round{Chains: chains, Anneal: 20, Keep: 6}
}

// Sweeps returns how many times all rounds together move each variable.
func Sweeps(variables int) (sweeps int) {
	for number := range learningRounds + 1 {
		round := schedule(number, variables)
		sweeps += round.Chains * (round.Anneal + round.Keep)
	}
	return sweeps
}

// Next returns the next round, or nil after the last.
func (m *Model) Next() *Round {
	if m.rounds > learningRounds {
		return nil
	}
	var unshielded float32
	if m.rounds > 0 {
		m.learnPriors()
		unshielded = float32(unshieldedOdds * (1 - m.trust()))
	}
	size := len(m.Families)
	round := schedule(m.rounds, size)
	round.Parents, round.Odds = make([][]int32, size), make([][]float32, size)
	round.Weight, round.Seed = m.slab()/(1+m.slab())/2, m.Seed*(learningRounds+1)+uint64(m.rounds)
	weight, occam := float32(round.Weight), float32(math.Log1p(m.slab())/2)
	parallel.Ranges(size, func(from, to int) {
		var parents []int32
		var odds []float32
		for v := from; v < to; v++ {
			parents, odds = parents[:0], odds[:0]
			for a, c := range m.Families[v] {
				p := &m.pairs[m.pairOf[v][a]]
				own := p.odds - weight*p.excess - occam*float32(m.freedom(p))
				if p.required {
					own = requiredOdds
				}
				if own+weight*c.Best < hopeless {
					continue
				}
				for _, other := range parents {
					odds = append(odds, unshielded*(1-m.likely.chance(other, c.Parent)))
				}
				parents, odds = append(parents, c.Parent), append(odds, own)
			}
			round.Parents[v], round.Odds[v] = slices.Clone(parents), slices.Clone(odds)
		}
	})
	m.round = round
	m.rounds++
	return round
}

// freedom returns the number of coefficients in a pair's link.
func (m *Model) freedom(p *pair) int { return m.Columns.Width(p.From) * m.Columns.Width(p.To) }

// Observe takes the results of the last round's chains, in their order.
func (m *Model) Observe(chains []Visits) {
	m.visits = make(Visits, len(chains[0]))
	weight := 1 / float32(len(chains))
	for _, visits := range chains {
		for i, chance := range visits {
			m.visits[i] += weight * chance
		}
	}
	for i := range m.pairs {
		m.pairs[i].forward, m.pairs[i].backward = 0, 0
	}
	starts := m.round.visitStarts()
	for v, parents := range m.round.Parents {
		for a, parent := range parents {
			p, chance := &m.pairs[m.pairOf[v][m.Families[v].find(parent)]], max(m.visits[int(starts[v])+triangle(a, a)], 0)
			if p.From == parent {
				p.forward = chance
			} else {
				p.backward = chance
			}
		}
	}
	m.likely.collect(m.pairs)
}
