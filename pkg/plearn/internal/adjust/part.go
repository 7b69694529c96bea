package adjust

import (
	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/mixed"
)

// Part is a run of a view's variables.
type Part struct {
	*pairs.Part
	variables pairs.Range
	missing   [][]int32
	// If the view is whitened, predictions holds each discrete response's from the other samples.
	predictions []glm.Variable
	// residuals are the same columns as the screens have, for exact tests.
	residuals []glm.Variable `flat:"-"`
}

// Settle implements blocks.Settler.
func (p *Part) Settle() {
	p.residuals = make([]glm.Variable, p.variables.Len())
	for i := range p.residuals {
		p.residuals[i] = glm.Variable{Columns: p.Own(p.variables.From + int32(i)), Missing: p.missing[i]}
	}
}

func (w *View) compute(index int) *Part {
	variables := w.Space.PartVariables(index)
	part := &Part{Part: w.Space.NewPart(index), variables: variables, missing: make([][]int32, variables.Len())}
	var whitening *mixed.Whitener
	if w.whitening != nil {
		whitening, part.predictions = w.whitening(), make([]glm.Variable, variables.Len())
	}
	parallel.Ranges(variables.Len(), func(from, to int) {
		batches := whitener{View: w, Whitener: whitening, regression: glm.NewModel(w.Samples)}
		var whitened []*glm.Variable
		for i := from; i < to; i++ {
			v := variables.From + int32(i)
			values := w.Values(v)
			predictor := values.Predictor
			if whitening != nil {
				if len(whitened) == 0 {
					whitened = batches.whiten(v, part.predictions[i:min(i+batchSize, to)])
				}
				predictor, whitened = whitened[0], whitened[1:]
			}
			part.Set(v, batches.regression.Residualise(predictor, w.Covariates...))
			if part.missing[i] = predictor.Missing; values.Response.Discrete && len(values.Response.Columns) == 1 {
				part.SetPattern(v, values.Response.Columns[0])
			}
		}
	})
	part.Settle()
	return part
}

func (w *View) partOf(v int32) (part *Part, place int32) {
	part = w.Parts.At(w.Space.PartOf(v))
	return part, v - part.variables.From
}

// Adjusted returns a variable's columns in the Space, with its missing samples.
func (w *View) Adjusted(v int32) *glm.Variable {
	part, i := w.partOf(v)
	return &part.residuals[i]
}

// Needs lists the stored blocks that a test of any two variables may read. In a whitened
// view that leaves out the discrete responses, of which a tile has few.
func (w *View) Needs() []blocks.Need {
	needs := w.Parts.Needs(0, w.Parts.Len())
	if w.whitening == nil || needs == nil {
		return append(needs, w.Set.Needs(w.Range(0, w.Size()))...)
	}
	return needs
}

// PartNeeds lists those that one part is computed from.
func (w *View) PartNeeds(part int) []blocks.Need {
	variables := w.Space.PartVariables(part)
	return w.Set.Needs(w.Range(variables.From, variables.To))
}
