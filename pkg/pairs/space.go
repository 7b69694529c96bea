// Package pairs walks the p² pairs of variables without ever holding them: it
// cuts them into tiles, samples them, and screens them with matrix products
// for the few that deserve an exact test.
package pairs

import (
	"math"
	"math/bits"
	"sync"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/kernel"
)

// Range is the half-open interval [From, To).
type Range struct{ From, To int32 }

// Len returns the number of integers in the range.
func (r Range) Len() int { return int(r.To - r.From) }

// Space holds the variables as the screens see them: each as orthonormal
// float32 columns, with the intercept and covariates projected out, so that a
// dot product is a partial correlation. The columns lie in parts, each of which is
// asked for only once it is read.
type Space struct {
	samples   int
	effective float64 // the number of independent samples that they are worth
	free      float64 // residual degrees of freedom, given the covariates
	stride    int     // the padded length of a column
	partBits  int     // the logarithm of the variables in a part
	part      func(int) *Part
	coarse    *blocks.Table[kernel.Matrix] // each part, for the bulk products
	table     func() []float32             // as tabulate gives it, made once all is Set
	first     []int32                      // each variable's first column, then the total
	panels    []Range                      // of variables, each within one part
	xLogX     []float64                    // for every count of samples
	mask      *Mask
}

// NewSpace returns a Space of zeros, for variables of these numbers of columns, each at
// most kernel.PanelWidth. Screens are fastest if those of one column come first.
func NewSpace(samples, covariateColumns int, widths []int, mask *Mask) *Space {
	s := SpaceOf(samples, covariateColumns, widths, mask, nil)
	s.part = blocks.NewTable(s.Parts(), nil, s.NewPart).At
	return s
}

// SpaceOf is NewSpace for parts that the caller holds.
func SpaceOf(samples, covariateColumns int, widths []int, mask *Mask, part func(int) *Part) *Space {
	s := &Space{
		mask: mask, samples: samples, effective: float64(samples), free: float64(samples - 1 - covariateColumns), stride: kernel.Padded(samples),
		partBits: bits.TrailingZeros(uint(blocks.Columns(samples))), part: part, first: make([]int32, len(widths)+1), xLogX: make([]float64, samples+1),
	}
	for v, width := range widths {
		s.first[v+1] = s.first[v] + int32(width)
		last := len(s.panels) - 1
		if v&(1<<s.partBits-1) == 0 || s.first[v+1]-s.first[s.panels[last].From] > kernel.PanelWidth {
			s.panels = append(s.panels, Range{int32(v), int32(v)})
			last++
		}
		s.panels[last].To++
	}
	for x := 1; x <= samples; x++ {
		s.xLogX[x] = float64(x) * math.Log(float64(x))
	}
	s.coarse = blocks.NewStreamed(s.Parts(), func(part int) *kernel.Matrix { return kernel.Coarse(s.columnsOf(s.PartVariables(part)), samples) })
	s.table = sync.OnceValue(s.tabulate)
	return s
}

// Deflate makes estimates count the samples as so many independent ones.
func (s *Space) Deflate(effective float64) {
	s.free, s.effective = s.free-s.effective+effective, effective
}

// Set is that of the variable's Part.
func (s *Space) Set(v int32, residuals [][]float64) { s.partOf(v).Set(v, residuals) }

// SetPattern is that of the variable's Part.
func (s *Space) SetPattern(v int32, indicator []float32) { s.partOf(v).SetPattern(v, indicator) }

// Variables returns their number.
func (s *Space) Variables() int32 { return int32(len(s.first) - 1) }

// Columns returns the number of columns of all variables.
func (s *Space) Columns() int { return int(s.first[len(s.first)-1]) }

// Width returns a variable's number of columns.
func (s *Space) Width(v int32) int { return int(s.first[v+1] - s.first[v]) }

// Column returns one of a variable's columns, which the caller must not change.
func (s *Space) Column(v int32, c int) []float32 {
	part := s.partOf(v)
	return part.column(int(s.first[v]-part.start) + c)
}

// Own returns all of a variable's columns.
func (s *Space) Own(v int32) [][]float32 { return s.partOf(v).Own(v) }

// Correlation returns that of two variables' first columns.
func (s *Space) Correlation(a, b int32) float32 {
	if _, products := s.Tabled(a, 0); products != nil {
		return products[s.first[b]]
	}
	return kernel.Dot32(s.Column(a, 0), s.Column(b, 0))
}

func (s *Space) columnsOf(variables Range) [][]float32 {
	columns := make([][]float32, 0, s.columns(variables).Len())
	for v := variables.From; v < variables.To; v++ {
		for c := range s.Width(v) {
			columns = append(columns, s.Column(v, c))
		}
	}
	return columns
}

func (s *Space) columns(variables Range) Range {
	return Range{s.first[variables.From], s.first[variables.To]}
}

// coarseOf returns the matrix that has a variable, and its first row there.
func (s *Space) coarseOf(v int32) (coarse *kernel.Matrix, row int) {
	part := s.PartOf(v)
	return s.coarse.At(part), int(s.first[v] - s.first[s.PartVariables(part).From])
}

// appendCoarse appends a variable's rows of that matrix.
func (s *Space) appendCoarse(dst [][]float32, v int32) [][]float32 {
	coarse, row := s.coarseOf(v)
	for c := range s.Width(v) {
		dst = append(dst, coarse.Row(row+c))
	}
	return dst
}

// PanelTiles returns the number of tiles of a screen. It depends on the data alone.
func (s *Space) PanelTiles() int { return (len(s.panels) + s.panelsPerTile() - 1) / s.panelsPerTile() }

// Several panels share each pass over the rows, once there are tiles to spare. More do
// where the data are so large that the rows may have to come from a disk.
func (s *Space) panelsPerTile() int {
	const largeValues = 1 << 30
	if s.Columns()*s.samples > largeValues {
		return min(max(len(s.panels)/400, 4), 16)
	}
	return min(max(len(s.panels)/64, 1), 4)
}

func (s *Space) panelsOf(tile int) []Range {
	size := s.panelsPerTile()
	return s.panels[tile*size : min((tile+1)*size, len(s.panels))]
}

// TileVariables returns the variables of a screen's tile.
func (s *Space) TileVariables(tile int) Range {
	panels := s.panelsOf(tile)
	return Range{panels[0].From, panels[len(panels)-1].To}
}

// orthonormalise works in place, and leaves zeros for a dependent vector.
func orthonormalise(vectors [][]float64) {
	for i, vector := range vectors {
		before := kernel.Dot(vector, vector)
		for _, earlier := range vectors[:i] {
			kernel.AddScaled(vector, vector, -kernel.Dot(vector, earlier), earlier)
		}
		after := kernel.Dot(vector, vector)
		if !(after > 1e-10*before) {
			clear(vector)
			continue
		}
		kernel.Scale(vector, 1/math.Sqrt(after), vector)
	}
}
