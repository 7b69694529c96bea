package average

import "math"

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

// Model holds what the rounds so far have learnt. It never reads the data, and once it has
// divided the variables into parts, it mostly just adds up what their chains report.
type Model struct {
	Problem
	priors priors
	rounds int
	parts  []Part
	// unsettled says that the parts must be made anew for the next round, with the help of whole.
	unsettled bool
	whole     *sampler
	// These are of the latest round.
	outcomes []Outcome
	chances  [][]float32
	fit      float64 // as in Posterior
}

// NewModel returns a Model that is ready for its first Round.
func NewModel(problem Problem) *Model {
	m := &Model{Problem: problem}
	m.guessPriors()
	m.makeParts(func(int32, int) float64 { return 0 })
	return m
}

// schedule describes a round's chains.
type schedule struct {
	// Each of so many Batches of eight chains anneals for some sweeps and keeps the rest.
	Batches, Anneal, Keep int
	Seed                  uint64
	Free                  float64 // as in Scorer
	// Weight turns a deviance into a log Bayes factor, less its Occam factor.
	Weight float64
}

// scheduleOf gives small problems more chains, since they can afford them. That makes
// the result depend less on the seed.
func scheduleOf(round, variables int) schedule {
	batches := min(max((20_000/variables+1)/2, 1), 4)
	if round < learningRounds {
		return schedule{Batches: max(batches/2, 1), Anneal: 10, Keep: 4}
	}
	return schedule{Batches: batches, Anneal: 20, Keep: 6}
}

// Sweeps returns how many times the round moves each variable.
func (s schedule) Sweeps() int { return lanes * s.Batches * (s.Anneal + s.Keep) }

// Sweeps returns how many times all rounds together move each variable.
func Sweeps(variables int) (sweeps int) {
	for number := range learningRounds + 1 {
		sweeps += scheduleOf(number, variables).Sweeps()
	}
	return sweeps
}

// Next returns the next round, or nil after the last.
func (m *Model) Next() *Round {
	if m.rounds > learningRounds {
		return nil
	} else if m.rounds > 0 {
		if m.learnPriors(); m.unsettled {
			m.remakeParts()
		}
	}
	round := &Round{Parts: m.parts, chances: m.chances, schedule: scheduleOf(m.rounds, len(m.Widths)), priors: m.priors, last: m.rounds == learningRounds}
	if round.checked = !m.Brief || !round.last; m.Brief {
		round.schedule = scheduleOf(m.rounds, math.MaxInt)
	}
	round.Free, round.Weight, round.Seed = m.Free, float64(m.priors.weight), m.Seed*(learningRounds+1)+uint64(m.rounds)
	m.rounds++
	return round
}

// Observe takes the outcomes of the last round's parts, in their order. It returns the
// checks of the likeliest network, whose results Judge must get before anything else.
func (m *Model) Observe(outcomes []Outcome) (checks []Check) {
	m.outcomes, m.chances = outcomes, nil
	var unlinked, passed int
	for _, o := range outcomes {
		unlinked, m.chances = unlinked+o.unlinked, append(m.chances, o.Chances)
	}
	due := func() int { return int(int64(passed) * mostChecked / int64(max(unlinked, mostChecked))) }
	for _, o := range outcomes {
		before := due()
		passed += o.unlinked
		checks = append(checks, evenly(o.checks, due()-before)...)
	}
	return checks
}

// evenly returns at most so many of a list, at even steps.
func evenly[T any](list []T, most int) []T {
	some := make([]T, min(len(list), most))
	for i := range some {
		some[i] = list[i*len(list)/len(some)]
	}
	return some
}
