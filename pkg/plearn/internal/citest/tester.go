// Package citest runs the exact tests of conditional independence: likelihood
// ratios of one variable's regression, with and without another, given a set.
// A pair has two such tests, or orders, since either end can be the response.
package citest

import (
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Tester runs tests, and keeps the last null fit, so that successive tests of
// one response and set share it. Each tile makes its own.
type Tester struct {
	*adjust.View
	Model     *glm.Model
	Residuals pairs.Residuals // working memory, for the null model's
	// Given is all that the null model is given: so many Fixed covariates, then the set.
	Given []*glm.Variable
	Fixed int

	eventsPerColumn int
	scratch         *glm.Model
	response        int32
	asResponse      *glm.Variable
	set             []int32
	setColumns      int
	neededLogP      float64
}

// NewTester takes the model to fit with. A discrete response gets Firth's
// penalty if its smallest class has fewer than so many samples for each given column.
func NewTester(view *adjust.View, model *glm.Model, eventsPerColumn int) *Tester {
	return &Tester{View: view, Model: model, eventsPerColumn: eventsPerColumn, scratch: glm.NewModel(view.Samples), response: -1}
}

// Condition sets the null model: the response on the covariates and the set.
func (t *Tester) Condition(response int32, set []int32) {
	if response != t.response {
		t.asResponse, t.Given = t.Response(response, t.Given[:0], t.scratch)
		t.response, t.Fixed = response, len(t.Given)
	} else if slices.Equal(set, t.set) {
		return
	}
	t.Model.Condition(t.asResponse, t.give(set)...)
}

// Recondition changes the set, and starts the fit from the last one.
func (t *Tester) Recondition(set []int32) { t.Model.Recondition(t.give(set)...) }

func (t *Tester) give(set []int32) []*glm.Variable {
	t.set, t.Given = append(t.set[:0], set...), t.Given[:t.Fixed]
	for _, v := range set {
		t.Given = append(t.Given, t.Predictor(t.response, v))
	}
	t.setColumns = adjust.Columns(t.Given[t.Fixed:])
	return t.Given
}

// Test tests the predictor given the rest of a set that does not hold the response.
func (t *Tester) Test(response, predictor int32, set []int32) glm.Result {
	return t.TestFor(tails.MinZ, response, predictor, set)
}

// TestFor is Test for a caller to whom all scores below the needed one are alike.
// It may give those by an estimate.
func (t *Tester) TestFor(needed float64, response, predictor int32, set []int32) glm.Result {
	t.Condition(response, set)
	if place := slices.Index(set, predictor); place >= 0 {
		return t.deflate(t.Model.TestGiven(t.Fixed+place, t.Penalises(predictor, t.setColumns-t.Space.Width(predictor))), 0)
	}
	var matters glm.Matters
	if needed > tails.MinZ && t.asResponse.Discrete {
		matters, t.neededLogP = t.matters, tails.Normal(needed)
	}
	return t.deflate(t.Model.TestIf(t.Predictor(response, predictor), t.Penalises(predictor, t.setColumns), matters), t.Space.Width(predictor))
}

func (t *Tester) matters(statistic float64, df int) bool {
	return tails.ChiSquared(statistic*t.Effective/float64(t.Samples), df) <= t.neededLogP
}

// Bound returns a log p-value that Test's is not expected to be below, from a score
// test and a margin. It is -Inf where there is no such test. Like the screen's, the
// margins were measured against exact tests, and are for the mean of two orders.
func (t *Tester) Bound(response, predictor int32, set []int32) float64 {
	const common, rare = 0.7, 1.7
	t.Condition(response, set)
	statistic, ok := t.Model.Score(t.Predictor(response, predictor))
	if !ok {
		return math.Inf(-1)
	}
	root := math.Sqrt(statistic) + common
	if t.Minority(response) < vars.FewCarriers || t.Penalises(predictor, t.setColumns) {
		root += rare - common
	}
	return tails.ChiSquared(root*root, 1)
}

// GainsAtLeast is glm.Model's, for the member at this place in the set.
func (t *Tester) GainsAtLeast(place int, enough float64) glm.Result {
	return t.deflate(t.Model.GainsAtLeast(t.Fixed+place, t.Penalises(t.set[place], 0), enough), 0)
}

// deflate makes a test count on the effective samples only. It had so many columns
// besides those that are given.
func (t *Tester) deflate(r glm.Result, columns int) glm.Result {
	share := t.Effective / float64(t.Samples)
	if share == 1 || r.DF == 0 {
		return r
	}
	if !t.asResponse.Discrete {
		free := int(math.Round(share*float64(r.Samples))) - 1 - adjust.Columns(t.Given) - columns
		r.LogP = tails.F(math.Exp(-r.Statistic/float64(r.Samples)), r.DF, max(free, 1))
	} else {
		r.LogP = tails.ChiSquared(share*r.Statistic, r.DF)
	}
	r.Statistic *= share
	return r
}

// Penalises reports whether the present response's test of a predictor, given so
// many columns, takes Firth's penalty.
func (t *Tester) Penalises(predictor int32, columns int) bool {
	return t.Minority(t.response) < t.eventsPerColumn*columns || t.BothMutations(t.response, predictor)
}

// BothMutations is that of a vars.Set, for any two variables.
func BothMutations(a, b *prepare.Variable) bool {
	return a.Layer == dataset.LayerMutations && b.Layer == dataset.LayerMutations
}

// Pool estimates a response's tests of many candidates at once, from their
// correlations, and has a Tester for those that the estimates leave in doubt.
type Pool struct {
	*Tester
	Linear    pairs.Pool
	Estimates []pairs.Estimate // one for each candidate
}

// Begin starts on a response's candidates, of which the blanket is given.
func (p *Pool) Begin(v int32, candidates, blanket []int32) {
	p.Linear.Reset(p.Space, v, candidates)
	for _, member := range blanket {
		p.Linear.Choose(member)
	}
}

// Estimate fills in the Estimates given the blanket, and describes the null
// model. There are none if that leaves nothing to explain.
func (p *Pool) Estimate(v int32, blanket []int32) glm.Null {
	if p.Estimates = p.Estimates[:0]; p.LeastSquares(v, blanket) {
		p.Estimates = p.Linear.Estimates(p.Estimates, nil)
		return glm.Null{Samples: p.Samples}
	}
	p.Condition(v, blanket)
	null := p.Model.Null()
	if null.Residuals != nil {
		p.Estimates = p.Linear.Estimates(p.Estimates, p.Residuals.From(null.Residuals))
	}
	return null
}

// Design is a method's rule for judging a pair by its two tests. Scores are
// z = Φ⁻¹(1 - p).
type Design interface {
	// Owner returns the end of a pair whose blanket one of its tests is given.
	Owner(blankets [][]int32, response, predictor int32) int32
	// Scores returns the one or two scores that a pair enters in the multiple
	// test, the higher first.
	Scores(logP [2]float64) (z [2]float64, count int)
	// LogP returns the log p-value that is reported for a pair.
	LogP(logP [2]float64) float64
	// Needed returns the score that one test needs for its pair to reach a
	// floor, given an upper bound on the other's.
	Needed(floor, other float64) float64
}
