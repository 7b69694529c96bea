package plearn

import (
	"github.com/plearn/plearn/internal/kernel"
	"github.com/plearn/plearn/pkg/bayesnet/average"
)

// Estimate is what a run is expected to need. The time is good to a factor of
// about two, for it depends on how densely the variables are linked.
type Estimate struct {
	Seconds float64
	Bytes   int64
}

// referenceRate is the multiply-adds a second of the core on which the costs
// in work were measured.
const referenceRate = 130e9

// Estimate predicts a run on so many threads of this machine.
func (j *Job) Estimate(threads int) Estimate {
	const unit = 1 << 10
	slowdown := kernel.GramSeconds(unit, unit, max(threads, 1)) * referenceRate / (unit * unit * unit)
	var e Estimate
	for _, stage := range j.work() {
		e.Seconds += stage.Seconds * slowdown
	}
	// Five copies of the values: as read, prepared, adjusted, and two in the
	// screen. The collector needs half as much again.
	columns, p := int64(j.columns()), int64(j.size())
	e.Bytes = 5*4*int64(kernel.Padded(j.data.Samples))*columns + p*int64(600+24*j.listLimit(j.options.C1)) + int64(threads)*columns*256
	if j.options.AllPairs {
		e.Bytes += 160 * j.pairCount()
	}
	e.Bytes += e.Bytes/2 + 32<<20
	return e
}

func (j *Job) columns() (columns int) {
	for _, v := range j.variables {
		columns += len(v.Predictor.Columns)
	}
	return columns
}

// work returns the seconds that each stage takes on the reference core.
func (j *Job) work() []StageTime {
	n, p, columns := float64(j.data.Samples), float64(j.size()), float64(j.columns())
	var discrete float64
	for v := range j.size() {
		if j.discrete(v) {
			discrete += 1 / p
		}
	}
	gram, listed := n*columns*columns/referenceRate, float64(j.listLimit(j.options.C1))
	// test is the time of one exact test given so many variables.
	test := func(given float64) float64 {
		return 1e-6 + n*((given+2)*(given+2)*(0.05e-9+discrete*0.8e-9))
	}
	marginal, given, survivors := 1.2*gram+p*listed*test(0)/2, 3.0, 20*p
	if j.paper() {
		given, survivors = min(2*listed, p/10), discrete*0.05*p*p
	}
	screen := gram*1.7 + p*p*given*given/2/referenceRate
	if j.options.Exact {
		marginal, screen, survivors = p*p*test(0), 0, p*p
	}
	work := []StageTime{{stageMarginal, marginal}, {stageSpouses, p * listed * listed * n * 5e-11}}
	if !j.paper() {
		work = append(work, StageTime{stagePrune, p * 20 * test(given)})
	}
	sample := float64(min(int64(j.sampleSize()), j.pairCount()))
	if sample == float64(j.pairCount()) {
		screen, survivors = 0, 0
	}
	work = append(work,
		StageTime{stageSample, 2 * sample * test(given)},
		StageTime{stageScreen, screen},
		StageTime{stageConditional, survivors * test(given)})
	switch {
	case j.averaged():
		work = append(work,
			StageTime{stageFamilies, p * 30 * test(given)},
			StageTime{stageChains, p * float64(average.Sweeps(len(j.variables))) * 3e-7},
			StageTime{stageLinks, p * test(given)})
	case j.paper():
		work = append(work, StageTime{stageColliders, p * 10 * test(3)})
	}
	if j.options.Bootstrap > 0 {
		var once float64
		for _, stage := range work {
			once += stage.Seconds
		}
		work = append(work, StageTime{stageBootstrap, float64(j.options.Bootstrap) * resampledShare * once})
	}
	return work
}
