package glm

import (
	"math"

	"github.com/plearn/plearn/internal/kernel"
)

// firthMemory is the working memory of a penalised fit.
type firthMemory struct {
	leverage, adjusted, along [][]float64
	unit                      []float64
}

// maximisePenalised moves the coefficients of the first so many columns to the
// maximum of ℓ + ½ log det I (Firth, 1993), where I is the information of all
// columns, and returns that maximum. It is finite even for separated data.
func (f *discreteFit) maximisePenalised(p *point, free int) float64 {
	s := &f.solver
	f.allocate(&s.trial)
	if !f.factorise(p, nil) {
		return math.Inf(-1)
	}
	objective := p.logLikelihood + s.factor.halfLogDeterminant()
	s.secant.forget()
	for range maxIterations {
		f.score(f.adjustedResiduals(p), free)
		s.secantStep()
		if decrement := dot(s.gradient, s.step); decrement < 1e-9 {
			return objective + decrement/2
		}
		improves := func() bool {
			if !f.factorise(&s.trial, nil) {
				return false
			}
			reached := s.trial.logLikelihood + s.factor.halfLogDeterminant()
			better := reached >= objective
			objective = max(objective, reached)
			return better
		}
		if !f.advance(p, f.project(), improves) {
			break
		}
	}
	return objective
}

// adjustedResiduals returns the residuals whose score is the gradient of the
// penalised likelihood. The solver's factor must be that of p.
func (f *discreteFit) adjustedResiduals(p *point) [][]float64 {
	m := &f.solver.firth
	f.leverages()
	m.adjusted = f.design.vectors(m.adjusted, f.classes())
	if f.classes() > 1 {
		f.adjustMultinomial(p)
		return m.adjusted
	}
	// y - μ + h(½ - μ), where h is the weight times the leverage.
	adjusted := m.adjusted[0]
	kernel.AddScaled(adjusted, p.residual[0], -0.5, f.sign[0])
	kernel.Product(adjusted, adjusted, p.weight[0])
	kernel.Product(adjusted, adjusted, m.leverage[0])
	kernel.AddScaled(adjusted, adjusted, 1, p.residual[0])
	return m.adjusted
}

// leverages computes each sample's covariance of its fitted linear predictors,
// x I⁻¹ xᵀ, from the rows of the inverse Cholesky factor.
func (f *discreteFit) leverages() {
	s, m, d := &f.solver, &f.solver.firth, f.design
	m.leverage = d.vectors(m.leverage, triangle(f.classes(), 0))
	m.along = d.vectors(m.along, f.classes())
	for _, leverage := range m.leverage {
		clear(leverage)
	}
	for i := range s.factor.size {
		m.unit = zeros(m.unit, i+1)
		m.unit[i] = 1
		s.factor.backward(m.unit)
		f.combine(m.along, m.unit)
		for a := range m.along {
			for b := range a + 1 {
				leverage := m.leverage[triangle(a, b)]
				kernel.Product(s.scratch[0], m.along[a], m.along[b])
				kernel.AddScaled(leverage, leverage, 1, s.scratch[0])
			}
		}
	}
}
