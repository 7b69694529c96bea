package glm

import (
	"math"

	"github.com/plearn/plearn/internal/kernel"
)

const (
	maxIterations = 200
	maxHalvings   = 20
	// maxStep bounds a step's change in a linear predictor, beyond the size
	// that it has already. Unbounded, one step can land where all weights
	// vanish, and the fit never recovers.
	maxStep = 5
	// maxDrift is how far linear predictors may move before the information is
	// computed again. Weights change by less than its exponential.
	maxDrift = 0.7
	// cachedSamples is how many samples of a dozen columns fit the first-level cache.
	cachedSamples = 384
)

// solver is the working memory of Newton's method.
type solver struct {
	factor         cholesky // of the Fisher information
	gradient, step []float64
	change         [][]float64 // the step's effect on each linear predictor
	scratch        [][]float64
	trial          point
	firth          firthMemory
	secant         secantMemory
}

// maximise moves p to within a short step of the maximum likelihood, and
// reports false if there is none because the data are separated. known, if not
// nil, is the factor of the information of the model that p extends.
//
// The information costs the square of the columns, so it is computed again only
// once the fit has drifted; secant steps make up the difference.
func (f *discreteFit) maximise(p *point, known *cholesky) bool {
	s := &f.solver
	f.allocate(&s.trial)
	previous, drift := math.Inf(1), math.Inf(1)
	for range maxIterations {
		// Above -log 2 every sample is on its own side of the boundary.
		if p.logLikelihood > -math.Ln2 {
			return false
		}
		if drift > maxDrift {
			if !f.factorise(p, known) {
				return false
			}
			known, drift = nil, 0
			s.secant.forget()
		}
		f.score(p.residual, f.design.columns())
		s.secantStep()
		decrement, size := dot(s.gradient, s.step), f.project()
		switch {
		case decrement < 1e-6 && decrement*drift < 1e-8 && size < 0.25:
			// A step this short proves that the maximum exists, and its gain is
			// known to far more digits than are needed.
			p.maximum = p.logLikelihood + decrement/2
			for i, step := range s.step {
				p.beta[i] += step
			}
			return true
		case decrement < 1e-9 && decrement > previous/10 && drift == 0:
			// Long steps that gain nothing lead to infinity, each gaining 1/e of
			// the last. A far outlier makes steps long too, but they converge fast.
			return false
		}
		previous, drift = decrement, drift+size
		if !f.advance(p, size, func() bool { return s.trial.logLikelihood >= p.logLikelihood-1e-9 }) {
			return false
		}
	}
	return false
}

// advance takes the solver's step, halving it until accept approves the trial.
func (f *discreteFit) advance(p *point, size float64, accept func() bool) bool {
	s := &f.solver
	length := 1.0
	if size > maxStep {
		length = min(1, (maxStep+largest(p.eta))/size)
	}
	for range maxHalvings {
		for a, change := range s.change {
			kernel.AddScaled(s.trial.eta[a], p.eta[a], length, change)
		}
		f.evaluate(&s.trial)
		if accept() {
			copy(s.trial.beta, p.beta)
			for i := range s.step {
				s.step[i] *= length
				s.trial.beta[i] += s.step[i]
			}
			*p, s.trial = s.trial, *p
			return true
		}
		length /= 2
	}
	return false
}

// factorise computes the Fisher information at p and its Cholesky factor, of
// which known, if not nil, is the leading block.
func (f *discreteFit) factorise(p *point, known *cholesky) bool {
	s, basis, classes := &f.solver, f.design.basis, f.classes()
	first := s.factor.reset(len(basis)*classes, known)
	s.scratch = f.design.vectors(s.scratch, 1)
	for from := 0; from < len(s.scratch[0]); from += cachedSamples {
		to := min(from+cachedSamples, len(s.scratch[0]))
		weighted := s.scratch[0][:to-from]
		for a := range classes {
			for b := range a + 1 {
				for c := first / classes; c < len(basis); c++ {
					kernel.Product(weighted, p.weight[triangle(a, b)][from:], basis[c][from:])
					for e, other := range basis[:c+1] {
						entry := kernel.Dot(weighted, other[from:])
						if s.factor.add(c*classes+a, e*classes+b, entry); a != b && c != e {
							s.factor.add(c*classes+b, e*classes+a, entry)
						}
					}
				}
			}
		}
	}
	return s.factor.decompose(first)
}

// score sets the solver's gradient, for the first so many columns.
func (f *discreteFit) score(residuals [][]float64, columns int) {
	s := &f.solver
	s.gradient = s.gradient[:0]
	for _, q := range f.design.basis[:columns] {
		for _, residual := range residuals {
			s.gradient = append(s.gradient, kernel.Dot(q, residual))
		}
	}
}

// project sets the solver's change from its step, and returns the largest.
func (f *discreteFit) project() float64 {
	s := &f.solver
	s.change = f.design.vectors(s.change, f.classes())
	f.combine(s.change, s.step)
	return largest(s.change)
}

// combine sets each class's vector to the basis times its coefficients.
func (f *discreteFit) combine(dst [][]float64, coefficients []float64) {
	for a, vector := range dst {
		sum := f.design.zero
		if a >= len(coefficients) {
			clear(vector)
		}
		for i, c := a, 0; i < len(coefficients); i, c = i+len(dst), c+1 {
			kernel.AddScaled(vector, sum, coefficients[i], f.design.basis[c])
			sum = vector
		}
	}
}

func largest(vectors [][]float64) (size float64) {
	for _, vector := range vectors {
		size = max(size, kernel.MaxAbs(vector))
	}
	return size
}
