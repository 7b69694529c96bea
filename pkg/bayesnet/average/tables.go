package average

import (
	"math"
	"math/bits"
	"slices"

	"github.com/plearn/plearn/internal/parallel"
)

// Round is all that a set of chains needs besides the data.
type Round struct {
	Parents [][]int32 // each variable's candidates that have a chance
	// Odds holds a variable's log prior odds: of each candidate, then of each
	// two together, in the order of triangle.
	Odds [][]float32
	// Weight turns a deviance into a log Bayes factor, less its Occam factor.
	Weight float64
	// Each of so many Chains anneals for some sweeps and keeps the rest.
	Chains, Anneal, Keep int
	Seed                 uint64
}

// triangle returns the place of candidates b ≤ a, in Odds and Visits.
func triangle(a, b int) int { return a*(a+1)/2 + b }

// Tables holds, for each variable and each set of its candidates, the log of
// the summed weight of the parent sets inside it. A variable's score under any
// order is then one look-up. Tables are safe for concurrent use.
type Tables struct {
	round  *Round
	totals []float32
	// Where each variable's entries begin: in totals, in links and in Visits.
	table, link, visit []int32
	links              []link
}

// link is a node that is a candidate of another or has it as one. The bits are
// theirs in each other's sets, or 0.
type link struct {
	node         int32
	mine, theirs uint16
}

// NewTables scores a round's parent sets.
func NewTables(data Columns, free float64, round *Round) *Tables {
	t := &Tables{round: round, table: starts(round.Parents, func(k int) int { return 1 << k }), visit: round.visitStarts()}
	t.totals = make([]float32, t.table[len(round.Parents)])
	parallel.Ranges(len(round.Parents), func(from, to int) {
		scorer := Scorer{Columns: data, Free: free}
		var priors []float64
		for v := from; v < to; v++ {
			deviances := scorer.deviances(int32(v), round.Parents[v])
			priors = setPriors(priors, len(deviances), round.Odds[v])
			totals := t.totals[t.table[v]:t.table[v+1]]
			for set := range totals {
				totals[set] = float32(round.Weight*deviances[set] + priors[set])
			}
			sumOverSubsets(totals)
		}
	})
	t.connect()
	return t
}

func starts(parents [][]int32, size func(candidates int) int) []int32 {
	starts := make([]int32, len(parents)+1)
	for v, list := range parents {
		starts[v+1] = starts[v] + int32(size(len(list)))
	}
	return starts
}

func (r *Round) visitStarts() []int32 {
	return starts(r.Parents, func(k int) int { return triangle(k, 0) })
}

// setPriors returns the log prior of each set.
func setPriors(priors []float64, sets int, odds []float32) []float64 {
	priors = append(priors[:0], 0)
	for a := 0; len(priors) < sets; a++ {
		bit, row := len(priors), odds[triangle(a, 0):]
		priors = append(priors, float64(row[a]))
		for rest := 1; rest < bit; rest++ {
			others := rest & (rest - 1)
			priors = append(priors, priors[bit|others]+priors[rest]-priors[others]+float64(row[bits.TrailingZeros(uint(rest))]))
		}
	}
	return priors
}

// sumOverSubsets is the zeta transform, on logarithms.
func sumOverSubsets(totals []float32) {
	softplus := softplusCurve()
	for bit := 1; bit < len(totals); bit *= 2 {
		for set := bit; set < len(totals); set = (set + 1) | bit {
			high, low := totals[set], totals[set^bit]
			gap := math.Float32frombits(math.Float32bits(high-low) &^ (1 << 31))
			totals[set] = (high+low+gap)/2 + softplus.at(gap)
		}
	}
}

func (t *Tables) connect() {
	parents := t.round.Parents
	t.link = make([]int32, len(parents)+1)
	each := func(visit func(v int32, l link)) {
		for v, list := range parents {
			for a, parent := range list {
				l := link{node: parent, mine: 1 << a}
				if b := slices.Index(parents[parent], int32(v)); b >= 0 {
					l.theirs = 1 << b
				} else {
					visit(parent, link{node: int32(v), theirs: 1 << a})
				}
				visit(int32(v), l)
			}
		}
	}
	each(func(v int32, _ link) { t.link[v]++ })
	for v := range parents {
		t.link[v+1] += t.link[v]
	}
	t.links = make([]link, t.link[len(parents)])
	each(func(v int32, l link) {
		t.link[v]--
		t.links[t.link[v]] = l
	})
}
