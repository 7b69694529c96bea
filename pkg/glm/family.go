package glm

import (
	"math"
	"slices"
)

// Family is a kind of response, with its likelihood. A Model knows a family only
// through this interface. So another needs a fit in this package
// and a case in Variable.Family, and no branch elsewhere.
type Family interface {
	String() string
	newFit(d *design, rough bool) fit
}

// The families.
var (
	// Gaussian is y = Xβ + ε, with normal errors of one variance.
	Gaussian Family = gaussian{}
	// Logistic is log(μ/(1 - μ)) = Xβ, for a response of two levels.
	Logistic Family = logit("logistic")
	// Multinomial is log(μₐ/μ₀) = Xβₐ, for each level a but the first.
	Multinomial Family = logit("multinomial")
	// Cox is h(t) = h₀(t) exp(Xβ), for the hazard of an event.
	Cox Family = cox{}
)

// Family returns that of the model in which the variable is the response.
func (v *Variable) Family() Family {
	switch {
	case v.Censored:
		return Cox
	case !v.Discrete:
		return Gaussian
	case len(v.Columns) == 1:
		return Logistic
	}
	return Multinomial
}

// fit is a family's null model on a design, which it shares with its Model. A
// family that has no need of Firth's penalty, or of a starting point, ignores them.
type fit interface {
	// reset takes the design as it now is. If warm, the response is the last one,
	// and the fit may start where the last ended.
	reset(response *Variable, warm bool)
	// lend lets another fit of the family, on fewer samples, start from this one.
	lend(other fit, firth bool)
	// test tests a further variable, which it may leave in the design. Effect need
	// only have the sign of the last coefficient.
	test(x *Variable, firth bool, matters Matters) Result
	// testGiven tests some of the design's own columns, or reports false if that
	// needs a fit without them. A Wald statistic of at least enough may stand in.
	testGiven(columns span, firth bool, enough float64) (Result, bool)
	// describe returns those fields of a Null.
	describe() (residuals, weights [][]float64, separated bool)
	// estimate passes each coefficient that it can estimate to found, with its
	// column of the design and of the response.
	estimate(firth bool, found func(column, class int, c Coefficient)) (penalised bool)
}

// Coefficient is an estimate, with its standard error from the inverse of the
// Fisher information. One that the data cannot determine, such as that of a
// collinear column, is 0 with an infinite error.
type Coefficient struct{ Value, StandardError float64 }

// Coefficients returns those of each given variable in the model that Condition
// set: column by column, and within a column one for each of the response's. They
// are slopes, logarithms of hazard ratios, or logarithms of odds ratios against the
// first level; if no sample in use has that, against the last that occurs.
//
// A discrete or Cox fit has Firth's penalty if firth is set, or if it separates.
func (m *Model) Coefficients(firth bool) (given [][]Coefficient, penalised bool) {
	classes, slots := len(m.response.Columns), make([][]Coefficient, m.design.columns())
	if m.response.Censored {
		classes = 1
	}
	next := 1 // the design's column, past the intercept
	for i, v := range m.design.given {
		given = append(given, slices.Repeat([]Coefficient{{0, math.Inf(1)}}, len(v.Columns)*classes))
		for c, column := range v.Columns {
			if next < m.ends[i] && &m.design.x[next][0] == &column[0] {
				slots[next], next = given[i][c*classes:], next+1
			}
		}
	}
	return given, m.fit.estimate(firth, func(column, class int, c Coefficient) {
		if column > 0 {
			slots[column][class] = c
		}
	})
}
