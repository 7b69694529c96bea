package infer

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plearn/plearn/pkg/bayesnet"
)

const (
	// completionWork bounds an exact E-step, which is taken for every sample.
	completionWork = 1e7
	// completionDraws is the number of a chain's states that complete a sample.
	completionDraws = 8
)

// Completion is the distribution of what one sample lacks of a family, as
// weighted rows.
type Completion struct {
	Family int32
	// Rows holds, row after row, a weight and then a value of each member that is
	// missing: the parents in their order, and last the family's own node. A row
	// has Width entries.
	Width int32
	Rows  []float32
}

// Expectation is EM's E-step for one sample.
type Expectation struct {
	// Completions leave out the families that no known value depends on.
	Completions []Completion
	// Exact is true if the rows have exactly the posterior's probabilities, means
	// and covariances. They are otherwise draws, and LogLikelihood is unset.
	Exact bool
	// LogLikelihood is the share of the families that were completed.
	LogLikelihood float64
}

// Complete takes an E-step. Where it must sample, it goes on from the values
// that it left in state the last time, which at first should all be NaN.
func Complete(m *bayesnet.Model, values []float64, state []float32, rng *rand.Rand) (e Expectation, err error) {
	e.Exact = true
	for _, p := range split(m, values, nil) {
		var tree *regionGraph
		if _, soft := p.firstSoft(); !soft {
			tree, _ = p.plan(math.MaxInt32, completionWork)
		}
		if tree != nil {
			err = e.addExact(p, tree)
		} else {
			e.Exact = false
			e.addDraws(p, state, rng)
		}
		if err != nil {
			return e, err
		}
	}
	return e, nil
}

// rowWriter fills a completion.
type rowWriter struct {
	Completion
	missing []int32
}

func (p *problem) newRowWriter(family int32, rows int) rowWriter {
	var missing []int32
	for _, v := range p.model.Nodes[family].Parents {
		if isUnknown(p.values[v]) {
			missing = append(missing, v)
		}
	}
	if isUnknown(p.values[family]) {
		missing = append(missing, family)
	}
	return rowWriter{Completion{family, int32(1 + len(missing)), make([]float32, 0, rows*(1+len(missing)))}, missing}
}

func (c *rowWriter) add(weight float64, values []float64) {
	c.Rows = append(c.Rows, float32(weight))
	for _, v := range c.missing {
		c.Rows = append(c.Rows, float32(values[v]))
	}
}

func (e *Expectation) keep(writers []rowWriter) {
	for _, w := range writers {
		e.Completions = append(e.Completions, w.Completion)
	}
}

func (e *Expectation) addExact(p *problem, tree *regionGraph) error {
	defer p.forget()
	b := p.newBeliefs(tree)
	logEvidence, err := b.calibrate()
	if err != nil {
		return err
	}
	e.LogLikelihood += logEvidence
	// Families of one factor have the same rows, but for the order of their columns.
	sharing := make([][]rowWriter, len(p.factors))
	for k, family := range p.families {
		s := p.factors[p.factorOf[k]].scope
		sharing[p.factorOf[k]] = append(sharing[p.factorOf[k]], p.newRowWriter(family, int(s.discrete().size())*max(1, 2*len(s.numbers()))))
	}
	for i, f := range p.factors {
		q, _, err := b.of(tree.homes[i], f.scope)
		if err != nil {
			return err
		}
		for k := range q.cells() {
			q.scope.assign(p.values, k)
			addCell(sharing[i], q.scope.numbers(), q.cell(k), p.values)
		}
		e.keep(sharing[i])
	}
	return nil
}

func addRow(writers []rowWriter, weight float64, values []float64) {
	for i := range writers {
		writers[i].add(weight, values)
	}
}

// addCell adds rows with a cell's moments: a pair either side of the mean, along
// each column of the covariance's Cholesky factor. It overwrites the cell.
func addCell(writers []rowWriter, numbers scope, cell, values []float64) {
	weight, k := math.Exp(cell[0]), len(numbers)
	if weight == 0 {
		return
	} else if k == 0 {
		addRow(writers, weight, values)
	}
	for p := 1; p <= k; p++ {
		column := cell[p*(k+1):][:k+1]
		floats.Scale(1/math.Sqrt(column[p]), column)
		for _, sign := range []float64{-1, 1} {
			for i, v := range numbers {
				values[v.node] = cell[i+1] + sign*math.Sqrt(float64(k))*column[i+1]
			}
			addRow(writers, weight/float64(2*k), values)
		}
		for row := p + 1; row <= k; row++ {
			floats.AddScaled(cell[row*(k+1):][:k+1], -column[row], column)
		}
	}
}

func (e *Expectation) addDraws(p *problem, state []float32, rng *rand.Rand) {
	defer p.forget()
	writers := make([]rowWriter, len(p.families))
	for k, family := range p.families {
		writers[k] = p.newRowWriter(family, completionDraws)
	}
	known := slices.DeleteFunc(slices.Clone(p.families), func(v int32) bool { return isUnknown(p.values[v]) })
	if p.tooLargeForGibbs() {
		d := p.weigh(p.unknown, known, 10*completionDraws, rng)
		for k, weight := range d.weights {
			for i, v := range d.nodes {
				p.values[v] = d.values[i][k]
			}
			addRow(writers, weight/max(floats.Sum(d.weights), 1), p.values)
		}
		e.keep(writers)
		return
	}
	c, burnIn := p.newChain(rng), 1
	for _, v := range p.unknown {
		if p.values[v] = float64(state[v]); isUnknown(p.values[v]) {
			burnIn = 2 * completionDraws
		}
	}
	if burnIn > 1 && !p.start(known, rng) {
		return
	}
	for step := -burnIn; step < completionDraws; step++ {
		if c.sweep(); step >= 0 {
			addRow(writers, 1.0/completionDraws, p.values)
		}
	}
	for _, v := range p.unknown {
		state[v] = float32(p.values[v])
	}
	e.keep(writers)
}
