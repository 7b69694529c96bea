package average

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/plearn/plearn/internal/base/parallel"
)

// firstHeat divides the scores in a chain's first sweep.
const firstHeat = 8

// sample runs the chains, which are Gibbs samplers over the orders of the variables. It returns their
// visits: for each variable, the mean chance that each candidate, and each two together, are its parents.
func (r *schedule) sample(ctx context.Context, chosen *choices) ([]float32, error) {
	t := newTables(r, chosen)
	history := make([][lanes]Set, len(t.Variables)*r.Batches*r.Keep)
	parallel.Go(r.Batches, func(batch int) {
		m := t.start(r.Seed, batch)
		for sweep := 0; sweep < r.Anneal+r.Keep && ctx.Err() == nil; sweep++ {
			m.cold = float32(math.Pow(firstHeat, min(0, float64(sweep)/(0.9*float64(r.Anneal))-1)))
			t.sweep(m)
			if sweep >= r.Anneal {
				t.remember(history[(batch*r.Keep+sweep-r.Anneal)*len(m.nodes):], m.nodes)
			}
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return t.visits(history), nil
}

// start returns a batch of chains in random orders. A node's entry is right only once
// it has moved, so the first sweep must not be kept.
func (t *tables) start(seed uint64, batch int) *mover {
	random := rand.NewPCG(seed, uint64(t.Variables[0])<<32|uint64(batch))
	m := &mover{
		nodes: make([]node, len(t.Variables)), links: t.links, totals: t.totals, passes: make([]pass, t.mostLinks),
		noise: noiseTable(), random: random.Uint64(), steps: t.steps, step: 1 / t.steps,
	}
	for v := range m.nodes {
		n := &m.nodes[v]
		for lane := range lanes {
			n.place[lane], n.entry[lane] = int32(random.Uint64()>>34)+1<<29, t.table[v]
		}
		for a, parent := range t.parentsOf(v) {
			if parent < 0 {
				before := tossed(seed+uint64(batch)<<32, ^parent, t.Variables[v])
				for lane := range lanes {
					n.entry[lane] |= int32(before >> lane & 1 << a)
				}
			}
		}
		for lane, entry := range n.entry {
			n.total[lane] = t.totals[entry]
		}
	}
	return m
}

// tossed returns the lanes in which a comes before b, for a link between two parts.
// It is half of them, and the other half for the part of the other end.
func tossed(seed uint64, a, b int32) uint8 {
	if a > b {
		return ^tossed(seed, b, a)
	}
	half := uint8(rand.NewPCG(seed, uint64(a)<<32|uint64(b)).Uint64() >> 60)
	return half | ^half<<(lanes/2)
}

func (t *tables) sweep(m *mover) {
	// Assembly cannot be interrupted, so a long call would hold up the collector.
	const atOnce = 2048
	for from := 0; from < len(t.moves); from += atOnce {
		m.moveSideBySide(t.moves[from:min(from+atOnce, len(t.moves))])
	}
	m.moveEach(t.hubs)
}

// remember notes the candidates that come before each node.
func (t *tables) remember(sets [][lanes]Set, nodes []node) {
	for v := range nodes {
		table, entries, own := t.table[v], &nodes[v].entry, &sets[v]
		for lane := range lanes {
			own[lane] = Set(entries[lane] - table)
		}
	}
}

// visits averages over the remembered orders, in which a variable has few different sets.
func (t *tables) visits(history [][lanes]Set) []float32 {
	size := len(t.Variables)
	visits, weight := make([]float32, len(t.Odds)), float32(size)/float32(len(history)*lanes)
	parallel.Ranges(size, func(from, to int) {
		var counts [1 << MaxCandidates]int32
		for v := from; v < to; v++ {
			for i := v; i < len(history); i += size {
				for _, set := range &history[i] {
					counts[set]++
				}
			}
			totals := t.totalsOf(v)
			for set, count := range counts[:len(totals)] {
				if count > 0 {
					addChances(visits[t.starts[v].odds:], totals, Set(set), weight*float32(count))
					counts[set] = 0
				}
			}
		}
	})
	return visits
}

// addChances adds those given the candidates that come earlier, which are ratios of totals.
func addChances(sums []float32, totals []float32, earlier Set, weight float32) {
	var absent [MaxCandidates]float32
	decay, all := decayCurve(), totals[earlier]
	for as := earlier; as != 0; as &= as - 1 {
		a := as.first()
		rest, row := earlier&^(1<<a), sums[triangle(a, 0):]
		absent[a] = decay.at(all - totals[rest])
		row[a] += weight * (1 - absent[a])
		for bs := earlier &^ as; bs != 0; bs &= bs - 1 {
			b := bs.first()
			row[b] += weight * (1 - absent[a] - absent[b] + decay.at(all-totals[rest&^(1<<b)]))
		}
	}
}
