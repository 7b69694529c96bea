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
}

// Reset starts with these candidates and none chosen.
func (p *Pool) Reset(space *Space, candidates []int32) {
	p.space, p.candidates = space, candidates
	p.columns, p.starts, p.left, p.along = p.columns[:0], p.starts[:0], p.left[:0], p.along[:0]
	for _, v := range candidates {
		p.starts = append(p.starts, len(p.columns))
		for c := range space.Width(v) {
			p.columns, p.left = append(p.columns, space.Column(v, c)), append(p.left, 1)
		}
	}
}

// Choose conditions later estimates on one of the candidates.
func (p *Pool) Choose(v int32) {
	start, size := p.starts[slices.Index(p.candidates, v)], len(p.columns)
	for chosen := start; chosen < start+p.space.Width(v); chosen++ {
		if p.left[chosen] < 1e-5 {
			continue
		}
		scale, earlier := float32(1/math.Sqrt(float64(p.left[chosen]))), len(p.along)
		for c, column := range p.columns {
			along := kernel.Dot32(column, p.columns[chosen])
			for row := 0; row < earlier; row += size {
				along -= p.along[row+c] * p.along[row+chosen]
			}
			along *= scale
			p.along = append(p.along, along)
			p.left[c] -= along * along
		}
	}
}

// Estimates appends to dst each candidate's estimated test, from the Residuals
// of the response's null model.
func (p *Pool) Estimates(dst []Estimate, response int32, residuals [][]float32) []Estimate {
	given := len(p.along) / max(len(p.columns), 1)
	for i, v := range p.candidates {
		var share float32
		for c := p.starts[i]; c < p.starts[i]+p.space.Width(v); c++ {
			for _, residual := range residuals {
				share += partialShare(kernel.Dot32(residual, p.columns[c]), 1, max(p.left[c], 1e-6))
			}
		}
		dst = append(dst, p.space.estimate(share, given, response, v, len(residuals)))
	}
	return dst
}
