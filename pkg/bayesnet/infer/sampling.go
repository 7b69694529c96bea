package infer

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plearn/plearn/pkg/bayesnet"
)

const (
	// batches is the number of independent parts of a sample, whose spread gives
	// its Monte Carlo error. For Gibbs sampling, each is a chain.
	batches = 10
	// samplingWork is about half a second's arithmetic.
	samplingWork           = 3e8
	fewestDraws, mostDraws = 200, 100_000
	// mostStored bounds the values that a sample keeps.
	mostStored = 50_000_000
	// mostWeighed is the number of known numbers beyond which weighting is hopeless.
	mostWeighed = 40
)

var errNoDraw = errors.New("no draw agreed with the evidence, which is impossible or too rare to sample; try --algorithm exact or gbp")

// draws is a weighted sample of some nodes.
type draws struct {
	nodes   []int32
	values  [][]float64 // by node
	weights []float64
}

func newDraws(nodes []int32) *draws {
	return &draws{nodes: nodes, values: make([][]float64, len(nodes))}
}

func (d *draws) add(values []float64, weight float64) {
	for i, v := range d.nodes {
		d.values[i] = append(d.values[i], values[v])
	}
	d.weights = append(d.weights, weight)
}

// effective is the number of independent draws that the weights are worth.
func (d *draws) effective() float64 {
	total := floats.Sum(d.weights)
	return total * total / max(floats.Dot(d.weights, d.weights), 1)
}

// drawCount returns the wanted number in whole batches or, for 0, as many as
// are quickly made.
func drawCount(wanted, nodes int, workEach float64) int {
	if wanted == 0 {
		wanted = max(fewestDraws, min(int(samplingWork/workEach), mostDraws))
	}
	return max(1, (min(wanted, mostStored/max(nodes, 1))+batches-1)/batches) * batches
}

func (p *problem) workOf(families []int32) (work float64) {
	for _, v := range families {
		work += float64(30 + (10+2*len(p.model.Nodes[v].Parents))*p.model.Predictors(v))
	}
	return work
}

// sample draws some nodes from the posterior. It weights draws from the prior
// by the evidence, and turns to Gibbs sampling if too few then count.
func (p *problem) sample(nodes []int32, count int, rng *rand.Rand) (d *draws, algorithm string, err error) {
	known := slices.DeleteFunc(slices.Clone(p.families), func(v int32) bool { return isUnknown(p.values[v]) })
	tables := slices.DeleteFunc(slices.Clone(known), func(v int32) bool { return p.model.Nodes[v].Table == nil })
	if len(known)-len(tables) <= mostWeighed || p.tooLargeForGibbs() {
		d = p.weigh(nodes, known, drawCount(count, len(nodes), p.workOf(p.families)), rng)
		enough := min(1000, float64(len(d.weights))/5)
		if p.hasZeros() {
			enough /= 20 // zeros can trap a chain
		}
		switch effective := d.effective(); {
		case effective == 0:
			return nil, "", errNoDraw
		case effective >= enough || p.tooLargeForGibbs():
			return d, likelihoodWeighting, nil
		}
	}
	c := p.newChain(rng)
	defer p.forget()
	d, count = newDraws(nodes), drawCount(count, len(nodes), c.work)/batches
	for range batches {
		if !p.start(tables, rng) {
			return nil, "", errNoDraw
		}
		for step := -max(count/4, 20); step < count; step++ {
			if c.sweep(); step >= 0 {
				d.add(p.values, 1)
			}
		}
	}
	return d, gibbsSampling, nil
}

// forward draws the unknown nodes given their parents alone, and returns the
// log-likelihood of some known ones.
func (p *problem) forward(known []int32, rng *rand.Rand) (logWeight float64) {
	for _, v := range p.unknown {
		p.model.Draw(v, p.values, rng)
	}
	for _, v := range known {
		logWeight += p.model.LogDensity(v, p.values)
	}
	return logWeight
}

// start draws values that the known nodes allow.
func (p *problem) start(known []int32, rng *rand.Rand) bool {
	for range mostDraws {
		if p.forward(known, rng) > logZero {
			return true
		}
	}
	return false
}

func (p *problem) weigh(nodes, known []int32, count int, rng *rand.Rand) *draws {
	defer p.forget()
	d := newDraws(nodes)
	for range count {
		d.add(p.values, p.forward(known, rng))
	}
	top := max(floats.Max(d.weights), -math.MaxFloat64)
	for i, logWeight := range d.weights {
		d.weights[i] = math.Exp(logWeight - top)
	}
	return d
}

// tooLargeForGibbs reports whether some number lacks a factor to be drawn from.
func (p *problem) tooLargeForGibbs() bool {
	return slices.ContainsFunc(p.unknown, func(v int32) bool { return p.model.States(v) == 0 && p.isSoft(v, p.scopeOf(v)) })
}

// chain is a Gibbs sampler, whose state is the problem's values.
type chain struct {
	*problem
	rng      *rand.Rand
	mentions [][]mention // of each unknown node
	softOf   [][]int32
	work     float64 // of a sweep
	room     []float64
}

type mention struct {
	factor *factor
	row    int // of a number
}

func (p *problem) newChain(rng *rand.Rand) *chain {
	p.build()
	c := &chain{problem: p, rng: rng, mentions: make([][]mention, len(p.unknown)), softOf: make([][]int32, len(p.unknown))}
	for _, f := range p.factors {
		for k, v := range f.scope {
			i := p.index(v)
			c.mentions[i] = append(c.mentions[i], mention{f, k + f.side - len(f.scope)})
			c.work += float64(20 + f.side + int(v.states)*f.side*f.side)
		}
	}
	for k, family := range p.soft {
		for _, v := range p.scopeOf(family) {
			i := p.index(v)
			c.softOf[i] = append(c.softOf[i], family)
			c.work += 4 * p.workOf(p.soft[k:k+1])
		}
	}
	return c
}

func (c *chain) sweep() {
	for i, v := range c.unknown {
		if c.model.States(v) == 0 {
			c.stepNumber(i, v)
		} else {
			c.stepState(i, v)
		}
	}
}

func (c *chain) logSoft(i int) (sum float64) {
	for _, family := range c.softOf[i] {
		sum += c.model.LogDensity(family, c.values)
	}
	return sum
}

// stepNumber proposes from the factors, which are Gaussian in one number, and
// lets the soft families accept or refuse.
func (c *chain) stepNumber(i int, v int32) {
	var precision, slope float64
	for _, m := range c.mentions[i] {
		cell := m.factor.cell(m.factor.scope.configuration(c.values))
		precision -= 2 * cell[m.row*m.factor.side+m.row]
		slope += 2 * m.factor.rowAt(cell, m.row, c.values)
	}
	old, before := c.values[v], c.logSoft(i)
	c.values[v] += slope/precision + c.rng.NormFloat64()/math.Sqrt(precision)
	if loss := before - c.logSoft(i); loss > 0 && loss > c.rng.ExpFloat64() {
		c.values[v] = old
	}
}

func (c *chain) stepState(i int, v int32) {
	c.room = c.room[:0]
	for state := range c.model.States(v) {
		c.values[v] = float64(state)
		sum := c.logSoft(i)
		for _, m := range c.mentions[i] {
			sum += m.factor.logAt(c.values)
		}
		c.room = append(c.room, sum)
	}
	total := floats.LogSumExp(c.room)
	for state, sum := range c.room {
		c.room[state] = math.Exp(sum - total)
	}
	c.values[v] = float64(bayesnet.Choose(c.room, c.rng))
}
