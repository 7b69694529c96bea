package plearn

import (
	"math"

	"github.com/plearn/plearn/internal/kernel"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
)

// A margin is how far the square root of an exact test's deviance may exceed
// its estimate's. A pair is screened out only if it falls short even with its
// margin, so these decide both the speed and whether any edge is lost.
const (
	// roundingMargin is for a Gaussian response, whose estimate is its test.
	roundingMargin = 0.02
	// logisticMargin is for a discrete response whose weights are all equal.
	logisticMargin = 0.3
	// unevenMargin is added for each unit of the weights' coefficient of
	// variation, which an estimate takes to be zero.
	unevenMargin = 0.45
	// skewMargin is added to a marginal test that is penalised, or whose
	// response is cut in two.
	skewMargin = 0.8
	// tableMargin is added until a pair's 2×2 table has been counted.
	tableMargin = 0.3
	// linearMargin is for a discrete response fitted as if it were Gaussian.
	linearMargin = 2.0
	// widestMargin is for a null model that separates.
	widestMargin = 2.5
	// gapMargin is added for the share of samples that a test loses, which an
	// estimate fills with means.
	gapMargin = 3.0
)

// nullMargin is for an estimate made from a null model's residuals.
func (j *Job) nullMargin(null glm.Null) float64 {
	margin := roundingMargin
	switch {
	case null.Separated:
		margin = widestMargin
	case null.Weights != nil:
		var variation float64
		for _, weights := range null.Weights {
			var sum float64
			for _, weight := range weights {
				sum += weight
			}
			variation = max(variation, math.Sqrt(max(float64(null.Samples)*kernel.Dot(weights, weights)/(sum*sum)-1, 0)))
		}
		margin = min(logisticMargin+unevenMargin*variation, widestMargin)
	}
	return margin + gapMargin*(1-float64(null.Samples)/float64(j.data.Samples))
}

// missingMargin is for the samples that one variable lacks.
func (j *Job) missingMargin(v int32) float64 {
	return gapMargin * float64(j.traits[v].missing)
}

// routeMargin is for the paper's spouse test.
func (j *Job) routeMargin(v, spouse int32) float64 {
	margin := roundingMargin
	if j.discrete(v) {
		margin = linearMargin
	}
	return margin + j.missingMargin(v) + j.missingMargin(spouse)
}

// marginalMargins returns those of some variables' marginal tests.
func (t *tester) marginalMargins(variables pairs.Range) pairs.Margins {
	own := make([]float64, variables.Len())
	for v := variables.From; v < variables.To; v++ {
		margin := roundingMargin
		if variable := t.variables[v]; variable.Response.Discrete {
			t.condition(v, nil)
			if margin = t.nullMargin(t.model.Null()) + logisticMargin; variable.Response != variable.Predictor || variable.Layer == dataset.LayerMutations {
				margin += skewMargin
			}
		}
		own[v-variables.From] = margin + t.missingMargin(v)
	}
	return pairs.Margins{
		Pair: func(v, partner int32) float64 {
			exact := t.reversed(v, partner) || len(t.covariates) == 0 && t.traits[v].plainBinary && t.traits[partner].plainBinary
			if exact {
				return roundingMargin + t.missingMargin(v) + t.missingMargin(partner)
			}
			return own[v-variables.From] + t.missingMargin(partner)
		},
		Most: func(v int32) float64 {
			if t.discrete(v) { // a 2×2 table's deviance can exceed what its correlation shows
				return own[v-variables.From] + t.missingMargin(v) + tableMargin
			}
			return own[v-variables.From] + t.missingMargin(v)
		},
	}
}
