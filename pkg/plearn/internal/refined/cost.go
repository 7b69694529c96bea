package refined

import (
	"math"

	"github.com/plearn/plearn/pkg/plearn/internal/cost"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/factors"
	"github.com/plearn/plearn/pkg/plearn/internal/screen"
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
	given, listed := max(min(math.Log(n)-3.5, p/4), 1), float64(j.ListLimit(j.Options.C1))
	var survivors float64
	step := j.Size()/mostSampled + 1
	for v := int32(0); v < j.Size(); v += step {
		own, doubts := typicalFit(j, v, given*width+1), 4*width*width
		// Ordinal values and categories say more than two values do, and get larger blankets.
		if j.Discrete(v) && (j.Traits[v].Merged || j.Traits[v].Classes > 1) {
			own = typicalFit(j, v, 2*given*width+1)
		}
		// Each test of a predictor with missing values fits its null model again.
		if j.Traits[v].Missing > 0 {
			own.Test, doubts = own.Test+own.Null/2, 2*doubts
		}
		fits.Null, fits.Test = fits.Null+float64(step)*own.Null, fits.Test+float64(step)*own.Test
		survivors += float64(step) * own.Of(2, 2*given+doubts)
	}
	pair, nulls, full := 2*fits.Test/p, fits.Null+2e-6*p, cost.Fullness(j)
	fits, survivors, listed = cost.Fit{Null: full * fits.Null, Test: full * fits.Test}, full*survivors, full*listed
	gram, pools := cost.Gram(j), p*listed*width*(n*0.05e-9+40e-9)
	// Rare mutations that meet in a tumour pass the products, and must be looked at singly.
	mutations := cost.Mutations(j)
	meetings := cost.Crowding(j) * mutations * mutations * float64(j.PairCount()) * 50e-9
	sweep := 2*gram + p*p*given*given/2/cost.Rate + 5e-6*p*width*width + 2*meetings
	estimate, adjusting := factors.Seconds(j)
	return append([]engine.StageTime{
		cost.Stage(engine.Factors, estimate), cost.Stage(engine.Adjust, adjusting),
		cost.Stage(engine.Pilot, float64(min(j.PairCount(), engine.LeastSample))*width*width*(0.3e-6+0.6e-9*n)),
		cost.Stage(engine.Marginal, 1.3*gram+8e-6*p+meetings),
		cost.Stage(engine.Spouses, min(gram, p*listed*listed*n*0.007e-9)+p*listed*listed*4e-9),
		cost.Stage(engine.Prune, fits.Of(given, 2*given)+given*pools),
	}, cost.Conditional(j, pair, nulls, sweep, 0, survivors)...), fits, pools
}

// reviseMeter predicts the survivors' tests again, now that they and the blankets are known.
func reviseMeter(r *engine.Run, survivors []screen.Survivor) {
	const mostSampled = 4096
	step, seconds := len(survivors)/mostSampled+1, 0.0
	for i := 0; i < len(survivors); i += step {
		v, columns := survivors[i].Response, 1.0
		for _, member := range r.Blankets[v] {
			columns += float64(r.Traits[member].Width)
		}
		seconds += float64(step) * typicalFit(r.Job, v, columns+float64(r.Traits[survivors[i].Predictor].Width)).Test
	}
	r.Meter.Revise(engine.Conditional, seconds)
	r.Meter.Revise(engine.Confirm, seconds*(1-cost.FirstShare)/cost.FirstShare)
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
