// Package factors estimates what a run adjusts for, and describes it to the user.
// Subtype, purity and batch drive thousands of variables at once, and a blanket
// holds only noisy proxies for them, which then become edges. By default the cure is
// package mixed's model of the samples. A user may instead name a number of principal
// components, which become covariates (Parsana et al., 2019).
package factors

import (
	"math"
	"slices"

	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/cost"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/mixed"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Most bounds the number of factors that are covariates, or are described.
const Most = 50

// These shares of the stage's work are done once the hubs are found, and once the estimate is made.
const beforeEstimate, afterEstimate = 0.1, 0.9

// Adjust makes the run's later stages see adjusted data.
func Adjust(r *engine.Run) {
	r.Meter.Step(engine.Factors, 0, beforeEstimate)
	r.Meter.Advance(engine.Factors, 0, 1)
	model := Estimate(r, r.Options.Factors)
	scores := model.Factors
	if r.Mixed = model.Mixed; model.Mixed != nil {
		scores = standardised(model.Mixed.Directions[:min(model.Mixed.Broad, Most, r.Samples/5)], r.Samples)
	}
	r.Meter.Step(engine.Factors, afterEstimate, 1)
	r.Factors = describe(r, scores)
	r.Meter.Lap(engine.Factors)
	r.Adjust(model)
}

// Of returns the adjustment of a view that is at hand, for so many components or for engine.AutoFactors.
func Of(view *adjust.View, count int) adjust.Model {
	return estimateStage{Count: count, Categories: mostlyCategorical(view.Set)}.of(view)
}

func (s estimateStage) of(view *adjust.View) (model adjust.Model) {
	if s.Count == engine.AutoFactors {
		model.Mixed = mixed.Estimate(s.byLayerAndType(view))
	} else if s.Count > 0 {
		const passes = 10 // no component that stands above the noise needs more
		var columns [][]float32
		for _, v := range forComponents(view.Set) {
			columns = append(columns, view.Space.Own(v)...)
		}
		model.Factors = standardised(pairs.Components(columns, view.Samples, s.Count, passes), view.Samples)
	}
	return model
}

// forComponents returns as many variables as any component that stands above the noise needs.
func forComponents(set *vars.Set) (variables []int32) {
	const most = 1 << 15
	for i := 0; i < len(set.Originals); i += (len(set.Originals) + most - 1) / most {
		variables = append(variables, set.Originals[i])
	}
	return variables
}

// showsFactors reports whether a variable counts toward its group's covariance. Mutations vary
// most in a few tumours, which the burden allows for. Each of those would pass for a factor.
func showsFactors(set *vars.Set, v int32, categories bool) bool {
	return (categories || set.Traits[v].Width == 1) && !set.Traits[v].Mutation
}

func (s estimateStage) byLayerAndType(view *adjust.View) mixed.Data {
	data := mixed.Data{Samples: view.Samples, Covariates: adjust.Columns(view.Covariates), Groups: make([]mixed.Group, len(view.Groups))}
	for _, v := range view.Originals {
		columns, adjusted := &data.Others, view.Adjusted(v)
		if _, hub := slices.BinarySearch(s.Hubs, view.NodeOf[v]); !hub && showsFactors(view.Set, v, s.Categories) {
			group := &data.Groups[view.GroupOf[v]]
			columns, group.Discrete = &group.Columns, view.Discrete(v)
		}
		for _, column := range adjusted.Columns {
			*columns = append(*columns, mixed.Column{Values: column, Missing: adjusted.Missing})
		}
	}
	return data
}

// mostlyCategorical reports whether the factors must be sought in categories, such as
// genotypes. A level says little of a factor, so they count only where they are many
// and there is little else.
func mostlyCategorical(set *vars.Set) bool {
	const least = 60
	count := 0
	for _, v := range set.Originals {
		if set.Traits[v].Width > 1 {
			count++
		}
	}
	return count >= least && 2*count > len(set.Originals)
}

// standardised turns padded vectors of unit length into scores of unit variance.
func standardised(units [][]float32, samples int) (scores [][]float32) {
	for _, unit := range units {
		score := make([]float32, samples)
		for sample := range score {
			score[sample] = unit[sample] * float32(math.Sqrt(float64(samples)))
		}
		scores = append(scores, score)
	}
	return scores
}

// Seconds predicts the time of Adjust, for data that need it: that of the estimate, and that of the adjusting.
func Seconds(j *engine.Job) (estimate, adjusting float64) {
	n, p := float64(j.Samples), float64(j.Size())
	if j.Options.Factors == 0 {
		return 0, 2e-9 * n * p
	}
	shown := p * (1 - cost.Mutations(j))
	if shown == 0 {
		return 0, 2e-9 * n * p
	}
	probes := cost.Fullness(j) * min(shown, 2000) * (50e-6 + 80e-9*min(n, 2000))
	return 1.5*mixed.Products(n, shown)/cost.Rate + probes + 4e-9*n*p, 20e-9 * n * p // mostly for normal scores
}

// AllSeconds is their sum.
func AllSeconds(j *engine.Job) float64 {
	estimate, adjusting := Seconds(j)
	return estimate + adjusting
}
