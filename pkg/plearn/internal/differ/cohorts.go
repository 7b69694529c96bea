package differ

import (
	"context"

	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/factors"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// cohorts holds each cohort's own adjustment. One for all samples would mix the cohorts'
// samples, and with them their links.
type cohorts []adjust.Model

// cohortStage estimates one in each tile.
type cohortStage struct{ engine.OfValues }

func (cohortStage) Name() string            { return engine.Cohorts }
func (cohortStage) Tiles(j *engine.Job) int { return len(j.Data.Cohorts) }

func (cohortStage) Valid(j *engine.Job, tile int, model adjust.Model) bool {
	return factors.Possible(model, len(j.Data.Cohorts[tile].Samples), j.Options.Factors)
}

func (cohortStage) Open(j *engine.Job) engine.TileFunc {
	sets := setsOf(j)
	return func(_ context.Context, tile int) (any, error) {
		set := sets[tile]
		return factors.Of(adjust.NewView(set, j.Rules.Tested, adjust.Model{}, nil), min(j.Options.Factors, set.Samples/4)), nil
	}
}

// setsOf returns each cohort's variables, which are numbered as the job's. It reads them all.
func setsOf(j *engine.Job) []*vars.Set {
	return engine.Kept(j, nil, func() (sets []*vars.Set) {
		for c, cohort := range j.Data.Cohorts {
			set, traits := j.Subset(j.Data.OfCohort(c), cohort.Samples, nil), []vars.Traits{}
			for block := range set.Table.Len() {
				traits = append(traits, set.Count(block)...)
			}
			sets = append(sets, set.Counted(traits))
		}
		return sets
	})
}

// views returns each cohort's adjusted data.
func (c cohorts) views(j *engine.Job) []*adjust.View {
	sets := setsOf(j)
	return engine.Kept(j, c, func() (views []*adjust.View) {
		for cohort, set := range sets {
			views = append(views, adjust.NewView(set, j.Rules.Tested, c[cohort], nil))
		}
		return views
	})
}
