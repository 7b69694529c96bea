package refined

import (
	"context"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/citest"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/rules"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

const (
	// beyondDoubt is how many times the needed score leaves no question of a member.
	beyondDoubt = 1.5
	// undiminished is the share of an earlier estimate that shows a candidate not to repeat a member.
	undiminished = 0.8
	// mostTried bounds the exact tests of one step. A rare response's estimates have
	// margins so wide that they would rule out none of its pool.
	mostTried = 8
)

// pruneStage shrinks each pool to a blanket, by forward-backward selection under
// the variable's own likelihood.
type pruneStage struct{ Pools engine.Lists }

func (pruneStage) Name() string            { return engine.Prune }
func (pruneStage) Tiles(j *engine.Job) int { return engine.Cut(j.Size()).Tiles() }

func (pruneStage) Valid(j *engine.Job, tile int, lists engine.Lists) bool {
	return engine.ValidLists(j, engine.Cut(j.Size()).Of(tile), lists, engine.Itself)
}

func (s pruneStage) Open(j *engine.Job) engine.TileFunc {
	// A member must gain 2 log p in deviance, or as much for its degrees of
	// freedom: about what the best of p unrelated variables gains by chance.
	needed := tails.Z(tails.ChiSquared(2*math.Log(float64(j.Size())), 1))
	return func(ctx context.Context, tile int) (any, error) {
		p := &pruner{Pool: citest.Pool{Tester: j.NewRoughTester()}, rules: j.Rules, needed: needed}
		return engine.Map(ctx, engine.Cut(j.Size()).Of(tile), func(v int32) []int32 { return p.prune(v, s.Pools[v]) })
	}
}

type pruner struct {
	citest.Pool
	rules  *rules.Rules
	needed float64
	ranked []pairs.Candidate
}

func (p *pruner) prune(v int32, pool []int32) []int32 {
	blanket := slices.Clone(p.rules.Partners[v])
	p.Condition(v, blanket)
	p.restart(v, pool, blanket)
	// With missing values, tests differ in their samples, and steps can cycle.
	var visited [][]int32
	for range 3 * len(pool) {
		if best, ok := p.bestAddition(v, pool, blanket); ok {
			blanket = append(blanket, best)
			p.Recondition(blanket)
			p.Linear.Choose(best)
			continue
		}
		size := len(blanket)
		for weakest := p.weakest(v, blanket); weakest >= 0; weakest = p.weakest(v, blanket) {
			blanket = slices.Delete(blanket, weakest, weakest+1)
			p.Recondition(blanket)
		}
		if len(blanket) == size {
			break
		}
		members := slices.Sorted(slices.Values(blanket))
		if slices.ContainsFunc(visited, func(earlier []int32) bool { return slices.Equal(earlier, members) }) {
			break
		}
		visited = append(visited, members)
		p.restart(v, pool, blanket)
	}
	return blanket
}

func (p *pruner) restart(v int32, pool, blanket []int32) {
	p.ranked = p.ranked[:0]
	p.Begin(v, pool, blanket)
}

// room returns how many more columns the blanket may have.
func (p *pruner) room(v int32, blanket []int32) int {
	room := p.MostGiven()
	if p.Discrete(v) {
		room = min(room, (p.Minority(v)+vars.CarriersPerColumn-1)/vars.CarriersPerColumn)
	}
	for _, member := range blanket {
		room -= p.Space.Width(member)
	}
	return room
}

// bestAddition tests candidates exactly in the order of their estimates, until
// one is beyond doubt or beats the estimates of the rest, or none of those could gain enough.
func (p *pruner) bestAddition(v int32, pool, blanket []int32) (best int32, ok bool) {
	if p.room(v, blanket) <= 0 {
		return 0, false
	}
	// A pass over the pool costs more than a test. So the last one serves again
	// if its next candidate has lost little to the members added since.
	if len(p.ranked) > 0 {
		if c := p.takeStrongest(); float64(c.Score) > beyondDoubt*p.needed {
			if least := max(beyondDoubt*p.needed, undiminished*float64(c.Score)); p.score(least, v, c.Variable, blanket) > least {
				return c.Variable, true
			}
		}
	}
	p.rank(v, pool, blanket)
	highest := p.needed
	for tried := 0; len(p.ranked) > 0 && highest <= beyondDoubt*p.needed && tried < mostTried; tried++ {
		c := p.takeStrongest()
		if ok && float64(c.Score) < highest {
			break
		}
		if z := p.score(highest, v, c.Variable, blanket); z > highest {
			best, highest, ok = c.Variable, z, true
		}
	}
	return best, ok
}

func (p *pruner) score(needed float64, v, candidate int32, blanket []int32) float64 {
	return tails.Z(p.TestFor(needed, v, candidate, blanket).LogP)
}

// rank lists the candidates whose estimates could gain enough.
func (p *pruner) rank(v int32, pool, blanket []int32) {
	p.ranked = p.ranked[:0]
	null := p.Estimate(v, blanket)
	margin, lost := nullMargin(null), lostShare(p.Samples, null)
	for i, e := range p.Estimates {
		if e.Score(margin+lostMargin(p.Samples, lost, p.Traits[pool[i]].Missing, e.Explained)) >= p.needed && !slices.Contains(blanket, pool[i]) {
			p.ranked = append(p.ranked, pairs.Candidate{Variable: pool[i], Score: float32(e.Score(0))})
		}
	}
}

func (p *pruner) takeStrongest() pairs.Candidate {
	c := slices.MinFunc(p.ranked, pairs.Stronger)
	p.ranked = slices.DeleteFunc(p.ranked, func(other pairs.Candidate) bool { return other == c })
	return c
}

// weakest returns the place of the member that gains least given the others,
// if that is too little, or else -1.
func (p *pruner) weakest(v int32, blanket []int32) int {
	place, lowest := -1, p.needed
	for i, member := range blanket {
		if p.rules.Requires(v, member) {
			continue
		}
		enough := beyondDoubt * beyondDoubt * (p.needed*p.needed + 2*float64(p.Space.Width(member)*int(p.Traits[v].Classes)))
		if z := tails.Z(p.GainsAtLeast(i, enough).LogP); z < lowest {
			place, lowest = i, z
		}
	}
	return place
}
