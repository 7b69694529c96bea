package glm

import (
	"math"

	"github.com/plearn/plearn/internal/base/kernel"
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
	// shortStep is a change in the linear predictors so small that the maximum must exist:
	// the fitted means that it implies are all positive. Drift can halve a step's length.
	shortStep = 0.5
	// These bound the error of a deviance, in a Model and in a rough one.
	fineTolerance, roughTolerance = 2e-7, 0.1
)

// solver is the working memory of Newton's method.
type solver struct {
	rough     bool
	at, trial *point
	points    [2]point // at may also be a null fit, which stays as it is
	// factor is that of the Fisher information, as it was when the linear
	// predictors were up to drift away. It is own, or extends a null fit's.
	factor *factor
	own    factor
	drift  float64

	gradient, step []float64
	ofClass        []float64 // one class's part of either
	information    []float64 // its lower triangle
	byClasses      []float64 // it or its inverse, as a matrix for each two classes in the order of package kernel
	scratch        [][]float64
	firth          firthMemory
	secant         secantMemory
}

func (s *solver) tolerance() float64 {
	if s.rough {
		return roughTolerance
	}
	return fineTolerance
}

// maximise moves to within a short step of the maximum likelihood with some
// coefficients held where they are. There is no maximum if the data are separated.
//
// The information costs the square of the columns, so it is computed again only
// once the fit has drifted; secant steps make up the difference.
func (f *discreteFit) maximise(held span, g goal) (maximum float64, exists bool) {
	s := &f.solver
	s.secant.forget()
	previous := math.Inf(1)
	for range maxIterations {
		// Above -log 2 every sample is on its own side of the boundary.
		if s.at.logLikelihood > -math.Ln2 {
			break
		}
		if s.drift > maxDrift {
			if !f.factorise(&s.own, 0) {
				break
			}
			s.secant.forget()
		}
		s.factor.hold(held, nil)
		f.score(s.at.residual, s.at.gradient)
		s.secantStep()
		// The last step is not taken: its gain is known to more digits than are needed.
		decrement := dot(s.gradient, s.step)
		done := func(size float64) bool {
			return size*(1+s.drift/maxDrift) < shortStep && decrement*(s.drift+size) < s.tolerance()
		}
		size := f.sizeBound()
		if !done(size) {
			size = f.project()
		}
		if done(size) || g.outOfReach(s.at.logLikelihood, decrement, size) {
			return f.conclude(s.at.logLikelihood, decrement), true
		}
		// Long steps that gain nothing lead to infinity, each gaining 1/e of
		// the last. A far outlier makes steps long too, but they converge fast.
		if decrement < 1e-9 && decrement > previous/10 && s.drift == 0 {
			break
		}
		previous, s.drift = decrement, s.drift+size
		if least := s.at.logLikelihood - 1e-9; !f.advance(1, size, func() bool { return s.at.logLikelihood >= least }) {
			break
		}
	}
	return 0, false
}

// conclude notes where the solver's step leads, and returns the objective there.
func (f *discreteFit) conclude(objective, decrement float64) float64 {
	s := &f.solver
	f.latest.set(f.design.x, s.step)
	addScaled(f.latest.beta[:len(s.at.beta)], 1, s.at.beta)
	return objective + decrement/2
}

// advance takes a share of the projected step, halving that until accept approves of where it ends.
func (f *discreteFit) advance(length, size float64, accept func() bool) bool {
	s := &f.solver
	from := s.at
	if size > maxStep {
		length = min(length, (maxStep+largest(from.eta))/size)
	}
	for range maxHalvings {
		if length < 1 {
			for i := range s.step {
				s.step[i] *= length
			}
			f.project()
		}
		if f.arrive(); accept() {
			return true
		}
		s.at, length = from, 0.5
	}
	return false
}

// project sets the trial's linear predictors to where the step leads, and
// returns their largest change.
func (f *discreteFit) project() float64 { return f.projectFrom(f.solver.at.eta) }

// projectFrom starts at zero if eta is nil.
func (f *discreteFit) projectFrom(eta [][]float64) (size float64) {
	d, s, classes := f.design, &f.solver, f.classes()
	if s.trial = &s.points[0]; s.at == s.trial {
		s.trial = &s.points[1]
	}
	s.trial.eta = d.vectors(s.trial.eta, classes)
	for a, dst := range s.trial.eta {
		s.ofClass = s.ofClass[:0]
		for i := a; i < len(s.step); i += classes {
			s.ofClass = append(s.ofClass, s.step[i])
		}
		start := d.zero
		if eta != nil {
			start = eta[a]
		}
		size = max(size, kernel.Advance(dst, start, s.ofClass, d.x[:len(s.ofClass)]))
	}
	return size
}

// arrive makes the projected trial the present point.
func (f *discreteFit) arrive() {
	d, s := f.design, &f.solver
	p := s.trial
	p.beta = append(p.beta[:0], s.step...)
	if s.at != nil {
		addScaled(p.beta[:len(s.at.beta)], 1, s.at.beta)
	}
	p.residual, p.weight = d.vectors(p.residual, f.classes()), d.vectors(p.weight, triangle(f.classes(), 0))
	f.evaluate(p)
	s.at = p
}

// jump goes to the coefficients in the solver's step, which may leave out the last columns.
func (f *discreteFit) jump() {
	s := &f.solver
	s.at, s.drift = nil, math.Inf(1)
	f.projectFrom(nil)
	f.arrive()
}

// sizeBound is at least what project would return, and takes no pass over the samples.
func (f *discreteFit) sizeBound() (bound float64) {
	d, step, classes := f.design, f.solver.step, f.classes()
	for c := range d.x {
		var sum float64
		for _, value := range step[c*classes:][:classes] {
			sum += math.Abs(value)
		}
		bound += sum * d.largest[c]
	}
	return bound
}

// score sets the solver's gradient, of which the first part may be known.
func (f *discreteFit) score(residuals [][]float64, known []float64) {
	s, classes := &f.solver, f.classes()
	s.gradient = room(s.gradient, f.unknowns())
	first := copy(s.gradient, known)
	columns := f.design.x[first/classes:]
	s.ofClass = room(s.ofClass, 2*len(columns))
	for a := 0; a < classes; {
		together := min(classes-a, 2)
		if together == 2 {
			kernel.CrossTwo(s.ofClass, residuals[a], residuals[a+1], columns, 0)
		} else {
			kernel.Cross(s.ofClass, residuals[a], columns, 0)
		}
		for c := range columns {
			for b := range together {
				s.gradient[first+c*classes+a+b] = s.ofClass[c*together+b]
			}
		}
		a += together
	}
}

func largest(vectors [][]float64) (size float64) {
	for _, vector := range vectors {
		size = max(size, kernel.MaxAbs(vector))
	}
	return size
}
