package glm

import (
	"math"
	"slices"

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
	mask       []float64   // 1 for each sample in use
	masks      [][]float64 // the mask alone
	zero, one  []float64   // in the padding too
	loaded     []float64   // a column of the response, zero at unused samples
	given      []*Variable // whose columns come before a tested variable's
	x          [][]float32
	largest    []float64 // a bound on each column's magnitude
	gram       []float64 // the lower triangle of X'X
	factor     factor    // of gram

	// The rest is working memory.
	grams      kernel.Grams
	offered    [][]float32
	products   []float64
	gaps       [][]int32
	kept, ends []int
}

func (d *design) columns() int { return len(d.x) }

func (d *design) truncate(columns int) {
	d.x, d.largest, d.gram, d.factor.size = d.x[:columns], d.largest[:columns], d.gram[:triangle(columns, 0)], columns
}

func (d *design) vectors(old [][]float64, count int) [][]float64 {
	return resize(old, count, len(d.mask))
}

// reset puts all samples in use.
func (d *design) reset() {
	if d.mask == nil {
		size := kernel.Padded(d.n)
		d.ones, d.mask, d.one = make([]float32, size), make([]float64, size), slices.Repeat([]float64{1}, size)
		d.zero, d.loaded, d.masks = make([]float64, size), make([]float64, size), [][]float64{d.mask}
		for sample := range d.n {
			d.ones[sample] = 1
		}
	}
	if d.samples < d.n {
		kernel.Weigh(d.mask, d.one, d.ones)
	}
	d.samples = d.n
}

// exclude takes the listed samples out of use.
func (d *design) exclude(lists ...[]int32) {
	mask, listed := d.mask, 0
	for _, samples := range lists {
		for _, sample := range samples {
			mask[sample] = 0
		}
		listed += len(samples)
	}
	if listed > 0 {
		d.samples = int(kernel.Dot(mask, mask))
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

// restart leaves only the intercept.
func (d *design) restart() {
	d.truncate(0)
	d.x, d.largest, d.gram = append(d.x, d.ones), append(d.largest, 1), append(d.gram, float64(max(d.samples, 1)))
	d.factor.extend(d.gram, 0)
}

// noise is how much of a sum of squares of v's values rounding could account for.
func (d *design) noise(v *Variable, squares float64) float64 {
	return columnNoise*squares + offsetNoise*float64(d.samples)*v.offset*v.offset
}

// add adds the variables' columns, but for those that the earlier ones span. It
// returns the design's size after each variable, in memory that its next call reuses.
func (d *design) add(variables ...*Variable) (ends []int) {
	known := d.columns()
	d.offered, d.ends = append(d.offered[:0], d.x...), d.ends[:0]
	for _, v := range variables {
		d.offered = append(d.offered, v.Columns...)
	}
	d.products = room(d.products, triangle(len(d.offered), 0))
	d.grams.Rows(d.products, d.masks, d.offered, known)
	products, next := d.products, known
	d.kept = d.kept[:0]
	for _, v := range variables {
		for _, column := range v.Columns {
			row, squares := products[:known], products[next]
			for _, place := range d.kept {
				row = append(row, products[place])
			}
			if row = append(row, squares); d.columns() < d.samples && d.factor.extend(row, d.noise(v, squares)) {
				d.x, d.gram, d.kept = append(d.x, column), append(d.gram, row...), append(d.kept, next)
				d.largest = append(d.largest, math.Sqrt(squares))
			}
			products, next = products[next+1:], next+1
		}
		d.ends = append(d.ends, d.columns())
	}
	return d.ends
}
