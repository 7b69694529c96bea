package paper

import (
	"context"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/citest"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/markov"
	"github.com/plearn/plearn/pkg/plearn/internal/screen"
)

// score rounds to the precision of a link, so that a sampled test and a listed one
// compare alike with a threshold.
func score(logP float64) float32 { return float32(tails.Z(logP)) }

// marginalStage ranks a variable's partners by exact tests.
type marginalStage struct{ markov.Marginal }

func (s marginalStage) Open(j *engine.Job) engine.TileFunc {
	// The screen keeps so many times the limit, so that upper bounds which prove
	// too high do not crowd out a true neighbour.
	const spare = 8
	space, limit := j.View().Space, j.ListLimit(j.Options.C1)
	margins := pairs.Margins{
		Pair: func(v, partner int32) float64 { return pairMargin(j, v, partner) },
		Most: func(v int32) float64 { return pairMargin(j, v, v) + screen.TableMargin },
	}
	return s.Each(space, func(ctx context.Context, tile int, first int32) (func(int32) []markov.Link, error) {
		t := j.NewTester()
		if j.Options.Exact {
			return func(v int32) []markov.Link { return s.strongest(t, v, everyPartner(j, v), limit) }, nil
		}
		partners, err := space.Strongest(ctx, tile, spare*limit, s.Floor, margins)
		return func(v int32) []markov.Link { return s.strongest(t, v, partners[v-first], limit) }, err
	})
}

func everyPartner(j *engine.Job, v int32) []pairs.Partner {
	partners := make([]pairs.Partner, 0, j.Size())
	for partner := range j.Size() {
		if j.Rules.Tested.Allows(v, partner) {
			partners = append(partners, pairs.Partner{Candidate: pairs.Candidate{Variable: partner, Score: float32(math.Inf(1))}})
		}
	}
	return partners
}

// strongest tests candidates, in the order of their upper bounds, until none that
// is left could make the list.
func (s marginalStage) strongest(t *citest.Tester, v int32, candidates []pairs.Partner, limit int) []markov.Link {
	links := make([]markov.Link, 0, min(limit, len(candidates))+1)
	for _, c := range candidates {
		if len(links) == limit && c.Score < links[limit-1].Z {
			break
		}
		c.Score = score(t.Test(v, c.Variable, nil).LogP)
		place, _ := slices.BinarySearchFunc(links, c.Candidate, func(l markov.Link, c pairs.Candidate) int {
			return pairs.Stronger(pairs.Candidate{Variable: l.To, Score: l.Z}, c)
		})
		if float64(c.Score) >= s.Floor && place < limit {
			links = slices.Insert(links, place, markov.Link{To: c.Variable, Z: c.Score, R: t.Space.Correlation(v, c.Variable)})
			links = links[:min(len(links), limit)]
		}
	}
	return links
}

// spouseStage looks at every variable that lists a shared neighbour, and ranks by exact tests.
type spouseStage struct{ markov.Spouses }

func (s spouseStage) Open(j *engine.Job) engine.TileFunc {
	listers := make([][]markov.Link, j.Size())
	for v, list := range s.Neighbours {
		for _, l := range list {
			listers[l.To] = append(listers[l.To], markov.Link{To: int32(v), Z: l.Z, R: l.R})
		}
	}
	return s.Find(j, listers, true, func(f *markov.Finder, v int32) { scoreExactly(j, f, v) })
}

// scoreExactly turns the candidates' best shares into scores of exact tests. It
// first tests the likeliest spouses, by their best routes. That sets the score to
// beat, and only routes that might beat it are tested next.
func scoreExactly(j *engine.Job, f *markov.Finder, v int32) {
	lastKept := func() float32 { return f.Best()[j.ListLimit(j.Options.C2)-1].Score }
	least, shares := lastKept(), slices.Clone(f.Candidates)
	for i := range f.Candidates {
		f.Candidates[i].Score = tails.MinZ
	}
	test := func(c *pairs.Candidate, neighbour int32) {
		c.Score = max(c.Score, score(f.Test(v, c.Variable, []int32{neighbour}).LogP))
	}
	likeliest := func(place int32, share float32) bool { return share >= least && share == shares[place].Score }
	f.Routes(v, func(place, neighbour int32, share float32) {
		if likeliest(place, share) {
			test(&f.Candidates[place], neighbour)
		}
	})
	toBeat := lastKept()
	f.Routes(v, func(place, neighbour int32, share float32) {
		c := &f.Candidates[place]
		bound := f.Space.EstimateGiven(share, v, c.Variable).Score(pairMargin(j, v, c.Variable))
		if !likeliest(place, share) && (j.Options.Exact || bound >= float64(max(toBeat, c.Score))) {
			test(c, neighbour)
		}
	})
}
