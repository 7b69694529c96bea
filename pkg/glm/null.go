package glm

import (
	"math"
	"slices"
)

// nullFit is a discrete response's fit on the given variables, from which its tests start.
type nullFit struct {
	made    bool
	regular bool // or else the data separate, or the information is singular
	point
	factor  factor // of the information at the point
	maximum float64
	top     []float64 // the coefficients at that maximum, which is a short step from the point
}

// null returns the null model's fit: by maximum likelihood, unless firth is set
// or it separates. It must first be called before the design is extended.
func (f *discreteFit) null(firth bool) (fit *nullFit, penalised bool) {
	if !firth && !f.plain.made {
		f.fitPlain()
	}
	if !firth && f.plain.regular {
		return &f.plain, false
	}
	if !f.penalised.made {
		f.fitPenalised()
	}
	return &f.penalised, true
}

func (f *discreteFit) fitPlain() {
	s, null := &f.solver, &f.plain
	if null.made, null.regular = true, false; slices.ContainsFunc(f.design.given, f.isSeparatedBy) {
		return
	}
	if !f.startAtGuess() {
		f.start()
	}
	// Tests extend the information and the gradient, which must be those of the last point.
	const maxRefits = 4 // two nearly always do
	for range maxRefits {
		null.maximum, null.regular = f.maximise(span{}, goal{})
		if s.at.gradient = append(s.at.gradient[:0], s.gradient...); !null.regular || s.drift == 0 {
			break
		}
		s.drift = math.Inf(1)
	}
	f.keep(null)
}

// isSeparatedBy reports whether the variable separates the response by itself, which a
// fit would take twenty steps to show. It leaves their table, if there is one.
func (f *discreteFit) isSeparatedBy(x *Variable) bool {
	if !x.Discrete {
		return false
	}
	f.table.count(f, x)
	return slices.Contains(f.table.cells, 0)
}

func (f *discreteFit) fitPenalised() {
	s, null := &f.solver, &f.penalised
	null.made, null.regular = true, f.startAtGuess() && f.factorise(&s.own, 0) || f.start()
	if null.regular {
		f.score(f.adjustedResiduals(), nil)
		null.maximum, _ = f.maximisePenalised(span{}, s.rough, goal{})
	}
	f.keep(null)
}

// keep moves the fit that has just ended out of the solver's reach.
func (f *discreteFit) keep(null *nullFit) {
	s := &f.solver
	null.point, *s.at = *s.at, null.point
	null.factor, s.own = s.own, null.factor
	null.top = append(null.top[:0], f.latest.beta...)
}

// start puts the solver at the fit of an intercept alone. All samples have the
// same weights there, so the information follows from X'X. It reports false if
// that is singular.
func (f *discreteFit) start() bool {
	d, s, classes := f.design, &f.solver, f.classes()
	n, baseline := float64(d.samples), float64(d.samples)
	for _, count := range f.counts {
		baseline -= count
	}
	s.step = zeros(s.step, classes)
	for a, count := range f.counts {
		s.step[a] = math.Log(count / baseline)
	}
	f.jump()

	s.information = room(s.information, triangle(f.unknowns(), 0))
	for i := range f.unknowns() {
		c, a := i/classes, i%classes
		row, share := s.information[triangle(i, 0):][:i+1], f.counts[a]/n
		for b, count := range f.counts {
			weight := -share * count / n
			if a == b {
				weight += share
			}
			for e, j := 0, b; j <= i; e, j = e+1, j+classes {
				row[j] = weight * d.gram[triangle(c, e)]
			}
		}
	}
	s.use(&s.own, 0)
	return s.decompose(f.unknowns())
}

// startAtGuess reports false if there is none, or it is no better than an intercept.
func (f *discreteFit) startAtGuess() bool {
	s, classes := &f.solver, f.classes()
	if len(f.guess.beta) != classes*len(f.guess.columns) || len(f.guess.beta) == 0 {
		return false
	}
	s.step = zeros(s.step, f.unknowns())
	for c, column := range f.design.x {
		if e := slices.IndexFunc(f.guess.columns, func(other []float32) bool { return &other[0] == &column[0] }); e >= 0 || c == 0 {
			copy(s.step[c*classes:][:classes], f.guess.beta[max(e, 0)*classes:])
		}
	}
	f.jump()
	n, baseline := float64(f.design.samples), float64(f.design.samples)
	var intercept float64
	for _, count := range f.counts {
		intercept, baseline = intercept+count*math.Log(count/n), baseline-count
	}
	return s.at.logLikelihood > intercept+baseline*math.Log(baseline/n)
}
