package traits

import (
	"context"
	"slices"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Wire holds a value of each type of stage and output here.
var Wire = []any{estimateStage{}, testStage{}, []Link{}}

// Scores are either given, or those of modules. A tile computes the latter as it needs them,
// since all together they can be a twentieth of the data.
type Scores struct {
	Given   []Score
	Modules []Module
}

func (s Scores) count() int { return len(s.Given) + len(s.Modules) }

func (s Scores) number(k int) int {
	if s.Given != nil {
		return s.Given[k].Number
	}
	return s.Modules[k].Number
}

func (s Scores) at(set *vars.Set, k int) Score {
	if s.Given != nil {
		return s.Given[k]
	}
	return s.Modules[k].Score(set)
}

// estimateStage estimates every score's link to every trait. Links are numbered by their
// scores' places. Its tiles divide the modules or, where there are none, the traits.
type estimateStage struct {
	Scores
	Traits []int32
	LogP   float64 // above which a link cannot pass
}

func (estimateStage) Name() string            { return engine.Traits }
func (s estimateStage) Tiles(*engine.Job) int { return s.tiling().Tiles() }

func (s estimateStage) tiling() engine.Tiling {
	if s.Given != nil {
		return engine.Tiling{Items: int32(len(s.Traits)), PerTile: 1024}
	}
	return engine.Tiling{Items: int32(len(s.Modules) * min(len(s.Traits), 1)), PerTile: 16}
}

func (s estimateStage) of(tile int) (scores pairs.Range, traits []int32) {
	some := s.tiling().Of(tile)
	if s.Given != nil {
		return pairs.Range{To: int32(len(s.Given))}, s.Traits[some.From:some.To]
	}
	return some, s.Traits
}

func (s estimateStage) Needs(j *engine.Job, tile int) []blocks.Need {
	_, traits := s.of(tile)
	var variables []int32
	for _, node := range traits {
		variables = append(variables, j.VariableOf[node])
	}
	return j.Needs(variables)
}

func (s estimateStage) Valid(_ *engine.Job, tile int, links []Link) bool {
	scores, traits := s.of(tile)
	return !slices.ContainsFunc(links, func(link Link) bool {
		_, known := slices.BinarySearch(traits, link.Trait)
		return !known || link.Number < int(scores.From) || link.Number >= int(scores.To)
	})
}

func (s estimateStage) Open(j *engine.Job) engine.TileFunc {
	return func(ctx context.Context, tile int) (any, error) {
		scores, traits := s.of(tile)
		t, units, links := newTester(j.Set), [][]float32{}, []Link{}
		for k := scores.From; k < scores.To && ctx.Err() == nil; k++ {
			units = append(units, s.at(j.Set, int(k)).Values)
		}
		for i := 0; i < len(traits) && ctx.Err() == nil; i++ {
			links = t.estimate(links, units, int(scores.From), traits[i], s.LogP)
		}
		return links, ctx.Err()
	}
}

// testStage tests listed links exactly. Those of one score are adjacent.
type testStage struct {
	Scores
	Links []Link
}

func (testStage) Name() string                         { return engine.Traits }
func (s testStage) Tiles(*engine.Job) int              { return s.tiling().Tiles() }
func (s testStage) tiling() engine.Tiling              { return engine.Cut(int32(len(s.Links))) }
func (testStage) Needs(*engine.Job, int) []blocks.Need { return nil }

func (s testStage) Valid(_ *engine.Job, tile int, links []Link) bool {
	some := s.tiling().Of(tile)
	return slices.EqualFunc(links, s.Links[some.From:some.To], func(a, b Link) bool { return a.Number == b.Number && a.Trait == b.Trait })
}

func (s testStage) Open(j *engine.Job) engine.TileFunc {
	return func(ctx context.Context, tile int) (any, error) {
		t, score, last := newTester(j.Set), Score{}, -1
		return engine.Map(ctx, s.tiling().Of(tile), func(i int32) Link {
			link := s.Links[i]
			if link.Number != last {
				score, last = s.at(j.Set, link.Number), link.Number
			}
			t.test(&link, &score)
			return link
		})
	}
}
