package glm

import (
	"math"

	"github.com/plearn/plearn/internal/base/kernel"
)

// isRoughlyDone is stricter than a plain fit's rule, since the penalty's own curvature
// is unknown, and can make a plateau before a higher maximum.
func isRoughlyDone(decrement, size float64) bool { return decrement*(0.2+size) < roughTolerance/8 }

// firthMemory is the working memory of a penalised fit.
type firthMemory struct {
	leverage, adjusted, mean [][]float64
	inverse                  [][]float64 // one column's rows of the inverse information
	restricted               []float64   // the coefficients of a test's null model
}

// penalise readies maximisePenalised at the present point, where so many rows of the
// factor are known. It reports false if the information is singular there.
func (f *discreteFit) penalise(factor *factor, known int) bool {
	if !f.factorise(factor, known) {
		return false
	}
	f.score(f.adjustedResiduals(), nil)
	return true
}

// maximisePenalised moves to within a short step of the maximum of ℓ + ½ log det I
// (Firth, 1993) with some coefficients held where they are. That is finite even for
// separated data. It returns the maximum, and whether that has all its digits. The
// solver's factor and gradient must be those of the present point, and stay so.
func (f *discreteFit) maximisePenalised(held span, rough bool, g goal) (maximum float64, fine bool) {
	s := &f.solver
	objective := s.at.logLikelihood + s.factor.halfLogDeterminant()
	improves := func() bool {
		if !f.factorise(&s.own, 0) {
			return false
		}
		reached := s.at.logLikelihood + s.factor.halfLogDeterminant()
		better := reached >= objective
		objective = max(objective, reached)
		return better
	}
	s.secant.forget()
	for range maxIterations {
		s.factor.hold(held, nil)
		s.secantStep()
		decrement := dot(s.gradient, s.step)
		if decrement < fineTolerance/2 {
			return f.conclude(objective, decrement), true
		}
		size := f.project()
		if rough && isRoughlyDone(decrement, size) || g.outOfReach(objective, decrement, size) {
			return f.conclude(objective, decrement), false
		}
		if !f.advance(damping(size, s.at.eta), size, improves) {
			f.factorise(&s.own, 0) // as it did when the fit came here
			break
		}
		if f.score(f.adjustedResiduals(), nil); size > maxDrift { // such a step says little of the curvature here
			s.secant.forget()
		}
	}
	clear(s.step)
	return f.conclude(objective, 0), true
}

// damping returns the share of a step to try first. Where a rare class's mean must grow
// by a factor, Newton's method asks for that factor, and the answer is its logarithm.
func damping(size float64, eta [][]float64) float64 {
	if size <= 3 || 2*size < largest(eta) { // a fit near separation needs its long steps
		return 1
	}
	return max(math.Log1p(size), 2) / size
}

// adjustedResiduals returns the residuals whose score is the gradient of the
// penalised likelihood.
func (f *discreteFit) adjustedResiduals() [][]float64 {
	m, p := &f.solver.firth, f.solver.at
	f.leverages()
	m.adjusted = f.design.vectors(m.adjusted, f.classes())
	if f.classes() > 1 {
		f.adjustMultinomial(p)
		return m.adjusted
	}
	// y - μ + h(½ - μ), where h is the weight times the leverage.
	adjusted, h := m.adjusted[0], m.leverage[0]
	kernel.Product(h, h, p.weight[0])
	kernel.AddScaled(adjusted, f.sign[0], -2, p.residual[0])
	kernel.Product(adjusted, adjusted, h)
	kernel.AddScaled(adjusted, p.residual[0], -0.5, adjusted)
	return m.adjusted
}

// leverages computes each sample's covariance of its fitted linear predictors, x I⁻¹ xᵀ.
func (f *discreteFit) leverages() {
	s, m, d, classes := &f.solver, &f.solver.firth, f.design, f.classes()
	m.leverage = d.vectors(m.leverage, triangle(classes, 0))
	m.inverse, s.byClasses = resize(m.inverse, classes, 0), s.byClasses[:0]
	for c := range d.x {
		for a := range m.inverse {
			m.inverse[a] = room(m.inverse[a], (c+1)*classes)
			s.factor.inverseRow(m.inverse[a], c*classes+a)
		}
		for other := range c + 1 {
			for a, row := range m.inverse {
				for b, entry := range row[other*classes:][:a+1] {
					if other < c { // which also stands for its mirror image
						entry += m.inverse[b][other*classes+a]
					}
					s.byClasses = append(s.byClasses, entry)
				}
			}
		}
	}
	d.grams.QuadraticForms(m.leverage, s.byClasses, d.x)
}
