package glm

import (
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
)

const (
	// A Cox fit stops once twice its next gain is below a tolerance. It counts that
	// gain, so its error is about the tolerance to the power of 1.5.
	coxRough, coxFine, coxExact = 1e-2, 1e-6, 1e-18
	// coxFarStep is a change of some sample's log hazard that no fit near a maximum
	// asks for. One that still does, with nothing left to gain, diverges.
	coxFarStep = 0.2
	// coxLongestStep bounds such a change, and coxSteps their number.
	coxLongestStep, coxSteps = 5, 60
)

type cox struct{}

func (cox) String() string { return "cox" }
func (cox) newFit(d *design, rough bool) fit {
	f := &coxFit{design: d, tolerance: coxFine}
	if rough {
		f.tolerance = coxRough
	}
	return f
}

// coxFit is the model of proportional hazards, h(t) = h₀(t) exp(Xβ), with one h₀ for
// each stratum. It maximises the partial likelihood (Cox, 1972), with Efron's (1977)
// rule for ties. Where that has no maximum, it adds Firth's penalty (Heinze and
// Schemper, 2001).
type coxFit struct {
	design    *design
	tolerance float64
	response  *Variable
	riskSets
	// x holds, by rows, those of the design's columns that vary within risk sets
	// beyond the ones before, and columns their places in the design.
	x       [][]float64
	columns []int

	// The null fits are made when first needed.
	hasNull, diverges, hasPenalised bool
	null, work                      coxPoint
	nullMaximum                     float64
	plainBeta, penalisedBeta        []float64

	step, start, change []float64
	perRow              [3][]float64
	perEvent            [3][]float64
	described           [][]float64
}

// coxPoint is the model at one value of its coefficients.
type coxPoint struct {
	beta, gradient []float64
	risk           []float64 // exp(Xβ) by rows, up to a factor
	expected       []float64 // each row's number of events
	inverse        []float64 // of each event's sum of the risks
	means          [][]float64
	information    factor
	logLikelihood  float64
}

func (f *coxFit) reset(response *Variable, _ bool) {
	f.response, f.hasNull, f.hasPenalised = response, false, false
}

func (f *coxFit) lend(fit, bool) {}

func (f *coxFit) testGiven(span, bool, float64) (Result, bool) { return Result{}, false }

// weigh fills in all that follows from p's coefficients alone.
func (f *coxFit) weigh(p *coxPoint) {
	p.risk, p.expected, p.inverse = f.rowVector(p.risk), f.rowVector(p.expected), f.eventVector(p.inverse)
	p.logLikelihood, p.gradient, p.information.size = 0, p.gradient[:0], 0
	if f.events == 0 {
		return
	}
	if len(p.beta) > 0 {
		kernel.Combine(p.risk, p.beta, f.x[:len(p.beta)], 0)
	}
	kernel.AddScaled(p.risk, p.risk, -slices.Max(p.risk), f.live)
	p.logLikelihood = kernel.Dot(p.risk, f.died)
	kernel.Exp(p.risk, p.risk)
	f.sums(p.inverse, p.risk)
	p.logLikelihood -= sumOfLogs(p.inverse[:f.events])
	for event, sum := range p.inverse[:f.events] {
		p.inverse[event] = 1 / sum
	}
	f.spread(p.expected, p.inverse)
	kernel.Product(p.expected, p.expected, p.risk)
}

// mean sets dst to the mean of the rows' values in each event's risk set.
func (f *coxFit) mean(dst []float64, p *coxPoint, values []float64) {
	kernel.Product(f.perRow[0], values, p.risk)
	f.sums(dst, f.perRow[0])
	kernel.Product(dst, dst, p.inverse)
}

// share is the transpose of mean: it divides each event's value among the rows at risk.
func (f *coxFit) share(dst []float64, p *coxPoint, values []float64) {
	kernel.Product(f.perEvent[0], values, p.inverse)
	f.spread(dst, f.perEvent[0])
	kernel.Product(dst, dst, p.risk)
}

// extend adds the next column of x to p's gradient and information, which is the sum
// of the risk sets' covariances. It reports false if the column adds nothing.
func (f *coxFit) extend(p *coxPoint) bool {
	c := p.information.size
	if c == len(p.means) {
		p.means = append(p.means, nil)
	}
	p.means[c] = f.eventVector(p.means[c])
	f.mean(p.means[c], p, f.x[c])
	weighted, row := f.perRow[0], room(f.design.products, c+1)
	kernel.Product(weighted, p.expected, f.x[c])
	var squares float64
	for other := range row {
		squares = kernel.Dot(weighted, f.x[other])
		row[other] = squares - kernel.Dot(p.means[c], p.means[other])
	}
	f.design.products, p.gradient = row, append(p.gradient[:c], kernel.Dot(f.x[c], f.died)-kernel.Dot(f.x[c], p.expected))
	return p.information.extend(row, 1e-10*squares)
}

// evaluate moves p to its coefficients, and reports false if the information is singular there.
func (f *coxFit) evaluate(p *coxPoint) bool {
	f.weigh(p)
	for range p.beta {
		if !f.extend(p) {
			return false
		}
	}
	return true
}

// admit gives p, with a coefficient of zero, each of the design's columns from this one on.
func (f *coxFit) admit(p *coxPoint, from int) {
	for column := from; column < f.design.columns() && f.events > 0; column++ {
		c := len(p.beta)
		if c == len(f.x) {
			f.x = append(f.x, nil)
		}
		f.x[c] = f.rowVector(f.x[c])
		if f.gather(f.x[c], f.design.x[column]); f.extend(p) {
			p.beta, f.columns = append(p.beta, 0), append(f.columns[:c], column)
		}
	}
	p.gradient = p.gradient[:len(p.beta)]
}

// climb takes Newton's steps from a point that has been evaluated, which it changes
// only if that is f.work. It returns the maximum, whose place it leaves in f.step,
// or false if there is none. The held coefficients stay as they are.
func (f *coxFit) climb(p *coxPoint, firth bool, held span, tolerance float64) (maximum float64, exists bool) {
	objective := func(p *coxPoint) float64 {
		if firth {
			return p.logLikelihood + p.information.halfLogDeterminant()
		}
		return p.logLikelihood
	}
	for steps := 0; ; steps++ {
		reached := objective(p)
		if f.step = room(f.step, len(p.beta)); len(p.beta) == 0 {
			return reached, true
		}
		if firth {
			f.penalise(p)
		}
		copy(f.step, p.gradient)
		p.information.hold(held, nil)
		p.information.solve(f.step)
		kernel.Combine(f.change, f.step, f.x[:len(f.step)], 0)
		decrement, longest := dot(p.gradient, f.step), kernel.MaxAbs(f.change)
		f.start = append(f.start[:0], p.beta...)
		if near := firth || longest < coxFarStep; decrement < tolerance && near || decrement < coxFine && !near || steps == coxSteps {
			addScaled(f.step, 1, f.start)
			return reached + decrement/2, near
		}
		p = &f.work
		for scale := min(1, coxLongestStep/longest); ; scale /= 2 {
			p.beta = append(p.beta[:0], f.start...)
			if scale < 1e-6 {
				f.evaluate(p)
				copy(f.step, f.start)
				return reached, firth
			}
			// Rounding hides the last gains, which are still worth taking.
			if addScaled(p.beta, scale, f.step); f.evaluate(p) && objective(p) >= reached-1e-13*(1+math.Abs(reached)) {
				break
			}
		}
	}
}

// penalise makes p's gradient that of ℓ + ½ log det I. The penalty's part is half the
// risk sets' third moments, contracted with the inverse of the information.
func (f *coxFit) penalise(p *coxPoint) {
	residual, whitened := f.rowVector(nil), f.perRow[1]
	mean, moment := f.perEvent[1], f.eventVector(f.perEvent[2])
	for a := range p.beta {
		kernel.Combine(whitened, p.information.rows[a][:a+1], f.x[:a+1], 0)
		f.mean(mean, p, whitened)
		f.share(f.perRow[2], p, mean)
		kernel.Product(f.change, whitened, p.expected)
		kernel.AddScaled(f.change, f.change, -2, f.perRow[2])
		kernel.Product(f.change, f.change, whitened)
		kernel.AddScaled(residual, residual, 0.5, f.change)
		kernel.SubtractProducts(moment, moment, mean, mean)
		kernel.Product(whitened, whitened, whitened)
		f.mean(mean, p, whitened)
		kernel.AddScaled(moment, moment, 0.5, mean)
	}
	f.share(f.change, p, moment)
	kernel.AddScaled(residual, residual, -1, f.change)
	kernel.AddScaled(residual, residual, -1, p.expected)
	kernel.AddScaled(residual, residual, 1, f.died)
	for c := range p.beta {
		p.gradient[c] = kernel.Dot(f.x[c], residual)
	}
}

// at evaluates f.work at some coefficients, with zeros up to this number.
func (f *coxFit) at(beta []float64, count int) bool {
	f.work.beta = zeros(f.work.beta, count)
	copy(f.work.beta, beta)
	return f.evaluate(&f.work)
}

// fitNull must first be called before the design is extended. It leaves f.null at the
// maximum, which is the penalised one if the plain fit diverges.
func (f *coxFit) fitNull() {
	if f.hasNull {
		return
	}
	f.arrange(f.response, f.design.mask)
	f.change = f.rowVector(f.change)
	for i := range f.perRow {
		f.perRow[i], f.perEvent[i] = f.rowVector(f.perRow[i]), f.eventVector(f.perEvent[i])
	}
	f.null.beta = f.null.beta[:0]
	f.weigh(&f.null)
	f.admit(&f.null, 1)
	maximum, exists := f.climb(&f.null, false, span{}, f.tolerance)
	f.hasNull, f.diverges, f.nullMaximum = true, !exists, maximum
	f.plainBeta = append(f.plainBeta[:0], f.step...)
	if f.at(f.nullBeta(f.diverges), len(f.null.beta)) {
		f.null, f.work = f.work, f.null
	}
}

func (f *coxFit) nullBeta(firth bool) []float64 {
	if !firth {
		return f.plainBeta
	}
	if !f.hasPenalised {
		f.at(nil, len(f.plainBeta))
		f.climb(&f.work, true, span{}, f.tolerance)
		f.hasPenalised, f.penalisedBeta = true, append(f.penalisedBeta[:0], f.step...)
	}
	return f.penalisedBeta
}

func (f *coxFit) test(x *Variable, firth bool, _ Matters) Result {
	f.fitNull()
	null, from := &f.null, f.design.columns()
	given := len(null.beta)
	defer func() {
		null.beta, null.gradient, null.information.size = null.beta[:given], null.gradient[:given], given
	}()
	f.design.add(x)
	f.admit(null, from)
	tested := span{given, len(null.beta)}
	if tested.size() == 0 {
		return Result{}
	}
	if !firth && !f.diverges {
		if maximum, exists := f.climb(null, false, span{}, f.tolerance); exists {
			return chiSquaredResult(maximum-f.nullMaximum, tested.size(), f.step[tested.to-1], false)
		}
	}
	// Both fits carry the full model's penalty, as those of a discrete response do.
	if !f.at(f.nullBeta(true), tested.to) {
		return Result{DF: tested.size(), Firth: true}
	}
	restricted, _ := f.climb(&f.work, true, tested, f.tolerance/100)
	full, _ := f.climb(&f.work, true, span{}, f.tolerance/100)
	return chiSquaredResult(full-restricted, tested.size(), f.step[tested.to-1], true)
}

// describe gives the martingale residuals, weighted by the expected numbers of events.
func (f *coxFit) describe() (residuals, weights [][]float64, separated bool) {
	if f.fitNull(); f.events == 0 {
		return nil, nil, false
	}
	f.described = f.design.vectors(f.described, 2)
	clear(f.described[0])
	clear(f.described[1])
	for row, sample := range f.samples {
		f.described[0][sample], f.described[1][sample] = f.died[row]-f.null.expected[row], f.null.expected[row]
	}
	return f.described[:1], f.described[1:], f.diverges
}

// polish leaves f.work at the null model's maximum, to its last digits.
func (f *coxFit) polish(firth bool) (penalised, ok bool) {
	f.fitNull()
	if penalised = firth || f.diverges; !f.at(f.nullBeta(penalised), len(f.null.beta)) {
		return penalised, false
	}
	f.climb(&f.work, penalised, span{}, coxExact)
	return penalised, f.at(f.step, len(f.step))
}

func (f *coxFit) estimate(firth bool, found func(column, class int, c Coefficient)) bool {
	penalised, ok := f.polish(firth)
	for c := 0; ok && c < len(f.work.beta); c++ {
		found(f.columns[c], 0, Coefficient{f.work.beta[c], math.Sqrt(f.work.information.inverseDiagonal(c))})
	}
	return penalised
}
