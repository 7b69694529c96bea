package infer

import (
	"math"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/pkg/bayesnet"
)

// product is one of many terms, which takes a logarithm only when it must.
type product struct{ part, logRest float64 }

func (p *product) times(term float64) {
	if p.part *= term; p.part < 1e-100 || p.part > 1e100 {
		p.fold()
	}
}

// fold is apart so that times can be inlined.
//
//go:noinline
func (p *product) fold() { p.part, p.logRest = 1, p.log(1) }

// log returns the logarithm of the product and one last term.
func (p product) log(last float64) float64 { return p.logRest + math.Log(p.part*last) }

// over returns the product divided by the exponential of logScale.
func (p product) over(logScale float64) float64 {
	if p.logRest == logScale {
		return p.part
	}
	return p.part * kernel.ExpOf(min(p.logRest-logScale, 700))
}

// scaled appends the products over a common scale, and returns their sum.
func scaled(shares []float64, products []product) (_ []float64, total product) {
	total.logRest = logZero
	for _, p := range products {
		total.logRest = max(total.logRest, p.logRest)
	}
	for _, p := range products {
		share := p.over(total.logRest)
		shares, total.part = append(shares, share), total.part+share
	}
	return shares, total
}

// tableChance is the probability of the state of a node that has a table.
func tableChance(m *bayesnet.Model, v int32, values []float64) float64 {
	return m.Nodes[v].Table[m.Row(v, values)*m.States(v)+int(values[v])]
}

// divisor returns one over the chance of a logistic node's state. It is never so large that a product overflows.
func divisor(state, odds float64) float64 {
	const most = 400
	if odds *= 1 - 2*state; odds > most {
		odds = most
	}
	return 1 + kernel.ExpOf(odds)
}
