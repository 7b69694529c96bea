package differ

import (
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
)

// leastFree is the fewest degrees of freedom with which a cohort measures a link.
const leastFree = 3

// fitter estimates links in one cohort.
type fitter struct {
	*adjust.View
	model, scratch *glm.Model
	given          []*glm.Variable
	missing        []int32
	products       []float64
}

func newFitter(view *adjust.View) *fitter {
	return &fitter{View: view, model: glm.NewModel(view.Samples), scratch: glm.NewModel(view.Samples)}
}

// free returns one over the variance of Fisher's z, given so many columns, or 0 if that is too small.
func (f *fitter) free(samples, columns int) float64 {
	if free := f.Effective*float64(samples)/float64(f.Samples) - float64(columns) - 3; free >= leastFree {
		return free
	}
	return 0
}

func (f *fitter) give(response int32, set []int32) (asResponse *glm.Variable) {
	asResponse, f.given = f.Response(response, f.given[:0], f.scratch)
	for _, v := range set {
		f.given = append(f.given, f.Predictor(response, v))
	}
	return asResponse
}

// correlation estimates the partial correlation of a Gaussian response with one column. That
// is the response's slope on it, in units that no cohort's variances change.
func (f *fitter) correlation(a, b int32, set []int32) estimate {
	const perfect = 1 - 1e-6
	x, y := f.give(a, set), f.Predictor(a, b)
	both := &glm.Variable{Columns: [][]float32{x.Columns[0], y.Columns[0]}, Missing: slices.Concat(x.Missing, y.Missing)}
	f.missing = append(f.missing[:0], both.Missing...)
	for _, v := range f.given {
		f.missing = append(f.missing, v.Missing...)
	}
	slices.Sort(f.missing)
	samples := f.Samples - len(slices.Compact(f.missing))
	free := f.free(samples, adjust.Columns(f.given))
	if free == 0 || !f.comparable(b) {
		return estimate{}
	}
	residuals := f.model.Residualise(both, f.given...)
	for _, residual := range residuals {
		squares := kernel.Dot(residual, residual)
		if !(squares > 0) {
			return estimate{}
		}
		kernel.Scale(residual, 1/math.Sqrt(squares), residual)
	}
	u, v := residuals[0], residuals[1]
	r := max(min(kernel.Dot(u, v), perfect), -perfect)
	// Each sample's influence on r is uv - r(u² + v²)/2.
	f.products = append(f.products[:0], u...)
	kernel.Product(f.products, u, v)
	for _, residual := range residuals {
		kernel.Product(residual, residual, residual)
		kernel.AddScaled(f.products, f.products, -r/2, residual)
	}
	return estimate{effect: r, free: free, kurtosis: float64(samples) * kernel.Dot(f.products, f.products) / ((1 - r*r) * (1 - r*r))}
}

// odds estimates a discrete response's log odds ratios: for the levels of a discrete
// predictor, or for one standard deviation of a number. Unlike a correlation, those do
// not depend on how common a level is in the cohort.
func (f *fitter) odds(response, predictor int32, set []int32) estimate {
	if !f.comparable(response) || !f.comparable(predictor) {
		return estimate{}
	}
	x, unit := f.Values(predictor).Predictor, 1.0
	if !x.Discrete {
		x = f.Adjusted(predictor)
		unit = 1 / math.Sqrt(float64(max(f.Samples-len(x.Missing), 1)))
	}
	y := f.give(response, set)
	return f.wald(y, x, unit, f.BothMutations(response, predictor))
}

// wald estimates x's coefficients for so many of its units, besides what is given.
func (f *fitter) wald(y, x *glm.Variable, unit float64, firth bool) estimate {
	columns := adjust.Columns(f.given)
	f.given = append(f.given, x)
	f.model.Condition(y, f.given...)
	all, _ := f.model.Coefficients(firth)
	test := f.model.TestGiven(len(f.given)-1, firth)
	e := estimate{effect: test.Effect, free: f.free(test.Samples, columns)}
	if test.DF == 0 || e.free == 0 {
		return estimate{}
	}
	e.coefficients = all[len(all)-1]
	for k, c := range e.coefficients {
		e.coefficients[k] = glm.Coefficient{Value: unit * c.Value, StandardError: unit * c.StandardError * math.Sqrt(float64(f.Samples)/f.Effective)}
	}
	return e
}

// comparable reports whether a variable varies in the cohort, and has there the first of its
// levels, against which all odds are taken.
func (f *fitter) comparable(v int32) bool {
	if !f.Traits[v].Factor {
		return !f.Discrete(v) || f.Minority(v) > 0
	}
	x, others := f.Values(v).Predictor, 0
	for _, indicator := range x.Columns {
		others += int(kernel.Dot32(indicator, indicator))
	}
	return others > 0 && others < f.Samples-len(x.Missing)
}
