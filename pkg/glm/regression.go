package glm

import (
	"math"

	"github.com/plearn/plearn/internal/base/kernel"
)

// Regression estimates coefficients from weighted rows, where a Model only
// tests. A column that the earlier ones explain gets zero. It reuses its
// memory, and is not safe for concurrent use.
type Regression struct {
	// The caller fills these after Reset. Columns must include the intercept's.
	Columns [][]float64
	// Responses has each row's share in each class but the first, for Logistic.
	Responses [][]float64
	Weights   []float64

	design     design
	discrete   discreteFit
	basis      [][]float64 // orthonormal, in the memory of the kept Columns
	kept       []int
	inBasis    []float64 // a lower triangle: each kept column in terms of the basis
	narrowed   [][]float32
	weightless []int32 // rows
}

// Reset makes room for at least so many rows, all zero.
func (r *Regression) Reset(rows, columns, responses int) {
	if size := kernel.Padded(rows); size > len(r.Weights) || 2*size < len(r.Weights) {
		*r = Regression{design: design{n: size}, Weights: make([]float64, size)}
		r.design.reset()
	}
	r.Columns, r.Responses = r.design.vectors(r.Columns, columns), r.design.vectors(r.Responses, responses)
	for _, vectors := range [][][]float64{r.Columns, r.Responses, {r.Weights}} {
		for _, vector := range vectors {
			clear(vector)
		}
	}
}

// Logistic returns the coefficients of each class but the first, one class
// after another. ok is false if the likelihood has no maximum. It overwrites
// the rows.
func (r *Regression) Logistic() (coefficients []float64, ok bool) {
	d, f := &r.design, &r.discrete
	d.reset()
	r.weightless = r.weightless[:0]
	for i, weight := range r.Weights {
		if !(weight > 0) {
			r.weightless = append(r.weightless, int32(i))
		}
	}
	d.exclude(r.weightless)
	r.orthonormalise()
	r.designOnBasis()
	f.design, f.y, f.frequency = d, r.Responses, r.Weights
	for _, y := range f.y {
		kernel.Product(y, y, r.Weights)
	}
	f.solver.step = zeros(f.solver.step, f.unknowns())
	// A second search from the end of the first gives the coefficients their last digits.
	for range 2 {
		f.jump()
		if _, ok = f.maximise(span{}, goal{}); !ok {
			f.latest.set(d.x, f.solver.at.beta)
			break
		}
		copy(f.solver.step, f.latest.beta)
	}
	along := make([]float64, len(r.kept))
	for a := range f.y {
		for c := range along {
			along[c] = f.latest.beta[c*f.classes()+a]
		}
		coefficients = r.onColumns(coefficients, along)
	}
	return coefficients, ok
}

// weigh scales each sample's means, variances and share of the likelihood by its
// frequency, as its response already is. The sample's largest predictor is top,
// and the probability of that class is chance.
func (f *discreteFit) weigh(p *point, top, chance []float64) {
	p.logLikelihood = -kernel.Dot(top, f.frequency)
	// Neighbours mostly have one frequency, and so can share a logarithm.
	product, shared := 1.0, 0.0
	for sample, frequency := range f.frequency {
		if frequency > 0 {
			if frequency != shared || product < 1e-200 {
				p.logLikelihood, product, shared = p.logLikelihood+shared*math.Log(product), 1, frequency
			}
			product *= chance[sample]
		}
	}
	p.logLikelihood += shared * math.Log(product)
	for _, vectors := range [][][]float64{p.residual, p.weight} {
		for _, vector := range vectors {
			kernel.Product(vector, vector, f.frequency)
		}
	}
}

// orthonormalise turns the columns into the basis.
func (r *Regression) orthonormalise() {
	r.basis, r.kept, r.inBasis = r.basis[:0], r.kept[:0], zeros(r.inBasis, triangle(len(r.Columns), 0))
	for c, column := range r.Columns {
		row, whole := r.inBasis[triangle(len(r.kept), 0):], kernel.Dot(column, column)
		r.removeBasis(column, row)
		if squares := kernel.Dot(column, column); squares > 1e-11*whole {
			row[len(r.kept)] = math.Sqrt(squares)
			kernel.Scale(column, 1/math.Sqrt(squares), column)
			r.basis, r.kept = append(r.basis, column), append(r.kept, c)
		}
	}
}

// designOnBasis makes the design the basis, in float32.
func (r *Regression) designOnBasis() {
	d := &r.design
	d.largest = d.largest[:0]
	for c, vector := range r.basis {
		if c == len(r.narrowed) {
			r.narrowed = append(r.narrowed, make([]float32, len(vector)))
		}
		kernel.Narrow(r.narrowed[c], vector)
		d.largest = append(d.largest, 1)
	}
	d.x = r.narrowed[:len(r.basis)]
}

func (r *Regression) removeBasis(vector, along []float64) {
	for i, q := range r.basis {
		along[i] = kernel.Dot(q, vector)
		kernel.AddScaled(vector, vector, -along[i], q)
	}
}

// onColumns appends the coefficients that give the columns the same sum as
// along gives the basis.
func (r *Regression) onColumns(coefficients, along []float64) []float64 {
	for i := len(along) - 1; i >= 0; i-- {
		row := r.inBasis[triangle(i, 0):]
		along[i] /= row[i]
		addScaled(along[:i], -along[i], row)
	}
	start := len(coefficients)
	coefficients = append(coefficients, make([]float64, len(r.Columns))...)
	for i, c := range r.kept {
		coefficients[start+c] = along[i]
	}
	return coefficients
}
