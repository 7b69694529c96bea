package plearn

import (
	"math"

	"github.com/plearn/plearn/internal/kernel"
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
	logisticMargin = 0.35
	// unevenMargin is added for each unit of the weights' coefficient of
	// variation, which an estimate takes to be zero.
	unevenMargin = 0.7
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
	return gapMargin * float64(j.variables[v].Missing) / float64(j.data.Samples)
}

// routeMargin is for the paper's spouse test.
func (j *Job) routeMargin(v, spouse int32) float64 {
	margin := roundingMargin
	if j.discrete(v) {
		margin = linearMargin
	}
	return margin + j.missingMargin(v) + j.missingMargin(spouse)
}

func (f *frame) marginalMargins() pairs.Margins {
	plainTable := func(v int32) bool {
		variable := f.variables[v]
		return variable.Predictor.Discrete && len(variable.Predictor.Columns) == 1
	}
	return pairs.Margins{
		Pair: func(v, partner int32) float64 {
			margin := 1.0
			switch {
			case !f.discrete(v) || f.reversed(v, partner):
				margin = roundingMargin
			case len(f.covariates) == 0 && plainTable(v) && plainTable(partner):
				margin = roundingMargin
			}
			return margin + f.missingMargin(v) + f.missingMargin(partner)
		},
		Most: func(v int32) float64 {
			if f.discrete(v) {
				return 1.0 + 2*f.missingMargin(v)
			}
			return roundingMargin + 2*f.missingMargin(v)
		},
	}
}
