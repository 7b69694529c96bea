package conditional

import (
	"cmp"
	"context"
	"slices"

	"github.com/plearn/plearn/internal/base/buckets"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/screen"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Evidence is a pair's exact tests: with A as the response, then with B.
type Evidence struct {
	Pair         pairs.Pair
	LogP, Effect [2]float64
}

// Score returns the higher of what the pair enters in the multiple test.
func (e *Evidence) Score(j *engine.Job) float64 {
	z, _ := j.Method.Design.Scores(e.LogP)
	return z[0]
}

// Edge returns the pair as a result reports it.
func (e *Evidence) Edge(j *engine.Job, logQ float64) engine.Edge {
	edge := engine.Edge{
		From: j.NodeOf[e.Pair.A], To: j.NodeOf[e.Pair.B], Effect: (e.Effect[0] + e.Effect[1]) / 2,
		LogP: j.Method.Design.LogP(e.LogP), LogQ: logQ, LogPFrom: e.LogP[0], LogPTo: e.LogP[1],
	}
	if edge.From > edge.To {
		edge.From, edge.To, edge.LogPFrom, edge.LogPTo = edge.To, edge.From, edge.LogPTo, edge.LogPFrom
	}
	return edge
}

// Tests is the stage that tests listed pairs exactly.
type Tests struct {
	Label string
	Pairs []pairs.Pair
	// Sides picks one test of each pair: 0 if A responds, 1 if B does. With nil, both are run.
	Sides []uint8
	// Needed, unless nil, is the score below which each pair's test may be an estimate.
	Needed   []float64
	Blankets engine.Lists // nil for marginal tests
	Rough    bool         // for tests that are only counted
	Bounds   bool         // for citest.Tester.Bound in place of the tests
}

// add lists one test of a pair.
func (s *Tests) add(p pairs.Pair, side uint8, needed float64) {
	s.Pairs, s.Sides, s.Needed = append(s.Pairs, p), append(s.Sides, side), append(s.Needed, needed)
}

// Run runs the stage, and returns the evidence of each pair.
func (s Tests) Run(r *engine.Run) []Evidence {
	return enter(untested(s.Pairs), engine.Execute(r, s)...)
}

func (s Tests) Name() string            { return s.Label }
func (s Tests) Tiles(j *engine.Job) int { return s.tiling(j).Tiles() }

// tiling aims at tiles of some milliseconds, and at most some thousands of them.
func (s Tests) tiling(j *engine.Job) engine.Tiling {
	size := max(1024, len(s.Pairs)/256)
	switch {
	case s.Blankets == nil:
	case j.Method.SlowTests:
		size = max(64, len(s.Pairs)/1024)
	case j.Columns() > int(j.Size()): // a few tests of one category can take a second, which all threads should share
		size = min(size, max(8, len(s.Pairs)/64))
	}
	return engine.Tiling{Items: int32(2*len(s.Pairs) - len(s.Sides)), PerTile: int32(size)}
}

func (s Tests) Valid(j *engine.Job, tile int, outcomes []outcome) bool {
	return len(outcomes) == s.tiling(j).Of(tile).Len() && !slices.ContainsFunc(outcomes, func(o outcome) bool { return o.Slot < 0 || o.Slot >= 2*len(s.Pairs) })
}

func (s Tests) Open(j *engine.Job) engine.TileFunc {
	orders, tiling := s.orders(j), s.tiling(j)
	return func(ctx context.Context, tile int) (any, error) { return s.test(ctx, j, orders, tiling.Of(tile)) }
}

// order is one of a pair's two tests, given the blanket of its owner.
type order struct {
	owner, response, predictor int32
	slot                       int32 // twice the pair's place in its list, plus 1 if B responds
}

// outcome is an order's result.
type outcome struct {
	Slot         int
	LogP, Effect float64
}

// orders lists the tests so that those with one null model are adjacent.
func (s Tests) orders(j *engine.Job) []order {
	each := func(yield func(order) bool) {
		for i, p := range s.Pairs {
			for side, o := range [2]order{{p.A, p.A, p.B, int32(2 * i)}, {p.B, p.B, p.A, int32(2*i + 1)}} {
				if s.Sides != nil && int(s.Sides[i]) != side {
					continue
				}
				if s.Blankets != nil {
					o.owner = j.Method.Design.Owner(s.Blankets, o.response, o.predictor)
				}
				if !yield(o) {
					return
				}
			}
		}
	}
	orders, _ := buckets.Sort(each, int(j.Size()), func(o order) int32 { return o.owner })
	if slices.ContainsFunc(orders, func(o order) bool { return o.owner != o.response }) {
		slices.SortFunc(orders, func(a, b order) int {
			return cmp.Or(int(a.owner-b.owner), int(a.response-b.response), int(a.slot-b.slot))
		})
	}
	return orders
}

// test returns the outcomes of some of the orders.
func (s Tests) test(ctx context.Context, j *engine.Job, orders []order, some pairs.Range) (any, error) {
	var set []int32
	t := j.NewTester()
	if s.Rough {
		t = j.NewRoughTester()
	}
	return engine.Map(ctx, some, func(i int32) outcome {
		o := orders[i]
		if s.Blankets != nil {
			set = vars.Without(set, s.Blankets[o.owner], o.response)
		}
		if s.Bounds {
			return outcome{Slot: int(o.slot), LogP: t.Bound(o.response, o.predictor, set)}
		}
		needed := float64(tails.MinZ)
		if s.Needed != nil {
			needed = s.Needed[o.slot/2]
		}
		result := t.TestFor(needed, o.response, o.predictor, set)
		return outcome{int(o.slot), result.LogP, result.Effect}
	})
}

func untested(list []pairs.Pair) []Evidence {
	blank := make([]Evidence, len(list))
	parallel.Each(len(list), func(i int) { blank[i].Pair = list[i] })
	return blank
}

// enter fills in the tests that the outputs hold.
func enter(list []Evidence, outputs ...[]outcome) []Evidence {
	parallel.Each(len(outputs), func(tile int) {
		for _, o := range outputs[tile] {
			e := &list[o.Slot/2]
			e.LogP[o.Slot%2], e.Effect[o.Slot%2] = o.LogP, o.Effect
		}
	})
	return list
}

// exhaustive is the stage that tests every pair exactly, and returns those that reach the floor.
type exhaustive struct {
	screen.Pass
	Rough bool
}

func (exhaustive) Name() string            { return engine.Conditional }
func (exhaustive) Tiles(j *engine.Job) int { return j.Rules.Tested.Squares().Tiles() }

func (exhaustive) Valid(j *engine.Job, _ int, tested []Evidence) bool {
	return !slices.ContainsFunc(tested, func(e Evidence) bool { return !j.Has(e.Pair.A) || !j.Has(e.Pair.B) || e.Pair.A >= e.Pair.B })
}

func (s exhaustive) Open(j *engine.Job) engine.TileFunc {
	return func(ctx context.Context, tile int) (any, error) {
		all := Tests{Pairs: j.Rules.Tested.Squares().Pairs(tile), Blankets: s.Blankets, Rough: s.Rough}
		outcomes, err := all.test(ctx, j, all.orders(j), pairs.Range{To: int32(2 * len(all.Pairs))})
		if err != nil {
			return nil, err
		}
		return slices.Clone(reaching(j, enter(untested(all.Pairs), outcomes.([]outcome)), s.Floors)), nil
	}
}

// reaching keeps, in place, the pairs with a score of at least their floor.
func reaching(j *engine.Job, tested []Evidence, floors screen.Floors) []Evidence {
	return slices.DeleteFunc(tested, func(e Evidence) bool { return e.Score(j) < floors.Of(j.Set, e.Pair.A, e.Pair.B) })
}
