package glm

import (
	"math"

	"github.com/plearn/plearn/internal/base/kernel"
)

// logit is the name of a family that discreteFit serves.
type logit string

func (l logit) String() string { return string(l) }
func (logit) newFit(d *design, rough bool) fit {
	return &discreteFit{design: d, solver: solver{rough: rough}}
}

// discreteFit is the multinomial logit, log(μₐ/μ₀) = Xβₐ, of which the logistic
// model is the case of one class besides the baseline.
type discreteFit struct {
	design   *design
	response *Variable
	// y indicates the classes that occur, less one for the baseline.
	y      [][]float64
	counts []float64
	sign   [][]float64 // with one class: 2y - 1 in the samples in use
	// frequency weighs each sample, in a Regression alone.
	frequency []float64

	plain, penalised nullFit // made when first needed

	// guess, unless empty, is where the null fits start. latest is where
	// the last fit, of a null model or a test, ended.
	guess, latest coefficients

	solver    solver
	scorer    scorer
	table     table
	variances [][]float64
}

// point is a model at one value of its coefficients. Coefficient a of column
// c is at c*classes + a, so that a null model's come first.
type point struct {
	beta          []float64
	eta, residual [][]float64 // for each class
	weight        [][]float64 // Cov(yₐ, y_b), for b ≤ a
	gradient      []float64   // of the log-likelihood, kept only for a plain null fit
	logLikelihood float64
}

// coefficients is a fit that another model, of some of the same columns, can start from.
type coefficients struct {
	columns [][]float32
	beta    []float64
}

func (c *coefficients) set(columns [][]float32, beta []float64) {
	c.columns, c.beta = append(c.columns[:0], columns...), append(c.beta[:0], beta...)
}

func (f *discreteFit) classes() int { return len(f.y) }

func (f *discreteFit) unknowns() int { return f.design.columns() * f.classes() }

func (f *discreteFit) reset(response *Variable, warm bool) {
	f.response, f.plain.made, f.penalised.made, f.scorer.made = response, false, false, false
	if !warm {
		f.latest.set(nil, nil)
	}
	f.guess.set(f.latest.columns, f.latest.beta)
	d := f.design
	f.y, f.counts = d.levels(f.y, f.counts, response)
	if f.classes() == 1 {
		f.sign = d.vectors(f.sign, 1)
		kernel.AddScaled(f.sign[0], f.y[0], -1, d.mask)
		kernel.AddScaled(f.sign[0], f.sign[0], 1, f.y[0])
	}
}

func (f *discreteFit) lend(other fit, firth bool) {
	if f.classes() > 0 {
		if null, _ := f.null(firth); null.regular {
			other.(*discreteFit).guess.set(f.design.x, null.top)
		}
	}
}

// levels loads the indicators of the levels that occur in the samples in use,
// less the baseline or, if that is absent, the last, and counts them.
func (d *design) levels(indicators [][]float64, counts []float64, v *Variable) ([][]float64, []float64) {
	indicators, counts = d.vectors(indicators, len(v.Columns)), counts[:0]
	baseline := float64(d.samples)
	for _, column := range v.Columns {
		next := indicators[len(counts)]
		kernel.Weigh(next, d.mask, column)
		if count := kernel.Dot(next, next); count > 0 {
			counts = append(counts, count)
			baseline -= count
		}
	}
	if baseline == 0 && len(counts) > 0 {
		counts = counts[:len(counts)-1]
	}
	return indicators[:len(counts)], counts
}

// evaluate fills in what follows from p's linear predictors.
func (f *discreteFit) evaluate(p *point) {
	p.gradient = p.gradient[:0]
	if f.classes() > 1 || f.frequency != nil {
		f.evaluateMultinomial(p)
		return
	}
	unused := len(p.eta[0]) - f.design.samples
	p.logLikelihood = kernel.Logistic(p.residual[0], p.weight[0], f.sign[0], p.eta[0]) + float64(unused)*math.Ln2
}

func (f *discreteFit) describe() (residuals, weights [][]float64, separated bool) {
	if f.classes() == 0 {
		return nil, nil, false
	}
	fit, separated := f.null(false)
	f.variances = f.variances[:0]
	for a := range f.y {
		f.variances = append(f.variances, fit.weight[triangle(a, a)])
	}
	return fit.residual, f.variances, separated
}

// estimate goes on from the null fit by Fisher's scoring, for as long as that
// converges. A test needs only the likelihood, which has all its digits sooner.
func (f *discreteFit) estimate(firth bool, found func(column, class int, c Coefficient)) bool {
	if f.classes() == 0 {
		return false
	}
	d, s := f.design, &f.solver
	start, penalised := f.null(firth)
	s.step = zeros(s.step, f.unknowns())
	copy(s.step, start.beta)
	for previous := math.Inf(1); ; {
		if f.jump(); !f.factorise(&s.own, 0) {
			return penalised
		}
		residuals := s.at.residual
		if penalised {
			residuals = f.adjustedResiduals()
		}
		f.score(residuals, nil)
		copy(s.step, s.gradient)
		s.factor.hold(span{}, nil)
		s.factor.solve(s.step)
		decrement := dot(s.gradient, s.step)
		if !(decrement < 0.9*previous && decrement > 1e-20) {
			break
		}
		previous = decrement
		addScaled(s.step, 1, s.at.beta)
	}
	var occurring []int // the response's column of each class
	for c, column := range f.response.Columns {
		if kernel.Weigh(d.loaded, d.mask, column); kernel.MaxAbs(d.loaded) > 0 {
			occurring = append(occurring, c)
		}
	}
	for i, beta := range s.at.beta {
		found(i/f.classes(), occurring[i%f.classes()], Coefficient{beta, math.Sqrt(s.factor.inverseDiagonal(i))})
	}
	return penalised
}
