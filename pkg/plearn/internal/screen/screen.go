// Package screen spares nearly all pairs their exact conditional tests. As in
// regenie and SAIGE, each variable's null model is fitted once, all its partners'
// tests are estimated by matrix products, and only the survivors are tested.
//
// A margin is how far the square root of an exact test's deviance may exceed its
// estimate's. A pair is screened out only if it falls short even with its margin,
// so margins decide both the speed and whether an edge is lost. Each was measured
// against exact tests; the option Exact shows on any data that none is too narrow.
package screen

import (
	"cmp"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/buckets"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/citest"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

const (
	// RoundingMargin is for a Gaussian response, whose estimate is its test but for float32.
	RoundingMargin = 0.02
	// TableMargin is how far a 2×2 table's deviance can pass what its
	// correlation shows. It is added until the table has been counted.
	TableMargin = 0.7
	wideMargin  = 0.5
)

// WidthMargin is added for a predictor of several columns, which an estimate
// takes to stay uncorrelated given the blanket.
func WidthMargin(space *pairs.Space, predictor int32) float64 {
	if space.Width(predictor) > 1 {
		return wideMargin
	}
	return 0
}

// Filter is a method's rule for which pairs survive.
type Filter interface {
	// Describe returns what the sweep needs to know of a variable's null model.
	// It is called for different variables at once, each with its own tester.
	Describe(t *citest.Tester, v int32) pairs.NullModel
	// Keep reports whether a pair could reach the floor, given the sweep's estimate of one order.
	Keep(estimator *pairs.Estimator, response, predictor int32, e pairs.Estimate) (Survivor, bool)
	// KeepMember is Keep for a member of the response's blanket, which the sweep cannot estimate.
	KeepMember(estimator *pairs.Estimator, response, member int32) (Survivor, bool)
}

// Floors are the lowest scores that matter.
type Floors struct {
	Floor float64
	// ByClass, unless nil, holds one for each class of pairs, of at least Floor.
	// Mutations have few edges and the dearest tests, so theirs spares most of a run.
	ByClass []float64
}

// Of returns the floor of a pair.
func (f Floors) Of(set *vars.Set, a, b int32) float64 {
	if f.ByClass == nil {
		return f.Floor
	}
	return f.ByClass[set.Class(a, b)]
}

// lowest returns the lowest floor among a variable's pairs.
func (f Floors) lowest(set *vars.Set, v int32) float64 {
	if f.ByClass == nil {
		return f.Floor
	}
	lowest := math.Inf(1)
	for group := range int32(len(set.Groups)) {
		lowest = min(lowest, f.ByClass[pairs.Class(set.GroupOf[v], group)])
	}
	return lowest
}

// Survivor is a pair that the screen could not rule out. It names the order to
// test first: the one whose estimate is less sure.
type Survivor struct {
	Response, Predictor int32
	// Bounds are upper bounds on the score of that order, and of the other.
	Bounds [2]float32
}

// Unbounded returns a survivor that gets both its tests.
func Unbounded(response, predictor int32) Survivor {
	return Survivor{response, predictor, [2]float32{math.MaxFloat32, math.MaxFloat32}}
}

// Pair returns its ends.
func (s Survivor) Pair() pairs.Pair { return pairs.Of(s.Response, s.Predictor) }

// Side returns 0 if the pair's A responds first, and 1 if its B does.
func (s Survivor) Side() uint8 {
	if s.Response < s.Predictor {
		return 0
	}
	return 1
}

// Unique keeps one survivor for each pair, in the order of the pairs.
func Unique(list []Survivor, variables int32) []Survivor {
	sorted, starts := buckets.Sort(slices.Values(list), int(variables), func(s Survivor) int32 { return s.Pair().A })
	parallel.Each(int(variables), func(v int) {
		slices.SortFunc(sorted[starts[v]:starts[v+1]], func(a, b Survivor) int {
			if a.Pair() != b.Pair() {
				return int(a.Pair().B - b.Pair().B)
			}
			return cmp.Or(cmp.Compare(b.Bounds[1], a.Bounds[1]), int(a.Response-b.Response))
		})
	})
	return slices.CompactFunc(sorted, func(a, b Survivor) bool { return a.Pair() == b.Pair() })
}
