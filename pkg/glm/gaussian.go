package glm

import (
	"math"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/tails"
)

// leastShare is the residual share of a perfect fit: float32 values cannot
// show a better one.
const leastShare = 1e-15

type gaussian struct{}

func (gaussian) String() string               { return "gaussian" }
func (gaussian) newFit(d *design, _ bool) fit { return &linearFit{design: d} }

// linearFit is the Gaussian model y = Xβ + ε, fitted from sums of products.
type linearFit struct {
	design    *design
	y         [][]float32 // one column
	products  []float64   // X'y
	beta      []float64
	squares   float64 // of the residuals
	exhausted bool    // the given variables leave nothing to explain
	described [][]float64
}

func (f *linearFit) reset(response *Variable, _ bool) { f.solve(response, 0) }
func (f *linearFit) lend(fit, bool)                   {}

// solve fits one of the response's columns.
func (f *linearFit) solve(response *Variable, c int) {
	d := f.design
	f.y, f.products = response.Columns[c:c+1], room(f.products, d.columns()+1)
	kernel.Weigh(d.loaded, d.mask, f.y[0])
	d.offered = append(append(d.offered[:0], d.x...), f.y...)
	kernel.Cross(f.products, d.loaded, d.offered, 0)
	along, total := d.factor.whiten(f.products[:d.columns()]), f.products[d.columns()]
	f.squares = total - dot(along, along)
	f.exhausted = !(f.squares > d.noise(response, total))
	f.beta = room(f.beta, d.columns())
	d.factor.unwhiten(f.beta[:cap(f.beta)], along)
}

// residuals sets dst to y - Xβ, and to zero at unused samples.
func (f *linearFit) residuals(dst []float64) {
	d := f.design
	if f.exhausted {
		clear(dst)
		return
	}
	d.products = zeros(d.products, d.columns()+1)
	addScaled(d.products[:d.columns()], -1, f.beta)
	d.products[d.columns()] = 1
	kernel.Advance(dst, d.zero, d.products, append(d.x, f.y...))
	if d.samples < d.n {
		kernel.Product(dst, dst, d.mask)
	}
}

func (f *linearFit) describe() (residuals, weights [][]float64, separated bool) {
	if f.exhausted {
		return nil, nil, false
	}
	f.described = f.design.vectors(f.described, 1)
	f.residuals(f.described[0])
	return f.described, nil, false
}

// estimate uses Var β = s²(X'X)⁻¹, where s² is the residual squares over their degrees of freedom.
func (f *linearFit) estimate(_ bool, found func(column, class int, c Coefficient)) bool {
	d := f.design
	if free := float64(d.samples - d.columns()); free > 0 {
		for i, beta := range f.beta {
			found(i, 0, Coefficient{beta, math.Sqrt(max(f.squares, 0) / free * d.factor.inverseDiagonal(i))})
		}
	}
	return false
}

func (f *linearFit) test(x *Variable, _ bool, _ Matters) Result {
	d := f.design
	given := d.columns()
	if d.add(x); d.columns() == given || f.exhausted || d.columns() >= d.samples {
		return Result{}
	}
	f.products = room(f.products, d.columns())
	kernel.Cross(f.products[given:], d.loaded, d.x[given:], 0)
	var explained, along float64
	for c := given; c < d.columns(); c++ {
		along = dot(f.products[:c+1], d.factor.rows[c])
		explained += along * along
	}
	return f.result(1-explained/f.squares, d.columns()-given, along)
}

func (f *linearFit) testGiven(columns span, _ bool, _ float64) (Result, bool) {
	if f.exhausted {
		return Result{}, false
	}
	step := f.design.factor.hold(columns, f.beta)
	return f.result(f.squares/(f.squares+dot(step, step)), columns.size(), f.beta[columns.to-1]), true
}

// result is the F test of df columns that leave this share of the residual squares.
func (f *linearFit) result(share float64, df int, direction float64) Result {
	d := f.design
	share = min(max(share, leastShare), 1)
	return Result{
		Statistic: float64(d.samples) * math.Abs(math.Log(share)),
		DF:        df,
		LogP:      tails.F(share, df, d.samples-d.columns()),
		Effect:    direction,
	}
}
