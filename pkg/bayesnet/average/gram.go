package average

import (
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
)

// Columns holds each variable as orthonormal columns, so that their dot
// products are correlations.
type Columns interface {
	Width(v int32) int
	// Column is padded with zeros to a length that is a multiple of 32.
	Column(v int32, c int) []float32
	// Tabled returns a column's place among all, and its products with all if
	// those are known, or else nil.
	Tabled(v int32, c int) (place int, products []float32)
}

// leastVariance is what float32 columns can tell from none.
const leastVariance = 1e-5

// resized returns a list of this length, in the same memory if that has room.
func resized[T any](list []T, length int) []T { return slices.Grow(list[:0], length)[:length] }

// gram holds the products of a few variables' columns, as a lower triangle.
type gram struct {
	variables []int32
	starts    []int // each variable's first column, then their number
	products  []float32
	columns   [][]float32 // working memory
	places    []int       // likewise
}

func (g *gram) load(data Columns, variables []int32) {
	g.variables, g.starts = append(g.variables[:0], variables...), append(g.starts[:0], 0)
	g.products, g.columns, g.places = g.products[:0], g.columns[:0], g.places[:0]
	for i, v := range variables {
		g.starts = append(g.starts, g.starts[i]+data.Width(v))
		for c := range g.starts[i+1] - g.starts[i] {
			place, known := data.Tabled(v, c)
			if known != nil {
				g.places = append(g.places, place)
				for _, other := range g.places {
					g.products = append(g.products, known[other])
				}
				continue
			}
			column, row := data.Column(v, c), len(g.products)
			g.columns = append(g.columns, column)
			g.products = slices.Grow(g.products, len(g.columns))[:row+len(g.columns)]
			kernel.Cross32(g.products[row:], column, g.columns)
		}
	}
}

// columnsOf returns those of a loaded variable.
func (g *gram) columnsOf(v int32) (from, to int) {
	i := slices.Index(g.variables, v)
	return g.starts[i], g.starts[i+1]
}

func (g *gram) at(i, j int) float32 { return g.products[triangle(max(i, j), min(i, j))] }

// covariance is what is left of some variables' covariances once others are
// regressed out. Only the upper triangle is kept.
type covariance struct {
	starts        []int // each variable's first column, then their number
	columns       []int // in the gram
	left, scratch []float64
}

func (c *covariance) size() int { return len(c.columns) }

// pick starts from the products of the given variables, and then of the last.
func (c *covariance) pick(g *gram, given []int32, last ...int32) {
	c.starts, c.columns = append(c.starts[:0], 0), c.columns[:0]
	for _, list := range [2][]int32{given, last} {
		for _, v := range list {
			for column, end := g.columnsOf(v); column < end; column++ {
				c.columns = append(c.columns, column)
			}
			c.starts = append(c.starts, c.size())
		}
	}
	n := c.size()
	c.left = resized(c.left, n*n)
	for i, column := range c.columns {
		row := c.left[i*n+i:][:n-i]
		for j, other := range c.columns[i:] {
			row[j] = float64(g.at(column, other))
		}
	}
	for variable := range given {
		c.eliminate(c.left, variable)
	}
}

// eliminate regresses a variable out of those after it, and returns the
// determinant of its own covariance. dst may be c.left.
func (c *covariance) eliminate(dst []float64, variable int) (determinant float64) {
	determinant = 1
	n, src := c.size(), c.left
	for column := c.starts[variable]; column < c.starts[variable+1]; column, src = column+1, dst {
		pivot := src[column*n:][:n]
		scale := reciprocal(pivot[column])
		determinant *= max(pivot[column], leastVariance)
		for i := column + 1; i < n; i++ {
			rest := pivot[i:]
			slope, from, to := rest[0]*scale, src[i*n+i:][:len(rest)], dst[i*n+i:][:len(rest)]
			for j, product := range rest {
				to[j] = from[j] - slope*product
			}
		}
	}
	return determinant
}

// reciprocal is 0 for a column that the earlier ones span, which then explains nothing.
func reciprocal(variance float64) float64 {
	if variance > leastVariance {
		return 1 / variance
	}
	return 0
}

// gain returns Wilks's statistic for one sample of the last two variables, and
// the sign of their first columns' partial covariance.
func (c *covariance) gain() (gain float64, positive bool) {
	last := len(c.starts) - 2
	positive = c.left[c.starts[last-1]*c.size()+c.starts[last]] > 0
	c.scratch = resized(c.scratch, len(c.left))
	before := c.eliminate(c.scratch, last)
	c.eliminate(c.left, last-1)
	return max(math.Log(before/c.eliminate(c.scratch, last)), 0), positive
}
