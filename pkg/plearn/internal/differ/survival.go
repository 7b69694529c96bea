package differ

import (
	"context"
	"slices"

	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/outcome"
)

// hazardStage compares every variable's hazard ratio for one time to an event, given that
// one's blanket. As in its model of all samples, the variables are not whitened.
type hazardStage struct {
	engine.OfValues
	Node    int32
	Blanket []int32
}

func (hazardStage) Name() string            { return engine.Differences }
func (hazardStage) Tiles(j *engine.Job) int { return engine.Cut(j.Size()).Tiles() }

func (hazardStage) Valid(j *engine.Job, tile int, outcomes []Outcome) bool {
	return valid(outcomes, engine.Cut(j.Size()).Of(tile).Len(), len(j.Data.Cohorts))
}

func (s hazardStage) Open(j *engine.Job) engine.TileFunc {
	sets := setsOf(j)
	return func(ctx context.Context, tile int) (any, error) {
		var fitters []*fitter
		for _, set := range sets {
			view := &adjust.View{Set: set, Effective: float64(set.Samples)}
			view.Covariates, _ = adjust.Covariates(set.Data)
			fitters = append(fitters, newFitter(view))
		}
		return engine.Map(ctx, engine.Cut(j.Size()).Of(tile), func(v int32) Outcome {
			estimates := make([]estimate, len(fitters))
			for c, f := range fitters {
				estimates[c] = s.estimate(f, v)
			}
			return compare(estimates)
		})
	}
}

func (s hazardStage) estimate(f *fitter, v int32) estimate {
	const eventsPerColumn = 3
	f.given = append(f.given[:0], f.Covariates...)
	for _, member := range s.Blanket {
		if member != v {
			f.given = append(f.given, f.Values(member).Predictor)
		}
	}
	time := f.Outcome(s.Node)
	if time.Minority < eventsPerColumn*(1+adjust.Columns(f.given)) || !f.comparable(v) {
		return estimate{}
	}
	return f.wald(time.Response, f.Values(v).Predictor, 1, false)
}

// hazards returns a contrast for each time to an event with each variable that could be its parent.
func hazards(r *engine.Run, models []outcome.Model) (contrasts []Contrast) {
	for _, model := range models {
		stage := hazardStage{Node: model.Node}
		for _, term := range model.Blanket() {
			stage.Blanket = append(stage.Blanket, term.Variable)
		}
		outcomes := engine.Concat(r, stage)
		for _, v := range r.Originals {
			if !slices.Contains(r.Rules.OfOutcome[model.Node].Forbidden, v) {
				contrasts = append(contrasts, Contrast{Outcome: outcomes[v], Nodes: [2]int32{r.NodeOf[v], model.Node}, LogP: outcomes[v].logP(1), isLink: slices.Contains(stage.Blanket, v)})
			}
		}
	}
	return contrasts
}
