package simulate

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plearn/plearn/pkg/dataset"
)

// family is the law of a node that is neither normal nor a plain coin.
type family struct {
	kind   dataset.Kind
	levels []string
	// draw replaces each sample's weighted sum of parents by a value.
	draw func(rng *rand.Rand, sums []float64)
	// effect gives what a child weighs, as a function of the values.
	effect func(rng *rand.Rand, values []float64) []float64
}

// carrierEffect is how many standard deviations carrying a rare variant counts
// for. With 1, its few carriers would show no link at all.
const carrierEffect = 2.5

// carriers is a logistic model, with the intercept that gives this share.
func carriers(share float64) *family {
	return &family{
		kind: dataset.Binary, levels: []string{"0", "1"},
		draw: func(rng *rand.Rand, sums []float64) {
			intercept := -floats.Max(sums) + math.Log(share)
			for step := 32.0; step > 0.01; step /= 2 {
				var expected float64
				for _, sum := range sums {
					expected += logistic(intercept + step + sum)
				}
				if expected < share*float64(len(sums)) {
					intercept += step
				}
			}
			for s, sum := range sums {
				sums[s] = indicator(rng.Float64() < logistic(intercept+sum))
			}
		},
		effect: func(_ *rand.Rand, values []float64) []float64 {
			return floats.ScaleTo(make([]float64, len(values)), carrierEffect, values)
		},
	}
}

// multinomial is a multinomial logistic model. Each child scores the levels
// afresh, so no one order of them serves.
func multinomial(rng *rand.Rand) *family {
	levels := 3 + rng.IntN(3)
	slopes, intercepts := normals(rng, levels), make([]float64, levels)
	if rng.IntN(2) == 0 {
		intercepts[rng.IntN(levels)] = -3
	}
	return &family{
		kind: dataset.Categorical, levels: letters(levels),
		draw: func(rng *rand.Rand, sums []float64) {
			// The largest of the logits with Gumbel noise follows their softmax.
			noisy := make([]float64, levels)
			for s, sum := range sums {
				for level := range noisy {
					noisy[level] = intercepts[level] + slopes[level]*sum - math.Log(rng.ExpFloat64())
				}
				sums[s] = float64(floats.MaxIdx(noisy))
			}
		},
		effect: func(rng *rand.Rand, values []float64) []float64 {
			scores := normals(rng, levels)
			return standardised(values, func(level float64) float64 { return scores[int(level)] })
		},
	}
}

// counts is a log-linear model. Its rate has a log-normal random effect or,
// for negative binomial counts, a gamma one.
func counts(typical float64, negativeBinomial bool) *family {
	const slope, size = 0.5, 3
	return &family{
		kind: dataset.Count,
		draw: func(rng *rand.Rand, sums []float64) {
			for s, sum := range sums {
				random := math.Exp(slope * rng.NormFloat64())
				if negativeBinomial {
					random = distuv.Gamma{Alpha: size, Beta: size, Src: rng}.Rand()
				}
				sums[s] = float64(poisson(rng, typical*random*math.Exp(slope*sum)))
			}
		},
		effect: func(_ *rand.Rand, values []float64) []float64 { return standardised(values, math.Log1p) },
	}
}

// copyNumber is an ordered probit model, with 30% to 90% of calls neutral. A
// tenth of the losses and of the gains are deep.
func copyNumber(rng *rand.Rand) *family {
	altered := uniform(rng, 0.1, 0.7)
	lost := altered * uniform(rng, 0.1, 0.9)
	gained := altered - lost
	return &family{
		kind: dataset.Ordinal,
		draw: func(rng *rand.Rand, sums []float64) {
			floats.Add(sums, normals(rng, len(sums)))
			cuts := quantiles(sums, lost/10, lost, 1-gained, 1-gained/10)
			for s, state := range sums {
				passed, _ := slices.BinarySearch(cuts, state)
				sums[s] = float64(passed - 2)
			}
		},
		effect: linearEffect,
	}
}

// mostlyZeroGene is zero where its level, blurred by so much noise, is lowest.
func mostlyZeroGene(zeroShare, blur float64) *family {
	return &family{
		kind: dataset.Continuous,
		draw: func(rng *rand.Rand, sums []float64) {
			floats.Add(sums, normals(rng, len(sums)))
			blurred := floats.AddScaledTo(make([]float64, len(sums)), sums, blur, normals(rng, len(sums)))
			limit := quantiles(blurred, zeroShare)[0]
			for s, level := range sums {
				sums[s] = indicator(blurred[s] > limit) * math.Exp(level/2)
			}
		},
		effect: linearEffect,
	}
}

func linearEffect(_ *rand.Rand, values []float64) []float64 {
	return standardised(values, func(value float64) float64 { return value })
}

// standardised returns a function of the values, with mean 0 and, unless it is
// constant, variance 1.
func standardised(values []float64, f func(float64) float64) []float64 {
	scores := make([]float64, len(values))
	for s, value := range values {
		scores[s] = f(value)
	}
	mean, deviation := stat.PopMeanStdDev(scores, nil)
	floats.AddConst(-mean, scores)
	if deviation > 1e-9 {
		floats.Scale(1/deviation, scores)
	}
	return scores
}

func quantiles(values []float64, shares ...float64) []float64 {
	sorted := slices.Sorted(slices.Values(values))
	cuts := make([]float64, len(shares))
	for i, share := range shares {
		cuts[i] = stat.Quantile(share, stat.Empirical, sorted, nil)
	}
	return cuts
}

func letters(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = string(rune('A' + i))
	}
	return names
}
