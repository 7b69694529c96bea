package average

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"
)

const (
	// firstHeat divides the scores in a chain's first sweep.
	firstHeat = 8
	// respaceEvery is how many sweeps may narrow the gaps between places.
	respaceEvery = 8
	// hubLinks is the most that are sorted in quadratic time, without branches.
	hubLinks = 40
)

// Visits is what a tile's chains add to the round's mean: for each variable,
// the chance that each candidate, and each two together, are its parents.
type Visits []float32

// Open returns the function that runs a tile, which is safe for concurrent use.
// It scores a part's parent sets when a tile first needs them.
func (r *Round) Open(data Columns, free float64) func(ctx context.Context, tile int) (Visits, error) {
	parts := map[int32]func() *tables{}
	for _, tile := range r.Tiles {
		parts[tile.From] = sync.OnceValue(func() *tables { return newTables(data, free, r, tile.From, tile.To) })
	}
	return func(ctx context.Context, number int) (Visits, error) {
		tile := r.Tiles[number]
		c := newChain(parts[tile.From]())
		visits := make(Visits, c.visit[len(c.nodes)])
		for i := range tile.Chains {
			c.random.Seed(r.Seed, uint64(tile.From)<<32|uint64(tile.FirstChain+i))
			if err := c.run(ctx, r, visits); err != nil {
				return nil, err
			}
		}
		return visits, nil
	}
}

// chain is a Gibbs sampler over the orders of a part's variables. An order is a
// place for each among the 64-bit integers, so that a move concerns only a
// node's links. A move has no branch that depends on the order.
type chain struct {
	*tables
	nodes  []node
	random rand.PCG
	order  []uint64
	// These have room for the links of any node.
	keys   []uint64
	scores []int64
	passes []pass
}

// pass is what a node does by moving past a link, to later in the order.
type pass struct {
	gain float32 // in the other's score
	mine uint32  // the other's bit among the node's candidates
}

type node struct {
	place uint64
	entry int32 // in totals: that of its candidates that come before it
}

func newChain(t *tables) *chain {
	var most int32
	for v := range t.parents {
		most = max(most, t.link[v+1]-t.link[v])
	}
	return &chain{
		tables: t, nodes: make([]node, len(t.parents)),
		keys: make([]uint64, most+2), scores: make([]int64, most+1), passes: make([]pass, most),
	}
}

func (c *chain) run(ctx context.Context, round *Round, visits Visits) error {
	for v := range c.nodes {
		c.nodes[v].place = c.random.Uint64()
	}
	weights := gapWeights()
	for sweep := range round.Anneal + round.Keep {
		if err := ctx.Err(); err != nil {
			return err
		}
		if sweep%respaceEvery == 0 {
			c.respace()
		}
		cold := math.Pow(firstHeat, min(0, float64(sweep)/(0.9*float64(round.Anneal))-1))
		for v := range c.nodes {
			c.move(v, float32(cold*weightSteps), weights)
		}
		if sweep >= round.Anneal {
			c.record(visits, 1/float32(round.Keep*round.Chains))
		}
	}
	return nil
}

// indexMask has the low bits of a key, which tell whose place the others are.
func indexMask(count int) uint64 { return 1<<(bits.Len(uint(count))&63) - 1 }

// respace spreads the places evenly, in the same order.
func (c *chain) respace() {
	order, mask := c.order[:0], indexMask(len(c.nodes))
	for v, n := range c.nodes {
		order = append(order, n.place&^mask|uint64(v))
	}
	slices.Sort(order)
	step := math.MaxUint64 / uint64(len(order))
	for i, key := range order {
		c.nodes[key&mask].place = uint64(i)*step + step/2
	}
	c.order = order
	for v := range c.nodes {
		n := &c.nodes[v]
		n.entry = c.table[v]
		for _, l := range c.links[c.link[v]:c.link[v+1]] {
			_, before := bits.Sub64(c.nodes[l.node].place, n.place, 0)
			n.entry |= int32(l.mine) & -int32(before)
		}
	}
}

// move draws a gap among v's links by its score, and puts v there. scale turns
// a score into steps of the weights.
func (c *chain) move(v int, scale float32, weights *weightTable) {
	links := c.links[c.link[v]:c.link[v+1]]
	// The gaps are bounded by 0, a key for each link, and the last place.
	bounds, scores, mask := c.keys[:len(links)+2], c.scores[:len(links)+1], indexMask(len(links))
	keys := bounds[1 : len(links)+1]
	bounds[len(links)+1] = math.MaxUint64
	c.survey(links, keys, mask)
	sortKeys(keys)
	best := c.scoreGaps(scores, keys, mask, c.totals[c.table[v]:], scale)
	random := c.random.Uint64()
	gap := weights.draw(scores, best, random)

	width := bounds[gap+1] - bounds[gap]
	within, _ := bits.Mul64(random<<32, width/2)
	c.nodes[v] = node{bounds[gap] + width/4 + within, c.table[v] | c.settle(links, bounds[gap+1], mask)}
}

// survey makes each link's key, and finds what passing it would do.
func (c *chain) survey(links []link, keys []uint64, mask uint64) {
	nodes, totals, passes := c.nodes, c.totals, c.passes[:len(links)]
	keys = keys[:len(links)]
	for i, l := range links {
		other := nodes[l.node]
		keys[i] = other.place&^mask | uint64(i)
		passes[i] = pass{totals[other.entry&^int32(l.theirs)] - totals[other.entry|int32(l.theirs)], uint32(l.mine)}
	}
}

func sortKeys(keys []uint64) {
	if len(keys) > hubLinks {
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

// scoreGaps also returns the best score. own is the moving node's table.
func (c *chain) scoreGaps(scores []int64, keys []uint64, mask uint64, own []float32, scale float32) (best int64) {
	var others float32
	var earlier uint32
	passes := c.passes
	scores[0], scores = 0, scores[1:][:len(keys)] // with no parents, a variable's total is 0
	for i, key := range keys {
		p := passes[key&mask]
		others, earlier = others+p.gain, earlier|p.mine
		scores[i] = int64((own[earlier] + others) * scale)
		best = max(best, scores[i])
	}
	return best
}

// settle tells the links that the node is now just before the key next, and
// returns the set of its candidates that come before it.
func (c *chain) settle(links []link, next, mask uint64) (earlier int32) {
	nodes := c.nodes
	for i, l := range links {
		other := &nodes[l.node]
		_, before := bits.Sub64(other.place&^mask|uint64(i), next, 0)
		other.entry = (other.entry | int32(l.theirs)) &^ (int32(l.theirs) & -int32(before))
		earlier |= int32(l.mine) & -int32(before)
	}
	return earlier
}

// record adds the chances given the present order, which are ratios of totals.
func (c *chain) record(visits Visits, weight float32) {
	var absent [MaxCandidates]float32
	decay := decayCurve()
	for v, n := range c.nodes {
		sums, earlier, all := visits[c.visit[v]:], uint16(n.entry-c.table[v]), c.totals[n.entry]
		without := func(set int32) float32 { return decay.at(all - c.totals[n.entry&^set]) }
		for as := earlier; as != 0; as &= as - 1 {
			a := bits.TrailingZeros16(as)
			absent[a] = without(1 << a)
			sums[triangle(a, a)] += weight * (1 - absent[a])
			for bs := earlier &^ as; bs != 0; bs &= bs - 1 {
				b := bits.TrailingZeros16(bs)
				sums[triangle(a, b)] += weight * (1 - absent[a] - absent[b] + without(1<<a|1<<b))
			}
		}
	}
}
