package glm

import (
	"math"

	"github.com/plearn/plearn/internal/base/kernel"
)

// table cross-tabulates a discrete response and a discrete predictor. The
// baselines are its last row and its last column.
type table struct {
	rows, columns int
	cells         []float64
	indicators    [][]float64
	counts        []float64
	sums          []float64
}

func (t *table) count(f *discreteFit, x *Variable) {
	t.indicators, t.counts = f.design.levels(t.indicators, t.counts, x)
	t.rows, t.columns = f.classes()+1, len(t.counts)+1
	t.cells = zeros(t.cells, t.rows*t.columns)
	last := t.cells[f.classes()*t.columns:]
	copy(last, t.counts)
	last[len(t.counts)] = float64(f.design.samples)
	for _, count := range t.counts {
		last[len(t.counts)] -= count
	}
	for a, y := range f.y {
		row, rest := t.cells[a*t.columns:][:t.columns], f.counts[a]
		for b, indicator := range t.indicators {
			row[b] = kernel.Dot(y, indicator)
			rest -= row[b]
		}
		row[len(t.counts)] = rest
		for b, cell := range row {
			last[b] -= cell
		}
	}
}

// test is the G test, which is the likelihood-ratio test with nothing given.
// There Firth's penalty amounts to adding a half to every cell.
func (t *table) test(firth bool) Result {
	t.sums = zeros(t.sums, t.rows+t.columns)
	rowSums, columnSums := t.sums[:t.rows], t.sums[t.rows:]
	var total, gain float64
	for i := range t.cells {
		if firth {
			t.cells[i] += 0.5
		}
		rowSums[i/t.columns] += t.cells[i]
		columnSums[i%t.columns] += t.cells[i]
		total += t.cells[i]
	}
	for i, cell := range t.cells {
		gain += cell * math.Log(cell*total/(rowSums[i/t.columns]*columnSums[i%t.columns]))
	}
	return chiSquaredResult(gain, (t.rows-1)*(t.columns-1), t.cells[0]*total-rowSums[0]*columnSums[0], firth)
}
