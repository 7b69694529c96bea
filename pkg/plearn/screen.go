package plearn

import (
	"context"
	"slices"
	"sync"

	"github.com/plearn/plearn/internal/kernel"
	"github.com/plearn/plearn/internal/parallel"
	"github.com/plearn/plearn/pkg/pairs"
)

type pairList []pairs.Pair

// screenStage finds the pairs whose conditional tests could reach the floor.
type screenStage struct {
	Blankets variableLists
	Floor    float64
}

func (screenStage) Name() string     { return stageScreen }
func (screenStage) Tiles(j *Job) int { return j.frame().space.PanelTiles() }

func (s screenStage) Open(j *Job) TileFunc {
	sieve := newSieve(j.frame(), s.Blankets, s.Floor)
	grams := sync.Pool{New: func() any { return new([]kernel.Row) }}
	return func(ctx context.Context, tile int) (Output, error) {
		gram := grams.Get().(*[]kernel.Row)
		defer grams.Put(gram)
		found := sieve.members(sieve.space.TileVariables(tile))
		err := sieve.screen.Sweep(ctx, tile, gram, func(response, predictor int32, e pairs.Estimate) {
			if !slices.Contains(s.Blankets[response], predictor) && sieve.keeps(response, predictor, e) {
				found = append(found, pairs.Of(response, predictor))
			}
		})
		return found, err
	}
}

// sieve decides which pairs go on to exact tests.
type sieve struct {
	*frame
	blankets variableLists
	floor    float64
	screen   *pairs.Screen
	margins  []float64 // of each variable's null model
}

func newSieve(f *frame, blankets variableLists, floor float64) *sieve {
	s := &sieve{frame: f, blankets: blankets, floor: floor, margins: make([]float64, len(blankets))}
	var widest float64 // the part of a margin that a predictor can bring
	if f.paper() {
		for v := range f.size() {
			widest = max(widest, s.paperMargin(v, 0)+s.predictorMargin(v))
		}
	}
	models := make([]pairs.NullModel, len(blankets))
	parallel.Ranges(len(models), func(from, to int) {
		t := f.newTester()
		for v := int32(from); v < int32(to); v++ {
			models[v].Given = blankets[v]
			if f.paper() {
				for _, member := range blankets[v] {
					s.margins[v] += f.missingMargin(member)
				}
			} else {
				models[v].Residuals, s.margins[v] = t.describeNull(v, blankets[v])
			}
			models[v].Margin = s.margins[v] + widest + f.missingMargin(v)
		}
	})
	s.screen = pairs.NewScreen(f.space, models, floor)
	return s
}

// describeNull fits a null model. It returns no residuals where those of least
// squares on the variable's own columns are the same.
func (t *tester) describeNull(v int32, blanket []int32) (residuals [][]float32, margin float64) {
	variable := t.variables[v]
	t.condition(v, blanket)
	null := t.model.Null()
	linear := !variable.Response.Discrete || variable.Response == variable.Predictor && len(t.given) == 0
	if !linear || null.Samples < t.data.Samples {
		residuals = new(pairs.Residuals).From(null.Residuals)
	}
	return residuals, t.nullMargin(null)
}

// members returns the pairs of these variables with members of their blankets,
// which the sweep cannot estimate. A pruned blanket's are all likely edges.
func (s *sieve) members(variables pairs.Range) (found pairList) {
	for v := variables.From; v < variables.To; v++ {
		for _, member := range s.blankets[v] {
			if e, ok := s.screen.Member(v, member); s.rules.mask.Allows(v, member) && (!s.paper() || !ok || s.keeps(v, member, e)) {
				found = append(found, pairs.Of(v, member))
			}
		}
	}
	return found
}

// paperMargin is for the order in which v responds, given so many variables.
// The paper gives both orders one blanket, so one linear estimate serves both.
func (s *sieve) paperMargin(v int32, given int) float64 {
	switch {
	case !s.discrete(v):
		return roundingMargin
	case s.crowds(v, given-1):
		return restrainedMargin
	}
	return linearMargin
}

func (s *sieve) keeps(response, predictor int32, e pairs.Estimate) bool {
	if s.paper() {
		given := len(s.blankets[response])
		margin := max(s.paperMargin(response, given), s.paperMargin(predictor, given)) + s.predictorMargin(response) + s.predictorMargin(predictor)
		return s.owner(s.blankets, response, predictor) == response && e.Score(s.margins[response]+margin) >= s.floor
	}
	// If the mean of two bounds reaches the floor, the higher one does, and
	// the pair comes up in that order.
	first := e.Score(s.margins[response] + s.predictorMargin(predictor))
	if first < s.floor {
		return false
	}
	second := s.screen.Estimate(predictor, response).Score(s.margins[predictor] + s.predictorMargin(response))
	return first+second >= 2*s.floor
}
