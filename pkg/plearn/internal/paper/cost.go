package paper

import (
	"cmp"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/empbayes"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/cost"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/fdr"
	"github.com/plearn/plearn/pkg/plearn/internal/markov"
	"github.com/plearn/plearn/pkg/plearn/internal/screen"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// The paper's cost follows the sizes of its blankets, and how much dependence
// they leave. Only the data can tell, so its estimate rehearses the method on a
// few sampled variables, by linear statistics.

type sampled struct {
	variable   int32
	neighbours float64
	size       float64 // of its blanket
	// strongest are its best marginal partners among a sample, and stand in for that blanket.
	strongest []int32
	// tests are those of the later sampled variables, given its blanket.
	tests []pairs.Estimate
}

// sampleVariables returns them in the order of their blankets' sizes.
func sampleVariables(j *engine.Job) []sampled {
	const mostValues = 3e6
	p, space := j.Size(), j.View().Space
	step, stride := max(p/min(max(p/16, 48), 384), 1), int32(float64(p)*float64(j.Samples)/mostValues)+1
	limit, spouses := j.ListLimit(j.Options.C1), j.ListLimit(j.Options.C2)
	// Unless a fitted null is wide, the lists lower the sample's threshold to that for a few discoveries a variable.
	test := markov.Threshold(j, j.Options.MultipleTest, markov.EstimatedScores(j))
	strong := min(test.Z, test.Floor(3*int64(p)))
	found := make([]sampled, (p+step-1)/step)
	parallel.Each(len(found), func(i int) {
		w := sampled{variable: int32(i) * step}
		var list pairs.Shortlist
		list.Reset(limit+spouses, tails.MinZ)
		for partner := int32(i) % stride; partner < p; partner += stride {
			if j.Rules.Tested.Allows(w.variable, partner) {
				z := space.Marginal(w.variable, partner).Score(0)
				if list.Add(pairs.Candidate{Variable: partner, Score: float32(z)}); z >= strong {
					w.neighbours = min(w.neighbours+float64(stride), float64(limit))
				}
			}
		}
		for _, c := range list.Sorted() {
			w.strongest = append(w.strongest, c.Variable)
		}
		found[i] = w
	})
	var all, squares float64
	for _, w := range found {
		all, squares = all+w.neighbours, squares+w.neighbours*w.neighbours
	}
	// A neighbour has more neighbours than the average variable has, but most are shared.
	for i := range found {
		w := &found[i]
		w.size = min(w.neighbours+min(w.neighbours*squares/max(all, 1)/4, float64(spouses)), float64(len(w.strongest)))
		w.strongest = w.strongest[:int(w.size)]
	}
	slices.SortStableFunc(found, func(a, b sampled) int { return cmp.Compare(a.size, b.size) })
	rehearseTests(j, found)
	return found
}

func rehearseTests(j *engine.Job, sample []sampled) {
	space := j.View().Space
	parallel.Ranges(len(sample), func(from, to int) {
		var pool pairs.Pool
		for i := from; i < to; i++ {
			w := &sample[i]
			candidates := slices.Clone(w.strongest)
			for _, later := range sample[i+1:] {
				candidates = append(candidates, later.variable)
			}
			pool.Reset(space, w.variable, candidates)
			for _, member := range w.strongest {
				pool.Choose(member)
			}
			w.tests = pool.Estimates(nil, nil)[len(w.strongest):]
		}
	})
}

// floors predicts the floor of the conditional screen, and that after its trial.
func floors(j *engine.Job, sample []sampled) (first, last float64) {
	scores, guess := []float64{}, 100.0
	for i, w := range sample {
		for k, e := range w.tests {
			for _, v := range [2]int32{w.variable, sample[i+1+k].variable} {
				shrunk := e
				if penalised(j, v, int(w.size)) { // by Firth's penalty
					shrunk.Root /= 1 + 0.4*w.size/float64(j.Minority(v))
				}
				scores = append(scores, shrunk.Score(0))
			}
		}
		guess += min(w.size, typicalEdges) * float64(j.Size()) / float64(len(sample))
	}
	fitted, normal := fdr.New("", j.Options.MultipleTest, j.Options.FDR, 2*j.PairCount(), scores), fdr.New("", empbayes.StepUp, j.Options.FDR, 2*j.PairCount(), nil)
	// Stand-ins leave more dependence than blankets do, so the true null lies between the two.
	floor := func(discoveries int64) (float64, bool) {
		wide, narrow := fitted.Floor(discoveries), normal.Floor(discoveries)
		return (wide + narrow) / 2, wide > narrow+0.2
	}
	first, wide := floor(int64(guess))
	hits := int(guess / 4 / trialShare)
	if wide { // and then next to nothing passes
		hits = 0
	}
	last, _ = floor(mostFound(hits))
	return first, max(first, last)
}

// survivorCost is the seconds of the tests of all pairs that survive a floor, and those of an average pair's.
func survivorCost(j *engine.Job, sample []sampled, floor float64) (survivors, pair float64) {
	each, width := 1/float64(max(pairs.Count(int32(len(sample))), 1)), cost.Width(j)
	var seen, expected float64
	for i, w := range sample {
		for k, e := range w.tests {
			// Only the owner of the blanket has its null model fitted already.
			for nulls, v := range [2]int32{w.variable, sample[i+1+k].variable} {
				seconds := each * conditionalFit(j, v, w.size*width).Of(float64(nulls), 1)
				margin := responseMargin(j, v, int(w.size)) + (w.size+2)*missingMargin(j, v)
				if pair += seconds; e.Score(margin) >= floor {
					seen += seconds
				}
				// Too few may be seen to count: chance gives some, and so do the edges.
				expected += seconds * (min(math.Exp(tails.Normal(floor-margin)), 1) + min(w.size, 1)/float64(j.Size()))
			}
		}
	}
	return float64(j.PairCount()) * max(seen, expected), pair
}

// predict is the method's Cost. The screen's time grows with the squares of the
// blankets, and so does its memory: each blanket's factor, and a copy for the response.
func predict(j *engine.Job) ([]engine.StageTime, int64) {
	sample, p, tested := sampleVariables(j), float64(j.Size()), float64(j.PairCount())
	each := p / float64(len(sample))
	var marginal, spouses, colliders, meanSquare float64
	for _, w := range sample {
		meanSquare += w.size * w.size / float64(len(sample))
		marginal += each * (4*w.neighbours + 100) * cost.OfFit(j, w.variable, 0, j.Traits[w.variable].Mutation).Test
		if w.size-w.neighbours >= float64(j.ListLimit(j.Options.C2)) {
			// Routes lead through hubs, which gain listers as variables are added.
			routes := w.neighbours * w.neighbours * math.Sqrt(p) / 6
			spouses += each * routes * (60e-9 + 0.1*cost.OfFit(j, w.variable, 1, false).Test)
		}
		colliders += each * min(w.size, typicalEdges) * 10 * cost.OfFit(j, w.variable, 3, false).Of(1, 1)
	}
	first, last := floors(j, sample)
	trial, _ := survivorCost(j, sample, first)
	survivors, pair := survivorCost(j, sample, last)
	gram := cost.Gram(j)
	return slices.Concat(
		[]engine.StageTime{cost.Stage(engine.Marginal, 1.2*gram+marginal), cost.Stage(engine.Spouses, spouses)},
		cost.Conditional(j, pair, 0, 2*gram+5*tested*meanSquare/cost.Rate, trial/trialShare, survivors),
		[]engine.StageTime{cost.Stage(engine.Colliders, colliders)}), int64(4*meanSquare) * int64(j.Size())
}

// survivorSeconds is the cost of the survivors' first tests, and at most that of their second.
func survivorSeconds(r *engine.Run, survivors []screen.Survivor) (firsts, seconds float64) {
	j, blankets, width := r.Job, r.Blankets, cost.Width(r.Job)
	for _, s := range survivors {
		columns := width * float64(min(len(blankets[s.Response]), len(blankets[s.Predictor])))
		firsts += conditionalFit(j, s.Response, columns).Of(0.5, 1)
		seconds += conditionalFit(j, s.Predictor, columns).Of(0.5, 1)
	}
	return firsts, seconds
}

// conditionalFit is for a conditional test given so many columns.
func conditionalFit(j *engine.Job, v int32, columns float64) cost.Fit {
	return cost.OfFit(j, v, columns, penalised(j, v, int(columns)) || j.Minority(v) < vars.FewCarriers && columns > 4)
}
