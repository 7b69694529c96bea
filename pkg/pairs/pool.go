package pairs

import (
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/pages"
)

// Pool estimates one response's tests of a few candidates, given those of them
// that have been chosen. It is not safe for concurrent use.
type Pool struct {
	space      *Space
	response   int32
	candidates []int32
	// columns are the candidates', then the response's.
	columns [][]float32
	places  []int       // of each column in the Space
	tabled  [][]float32 // each column's products, as Space.Tabled gives them
	starts  []int       // of each candidate, and then the response, in columns
	left    []float32   // each column's variance, given the chosen
	along   []float32   // the Cholesky factor: for each chosen column, a value for every column
	pending []int       // chosen columns that along does not have yet
	own     []float32   // the products of the response's columns, once they are needed

	multiplier
	glances  pages.Glances
	vectors  [][]float32
	products []float32 // for each of the vectors, with every column
}

// Reset starts with these candidates and none chosen.
func (p *Pool) Reset(space *Space, response int32, candidates []int32) {
	p.space, p.response, p.candidates = space, response, candidates
	p.columns, p.places, p.tabled, p.starts = p.columns[:0], p.places[:0], p.tabled[:0], p.starts[:0]
	p.left, p.along, p.pending, p.own = p.left[:0], p.along[:0], p.pending[:0], p.own[:0]
	p.glances.Reset()
	for _, v := range candidates {
		p.add(v)
	}
	p.add(response)
}

func (p *Pool) add(v int32) {
	p.starts = append(p.starts, len(p.columns))
	for c := range p.space.Width(v) {
		place, products := p.space.Tabled(v, c)
		column := p.space.Column(v, c)
		if products == nil {
			column = p.glances.Of(column)
		}
		p.columns, p.places, p.tabled, p.left = append(p.columns, column), append(p.places, place), append(p.tabled, products), append(p.left, 1)
	}
}

// Choose conditions later estimates on one of the candidates.
func (p *Pool) Choose(v int32) {
	start := p.starts[slices.Index(p.candidates, v)]
	for c := range p.space.Width(v) {
		p.pending = append(p.pending, start+c)
	}
}

// Marginals appends to dst each candidate's estimated test given none of the chosen.
func (p *Pool) Marginals(dst []Estimate) []Estimate {
	p.update(nil, true)
	return p.estimates(dst, p.own, false)
}

// Estimates appends to dst each candidate's estimated test, from the Residuals
// of the response's null model. They may be nil for least squares on its own columns.
func (p *Pool) Estimates(dst []Estimate, residuals [][]float32) []Estimate {
	size := len(p.columns)
	if p.update(residuals, residuals == nil); residuals != nil {
		return p.estimates(dst, p.products[:len(residuals)*size], true)
	}
	p.products = append(p.products[:0], p.own...)
	for c, first := 0, p.starts[len(p.candidates)]; first+c < size; c++ {
		p.partial(p.products[c*size:][:size], first+c)
	}
	return p.estimates(dst, p.products, true)
}

// estimates takes the products of each column with vectors of unit length.
func (p *Pool) estimates(dst []Estimate, products []float32, conditional bool) []Estimate {
	size, given := len(p.columns), 0
	if conditional {
		given = len(p.along) / size
	}
	for i, v := range p.candidates {
		share, least := float32(0), float32(1)
		for c := p.starts[i]; c < p.starts[i+1]; c++ {
			left := float32(1)
			if conditional {
				left = max(p.left[c], 1e-6)
			}
			for row := c; row < len(products); row += size {
				share += products[row] * products[row] / left
			}
			least = min(least, left)
		}
		e := p.space.estimate(share, given, p.response, v, len(products)/size)
		e.Explained = 1 - least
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
	clear(p.tabled) // which lack the further columns
	p.update([][]float32{residual}, false)
	for c := range columns {
		share := partialShare(p.products[first+c], 1, max(p.left[first+c], 1e-6))
		dst[c] = -p.space.scale(len(p.along)/len(p.columns)) * math.Log(max(1-float64(share), 1e-9))
	}
}

// Forward selects among the candidates by least squares: it adds the one that gains
// most, while that is more than the needed deviance and there are fewer than most.
func (p *Pool) Forward(space *Space, response int32, candidates []int32, needed float64, most int) (chosen []int32) {
	p.Reset(space, response, candidates)
	var estimates []Estimate
	for len(chosen) < most {
		const spanned = 0.999 // beyond which an estimate is rounding error
		best, root := -1, math.Sqrt(needed)
		estimates = p.Estimates(estimates[:0], nil)
		for i, e := range estimates {
			if e.Root > root && e.Explained < spanned {
				best, root = i, e.Root
			}
		}
		if best < 0 {
			break
		}
		p.Choose(candidates[best])
		chosen = append(chosen, candidates[best])
	}
	return chosen
}

// update finds the products of the residuals, and of the response's own columns
// if they are wanted, and conditions on the pending columns.
func (p *Pool) update(residuals [][]float32, wantsOwn bool) {
	size, chosen := len(p.columns), len(p.pending)
	if wantsOwn && len(p.own) == 0 {
		for c := p.starts[len(p.candidates)]; c < size; c++ {
			p.pending = append(p.pending, c)
		}
	}
	total := (len(residuals) + len(p.pending)) * size
	p.products, p.vectors = slices.Grow(p.products[:0], total)[:total], append(p.vectors[:0], residuals...)
	rows := p.products[len(residuals)*size:]
	for i, c := range p.pending {
		if p.tabled[c] == nil {
			p.vectors = append(p.vectors, p.columns[c])
			continue
		}
		for other, place := range p.places {
			rows[i*size+other] = p.tabled[c][place]
		}
	}
	if len(p.vectors) > 0 {
		p.multiply(p.products, size, p.vectors, p.columns)
	}
	p.own = append(p.own, rows[chosen*size:]...)
	for i, c := range p.pending[:chosen] {
		if row := rows[i*size:][:size]; p.left[c] >= 1e-5 {
			p.partial(row, c)
			for other, along := range row {
				p.left[other] -= along * along
			}
			p.along = append(p.along, row...)
		}
	}
	p.pending = p.pending[:0]
}

// partial turns the products of column c into those of its residual on the
// chosen columns, scaled to unit length.
func (p *Pool) partial(products []float32, c int) {
	for earlier := range slices.Chunk(p.along, len(products)) {
		slope := earlier[c]
		for other, along := range earlier[:len(products)] {
			products[other] -= slope * along
		}
	}
	scale := float32(1 / math.Sqrt(float64(max(p.left[c], 1e-6))))
	for other := range products {
		products[other] *= scale
	}
}
