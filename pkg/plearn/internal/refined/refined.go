// Package refined keeps the stages of the paper's Algorithm 1, and sharpens them.
// The paper's Theorem 1 allows any superset of the Markov blanket, and a smaller
// one gives more power. So blankets are pruned, and each test is given its
// response's own. A pair is then judged by the mean of its two tests.
package refined

import (
	"context"

	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/empbayes"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/conditional"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/factors"
	"github.com/plearn/plearn/pkg/plearn/internal/markov"
	"github.com/plearn/plearn/pkg/plearn/internal/screen"
)

// Method is the refined one.
var Method = &engine.Method{
	Learn: learn, Cost: predict, Wire: []any{marginalStage{}, spouseStage{}, pruneStage{}, screenRule{}},
	// Pruning keeps a handful of a pool, and longer lists only cost time.
	Design: design{}, MostListed: 64,
	Transform: "normal", Factors: "auto", Properties: engine.Properties{Prunes: true},
}

func learn(r *engine.Run) {
	Blankets(r)
	Edges(r, conditional.Plan{Level: r.Options.FDR, Reach: 1})
	conditional.Marry(r, "")
}

// Blankets adjusts the run and finds its blankets. It returns the pools of
// neighbours and spouses that they were pruned from.
func Blankets(r *engine.Run) (pools engine.Lists) {
	factors.Adjust(r)
	// Most pairs of real tumours are dependent marginally, which leaves no null to fit.
	test := markov.Threshold(r.Job, empbayes.StepUp, markov.PilotScores(r))
	neighbours := markov.Neighbours[marginalStage](r, test)
	pools = engine.Concat(r, spouseStage{markov.Spouses{Neighbours: neighbours}})
	r.Blankets = engine.Concat(r, pruneStage{pools})
	return pools
}

// Edges is conditional.Edges, for a plan that has its Level, Reach and Rough.
func Edges(r *engine.Run, plan conditional.Plan) (tested []conditional.Evidence, floors screen.Floors) {
	plan.ByClass, plan.Screen = true, screenRule{}
	plan.Trial = func(s *conditional.Search, survivors []screen.Survivor) []screen.Survivor {
		survivors = conditional.WithoutWeakScores(s, survivors)
		reviseMeter(r, survivors)
		return survivors
	}
	for _, blanket := range r.Blankets { // which counts most edges twice
		plan.Expected += int64(len(blanket))
	}
	return conditional.Edges(r, plan)
}

// design gives each test its response's blanket, and scores a pair by the mean of
// its two. One alone is too liberal for a rare response with a selected blanket.
type design struct{}

func (design) Owner(_ engine.Lists, response, _ int32) int32 { return response }
func (design) Scores(logP [2]float64) ([2]float64, int)      { return [2]float64{mean(logP)}, 1 }
func (design) LogP(logP [2]float64) float64                  { return tails.Normal(mean(logP)) }
func (design) Needed(floor, other float64) float64           { return 2*floor - other }

func mean(logP [2]float64) float64 { return (tails.Z(logP[0]) + tails.Z(logP[1])) / 2 }

// marginalStage only nominates candidates, which later stages test exactly, so the
// screen's estimates serve as they are. They are the F test if an end is Gaussian,
// the G test for a plain 2×2 table, and else a score test.
type marginalStage struct{ markov.Marginal }

func (s marginalStage) Open(j *engine.Job) engine.TileFunc {
	space, limit := j.View().Space, j.ListLimit(j.Options.C1)
	margins := pairs.Margins{
		Pair: func(_, _ int32) float64 { return 0 },
		Most: func(v int32) float64 {
			if j.Discrete(v) {
				return screen.TableMargin
			}
			return 0
		},
	}
	return s.Each(space, func(ctx context.Context, tile int, first int32) (func(int32) []markov.Link, error) {
		partners, err := space.Strongest(ctx, tile, limit, s.Floor, margins)
		return func(v int32) (links []markov.Link) {
			links = make([]markov.Link, len(partners[v-first]))
			for i, p := range partners[v-first] {
				links[i] = markov.Link{To: p.Variable, Z: p.Score, R: p.R}
			}
			return links
		}, err
	})
}

// spouseStage looks at the shared neighbour's own list. That differs from the
// variables that list it only where lists are cut short, and stays short at a hub.
type spouseStage struct{ markov.Spouses }

func (s spouseStage) Open(j *engine.Job) engine.TileFunc {
	return s.Find(j, s.Neighbours, false, func(f *markov.Finder, v int32) {
		if f.Space.Columns() > int(f.Size()) { // shares of different widths do not compare
			for i, c := range f.Candidates {
				f.Candidates[i].Score = float32(f.Space.EstimateGiven(c.Score, v, c.Variable).Score(0))
			}
		}
	})
}
