// Package glm gives likelihood-ratio tests and coefficients in Gaussian, logistic,
// multinomial and Cox regressions.
//
// Make a [Variable] of each column with [Numeric], [Factor] or [Survival]; the
// response's kind decides the [Family]. [Model.Condition] sets a null model: the response on some
// given variables. [Model.Test] then tests any number of further predictors against
// that one fit, and [Model.Coefficients] gives the given variables' effects.
//
// Each test uses the samples that are complete in all its variables. Collinear
// columns are left out and cost no degree of freedom. A discrete or Cox fit that
// diverges is redone with the penalty of Firth (1993). P-values are logarithms,
// so that the strongest do not underflow. No input of finite numbers gives NaN.
package glm

import (
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
)

// Result is a likelihood-ratio test. With no degree of freedom, because the
// predictor adds nothing or the response has nothing left to explain, its
// p-value is 1.
type Result struct {
	// Statistic is twice the gain in log-likelihood, penalised if Firth is set.
	Statistic float64
	DF        int
	// LogP comes from the exact F distribution for a Gaussian response, and
	// from the chi-squared distribution for any other.
	LogP float64
	// Effect is √(1 - exp(-Statistic/Samples)), which for a Gaussian response
	// is the partial correlation. With one degree of freedom it is signed.
	Effect  float64
	Samples int
	Firth   bool
}

// Model tests predictors of one response. It reuses its memory from one
// response to the next, and is not safe for concurrent use.
type Model struct {
	n        int
	rough    bool
	response *Variable
	ends     []int // the design's size after each given variable
	design   design
	fit      fit // the response's, which is one of
	fits     map[Family]fit
	// These serve Residualise and Fitted.
	linear    linearFit
	residuals [][]float64
	fitted    [][]float32
	// other serves the tests whose null model is not this one.
	other *Model
	rest  []*Variable
}

// NewModel returns a Model for variables of n samples.
func NewModel(n int) *Model { return newModel(n, false) }

// NewRoughModel returns a Model whose plain fits stop a step or two early. Its
// statistics are good to 0.1, which is enough to choose by.
func NewRoughModel(n int) *Model { return newModel(n, true) }

func newModel(n int, rough bool) *Model {
	m := &Model{n: n, rough: rough, design: design{n: n}, fits: map[Family]fit{}}
	m.linear.design = &m.design
	return m
}

// Condition sets the null model: the response on an intercept and the given
// variables.
func (m *Model) Condition(response *Variable, given ...*Variable) {
	m.condition(response, given, nil, false)
}

// Recondition is Condition with the same response, and is faster where the given
// variables are nearly those of the last fit, be that a test's or the null
// model's. Its results then depend on that fit in their last digits.
func (m *Model) Recondition(given ...*Variable) { m.condition(m.response, given, nil, true) }

func (m *Model) condition(response *Variable, given []*Variable, alsoMissing []int32, warm bool) {
	m.span(response, given, alsoMissing)
	family := response.Family()
	if m.fit = m.fits[family]; m.fit == nil {
		m.fit = family.newFit(&m.design, m.rough)
		m.fits[family] = m.fit
	}
	m.fit.reset(response, warm)
}

// Residualise returns the least-squares residuals of each of v's columns on the
// given variables, in memory that the caller may use until the next call. Call
// Condition again before a test.
func (m *Model) Residualise(v *Variable, given ...*Variable) [][]float64 {
	m.span(v, given, nil)
	m.residuals = m.design.vectors(m.residuals, len(v.Columns))
	for c, residual := range m.residuals {
		m.linear.solve(v, c)
		m.linear.residuals(residual)
	}
	return m.residuals
}

// Fitted returns the least-squares fit of each of v's columns on the given
// variables, in memory that its next call reuses. Call Condition again before a test.
func (m *Model) Fitted(v *Variable, given ...*Variable) *Variable {
	for c, residual := range m.Residualise(v, given...) {
		if c == len(m.fitted) {
			m.fitted = append(m.fitted, make([]float32, len(residual)))
		}
		kernel.Weigh(m.design.loaded, m.design.mask, v.Columns[c])
		kernel.AddScaled(residual, m.design.loaded, -1, residual)
		kernel.Narrow(m.fitted[c], residual)
	}
	return &Variable{Columns: m.fitted[:len(v.Columns)], Missing: v.Missing}
}

// span makes the design that of the given variables, on the complete samples.
func (m *Model) span(response *Variable, given []*Variable, alsoMissing []int32) {
	wasComplete := m.design.samples == m.n
	m.design.reset()
	gaps := append(m.design.gaps[:0], response.Missing, alsoMissing)
	for _, v := range given {
		gaps = append(gaps, v.Missing)
	}
	m.design.exclude(gaps...)
	m.design.gaps = gaps
	// Successive models mostly begin with the same variables, whose part of
	// the design then stands.
	kept := 0
	if wasComplete && m.design.samples == m.n {
		for kept < min(len(given), len(m.design.given)) && given[kept] == m.design.given[kept] {
			kept++
		}
	}
	m.response, m.design.given, m.ends = response, append(m.design.given[:0], given...), m.ends[:kept]
	if kept == 0 {
		m.design.restart()
	} else {
		m.design.truncate(m.ends[kept-1])
	}
	m.ends = append(m.ends, m.design.add(given[kept:]...)...)
}

// Test tests whether x adds to the null model. firth asks for Firth's penalty
// on a discrete response even if the fit does not separate.
func (m *Model) Test(x *Variable, firth bool) Result { return m.TestIf(x, firth, nil) }

// TestIf gives Test's result to the bit, unless it expects that not to matter. It
// then stops early, and gives an estimate that does not matter either.
func (m *Model) TestIf(x *Variable, firth bool, matters Matters) Result {
	if m.design.uses(x.Missing) {
		other := m.conditionOther(m.design.given, x)
		m.fit.lend(other.fit, firth)
		return other.TestIf(x, firth, matters)
	}
	defer m.design.truncate(m.design.columns())
	return m.complete(m.fit.test(x, firth, matters))
}

// conditionOther returns a second model of the response, on the samples that x has.
func (m *Model) conditionOther(given []*Variable, x *Variable) *Model {
	if m.other == nil {
		m.other = newModel(m.n, m.rough)
	}
	m.other.condition(m.response, given, x.Missing, false)
	return m.other
}

// TestGiven is Test for the given variable at this place, given the others. It
// starts from this model's fit, which saves most of the work.
func (m *Model) TestGiven(place int, firth bool) Result {
	return m.GainsAtLeast(place, firth, math.Inf(1))
}

// GainsAtLeast is TestGiven for a caller to whom all statistics from enough up
// are alike. It may give those by Wald's approximation, which needs no further fit.
func (m *Model) GainsAtLeast(place int, firth bool, enough float64) Result {
	x, width := m.design.given[place], 1
	for _, v := range m.design.given {
		width += len(v.Columns)
	}
	// Where a column was left out, x may have stood in for it.
	if columns := (span{m.ends[place] - len(x.Columns), m.ends[place]}); width == m.design.columns() && width < m.design.samples {
		if r, ok := m.fit.testGiven(columns, firth, enough); ok {
			return m.complete(r)
		}
	}
	m.rest = slices.Delete(append(m.rest[:0], m.design.given...), place, place+1)
	return m.conditionOther(m.rest, x).Test(x, firth)
}

// complete fills in the samples, and turns the direction in Effect into an effect.
func (m *Model) complete(r Result) Result {
	r.Samples = m.design.samples
	if r.DF != 1 {
		r.Effect = 1
	}
	r.Effect = math.Copysign(math.Sqrt(-math.Expm1(-r.Statistic/float64(max(r.Samples, 1)))), r.Effect)
	return r
}

// Null describes the fitted null model, for score tests made outside it.
type Null struct {
	// Residuals holds y - μ for each column of the response, and Weights the
	// matching variances μ(1 - μ), or nil if it is Gaussian. Both are zero at
	// unused samples, and are valid until the Model's next call. A Cox model has one
	// column of each: its martingale residuals, and its expected numbers of events.
	Residuals, Weights [][]float64
	Used               []float64 // 1 for each sample in use, and 0 for the rest
	Samples, Columns   int
	Separated          bool
}

// Null fits the null model, if no test has yet, and describes it.
func (m *Model) Null() Null {
	null := Null{Used: m.design.mask, Samples: m.design.samples, Columns: m.design.columns()}
	null.Residuals, null.Weights, null.Separated = m.fit.describe()
	return null
}
