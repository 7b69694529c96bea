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
	// predictions are computed with it, and wait here only if no stage has shared them.
	predictions []glm.Variable `flat:"-"`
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

// predict returns a block of the predictions.
func (w *View) predict(index int) *[]glm.Variable {
	if waiting := w.Parts.At(index).predictions; waiting != nil {
		return &waiting
	}
	return &w.compute(index).predictions
}

// Refs names the stored blocks of one part. A view that is not whitened has no predictions.
type Refs struct{ Part, Predictions blocks.Ref }

// Share computes a part, and leaves it in the store if there is one.
func (w *View) Share(index int) (refs Refs) {
	part := w.compute(index)
	predictions := part.predictions
	if part.predictions = nil; predictions != nil {
		refs.Predictions = w.predictions.Share(index, &predictions)
	}
	refs.Part = w.Parts.Share(index, part)
	return refs
}

// Adopt takes what Share gave for each part.
func (w *View) Adopt(refs []Refs) {
	parts, predictions := make([]blocks.Ref, len(refs)), make([]blocks.Ref, len(refs))
	for i := range refs {
		parts[i], predictions[i] = refs[i].Part, refs[i].Predictions
	}
	w.predictions.Adopt(predictions)
	w.Parts.Adopt(parts)
}

// Refs returns what the view has adopted, or nil.
func (w *View) Refs() (refs []Refs) {
	for i, part := range w.Parts.Refs() {
		refs = append(refs, Refs{part, w.predictions.Ref(i)})
	}
	return refs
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

// Factor returns a discrete predictor as it was prepared. One of two levels comes from the
// view's own part, which spares a worker the blocks of prepared values.
func (w *View) Factor(v int32) *glm.Variable {
	if traits := w.Traits[v]; traits.Width > 1 || traits.Merged {
		return w.Values(v).Predictor
	}
	part, i := w.partOf(v)
	return &glm.Variable{Columns: [][]float32{part.Indicator(v)}, Discrete: true, Missing: part.missing[i]}
}

// Needs lists the stored blocks that a test of any two variables may read. In a whitened
// view that leaves out the discrete responses and their predictions, of which a tile has few.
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
