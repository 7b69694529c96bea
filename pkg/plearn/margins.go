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
	logisticMargin = 0.3
	// unevenMargin is added for each unit of the weights' coefficient of
	// variation, which an estimate takes to be zero.
	unevenMargin = 0.65
	// levelsMargin is added for a predictor of several columns, which an
	// estimate takes to stay uncorrelated given the blanket.
	levelsMargin = 0.5
	// tableMargin is how far a 2×2 table's deviance can pass what its
	// correlation shows, and is added until the table has been counted.
	tableMargin = 0.7
	// linearMargin is for a discrete response fitted as if it were Gaussian.
	linearMargin = 2.0
	// restrainedMargin replaces it where the fit cannot come near separation:
	// given at most one variable, or many under Firth's penalty.
	restrainedMargin = 1.3
	// widestMargin is for a null model that separates.
	widestMargin = 2.5
	// gapMargin is added if a test loses any samples, which an estimate fills
	// with means, and gapsMargin for their share.
	gapMargin, gapsMargin = 0.25, 2.5
)

// fewSamples is the number below which one gap can change a test entirely.
const fewSamples = 60

func (j *Job) marginOfGaps(share float64) float64 {
	if share == 0 {
		return 0
	}
	return (gapMargin + gapsMargin*share) * max(1, fewSamples/float64(j.data.Samples))
}

// nullMargin is for an estimate made from a null model's residuals.
func (j *Job) nullMargin(null glm.Null) float64 {
	margin := roundingMargin
	switch {
	case len(null.Weights) == 1 && null.Separated:
		margin = widestMargin
	case null.Weights != nil:
		// A rare class's weights are uneven, but it has a small part in the deviance.
		var variation float64
		for _, weights := range null.Weights {
			var sum float64
			for _, weight := range weights {
				sum += weight
			}
			variation += math.Sqrt(max(float64(null.Samples)*kernel.Dot(weights, weights)/(sum*sum)-1, 0)) / float64(len(null.Weights))
		}
		margin = min(logisticMargin+unevenMargin*variation, widestMargin/math.Sqrt(float64(len(null.Weights))))
	}
	return margin + j.marginOfGaps(1-float64(null.Samples)/float64(j.data.Samples))
}

// missingMargin is for the samples that one variable lacks.
func (j *Job) missingMargin(v int32) float64 {
	return j.marginOfGaps(float64(j.traits[v].missing))
}

// predictorMargin is what a predictor adds to a conditional test's margin.
func (f *frame) predictorMargin(v int32) float64 {
	if f.space.Width(v) > 1 {
		return f.missingMargin(v) + levelsMargin
	}
	return f.missingMargin(v)
}

// linearPairMargin is for the paper's marginal and spouse tests.
func (j *Job) linearPairMargin(v, partner int32) float64 {
	margin := roundingMargin
	if j.discrete(v) {
		if margin = restrainedMargin; bothMutations(j.variables[v], j.variables[partner]) {
			margin = linearMargin
		}
	}
	return margin + j.missingMargin(v) + j.missingMargin(partner)
}

// estimateMargins are for a marginal screen whose estimates are not confirmed.
func (j *Job) estimateMargins() pairs.Margins {
	return pairs.Margins{
		Pair: func(_, _ int32) float64 { return 0 },
		Most: func(v int32) float64 {
			if j.discrete(v) {
				return tableMargin
			}
			return 0
		},
	}
}

// marginalMargins are for the paper's marginal tests.
func (j *Job) marginalMargins() pairs.Margins {
	return pairs.Margins{
		Pair: j.linearPairMargin,
		Most: func(v int32) float64 { return j.linearPairMargin(v, v) + tableMargin },
	}
}
