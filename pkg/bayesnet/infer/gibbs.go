package infer

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plearn/plearn/pkg/bayesnet"
)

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
