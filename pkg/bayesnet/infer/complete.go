package infer

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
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
	Sample, Rows int32
	block, start int32
}

// Of returns a family's completions from the last E-step. They leave out the
// samples in which no known value depends on it.
func (g *Gaps) Of(family int32) []Completion {
	return g.completions[g.starts[family]:g.starts[family+1]]
}

// Entries returns a list that begins with the rows' weights, and then has their values of each
// member that is missing: the parents in their order, and last the family's own node.
func (g *Gaps) Entries(c Completion) []float32 { return g.blocks[c.block].entries[c.start:] }

// Expectation sums up an E-step.
type Expectation struct {
	// Exact is true if the rows have exactly the posterior's probabilities, means and
	// covariances. They are otherwise draws or a quadrature, and LogLikelihood means nothing.
	Exact bool
	// LogLikelihood is the share of the families that were completed.
	LogLikelihood float64
}

// Expect takes EM's E-step at the model's present parameters. Each needs a number of its own.
func (g *Gaps) Expect(ctx context.Context, seed uint64, step int) (Expectation, error) {
	parts, faults := make([]Expectation, len(g.blocks)), make([]error, len(g.blocks))
	g.eachBlock(func() func(int) {
		source := new(rand.PCG)
		c := &completer{Gaps: g, values: g.model.Unknown(), rng: rand.New(source)}
		return func(i int) {
			source.Seed(seed, uint64(step)<<32|uint64(i))
			faults[i] = c.completeBlock(ctx, i)
			parts[i] = c.Expectation
		}
	})
	all := Expectation{Exact: true}
	for _, part := range parts {
		all = Expectation{all.Exact && part.Exact, all.LogLikelihood + part.LogLikelihood}
	}
	return all, cmp.Or(faults...)
}

// completer takes one block after another in the same memory.
type completer struct {
	*Gaps
	Expectation
	values  []float64 // of the present problem's families
	rng     *rand.Rand
	block   int32
	entries []float32
	// The present case is this sample, whose completions have these places.
	sample int32
	places []int32

	problem problem
	members []int32
	grid    grid
	chain   chain
	table   []float32
	alone   []int32
	lacking []int
}

func (c *completer) completeBlock(ctx context.Context, i int) error {
	b, p := &c.blocks[i], &c.problem
	c.Expectation, c.block, c.entries = Expectation{Exact: true}, int32(i), c.entries[:0]
	for s := range b.shapes {
		if err := ctx.Err(); err != nil {
			return err
		}
		*p = problem{model: c.model, values: c.values, unknown: s.unknown, families: s.families}
		c.members = append(c.members[:0], s.families...)
		for _, family := range s.families {
			c.members = append(c.members, c.model.Graph.Parents(family)...)
		}
		small := c.grid.lay(p)
		for own := range slices.Chunk(s.cases, 1+len(s.families)) {
			c.sample, c.places = own[0], own[1:]
			for _, v := range c.members {
				c.values[v] = float64(c.data.Columns[v][c.sample])
			}
			if err := c.complete(p, small); err != nil {
				return err
			}
		}
	}
	b.entries = append(b.entries[:0], c.entries...)
	return nil
}

func (c *completer) complete(p *problem, small bool) error {
	if g := &c.grid; small && g.fill(c.rng) {
		if c.Exact = c.Exact && g.exact(); c.Exact {
			c.LogLikelihood += g.logEvidence()
		}
		c.addTable(p, g.columns, len(g.kept))
		return nil
	}
	if _, soft := p.firstSoft(); !soft {
		p.factors, p.factorOf = nil, nil // of another sample
		if tree, _ := p.plan(math.MaxInt32, completionWork); tree != nil {
			return c.addExact(p, tree)
		}
	}
	c.Exact = false
	c.addDraws(p)
	return nil
}

// begin starts the completion of one of the problem's families, whose entries come next.
func (c *completer) begin(family, rows int) {
	c.completions[c.places[family]] = Completion{c.sample, int32(rows), c.block, int32(len(c.entries))}
}

// addTable completes every family from one table: the rows' weights, then their values of each unknown node.
func (c *completer) addTable(p *problem, table []float32, rows int) {
	if len(p.unknown) == 1 { // which is the most usual, and needs no search
		for k := range p.families {
			c.begin(k, rows)
		}
		c.entries = append(c.entries, table...)
		return
	}
	// Families that lack only the same node have the same entries.
	c.alone = append(c.alone[:0], make([]int32, len(p.unknown))...) // the first of those, plus one
	for k, family := range p.families {
		c.lacking = c.lacking[:0]
		for _, parent := range p.model.Nodes[family].Parents {
			if isUnknown(p.values[parent]) {
				c.lacking = append(c.lacking, p.place(parent))
			}
		}
		if isUnknown(p.values[family]) {
			c.lacking = append(c.lacking, p.place(family))
		}
		if first := &c.alone[c.lacking[0]]; len(c.lacking) == 1 && *first > 0 {
			c.completions[c.places[k]] = c.completions[c.places[*first-1]]
			continue
		} else if len(c.lacking) == 1 {
			*first = int32(k + 1)
		}
		c.begin(k, rows)
		c.entries = append(c.entries, table[:rows]...)
		for _, i := range c.lacking {
			c.entries = append(c.entries, table[(1+i)*rows:][:rows]...)
		}
	}
}

// rowWriter collects a completion, row after row.
type rowWriter struct {
	family  int // among the problem's
	missing []int32
	rows    []float32
}

func (p *problem) newRowWriter(k, rows int) rowWriter {
	family := p.families[k]
	var missing []int32
	for _, v := range p.model.Nodes[family].Parents {
		if isUnknown(p.values[v]) {
			missing = append(missing, v)
		}
	}
	if isUnknown(p.values[family]) {
		missing = append(missing, family)
	}
	return rowWriter{k, missing, make([]float32, 0, rows*(1+len(missing)))}
}

func (c *rowWriter) add(weight float64, values []float64) {
	c.rows = append(c.rows, float32(weight))
	for _, v := range c.missing {
		c.rows = append(c.rows, float32(values[v]))
	}
}

func (c *completer) keep(writers []rowWriter) {
	for _, w := range writers {
		width := 1 + len(w.missing)
		c.begin(w.family, len(w.rows)/width)
		for column := range width {
			for at := column; at < len(w.rows); at += width {
				c.entries = append(c.entries, w.rows[at])
			}
		}
	}
}

func (c *completer) addExact(p *problem, tree *regionGraph) error {
	defer p.forget()
	b := p.newBeliefs(tree)
	logEvidence, err := b.calibrate()
	if err != nil {
		return err
	}
	c.LogLikelihood += logEvidence
	// Families of one factor have the same rows, but for the order of their columns.
	sharing := make([][]rowWriter, len(p.factors))
	for k := range p.families {
		s := p.factors[p.factorOf[k]].scope
		sharing[p.factorOf[k]] = append(sharing[p.factorOf[k]], p.newRowWriter(k, int(s.discrete().size())*max(1, 2*len(s.numbers()))))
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
		c.keep(sharing[i])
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

// addDraws goes on with the problem's chain from the last step, if it had one.
func (c *completer) addDraws(p *problem) {
	b, burnIn := &c.blocks[c.block], 1
	c.chain.set(p, c.rng)
	state, started := b.chains[c.places[0]]
	for i, last := range state {
		p.values[p.unknown[i]] = float64(last)
	}
	if !started {
		if !p.start(slices.DeleteFunc(slices.Clone(p.families), func(v int32) bool { return isUnknown(p.values[v]) }), c.rng) {
			p.forget()
			c.addTable(p, nil, 0)
			return
		}
		if b.chains == nil {
			b.chains = map[int32][]float32{}
		}
		state, burnIn = make([]float32, len(p.unknown)), 2*completionDraws
		b.chains[c.places[0]] = state
	}
	c.chain.begin()
	c.table = append(c.table[:0], make([]float32, (1+len(p.unknown))*completionDraws)...)
	for step := -burnIn; step < completionDraws; step++ {
		if c.chain.sweep(); step >= 0 {
			c.table[step] = 1.0 / completionDraws
			for i, v := range p.unknown {
				state[i] = float32(p.values[v])
				c.table[(1+i)*completionDraws+step] = state[i]
			}
		}
	}
	p.forget()
	c.addTable(p, c.table, completionDraws)
}
