package markov

import (
	"context"
	"slices"

	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
)

// Wire holds a value of each type of stage and output here.
var Wire = []any{pilotStage{}, []Link{}, [][]Link{}}

// PilotScores returns the linear scores of both orders of a sample of the pairs.
func PilotScores(r *engine.Run) []float64 {
	return bothOrders(engine.Concat(r, pilotStage{r.Rules.Tested.Sample(engine.LeastSample)}))
}

// EstimatedScores is PilotScores for a caller that may read the data.
func EstimatedScores(j *engine.Job) []float64 {
	var links []Link
	for _, p := range j.Rules.Tested.Sample(engine.LeastSample) {
		links = append(links, estimate(j.View().Space, p))
	}
	return bothOrders(links)
}

func bothOrders(links []Link) (scores []float64) {
	for _, l := range links {
		scores = append(scores, float64(l.Z), float64(l.Z))
	}
	return scores
}

func estimate(space *pairs.Space, p pairs.Pair) Link {
	return Link{p.B, float32(space.Marginal(p.A, p.B).Score(0)), space.Correlation(p.A, p.B)}
}

// pilotStage estimates the marginal tests of listed pairs. That is quick, but it is the first
// stage to read the whole view. So a large study's has tiles enough for every worker, who would
// otherwise wait for a few to fetch the view, and then fetch it themselves.
type pilotStage struct{ Pairs []pairs.Pair }

func (pilotStage) Name() string              { return engine.Pilot }
func (s pilotStage) Tiles(j *engine.Job) int { return s.tiling(j).Tiles() }

func (s pilotStage) tiling(j *engine.Job) engine.Tiling {
	tiles := 1 + 6*(j.View().Space.Parts()-1)
	return engine.Tiling{Items: int32(len(s.Pairs)), PerTile: int32(len(s.Pairs)/min(tiles, 2048) + 1)}
}

func (s pilotStage) Valid(j *engine.Job, tile int, links []Link) bool {
	some := s.tiling(j).Of(tile)
	return slices.EqualFunc(links, s.Pairs[some.From:some.To], func(l Link, p pairs.Pair) bool { return l.To == p.B })
}

func (s pilotStage) Open(j *engine.Job) engine.TileFunc {
	return func(ctx context.Context, tile int) (any, error) {
		return engine.Map(ctx, s.tiling(j).Of(tile), func(i int32) Link { return estimate(j.View().Space, s.Pairs[i]) })
	}
}
