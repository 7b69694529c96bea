package averaged

import (
	"math"
	"math/bits"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
)

// leastPerStratum is the fewest samples, on average, that leave a stratum anything to show.
const leastPerStratum = 10

// strata tests a pair within the combinations of some discrete variables' levels. The
// samples are summed once, into the cells of all those variables, and the strata of any
// two or three of them are unions of cells.
type strata struct {
	*adjust.View
	regression *glm.Model
	crossed    []*glm.Variable
	of         []int32 // each sample's cell, or -1 if it lacks an end of the pair
	cells      []cell
	codes      []float64 // each sample's
	numbers    []int32   // each code's place in cells, plus one, and zero between calls of divide
}

// cell holds a level of each crossed variable, or absent.
type cell [mostCrossed]int32

const absent = -1

// moments are sums over samples, for one column of each end.
type moments struct{ n, x, y, xx, yy, xy float64 }

func (m *moments) add(o moments) {
	m.n, m.x, m.y, m.xx, m.yy, m.xy = m.n+o.n, m.x+o.x, m.y+o.y, m.xx+o.xx, m.yy+o.yy, m.xy+o.xy
}

// explains reports whether some two or three of the variables leave the pair
// independent within their strata, though clearly dependent given their sum.
func (s *strata) explains(p pairs.Pair, crossed []int32) bool {
	const independent, dependent = 0.01, 1e-4
	if len(crossed) < 2 {
		return false
	}
	s.divide(p, crossed)
	plain := tabulate(s, s.Space.Own(p.A), s.Space.Own(p.B))
	for set := range uint(1) << len(crossed) {
		if size := bits.OnesCount(set); size < 2 || size > 3 {
			continue
		}
		given, stratumOf, count := s.merge(set)
		if count*leastPerStratum > s.Samples || withinStrata(plain, stratumOf, count, true) < math.Log(independent) {
			continue
		}
		if withinStrata(tabulate(s, s.residuals(p.A, given), s.residuals(p.B, given)), stratumOf, count, false) < math.Log(dependent) {
			return true
		}
	}
	return false
}

// divide finds the cells that occur. A cell's code has a digit for each variable:
// its level, or one past the last if that is absent.
func (s *strata) divide(p pairs.Pair, crossed []int32) {
	var indicators [][]float32
	var worth []float64 // of each indicator in the code
	s.crossed, s.cells = s.crossed[:0], s.cells[:0]
	clear(s.codes)
	place := 1
	for _, v := range crossed {
		variable := s.Factor(v)
		s.crossed, indicators = append(s.crossed, variable), append(indicators, variable.Columns...)
		for level := range variable.Columns {
			worth = append(worth, float64(place*(level+1)))
		}
		for _, sample := range variable.Missing {
			s.codes[sample] += float64(place * (len(variable.Columns) + 1))
		}
		place *= len(variable.Columns) + 2
	}
	kernel.Advance(s.codes, s.codes, worth, indicators)
	if len(s.numbers) < place {
		s.numbers = make([]int32, place)
	}
	var occurring []int
	for sample, code := range s.codes[:len(s.of)] {
		number := &s.numbers[int(code)]
		if *number == 0 {
			s.cells, occurring = append(s.cells, s.decode(int(code))), append(occurring, int(code))
			*number = int32(len(s.cells))
		}
		s.of[sample] = *number - 1
	}
	for _, code := range occurring {
		s.numbers[code] = 0
	}
	for _, sample := range slices.Concat(s.Adjusted(p.A).Missing, s.Adjusted(p.B).Missing) {
		s.of[sample] = -1
	}
}

func (s *strata) decode(code int) (c cell) {
	for i, v := range s.crossed {
		ways := len(v.Columns) + 2
		if c[i] = int32(code % ways); code%ways == ways-1 {
			c[i] = absent
		}
		code /= ways
	}
	return c
}

// merge returns a set's variables, each cell's stratum or absent, and the number of strata.
func (s *strata) merge(set uint) (given []*glm.Variable, stratumOf []int, count int) {
	stratumOf, count = make([]int, len(s.cells)), 1
	for i, v := range s.crossed {
		if set>>i&1 == 0 {
			continue
		}
		for c, levels := range s.cells {
			if levels[i] == absent || stratumOf[c] == absent {
				stratumOf[c] = absent
			} else {
				stratumOf[c] += int(levels[i]) * count
			}
		}
		given, count = append(given, v), count*(len(v.Columns)+1)
	}
	return given, stratumOf, count
}

// residuals returns a variable's columns less their fit on the sum of the given ones.
func (s *strata) residuals(v int32, given []*glm.Variable) (columns [][]float64) {
	for _, residual := range s.regression.Residualise(s.Adjusted(v), given...) {
		columns = append(columns, slices.Clone(residual))
	}
	return columns
}

// tabulate returns the moments in each cell, for each column of a with each of b.
func tabulate[T float32 | float64](s *strata, a, b [][]T) (tables [][]moments) {
	for _, xs := range a {
		for _, ys := range b {
			table := make([]moments, len(s.cells))
			for sample, c := range s.of {
				if x, y := float64(xs[sample]), float64(ys[sample]); c >= 0 {
					m := &table[c] // a call of add would build its argument in memory
					m.n, m.x, m.y, m.xx, m.yy, m.xy = m.n+1, m.x+x, m.y+y, m.xx+x*x, m.yy+y*y, m.xy+x*y
				}
			}
			tables = append(tables, table)
		}
	}
	return tables
}

// withinStrata returns the log p-value of the test of Cochran, Mantel and Haenszel, whose
// variance is that of each stratum, for the best table and with Bonferroni's correction.
// If centre is set, the columns first lose their means in each stratum.
func withinStrata(tables [][]moments, stratumOf []int, count int, centre bool) float64 {
	sums, best := make([]moments, count), 0.0
	for _, table := range tables {
		clear(sums)
		for c, stratum := range stratumOf {
			if stratum != absent {
				sums[stratum].add(table[c])
			}
		}
		var sum, variance float64
		for _, m := range sums {
			if centre && m.n > 0 {
				m.xx, m.yy, m.xy = m.xx-m.x*m.x/m.n, m.yy-m.y*m.y/m.n, m.xy-m.x*m.y/m.n
			}
			sum, variance = sum+m.xy, variance+m.xx*m.yy/max(m.n-1, 1)
		}
		best = max(best, sum*sum/max(variance, 1e-20))
	}
	return tails.ChiSquared(best, 1) + math.Log(float64(len(tables)))
}
