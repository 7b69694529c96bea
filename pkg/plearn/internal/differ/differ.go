// Package differ finds the links whose strength differs between cohorts: groups of a
// run's samples, such as subtypes.
//
// The run has learnt one network from all samples, which gives the blankets. Each cohort
// is then adjusted on its own, and a pair is tested for an interaction with the cohort.
// Every other coefficient, and the variance, is free in each cohort, so that they cannot
// pass for a difference in the link.
package differ

import (
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/pkg/empbayes"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/cost"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/factors"
	"github.com/plearn/plearn/pkg/plearn/internal/outcome"
)

// Wire holds a value of each type of stage and output here.
var Wire = []any{cohortStage{}, screenStage{}, testStage{}, hazardStage{}, []pairs.Pair{}, []Outcome{}}

// Contrast is a pair of nodes as the cohorts show it.
type Contrast struct {
	Outcome
	Nodes      [2]int32
	LogP, LogQ float64
	pair       pairs.Pair // of variables, unless an end is a time to an event
	isLink     bool
}

// Findings are what Find gives.
type Findings struct {
	// Contrasts hold every link of the run's network, and the other pairs that got a test.
	Contrasts []Contrast
	Effective []float64 // each cohort's independent samples
	Pairs     int64
	Inflation float64 // the lowest of any class of pairs
}

// linksShare is the part of the false discovery rate that is spent on the network's links.
// Most differences are among those few. They were chosen by their mean strength, which is
// independent of any difference, so the weights leave the rate as it is (Genovese, Roeder
// and Wasserman, 2006).
const linksShare = 0.75

// search is the state of Find.
type search struct {
	*engine.Run
	network
	cohorts    cohorts
	inflations []float64 // by class of pair
}

// Find compares the cohorts of a run that has learnt its network, and the models of its times to events.
func Find(r *engine.Run, models []outcome.Model) Findings {
	s := &search{Run: r, network: networkOf(r), cohorts: engine.Execute(r, cohortStage{})}
	found := Findings{Pairs: max(pairsOfInputs(r.Job), int64(len(s.links)))}
	for c, model := range s.cohorts {
		found.Effective = append(found.Effective, model.Effective(len(r.Data.Cohorts[c].Samples)))
	}
	ofLinks := s.test(s.links, s.firstSets)
	s.calibrate(ofLinks)
	found.Inflation = slices.Min(s.inflations)

	// Were a tenth of the links to differ, another pair would need this p.
	needed := math.Log(r.Options.FDR * (1 - linksShare) * float64(max(len(s.links)/10, 10)) / float64(max(found.Pairs, 1)))
	screened := slices.DeleteFunc(engine.Concat(r, screenStage{Cohorts: s.cohorts, Parents: s.parents, LogP: min(needed, -1), Inflation: found.Inflation}), s.isLink)
	list := slices.Concat(s.links, screened)
	for i, outcomes := range slices.Concat(ofLinks, s.test(screened, s.firstSets)) {
		p := list[i]
		c := Contrast{pair: p, isLink: i < len(s.links), Outcome: outcomes[0], Nodes: [2]int32{r.NodeOf[p.A], r.NodeOf[p.B]}, LogP: math.NaN()}
		if logP := s.logPs(p, outcomes); outcomes[0].DF > 0 {
			c.LogP = min(slices.Min(logP)+math.Log(float64(len(logP))), 0)
		}
		found.Contrasts = append(found.Contrasts, c)
	}
	found.Contrasts = append(found.Contrasts, hazards(r, models)...)
	found.Pairs += int64(len(found.Contrasts) - len(list))
	setQValues(found.Contrasts, float64(found.Pairs))
	s.challenge(found.Contrasts[:len(list)])
	return found
}

// setQValues applies Benjamini and Hochberg's test among so many pairs, with more weight on the links.
func setQValues(contrasts []Contrast, all float64) {
	var links float64
	for _, c := range contrasts {
		if c.isLink {
			links++
		}
	}
	share, weighted := max(linksShare, links/all), make([]float64, len(contrasts))
	for i, c := range contrasts {
		switch weighted[i] = c.LogP; {
		case c.isLink:
			weighted[i] += math.Log(links / all / share)
		case links > 0:
			weighted[i] += math.Log((1 - links/all) / (1 - share))
		}
	}
	for i, logQ := range empbayes.LogQ(weighted, all) {
		contrasts[i].LogQ = max(logQ, contrasts[i].LogP)
	}
}

// challenge tests the differences again, given other sets, and applies the multiple test to
// each one's weakest result. A pair that some set shows to be the same in all cohorts has
// only inherited a neighbour's difference (Wang et al., 2018).
func (s *search) challenge(contrasts []Contrast) {
	var places []int
	var passed []pairs.Pair
	for i, c := range contrasts {
		if c.LogQ <= math.Log(s.Options.FDR) {
			places, passed = append(places, i), append(passed, c.pair)
		}
	}
	s.noteDifferences(contrasts)
	weakest := make([]float64, len(passed))
	for k, outcomes := range s.test(passed, s.challengingSets) {
		weakest[k] = slices.Max(append(s.logPs(passed[k], outcomes), contrasts[places[k]].LogP))
	}
	// This is a second way to be wrong, and gets half the rate.
	for k, logQ := range empbayes.LogQ(weakest, 2*float64(len(weakest))) {
		c := &contrasts[places[k]]
		c.LogP, c.LogQ = weakest[k], max(c.LogQ, logQ)
	}
}

// test returns each pair's outcomes, one for each of its distinct sets.
func (s *search) test(list []pairs.Pair, setsOf func(pairs.Pair) engine.Lists) [][]Outcome {
	stage, counts := testStage{Cohorts: s.cohorts}, make([]int, len(list))
	for i, p := range list {
		for _, set := range setsOf(p) {
			if !slices.ContainsFunc(stage.Sets[len(stage.Sets)-counts[i]:], func(other []int32) bool { return sameMembers(set, other) }) {
				stage.Pairs, stage.Sets = append(stage.Pairs, p), append(stage.Sets, set)
				counts[i]++
			}
		}
	}
	outcomes, byPair := engine.Concat(s.Run, stage), make([][]Outcome, len(list))
	for i, count := range counts {
		byPair[i], outcomes = outcomes[:count], outcomes[count:]
	}
	return byPair
}

// logPs returns those of a pair's tests that could be done.
func (s *search) logPs(p pairs.Pair, outcomes []Outcome) (logP []float64) {
	for _, o := range outcomes {
		if o.DF > 0 {
			logP = append(logP, o.logP(s.inflations[s.Class(p.A, p.B)]))
		}
	}
	return logP
}

// Cost predicts the seconds of Find's stages.
func Cost(j *engine.Job) []engine.StageTime {
	count := float64(len(j.Data.Cohorts))
	if count == 0 {
		return nil
	}
	const pairSeconds, linkSeconds = 0.3e-9, 20e-6 // in each cohort
	return []engine.StageTime{
		cost.Stage(engine.Cohorts, 1.5*factors.AllSeconds(j)),
		cost.Stage(engine.Contrasts, cost.Gram(j)/2+count*pairSeconds*float64(j.PairCount())),
		cost.Stage(engine.Differences, count*linkSeconds*float64(j.Size())),
	}
}

// pairsOfInputs counts the tested pairs in which neither end is a decoy.
func pairsOfInputs(j *engine.Job) int64 {
	decoys := make([]int32, j.Size())
	for v, node := range j.NodeOf {
		if j.IsDecoy(node) {
			decoys[v] = 1
		}
	}
	return j.Rules.Tested.AllowedByClass(decoys, pairs.Class(1, 1)+1)[pairs.Class(0, 0)]
}

// Bytes predicts the memory that Find adds: the cohorts' values as prepared, adjusted and screened.
func Bytes(j *engine.Job) (bytes int64) {
	for _, cohort := range j.Data.Cohorts {
		bytes += 3*4*int64(kernel.Padded(len(cohort.Samples)))*int64(j.Columns()) + 400*int64(len(j.Data.Variables))
	}
	return bytes
}
