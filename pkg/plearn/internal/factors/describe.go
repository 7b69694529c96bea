package factors

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
)

// describe tells the user what each factor is. It turns each so that its largest
// loading is positive.
func describe(r *engine.Run, scores [][]float32) []engine.Factor {
	if len(scores) == 0 {
		return nil
	}
	view, factors, units := r.View(), make([]engine.Factor, len(scores)), make([][]float32, len(scores))
	for k := range factors {
		factors[k].Loadings, units[k] = make([]float64, view.Inputs), glm.Numeric(scores[k]).Columns[0]
	}
	parts, scale := engine.Execute(r, loadingStage{projection{units}}), 1/math.Sqrt(float64(view.Samples))
	parallel.Each(len(view.Originals), func(i int) {
		v := view.Originals[i]
		part := view.Space.PartOf(v)
		for k, product := range parts[part][int(v-view.Space.PartVariables(part).From)*len(units):][:len(units)] {
			factors[k].Loadings[view.NodeOf[v]] = float64(product) * scale
		}
	})
	var columns int
	for _, v := range view.Originals {
		columns += view.Space.Width(v)
	}
	parallel.Go(len(factors), func(k int) {
		factor := &factors[k]
		for node, loading := range factor.Loadings {
			factor.Share += loading * loading
			// Modules depend on these, so they keep no digit that a result's table would lose.
			factor.Loadings[node] = math.Round(loading*1e7) / 1e7
		}
		// A component is the sum of the columns times their loadings, over its eigenvalue.
		// The part of that which noise alone would give does not dilute a column's weight.
		factor.Own = 1 / max(factor.Share-float64(columns)/float64(view.Samples), 1)
		factor.Share /= float64(columns)
		scale := float32(1 / math.Sqrt(float64(view.Samples)))
		if -floats.Min(factor.Loadings) > floats.Max(factor.Loadings) {
			scale = -scale
			for _, v := range view.Originals {
				if view.Space.Width(v) == 1 {
					factor.Loadings[view.NodeOf[v]] *= -1
				}
			}
		}
		for _, value := range units[k] {
			factor.Unit = append(factor.Unit, scale*value)
		}
		factor.Strongest = strongest(view, factor.Loadings)
	})
	return factors
}

// strongest returns the nodes of the ten variables with the largest loadings.
func strongest(view *adjust.View, loadings []float64) (nodes []int32) {
	var list pairs.Shortlist
	list.Reset(10, 0)
	for _, v := range view.Originals {
		list.Add(pairs.Candidate{Variable: v, Score: float32(math.Abs(loadings[view.NodeOf[v]]))})
	}
	for _, c := range list.Sorted() {
		nodes = append(nodes, view.NodeOf[c.Variable])
	}
	return nodes
}
