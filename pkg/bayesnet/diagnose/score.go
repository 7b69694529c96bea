package diagnose

import (
	"context"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/plearn/plearn/pkg/bayesnet"
	"github.com/plearn/plearn/pkg/bayesnet/fit"
)

// checker cross-validates graphs on the same nodes and folds.
type checker struct {
	ctx     context.Context
	options fit.Options
	data    *bayesnet.Data
	network *bayesnet.Model
	folds   int
	foldOf  []int
}

// scores is a graph's Score, and what each node had of it, held out.
type scores struct {
	Score
	nodes []tally
}

type tally struct {
	samples                int
	logLikelihood, squares float64
}

// score fits a graph without each fold, and then on all samples. heldOut, if not
// nil, is given each sample with its surprise, by a model that has not seen it.
func (c *checker) score(m *bayesnet.Model, heldOut func(sample int, surprise float64)) (*scores, error) {
	s := &scores{nodes: make([]tally, len(m.Nodes))}
	for fold := range c.folds {
		inside := func(sample int) bool { return c.foldOf[sample] == fold }
		if _, err := fit.Parameters(c.ctx, m, c.data.Where(func(sample int) bool { return !inside(sample) }), c.options); err != nil {
			return nil, err
		}
		surprises := c.evaluate(m, c.data.Where(inside), s.nodes, heldOut != nil)
		for sample := 0; sample < len(c.foldOf) && heldOut != nil; sample++ {
			if inside(sample) {
				heldOut(sample, surprises[0])
				surprises = surprises[1:]
			}
		}
	}
	if _, err := fit.Parameters(c.ctx, m, c.data, c.options); err != nil {
		return nil, err
	}
	fitted := make([]tally, len(m.Nodes))
	c.evaluate(m, c.data, fitted, false)
	for v, node := range m.Nodes {
		if node.Role == "" {
			s.HeldOut, s.LogLikelihood = s.HeldOut+s.nodes[v].logLikelihood, s.LogLikelihood+fitted[v].logLikelihood
			s.Parameters += parameters(m, int32(v))
		}
	}
	s.BIC = -2*s.LogLikelihood + float64(s.Parameters)*math.Log(float64(len(c.foldOf)))
	return s, nil
}

// evaluate adds some samples to each node's tally. If asked, it returns their
// surprises: the mean loss of log-likelihood, beyond the expected.
func (c *checker) evaluate(m *bayesnet.Model, data *bayesnet.Data, tallies []tally, surprises bool) []float64 {
	n := len(data.Samples)
	var parts [64]evaluator // a fixed number, so that the sums do not depend on the threads
	var group sync.WaitGroup
	for part := range parts {
		e := &parts[part]
		*e = evaluator{
			model: m, data: data, batch: m.NewBatch(n, func(v int32) []float32 { return data.Columns[v] }, nil),
			surprises: surprises, losses: make([]float64, n), counts: make([]float64, n),
		}
		group.Go(func() {
			var complete []int
			for v := part * len(m.Nodes) / len(parts); v < (part+1)*len(m.Nodes)/len(parts); v++ {
				if m.Nodes[v].Role == "" {
					complete = c.network.CompleteSamples(complete[:0], int32(v), data)
					e.add(int32(v), complete, &tallies[v])
				}
			}
		})
	}
	group.Wait()
	losses, counts := make([]float64, n), make([]float64, n)
	for _, e := range parts {
		floats.Add(losses, e.losses)
		floats.Add(counts, e.counts)
	}
	for sample, count := range counts {
		losses[sample] /= max(count, 1)
	}
	return losses
}

// evaluator sums some nodes' losses by sample.
type evaluator struct {
	model          *bayesnet.Model
	data           *bayesnet.Data
	batch          *bayesnet.Batch
	surprises      bool
	losses, counts []float64
}

func (e *evaluator) add(v int32, samples []int, t *tally) {
	column := e.data.Columns[v]
	t.samples += len(samples)
	if sd := e.model.Nodes[v].SD; e.model.States(v) == 0 {
		means, constant := e.batch.Means(v), math.Log(2*math.Pi*sd*sd)/2
		for _, sample := range samples {
			residual := float64(column[sample]) - means[sample]
			half := residual * residual / (2 * sd * sd)
			t.logLikelihood, t.squares = t.logLikelihood-half-constant, t.squares+residual*residual
			e.losses[sample], e.counts[sample] = e.losses[sample]+half-0.5, e.counts[sample]+1
		}
		return
	}
	chances := e.batch.Probabilities(v)
	for _, sample := range samples {
		own := math.Log(chances[int(column[sample])][sample])
		t.logLikelihood, e.counts[sample] = t.logLikelihood+own, e.counts[sample]+1
		for state := 0; state < len(chances) && e.surprises; state++ {
			if chance := chances[state][sample]; state != int(column[sample]) && chance > 0 {
				e.losses[sample] += chance * (math.Log(chance) - own)
			}
		}
	}
}

func parameters(m *bayesnet.Model, v int32) int {
	switch m.Nodes[v].Family() {
	case bayesnet.FamilyTable:
		return m.Rows(v) * m.Predictors(v)
	case bayesnet.FamilyLinear:
		return m.Columns(v) + 1
	}
	return m.Columns(v) * m.Predictors(v)
}
