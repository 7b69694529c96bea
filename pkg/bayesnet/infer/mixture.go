package infer

import (
	"math"
	"slices"
)

// mixture is a small problem's posterior but for its soft families: a Gaussian for
// each configuration of the states, all of one covariance. Samples with scattered
// gaps have thousands of such problems, so it takes one after another in the same memory.
type mixture struct {
	*problem
	states  scope
	numbers []int32
	// logistic indexes the soft families.
	logistic []int
	// slopes has, for each family, that of its first predictor in each number. A
	// number's own value counts against its mean.
	slopes []float64
	// root is the lower Cholesky factor of the precision.
	root []float64
	// shares and means are by configuration.
	shares, means []float64
	cells         int
	masses        []product // working memory
	// The evidence's density is the product of these two.
	scale, total product
}

func zeroed(room []float64, size int) []float64 { return append(room[:0], make([]float64, size)...) }

// set does all that does not depend on the known values. It reports false if the
// problem has more configurations or numbers than these, or no mixture.
func (x *mixture) set(p *problem, mostCells, mostNumbers int) bool {
	x.problem, x.states, x.numbers = p, x.states[:0], x.numbers[:0]
	cells := 1
	for _, v := range p.unknown {
		if states := p.model.States(v); states > 0 {
			x.states, cells = append(x.states, p.variable(v)), cells*states
		} else {
			x.numbers = append(x.numbers, v)
		}
		if cells > mostCells || len(x.numbers) > mostNumbers {
			return false
		}
	}
	x.findSlopes()
	x.cells = cells
	return x.factorise()
}

// solve takes in the known values, and reports false if they are impossible. It leaves
// values in the unknown nodes, to be forgotten.
func (x *mixture) solve() bool {
	x.masses, x.means = x.masses[:0], zeroed(x.means, x.cells*len(x.numbers))
	for cell := range x.cells {
		x.masses = append(x.masses, x.solveCell(cell))
	}
	x.shares, x.total = scaled(x.shares[:0], x.masses)
	for cell := range x.shares {
		x.shares[cell] /= x.total.part
	}
	return x.total.logRest > logZero
}

func (x *mixture) logEvidence() float64 { return x.total.logRest + x.scale.log(x.total.part) }

func (x *mixture) slopesOf(family int) []float64 {
	return x.slopes[family*len(x.numbers):][:len(x.numbers)]
}

func (x *mixture) mean(cell int) []float64 { return x.means[cell*len(x.numbers):][:len(x.numbers)] }

func (x *mixture) findSlopes() {
	m := x.model
	x.slopes, x.logistic = zeroed(x.slopes, len(x.families)*len(x.numbers)), x.logistic[:0]
	for f := 0; f < len(x.families) && len(x.numbers) > 0; f++ {
		v, slopes, at, soft := x.families[f], x.slopesOf(f), 1, false
		node := &m.Nodes[v]
		for _, parent := range node.Parents {
			if i := slices.Index(x.numbers, parent); i >= 0 && m.States(v) != 1 {
				slopes[i], soft = node.Weights[at], m.States(v) > 0
			}
			at += m.Predictors(parent)
		}
		if soft {
			x.logistic = append(x.logistic, f)
		} else if i := slices.Index(x.numbers, v); i >= 0 {
			slopes[i] = -1
		}
	}
}

// factorise sets root, and the scale that all configurations share.
func (x *mixture) factorise() bool {
	const rootTwoPi = math.Sqrt2 * math.SqrtPi
	k := len(x.numbers)
	x.root, x.scale = zeroed(x.root, k*k), product{part: 1}
	for f, v := range x.families {
		if x.model.States(v) > 0 {
			continue
		}
		inverse, slopes := 1/x.model.Nodes[v].SD, x.slopesOf(f)
		x.scale.times(inverse * (1 / rootTwoPi))
		for i, a := range slopes {
			for j, b := range slopes[:i+1] {
				x.root[i*k+j] += a * b * inverse * inverse
			}
		}
	}
	for i := range k {
		row := x.root[i*k:][:i+1]
		x.standardise(row[:i])
		pivot := row[i] - dot(row[:i], row)
		if !(pivot > leastPivot*max(row[i], 1)) {
			return false
		}
		row[i] = math.Sqrt(pivot)
		x.scale.times(rootTwoPi / row[i])
	}
	return true
}

// dot is for a few terms, where a call to a library would cost more than they do.
func dot(a, b []float64) (sum float64) {
	for i, value := range a {
		sum += value * b[i]
	}
	return sum
}

// standardise turns slopes in the first numbers into slopes in independent standard scores.
func (x *mixture) standardise(slopes []float64) {
	for i := range slopes {
		row := x.root[i*len(x.numbers):]
		slopes[i] = (slopes[i] - dot(slopes[:i], row)) / row[i]
	}
}

// deviate turns independent standard scores into the numbers' distances from their means.
func (x *mixture) deviate(scores []float64) {
	k := len(scores)
	for i := k - 1; i >= 0; i-- {
		for j := i + 1; j < k; j++ {
			scores[i] -= x.root[j*k+i] * scores[j]
		}
		scores[i] /= x.root[i*k+i]
	}
}

// enterCell sets the states to a configuration, and the numbers to their means in it.
func (x *mixture) enterCell(cell int) {
	for i, mean := range x.mean(cell) {
		x.values[x.numbers[i]] = mean
	}
	for _, v := range x.states {
		if v.states == 2 { // which spares a division
			x.values[v.node], cell = float64(cell&1), cell>>1
		} else {
			x.values[v.node], cell = float64(cell%int(v.states)), cell/int(v.states)
		}
	}
}

// solveCell finds a configuration's means, which are zero until then, and returns its mass.
func (x *mixture) solveCell(cell int) product {
	x.enterCell(cell)
	m, mean, soft, mass := x.model, x.mean(cell), x.logistic, product{part: 1}
	for f, v := range x.families {
		switch node := &m.Nodes[v]; {
		case m.States(v) == 0:
			residual := x.values[v] - m.Mean(v, x.values)
			pull := residual / (node.SD * node.SD)
			mass.logRest -= pull * residual / 2
			for i, slope := range x.slopesOf(f) {
				mean[i] += pull * slope
			}
		case len(soft) > 0 && soft[0] == f:
			soft = soft[1:]
		case node.Table != nil:
			mass.times(tableChance(m, v, x.values))
		case m.States(v) == 2:
			mass.times(1 / divisor(x.values[v], m.Mean(v, x.values)))
		case m.States(v) > 2:
			mass.logRest += m.LogDensity(v, x.values)
		}
	}
	x.standardise(mean)
	mass.logRest += dot(mean, mean) / 2
	x.deviate(mean)
	return mass
}
