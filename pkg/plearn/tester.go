package plearn

import (
	"slices"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
)

// leastEventsPerColumn is where the paper's large conditioning sets call for
// Firth's penalty: with fewer, a fit is so near separation that its plain
// likelihood ratio is far too large.
const leastEventsPerColumn = 3

// tester runs the method's exact tests, and keeps the last null fit. Each tile
// makes its own.
//
// A rare response cannot afford twenty covariates. So where they are many, a
// discrete response is given their best linear predictor of it, and all else
// in its model is replaced by residuals on them. The burden stays as it is.
type tester struct {
	*frame
	model, folder *glm.Model
	residuals     pairs.Residuals
	response      int32
	set           []int32
	given         []*glm.Variable
	fixed         int // how many of given are not the set
	setColumns    int
}

func (f *frame) newTester() *tester {
	return &tester{frame: f, model: glm.NewModel(f.data.Samples), folder: glm.NewModel(f.data.Samples), response: -1}
}

// newRoughTester is for tests that decide something, but are not reported.
func (f *frame) newRoughTester() *tester {
	t := f.newTester()
	t.model = glm.NewRoughModel(f.data.Samples)
	return t
}

func (f *frame) folds(response int32) bool { return f.adjusted != nil && f.discrete(response) }

// predictor returns v as it enters the current response's model.
func (t *tester) predictor(v int32) *glm.Variable {
	if t.folds(t.response) {
		return &t.adjusted[v]
	}
	return t.variables[v].Predictor
}

// condition sets the null model: the response on the covariates and the set.
func (t *tester) condition(response int32, set []int32) {
	if response == t.response && slices.Equal(set, t.set) {
		return
	}
	variable := t.variables[response]
	switch {
	case response == t.response:
	case t.folds(response):
		t.given = append(append(t.given[:0], t.burden()...), t.folder.Fitted(variable.Response, t.covariates...))
		t.fixed = len(t.given)
	default:
		t.given, t.fixed = append(t.given[:0], t.covariates...), len(t.covariates)
	}
	t.response = response
	t.model.Condition(variable.Response, t.give(set)...)
}

// recondition changes the set, and starts the fit from the last one.
func (t *tester) recondition(set []int32) { t.model.Recondition(t.give(set)...) }

// give notes the set, and returns all that the response is given.
func (t *tester) give(set []int32) []*glm.Variable {
	t.set, t.given = append(t.set[:0], set...), t.given[:t.fixed]
	for _, v := range set {
		t.given = append(t.given, t.predictor(v))
	}
	t.setColumns = columnsOf(t.given[t.fixed:]...)
	return t.given
}

// test tests the predictor given the rest of a set that does not hold the response.
func (t *tester) test(response, predictor int32, set []int32) glm.Result {
	t.condition(response, set)
	if place := slices.Index(set, predictor); place >= 0 {
		return t.model.TestGiven(t.fixed+place, t.penalises(predictor, t.setColumns-t.space.Width(predictor)))
	}
	return t.model.Test(t.predictor(predictor), t.penalises(predictor, t.setColumns))
}

// penalises reports whether a test given so many columns takes Firth's penalty.
func (t *tester) penalises(predictor int32, columns int) bool {
	return t.crowds(t.response, columns) || bothMutations(t.variables[t.response], t.variables[predictor])
}

// leastSquares reports whether a null model is a linear regression on all
// samples, which estimates can do without its fit.
func (j *Job) leastSquares(response int32, set []int32) bool {
	return !j.discrete(response) && j.traits[response].missing == 0 && !slices.ContainsFunc(set, func(v int32) bool { return j.traits[v].missing > 0 })
}

// crowds reports whether so many given columns call for Firth's penalty.
func (j *Job) crowds(response int32, columns int) bool {
	return j.paper() && j.variables[response].Minority < leastEventsPerColumn*columns
}

func bothMutations(a, b *prepare.Variable) bool {
	return a.Layer == dataset.LayerMutations && b.Layer == dataset.LayerMutations
}

// reversed reports whether only the partner is Gaussian, so that a pair's
// linear estimate is exact for the test in the other order.
func (j *Job) reversed(v, partner int32) bool {
	return j.discrete(v) && !j.discrete(partner)
}

// without appends to dst[:0] the set less one variable.
func without(dst, set []int32, omitted int32) []int32 {
	return slices.DeleteFunc(append(dst[:0], set...), func(v int32) bool { return v == omitted })
}
