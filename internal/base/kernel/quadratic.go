package kernel

import (
	"math"
	"slices"
)

// The functions of this file take or give several symmetric matrices, with a row for
// each of some columns. Their lower triangles are packed row by row, and interleaved.

const (
	gramLanes, tileRows, tileColumns = 8, 4, 6
	formsAtOnce                      = 3
	// cachedSamples is how many samples of a dozen columns fit the first-level cache.
	cachedSamples = 512
)

// Grams is the working memory of its methods.
type Grams struct {
	weights [tileRows][]float64
	rows    [tileRows][]float32
	columns [tileColumns][]float32
	sums    [tileRows * tileColumns]float64
	widened []float64 // a block of each column
}

// Rows sets out to the matrices XᵀWX of each vector of weights, from the row first on.
// An entry's bits depend only on its own two columns and its weights.
func (g *Grams) Rows(out []float64, weights [][]float64, columns [][]float32, first int) {
	n, count := len(weights[0]), len(weights)
	checkColumns(weights, 0, n)
	checkColumns(columns, 0, n)
	clear(out[:count*(len(columns)*(len(columns)+1)-first*(first+1))/2])
	for from := 0; from < n; from += cachedSamples {
		var tile [tileRows]struct{ start, length int } // of each row in out
		size, start := 0, 0
		for row := first; row < len(columns); row, start = row+1, start+(row+1)*count {
			for matrix, vector := range weights {
				g.weights[size], g.rows[size] = vector, columns[row]
				tile[size].start, tile[size].length = start+matrix, row+1
				if size++; size < tileRows && (row+1 < len(columns) || matrix+1 < count) {
					continue
				}
				for left := 0; left <= row; left += tileColumns {
					g.multiply(size, columns[left:min(left+tileColumns, row+1)], from, min(cachedSamples, n-from))
					for i, r := range tile[:size] {
						for c := left; c < min(left+tileColumns, r.length); c++ {
							out[r.start+c*count] += g.sums[i*tileColumns+c-left]
						}
					}
				}
				size = 0
			}
		}
	}
}

// multiply fills the tile up to a shape that the kernel has: 1, 2 or 4 rows, and even columns.
func (g *Grams) multiply(rows int, columns [][]float32, from, samples int) {
	if rows == 3 {
		g.weights[3], g.rows[3], rows = g.weights[0], g.rows[0], 4
	}
	if len(columns)%2 == 1 {
		columns = append(append(g.columns[:0], columns...), columns[0])
	}
	active.gramTile(g.sums[:], g.weights[:rows], g.rows[:rows], columns, 4*from, samples)
}

// QuadraticForms sets each dst to the sum of every two columns' products, times the
// entries of its own triangle.
func (g *Grams) QuadraticForms(dst [][]float64, triangles []float64, columns [][]float32) {
	n, count := len(dst[0]), len(dst)
	checkColumns(dst, 0, n)
	checkColumns(columns, 0, n)
	_ = triangles[count*len(columns)*(len(columns)+1)/2-1]
	// Many long columns tend to share their sets of the cache, so they are read from a copy.
	const fewColumns = 10
	if g.widened = g.widened[:0]; len(columns) > fewColumns {
		g.widened = slices.Grow(g.widened, Block*len(columns))[:Block*len(columns)]
	}
	for first, forms := 0, formsAtOnce; first < count; first += forms {
		if count-first < formsAtOnce {
			forms = 1
		}
		active.quadraticForms(dst[first:first+forms], triangles[first:], g.widened, 8*count, columns, n)
	}
}

// These are the twins of the assembly. Offsets and strides are in bytes.

func gramTilePortable(out []float64, weights [][]float64, rows, columns [][]float32, offset, samples int) {
	for r, row := range rows {
		for c, column := range columns {
			var sums [gramLanes]float64
			for i := offset / 4; i < offset/4+samples; i++ {
				sums[i%gramLanes] = math.FMA(weights[r][i]*float64(row[i]), float64(column[i]), sums[i%gramLanes])
			}
			out[r*tileColumns+c] = fold(sums[:], plus)
		}
	}
}

func quadraticFormsPortable(dst [][]float64, coefficients, _ []float64, stride int, columns [][]float32, samples int) {
	for form, totals := range dst {
		for i := range samples {
			total, next := 0.0, form
			for c, own := range columns {
				var row float64
				for _, column := range columns[:c+1] {
					row, next = math.FMA(coefficients[next], float64(column[i]), row), next+stride/8
				}
				total = math.FMA(row, float64(own[i]), total)
			}
			totals[i] = total
		}
	}
}
