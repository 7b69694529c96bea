package kernel

import (
	"slices"
	"sync"
	"time"
)

// GramSeconds measures Multiply for some milliseconds on so many threads, and
// returns the time that the 2np² flops of X'X would take at that rate.
func GramSeconds(n, p, threads int) float64 { return gramSeconds(n, p, threads, MatrixOf) }

// CoarseGramSeconds is GramSeconds for Coarse vectors.
func CoarseGramSeconds(n, p, threads int) float64 { return gramSeconds(n, p, threads, Coarse) }

func gramSeconds(n, p, threads int, matrix func(vectors [][]float32, n int) *Matrix) float64 {
	const rows, repeats = 80 * RowGroup, 15
	depth := min(n, maxDepth)
	m := matrix(slices.Repeat([][]float32{slices.Repeat([]float32{1.0 / maxDepth}, Padded(depth))}, rows), depth)
	rates := make([]float64, threads)
	var group sync.WaitGroup
	for thread := range rates {
		group.Go(func() {
			var panel Panel
			panel.Pack(m, 0, PanelWidth)
			out, seconds := make([]Row, rows), make([]float64, repeats)
			for i := range seconds {
				start := time.Now()
				panel.Multiply(out, m, 0)
				seconds[i] = max(time.Since(start).Seconds(), 1e-6)
			}
			slices.Sort(seconds)
			rates[thread] = rows * PanelWidth * float64(depth) / seconds[repeats/2]
		})
	}
	group.Wait()
	var rate float64
	for _, r := range rates {
		rate += r
	}
	return float64(n) * float64(p) * float64(p) / rate
}
