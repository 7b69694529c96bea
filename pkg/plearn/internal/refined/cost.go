package refined

import (
	"math"

	"github.com/plearn/plearn/pkg/plearn/internal/cost"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/factors"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

func predict(j *engine.Job) ([]engine.StageTime, int64) {
	stages, _, _ := Predict(j)
	return stages, 0
}

// Predict returns the seconds of each stage. For stages that build on these, it
// also returns the time of a fit, and of a pass over a pool, for all variables together.
func Predict(j *engine.Job) (stages []engine.StageTime, fits cost.Fit, pools float64) {
	const mostSampled = 4096 // variables
	n, p, width := float64(j.Samples), float64(j.Size()), cost.Width(j)
	given, listed := max(math.Log(n)-3.5, 1), float64(j.ListLimit(j.Options.C1))
	var survivors float64
	step := j.Size()/mostSampled + 1
	for v := int32(0); v < j.Size(); v += step {
		own, doubts := typicalFit(j, v, given*width+1), 4*width*width
		if j.Traits[v].Mutation {
			doubts = 15
		}
		// Each test of a predictor with missing values fits its null model again.
		if j.Traits[v].Missing > 0 {
			own.Test, doubts = own.Test+own.Null/2, 2*doubts
		}
		fits.Null, fits.Test = fits.Null+float64(step)*own.Null, fits.Test+float64(step)*own.Test
		survivors += float64(step) * own.Of(2, 2*given+doubts)
	}
	gram, pools := cost.Gram(j), p*listed*width*(n*0.05e-9+40e-9)
	estimate, adjusting := factors.Seconds(j)
	return append([]engine.StageTime{
		cost.Stage(engine.Factors, estimate), cost.Stage(engine.Adjust, adjusting),
		cost.Stage(engine.Marginal, 1.3*gram+10e-6*p),
		cost.Stage(engine.Spouses, min(gram, p*listed*listed*n*0.01e-9)+p*listed*listed*6e-9),
		cost.Stage(engine.Prune, fits.Of(given, 2*given)+given*pools),
	}, cost.Conditional(j, 2*fits.Test/p, 2*gram+p*p*given*given/2/cost.Rate+fits.Null, 0, survivors)...), fits, pools
}

// typicalFit is for the tests of v, with any partner.
func typicalFit(j *engine.Job, v int32, columns float64) cost.Fit {
	variable := j.Traits[v]
	var penalised float64 // the share of its tests
	switch {
	case j.Traits[v].Mutation:
		penalised = 0.9
	case j.Discrete(v) && variable.Minority < vars.FewCarriers:
		penalised = 0.3
	case variable.Classes > 1:
		penalised = 0.15
	}
	if j.Discrete(v) {
		columns = min(columns, float64(variable.Minority)/vars.CarriersPerColumn+2)
	}
	plain, firth := cost.OfFit(j, v, columns, false), cost.OfFit(j, v, columns, true)
	if j.Discrete(v) { // most of whose tests are rough, or give up
		plain.Test, firth.Test = 0.7*plain.Test, 0.45*firth.Test
	}
	return cost.Fit{Null: plain.Null + penalised*firth.Null, Test: (1-penalised)*plain.Test + penalised*firth.Test}
}
