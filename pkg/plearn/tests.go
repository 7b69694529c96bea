package plearn

import (
	"cmp"
	"context"
	"slices"

	"github.com/plearn/plearn/internal/tails"
	"github.com/plearn/plearn/pkg/pairs"
)

// evidence is a pair's exact tests: with A as the response, then with B.
type evidence struct {
	Pair   pairs.Pair
	LogP   [2]float64
	Effect [2]float64
}

type evidenceList []evidence

// scores returns what the pair enters in the multiple test, the higher first.
// The paper enters both orders. The refined method enters their mean, since one
// order alone is too liberal for a rare response with a selected blanket.
func (j *Job) scores(e *evidence) (z [2]float64, count int) {
	a, b := tails.Z(e.LogP[0]), tails.Z(e.LogP[1])
	if j.paper() {
		return [2]float64{max(a, b), min(a, b)}, 2
	}
	return [2]float64{(a + b) / 2}, 1
}

// order is one of a pair's two tests, given the blanket of its owner.
type order struct {
	owner, response, predictor int32
	slot                       int32 // twice the pair's place in its list, plus 1 if B responds
}

// owner returns whose blanket a conditional test is given: the response's, or
// in the paper's method whichever is smaller.
func (j *Job) owner(blankets variableLists, response, predictor int32) int32 {
	size := func(v, other int32) int {
		if slices.Contains(blankets[v], other) {
			return len(blankets[v]) - 1
		}
		return len(blankets[v])
	}
	if j.paper() && blankets != nil && size(predictor, response) < size(response, predictor) {
		return predictor
	}
	return response
}

// orders lists the pairs' tests so that those with one null model are adjacent.
func (j *Job) orders(list []pairs.Pair, blankets variableLists) []order {
	each := func(visit func(order)) {
		for i, p := range list {
			visit(order{j.owner(blankets, p.A, p.B), p.A, p.B, int32(2 * i)})
			visit(order{j.owner(blankets, p.B, p.A), p.B, p.A, int32(2*i + 1)})
		}
	}
	orders, next := make([]order, 2*len(list)), make([]int32, j.size()+1)
	each(func(o order) { next[o.owner+1]++ })
	for v := range j.size() {
		next[v+1] += next[v]
	}
	each(func(o order) {
		orders[next[o.owner]] = o
		next[o.owner]++
	})
	if j.paper() {
		slices.SortFunc(orders, func(a, b order) int {
			return cmp.Or(int(a.owner-b.owner), int(a.response-b.response), int(a.slot-b.slot))
		})
	}
	return orders
}

// testOutput holds the results of some orders.
type testOutput struct {
	Slots        []int32
	LogP, Effect []float64
}

// run tests the orders: marginally if there are no blankets.
func (t *tester) run(ctx context.Context, orders []order, blankets variableLists) (out testOutput, err error) {
	var set []int32
	for _, o := range orders {
		if err := ctx.Err(); err != nil {
			return out, err
		}
		if blankets != nil {
			set = without(set, blankets[o.owner], o.response)
		}
		result := t.test(o.response, o.predictor, set)
		out.Slots, out.LogP, out.Effect = append(out.Slots, o.slot), append(out.LogP, result.LogP), append(out.Effect, result.Effect)
	}
	return out, nil
}

func assemble(list []pairs.Pair, outputs ...testOutput) evidenceList {
	tested := make(evidenceList, len(list))
	for _, out := range outputs {
		for i, slot := range out.Slots {
			e := &tested[slot/2]
			e.Pair, e.LogP[slot%2], e.Effect[slot%2] = list[slot/2], out.LogP[i], out.Effect[i]
		}
	}
	return tested
}

// testStage tests listed pairs exactly, in both orders.
type testStage struct {
	Label    string
	Pairs    []pairs.Pair
	Blankets variableLists // nil for marginal tests
}

func (s testStage) Name() string { return s.Label }

func (s testStage) Tiles(j *Job) int {
	size := s.ordersPerTile(j)
	return (2*len(s.Pairs) + size - 1) / size
}

func (s testStage) ordersPerTile(j *Job) int {
	if j.paper() && s.Blankets != nil {
		return max(64, len(s.Pairs)/1024)
	}
	return max(4096, len(s.Pairs)/128)
}

func (s testStage) Open(j *Job) TileFunc {
	orders, size := j.orders(s.Pairs, s.Blankets), s.ordersPerTile(j)
	return func(ctx context.Context, tile int) (Output, error) {
		return j.frame().newTester().run(ctx, orders[tile*size:min((tile+1)*size, len(orders))], s.Blankets)
	}
}

func (r *run) test(label string, list []pairs.Pair, blankets variableLists) (evidenceList, error) {
	outputs, err := execute[testOutput](r, testStage{Label: label, Pairs: list, Blankets: blankets})
	return assemble(list, outputs...), err
}

// exhaustiveStage tests every pair exactly, and returns those that reach the floor.
type exhaustiveStage struct {
	Blankets variableLists
	Floor    float64
}

func (exhaustiveStage) Name() string     { return stageConditional }
func (exhaustiveStage) Tiles(j *Job) int { return j.rules.mask.Squares().Tiles() }

func (s exhaustiveStage) Open(j *Job) TileFunc {
	return func(ctx context.Context, tile int) (Output, error) {
		list := j.rules.mask.Squares().Pairs(tile)
		out, err := j.frame().newTester().run(ctx, j.orders(list, s.Blankets), s.Blankets)
		if err != nil {
			return nil, err
		}
		return slices.Clone(j.reaching(assemble(list, out), s.Floor)), nil
	}
}

// reaching keeps, in place, the pairs with a score of at least the floor.
func (j *Job) reaching(tested evidenceList, floor float64) evidenceList {
	return slices.DeleteFunc(tested, func(e evidence) bool {
		z, _ := j.scores(&e)
		return z[0] < floor
	})
}
