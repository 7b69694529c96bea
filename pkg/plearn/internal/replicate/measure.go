// Package replicate tests a network's edges in another cohort, and tells a failure
// that contradicts an edge from one that only lacks power.
package replicate

import (
	"context"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/buckets"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Finding is what one cohort shows of a link. The zero Finding is that of a cohort
// that could not measure it.
type Finding struct {
	// Effect is on the scale of a partial correlation, and Z is its normal score. Both
	// have a sign unless Unsigned is set; Z is then Φ⁻¹(1 - p).
	Effect, Z float64
	Unsigned  bool
	// Extra counts the degrees of freedom of its test beyond the first.
	Extra int
	// Discrete is set if an end is. The effect then also depends on how common its levels are.
	Discrete bool
	// Samples is the number of independent samples behind it: one over the variance of Fisher's z.
	Samples float64
}

// Reported returns the finding behind an edge's effect and two-sided p-value. Those
// also tell how many samples it rests on, which is at most so many.
func Reported(effect, logP, samples float64) Finding {
	if math.IsNaN(effect + logP) {
		return Finding{}
	}
	z := tails.Z(logP - math.Ln2)
	if implied := z * z / -math.Log1p(-effect*effect); implied > 1 {
		samples = min(samples, implied)
	}
	return Finding{Effect: effect, Z: math.Copysign(z, effect), Samples: samples}
}

// Missed returns the strongest finding, of an effect's sign, that a cohort of so many samples
// would likely have missed at a threshold in z.
func Missed(effect, threshold, samples float64) Finding {
	return Finding{Effect: math.Copysign(math.Tanh((threshold+2*blur)/math.Sqrt(samples)), effect), Samples: samples}
}

// fisher is Fisher's z of an effect, which stays finite for a perfect one.
func fisher(effect float64) float64 {
	const nearly = 1 - 1e-9
	return math.Atanh(max(min(effect, nearly), -nearly))
}

// Measure tests pairs of the job's variables as a run would, given the blankets. A pair
// with a negative end is not measured.
func Measure(ctx context.Context, j *engine.Job, blankets engine.Lists, list [][2]int32) ([]Finding, error) {
	// Test 2i + side has that end of pair i as its response. Those of one response share a fit.
	response := func(test int) int32 { return list[test/2][test%2] }
	tests, _ := buckets.Sort(func(yield func(int) bool) {
		for i, pair := range list {
			if min(pair[0], pair[1]) >= 0 && (!yield(2*i) || !yield(2*i+1)) {
				return
			}
		}
	}, int(j.Size()), response)
	results, share := make([]glm.Result, 2*len(list)), j.View().Effective/float64(j.Samples)
	free := make([]float64, len(results))
	parallel.Ranges(len(tests), func(from, to int) {
		t := j.NewTester()
		var set []int32
		for _, test := range tests[from:to] {
			if ctx.Err() != nil {
				return
			}
			v, w := response(test), response(test^1)
			set = vars.Without(set, blankets[j.Method.Design.Owner(blankets, v, w)], v)
			results[test] = t.Test(v, w, set)
			free[test] = share*float64(results[test].Samples) - float64(len(t.Given)+2)
		}
	})
	findings := make([]Finding, len(list))
	parallel.Each(len(list), func(i int) {
		if both := results[2*i:][:2]; both[0].DF > 0 && both[1].DF > 0 {
			findings[i] = mean(both)
			findings[i].Discrete, findings[i].Samples = slices.ContainsFunc(list[i][:], j.Discrete), max((free[2*i]+free[2*i+1])/2, 1)
		}
	})
	return findings, ctx.Err()
}

// MeasureHazard tests a variable in Cox's model of a time to an event, which is given by
// its node, with the covariates and the rest of its blanket.
func MeasureHazard(j *engine.Job, time, v int32, blanket []int32) Finding {
	given, _ := adjust.Covariates(j.Data)
	for _, member := range vars.Without(nil, blanket, v) {
		given = append(given, j.Values(member).Predictor)
	}
	model := glm.NewModel(j.Samples)
	model.Condition(j.Outcome(time).Response, given...)
	test := model.Test(j.Values(v).Predictor, false)
	if test.DF == 0 {
		return Finding{}
	}
	f := mean([]glm.Result{test, test})
	f.Discrete, f.Samples = true, float64(test.Samples)
	return f
}

// Turned returns the finding times a sign.
func (f Finding) Turned(sign float64) Finding {
	if !f.Unsigned {
		f.Effect, f.Z = sign*f.Effect, sign*f.Z
	}
	return f
}

// mean combines a pair's two tests.
func mean(both []glm.Result) (f Finding) {
	f.Extra = max(both[0].DF, both[1].DF) - 1
	f.Unsigned = f.Extra > 0
	for _, test := range both {
		if f.Unsigned {
			f.Effect, f.Z = f.Effect+math.Abs(test.Effect)/2, f.Z+tails.Z(test.LogP)/2
		} else {
			f.Effect, f.Z = f.Effect+test.Effect/2, f.Z+math.Copysign(tails.Z(test.LogP-math.Ln2), test.Effect)/2
		}
	}
	return f
}
