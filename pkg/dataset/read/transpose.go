package read

import (
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/dataset"
)

// A rowSet is a matrix given by its rows, of which the short ones end in missing values.
type rowSet struct {
	rows  [][]float32
	width int
	arena *pages.Arena // that holds them
}

// columns returns the matrix's columns, in another arena.
func (m rowSet) columns(to *pages.Arena) [][]float32 {
	return to.Strips(m.width, len(m.rows), m.stripWidth(), m.turn)
}

// stripWidth returns how many columns to turn at once. Each strip takes a piece of every
// row, so it is wide if those lie in a file, and otherwise stays in the processor's cache.
func (m rowSet) stripWidth() int {
	const narrowest, widest, cached = 16, 4096, 1 << 20
	return min(max(int(max(pages.Working()/2, cached))/(4*max(len(m.rows), 1)), narrowest), widest)
}

// turn puts some columns one after another in a strip.
func (m rowSet) turn(from, to int, strip []float32) {
	var band [16][]float32 // a cache line of each column
	height, width := len(m.rows), to-from
	buffers := make([]float32, len(band)*width)
	for top := 0; top < height; top += len(band) {
		pieces := band[:min(len(band), height-top)]
		for i := range pieces {
			row := m.rows[top+i]
			pieces[i] = m.arena.Read(buffers[i*width:], row[min(from, len(row)):min(to, len(row))])
		}
		for j := range width {
			column := strip[j*height+top:][:len(pieces)]
			for i, piece := range pieces {
				if column[i] = nan; j < len(piece) {
					column[i] = piece[j]
				}
			}
		}
	}
}

// transpose swaps a numeric layer's samples and features.
func (y *layer) transpose() {
	before := rowSet{make([][]float32, len(y.features)), len(y.samples), y.arena.Detach()}
	defer before.arena.Free()
	samples, features := make([]string, len(y.features)), make([]feature, len(y.samples))
	for i := range y.features {
		samples[i], before.rows[i] = y.features[i].Name, y.features[i].Values
	}
	for j, values := range before.columns(y.arena) {
		features[j].Variable = dataset.Variable{Name: y.samples[j], Kind: dataset.Continuous, Values: values}
	}
	y.samples, y.features = samples, features
}
