package refined

import (
	"math"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/citest"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/screen"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// The refined screen estimates a test from its null model's residuals, as a score
// test with equal weights does. Package screen says what a margin is.

// nullMargin is the part of a margin that comes from the null model.
func nullMargin(null glm.Null) float64 {
	const (
		// even is for a discrete response whose weights are all equal, and
		// uneven is added for each unit of their coefficient of variation.
		even, uneven = 0.3, 0.65
		// widest is for a null model that separates.
		widest = 2.5
	)
	switch {
	case null.Weights == nil:
		return screen.RoundingMargin
	case len(null.Weights) == 1 && null.Separated:
		return widest
	}
	// A rare class's weights are uneven, but it has a small part in the deviance.
	var variation float64
	for _, weights := range null.Weights {
		var sum float64
		for _, weight := range weights {
			sum += weight
		}
		variation += math.Sqrt(max(float64(null.Samples)*kernel.Dot(weights, weights)/(sum*sum)-1, 0)) / float64(len(null.Weights))
	}
	return min(even+uneven*variation, widest/math.Sqrt(float64(len(null.Weights))))
}

// mostExplained is where lostMargin stops growing.
const mostExplained = 0.4

// lostMargin is for the samples that a test loses to missing values: a share lost
// to its null model, and a further one to its predictor. The latter matters more,
// and more still if the given variables explain much of the predictor.
func lostMargin(samples int, byNull, byPredictor, explained float32) float64 {
	lost := float64(byNull + byPredictor)
	if lost == 0 {
		return 0
	}
	left, odds := float64(samples)*max(1-lost, 0.1), float64(min(max(explained, 0), mostExplained))
	odds /= 1 - odds
	return 0.1 + float64(byPredictor) + 7*math.Sqrt(lost/left) + 1.6*math.Sqrt(lost*odds)
}

func lostShare(samples int, null glm.Null) float32 { return 1 - float32(null.Samples)/float32(samples) }

type screenRule struct{}

func (screenRule) Filter(j *engine.Job, pass screen.Pass) screen.Filter {
	return &filter{j.View(), pass}
}

// filter keeps a pair if the mean of its two orders' bounds reaches the floor.
type filter struct {
	*adjust.View
	screen.Pass
}

func (f *filter) Describe(t *citest.Tester, v int32) pairs.NullModel {
	variable := f.Traits[v]
	model := pairs.NullModel{Given: f.Blankets[v], HasGaps: variable.Missing > 0, Margin: screen.RoundingMargin}
	if f.LeastSquares(v, model.Given) {
		model.Leeway = pairs.Leeway{Discrete: screen.RoundingMargin, Continuous: screen.RoundingMargin}
		return model
	}
	t.Condition(v, model.Given)
	null := t.Model.Null()
	margin := float32(nullMargin(null))
	if model.Leeway = (pairs.Leeway{Discrete: margin, Continuous: margin, Lost: lostShare(f.Samples, null)}); variable.Minority < vars.FewCarriers {
		model.Leeway.Continuous *= 1.3 // such a predictor can nearly separate a rare response
	}
	// Given nothing, the residuals are the variable's own columns.
	if variable.Merged || len(t.Given) > 0 || null.Samples < f.Samples {
		model.Residuals = t.Residuals.Keep(null.Residuals)
	}
	if model.Lost = f.Samples - null.Samples; variable.Mutation && len(model.Residuals) == 1 && model.Lost == 0 && f.Discrete(v) && f.AsMeasured() {
		model.Length = float32(math.Sqrt(kernel.Dot(null.Residuals[0], null.Residuals[0])))
	}
	// The sweep does not know its predictors' missing values. So a pair must come
	// up in the order in which the end with more of them responds.
	model.Margin = float64(model.Leeway.Continuous) + lostMargin(f.Samples, model.Leeway.Lost, f.Traits[v].Missing, mostExplained)
	return model
}

// KeepMember keeps all, since a pruned blanket's members are likely edges.
func (f *filter) KeepMember(_ *pairs.Estimator, response, member int32) (screen.Survivor, bool) {
	return screen.Unbounded(response, member), true
}

func (f *filter) Keep(estimator *pairs.Estimator, response, predictor int32, e pairs.Estimate) (screen.Survivor, bool) {
	leeway := estimator.Leeway(response)
	// If the mean of two bounds reaches the floor, the higher one does. The pair
	// comes up in that order, or else in that whose response lacks more values.
	margin, floor := f.margin(leeway, response, predictor, e), f.Of(f.Set, response, predictor)
	bound := e.Score(margin)
	missing := func(v int32) float64 { return lostMargin(f.Samples, 0, f.Traits[v].Missing, mostExplained) }
	if bound < floor-max(missing(response)-missing(predictor), 0) {
		return screen.Survivor{}, false
	}
	if carriersFallShort(estimator, response, predictor, floor) {
		return screen.Survivor{}, false
	}
	other := estimator.Estimate(predictor, response)
	otherMargin := f.margin(estimator.Leeway(predictor), predictor, response, other)
	if bound+other.Score(otherMargin) < 2*floor {
		return screen.Survivor{}, false
	}
	if margin < otherMargin {
		response, predictor, other, otherMargin = predictor, response, e, margin
	}
	// This bound must hold by itself, and not only in a mean, so its margin is wider.
	kept := screen.Unbounded(response, predictor)
	kept.Bounds[1] = float32(other.Score(1.5 * otherMargin))
	return kept, true
}

// carriersFallShort is for two rare mutations. The estimates know nothing of a null model's
// weights, and so greatly overrate those that meet in a few heavily mutated tumours.
func carriersFallShort(estimator *pairs.Estimator, a, b int32, floor float64) bool {
	const margin = 1 // for Firth's penalty, and for refitting the other samples
	one, ok := estimator.Carried(a, b)
	if !ok {
		return false
	}
	other, ok := estimator.Carried(b, a)
	return ok && one.Score(margin)+other.Score(margin) < 2*floor
}

func (f *filter) margin(leeway pairs.Leeway, response, predictor int32, e pairs.Estimate) float64 {
	margin, x := leeway.Discrete, f.Traits[predictor]
	switch {
	case !x.Discrete:
		margin = leeway.Continuous
	case x.Mutation && f.Traits[response].Mutation:
		margin *= 0.9 // their estimates err high
	}
	return float64(margin) + screen.WidthMargin(f.Space, predictor) + lostMargin(f.Samples, leeway.Lost, x.Missing, e.Explained)
}
