package glm

import (
	"math"

	"github.com/plearn/plearn/internal/kernel"
)

// design is an orthonormal basis of a model's columns. Likelihood ratios,
// Firth's included, depend only on the span, and this basis keeps the fits
// well conditioned. An unused sample is zero in every vector.
type design struct {
	n, samples int
	everyone   []float64 // 1 for each of the n samples
	mask       []float64 // 1 for each sample in use
	zero       []float64
	basis      [][]float64
}

func (d *design) columns() int { return len(d.basis) }

func (d *design) truncate(columns int) { d.basis = d.basis[:columns] }

func (d *design) vectors(old [][]float64, count int) [][]float64 {
	return resize(old, count, len(d.mask))
}

func (d *design) reset() {
	if d.mask == nil {
		size := kernel.Padded(d.n)
		d.everyone, d.mask, d.zero = make([]float64, size), make([]float64, size), make([]float64, size)
		for sample := range d.n {
			d.everyone[sample] = 1
		}
	}
	if d.samples != d.n {
		copy(d.mask, d.everyone)
	}
	d.samples = d.n
}

func (d *design) exclude(samples []int32) {
	for _, sample := range samples {
		d.samples -= int(d.mask[sample])
		d.mask[sample] = 0
	}
}

// uses reports whether any of the samples is in use.
func (d *design) uses(samples []int32) bool {
	for _, sample := range samples {
		if d.mask[sample] != 0 {
			return true
		}
	}
	return false
}

func (d *design) addIntercept() {
	d.basis = d.vectors(d.basis, 1)
	d.scale(d.basis[0], 1/math.Sqrt(float64(max(d.samples, 1))), d.mask)
}

func (d *design) scale(dst []float64, factor float64, src []float64) {
	kernel.AddScaled(dst, d.zero, factor, src)
}

func (d *design) load(dst []float64, column []float32) {
	kernel.Widen(dst, column)
	if d.samples < d.n {
		kernel.Product(dst, dst, d.mask)
	}
}

// residualise sets dst to the part of the column outside the basis, and
// returns its sum of squares, or 0 if float32 rounding could account for it.
func (d *design) residualise(dst []float64, column []float32) float64 {
	d.load(dst, column)
	var noise float64
	for i, q := range d.basis {
		along := kernel.Dot(q, dst)
		kernel.AddScaled(dst, dst, -along, q)
		if i == 0 {
			noise += 1e-14 * along * along
		} else {
			noise += 1e-11 * along * along
		}
	}
	if squares := kernel.Dot(dst, dst); squares > noise {
		return squares
	}
	return 0
}

// add extends the basis by the variable, and returns how many vectors it gained.
func (d *design) add(v *Variable) int {
	before := d.columns()
	for _, column := range v.Columns {
		last := d.columns()
		grown := d.vectors(d.basis, last+1)
		d.basis = grown[:last]
		if squares := d.residualise(grown[last], column); squares > 0 && last < d.samples {
			d.scale(grown[last], 1/math.Sqrt(squares), grown[last])
			d.basis = grown
		}
	}
	return d.columns() - before
}
