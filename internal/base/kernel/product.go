package kernel

import (
	"sync"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
)

// MatrixOf copies vectors of n values into the rows of a Matrix.
func MatrixOf(vectors [][]float32, n int) *Matrix {
	m := NewMatrix(len(vectors), n)
	for i, vector := range vectors {
		copy(m.Row(i), vector[:n])
	}
	return m
}

// Vectors returns the rows, which share the matrix's memory.
func (m *Matrix) Vectors() [][]float32 {
	vectors := make([][]float32, m.Rows)
	for i := range vectors {
		vectors[i] = m.Row(i)
	}
	return vectors
}

// Transposed returns the matrix whose rows are the first n columns of m.
func (m *Matrix) Transposed(n int) *Matrix {
	const stripe = 16 // rows at a time: one cache line of each column
	t := NewMatrix(n, m.Rows)
	parallel.Ranges(n, func(from, to int) {
		for first := 0; first < m.Rows; first += stripe {
			some := m.values[first*m.Stride : min(first+stripe, m.Rows)*m.Stride]
			for c := from; c < to; c++ {
				row := t.Row(c)[first:][:len(some)/m.Stride]
				for i := range row {
					row[i] = some[i*m.Stride+c]
				}
			}
		}
	})
	return t
}

// Packed is a matrix B that is ready to multiply others.
type Packed struct {
	rows   int
	panels []Panel
}

// Packed returns a copy of the matrix for Products.
func (m *Matrix) Packed() Packed {
	b := Packed{m.Rows, make([]Panel, (m.Rows+PanelWidth-1)/PanelWidth)}
	for p := range b.panels {
		b.panels[p].Pack(m, p*PanelWidth, min(PanelWidth, m.Rows-p*PanelWidth))
	}
	return b
}

// Products returns AB', whose row i holds the dot products of a's row i with each
// row of b. Its bits do not depend on the number of processors.
func (b Packed) Products(a *Matrix) *Matrix {
	const rowsAtOnce = 16 * RowGroup
	out := NewMatrix(a.Rows, b.rows)
	parallel.Ranges(a.Rows, func(from, to int) {
		products := make([]Row, rowsAtOnce)
		for first := from; first < to; first += rowsAtOnce {
			b.into(out, first, products[:min(rowsAtOnce, to-first)], a, first)
		}
	})
	return out
}

// into fills as many rows of out as products has, from those of a.
func (b Packed) into(out *Matrix, firstOut int, products []Row, a *Matrix, first int) {
	for p := range b.panels {
		b.panels[p].Multiply(products, a, first)
		for i := range products {
			copy(out.Row(firstOut + i)[p*PanelWidth:], products[i][:])
		}
	}
}

// Products returns AB'.
func Products(a, b *Matrix) *Matrix { return b.Packed().Products(a) }

// Of is Products for vectors of n values, which it copies only a few at a time.
func (b Packed) Of(vectors [][]float32, n int) *Matrix {
	const rowsAtOnce = 8 * RowGroup
	out := NewMatrix(len(vectors), b.rows)
	parallel.Ranges(len(vectors), func(from, to int) {
		rows, products := NewMatrix(min(rowsAtOnce, to-from), n), make([]Row, rowsAtOnce)
		for first := from; first < to; first += rowsAtOnce {
			some := products[:min(rowsAtOnce, to-first)]
			for i := range some {
				copy(rows.Row(i), vectors[first+i][:n])
			}
			b.into(out, first, some, rows, 0)
			pages.Check()
		}
	})
	return out
}

// Mixtures returns, for each column of the weights, the sum of the vectors of n values times
// their weights in it. The weights have a row for each vector, and so many columns.
func Mixtures(weights *Matrix, count int, vectors [][]float32, n int) *Matrix {
	const vectorsAtOnce = 256
	type scratch struct {
		panel       Panel
		strip, sums []Row
	}
	out, all := NewMatrix(count, n), weights.Vectors()
	pool := sync.Pool{New: func() any {
		return &scratch{strip: make([]Row, min(len(vectors), vectorsAtOnce)), sums: make([]Row, count, count+RowGroup)}
	}}
	for first := 0; first < len(vectors); first += vectorsAtOnce {
		some := vectors[first:min(first+vectorsAtOnce, len(vectors))]
		pages.Check()
		own := MatrixOf(all[first:][:len(some)], count).Transposed(count)
		parallel.Ranges(n, func(from, to int) {
			s := pool.Get().(*scratch)
			defer pool.Put(s)
			panel, strip, sums := &s.panel, s.strip[:len(some)], s.sums
			// Each strip is done by the range that holds its first sample.
			for start := from + -from&(PanelWidth-1); start < to; start += PanelWidth {
				for i, vector := range some {
					copy(strip[i][:], vector[start:n])
				}
				panel.PackRows(strip)
				panel.Multiply(sums, own, 0)
				for k := range sums {
					row := out.Row(k)[start:min(start+PanelWidth, n)]
					for i := range row {
						row[i] += sums[k][i]
					}
				}
			}
		})
	}
	return out
}
