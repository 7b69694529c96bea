// Package glm gives likelihood-ratio tests in Gaussian, logistic and
// multinomial regressions.
//
// A Model holds one response and what it is conditioned on, and tests any
// number of further predictors against that one null fit. Each test uses the
// samples that are complete in all its variables. Collinear columns are left
// out and cost no degree of freedom; a discrete fit that separates is redone
// with Firth's penalty. No input of finite numbers gives NaN.
package glm

import (
	"math"

	"github.com/plearn/plearn/internal/kernel"
)

// Variable is a response or a predictor. Make one with Numeric or Factor, and
// do not change it once a Model has seen it.
type Variable struct {
	// Columns are padded with zeros, and are zero at missing samples.
	Columns [][]float32
	// Discrete is true if Columns indicate every level but the first.
	Discrete bool
	Missing  []int32
}

// Numeric returns a variable of one column. NaN marks a missing value.
func Numeric(values []float32) *Variable {
	v := newVariable(values, 1)
	copy(v.Columns[0], values)
	for _, sample := range v.Missing {
		v.Columns[0][sample] = 0
	}
	return v
}

// Factor returns a discrete variable from codes 0 to levels-1, or NaN.
func Factor(codes []float32, levels int) *Variable {
	if levels <= 2 {
		v := Numeric(codes)
		v.Discrete = true
		return v
	}
	v := newVariable(codes, levels-1)
	v.Discrete = true
	for sample, code := range codes {
		if code > 0 {
			v.Columns[int(code)-1][sample] = 1
		}
	}
	return v
}

// Family names the model in which the variable is the response.
func (v *Variable) Family() string {
	switch {
	case !v.Discrete:
		return "gaussian"
	case len(v.Columns) == 1:
		return "logistic"
	}
	return "multinomial"
}

func newVariable(values []float32, columns int) *Variable {
	v := &Variable{Columns: make([][]float32, columns)}
	for c := range v.Columns {
		v.Columns[c] = make([]float32, kernel.Padded(len(values)))
	}
	for sample, value := range values {
		if math.IsNaN(float64(value)) {
			v.Missing = append(v.Missing, int32(sample))
		}
	}
	return v
}

// Result is a likelihood-ratio test. With no degree of freedom, because the
// predictor adds nothing or the response has nothing left to explain, its
// p-value is 1.
type Result struct {
	// Statistic is twice the gain in log-likelihood, penalised if Firth is set.
	Statistic float64
	DF        int
	// LogP comes from the exact F distribution for a Gaussian response, and
	// from the chi-squared distribution for a discrete one.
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
	response *Variable
	given    []*Variable
	ends     []int // the basis's size after each given variable
	design   design
	linear   linearFit
	discrete discreteFit
	// subset serves predictors that are missing where the model is not.
	subset *Model
}

// NewModel returns a Model for variables of n samples.
func NewModel(n int) *Model {
	m := &Model{n: n, design: design{n: n}}
	m.linear.design, m.discrete.design = &m.design, &m.design
	return m
}

// Condition sets the null model: the response on an intercept and the given
// variables.
func (m *Model) Condition(response *Variable, given ...*Variable) {
	m.condition(response, given, nil)
}

func (m *Model) condition(response *Variable, given []*Variable, alsoMissing []int32) {
	m.span(response, given, alsoMissing)
	if response.Discrete {
		m.discrete.reset(response)
	} else {
		m.linear.reset(response)
	}
}

// Residualise returns the least-squares residuals of each of v's columns on the
// given variables, in memory that the caller may use until the next call. Call
// Condition again before a test.
func (m *Model) Residualise(v *Variable, given ...*Variable) [][]float64 {
	m.span(v, given, nil)
	m.linear.scratch = m.design.vectors(m.linear.scratch, len(v.Columns))
	for c, residual := range m.linear.scratch {
		if m.design.residualise(residual, v.Columns[c]) == 0 {
			clear(residual)
		}
	}
	return m.linear.scratch
}

// Fitted returns the least-squares fit of each of v's columns on the given
// variables. Call Condition again before a test.
func (m *Model) Fitted(v *Variable, given ...*Variable) *Variable {
	fitted := &Variable{Missing: v.Missing}
	for c, residual := range m.Residualise(v, given...) {
		column := make([]float32, len(residual))
		for sample, value := range v.Columns[c] {
			column[sample] = value - float32(residual[sample])
		}
		fitted.Columns = append(fitted.Columns, column)
	}
	return fitted
}

// span makes the design that of the given variables, on the complete samples.
func (m *Model) span(response *Variable, given []*Variable, alsoMissing []int32) {
	wasComplete := m.design.samples == m.n
	m.design.reset()
	m.design.exclude(response.Missing)
	m.design.exclude(alsoMissing)
	for _, v := range given {
		m.design.exclude(v.Missing)
	}
	// Successive models mostly begin with the same variables, whose part of
	// the basis then stands.
	kept := 0
	if wasComplete && m.design.samples == m.n {
		for kept < min(len(given), len(m.given)) && given[kept] == m.given[kept] {
			kept++
		}
	}
	m.response, m.given, m.ends = response, append(m.given[:0], given...), m.ends[:kept]
	if kept == 0 {
		m.design.addIntercept()
	} else {
		m.design.truncate(m.ends[kept-1])
	}
	for _, v := range given[kept:] {
		m.design.add(v)
		m.ends = append(m.ends, m.design.columns())
	}
}

// Test tests whether x adds to the null model. firth asks for Firth's penalty
// on a discrete response even if the fit does not separate.
func (m *Model) Test(x *Variable, firth bool) Result {
	if m.design.uses(x.Missing) {
		if m.subset == nil {
			m.subset = NewModel(m.n)
		}
		m.subset.condition(m.response, m.given, x.Missing)
		return m.subset.Test(x, firth)
	}
	defer m.design.truncate(m.design.columns())
	var r Result
	if m.response.Discrete {
		r = m.discrete.test(x, firth)
	} else {
		r = m.linear.test(x)
	}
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
	// unused samples, and are valid until the Model's next call.
	Residuals, Weights [][]float64
	Samples, Columns   int
	Separated          bool
}

// Null fits the null model, if no test has yet, and describes it.
func (m *Model) Null() Null {
	null := Null{Samples: m.design.samples, Columns: m.design.columns()}
	switch {
	case m.response.Discrete:
		null.Residuals, null.Weights, null.Separated = m.discrete.describe()
	case !m.linear.exhausted:
		null.Residuals = m.linear.residual
	}
	return null
}

// resize returns count vectors of a length, reusing those that it was given.
func resize(vectors [][]float64, count, length int) [][]float64 {
	vectors = vectors[:cap(vectors)]
	for i := range count {
		if i == len(vectors) {
			vectors = append(vectors, nil)
		}
		if vectors[i] == nil {
			vectors[i] = make([]float64, length)
		}
	}
	return vectors[:count]
}

// zeros returns count zeros, reusing the slice's memory.
func zeros(values []float64, count int) []float64 {
	return append(values[:0], make([]float64, count)...)
}
