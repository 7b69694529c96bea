package infer

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
)

const (
	// A problem with more configurations, numbers or points than these gets no grid.
	mostGridCells, mostGridNumbers, mostGridPoints = 16, 4, 512
	// mostExactPoints is where a junction tree's fewer rows repay its cost.
	mostExactPoints = 32
	// steepest bounds the summed variances of the soft families' log odds. Beyond
	// it, their curves turn between the grid's points.
	steepest = 6
)

// The Gauss-Hermite rule of five points, for the standard normal.
var (
	hermiteScores  = [...]float64{-2.8569700138728056, -1.355626179974266, 0, 1.355626179974266, 2.8569700138728056}
	hermiteWeights = [...]float64{0.011257411327720689, 0.2220759220056126, 8.0 / 15, 0.2220759220056126, 0.011257411327720689}
)

// grid stands for a small problem's posterior by weighted points. They have its exact
// moments if no family is soft, and are otherwise those of a quadrature.
type grid struct {
	mixture
	// offsets has each point's distances from a configuration's means, and rule its weight there.
	offsets, rule []float64
	// weights and odds are by configuration and then by point.
	weights, odds []float64
	// kept lists the points that complete the sample, and columns has their weights
	// and then their values of each unknown node.
	kept    []int
	columns []float32
}

// lay does all that does not depend on the known values. It reports false if the
// problem needs a more general method.
func (g *grid) lay(p *problem) bool {
	if !g.set(p, mostGridCells, mostGridNumbers) {
		return false
	} else if !g.exact() {
		return g.gentle() && g.layProduct()
	}
	g.layAxes()
	return g.cells*len(g.rule) <= mostExactPoints
}

// fill takes in the known values, and reports false if they need a more general method.
func (g *grid) fill(rng *rand.Rand) bool {
	defer g.forget()
	if !g.solve() {
		return false
	}
	g.weights = g.weights[:0]
	for _, share := range g.shares {
		for _, weight := range g.rule {
			g.weights = append(g.weights, share*weight)
		}
	}
	if !g.exact() && !g.weighSoft() {
		return false
	}
	g.keep(rng)
	g.tabulate()
	return true
}

func (g *grid) exact() bool { return len(g.logistic) == 0 }

func (g *grid) gentle() bool {
	var variance float64
	for _, f := range g.logistic {
		var room [mostGridNumbers]float64
		slopes := append(room[:0], g.slopesOf(f)...)
		g.standardise(slopes)
		if variance += dot(slopes, slopes); g.model.States(g.families[f]) > 2 {
			return false
		}
	}
	return variance <= steepest
}

func (g *grid) offset(point int) []float64 { return g.offsets[point*len(g.numbers):][:len(g.numbers)] }

// layAxes puts a pair of points either side of the mean, along each axis.
func (g *grid) layAxes() {
	k := len(g.numbers)
	g.offsets, g.rule = zeroed(g.offsets, 2*k*k), zeroed(g.rule, max(2*k, 1))
	for point := range g.rule {
		if g.rule[point] = 1 / float64(len(g.rule)); k > 0 {
			g.offset(point)[point/2] = float64(point%2*2-1) * math.Sqrt(float64(k))
			g.deviate(g.offset(point))
		}
	}
}

func (g *grid) layProduct() bool {
	points := 1
	for range g.numbers {
		points *= len(hermiteScores)
	}
	if points*g.cells > mostGridPoints {
		return false
	}
	g.offsets, g.rule = zeroed(g.offsets, points*len(g.numbers)), g.rule[:0]
	for point := range points {
		offset, weight, digits := g.offset(point), 1.0, point
		for i := range offset {
			digit := digits % len(hermiteScores)
			offset[i], weight, digits = hermiteScores[digit], weight*hermiteWeights[digit], digits/len(hermiteScores)
		}
		g.deviate(offset)
		g.rule = append(g.rule, weight)
	}
	return true
}

// weighSoft reports false if the soft families leave no weight to speak of.
func (g *grid) weighSoft() bool {
	points := len(g.weights)
	g.odds = zeroed(g.odds, kernel.Padded(points*len(g.logistic)))
	for cell := range g.shares {
		g.enterCell(cell)
		for i, f := range g.logistic {
			v, slopes := g.families[f], g.slopesOf(f)
			against, centre, odds := 1-2*g.values[v], g.model.Mean(v, g.values), g.odds[i*points+cell*len(g.rule):]
			for point := range g.rule {
				if odds[point] = against * (centre + dot(slopes, g.offset(point))); odds[point] > 700 {
					return false
				}
			}
		}
	}
	kernel.Exp(g.odds, g.odds)
	var total float64
	for point := range g.weights {
		divisor := 1.0
		for i := range g.logistic {
			divisor *= 1 + g.odds[i*points+point]
		}
		g.weights[point] /= divisor
		total += g.weights[point]
	}
	for point := range g.weights {
		g.weights[point] /= total
	}
	return total > 1e-200
}

// keep takes the points that have any weight, or a systematic sample of a large quadrature's.
func (g *grid) keep(rng *rand.Rand) {
	g.kept, g.columns = g.kept[:0], g.columns[:0]
	sampled, left := !g.exact() && len(g.weights) > completionDraws+2, 0.0
	if sampled {
		left = rng.Float64()
	}
	for point, weight := range g.weights {
		if sampled {
			left += weight * completionDraws
			times := float64(int(left))
			weight, left = times/completionDraws, left-times
		}
		if weight > 0 {
			g.kept, g.columns = append(g.kept, point), append(g.columns, float32(weight))
		}
	}
}

func (g *grid) tabulate() {
	rows := len(g.kept)
	g.columns = slices.Grow(g.columns, rows*len(g.unknown))[:rows*(1+len(g.unknown))]
	cell, first := -1, -len(g.rule)
	for row, point := range g.kept {
		for point >= first+len(g.rule) {
			cell, first = cell+1, first+len(g.rule)
			g.enterCell(cell)
		}
		offset := g.offset(point - first)
		for i, v := range g.unknown {
			value := g.values[v]
			if g.model.States(v) == 0 {
				value, offset = value+offset[0], offset[1:]
			}
			g.columns[(1+i)*rows+row] = float32(value)
		}
	}
}
