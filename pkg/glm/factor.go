package glm

import (
	"math"

	"github.com/plearn/plearn/internal/base/kernel"
)

// factor holds M, the inverse of a symmetric matrix's Cholesky factor, so that
// the matrix's own inverse is MᵀM. It grows by a row at a time, and lowering
// size takes rows off again. Most matrices here have under ten rows, and a fit
// factorises several in a microsecond, which is less than the call overhead of
// gonum's LAPACK.
type factor struct {
	size          int
	rows, columns [][]float64 // M and its transpose, padded
	whitened      []float64
	// held is an orthonormal basis of the columns of M whose unknowns solve keeps at zero.
	held [][]float64
	// heldLast counts the last unknowns, if those are the held ones. They need no basis.
	heldLast int
}

// reserve makes room for one more row.
func (f *factor) reserve() {
	if f.size < len(f.rows) {
		return
	}
	room := kernel.Padded(f.size + 1)
	widen := func(old [][]float64) [][]float64 {
		vectors, memory := make([][]float64, room), make([]float64, room*room)
		for i := range vectors {
			vectors[i] = memory[i*room:][:room:room]
		}
		for i, vector := range old {
			copy(vectors[i], vector)
		}
		return vectors
	}
	f.rows, f.columns, f.whitened, f.held = widen(f.rows), widen(f.columns), make([]float64, room), nil
}

// extend adds a row of the matrix, up to its diagonal. It does not, and reports
// false, if the earlier rows leave no more than noise of that diagonal entry.
func (f *factor) extend(row []float64, noise float64) bool {
	f.reserve()
	i := f.size
	along := f.whiten(row[:i])
	pivot := row[i] - dot(along, along)
	if !(pivot > noise) {
		return false
	}
	scale, added := 1/math.Sqrt(pivot), f.rows[i]
	f.unwhiten(added, along)
	added[i] = -1
	for j, value := range added[:i+1] {
		added[j] = -scale * value
		f.columns[j][i] = added[j]
	}
	f.size++
	return true
}

// whiten returns Mx, for the leading block of x's size, in memory that its next call reuses.
func (f *factor) whiten(x []float64) []float64 {
	for from := 0; from < len(x); from += kernel.Block {
		kernel.Combine(f.whitened[from:][:kernel.Block], x, f.columns[:min(from+kernel.Block, len(x))], from)
	}
	return f.whitened[:len(x)]
}

// unwhiten sets the padded dst to Mᵀy, for the leading block of y's size.
func (f *factor) unwhiten(dst, y []float64) {
	for from := 0; from < len(y); from += kernel.Block {
		kernel.Combine(dst[from:][:kernel.Block], y[from:], f.rows[from:len(y)], from)
	}
}

// solve overwrites x, which must have its padding as spare capacity, with the
// inverse matrix times x. Unknowns that are held stay at zero.
func (f *factor) solve(x []float64) {
	y := f.whiten(x[:len(x)-f.heldLast])
	clear(x[len(y):])
	for _, direction := range f.held {
		addScaled(y, -dot(y, direction), direction)
	}
	f.unwhiten(x[:cap(x)], y)
}

// span is the unknowns, or columns, [from, to).
type span struct{ from, to int }

func (s span) size() int { return s.to - s.from }

// hold makes solve keep some unknowns at zero, until it is called again.
//
// If beta is not nil, it also returns the whitened form of the shortest step
// that takes those of beta to zero. Its squared length is Wald's statistic.
func (f *factor) hold(unknowns span, beta []float64) (step []float64) {
	if f.heldLast = 0; beta == nil && unknowns.to == f.size {
		f.held, f.heldLast = f.held[:0], unknowns.size()
		return nil
	}
	f.held, step = resize(f.held, unknowns.size(), len(f.whitened)), f.whitened[:f.size]
	clear(step)
	for i, direction := range f.held {
		column := f.columns[unknowns.from+i][:f.size]
		direction = append(direction[:0], column...)
		for _, earlier := range f.held[:i] {
			addScaled(direction, -dot(direction, earlier), earlier)
		}
		scale := 1 / math.Sqrt(dot(direction, direction))
		for j := range direction {
			direction[j] *= scale
		}
		if beta != nil {
			addScaled(step, -scale*(beta[unknowns.from+i]+dot(step, column)), direction)
		}
	}
	return step
}

// inverseRow fills dst, which must have its padding as spare capacity, with the
// start of row i of the inverse matrix.
func (f *factor) inverseRow(dst []float64, i int) {
	kernel.Combine(dst[:kernel.Padded(len(dst))], f.columns[i][i:], f.rows[i:f.size], 0)
}

// inverseDiagonal returns entry (i, i) of the inverse matrix.
func (f *factor) inverseDiagonal(i int) float64 { return dot(f.columns[i][i:f.size], f.columns[i][i:]) }

// halfLogDeterminant is that of the matrix.
func (f *factor) halfLogDeterminant() (sum float64) {
	product := 1.0
	for i, row := range f.rows[:f.size] {
		if product *= row[i]; product > 1e150 || product < 1e-150 {
			sum, product = sum-math.Log(product), 1
		}
	}
	return sum - math.Log(product)
}

// triangle returns the place of entry (a, b ≤ a) in a packed lower triangle.
func triangle(a, b int) int { return a*(a+1)/2 + b }
