package glm

import (
	"math"

	"github.com/plearn/plearn/internal/kernel"
	"github.com/plearn/plearn/internal/tails"
)

// discreteFit is the multinomial logit, log(μₐ/μ₀) = Xβₐ, of which the logistic
// model is the case of one class besides the baseline.
type discreteFit struct {
	design *design
	// y indicates the classes that occur, less one for the baseline.
	y      [][]float64
	counts []float64
	sign   [][]float64 // with one class: 2y - 1 in the samples in use
	// frequency weighs each sample, in a Regression alone.
	frequency []float64

	// The null fits are made when first needed.
	plain, penalised       point
	hasPlain, hasPenalised bool
	separated              bool
	plainFactor            cholesky // of the information at plain

	current point
	solver  solver
	table   table
}

// point is a model at one value of its coefficients. Coefficient a of column
// c is at c*classes + a, so that a null model's come first.
type point struct {
	beta          []float64
	eta, residual [][]float64 // for each class
	weight        [][]float64 // Cov(yₐ, y_b), for b ≤ a
	logLikelihood float64
	maximum       float64 // of the log-likelihood, once maximise has found it
}

// triangle returns the place of entry (a, b ≤ a) in a lower triangle.
func triangle(a, b int) int { return a*(a+1)/2 + b }

func (f *discreteFit) classes() int { return len(f.y) }

func (f *discreteFit) reset(response *Variable) {
	f.hasPlain, f.hasPenalised = false, false
	f.y, f.counts = f.design.levels(f.y, f.counts, response)
}

// levels loads the indicators of the levels that occur in the samples in use,
// less the baseline or, if that is absent, the last, and counts them.
func (d *design) levels(indicators [][]float64, counts []float64, v *Variable) ([][]float64, []float64) {
	indicators, counts = d.vectors(indicators, len(v.Columns)), counts[:0]
	baseline := float64(d.samples)
	for _, column := range v.Columns {
		next := indicators[len(counts)]
		d.load(next, column)
		if count := kernel.Dot(next, d.mask); count > 0 {
			counts = append(counts, count)
			baseline -= count
		}
	}
	if baseline == 0 && len(counts) > 0 {
		counts = counts[:len(counts)-1]
	}
	return indicators[:len(counts)], counts
}

func (f *discreteFit) allocate(p *point) {
	classes := f.classes()
	p.beta = zeros(p.beta, f.design.columns()*classes)
	p.eta = f.design.vectors(p.eta, classes)
	p.residual = f.design.vectors(p.residual, classes)
	p.weight = f.design.vectors(p.weight, triangle(classes, 0))
}

// extend sets p to a smaller model's fit, with zeros for the new coefficients.
func (f *discreteFit) extend(p, from *point) {
	f.allocate(p)
	copy(p.beta, from.beta)
	for a := range p.eta {
		copy(p.eta[a], from.eta[a])
		copy(p.residual[a], from.residual[a])
	}
	for i := range p.weight {
		copy(p.weight[i], from.weight[i])
	}
	p.logLikelihood = from.logLikelihood
}

// start sets p to the fit of an intercept alone.
func (f *discreteFit) start(p *point) {
	d := f.design
	f.allocate(p)
	baseline := float64(d.samples)
	for _, count := range f.counts {
		baseline -= count
	}
	for a, count := range f.counts {
		p.beta[a] = math.Log(count/baseline) * math.Sqrt(float64(d.samples))
		d.scale(p.eta[a], p.beta[a], d.basis[0])
	}
	if f.classes() == 1 {
		f.sign = d.vectors(f.sign, 1)
		d.scale(f.sign[0], -1, d.mask)
		kernel.AddScaled(f.sign[0], f.sign[0], 2, f.y[0])
	}
	f.evaluate(p)
}

// startingFactor returns the factor of the information at the start of the plain
// fit. All samples have the same weights there, and the basis is orthonormal.
func (f *discreteFit) startingFactor() *cholesky {
	classes, n := f.classes(), float64(f.design.samples)
	factor := &f.plainFactor
	factor.reset(f.design.columns()*classes, nil)
	for first := 0; first < factor.size; first += classes {
		for a, count := range f.counts {
			factor.add(first+a, first+a, count/n)
			for b, other := range f.counts[:a+1] {
				factor.add(first+a, first+b, -count*other/(n*n))
			}
		}
	}
	factor.decompose(0)
	return factor
}

// evaluate fills in what follows from p's linear predictors.
func (f *discreteFit) evaluate(p *point) {
	if f.classes() > 1 || f.frequency != nil {
		f.evaluateMultinomial(p)
		return
	}
	unused := len(p.eta[0]) - f.design.samples
	p.logLikelihood = kernel.Logistic(p.residual[0], p.weight[0], f.sign[0], p.eta[0]) + float64(unused)*math.Ln2
}

// null returns the null model's fit: by maximum likelihood, unless firth is set
// or it separates. It must first be called before the design is extended.
func (f *discreteFit) null(firth bool) (fit *point, penalised bool) {
	if !firth && !f.hasPlain {
		f.start(&f.plain)
		f.hasPlain = true
		// The second call computes the information afresh, for the tests to extend.
		f.separated = !f.maximise(&f.plain, f.startingFactor()) || !f.maximise(&f.plain, nil)
		f.plainFactor.reset(f.solver.factor.size, &f.solver.factor)
	}
	if !firth && !f.separated {
		return &f.plain, false
	}
	if !f.hasPenalised {
		f.start(&f.penalised)
		f.maximisePenalised(&f.penalised, f.design.columns())
		f.hasPenalised = true
	}
	return &f.penalised, true
}

func (f *discreteFit) describe() (residuals, weights [][]float64, separated bool) {
	if f.classes() == 0 {
		return nil, nil, false
	}
	fit, separated := f.null(false)
	f.current.weight = f.design.vectors(f.current.weight, f.classes())
	for a, weight := range f.current.weight {
		kernel.Product(weight, fit.weight[triangle(a, a)], f.design.mask)
	}
	return fit.residual, f.current.weight, separated
}

func (f *discreteFit) test(x *Variable, firth bool) Result {
	d := f.design
	if f.classes() == 0 {
		return Result{}
	}
	given := d.columns()
	if x.Discrete {
		f.table.count(f, x)
		firth = firth || f.table.hasEmptyCell()
		if given == 1 {
			return f.table.test(firth)
		}
	}
	null, firth := f.null(firth)
	added := d.add(x)
	if added == 0 || d.columns() >= d.samples {
		return Result{}
	}
	if !firth {
		f.extend(&f.current, null)
		if f.maximise(&f.current, &f.plainFactor) {
			return f.result(f.current.maximum-null.maximum, added, false)
		}
		d.truncate(given)
		null, _ = f.null(true)
		d.add(x)
	}
	// Both fits carry the full model's penalty, and the null's holds the new
	// coefficients at zero (Heinze and Schemper's penalised likelihood ratio).
	f.extend(&f.current, null)
	restricted := f.maximisePenalised(&f.current, given)
	return f.result(f.maximisePenalised(&f.current, d.columns())-restricted, added, true)
}

func (f *discreteFit) result(gain float64, added int, firth bool) Result {
	return chiSquaredResult(gain, added*f.classes(), f.current.beta[len(f.current.beta)-1], firth)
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
