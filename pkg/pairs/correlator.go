package pairs

import (
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/pages"
)

// bulkGain is how many pairs a panel multiplies in the time that one takes
// alone, when its column must come from memory.
const bulkGain = 40

// Correlator finds the correlations of one variable after another with lists of
// others. It is not safe for concurrent use.
type Correlator struct {
	Space *Space
	// Exact forbids the coarse products of a whole panel, which are faster where lists are long.
	Exact bool

	end     int32
	columns [][]float32
	glances pages.Glances
	packed  Range // the columns whose products with all are in gram
	panel   kernel.Panel
	gram    []kernel.Row
}

// Begin starts a run of variables, which stops before end.
func (c *Correlator) Begin(end int32) { c.end, c.packed = end, Range{} }

// Coarse reports whether the Correlations of v come from a panel, and may be off by kernel.CoarseError.
func (c *Correlator) Coarse(v int32) bool {
	return c.Space.first[v] >= c.packed.From && c.Space.first[v] < c.packed.To
}

// Correlations returns, in dst's memory, those of v's first column with the
// candidates'. The calls that follow are for the variables of the run after v.
func (c *Correlator) Correlations(dst []float32, v int32, candidates []Candidate) []float32 {
	s, column := c.Space, c.Space.first[v]
	dst = slices.Grow(dst[:0], len(candidates))[:len(candidates)]
	if _, products := s.Tabled(v, 0); products != nil {
		for i, candidate := range candidates {
			dst[i] = products[s.first[candidate.Variable]]
		}
		return dst
	}
	if !c.Coarse(v) {
		next := Range{column, min(column+kernel.PanelWidth, s.first[min(c.end, s.PartVariables(s.PartOf(v)).To)])}
		if c.Exact || bulkGain*len(candidates)*next.Len() < kernel.PanelWidth*s.Columns() {
			const atOnce = 16 // so that copies are still in the cache when they are read
			for from := 0; from < len(candidates); from += atOnce {
				c.columns = c.columns[:0]
				c.glances.Reset()
				for _, candidate := range candidates[from:min(from+atOnce, len(candidates))] {
					c.columns = append(c.columns, c.glances.Of(s.Column(candidate.Variable, 0)))
				}
				kernel.Cross32(dst[from:][:len(c.columns)], s.Column(v, 0), c.columns)
			}
			return dst
		}
		c.multiply(v, next)
	}
	for i, candidate := range candidates {
		dst[i] = c.gram[s.first[candidate.Variable]][column-c.packed.From]
	}
	return dst
}

// multiply takes columns that begin with those of v.
func (c *Correlator) multiply(v int32, columns Range) {
	s := c.Space
	c.packed, c.gram = columns, slices.Grow(c.gram[:0], s.Columns()+kernel.RowGroup)[:s.Columns()]
	own, row := s.coarseOf(v)
	c.panel.Pack(own, row, columns.Len())
	gram := c.gram
	for part := range s.Parts() {
		rows := s.coarse.At(part)
		for from := 0; from < rows.Rows; from += rowBlock {
			c.panel.Multiply(gram[from:min(from+rowBlock, rows.Rows)], rows, from)
		}
		gram = gram[rows.Rows:]
		pages.Check()
	}
}
