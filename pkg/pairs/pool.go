package pairs

import (
	"math"
	"slices"

	"github.com/plearn/plearn/internal/kernel"
)

// Pool estimates one response's tests of a few candidates, given those of them
// that have been chosen. It is not safe for concurrent use.
type Pool struct {
	space      *Space
	candidates []int32
	columns    [][]float32 // of all candidates
	starts     []int       // of each candidate in columns
	left       []float32   // each column's variance, given the chosen
	along      []float32   // the Cholesky factor: for each chosen column, a value for every column
	pending    []int       // chosen columns that along does not have yet
	vectors    [][]float32
	products   []float32 // for each of the vectors, with every column
	sums       []float32
}

// cachedSamples is how many samples of a pool's columns fit the second-level cache.
const cachedSamples = 1024

// Reset starts with these candidates and none chosen.
func (p *Pool) Reset(space *Space, candidates []int32) {
	p.space, p.candidates = space, candidates
	p.columns, p.starts, p.left, p.along, p.pending = p.columns[:0], p.starts[:0], p.left[:0], p.along[:0], p.pending[:0]
	for _, v := range candidates {
		p.starts = append(p.starts, len(p.columns))
		for c := range space.Width(v) {
			p.columns, p.left = append(p.columns, space.Column(v, c)), append(p.left, 1)
		}
	}
}

// Choose conditions later estimates on one of the candidates.
func (p *Pool) Choose(v int32) {
	start := p.starts[slices.Index(p.candidates, v)]
	for c := range p.space.Width(v) {
		p.pending = append(p.pending, start+c)
	}
}

// Estimates appends to dst each candidate's estimated test, from the Residuals
// of the response's null model.
func (p *Pool) Estimates(dst []Estimate, response int32, residuals [][]float32) []Estimate {
	size := len(p.columns)
	if size == 0 {
		return dst
	}
	p.update(residuals)
	for i, v := range p.candidates {
		var share float32
		for c := p.starts[i]; c < p.starts[i]+p.space.Width(v); c++ {
			share += p.share(c, len(residuals))
		}
		e := p.space.estimate(share, len(p.along)/size, response, v, len(residuals))
		e.Explained = 1 - slices.Min(p.left[p.starts[i]:][:p.space.Width(v)])
		dst = append(dst, e)
	}
	return dst
}

// Deviances sets dst to the estimated deviances of further columns of unit
// length, given all the candidates, from one residual of a null model. Call
// Reset first.
func (p *Pool) Deviances(dst []float64, columns [][]float32, residual []float32) {
	for _, v := range p.candidates {
		p.Choose(v)
	}
	first := len(p.columns)
	for _, column := range columns {
		p.columns, p.left = append(p.columns, column), append(p.left, 1)
	}
	p.update([][]float32{residual})
	for c := range columns {
		dst[c] = -p.space.scale(len(p.along)/len(p.columns)) * math.Log(max(1-float64(p.share(first+c, 1)), 1e-9))
	}
}

// share sums a column's squared partial correlations with so many residuals.
func (p *Pool) share(c, residuals int) (share float32) {
	for r := range residuals {
		share += partialShare(p.products[r*len(p.columns)+c], 1, max(p.left[c], 1e-6))
	}
	return share
}

// update finds the residuals' products, and conditions on the pending columns.
func (p *Pool) update(residuals [][]float32) {
	size := len(p.columns)
	p.vectors = append(p.vectors[:0], residuals...)
	for _, chosen := range p.pending {
		p.vectors = append(p.vectors, p.columns[chosen])
	}
	p.multiply()
	for i, chosen := range p.pending {
		p.eliminate(chosen, p.products[(len(residuals)+i)*size:][:size])
	}
	p.pending = p.pending[:0]
}

// multiply finds the products of all the vectors in one pass over the columns,
// since reading those from memory is most of the cost.
func (p *Pool) multiply() {
	size, samples := len(p.columns), len(p.columns[0])
	p.products = append(p.products[:0], make([]float32, len(p.vectors)*size)...)
	p.sums = slices.Grow(p.sums[:0], 2*size)[:2*size]
	step := cachedSamples
	if len(p.vectors) <= 2 {
		step = samples
	}
	for from := 0; from < samples; from += step {
		to := min(from+step, samples)
		for first := 0; first < len(p.vectors); first += 2 {
			last := min(first+1, len(p.vectors)-1)
			kernel.Cross32Two(p.sums, p.vectors[first][from:to], p.vectors[last][from:to], p.columns, from)
			for i := first; i <= last; i++ {
				for c := range size {
					p.products[i*size+c] += p.sums[2*c+i-first]
				}
			}
		}
	}
}

// eliminate adds a column to the factor, from its products with all, which it overwrites.
func (p *Pool) eliminate(chosen int, products []float32) {
	if p.left[chosen] < 1e-5 {
		return
	}
	for earlier := range slices.Chunk(p.along, len(products)) {
		slope := earlier[chosen]
		for c, along := range earlier[:len(products)] {
			products[c] -= slope * along
		}
	}
	scale := float32(1 / math.Sqrt(float64(p.left[chosen])))
	for c, product := range products {
		products[c] = product * scale
		p.left[c] -= products[c] * products[c]
	}
	p.along = append(p.along, products...)
}
