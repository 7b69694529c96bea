package averaged

import (
	"context"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
)

// mostCrossed is how many of a variable's discrete neighbours are tried, in twos and threes.
const mostCrossed = 5

// withoutInteractions drops the links that discrete neighbours explain together. Every
// model here adds up its predictors' effects. Where two parents act in combination, as
// in a table of probabilities, their children stay dependent given both, and seem linked.
func withoutInteractions(r *engine.Run, edges []engine.Edge) []engine.Edge {
	discrete := sidesOf(r, func(v int32) bool { return r.Traits[v].Factor }, edges)
	parallel.Each(int(r.Size()), func(v int) {
		slices.SortFunc(discrete.of(int32(v)), func(a, b side) int { return engine.Compare(a.edge, b.edge) })
	})
	cross := func(v, partner int32) (c crossed) {
		for _, s := range discrete.of(v)[:min(len(discrete.of(v)), mostCrossed)] {
			if s.other != partner {
				c.Variables[c.Count], c.Count = s.other, c.Count+1
			}
		}
		return c
	}
	var stage interactionStage
	var places []int
	for i := range edges {
		if edges[i].Kind != engine.Direct {
			continue
		}
		// Such parents are neighbours of both children, or of one and of the other's parent.
		ends := r.Ends(&edges[i])
		if both := [2]crossed{cross(ends.From, ends.To), cross(ends.To, ends.From)}; max(both[0].Count, both[1].Count) >= 2 {
			stage.Pairs, stage.Crossed, places = append(stage.Pairs, pairs.Of(ends.From, ends.To)), append(stage.Crossed, both), append(places, i)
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
	Crossed [][2]crossed // at each end
}

// crossed lists a variable's strongest discrete neighbours, but for the other end of a pair.
type crossed struct {
	Count     int32
	Variables [mostCrossed]int32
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
			return slices.ContainsFunc(s.Crossed[i][:], func(c crossed) bool { return t.explains(s.Pairs[i], c.Variables[:c.Count]) })
		})
	}
}
