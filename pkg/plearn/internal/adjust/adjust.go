// Package adjust gives the data as every test sees it: adjusted for the
// covariates and for what the run has estimated besides. It alone decides which
// columns stand for a variable as a response, as a predictor and in a screen.
package adjust

import (
	"sync"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/mixed"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Model is what a run estimates from the data, and then adjusts every test for.
// It travels to the workers with each stage. The zero Model leaves only the covariates.
type Model struct {
	Factors [][]float32  // each hidden factor's score in each sample
	Mixed   *mixed.Model // or else the covariance between samples, to whiten by
}

// Effective returns how many independent samples the tests count on, among so many.
func (m Model) Effective(samples int) float64 {
	if m.Mixed == nil {
		return float64(samples)
	}
	return m.Mixed.Effective
}

// mostUnfolded is the most columns of covariates and factors that a discrete
// response is fitted on one by one. A rare response cannot afford twenty.
const mostUnfolded = 2

// View is the variables adjusted by a Model. It is as large as the data, once all its parts have been read.
type View struct {
	*vars.Set
	// Covariates are the mutation burden, the user's covariates and the factors.
	Covariates []*glm.Variable
	// Effective is the number of independent samples that the tests count on.
	Effective float64
	// Shared is the share of an independent variable's variance that whitening takes.
	Shared float64
	// Space holds each variable's residuals on the covariates, whitened if the model
	// says so, for the screens. Parts has a block for each of its parts.
	Space *pairs.Space
	Parts *blocks.Table[Part]

	folded bool
	// If the view is whitened, weights holds the samples' own.
	whitening func() *mixed.Whitener
	weights   []float32
	// It then also has each discrete response's prediction from the other samples. Those
	// are a table of their own, since every worker reads all parts and few responses.
	predictions *blocks.Table[[]glm.Variable]
}

// Covariates returns those that the data bring: the burden, then the user's.
func Covariates(data *prepare.Data) (covariates []*glm.Variable, names []string) {
	if data.Burden != nil {
		covariates, names = append(covariates, data.Burden), append(names, "log mutation burden")
	}
	for _, covariate := range data.Covariates {
		covariates, names = append(covariates, covariate.Predictor), append(names, covariate.Name)
	}
	return covariates, names
}

// NewView adjusts the variables as they are read. The mask tells the screens which pairs
// to skip. The store may be nil.
func NewView(set *vars.Set, mask *pairs.Mask, model Model, store blocks.Store) *View {
	w := &View{Set: set, Effective: model.Effective(set.Samples)}
	w.Covariates, _ = Covariates(set.Data)
	for _, factor := range model.Factors {
		w.Covariates = append(w.Covariates, glm.Numeric(factor))
	}
	w.folded = Columns(w.Covariates[len(w.burden()):]) > mostUnfolded

	widths := make([]int, set.Size())
	for v, traits := range set.Traits {
		widths[v] = int(traits.Width)
	}
	w.Space = pairs.SpaceOf(set.Samples, Columns(w.Covariates), widths, mask, func(part int) *pairs.Part { return w.Parts.At(part).Part })
	w.Parts = blocks.NewTable(w.Space.Parts(), store, w.compute)
	w.predictions = blocks.NewTable(w.Space.Parts(), store, w.predict)
	if m := model.Mixed; m != nil {
		w.whitening = sync.OnceValue(func() *mixed.Whitener { return m.Whitener(set.Samples) })
		w.Shared, w.weights = m.Shared(set.Samples), kernel.MatrixOf([][]float32{m.Weights}, set.Samples).Row(0)
		w.Space.Deflate(m.Effective)
	}
	return w
}

// Response returns v as a response, and appends to dst what its every model is
// given. That may lie in the memory of scratch, until its next use.
//
// Where the covariates are many, they are folded for a discrete response: it is
// given only the burden and their best linear predictor of it. In a whitened view
// it is also given its prediction from the other samples.
func (w *View) Response(v int32, dst []*glm.Variable, scratch *glm.Model) (response *glm.Variable, given []*glm.Variable) {
	if !w.Discrete(v) {
		return w.Predictor(v, v), append(dst, w.Covariates...)
	}
	if response = w.Values(v).Response; w.folded {
		given = append(append(dst, w.burden()...), scratch.Fitted(response, w.Covariates...))
	} else {
		given = append(dst, w.Covariates...)
	}
	if w.whitening != nil {
		part := w.Space.PartOf(v)
		given = append(given, &(*w.predictions.At(part))[v-w.Space.PartVariables(part).From])
	}
	return response, given
}

// Predictor returns v as it enters a response's model, be it tested or given. If
// the view is whitened, or the covariates are folded, that is its adjusted columns.
func (w *View) Predictor(response, v int32) *glm.Variable {
	if w.whitening != nil || w.folded && w.Discrete(response) {
		return w.Adjusted(v)
	}
	return w.Values(v).Predictor
}

// AsMeasured reports whether every model takes its predictors' own values.
func (w *View) AsMeasured() bool { return w.whitening == nil && !w.folded }

// Free returns the residual degrees of freedom of a marginal test.
func (w *View) Free() float64 { return max(w.Effective-float64(2+Columns(w.Covariates)), 1) }

func (w *View) burden() []*glm.Variable {
	if w.Data.Burden == nil {
		return nil
	}
	return w.Covariates[:1]
}

// Columns counts the columns of some variables.
func Columns(variables []*glm.Variable) (columns int) {
	for _, v := range variables {
		columns += len(v.Columns)
	}
	return columns
}
