package average

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

const (
	// firstHeat divides the scores in a chain's first sweep.
	firstHeat = 8
	// respaceEvery is how many sweeps may narrow the gaps between places.
	respaceEvery = 8
)

// Visits is one chain's result: for each variable, the chance that each
// candidate, and each two together, are its parents.
type Visits []float32

// chain is a Gibbs sampler over the orders of the variables. An order is a
// place for each in (0, 1), so that a move concerns only a node's links.
type chain struct {
	*Tables
	nodes  []node
	links  []link // each node's, by their places at its last move
	random *rand.PCG
	decay  *curve
	places []float64 // of the moving node's links
	scores []float32 // of its gaps
}

type node struct {
	place   float64
	table   int32
	earlier uint16 // the set of its candidates that come before it
}

// Run runs one of the round's chains.
func (t *Tables) Run(ctx context.Context, number int) (Visits, error) {
	round := t.round
	c := &chain{
		Tables: t, nodes: make([]node, len(round.Parents)), links: slices.Clone(t.links),
		random: rand.NewPCG(round.Seed, uint64(number)), decay: decayCurve(),
	}
	for v := range c.nodes {
		c.nodes[v] = node{place: c.uniform(), table: t.table[v]}
	}
	visits := make(Visits, t.visit[len(c.nodes)])
	for sweep := range round.Anneal + round.Keep {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if sweep%respaceEvery == 0 {
			c.respace()
		}
		cold := float32(math.Pow(firstHeat, min(0, float64(sweep)/(0.9*float64(round.Anneal))-1)))
		for v := range c.nodes {
			c.move(v, cold)
		}
		if sweep >= round.Anneal {
			c.record(visits, 1/float32(round.Keep))
		}
	}
	return visits, nil
}

func (c *chain) uniform() float64 { return float64(int64(c.random.Uint64()>>11)) / (1 << 53) }

// respace spreads the places evenly, in the same order.
func (c *chain) respace() {
	type ranked struct {
		place float64
		node  int
	}
	order := make([]ranked, len(c.nodes))
	for v, n := range c.nodes {
		order[v] = ranked{n.place, v}
	}
	slices.SortFunc(order, func(a, b ranked) int { return cmp.Or(cmp.Compare(a.place, b.place), a.node-b.node) })
	for i, r := range order {
		c.nodes[r.node].place = (float64(i) + 0.5) / float64(len(order))
	}
	for v, parents := range c.round.Parents {
		n := &c.nodes[v]
		n.earlier = 0
		for a, parent := range parents {
			if c.nodes[parent].place < n.place {
				n.earlier |= 1 << a
			}
		}
	}
}

// move draws a gap among v's links by its score times cold, and puts v there.
func (c *chain) move(v int, cold float32) {
	links := c.links[c.link[v]:c.link[v+1]]
	if len(links) == 0 {
		return
	}
	c.sort(links)
	self := &c.nodes[v]
	own := c.totals[self.table:]
	scores := append(c.scores[:0], own[0])
	best, others, earlier := own[0], float32(0), uint16(0)
	for _, l := range links {
		other := &c.nodes[l.node]
		others += c.totals[other.table+int32(other.earlier&^l.theirs)] - c.totals[other.table+int32(other.earlier|l.theirs)]
		earlier |= l.mine
		score := own[earlier] + others
		if scores = append(scores, score); score > best {
			best = score
		}
	}
	var sum float32
	for gap, score := range scores {
		sum += c.decay.at((best - score) * cold)
		scores[gap] = sum
	}
	c.scores = scores

	drawn, gap := float32(c.uniform())*sum, 0
	for gap < len(links) && scores[gap] <= drawn {
		gap++
	}
	low, high := 0.0, 1.0
	if gap > 0 {
		low = c.places[gap-1]
	}
	if gap < len(links) {
		high = c.places[gap]
	}
	self.place, self.earlier = low+(high-low)*(0.25+0.5*c.uniform()), 0
	for _, l := range links[:gap] {
		self.earlier |= l.mine
		c.nodes[l.node].earlier &^= l.theirs
	}
	for _, l := range links[gap:] {
		c.nodes[l.node].earlier |= l.theirs
	}
}

// sort puts links in the order of their places, and lists those.
func (c *chain) sort(links []link) {
	const hub = 48 // above which insertion is the slower way
	if len(links) > hub {
		slices.SortFunc(links, func(a, b link) int {
			return cmp.Or(cmp.Compare(c.nodes[a.node].place, c.nodes[b.node].place), cmp.Compare(a.node, b.node))
		})
	}
	places := c.places[:0]
	for _, l := range links {
		places = append(places, c.nodes[l.node].place)
	}
	for i := 1; i < len(links); i++ {
		l, place, j := links[i], places[i], i
		for ; j > 0 && places[j-1] > place; j-- {
			links[j], places[j] = links[j-1], places[j-1]
		}
		links[j], places[j] = l, place
	}
	c.places = places
}

// record adds the chances given the present order, which are ratios of totals.
func (c *chain) record(visits Visits, weight float32) {
	var absent [MaxCandidates]float32
	for v, n := range c.nodes {
		totals, sums := c.totals[n.table:], visits[c.visit[v]:]
		without := func(set uint16) float32 { return c.decay.at(totals[n.earlier] - totals[n.earlier&^set]) }
		for as := n.earlier; as != 0; as &= as - 1 {
			a := bits.TrailingZeros16(as)
			absent[a] = without(1 << a)
			sums[triangle(a, a)] += weight * (1 - absent[a])
			for bs := n.earlier &^ as; bs != 0; bs &= bs - 1 {
				b := bits.TrailingZeros16(bs)
				sums[triangle(a, b)] += weight * (1 - absent[a] - absent[b] + without(1<<a|1<<b))
			}
		}
	}
}
