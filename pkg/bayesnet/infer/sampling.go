package infer

import (
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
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

	curve curve
	room  []float64
}

func newDraws(nodes []int32, room int) *draws {
	d := &draws{nodes: nodes, values: make([][]float64, len(nodes))}
	for i := range nodes {
		d.values[i] = make([]float64, 0, room)
	}
	return d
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
	if len(known)-len(tables) <= mostWeighed {
		d = p.weigh(nodes, known, drawCount(count, len(nodes), p.workOf(p.families)), rng)
		enough := min(1000, float64(len(d.weights))/5)
		if p.hasZeros() {
			enough /= 20 // zeros can trap a chain
		}
		switch effective := d.effective(); {
		case effective == 0:
			return nil, "", errNoDraw
		case effective >= enough:
			return d, likelihoodWeighting, nil
		}
	}
	var c chain
	c.set(p, rng)
	defer p.forget()
	count = drawCount(count, len(nodes), c.work) / batches
	d = newDraws(nodes, count*batches)
	for range batches {
		if !p.start(tables, rng) {
			return nil, "", errNoDraw
		}
		c.begin()
		for step := -max(count/4, 20); step < count; step++ {
			if c.sweep(); step >= 0 {
				d.add(p.values, 1)
			}
		}
	}
	return d, gibbsSampling, nil
}

// start draws values, given their parents alone, that the known nodes allow.
func (p *problem) start(known []int32, rng *rand.Rand) bool {
	for range mostDraws {
		for _, v := range p.unknown {
			p.model.Draw(v, p.values, rng)
		}
		if !slices.ContainsFunc(known, func(v int32) bool { return p.model.Nodes[v].Table != nil && p.model.LogDensity(v, p.values) == logZero }) {
			return true
		}
	}
	return false
}
