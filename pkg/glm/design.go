package glm

import (
	"math"

	"github.com/plearn/plearn/internal/base/kernel"
)

// What float32 rounding can leave of a column that the others span: this share
// of its sum of squares, and of that of the offset that it has lost.
const columnNoise, offsetNoise = 1e-11, 1e-14

// design is a model's independent columns, the intercept first, and the samples
// in use. The columns stay the float32 of their variables, which halves what a
// pass over them reads; all sums are float64.
type design struct {
	n, samples int
	ones       []float32
	mask       []float64 // 1 for each sample in use
	unused     []int32   // the padding, then the other samples, some more than once
	zero       []float64
	loaded     []float64   // the column last added or loaded, zero at unused samples
	row        []float64   // its products
	given      []*Variable // whose columns come before a tested variable's
	x          [][]float32
	largest    []float64 // a bound on each column's magnitude
	gram       []float64 // the lower triangle of X'X
	factor     factor    // of gram
}

func (d *design) columns() int { return len(d.x) }

func (d *design) truncate(columns int) {
	d.x, d.largest, d.gram, d.factor.size = d.x[:columns], d.largest[:columns], d.gram[:triangle(columns, 0)], columns
}

func (d *design) vectors(old [][]float64, count int) [][]float64 {
	return resize(old, count, len(d.mask))
}

func (d *design) reset() {
	if d.mask == nil {
		size := kernel.Padded(d.n)
		d.ones, d.mask = make([]float32, size), make([]float64, size)
		d.zero, d.loaded = make([]float64, size), make([]float64, size)
		for sample := range d.n {
			d.ones[sample], d.mask[sample] = 1, 1
		}
		for sample := d.n; sample < size; sample++ {
			d.unused = append(d.unused, int32(sample))
		}
	}
	padding := len(d.mask) - d.n
	for _, sample := range d.unused[padding:] {
		d.mask[sample] = 1
	}
	d.samples, d.unused = d.n, d.unused[:padding]
}

func (d *design) exclude(samples []int32) {
	var lost float64
	for _, sample := range samples {
		lost += d.mask[sample]
		d.mask[sample] = 0
	}
	d.samples, d.unused = d.samples-int(lost), append(d.unused, samples...)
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

// restart leaves only the intercept.
func (d *design) restart() {
	d.truncate(0)
	d.x, d.largest, d.gram = append(d.x, d.ones), append(d.largest, 1), append(d.gram, float64(max(d.samples, 1)))
	d.factor.extend(d.gram, 0)
}

// products loads a column of v, and returns in dst's memory its products with
// the design's columns and then with itself. noise is how much of that last sum
// rounding could account for.
func (d *design) products(dst []float64, v *Variable, c int) (products []float64, noise float64) {
	last := d.columns()
	kernel.Weigh(d.loaded, d.mask, v.Columns[c])
	products, d.x = room(dst, last+1), append(d.x, v.Columns[c])
	kernel.Cross(products, d.loaded, d.x, 0)
	d.x = d.x[:last]
	return products, columnNoise*products[last] + offsetNoise*float64(d.samples)*v.offset*v.offset
}

// addColumn adds a column of v, unless the others span it.
func (d *design) addColumn(v *Variable, c int) bool {
	products, noise := d.products(d.row, v, c)
	if d.row = products; d.columns() >= d.samples || !d.factor.extend(products, noise) {
		return false
	}
	d.largest = append(d.largest, math.Sqrt(products[d.columns()]))
	d.x, d.gram = append(d.x, v.Columns[c]), append(d.gram, products...)
	return true
}

// add adds the variable, and returns how many columns the design gained.
func (d *design) add(v *Variable) (added int) {
	for c := range v.Columns {
		if d.addColumn(v, c) {
			added++
		}
	}
	return added
}
