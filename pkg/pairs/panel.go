package pairs

import (
	"math/bits"

	"github.com/plearn/plearn/internal/base/kernel"
)

// rowBlock is the number of rows multiplied at a time: their products stay in
// the first-level cache until they are read.
const rowBlock = 16 * kernel.RowGroup

// panel is the variables that the rows of a pass stream past.
type panel struct {
	kernel.Panel
	variables Range
	owners    [kernel.PanelWidth]int32 // the variable of each column
	places    [kernel.PanelWidth]Range // all the columns of each one's variable
	used      uint64                   // a bit for each column
	shut      []bool                   // as Mask.shut gives it
}

func (p *panel) pack(s *Space, variables Range) {
	columns := s.columns(variables)
	coarse, row := s.coarseOf(variables.From)
	p.Pack(coarse, row, columns.Len())
	p.variables, p.used, p.shut = variables, 1<<columns.Len()-1, s.mask.shut(variables)
	for v := variables.From; v < variables.To; v++ {
		place := s.place(variables, v)
		for c := place.From; c < place.To; c++ {
			p.owners[c], p.places[c] = v, place
		}
	}
}

// place returns v's columns among those of some variables.
func (s *Space) place(variables Range, v int32) Range {
	start := s.first[variables.From]
	return Range{s.first[v] - start, s.first[v+1] - start}
}

// marked yields each variable that has a column in the mask, with all its columns.
func (p *panel) marked(mask uint64) func(yield func(int32, Range) bool) {
	return func(yield func(int32, Range) bool) {
		for mask &= p.used; mask != 0; {
			c := bits.TrailingZeros64(mask)
			if mask &^= 1<<p.places[c].To - 1; !yield(p.owners[c], p.places[c]) {
				return
			}
		}
	}
}
