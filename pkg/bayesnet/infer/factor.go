package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// leastPivot is the curvature below which a direction counts as flat. Scores
// have about unit variance.
const leastPivot = 1e-12

var logZero = math.Inf(-1)

// factor is a conditional-Gaussian potential (Lauritzen, 1992), of which tables
// and Gaussians are the extremes. Each configuration of its scope has a cell: a
// symmetric matrix over z = (1, the numbers). In canonical form, the potential's
// logarithm is zᵀ·cell·z. In moment form, the first entry is the logarithm of
// the mass, the rest of its row is the mean, and what remains is the covariance.
// Without numbers the two forms are one.
type factor struct {
	scope   scope
	side    int
	entries []float64
}

func newFactor(s scope) *factor { return &factor{s, s.side(), make([]float64, int(s.size()))} }

func (f *factor) clone() *factor { return &factor{f.scope, f.side, slices.Clone(f.entries)} }

func (f *factor) cells() int { return len(f.entries) / (f.side * f.side) }

func (f *factor) cell(i int) []float64 { return f.entries[i*f.side*f.side:][:f.side*f.side] }

// multiply multiplies a canonical factor by one over a part of its scope.
func (f *factor) multiply(by *factor) {
	rows := f.scope.rowsOf(by.scope)
	for i, place := range f.scope.configurationsIn(by.scope) {
		to, from := f.cell(i), by.cell(int(place))
		for a, row := range rows {
			for b, column := range rows {
				to[row*f.side+column] += from[a*by.side+b]
			}
		}
	}
}

// divide makes a canonical factor (f/by)^power, with 0/0 = 0.
func (f *factor) divide(by *factor, power float64) {
	for i, entry := range by.entries {
		if entry == logZero {
			f.entries[i] = logZero
		} else {
			f.entries[i] = power * (f.entries[i] - entry)
		}
	}
}

// sweep is Goodnight's operator on row p of a cell, whose pivot must have this
// sign. With a negative one, it integrates that number out of the other rows.
func sweep(cell []float64, side, p int, sign float64) bool {
	pivotRow, pivot := cell[p*side:][:side], cell[p*side+p]
	if !(sign*pivot > leastPivot) {
		return false
	}
	for i := range side {
		if row := cell[i*side:][:side]; i != p && row[p] != 0 {
			share := row[p] / pivot
			floats.AddScaled(row, -share, pivotRow)
			row[p] = share
		}
	}
	floats.Scale(1/pivot, pivotRow)
	pivotRow[p] = -1 / pivot
	cell[0] -= (math.Log(sign*pivot) + sign*math.Log(math.Pi)) / 2
	return true
}

// sweepAll sweeps these numbers in every cell that has mass.
func (f *factor) sweepAll(numbers scope, sign float64) bool {
	rows := f.scope.rowsOf(numbers)[1:]
	for i := range f.cells() {
		for _, p := range rows {
			if cell := f.cell(i); cell[0] != logZero && !sweep(cell, f.side, p, sign) {
				return false
			}
		}
	}
	return true
}

// rescale scales the rest of each cell's first row and column, and what remains.
func (f *factor) rescale(edge, body float64) {
	for i := range f.cells() {
		cell := f.cell(i)
		floats.Scale(edge, cell[1:f.side])
		for row := range slices.Chunk(cell[f.side:], f.side) {
			row[0] *= edge
			floats.Scale(body, row[1:])
		}
	}
}

// moments returns a canonical factor in moment form, or nil if it has no finite
// integral. Without numbers, that is the factor itself.
func (f *factor) moments() *factor {
	if f.side == 1 {
		return f
	}
	f = f.clone()
	if !f.sweepAll(f.scope, -1) {
		return nil
	}
	f.rescale(-1, 0.5)
	return f
}

// toCanonical undoes moments in place. It fails if a covariance is singular.
func (f *factor) toCanonical() bool {
	if f.side == 1 {
		return true
	}
	f.rescale(1, 2)
	return f.sweepAll(f.scope, 1)
}

// project returns the marginal of a factor in moment form. Where that is a
// mixture, it gives the Gaussian of the same mean and covariance.
func (f *factor) project(onto scope) *factor {
	out, places := newFactor(onto), f.scope.configurationsIn(onto)
	tops, totals := slices.Repeat([]float64{logZero}, out.cells()), make([]float64, out.cells())
	stride := f.side * f.side
	for i, place := range places {
		if mass := f.entries[i*stride]; mass > tops[place] {
			tops[place] = mass
		}
	}
	rows := f.scope.rowsOf(onto)[1:]
	for i, place := range places {
		if f.entries[i*stride] == logZero {
			continue
		}
		weight := math.Exp(f.entries[i*stride] - tops[place])
		if totals[place] += weight; len(rows) > 0 && weight > 0 {
			mix(out.cell(int(place)), f.cell(i), f.side, rows, weight/totals[place])
		}
	}
	for place, total := range totals {
		out.cell(place)[0] = tops[place] + math.Log(total)
	}
	return out
}

// mix makes some rows of a cell this share of a running mixture's moments.
func mix(mixture, cell []float64, side int, rows []int, share float64) {
	mean := mixture[1 : len(rows)+1]
	for a, row := range rows {
		covariance, apart := mixture[(a+1)*(len(rows)+1)+1:], cell[row]-mean[a]
		for b, column := range rows {
			covariance[b] = share*cell[row*side+column] + (1-share)*(covariance[b]+share*apart*(cell[column]-mean[b]))
		}
	}
	for a, row := range rows {
		mean[a] += share * (cell[row] - mean[a])
		mixture[(a+1)*(len(rows)+1)] = mean[a]
	}
}

// marginal returns that of a canonical factor, or nil if it is infinite. If it
// keeps a number it must keep every discrete variable: project then only copies.
func (f *factor) marginal(onto scope) *factor {
	if dropped := f.scope.numbers().without(onto); len(dropped) > 0 {
		if f = f.clone(); !f.sweepAll(dropped, -1) {
			return nil
		}
	}
	return f.project(onto)
}

// normalise gives a factor in moment form a mass of one, unless it has none,
// and returns the logarithm of what it had.
func (f *factor) normalise() float64 {
	mass := f.project(nil).entries[0]
	for i := 0; i < f.cells() && mass != logZero; i++ {
		f.cell(i)[0] -= mass
	}
	return mass
}

// expect averages a canonical factor's logarithm over a part of its scope,
// whose distribution q is in moment form.
func (f *factor) expect(q *factor) *factor {
	out := newFactor(f.scope.without(q.scope))
	kept, averaged := f.scope.rowsOf(out.scope), f.scope.rowsOf(q.scope)
	inQ := f.scope.configurationsIn(q.scope)
	for i, place := range f.scope.configurationsIn(out.scope) {
		from, moments, to := f.cell(i), q.cell(int(inQ[i])), out.cell(int(place))
		weight := math.Exp(moments[0])
		for a, row := range kept {
			for b, column := range kept {
				to[a*out.side+b] += weight * from[row*f.side+column]
			}
			for b, column := range averaged[1:] {
				cross := weight * from[row*f.side+column] * moments[b+1]
				to[a] += cross
				to[a*out.side] += cross
			}
		}
		for a := 1; a < q.side; a++ {
			for b := 1; b < q.side; b++ {
				to[0] += weight * from[averaged[a]*f.side+averaged[b]] * (moments[a*q.side+b] + moments[a]*moments[b])
			}
		}
	}
	return out
}
