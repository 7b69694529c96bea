package averaged

import (
	"context"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// mostCrossed is how many of a variable's discrete neighbours are tried, in twos and threes.
const mostCrossed = 5

// withoutInteractions drops the links that discrete neighbours explain together. Every
// model here adds up its predictors' effects. Where two parents act in combination, as
// in a table of probabilities, their children stay dependent given both, and seem linked.
func withoutInteractions(r *engine.Run, edges []engine.Edge) []engine.Edge {
	engine.Sort(edges)
	stage := interactionStage{Crossed: make(engine.Lists, r.Size())}
	for _, e := range edges {
		ends := r.Ends(&e)
		for _, side := range [2][2]int32{{ends.From, ends.To}, {ends.To, ends.From}} {
			if list := &stage.Crossed[side[0]]; e.Kind == engine.Direct && r.Traits[side[1]].Factor && len(*list) < mostCrossed {
				*list = append(*list, side[1])
			}
		}
	}
	var places []int
	for i, e := range edges {
		// Such parents are neighbours of both children, or of one and of the other's parent.
		if ends := r.Ends(&e); e.Kind == engine.Direct && max(len(vars.Without(nil, stage.Crossed[ends.From], ends.To)), len(vars.Without(nil, stage.Crossed[ends.To], ends.From))) >= 2 {
			stage.Pairs, places = append(stage.Pairs, pairs.Of(ends.From, ends.To)), append(places, i)
		}
	}
	for i, explained := range engine.Concat(r, stage) {
		if explained {
			edges[places[i]].Probability = 0
		}
	}
	return slices.DeleteFunc(edges, func(e engine.Edge) bool { return e.Probability == 0 })
}

// interactionStage tells, of each pair, whether an interaction explains it.
type interactionStage struct {
	Pairs   []pairs.Pair
	Crossed engine.Lists // each variable's strongest discrete neighbours
}

func (interactionStage) Name() string            { return engine.Links }
func (s interactionStage) Tiles(*engine.Job) int { return s.tiling().Tiles() }
func (s interactionStage) tiling() engine.Tiling { return engine.Cut(int32(len(s.Pairs))) }

func (s interactionStage) Valid(_ *engine.Job, tile int, explained []bool) bool {
	return len(explained) == s.tiling().Of(tile).Len()
}

func (s interactionStage) Open(j *engine.Job) engine.TileFunc {
	view := j.View()
	return func(ctx context.Context, tile int) (any, error) {
		t := &strata{View: view, regression: glm.NewModel(j.Samples), of: make([]int32, j.Samples), codes: make([]float64, kernel.Padded(j.Samples))}
		return engine.Map(ctx, s.tiling().Of(tile), func(i int32) bool {
			p := s.Pairs[i]
			return t.explains(p, vars.Without(nil, s.Crossed[p.A], p.B)) || t.explains(p, vars.Without(nil, s.Crossed[p.B], p.A))
		})
	}
}
