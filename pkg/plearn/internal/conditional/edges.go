// Package conditional is step (c) of Algorithm 1 of Xu, Jia and Liang (2019): it
// tests every pair given a blanket, and keeps as edges those that pass a multiple
// test at α2.
package conditional

import (
	"fmt"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/fdr"
	"github.com/plearn/plearn/pkg/plearn/internal/screen"
)

// leastGuess is the fewest discoveries that a search allows for.
const leastGuess = 100

// Wire holds a value of each type of stage and output here.
var Wire = []any{Tests{}, exhaustive{}, []outcome{}, []Evidence{}}

// Plan is what a method decides about the search.
type Plan struct {
	Level float64 // the false discovery rate
	// Expected is a generous guess at the number of scores that will pass.
	Expected int64
	// Reach multiplies the guess, so that pairs short of the threshold get exact tests too.
	Reach int64
	// Rough is for a search whose tests are only counted and ranked. It takes rough fits, and a smaller sample.
	Rough bool
	// ByClass asks for a multiple test in each pair of groups, besides that of all pairs.
	ByClass bool
	Screen  screen.Rule
	// Trial, unless nil, sees the first screen's survivors. It may lower the
	// search's Guess, and returns those that could still reach its Floor.
	Trial func(*Search, []screen.Survivor) []screen.Survivor
}

// Search finds every test that could pass. The threshold depends on the number of
// discoveries, so the floor of a pass over all pairs comes from a guess at that
// number, and a guess that proves too low is made again.
type Search struct {
	*engine.Run
	Guess   int64
	rough   bool
	test    *fdr.Test
	classes []class
}

// Edges fills in the run's edges, given its blankets. It returns the pairs that
// got exact tests, among which are all that reach the floors that it returns.
func Edges(r *engine.Run, plan Plan) (tested []Evidence, floors screen.Floors) {
	// A fixed sample of pairs sets up the multiple test. Among few variables, it is all of them.
	sample := r.Rules.Tested.Sample(r.SampleSize(plan.Rough))
	partial := int64(len(sample)) < r.PairCount()
	tested = Tests{Label: engine.Sample, Pairs: sample, Blankets: r.Blankets, Rough: partial || plan.Rough}.Run(r)
	_, perPair := r.Method.Design.Scores([2]float64{})
	scores := ScoresAbove(r.Job, tested, tails.MinZ)
	test := fdr.New(engine.Conditional, r.Options.MultipleTest, plan.Level, int64(perPair)*r.PairCount(), scores)
	s := &Search{Run: r, test: test, rough: plan.Rough}
	if plan.ByClass {
		s.classes = newClasses(r, test, tested, plan.Reach)
	}
	r.Meter.Lap(engine.Sample)

	// The guess is at least twice what the sample shows, if that is to be believed.
	size := int64(len(scores))
	_, passed := test.LowestPassing(slices.Clone(scores), size)
	shown := int64(passed/fdr.LeastHits*fdr.LeastHits) * (test.Tests/(size+1) + 1)
	s.Guess = plan.Reach * max(plan.Expected, leastGuess, 2*shown)
	if floors = s.floors(); size < test.Tests {
		tested = s.all(plan)
	}
	s.decide(tested)
	return tested, floors
}

// Floor returns the lowest score that could pass if the guess were right.
func (s *Search) Floor() float64 { return s.test.Floor(s.Guess) }

// all returns the pairs that reach the last floors.
func (s *Search) all(plan Plan) (tested []Evidence) {
	for ; ; plan.Trial = nil {
		pass := screen.Pass{Blankets: s.Blankets, Floors: s.floors()}
		if s.Options.AllPairs {
			pass.Floors = screen.Floors{Floor: tails.MinZ}
		}
		if s.Options.Exact {
			tested = engine.Concat(s.Run, exhaustive{pass, s.rough})
		} else {
			survivors := pass.Run(s.Run, plan.Screen)
			if plan.Trial != nil {
				survivors = plan.Trial(s, survivors)
			}
			tested, pass.Floor = s.Confirm(survivors, engine.Conditional, engine.Confirm), s.Floor()
		}
		if s.Options.AllPairs {
			return tested
		}
		again := s.reviseClasses(tested)
		if found := int64(len(ScoresAbove(s.Job, tested, pass.Floor))); found >= s.Guess && pass.Floor > tails.MinZ {
			s.Guess, again = 4*found, true
		}
		if !again {
			return tested
		}
	}
}

// WithoutWeakScores is a Plan's Trial. The screen knows nothing of a null model's
// weights, and so greatly overrates two mutations that meet in a few heavily mutated
// tumours. A score test rules out most of those, at a tenth of a penalised fit's cost.
func WithoutWeakScores(s *Search, survivors []screen.Survivor) []screen.Survivor {
	doubtful := func(kept screen.Survivor) bool {
		return kept.Bounds[1] < math.MaxFloat32 && s.BothMutations(kept.Response, kept.Predictor)
	}
	stage := Tests{Label: engine.Trial, Blankets: s.Blankets, Bounds: true}
	for _, kept := range survivors {
		if doubtful(kept) {
			stage.Pairs = append(stage.Pairs, kept.Pair())
		}
	}
	if len(stage.Pairs) == 0 {
		return survivors
	}
	bounds, floors := stage.Run(s.Run), s.floors()
	return slices.DeleteFunc(survivors, func(kept screen.Survivor) bool {
		if !doubtful(kept) {
			return false
		}
		own := bounds[0]
		bounds = bounds[1:]
		return own.Score(s.Job) < floors.Of(s.Set, kept.Response, kept.Predictor)
	})
}

// Confirm tests each survivor in one order, and those that still have a chance in
// the other, as stages of these two names. It returns those that reach the floor.
func (s *Search) Confirm(survivors []screen.Survivor, firstName, secondName string) []Evidence {
	floors, first, second := s.floors(), Tests{Label: firstName, Blankets: s.Blankets, Rough: s.rough}, Tests{Label: secondName, Blankets: s.Blankets, Rough: s.rough}
	needed := func(kept screen.Survivor, other float64) float64 {
		return s.Method.Design.Needed(floors.Of(s.Set, kept.Response, kept.Predictor), other)
	}
	for _, kept := range survivors {
		first.add(kept.Pair(), kept.Side(), needed(kept, float64(kept.Bounds[1])))
	}
	tested := first.Run(s.Run)
	left := tested[:0]
	for i, kept := range survivors {
		if z := tails.Z(tested[i].LogP[kept.Side()]); z >= first.Needed[i] {
			second.add(kept.Pair(), 1-kept.Side(), needed(kept, z))
			left = append(left, tested[i])
		}
	}
	return reaching(s.Job, enter(left, engine.Execute(s.Run, second)...), floors)
}

// ScoresAbove returns what the pairs enter in the multiple test, from the floor up.
func ScoresAbove(j *engine.Job, tested []Evidence, floor float64) []float64 {
	_, perPair := j.Method.Design.Scores([2]float64{})
	scores := make([]float64, perPair*len(tested))
	parallel.Each(len(tested), func(i int) {
		z, _ := j.Method.Design.Scores(tested[i].LogP)
		copy(scores[perPair*i:], z[:perPair])
	})
	return slices.DeleteFunc(scores, func(z float64) bool { return !(z >= floor) })
}

// decide applies the multiple test. Required pairs are edges whatever it says.
func (s *Search) decide(tested []Evidence) {
	required := Tests{Label: engine.Conditional, Pairs: s.Rules.Required, Blankets: s.Blankets}.Run(s.Run)
	verdict := s.judge(tested)
	s.Thresholds = append(s.Thresholds, s.test.Record)
	for _, c := range s.classes {
		if c.Tests > 0 {
			s.ByClass = append(s.ByClass, c.Record)
		}
	}
	s.Edges = slices.Grow(s.Edges, int(s.test.Passed))
	for i, judged := range verdict.onEach(tested) {
		e := &tested[i]
		if judged.passes && !s.Rules.Requires(e.Pair.A, e.Pair.B) {
			s.Edges = append(s.Edges, e.Edge(s.Job, judged.logQ))
		}
		if s.Options.AllPairs {
			s.Pairs = append(s.Pairs, e.Edge(s.Job, judged.logQ))
		}
	}
	for _, e := range required {
		logQ, _ := verdict(&e)
		edge := e.Edge(s.Job, logQ)
		edge.Rule = engine.Required
		s.Edges = append(s.Edges, edge)
	}
	s.WhyEmpty = s.whyEmpty()
}

func (s *Search) whyEmpty() string {
	switch {
	case s.Thresholds[0].Passed > 0:
		return fmt.Sprintf("Some pairs are dependent marginally, but none of the %d conditional tests is strong enough for a false discovery rate of %g: "+
			"one alone would need p < %.1e. More samples, fewer variables or a higher --fdr would give more power.",
			s.test.Tests, s.test.Level, math.Exp(tails.Normal(s.test.Z)))
	case len(s.Factors) > 0 || s.Mixed != nil:
		return "The hidden factors explain all the dependence between variables; --factors 0 leaves them in."
	}
	return fmt.Sprintf("No pair of variables is dependent beyond chance, even marginally, in these %d samples. "+
		"More samples or fewer variables would give more power.", s.Samples)
}
