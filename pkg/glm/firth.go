package glm

import (
	"math"

	"github.com/plearn/plearn/internal/kernel"
)

// secantMemory is the number of past steps that correct the next.
const secantMemory = 5

// firthMemory is the working memory of a penalised fit.
type firthMemory struct {
	leverage, adjusted, along [][]float64
	unit, previous            []float64
	// The latest steps and the falls in the gradient that they caused.
	steps, falls [secantMemory][]float64
	remembered   int
}

// maximisePenalised moves the coefficients of the first so many columns to the
// maximum of ℓ + ½ log det I (Firth, 1993), where I is the information of all
// columns, and returns that maximum. It is finite even for separated data.
func (f *discreteFit) maximisePenalised(p *point, free int) float64 {
	s := &f.solver
	f.allocate(&s.trial)
	if !f.factorise(p) {
		return math.Inf(-1)
	}
	objective := p.logLikelihood + s.factor.halfLogDeterminant()
	s.firth.remembered = 0
	for iteration := range maxIterations {
		f.score(f.adjustedResiduals(p), free)
		if iteration > 0 {
			s.firth.remember(s.step, s.gradient)
		}
		s.firth.previous = append(s.firth.previous[:0], s.gradient...)
		s.secantStep()
		if decrement := dot(s.gradient, s.step); decrement < 1e-9 {
			return objective + decrement/2
		}
		improves := func() bool {
			if !f.factorise(&s.trial) {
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

func (m *firthMemory) remember(step, gradient []float64) {
	for i, g := range gradient {
		m.previous[i] -= g
	}
	if dot(step, m.previous) > 0 { // the penalty is not concave everywhere
		slot := m.remembered % secantMemory
		m.steps[slot] = append(m.steps[slot][:0], step...)
		m.falls[slot] = append(m.falls[slot][:0], m.previous...)
		m.remembered++
	}
}

// secantStep sets the step by limited-memory BFGS on top of the information.
// The information alone ignores the penalty's curvature, and then a separated
// fit takes hundreds of steps.
func (s *solver) secantStep() {
	m := &s.firth
	s.step = append(s.step[:0], s.gradient...)
	addScaled := func(scale float64, v []float64) {
		for i := range s.step {
			s.step[i] += scale * v[i]
		}
	}
	var shares [secantMemory]float64
	oldest := max(m.remembered-secantMemory, 0)
	for i := m.remembered - 1; i >= oldest; i-- {
		step, fall := m.steps[i%secantMemory], m.falls[i%secantMemory]
		shares[i-oldest] = dot(step, s.step) / dot(step, fall)
		addScaled(-shares[i-oldest], fall)
	}
	s.factor.solve(s.step)
	for i := oldest; i < m.remembered; i++ {
		step, fall := m.steps[i%secantMemory], m.falls[i%secantMemory]
		addScaled(shares[i-oldest]-dot(fall, s.step)/dot(step, fall), step)
	}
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
