package paper

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/citest"
	"github.com/plearn/plearn/pkg/plearn/internal/conditional"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/screen"
)

// The paper's screens estimate every test as if its response were Gaussian.
// Package screen says what a margin is.
const (
	// linearMargin is for a discrete response.
	linearMargin = 2.0
	// restrainedMargin replaces it where the fit cannot come near separation:
	// given at most one variable, or many under Firth's penalty.
	restrainedMargin = 1.3
)

// penalised reports whether so many given columns call for Firth's penalty.
func penalised(j *engine.Job, response int32, columns int) bool {
	return j.Minority(response) < eventsPerColumn*columns
}

// responseMargin is for a conditional test, given so many variables.
func responseMargin(j *engine.Job, response int32, given int) float64 {
	switch {
	case !j.Discrete(response):
		return screen.RoundingMargin
	case !penalised(j, response, given-1):
		return linearMargin
	}
	// From 1.5 variables for each sample of the rarest class, the penalty pulls
	// tests well below their estimates.
	perEvent := float64(given-1) / float64(j.Minority(response))
	return restrainedMargin - min(max(perEvent-1.5, 0), restrainedMargin)
}

// pairMargin is for the marginal tests, and those of spouses.
func pairMargin(j *engine.Job, v, partner int32) float64 {
	margin := screen.RoundingMargin
	if j.Discrete(v) {
		if margin = restrainedMargin; j.Traits[v].Mutation && j.Traits[partner].Mutation {
			margin = linearMargin
		}
	}
	return margin + missingMargin(j, v) + missingMargin(j, partner)
}

// missingMargin is for the samples that a variable lacks, which a test drops and
// an estimate fills with the mean. Below 60 samples, one can change a test entirely.
func missingMargin(j *engine.Job, v int32) float64 {
	if j.Traits[v].Missing == 0 {
		return 0
	}
	return (0.25 + 2.5*float64(j.Traits[v].Missing)) * max(1, 60/float64(j.Samples))
}

type screenRule struct{}

func (screenRule) Filter(j *engine.Job, pass screen.Pass) screen.Filter {
	f := &filter{Job: j, Pass: pass, space: j.View().Space, margins: make([]float64, j.Size())}
	for v := range j.Size() {
		f.widest = max(f.widest, responseMargin(j, v, 0)+f.endMargin(v))
		for _, member := range pass.Blankets[v] {
			f.margins[v] += missingMargin(j, member)
		}
	}
	return f
}

// filter keeps a pair if either order's bound reaches the floor. Both orders are
// given one blanket, so one linear estimate serves both.
type filter struct {
	*engine.Job
	screen.Pass
	space   *pairs.Space
	widest  float64   // the part of a margin that a predictor can bring
	margins []float64 // for the missing values in each blanket
}

func (f *filter) endMargin(v int32) float64 {
	return missingMargin(f.Job, v) + screen.WidthMargin(f.space, v)
}

func (f *filter) Describe(_ *citest.Tester, v int32) pairs.NullModel {
	return pairs.NullModel{Given: f.Blankets[v], Margin: f.margins[v] + f.widest + missingMargin(f.Job, v)}
}

func (f *filter) KeepMember(estimator *pairs.Estimator, response, member int32) (screen.Survivor, bool) {
	if e, ok := estimator.Member(response, member); ok {
		return f.Keep(estimator, response, member, e)
	}
	return screen.Unbounded(response, member), true
}

func (f *filter) Keep(_ *pairs.Estimator, owner, other int32, e pairs.Estimate) (screen.Survivor, bool) {
	bound := func(response int32) float32 {
		return float32(e.Score(f.margins[owner] + f.endMargin(owner) + f.endMargin(other) + responseMargin(f.Job, response, len(f.Blankets[owner]))))
	}
	kept := screen.Survivor{Response: owner, Predictor: other, Bounds: [2]float32{bound(owner), bound(other)}}
	if kept.Bounds[0] < kept.Bounds[1] {
		kept = screen.Survivor{Response: other, Predictor: owner, Bounds: [2]float32{kept.Bounds[1], kept.Bounds[0]}}
	}
	return kept, float64(kept.Bounds[0]) >= f.Floor && design{}.Owner(f.Blankets, owner, other) == owner
}

// typicalEdges is a generous guess at the edges of a variable, whose blanket here is far larger.
const typicalEdges = 6

// expectedDiscoveries counts most edges twice: once in the blanket of each end.
func expectedDiscoveries(blankets engine.Lists) (scores int64) {
	for _, blanket := range blankets {
		scores += int64(min(len(blanket), typicalEdges))
	}
	return scores
}

// trialShare is one in how many survivors a trial tests.
const trialShare = 64

// mostFound bounds the scores of all survivors above some floor, given those of a
// trial. It allows six standard deviations, with both orders of a pair as one.
func mostFound(hits int) int64 {
	found := float64(hits) / 2
	return int64(2 * trialShare * (found + 6*math.Sqrt(found) + 20))
}

// trial tests a few survivors before the rest, since each test is so slow. No more
// tests can pass than reach the floor, so their number is a new guess, whose floor
// fewer reach again.
func trial(s *conditional.Search, survivors []screen.Survivor) []screen.Survivor {
	if s.Guess <= 2*mostFound(0) {
		return survivors
	}
	firsts, seconds := survivorSeconds(s.Run, survivors)
	s.Meter.Revise(engine.Trial, (firsts+seconds)/trialShare)

	var tried []screen.Survivor
	random := rand.New(rand.NewPCG(s.Options.Seed, trialShare))
	for some := range slices.Chunk(survivors, trialShare) {
		tried = append(tried, some[random.IntN(len(some))])
	}
	tested := s.Confirm(tried, engine.Trial, engine.Trial)
	for before := int64(math.MaxInt64); s.Guess < before; {
		before, s.Guess = s.Guess, min(s.Guess, mostFound(len(conditional.ScoresAbove(s.Job, tested, s.Floor()))))
	}
	floor := s.Floor()
	survivors = slices.DeleteFunc(survivors, func(kept screen.Survivor) bool { return float64(kept.Bounds[0]) < floor })

	firsts, seconds = survivorSeconds(s.Run, survivors)
	s.Meter.Revise(engine.Conditional, firsts)
	s.Meter.Revise(engine.Confirm, seconds)
	return survivors
}
