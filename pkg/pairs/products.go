package pairs

import (
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
)

const (
	// cachedSamples of cachedColumns fit the second-level cache.
	cachedSamples, cachedColumns = 1024, 128
	// cachedValues fit the first-level cache.
	cachedValues = 8192
	// mostTabled is the most columns whose products are all kept. Beyond it the
	// passes over all pairs outweigh what a table saves.
	mostTabled = 8192
)

// multiplier finds dot products in bulk, and keeps its working memory.
type multiplier struct{ sums []float32 }

// multiply sets dst[i*stride+c] to the product of vector i with column c. It
// passes over the columns once, since reading them from memory is most of the cost.
func (m *multiplier) multiply(dst []float32, stride int, vectors, columns [][]float32) {
	if len(vectors) == 1 {
		kernel.Cross32(dst, vectors[0], columns)
		return
	}
	for i := range vectors {
		clear(dst[i*stride:][:len(columns)])
	}
	samples := len(columns[0])
	group := cachedValues / min(samples, cachedSamples)
	m.sums = slices.Grow(m.sums[:0], 2*group)[:2*group]
	for from := 0; from < samples; from += cachedSamples {
		to := min(from+cachedSamples, samples)
		for start := 0; start < len(columns); start += group {
			some := columns[start:min(start+group, len(columns))]
			if len(columns) > cachedColumns {
				pages.Touch()
			}
			for first := 0; first < len(vectors); first += 2 {
				last := min(first+1, len(vectors)-1)
				kernel.Cross32Two(m.sums, vectors[first][from:to], vectors[last][from:to], some, from)
				for i := first; i <= last; i++ {
					for c := range some {
						dst[i*stride+start+c] += m.sums[2*c+i-first]
					}
				}
			}
		}
	}
}

// Tabulates reports whether a Space keeps the products of all its columns. It
// does where they take at most twice the memory of the columns, and the samples
// are so many that a look-up is far faster than a product.
func Tabulates(samples, columns int) bool {
	return columns <= min(2*samples, mostTabled) && samples >= cachedSamples
}

// tabulate returns those products, or nil.
func (s *Space) tabulate() []float32 {
	size := s.Columns()
	if !Tabulates(s.samples, size) {
		return nil
	}
	table, columns := pages.OwnedBy(s).Floats(size*size), s.columnsOf(Range{To: s.Variables()})
	parallel.Ranges(size, func(from, to int) {
		var m multiplier
		// Each block is done by the range that holds its first column.
		for first := from + -from&(cachedColumns-1); first < to; first += cachedColumns {
			end := min(first+cachedColumns, size)
			m.multiply(table[first*size+first:], size, columns[first:end], columns[first:])
			for i := end; i < size; i++ {
				for c := first; c < end; c++ {
					table[i*size+c] = table[c*size+i]
				}
				pages.Touch()
			}
		}
	})
	return table
}

// Tabled returns a column's place among all, and its products with all if those
// are kept, or else nil.
func (s *Space) Tabled(v int32, c int) (place int, products []float32) {
	place = int(s.first[v]) + c
	if table := s.table(); table != nil {
		products = table[place*s.Columns():][:s.Columns()]
	}
	return place, products
}
