package glm

import "math"

// cholesky factorises a symmetric matrix in place, as a packed lower triangle.
// Most matrices here have under ten rows, and a fit factorises several in a
// microsecond, which is less than the call overhead of gonum's LAPACK.
type cholesky struct {
	size   int
	values []float64
}

// reset starts a matrix of zeros, below the rows of a known factor if that is
// not nil, and returns the first row that is left to fill.
func (c *cholesky) reset(size int, known *cholesky) (first int) {
	c.size, c.values = size, zeros(c.values, triangle(size, 0))
	if known == nil {
		return 0
	}
	copy(c.values, known.values)
	return known.size
}

func (c *cholesky) add(i, j int, value float64) {
	c.values[triangle(max(i, j), min(i, j))] += value
}

func (c *cholesky) row(i int) []float64 { return c.values[triangle(i, 0):][:i+1] }

// decompose factorises the rows from first on. It reports false if the matrix
// is singular to working precision.
func (c *cholesky) decompose(first int) bool {
	for i := first; i < c.size; i++ {
		row := c.row(i)
		c.forward(row[:i])
		pivot := row[i] - dot(row[:i], row)
		if !(pivot > 1e-13*row[i]) {
			return false
		}
		row[i] = math.Sqrt(pivot)
	}
	return true
}

// forward overwrites x with L⁻¹x, for the leading block of x's size.
func (c *cholesky) forward(x []float64) {
	for i := range x {
		row := c.row(i)
		x[i] = (x[i] - dot(x[:i], row)) / row[i]
	}
}

// backward overwrites x with L⁻ᵀx, for the leading block of x's size.
func (c *cholesky) backward(x []float64) {
	for i := len(x) - 1; i >= 0; i-- {
		row := c.row(i)
		solved := x[i] / row[i]
		x[i] = solved
		for j, entry := range row[:i] {
			x[j] -= entry * solved
		}
	}
}

func (c *cholesky) solve(x []float64) {
	c.forward(x)
	c.backward(x)
}

// halfLogDeterminant is that of the matrix, once decomposed.
func (c *cholesky) halfLogDeterminant() (sum float64) {
	for i := range c.size {
		sum += math.Log(c.row(i)[i])
	}
	return sum
}

// dot is for short, unpadded vectors, of which b may be the longer.
func dot(a, b []float64) float64 {
	var even, odd float64
	b = b[:len(a)]
	for ; len(a) > 1 && len(b) > 1; a, b = a[2:], b[2:] {
		even += a[0] * b[0]
		odd += a[1] * b[1]
	}
	if len(a) == 1 {
		even += a[0] * b[0]
	}
	return even + odd
}
