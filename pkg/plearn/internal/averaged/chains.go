package averaged

import (
	"context"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/pkg/bayesnet/average"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
)

// chains holds the settings of the same names in average.Problem.
type chains struct {
	Seed  uint64
	Brief bool
}

// runChains samples orders of the variables in rounds, between which the model learns its priors.
func runChains(r *engine.Run, families []average.Family, classes []average.Class, how chains) *average.Posterior {
	view := r.View()
	problem := average.Problem{
		Free: view.Free(), Families: families, Widths: make([]uint8, r.Size()),
		Discrete: make([]bool, r.Size()), Groups: r.GroupOf, Classes: classes, Seed: how.Seed,
		Brief: how.Brief, Whitened: r.Mixed != nil,
	}
	for v := range r.Size() {
		problem.Widths[v], problem.Discrete[v] = uint8(view.Space.Width(v)), r.Discrete(v)
	}
	model := average.NewModel(problem)
	var done float64
	for round := model.Next(); round != nil; round = model.Next() {
		next := done + float64(round.Sweeps())/float64(average.Sweeps(int(r.Size())))
		r.Meter.Step(engine.Chains, done, next)
		checks := model.Observe(engine.Execute(r, chainStage{round}))
		r.Meter.Step(engine.Chains, next, next)
		done = next
		model.Judge(engine.Concat(r, checkStage{checks}))
	}
	defer r.Meter.Lap(engine.Chains)
	return model.Posterior()
}

// chainStage runs one round's chains. It reads no data.
type chainStage struct{ Round *average.Round }

func (chainStage) Name() string            { return engine.Chains }
func (s chainStage) Tiles(*engine.Job) int { return len(s.Round.Parts) }

func (s chainStage) Valid(j *engine.Job, tile int, outcome average.Outcome) bool {
	return s.Round.Possible(tile, &outcome, j.Size())
}

func (chainStage) Needs(*engine.Job, int) []blocks.Need { return nil }

func (s chainStage) Open(*engine.Job) engine.TileFunc {
	return func(ctx context.Context, tile int) (any, error) { return s.Round.Run(ctx, tile) }
}

// checkStage holds a round's likeliest network against the data.
type checkStage struct{ Checks []average.Check }

func (checkStage) Name() string            { return engine.Chains }
func (s checkStage) Tiles(*engine.Job) int { return s.tiling().Tiles() }

func (s checkStage) tiling() engine.Tiling {
	return engine.Tiling{Items: int32(len(s.Checks)), PerTile: 256}
}

func (s checkStage) Valid(_ *engine.Job, tile int, results []average.Agreement) bool {
	return len(results) == s.tiling().Of(tile).Len()
}

func (s checkStage) Open(j *engine.Job) engine.TileFunc {
	view := j.View()
	return func(ctx context.Context, tile int) (any, error) {
		scorer := &average.Scorer{Columns: view.Space, Free: view.Free()}
		return engine.Map(ctx, s.tiling().Of(tile), func(i int32) average.Agreement { return scorer.Check(s.Checks[i]) })
	}
}
