package average

import "github.com/plearn/plearn/internal/base/kernel"

// subsets regresses a variable on every set of its candidates at once. Each cell
// of the covariance matrix holds a value for every set of the candidates taken so
// far, and taking one more doubles that: the second half has it regressed out.
type subsets struct {
	starts, strides []int // of each column's cells, from the diagonal down
	cells           []float64
	scales, slopes  [1 << MaxCandidates]float64
	fits            [1 << MaxCandidates]float64
}

// deviances returns that of each set, in memory that the next call reuses. widths
// are the candidates' and then the variable's, and correlations are as in Family.
func (s *subsets) deviances(widths []uint8, correlations []float32, free float64) []float64 {
	candidates := len(widths) - 1
	s.fill(widths, correlations)
	column := 0
	for a, width := range widths[:candidates] {
		for c := range int(width) {
			s.eliminate(column, min(c, 1)<<a, 1<<a, 1<<a)
			column++
		}
	}
	fits := s.fits[:1<<candidates]
	for set := range fits {
		fits[set] = 1
	}
	for ; column < len(s.starts); column++ {
		for set, variance := range s.cells[s.starts[column]:][:len(fits)] {
			if !(variance > leastVariance) {
				variance = leastVariance
			}
			fits[set] *= variance
		}
		if column+1 < len(s.starts) {
			s.eliminate(column, 0, 0, len(fits))
		}
	}
	kernel.Logs(fits)
	for set := range fits {
		fits[set] *= -free
	}
	fits[0] = 0
	return fits
}

// fill gives each cell its value for the empty set.
func (s *subsets) fill(widths []uint8, correlations []float32) {
	s.starts, s.strides = s.starts[:0], s.strides[:0]
	for a, width := range widths {
		for range width {
			s.strides = append(s.strides, 1<<min(a+1, len(widths)-1))
		}
	}
	end := 0
	for column, stride := range s.strides {
		s.starts = append(s.starts, end)
		end += stride * (len(s.strides) - column)
	}
	s.cells = resized(s.cells, end)
	for i, start := range s.starts {
		s.cells[start] = 1
		for j, correlation := range correlations[below(i, 0):][:i] {
			s.cells[s.starts[j]+(i-j)*s.strides[j]] = float64(correlation)
		}
	}
}

// eliminate regresses a column out of those after it, for so many sets. It reads
// them from one place in each cell, and writes them to another or the same.
func (s *subsets) eliminate(column, from, to, sets int) {
	pivots, stride := s.cells[s.starts[column]+from:], s.strides[column]
	scales, slopes := s.scales[:sets], s.slopes[:sets]
	for set, variance := range pivots[:sets] {
		scales[set] = reciprocal(variance)
	}
	for j := column + 1; j < len(s.starts); j++ {
		pivots = pivots[stride:]
		for set, pivot := range pivots[:sets] {
			slopes[set] = pivot * scales[set]
		}
		cell := s.starts[j]
		for i := range len(s.starts) - j {
			dst, src, pivot := s.cells[cell+to:][:sets], s.cells[cell+from:][:sets], pivots[i*stride:][:sets]
			if cell += s.strides[j]; sets >= kernel.Block {
				kernel.SubtractProducts(dst, src, slopes, pivot)
				continue
			}
			for set, slope := range slopes {
				dst[set] = src[set] - slope*pivot[set]
			}
		}
	}
}
