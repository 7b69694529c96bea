package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plearn/plearn/internal/base/kernel"
)

// summing is the working memory of a table's counts and a linear node's products.
type summing struct {
	members    []member
	gaps       []gap
	entries    []int // of a table, for each row
	means      []float64
	indicators []float32
	columns    [][]float64
}

// member is a parent or the node itself.
type member struct {
	values         []float32
	states, column int
}

// gap is a column's values in a completion's rows.
type gap struct {
	column int
	rows   []float32
}

func (e *estimator) members(v int32) []member {
	members, column := e.summing.members[:0], 1
	for _, parent := range e.model.Nodes[v].Parents {
		members = append(members, member{e.data.Columns[parent], e.model.States(parent), column})
		column += e.model.Predictors(parent)
	}
	e.summing.members = append(members, member{e.data.Columns[v], e.model.States(v), column})
	return e.summing.members
}

// sum sets the sums of the weighted samples. A table's are its counts. A linear node's are the
// products of its intercept, its parents' columns and itself, as a lower triangle.
func (e *estimator) sum(v int32, tabular bool) {
	s := &e.summing
	if e.sums = e.sums[:0]; tabular {
		e.sums, s.entries = append(e.sums, make([]float64, e.model.Rows(v)*e.model.States(v))...), append(s.entries[:0], make([]int, len(e.weights))...)
		for _, m := range e.members(v) {
			for sample, state := range m.values {
				s.entries[sample] = s.entries[sample]*m.states + int(orZero(state))
			}
		}
		for sample, entry := range s.entries {
			e.sums[entry] += e.weights[sample]
		}
	} else if e.model.States(v) == 0 {
		r := e.rows(v, 0)
		s.columns = append(append(s.columns[:0], r.Columns...), r.Responses...)
		for i, column := range s.columns {
			kernel.Product(column, column, r.Weights) // which are 0 or 1
			for _, other := range s.columns[:i+1] {
				e.sums = append(e.sums, kernel.Dot(column, other))
			}
		}
	}
}

// completeCounts adds a table's completions to its sums.
func (e *estimator) completeCounts(v int32) {
	members, s := e.members(v), &e.summing
	for _, c := range e.gaps.Of(v) {
		rest, known, stride := e.gaps.Entries(c), 0, len(e.sums)
		weights := rest[:c.Rows]
		s.gaps = s.gaps[:0]
		for _, m := range members {
			state := m.values[c.Sample]
			if stride /= m.states; isMissing(state) {
				rest = rest[c.Rows:]
				s.gaps = append(s.gaps, gap{stride, rest[:c.Rows]})
			} else {
				known += stride * int(state)
			}
		}
		for row, weight := range weights {
			entry := known
			for _, g := range s.gaps {
				entry += g.column * int(g.rows[row])
			}
			e.sums[entry] += float64(weight)
		}
	}
}

// completeProducts adds a linear node's completions to its sums: the products of
// each one's means, and the covariances of its gaps.
func (e *estimator) completeProducts(v int32) {
	members, s := e.members(v), &e.summing
	s.means = append(s.means[:0], make([]float64, e.model.Columns(v)+1)...)
	means := s.means
	for _, c := range e.gaps.Of(v) {
		if c.Rows == 0 {
			continue
		}
		rest := e.gaps.Entries(c)
		weights := rest[:c.Rows]
		means[0], s.gaps, s.indicators = 1, s.gaps[:0], s.indicators[:0]
		for i := range members {
			m := &members[i]
			if value := m.values[c.Sample]; isMissing(value) {
				rest = rest[c.Rows:]
				s.addGap(m, rest[:c.Rows])
			} else if m.states == 0 || m.states == 2 {
				means[m.column] = float64(value)
			} else if clear(means[m.column:][:m.states-1]); value > 0 {
				means[m.column+int(value)-1] = 1
			}
		}
		for i, g := range s.gaps {
			var total, sum, squares float64
			for row, value := range g.rows[:len(weights)] {
				weight, x := float64(weights[row]), float64(value)
				total, sum, squares = total+weight, sum+weight*x, squares+weight*x*x
			}
			mean, own := sum/total, e.sums[g.column*(g.column+1)/2:]
			means[g.column] = mean
			own[g.column] += squares/total - mean*mean
			for _, other := range s.gaps[:i] {
				for row, weight := range weights {
					own[other.column] += float64(weight) / total * (float64(g.rows[row]) - mean) * float64(other.rows[row])
				}
			}
		}
		sums := e.sums
		for i, mean := range means {
			row := sums[:i+1]
			for j, other := range means[:len(row)] {
				row[j] += mean * other
			}
			sums = sums[i+1:]
		}
	}
}

// addGap adds the columns of a member that has these values in a completion's rows.
func (s *summing) addGap(m *member, rows []float32) {
	if m.states == 0 || m.states == 2 {
		s.gaps = append(s.gaps, gap{m.column, rows})
		return
	}
	for state := 1; state < m.states; state++ {
		from := len(s.indicators)
		s.indicators = append(s.indicators, make([]float32, len(rows))...)
		for row, value := range rows {
			if int(value) == state {
				s.indicators[from+row] = 1
			}
		}
		s.gaps = append(s.gaps, gap{m.column + state - 1, s.indicators[from:]})
	}
}

func (e *estimator) table(v int32, prior float64) {
	node := &e.model.Nodes[v]
	node.Table = slices.Clone(e.sums)
	floats.AddConst(prior, node.Table)
	for row := range slices.Chunk(node.Table, e.model.States(v)) {
		if floats.Sum(row) == 0 {
			floats.AddConst(1, row)
		}
		floats.Scale(1/floats.Sum(row), row)
	}
}

// linear solves the normal equations by Cholesky's method, and overwrites the sums. A
// column that the earlier ones explain gets zero, which a library's solver would refuse.
func (e *estimator) linear(v int32, prior float64) {
	node, columns, samples := &e.model.Nodes[v], e.model.Columns(v), e.sums[0]
	row := func(i int) []float64 { return e.sums[i*(i+1)/2:][:i+1] }
	over := func(value float64, i int) float64 {
		if pivot := row(i)[i]; pivot > 0 {
			return value / pivot
		}
		return 0
	}
	var left float64
	for i := range columns + 1 {
		own := row(i)
		for j := range i {
			own[j] = over(own[j]-floats.Dot(own[:j], row(j)[:j]), j)
		}
		if left = own[i] - floats.Dot(own[:i], own[:i]); left > 1e-11*own[i] {
			own[i] = math.Sqrt(left)
		} else {
			left, own[i] = 0, 0
		}
	}
	node.Weights = slices.Clone(row(columns)[:columns])
	for i := columns - 1; i >= 0; i-- {
		node.Weights[i] = over(node.Weights[i], i)
		floats.AddScaled(node.Weights[:i], -node.Weights[i], row(i)[:i])
	}
	node.SD = max(math.Sqrt(left/max(samples-e.spent(v, prior), 0.5)), leastSD)
}
