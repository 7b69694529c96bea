package kernel

import "unsafe"

const (
	// PanelWidth is the number of vectors in a Panel.
	PanelWidth = 64
	// RowGroup is the number of rows that Multiply takes at a time.
	RowGroup = 6
	// maxDepth keeps the part of a panel in use inside the second-level cache.
	maxDepth = 512
)

// Row holds one value for each vector of a Panel.
type Row [PanelWidth]float32

// Add adds another row to this one.
func (r *Row) Add(other *Row) { active.sum32(r[:], r[:], other[:]) }

// Matrix holds vectors of one padded length as rows, followed by enough zero
// rows that any row can begin a RowGroup.
type Matrix struct {
	Rows, Stride int
	values       []float32
	coarse       bool // the rows are as coarse.go describes
}

// NewMatrix returns zero rows with room for n values each.
func NewMatrix(rows, n int) *Matrix {
	stride := Padded(n)
	return &Matrix{Rows: rows, Stride: stride, values: make([]float32, (rows+RowGroup-1)*stride)}
}

// Row returns row i, with its padding.
func (m *Matrix) Row(i int) []float32 {
	return m.values[i*m.Stride : (i+1)*m.Stride : (i+1)*m.Stride]
}

// Panel holds up to PanelWidth vectors, interleaved for Multiply.
type Panel struct {
	depth  int
	coarse bool
	values []float32
	starts []float32 // of a coarse panel's runs, interleaved like the values
}

// Pack fills the panel with count rows of m, from first on, and with zeros.
func (p *Panel) Pack(m *Matrix, first, count int) {
	p.depth, p.coarse = m.Stride, m.coarse
	p.values = append(p.values[:0], make([]float32, PanelWidth*p.depth)...)
	width, runs := active.strip, 0
	if m.coarse {
		runs = (p.depth - trailerWords) / runWords
	}
	p.starts = append(p.starts[:0], make([]float32, PanelWidth*runs)...)
	for column := range count {
		strip := words(p.values[column/width*width*p.depth+column%width:])
		row := words(m.Row(first + column))
		for run := range runs {
			words(p.starts)[column/width*width*runs+run*width+column%width] = runStart(row[run*runWords:][:runWords])
		}
		for k, word := range row {
			if k < runs*runWords {
				word = signed(word)
			}
			strip[k*width] = word
		}
	}
}

// PackRows fills the panel with the columns of these rows.
func (p *Panel) PackRows(rows []Row) {
	p.depth, p.coarse = Padded(len(rows)), false
	p.values = append(p.values[:0], make([]float32, PanelWidth*p.depth)...)
	width := active.strip
	for k := range rows {
		for column := 0; column < PanelWidth; column += width {
			copy(p.values[column*p.depth+k*width:], rows[k][column:column+width])
		}
	}
}

// Multiply sets out[i][c] to the dot product of row first+i of m with vector c
// of the panel. It also overwrites the rows past len(out) up to a multiple of
// RowGroup, for which out must have the capacity.
func (p *Panel) Multiply(out []Row, m *Matrix, first int) {
	if len(out) == 0 {
		return
	}
	if m.Stride != p.depth || m.coarse != p.coarse {
		panic("kernel: the matrix and the panel differ in length or precision")
	}
	groups := (len(out) + RowGroup - 1) / RowGroup
	out = out[:groups*RowGroup]
	flat := unsafe.Slice(&out[0][0], len(out)*PanelWidth)
	rows := m.values[first*m.Stride : (first+len(out))*m.Stride]
	width, length := active.strip, p.depth
	if p.coarse {
		length -= trailerWords
	}
	for k := 0; k < length; k += maxDepth {
		depth := min(maxDepth, length-k)
		finish := (k + depth) / length
		for row := 0; row < len(out); row += RowGroup {
			for column := 0; column < PanelWidth; column += width {
				strip := p.values[column*p.depth+k*width:][:depth*width]
				sums, group := flat[row*PanelWidth+column:], rows[row*m.Stride+k:]
				if p.coarse {
					starts := p.starts[(column*length+k*width)/runWords:]
					active.multiplyBytes(sums, group, m.Stride*4, strip, starts, k, finish)
				} else {
					active.multiplyStrip(sums, group, m.Stride*4, strip, k)
				}
			}
		}
	}
}

// Exceeds sets bit c of masks[i] if the square of gram[i][c] is above bounds[c].
func Exceeds(masks []uint64, gram []Row, bounds *Row) {
	if len(gram) > 0 {
		active.exceeds(masks[:len(gram)], gram, bounds)
	}
}
