package glm

import (
	"math"

	"github.com/plearn/plearn/internal/base/tails"
)

// test is the likelihood-ratio test of a further variable.
func (f *discreteFit) test(x *Variable, firth bool, matters Matters) Result {
	d, s := f.design, &f.solver
	if f.classes() == 0 {
		return Result{}
	}
	given := d.columns()
	if x.Discrete && given == 1 {
		return f.table.test(f.isSeparatedBy(x) || firth)
	}
	null, firth := f.null(firth || f.isSeparatedBy(x))
	if d.add(x); d.columns() == given || d.columns() >= d.samples {
		return Result{}
	}
	tested := span{given * f.classes(), f.unknowns()}
	g := goal{matters, tested.size(), null.maximum, x.Discrete}
	if !firth {
		if s.at = &null.point; f.factorise(&null.factor, tested.from) {
			if maximum, exists := f.maximise(span{}, g); exists {
				return chiSquaredResult(maximum-null.maximum, tested.size(), f.latest.beta[tested.to-1], false)
			}
		}
		d.truncate(given)
		null, _ = f.null(true)
		d.add(x)
	}
	return f.testPenalised(null, tested, g)
}

// testPenalised is Heinze and Schemper's penalised likelihood ratio, from the null
// model's fit. Both of its fits carry the full model's penalty, and the restricted
// one holds the tested coefficients at zero.
func (f *discreteFit) testPenalised(null *nullFit, tested span, g goal) Result {
	s := &f.solver
	if s.at = &null.point; !null.regular || !f.penalise(&null.factor, tested.from) {
		return Result{DF: tested.size(), Firth: true}
	}
	// The restricted fit gets its last digits only if the test turns out to matter.
	restricted, fine := f.maximisePenalised(tested, true, goal{})
	s.firth.restricted = append(s.firth.restricted[:0], f.latest.beta...)
	g.base = restricted
	full, finished := f.maximisePenalised(span{}, s.rough, g)
	direction := f.latest.beta[tested.to-1]
	if !s.rough && finished && !fine {
		copy(s.step, s.firth.restricted)
		if f.jump(); f.penalise(&s.own, 0) {
			restricted, _ = f.maximisePenalised(tested, false, goal{})
		}
	}
	return chiSquaredResult(full-restricted, tested.size(), direction, true)
}

// testGiven tests some of the null model's own columns, from its fit.
func (f *discreteFit) testGiven(columns span, firth bool, enough float64) (Result, bool) {
	if f.classes() == 0 {
		return Result{}, false
	}
	s, tested := &f.solver, span{columns.from * f.classes(), columns.to * f.classes()}
	full, firth := f.null(firth)
	if s.use(&full.factor, f.unknowns()); !full.regular {
		return Result{}, false
	}
	s.at, full.beta = &full.point, append(full.beta, make([]float64, f.unknowns()-len(full.beta))...)
	step, direction := s.factor.hold(tested, full.beta), full.top[tested.to-1]
	if wald := dot(step, step); wald >= enough {
		return chiSquaredResult(wald/2, tested.size(), direction, firth), true
	}
	s.step = room(s.step, f.unknowns())
	s.factor.unwhiten(s.step[:cap(s.step)], step)
	s.drift = f.project()
	f.arrive()
	var maximum float64
	var exists bool
	if !firth {
		maximum, exists = f.maximise(tested, goal{})
	} else if exists = f.penalise(&s.own, 0); exists {
		maximum, _ = f.maximisePenalised(tested, s.rough, goal{})
	}
	return chiSquaredResult(full.maximum-maximum, tested.size(), direction, firth), exists
}

func chiSquaredResult(gain float64, df int, direction float64, firth bool) Result {
	if df == 0 {
		return Result{}
	}
	statistic := 0.0
	if gain > 0 && !math.IsInf(gain, 1) {
		statistic = 2 * gain
	}
	return Result{Statistic: statistic, DF: df, LogP: tails.ChiSquared(statistic, df), Effect: direction, Firth: firth}
}
