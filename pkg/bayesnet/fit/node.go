package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/pkg/bayesnet"
	"github.com/plearn/plearn/pkg/bayesnet/infer"
	"github.com/plearn/plearn/pkg/glm"
)

const (
	// samplesPerRow is how many samples a table needs for each row, on average.
	// A node with fewer gets a regression, which has far fewer parameters.
	samplesPerRow = 4
	// leastSD keeps the density of a node that its parents determine finite.
	leastSD = 1e-4
)

// estimator fits one node after another in the same memory.
type estimator struct {
	model *bayesnet.Model
	data  *bayesnet.Data
	whole [][]uint8 // by node and sample: 1 if the family has no gap

	gaps *infer.Gaps

	// sums are all that a table or a linear node needs of its rows: see sum.
	sums []float64
	// A logistic node's rows are one for each sample, and then the completions'.
	weights     []float64
	completions []infer.Completion
	// taken counts the entries of each completion that have been gathered.
	taken       []int32
	summing     summing
	batch       *bayesnet.Batch
	newton      newton
	gathered    []float64
	regressions map[int]*glm.Regression // by size
}

// weigh gives a weight of one to the samples that are complete in a family, and
// counts them.
func (e *estimator) weigh(v int32) (complete int) {
	e.weights, e.completions = slices.Grow(e.weights[:0], len(e.whole[v]))[:len(e.whole[v])], nil
	for sample, whole := range e.whole[v] {
		e.weights[sample], complete = float64(whole), complete+int(whole)
	}
	return complete
}

// markWhole notes the samples that are complete in a family.
func (e *estimator) markWhole(v int32) {
	whole := slices.Repeat([]uint8{1}, len(e.data.Samples))
	for _, member := range append([]int32{v}, e.model.Nodes[v].Parents...) {
		for sample, value := range e.data.Columns[member] {
			whole[sample] &= uint8(knownMask(value))
		}
	}
	e.whole[v] = whole
}

// knownMask has all its bits set unless the value is missing. Gaps fall at random, so
// that a branch on them would often be mispredicted.
func knownMask(value float32) uint32 {
	const infinity = 0x7f800000
	return uint32((int32(math.Float32bits(value)&math.MaxInt32) - infinity - 1) >> 31)
}

func orZero(value float32) float32 {
	return math.Float32frombits(math.Float32bits(value) & knownMask(value))
}

// widen adds the samples that lack only parents, for a first guess.
func (e *estimator) widen(v int32) {
	for sample, value := range e.data.Columns[v] {
		if !isMissing(value) {
			e.weights[sample] = 1
		}
	}
}

// complete adds a node's completions to its whole samples, which have these sums, or none
// if it is logistic. It reports whether there is anything to estimate from.
func (e *estimator) complete(v int32, sums []float64) bool {
	if e.sums = append(e.sums[:0], sums...); len(sums) > 0 && e.model.States(v) == 0 {
		e.completeProducts(v)
		return e.sums[0] > 0
	} else if len(sums) > 0 {
		e.completeCounts(v)
		return floats.Sum(e.sums) > 0
	}
	e.weigh(v)
	e.completions = e.gaps.Of(v)
	for _, c := range e.completions {
		for _, weight := range e.gaps.Entries(c)[:c.Rows] {
			e.weights = append(e.weights, float64(weight))
		}
	}
	return floats.Sum(e.weights) > 0
}

// gather writes a node's value in every row, with 0 where it is missing. An
// estimate must gather the parents in their order, and then the node.
func (e *estimator) gather(v int32, into []float64) []float64 {
	column := e.data.Columns[v]
	into = slices.Grow(into[:0], len(e.weights))[:len(e.weights)]
	for sample, value := range column {
		into[sample] = float64(orZero(value))
	}
	rest := into[len(column):]
	for i, c := range e.completions {
		rows := rest[:c.Rows]
		if value := column[c.Sample]; isMissing(value) {
			e.taken[i] += c.Rows
			kernel.Widen(rows, e.gaps.Entries(c)[e.taken[i]:])
		} else {
			for row := range rows {
				rows[row] = float64(value)
			}
		}
		rest = rest[c.Rows:]
	}
	return into
}

// expand writes a node's columns, which are zero, and returns those after them.
func (e *estimator) expand(v int32, columns [][]float64) [][]float64 {
	if states := e.model.States(v); states == 0 || states == 2 {
		e.gather(v, columns[0])
		return columns[1:]
	}
	e.gathered = e.gather(v, e.gathered)
	for row, state := range e.gathered {
		if state > 0 {
			columns[int(state)-1][row] = 1
		}
	}
	return columns[e.model.Predictors(v):]
}

// rows returns a node's rows, with room for so many more.
func (e *estimator) rows(v int32, more int) *glm.Regression {
	e.taken = append(e.taken[:0], make([]int32, len(e.completions))...)
	r := e.regression(len(e.weights)+more, e.model.Columns(v), e.model.Predictors(v))
	copy(r.Weights, e.weights)
	intercept, rest := r.Columns[0][:len(e.weights)], r.Columns[1:]
	for row := range intercept {
		intercept[row] = 1
	}
	for _, parent := range e.model.Nodes[v].Parents {
		rest = e.expand(parent, rest)
	}
	e.expand(v, r.Responses)
	return r
}

// estimate maximises the likelihood of the sums or rows times the prior. It reports
// false if a logistic fit has no maximum, which a prior would give it.
func (e *estimator) estimate(v int32, prior float64, tabular bool) (ok bool) {
	m, node := e.model, &e.model.Nodes[v]
	switch {
	case tabular:
		e.table(v, prior)
		return true
	case m.States(v) == 0:
		e.linear(v, prior)
		return true
	case m.States(v) == 1: // it does not vary in these samples, so there is nothing to estimate
		return true
	}
	rows, columns, states := len(e.weights), m.Columns(v), float64(m.States(v))
	r := e.rows(v, columns)
	if states == 2 && prior > 0 {
		if weights := e.newton.climb(r, rows, prior, node.Weights); weights != nil {
			node.Weights = weights
			return true
		}
	}
	// The prior is a row for each coefficient, with so many samples of each state
	// (the log-F prior of Greenland and Mansournia, 2015).
	for c := 0; c < columns && prior > 0; c++ {
		r.Columns[c][rows+c], r.Weights[rows+c] = 1, prior*states
		for _, response := range r.Responses {
			response[rows+c] = 1 / states
		}
	}
	node.Weights, ok = r.Logistic()
	return ok
}

// regression returns one that is reset. Completions give each node another number of rows, so
// small ones are kept in a few sizes, and not made anew for each.
func (e *estimator) regression(rows, columns, responses int) *glm.Regression {
	const step, small = 128, 2048
	size := 0
	if rows <= small && len(e.completions) > 0 {
		size = (rows + step - 1) / step * step
	}
	if e.regressions[size] == nil {
		e.regressions[size] = new(glm.Regression)
	}
	e.regressions[size].Reset(max(rows, size), columns, responses)
	return e.regressions[size]
}

// spent is the degrees of freedom that a linear node's variance allows for.
func (e *estimator) spent(v int32, prior float64) float64 {
	if prior == 0 {
		return 0
	}
	var known int
	for _, value := range e.data.Columns[v] {
		known += int(knownMask(value) & 1)
	}
	return float64(min(e.model.Columns(v), known/2))
}

// logLikelihood is that of a node in its whole samples.
func (e *estimator) logLikelihood(v int32) (sum float64) {
	if e.batch == nil {
		e.batch = e.model.NewBatch(len(e.data.Samples), func(v int32) []float32 { return e.data.Columns[v] }, nil)
	}
	column := e.data.Columns[v]
	if sd := e.model.Nodes[v].SD; e.model.States(v) == 0 {
		constant := math.Log(sd * math.Sqrt2 * math.SqrtPi)
		for sample, mean := range e.batch.Means(v) {
			if z := (float64(column[sample]) - mean) / sd; e.whole[v][sample] == 1 {
				sum -= z*z/2 + constant
			}
		}
		return sum
	}
	chances := e.batch.Probabilities(v)
	e.gathered = e.gathered[:0]
	for sample, whole := range e.whole[v] {
		if whole == 1 {
			e.gathered = append(e.gathered, chances[int(column[sample])][sample])
		}
	}
	kernel.Logs(e.gathered)
	return floats.Sum(e.gathered)
}

// logPrior is what estimate adds to a node's log-likelihood.
func (e *estimator) logPrior(v int32, prior float64) (sum float64) {
	m, node := e.model, &e.model.Nodes[v]
	if prior == 0 {
		return 0
	} else if m.States(v) == 0 {
		return e.spent(v, prior) * math.Log(node.SD)
	}
	for _, probability := range node.Table {
		sum += math.Log(probability)
	}
	odds := make([]float64, m.States(v))
	for c := 0; c < m.Columns(v) && node.Table == nil; c++ {
		for state := range odds[1:] {
			odds[state+1] = node.Weights[state*m.Columns(v)+c]
		}
		sum += floats.Sum(odds) - float64(len(odds))*floats.LogSumExp(odds)
	}
	return prior * sum
}
