package average

import (
	"math/bits"
	"slices"

	"github.com/plearn/plearn/internal/base/buckets"
	"github.com/plearn/plearn/internal/base/parallel"
)

const (
	// hubLinks is how many links make sorting them quicker than comparing every two.
	hubLinks = 256
	// window is how many successive variables move in order of their links. Runs
	// of one size make the branches predictable, and the window stays in the cache.
	window = 2048
)

// tables holds, for each variable of a part and each set of its candidates, the
// log of the summed weight of the parent sets inside it. A variable's score
// under any order is then one look-up. Variables are numbered within the part.
type tables struct {
	*choices
	starts []starts
	totals []float32
	// table is where each variable's totals begin. That is at a multiple of
	// their number, so a set's bits can be or-ed in.
	table       []int32
	links       []link
	moves, hubs []move
	mostLinks   int32
	steps       float32 // as in mover
}

// starts is where a variable's entries begin in the lists of choices.
type starts struct{ parents, odds, correlations int }

func (t *tables) parentsOf(v int) []int32 { return t.Parents[t.starts[v].parents:][:t.Counts[v]] }
func (t *tables) widthsOf(v int) []uint8  { return t.Widths[t.starts[v].parents+v:][:t.Counts[v]+1] }
func (t *tables) totalsOf(v int) []float32 {
	return t.totals[t.table[v]:][:1<<t.Counts[v]]
}

// newTables scores the parent sets of a part's variables.
func newTables(round *schedule, part *choices) *tables {
	size := len(part.Variables)
	t := &tables{choices: part, starts: make([]starts, size+1), table: make([]int32, size)}
	var sizes [MaxCandidates + 1]int32
	for v, count := range part.Counts {
		columns, at := 0, t.starts[v]
		for _, width := range t.widthsOf(v) {
			columns += int(width)
		}
		t.starts[v+1] = starts{at.parents + int(count), at.odds + triangle(int(count), 0), at.correlations + below(columns, 0)}
		sizes[count] += 1 << count
	}
	var end int32
	for count := MaxCandidates; count >= 0; count-- { // the largest first, which leaves no gaps
		sizes[count], end = end, end+sizes[count]
	}
	for v, count := range part.Counts {
		t.table[v] = sizes[count]
		sizes[count] += 1 << count
	}
	t.totals = make([]float32, end)
	parallel.Ranges(size, func(from, to int) {
		var s subsets
		var priors [1 << MaxCandidates]float64
		for v := from; v < to; v++ {
			if t.Counts[v] == 0 {
				continue
			}
			totals := t.totalsOf(v)
			setPriors(priors[:len(totals)], t.Odds[t.starts[v].odds:])
			for set, deviance := range s.deviances(t.widthsOf(v), t.Correlations[t.starts[v].correlations:], round.Free) {
				totals[set] = float32(round.Weight*deviance + priors[set])
			}
			sumOverSubsets(totals)
		}
	})
	t.plan(t.connect())
	return t
}

// setPriors fills in the log prior of each set but the empty one, whose is 0.
func setPriors(priors []float64, odds []float32) {
	for a := 0; 1<<a < len(priors); a++ {
		without, with, row := priors[:1<<a], priors[1<<a:][:1<<a], odds[triangle(a, 0):]
		with[0] = float64(row[a])
		for rest := 1; rest < len(with); rest++ {
			with[rest] = with[rest&(rest-1)] + float64(row[bits.TrailingZeros(uint(rest))])
		}
		for rest, prior := range without {
			with[rest] += prior
		}
	}
}

// sumOverSubsets is the zeta transform, on logarithms.
func sumOverSubsets(totals []float32) {
	softplus := softplusCurve()
	for bit := 1; bit < len(totals); bit *= 2 {
		for set := bit; set < len(totals); set = (set + 1) | bit {
			high, low := totals[set], totals[set^bit]
			gap := magnitude(high - low)
			totals[set] = (high+low+gap)/2 + softplus.at(gap)
		}
	}
}

// connect lists the links within the part, and returns each variable's move.
func (t *tables) connect() []move {
	moves := make([]move, len(t.Variables))
	each := func(visit func(v int32, l link)) {
		for v := range int32(len(moves)) {
			for a, parent := range t.parentsOf(int(v)) {
				if parent < 0 {
					continue
				}
				l := link{node: parent, mine: 1 << a}
				if b := slices.Index(t.parentsOf(int(parent)), v); b >= 0 {
					l.theirs = 1 << b
				} else {
					visit(parent, link{node: v, theirs: 1 << a})
				}
				visit(v, l)
			}
		}
	}
	each(func(v int32, _ link) { moves[v].links++ })
	var end int32
	for v := range moves {
		end += moves[v].links
		moves[v].node, moves[v].firstLink = int32(v), end
	}
	t.links = make([]link, end)
	each(func(v int32, l link) {
		moves[v].firstLink--
		moves[v].inside |= l.mine
		t.links[moves[v].firstLink] = l
	})
	return moves
}

// plan puts the moves in order, and chooses steps in which no sum of losses overflows.
func (t *tables) plan(moves []move) {
	mostLost := float32(1)
	for _, at := range moves {
		var lost float32
		for _, l := range t.links[at.firstLink:][:at.links] {
			totals := t.totalsOf(int(l.node))
			lost += totals[len(totals)-1]
		}
		mostLost, t.mostLinks = max(mostLost, lost), max(t.mostLinks, at.links)
	}
	t.steps, t.moves = 1<<30/mostLost, moves[:0]
	for some := range slices.Chunk(moves, window) {
		sorted, starts := buckets.Sort(slices.Values(some), hubLinks+1, func(at move) int32 { return min(at.links, hubLinks) })
		t.moves, t.hubs = append(t.moves, sorted[starts[1]:starts[hubLinks]]...), append(t.hubs, sorted[starts[hubLinks]:]...)
	}
}
