// Package markov finds a superset of each variable's Markov blanket, by steps (a)
// and (b) of Algorithm 1 of Xu, Jia and Liang (2019): its neighbours, on which it
// depends marginally, and its spouses, with which it shares a neighbour. Each
// method brings its own way to score them.
package markov

import (
	"context"
	"slices"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/empbayes"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/fdr"
)

// Link is a marginal test that a variable keeps.
type Link struct {
	To int32
	Z  float32
	R  float32 // the pair's correlation, for the spouses
}

// Marginal finds each variable's strongest marginal tests above a floor. A method
// embeds it in a stage of its own, which adds Open.
type Marginal struct{ Floor float64 }

func (Marginal) Name() string            { return engine.Marginal }
func (Marginal) Tiles(j *engine.Job) int { return j.View().Space.PanelTiles() }

func (Marginal) Valid(j *engine.Job, tile int, lists [][]Link) bool {
	return engine.ValidLists(j, j.View().Space.TileVariables(tile), lists, func(l Link) int32 { return l.To })
}

// Each returns the stage's tiles. begin screens a tile, and returns the function
// that lists the links of one of its variables.
func (Marginal) Each(space *pairs.Space, begin func(ctx context.Context, tile int, first int32) (func(v int32) []Link, error)) engine.TileFunc {
	return func(ctx context.Context, tile int) (any, error) {
		variables := space.TileVariables(tile)
		links, err := begin(ctx, tile, variables.From)
		if err != nil {
			return nil, err
		}
		return engine.Map(ctx, variables, links)
	}
}

// Threshold returns the multiple test at α1, as far as a sample's scores decide
// it. Where most pairs are dependent, as in real tumours, a fitted null can wander
// anywhere, so the test is never stricter than Bonferroni's.
func Threshold(j *engine.Job, method empbayes.Method, sampled []float64) *fdr.Test {
	test, size := fdr.New(engine.Marginal, method, j.Options.ScreenFDR, 2*j.PairCount(), sampled), int64(len(sampled))
	test.Z = test.Bonferroni()
	if cut, passed := test.LowestPassing(sampled, size); passed >= fdr.LeastHits || size == test.Tests {
		test.Z, test.Passed = min(test.Z, cut), int64(float64(passed)*(float64(test.Tests)/float64(size)))
	}
	return test
}

// Neighbours is step (a). It runs a method's marginal stage, and keeps the links
// that pass the test or that the rules require.
//
// Lists are cut short, so they count all discoveries only where those are few.
// Where they are many, the sample's threshold stands.
func Neighbours[S interface {
	~struct{ Marginal }
	engine.StageOf[[][]Link]
}](r *engine.Run, test *fdr.Test) [][]Link {
	limit := r.ListLimit(r.Options.C1)
	lists := engine.Concat(r, S{Marginal{Floor: min(test.Z, test.Floor(int64(r.Size())*int64(limit)))}})
	if !slices.ContainsFunc(lists, func(list []Link) bool { return len(list) == limit }) {
		test.Z, test.Passed = test.Bonferroni(), 0 // the lists hold every discovery
	}
	// Scores above the threshold so far only need counting, which saves their sort.
	scores := make([]float64, 0, Count(lists))
	for _, list := range lists {
		for _, l := range list {
			scores = append(scores, min(float64(l.Z), test.Z))
		}
	}
	if slices.ContainsFunc(scores, func(z float64) bool { return z < test.Z }) {
		cut, _ := test.LowestPassing(scores, test.Tests)
		test.Z = min(cut, test.Z)
	}
	parallel.Each(len(lists), func(v int) {
		lists[v] = slices.DeleteFunc(lists[v], func(l Link) bool { return float64(l.Z) < test.Z })
	})
	test.Passed = max(test.Passed, int64(Count(lists)))
	r.Thresholds = []fdr.Record{test.Record}

	for i, required := range engine.Concat(r, pilotStage{r.Rules.Required}) {
		pair := r.Rules.Required[i]
		for _, ends := range [][2]int32{{pair.A, pair.B}, {pair.B, pair.A}} {
			if !slices.ContainsFunc(lists[ends[0]], func(l Link) bool { return l.To == ends[1] }) {
				lists[ends[0]] = append(lists[ends[0]], Link{To: ends[1], R: required.R})
			}
		}
	}
	r.Meter.Lap(engine.Marginal)
	return lists
}

// Count returns the number of links.
func Count(lists [][]Link) (links int) {
	for _, list := range lists {
		links += len(list)
	}
	return links
}
