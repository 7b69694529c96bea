package glm

import (
	"math"

	"github.com/plearn/plearn/internal/kernel"
	"github.com/plearn/plearn/internal/tails"
)

// leastShare is the residual share of a perfect fit: float32 values cannot
// show a better one.
const leastShare = 1e-15

// linearFit is the Gaussian model y = Xβ + ε, fitted by least squares.
type linearFit struct {
	design    *design
	residual  [][]float64 // one vector
	scratch   [][]float64
	squares   float64
	exhausted bool // the given variables leave nothing to explain
}

func (f *linearFit) reset(response *Variable) {
	f.residual = f.design.vectors(f.residual, 1)
	f.squares = f.design.residualise(f.residual[0], response.Columns[0])
	f.exhausted = f.squares == 0
}

func (f *linearFit) test(x *Variable) Result {
	d := f.design
	df := d.add(x)
	if df == 0 || f.exhausted || d.columns() >= d.samples {
		return Result{}
	}
	f.scratch = d.vectors(f.scratch, 1)
	left := f.residual[0]
	var along float64
	for _, q := range d.basis[d.columns()-df:] {
		along = kernel.Dot(q, left)
		kernel.AddScaled(f.scratch[0], left, -along, q)
		left = f.scratch[0]
	}
	share := min(max(kernel.Dot(left, left)/f.squares, leastShare), 1)
	return Result{
		Statistic: float64(d.samples) * math.Abs(math.Log(share)),
		DF:        df,
		LogP:      tails.F(share, df, d.samples-d.columns()),
		Effect:    along,
	}
}
