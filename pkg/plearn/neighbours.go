package plearn

import (
	"cmp"
	"math"
	"slices"

	"github.com/plearn/plearn/pkg/empbayes"
)

const (
	// leastSampleHits is the fewest sampled tests that must pass for a sample's
	// own threshold to be believed.
	leastSampleHits = 50
	// pilotVariables is about how many variables stand for all the others,
	// where there are many times more.
	pilotVariables = 2000
)

// pilotStride returns the stride over tiles that leaves pilotVariables.
func (j *Job) pilotStride() int { return max(1, len(j.variables)/pilotVariables) }

// neighbours is step (a): the marginal tests, and a multiple test at α1. If
// every is above 1, it does only one in so many tiles.
//
// Lists are cut short, so they count all discoveries only where those are few.
// Where they are many, a sample of the tests gives the threshold.
func (r *run) neighbours(every int) (linkLists, error) {
	record, procedure, err := r.sampleMarginals()
	if err != nil {
		return nil, err
	}
	list := func(discoveries int64, every int) (linkLists, float64, error) {
		floor := min(record.Z, procedure.Cut(discoveries, record.Tests))
		lists, err := concatenated[linkLists](r, marginalStage{Floor: floor, Every: every})
		cut := lists.threshold(procedure, record.Z, record.Tests/int64(every))
		for v, list := range lists {
			lists[v] = slices.DeleteFunc(list, func(l link) bool { return float64(l.Z) < cut })
		}
		return lists, cut, err
	}

	// The fewer discoveries there can be, the higher the floor, and the fewer
	// exact tests it takes. A pilot tells if the lists will be far from full.
	most := int64(r.size()) * int64(r.listLimit(r.options.C1))
	guess := most
	if stride := r.pilotStride(); every == 1 && stride >= 4 {
		r.meter.rehearsal = stageMarginal
		pilot, _, err := list(most, stride)
		if r.meter.rehearsal = ""; err != nil {
			return nil, err
		}
		guess = min(most, int64(3*stride*pilot.count()/2)+int64(r.size()/4))
	}
	lists, cut, err := list(guess, every)
	if err == nil && guess < most && int64(lists.count()) >= guess {
		lists, cut, err = list(most, every)
	}
	if err != nil {
		return nil, err
	}
	record.Z, record.Passed = cut, max(record.Passed, int64(lists.count()))
	r.result.Thresholds = []Threshold{record}
	r.addRequired(lists)
	r.meter.stop(stageMarginal)
	return lists, nil
}

// sampleMarginals returns the marginal multiple test as far as a sample decides
// it: its threshold can only fall from there.
func (r *run) sampleMarginals() (Threshold, empbayes.Procedure, error) {
	record := Threshold{Stage: stageMarginal, Level: r.options.ScreenFDR, Tests: 2 * r.pairCount()}
	sample, err := r.test(stageMarginal, r.rules.mask.Sample(leastSample), nil)
	if err != nil {
		return record, empbayes.Procedure{}, err
	}
	var scores []float64
	for _, e := range sample {
		for _, logP := range e.LogP {
			scores = append(scores, float64(marginalScore(logP)))
			record.Histogram.Add(scores[len(scores)-1])
		}
	}
	// Where most pairs are dependent, as in real tumours, a fitted null can
	// wander anywhere. So only the paper's method uses one, within Bonferroni.
	method := empbayes.StepUp
	if r.paper() {
		method = empbayes.Method(r.options.MultipleTest)
	}
	procedure, sampled := record.begin(method), int64(len(scores))
	record.Z = empbayes.New(empbayes.StepUp, record.Level, nil).Cut(1, record.Tests)
	if cut, passed := lowestPassing(procedure, scores, sampled); passed >= leastSampleHits || sampled == record.Tests {
		record.Z = min(record.Z, cut)
		record.Passed = int64(float64(passed) * (float64(record.Tests) / float64(sampled)))
	}
	return record, procedure, nil
}

func (lists linkLists) count() (links int) {
	for _, list := range lists {
		links += len(list)
	}
	return links
}

// threshold returns the lowest listed score that passes, or the ceiling if that
// is lower. Scores above the ceiling only need counting, which saves their sort.
func (lists linkLists) threshold(procedure empbayes.Procedure, ceiling float64, tests int64) float64 {
	var below []float64
	for _, list := range lists {
		for _, l := range list {
			if float64(l.Z) < ceiling {
				below = append(below, float64(l.Z))
			}
		}
	}
	if len(below) == 0 {
		return ceiling
	}
	slices.SortFunc(below, descending)
	scores := append(slices.Repeat([]float64{ceiling}, lists.count()-len(below)), below...)
	cut, _ := lowestPassing(procedure, scores, tests)
	return min(cut, ceiling)
}

func descending(a, b float64) int { return cmp.Compare(b, a) }

// lowestPassing sorts the scores, and returns the lowest that passes, or
// infinity, and how many do.
func lowestPassing(procedure empbayes.Procedure, scores []float64, tests int64) (float64, int) {
	slices.SortFunc(scores, descending)
	if _, passed := procedure.Decide(scores, tests); passed > 0 {
		return scores[passed-1], passed
	}
	return math.Inf(1), 0
}
