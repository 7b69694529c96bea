package infer

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plearn/plearn/pkg/bayesnet"
)

// weigh is likelihood weighting: it draws the unknown nodes given their parents
// alone, and weighs each draw by the likelihood of the known ones. It takes a
// node at a time in many draws, so that what they share is computed once.
func (p *problem) weigh(nodes, known []int32, count int, rng *rand.Rand) *draws {
	const mostAtOnce, mostValues = 256, 1 << 21
	size := max(1, min(count, mostAtOnce, mostValues/len(p.unknown)))
	drawn := make([]float32, size*len(p.unknown))
	column := func(v int32) []float32 {
		if !isUnknown(p.values[v]) {
			return nil
		}
		i := p.place(v)
		return drawn[i*size:][:size]
	}
	batch, d := p.model.NewBatch(size, column, p.values), newDraws(nodes, count)
	// A likelihood is a product times the exponential of a sum, which saves most logarithms.
	products, sums := slices.Repeat([]float64{1}, count), make([]float64, count)
	for from := 0; from < count; from += size {
		to := min(from+size, count)
		for _, v := range p.unknown {
			p.drawAll(batch, v, column(v), rng)
		}
		for _, v := range known {
			p.weighAll(batch, v, products[from:to], sums[from:to])
		}
		for i, v := range nodes {
			for _, value := range column(v)[:to-from] {
				d.values[i] = append(d.values[i], float64(value))
			}
		}
	}
	top := max(floats.Max(sums), -math.MaxFloat64)
	for i, sum := range sums {
		if sum != top {
			products[i] *= math.Exp(sum - top)
		}
	}
	if d.weights = products; floats.Max(products) > 0 {
		floats.Scale(1/floats.Max(products), products)
	}
	return d
}

func (p *problem) drawAll(batch *bayesnet.Batch, v int32, into []float32, rng *rand.Rand) {
	if p.model.States(v) == 0 {
		sd := p.model.Nodes[v].SD
		for i, mean := range batch.Means(v) {
			into[i] = float32(mean + sd*rng.NormFloat64())
		}
		return
	}
	chances, own := batch.Probabilities(v), make([]float64, p.model.States(v))
	for i := range into {
		for state := range own {
			own[state] = chances[state][i]
		}
		into[i] = float32(bayesnet.Choose(own, rng))
	}
}

// weighAll takes in a known node's likelihood, up to a constant.
func (p *problem) weighAll(batch *bayesnet.Batch, v int32, products, sums []float64) {
	value := p.values[v]
	if p.model.States(v) == 0 {
		scale := 0.5 / (p.model.Nodes[v].SD * p.model.Nodes[v].SD)
		for i, mean := range batch.Means(v)[:len(sums)] {
			sums[i] -= scale * (value - mean) * (value - mean)
		}
		return
	}
	for i, chance := range batch.Probabilities(v)[int(value)][:len(sums)] {
		if products[i] *= chance; products[i] < 1e-50 {
			products[i], sums[i] = 1, sums[i]+math.Log(products[i])
		}
	}
}
