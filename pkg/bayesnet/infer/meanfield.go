package infer

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// logFloor stands for log 0 in the mean field, where an infinity would leave no
// state to move to.
const logFloor = -100

// clusters divides the variables into sets of at most so many entries, keeping
// together those that depend most on each other. Those that share a zero may
// pass that bound.
func (p *problem) clusters(bound float64) *regionGraph {
	sets, setOf := make([]scope, len(p.unknown)), make([]int, len(p.unknown))
	for i, v := range p.unknown {
		sets[i], setOf[i] = scope{p.variable(v)}, i
	}
	couplings := map[*factor]float64{}
	for _, f := range p.factors {
		couplings[f] = f.coupling()
	}
	for _, f := range slices.SortedStableFunc(slices.Values(p.factors), func(a, b *factor) int { return cmp.Compare(couplings[b], couplings[a]) }) {
		var merged scope
		for _, v := range f.scope {
			merged = merged.union(sets[setOf[p.index(v)]])
		}
		// A product can avoid a zero only by ruling out states that are possible.
		if size := merged.size(); size > bound && (size > DefaultRegion || !slices.Contains(f.entries, logZero)) {
			continue
		}
		into := setOf[p.index(merged[0])]
		for _, v := range merged {
			sets[setOf[p.index(v)]], setOf[p.index(v)] = nil, into
		}
		sets[into] = merged
	}
	g := &regionGraph{seats: make([]int, len(p.unknown))}
	for _, set := range slices.DeleteFunc(sets, func(s scope) bool { return s == nil }) {
		region := g.add(set)
		for _, v := range set {
			g.seats[p.index(v)] = region
		}
	}
	return g
}

// coupling measures roughly how far a factor is from a product of single ones.
func (f *factor) coupling() (strength float64) {
	low, high := math.Inf(1), logZero
	for i := range f.cells() {
		low, high = min(low, max(f.cell(i)[0], logFloor)), max(high, f.cell(i)[0])
	}
	for row := 1; row < f.side; row++ {
		for _, entry := range f.cell(0)[row*f.side+1:][:row-1] {
			strength = max(strength, 2*math.Abs(entry))
		}
	}
	return strength + high - low
}

// term is a factor, and the part of it that each cluster holds.
type term struct {
	factor *factor
	parts  map[int]scope
	order  []int
}

// bestMeanField starts the mean field from flat beliefs and from those of
// sum-product, and keeps the nearer to the posterior. From flat beliefs alone, it
// can settle on a mode that has almost no mass.
func (p *problem) bestMeanField(bound float64, wanted []int32) (b *beliefs, state Convergence, discrepancy float64, err error) {
	b, state, bounds, err := p.meanField(bound, nil)
	if err != nil || len(b.regions) == 1 { // one cluster is exact
		return b, state, 0, err
	}
	guide := p.newBeliefs(p.factorGraph())
	if _, lost := p.propagate(guide); lost != nil {
		return b, state, 0, nil
	}
	if other, end, reached, lost := p.meanField(bound, guide); lost == nil && reached[len(reached)-1] > bounds[len(bounds)-1]+tolerance {
		b, state = other, end
	}
	for _, v := range wanted {
		own, _ := p.marginalOf(b, v)
		if other, _ := p.marginalOf(guide, v); own.Probabilities != nil && other.Probabilities != nil {
			discrepancy = max(discrepancy, floats.Distance(own.Probabilities, other.Probabilities, math.Inf(1)))
		}
	}
	return b, state, discrepancy, nil
}

// startingBelief is the product of a guide's marginals, or flat without them.
func (p *problem) startingBelief(s scope, guide *beliefs) *factor {
	belief := newFactor(s)
	for _, v := range s {
		own := vagueFactor(scope{v}, 1)
		if guide != nil {
			if q, _, err := guide.of(guide.seats[p.index(v)], own.scope); err == nil && q.toCanonical() {
				own = q
			}
		}
		belief.multiply(own)
	}
	return belief
}

// meanField finds the product of distributions over clusters that is nearest to
// the posterior, one cluster at a time (Xing, Jordan and Russell, 2003). After
// each round it records the lower bound on the evidence's log-probability,
// which no step can lower.
func (p *problem) meanField(bound float64, guide *beliefs) (b *beliefs, state Convergence, bounds []float64, err error) {
	g := p.clusters(bound)
	b = &beliefs{regionGraph: g, moments: make([]*factor, len(g.regions))}
	for _, s := range g.regions {
		b.ofRegion = append(b.ofRegion, p.startingBelief(s, guide))
	}
	terms, touching := make([]term, len(p.factors)), make([][]*term, len(g.regions))
	for i, f := range p.factors {
		t := &terms[i]
		t.factor, t.parts = f.clone(), map[int]scope{}
		for k, entry := range f.entries {
			if entry == logZero {
				t.factor.entries[k] = logFloor
			}
		}
		for _, v := range f.scope {
			region := g.seats[p.index(v)]
			if t.parts[region] = append(t.parts[region], v); len(t.parts[region]) == 1 {
				t.order, touching[region] = append(t.order, region), append(touching[region], t)
			}
		}
	}
	// averaged averages a term over every cluster but one.
	averaged := func(t *term, except int) *factor {
		f := t.factor
		for _, region := range t.order {
			if region != except && err == nil {
				var q *factor
				if q, _, err = b.of(region, t.parts[region]); err == nil {
					f = f.expect(q)
				}
			}
		}
		return f
	}
	var watch watcher
	for !state.done() {
		var lower float64
		for region, s := range g.regions {
			belief := newFactor(s)
			for _, t := range touching[region] {
				if f := averaged(t, region); err == nil {
					belief.multiply(f)
				}
			}
			b.ofRegion[region], b.moments[region] = belief, nil
			q, mass, improper := b.of(region, s)
			if err = cmp.Or(err, improper); err != nil {
				return nil, state, nil, err
			}
			lower += mass - belief.expect(q).entries[0] // the entropy
			watch.see(q)
		}
		for i := range terms {
			lower += averaged(&terms[i], -1).entries[0]
		}
		bounds = append(bounds, lower)
		state.record(watch.change())
	}
	return b, state, bounds, err
}
