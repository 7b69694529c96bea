package average

import (
	"math"
	"slices"
)

// Check compares B's coefficients in the regression of A on its blanket: those that
// a network predicts, and the data's.
type Check struct {
	A, B int32
	// Families lists those of A's children and of A: each as its parents, and then the
	// complement of its child.
	Families []int32
}

// Agreement holds the sums of a regression through the origin, of the coefficients
// seen on those predicted, in units of standard errors.
type Agreement struct {
	Products, Squares float64
	Plain             bool // the pair and its children have one column each
}

func (a *Agreement) add(other Agreement) {
	a.Products, a.Squares = a.Products+other.Products, a.Squares+other.Squares
}

// Check runs one, and reads only the columns that it names. One whose blanket is too
// wide counts for nothing.
func (s *Scorer) Check(c Check) (result Agreement) {
	s.variables = s.variables[:0]
	columns := 0
	for _, member := range c.Families {
		if v := max(member, ^member); v != c.A && v != c.B && !slices.Contains(s.variables, v) {
			s.variables, columns = append(s.variables, v), columns+s.Columns.Width(v)
		}
	}
	if float64(columns) > min(widestCheck, s.Free/2) {
		return result
	}
	blanket := len(s.variables)
	s.variables = append(s.variables, c.A, c.B)
	s.gram.load(s.Columns, s.variables)
	own, size := s.Columns.Width(c.A), s.Columns.Width(c.A)+s.Columns.Width(c.B)
	precision := &s.precision
	precision.starts, precision.columns = append(precision.starts[:0], 0, own, size), resized(precision.columns, size)
	precision.left = resized(precision.left, size*size)
	clear(precision.left)
	result.Plain = size == 2
	for rest := c.Families; len(rest) > 0; {
		count := slices.IndexFunc(rest, func(member int32) bool { return member < 0 })
		parents, child := rest[:count], ^rest[count]
		s.addFamily(parents, child, c)
		result.Plain, rest = result.Plain && (s.Columns.Width(child) == 1 || !slices.Contains(parents, c.B)), rest[count+1:]
	}

	// With Ω the network's precision matrix and S the partial covariances seen, it predicts
	// the coefficients -Ωaa⁻¹ Ωab and residuals of precision Ωaa. So the products are
	// -tr(Ωab Sba), and the squares tr(Ωba Ωaa⁻¹ Ωab Sbb).
	seen := &s.covariance
	seen.pick(&s.gram, s.variables[:blanket], c.A, c.B)
	trace := func(from, to int) (sum float64) { // over these rows and B's columns
		for i := from; i < to; i++ {
			for j := own; j < size; j++ {
				low, high := min(i, j), max(i, j)
				sum += precision.left[low*size+high] * seen.left[(columns+low)*seen.size()+columns+high]
			}
		}
		return s.Free * sum
	}
	result.Products = -trace(0, own)
	clear(precision.left[own*size:])
	precision.eliminate(precision.left, 0) // which leaves -Ωba Ωaa⁻¹ Ωab
	result.Squares = -trace(own, size)
	return result
}

// addFamily adds what a child's regression on its parents gives to the
// precision of A's columns and then B's.
func (s *Scorer) addFamily(parents []int32, child int32, c Check) {
	g, size := &s.covariance, s.precision.size()
	g.pick(&s.gram, parents, child)
	g.eliminate(g.left, len(parents))
	first, _ := s.gram.columnsOf(c.A) // B's follow, and are the last
	n, left := g.size(), g.left
	g.scratch = resized(g.scratch, n+size)
	for column := g.starts[len(parents)]; column < n; column++ {
		// Back-substitution gives the weights that make this column's residual.
		clear(g.scratch)
		weights, ends := g.scratch[:column+1], g.scratch[n:]
		weights[column] = 1 / math.Sqrt(max(left[column*n+column], leastVariance))
		for i := column - 1; i >= 0; i-- {
			for j := i + 1; j <= column; j++ {
				weights[i] -= left[i*n+j] * weights[j]
			}
			weights[i] *= reciprocal(left[i*n+i])
		}
		for i, weight := range weights {
			if g.columns[i] >= first {
				ends[g.columns[i]-first] = weight
			}
		}
		for i := range size {
			for j := i; j < size; j++ {
				s.precision.left[i*size+j] += ends[i] * ends[j]
			}
		}
	}
}
