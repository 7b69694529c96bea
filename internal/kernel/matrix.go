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

// Matrix holds vectors of one padded length as rows, followed by enough zero
// rows that any row can begin a RowGroup.
type Matrix struct {
	Rows, Stride int
	values       []float32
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
	values []float32
}

// Pack fills the panel with count rows of m, from first on, and with zeros.
func (p *Panel) Pack(m *Matrix, first, count int) {
	p.depth = m.Stride
	p.values = append(p.values[:0], make([]float32, PanelWidth*p.depth)...)
	width := active.strip
	for column := range count {
		strip := p.values[column/width*width*p.depth+column%width:]
		for k, value := range m.Row(first + column) {
			strip[k*width] = value
		}
	}
}

// PackRows fills the panel with the columns of these rows.
func (p *Panel) PackRows(rows []Row) {
	p.depth = Padded(len(rows))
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
	if m.Stride != p.depth {
		panic("kernel: the matrix and the panel differ in length")
	}
	groups := (len(out) + RowGroup - 1) / RowGroup
	out = out[:groups*RowGroup]
	flat := unsafe.Slice(&out[0][0], len(out)*PanelWidth)
	rows := m.values[first*m.Stride : (first+len(out))*m.Stride]
	width := active.strip
	for k := 0; k < p.depth; k += maxDepth {
		depth := min(maxDepth, p.depth-k)
		for row := 0; row < len(out); row += RowGroup {
			for column := 0; column < PanelWidth; column += width {
				strip := p.values[column*p.depth+k*width:][:depth*width]
				active.multiplyStrip(flat[row*PanelWidth+column:], rows[row*m.Stride+k:], m.Stride*4, strip, k)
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

// Regression turns some rows of a Gram matrix into the squared partial
// correlations of one response with every vector of a panel.
type Regression struct {
	// Rows are the k given vectors, then the response. They must be valid
	// indexes into the Gram matrix, for the assembly does not check them.
	Rows []int32
	// Weights is a lower triangle, row by row. Its first k rows combine the
	// given vectors into orthonormal ones; the last makes the response's
	// residual, of unit length.
	Weights []float32
	limits  [4]float32
}

// NewRegression returns a Regression that marks results above bound.
//
// Rounding could hide a vector that the given ones nearly span, so the result
// errs upward, and is huge for one that they do span.
func NewRegression(rows []int32, weights []float32, bound float32) Regression {
	k := len(rows)
	slack := 2e-5 * float32(k-1)
	return Regression{rows, weights[:k*(k+1)/2], [4]float32{1 - slack, 1e-20, 1e-12, bound}}
}

// Apply sets out to the squared partial correlations, for panel vectors of
// unit length, and returns a bit for each one above the bound.
func (r *Regression) Apply(out *Row, gram []Row) uint64 {
	return active.partial(out, gram, r.Rows, r.Weights, &r.limits)
}

// One is Apply for a single vector, whose dot products with the Regression's
// Rows are given in their order.
func (r *Regression) One(dots []float32) float32 {
	return partialOne(dots, r.Weights, &r.limits)
}
