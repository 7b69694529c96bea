// Package averaged adds a stage to the refined method. A pair's own test cannot
// find co-parents whose link is weak, nor directions. So the tests only choose each
// variable's candidates for parents, and the edges come from an average over the
// directed networks on those (Friedman and Koller, 2003), which package
// bayesnet/average computes.
package averaged

import (
	"fmt"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/bayesnet/average"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/conditional"
	"github.com/plearn/plearn/pkg/plearn/internal/cost"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/refined"
	"github.com/plearn/plearn/pkg/plearn/internal/screen"
)

// Method is the averaged one. It tests as the refined one does.
var Method = func() *engine.Method {
	m := *refined.Method
	m.Learn, m.Cost, m.Wire = learn, predict, []any{familyStage{}, chainStage{}, checkStage{}, interactionStage{}}
	m.Wire = append(m.Wire, families{}, average.Outcome{}, []average.Agreement{}, []bool{})
	m.Properties.Arcs, m.Properties.Probabilities = true, true
	return &m
}()

const (
	// candidateFDR is the level of the tests. It is fixed, so that no probability
	// depends on the level that the user asks of the edges.
	candidateFDR = 0.05
	// nearMisses is how many times as many pairs as usual get exact tests, so
	// that those just short of the threshold can be candidates.
	nearMisses = 3
)

func learn(r *engine.Run) {
	posterior := averageOver(r, chains{Seed: r.Options.Seed})
	if r.Repeats == nil && posterior.Fit > 0.5 { // or else no direction would be claimed, however they repeat
		r.Repeats = new(repeatDirections(r, posterior))
	}
	if r.Repeats != nil {
		posterior.Repeats = *r.Repeats
	}
	r.Trust = new(rounded(posterior.Trust()))
	chooseEdges(r, posterior)
	rankPairs(r, posterior)
	pointByChances(r, posterior)
	conditional.Marry(r, engine.CoParents)
}

// averageOver runs the tests, and averages over the networks that they leave open.
func averageOver(r *engine.Run, how chains) *average.Posterior {
	pools := refined.Blankets(r)
	tested, floors := refined.Edges(r, conditional.Plan{Level: candidateFDR, Reach: nearMisses, Rough: how.Brief})
	if len(r.Edges) == 0 {
		return new(average.Posterior)
	}
	r.WhyEmpty = fmt.Sprintf("Some conditional tests pass, but no edge is probable enough for a false discovery rate of %g. "+
		"More samples or a higher --fdr would give more power; --method refined lists the tests.", r.Options.FDR)
	classes := classesOf(r)
	stage := familyStage{Barren: barren(classes), Blankets: pack(r.Blankets), Pools: pack(pools), Partners: partners(r.Job, tested, floors)}
	r.Meter.Lap(engine.Threshold)
	return runChains(r, stage.run(r), classes, how)
}

func classesOf(r *engine.Run) (classes []average.Class) {
	for _, count := range r.Rules.Tested.AllowedByClass(r.GroupOf, r.Classes()) {
		classes = append(classes, average.Class{Pairs: float64(count)})
	}
	for i := range r.Edges {
		ends := r.Ends(&r.Edges[i])
		classes[r.Class(ends.From, ends.To)].Edges++
	}
	return classes
}

// barren marks the classes in which no test passed, though an even share of all that
// did would be many. Their prior leaves a link next to no chance.
func barren(classes []average.Class) (marked []bool) {
	const many = 50
	all := (&average.Problem{Classes: classes}).All()
	for _, class := range classes {
		marked = append(marked, class.Edges == 0 && all.Edges*class.Pairs/all.Pairs >= many)
	}
	return marked
}

// partner is the other end of a pair whose tests reach their floor.
type partner struct {
	Of int32
	pairs.Candidate
}

// partners lists each variable's, the strongest first.
func partners(j *engine.Job, tested []conditional.Evidence, floors screen.Floors) packed[partner] {
	scores := make([]float64, len(tested))
	parallel.Each(len(tested), func(i int) { scores[i] = tested[i].Score(j) })
	lists := packBy(j.Size(), func(yield func(partner) bool) {
		for i, z := range scores {
			if p := tested[i].Pair; z >= floors.Of(j.Set, p.A, p.B) &&
				(!yield(partner{p.A, pairs.Candidate{Variable: p.B, Score: float32(z)}}) || !yield(partner{p.B, pairs.Candidate{Variable: p.A, Score: float32(z)}})) {
				return
			}
		}
	}, func(p partner) int32 { return p.Of })
	parallel.Each(int(j.Size()), func(v int) { // since their order would depend on the screen
		slices.SortFunc(lists.of(int32(v)), func(a, b partner) int { return pairs.Stronger(a.Candidate, b.Candidate) })
	})
	return lists
}

func predict(j *engine.Job) ([]engine.StageTime, int64) {
	stages, fits, pools := refined.Predict(j)
	n, p, width := float64(j.Samples), float64(j.Size()), cost.Width(j)
	// Mutations have few edges, and few samples show few.
	linked := (1 - cost.Mutations(j)) * cost.Fullness(j) * min(n/200, 1)
	stages = append(stages,
		cost.Stage(engine.Families, fits.Of(2, average.MaxCandidates)+1.5*pools+4e-6*linked*p*width*width),
		cost.Stage(engine.Chains, linked*p*(float64(average.Sweeps(int(j.Size())))*0.015e-6+10e-6*width*width)))
	return append(stages, cost.Stage(engine.Trust, (1-cost.Mutations(j))*trustSeconds(j, stages)), cost.Stage(engine.Links, fits.Of(1, 2))), 0
}

// trustSeconds takes the stages of the whole run. Each part takes a little more than its share of their samples and variables.
func trustSeconds(j *engine.Job, stages []engine.StageTime) (seconds float64) {
	variables := min(1, mostRepeated/float64(j.Size()))
	for _, stage := range stages {
		switch stage.Name {
		case engine.Factors: // which rest on a sample of the variables
			seconds += stage.Seconds * math.Sqrt(variables)
		case engine.Sample:
			seconds += stage.Seconds * float64(min(int64(j.SampleSize(true)), j.PairCount())) / float64(max(min(int64(j.SampleSize(false)), j.PairCount()), 1))
		default:
			seconds += stage.Seconds * variables
		}
	}
	const least = 0.012 // for a run of any size
	return 2 * float64(splitsFor(int(j.Size()))) * (least + 1.25*min(0.5, mostInPart/float64(j.Samples))*seconds)
}
