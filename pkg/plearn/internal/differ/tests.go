package differ

import (
	"context"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
)

// Test is Wald's test that a coefficient is the same in all cohorts, which is Cochran's Q.
// The zero Test is that of a link which fewer than two cohorts can measure.
type Test struct {
	Statistic float64
	DF        int
	// Coefficients counts those of the link. A categorical end gives it several, and the
	// Statistic is then the most significant one's.
	Coefficients int
}

// logP corrects for the number of coefficients, as Bonferroni does.
func (t Test) logP(inflation float64) float64 {
	if t.DF == 0 {
		return math.NaN()
	}
	return min(tails.ChiSquared(t.Statistic/inflation, t.DF)+math.Log(float64(t.Coefficients)), 0)
}

// Outcome is a pair's test, and its effect in each cohort with the standard error of
// its Fisher's z. Both are NaN for a cohort that cannot measure it.
type Outcome struct {
	Test
	Effects, Errors []float64
}

// testStage tests listed pairs, each given a set of its own.
type testStage struct {
	engine.OfValues
	Cohorts cohorts
	Pairs   []pairs.Pair
	Sets    engine.Lists
}

func (testStage) Name() string            { return engine.Differences }
func (s testStage) Tiles(*engine.Job) int { return s.tiling().Tiles() }
func (s testStage) tiling() engine.Tiling { return engine.Cut(int32(len(s.Pairs))) }

func (s testStage) Valid(_ *engine.Job, tile int, outcomes []Outcome) bool {
	return valid(outcomes, s.tiling().Of(tile).Len(), len(s.Cohorts))
}

func valid(outcomes []Outcome, count, cohorts int) bool {
	return len(outcomes) == count && !slices.ContainsFunc(outcomes, func(o Outcome) bool {
		return len(o.Effects) != cohorts || len(o.Errors) != cohorts || o.DF < 0
	})
}

func (s testStage) Open(j *engine.Job) engine.TileFunc {
	views := s.Cohorts.views(j)
	return func(ctx context.Context, tile int) (any, error) {
		t := newTester(views)
		return engine.Map(ctx, s.tiling().Of(tile), func(i int32) Outcome { return t.test(s.Pairs[i], t.affordable(s.Sets[i])) })
	}
}

// weaker returns the test with the larger p, unless only one could be done.
func weaker(a, b Test) Test {
	if a.DF == 0 || b.logP(1) > a.logP(1) {
		return b
	}
	return a
}
