package average

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
)

// lanes is how many chains run side by side. They move the same variable at the same time.
const lanes = 8

// node is a variable's state in each chain. An order is a place for each variable
// among the integers, so that a move concerns only a node's links.
type node struct {
	place [lanes]int32
	entry [lanes]int32   // in totals: that of its candidates that come before it
	total [lanes]float32 // the value there
}

// link is a node that is a candidate of another or has it as one. The bits are
// theirs in each other's sets, or 0.
type link struct{ node, mine, theirs int32 }

// move is what stays the same whenever a node moves.
type move struct {
	node, firstLink, links int32
	inside                 int32 // the set of its candidates that are in the part
}

// pass is what a moving node knows of one link.
type pass struct {
	place   [lanes]int32
	loss    [lanes]int32 // in the other's score, if the node comes after it
	mine    [lanes]int32
	flipped [lanes]float32 // the other's total, if the two change sides
}

// mover holds what moves need. move_amd64.s knows its layout.
type mover struct {
	nodes  []node
	links  []link
	totals []float32
	passes []pass // with room for the links of any node
	noise  *noise
	random uint64
	// Losses are integers, so that their sum does not depend on their order: there are so
	// many steps to a unit, each of this size. cold multiplies the scores.
	steps, step, cold float32

	keys  []uint64 // working memory
	draws []int
}

// noiseBits is the logarithm of the number of quantiles that stand for a distribution.
const noiseBits = 12

// noise holds shuffled quantiles. A draw is a place in it, where the lanes read successive values.
type noise struct {
	// The highest of some scores, each with Gumbel noise added, is a draw by their exponentials.
	gumbel [1<<noiseBits + lanes]float32
	within [1<<noiseBits + lanes]float32 // uniform in the middle half of a gap
}

var noiseTable = sync.OnceValue(func() *noise {
	n, order := new(noise), rand.New(rand.NewPCG(1, 1)).Perm(1<<noiseBits)
	for i := range n.gumbel {
		share := (float64(order[i%len(order)]) + 0.5) / float64(len(order))
		n.gumbel[i], n.within[i] = float32(-math.Log(-math.Log(share))), float32(0.25+share/2)
	}
	return n
})

// draw returns a place in the noise, from Knuth's linear congruential generator.
func (m *mover) draw() int {
	m.random = m.random*6364136223846793005 + 1
	return int(m.random >> (64 - noiseBits))
}

// moveEach makes the moves in one chain after another. moveSideBySide gives the same bits.
func (m *mover) moveEach(moves []move) {
	for _, at := range moves {
		m.draws = m.draws[:0]
		for range at.links + 2 {
			m.draws = append(m.draws, m.draw())
		}
		links := m.links[at.firstLink:][:at.links]
		for lane := range lanes {
			own := &m.nodes[at.node]
			outside := own.entry[lane] &^ at.inside
			m.survey(links, lane)
			low, high := m.chooseGap(outside, lane)
			own.place[lane] = low + int32(float32(high-low)*m.noise.within[m.draws[len(links)+1]+lane])
			own.entry[lane] = outside | m.settle(links, own.place[lane], lane)
			own.total[lane] = m.totals[own.entry[lane]]
		}
	}
}

// survey finds what passing each link would do, and sorts their keys: a place, and whose it is.
func (m *mover) survey(links []link, lane int) {
	m.keys = m.keys[:0]
	for i, l := range links {
		other, p := &m.nodes[l.node], &m.passes[i]
		p.place[lane], p.mine[lane], p.flipped[lane] = other.place[lane], l.mine, m.totals[other.entry[lane]^l.theirs]
		p.loss[lane] = int32(magnitude(p.flipped[lane]-other.total[lane]) * m.steps)
		m.keys = append(m.keys, uint64(p.place[lane])<<32|uint64(i))
	}
	sortKeys(m.keys)
}

func magnitude(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// sortKeys sorts a few in quadratic time, without branches.
func sortKeys(keys []uint64) {
	const few = 40
	if len(keys) > few {
		slices.Sort(keys)
		return
	}
	for i := 1; i < len(keys); i++ {
		key, sorted := keys[i], keys[:i]
		for j, other := range sorted {
			sorted[j], key = min(key, other), max(key, other)
		}
		keys[i] = key
	}
}

// chooseGap draws one among the links by its score, and returns the places at its ends.
// Of equal scores, the lower gap wins.
func (m *mover) chooseGap(entry int32, lane int) (low, high int32) {
	var loss int32
	score := func(draw int) float32 {
		return float32((m.totals[entry]-float32(float32(loss)*m.step))*m.cold) + m.noise.gumbel[m.draws[draw]+lane]
	}
	best := score(0)
	for from, to := 0, 0; from < len(m.keys); {
		place := int32(m.keys[from] >> 32)
		for ; to < len(m.keys) && int32(m.keys[to]>>32) == place; to++ { // links in one place are passed together
			p := &m.passes[uint32(m.keys[to])]
			loss, entry = loss+p.loss[lane], entry|p.mine[lane]
		}
		for ; from < to; from++ {
			if own := score(1 + int(uint32(m.keys[from]))); own > best {
				best, low = own, place
			}
		}
	}
	for _, key := range m.keys {
		if place := int32(key >> 32); place > low {
			return low, place
		}
	}
	return low, math.MaxInt32
}

// settle tells the links the node's new place, and returns the set of its candidates that
// come before it. Of two nodes in one place, which is rare, neither does.
func (m *mover) settle(links []link, place int32, lane int) (earlier int32) {
	for _, l := range links {
		other := &m.nodes[l.node]
		entry := other.entry[lane]&^l.theirs | l.theirs&((place-other.place[lane])>>31)
		other.entry[lane], other.total[lane] = entry, m.totals[entry]
		earlier |= l.mine & ((other.place[lane] - place) >> 31)
	}
	return earlier
}
