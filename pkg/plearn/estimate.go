package plearn

import (
	"math"

	"github.com/plearn/plearn/internal/kernel"
	"github.com/plearn/plearn/internal/tails"
	"github.com/plearn/plearn/pkg/bayesnet/average"
	"github.com/plearn/plearn/pkg/dataset"
)

// Estimate is what a run is expected to need. The time is good to a factor of
// about three, for it depends on how densely the variables are linked, and with
// the paper's method only to an order of magnitude.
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

// testSeconds returns the mean time of an exact test given so many variables,
// on the reference core.
func (j *Job) testSeconds(given float64) (mean float64) {
	n := float64(j.data.Samples)
	for v, variable := range j.variables {
		classes := float64(len(variable.Response.Columns))
		coefficients := classes * (given + 3)
		switch {
		case !variable.Response.Discrete:
			mean += 0.05e-9 * n * (given + 3) * (given + 3)
		case j.crowds(int32(v), int(given)) || classes > 1 && variable.Minority < 20: // Firth's penalty
			mean += 4e-9 * n * coefficients * coefficients
		default:
			mean += n * (3e-9 + 0.4e-9*coefficients*coefficients)
		}
	}
	return 1e-6 + mean/float64(len(j.variables))
}

// paperBlanket predicts, from a few variables, the root mean square of the
// smaller of two of the paper's blankets.
func (j *Job) paperBlanket() float64 {
	const witnesses, mostPartners = 64, 20_000
	space, p, stride := j.frame().space, float64(j.size()), j.size()/mostPartners+1
	strong := tails.Z(math.Log(j.options.ScreenFDR * 5 / p))
	var sizes []float64
	for v := int32(0); v < j.size(); v += j.size()/witnesses + 1 {
		var neighbours float64
		for partner := int32(0); partner < j.size(); partner += stride {
			if j.rules.mask.Allows(v, partner) && space.Marginal(v, partner).Score(0) > strong {
				neighbours += float64(stride)
			}
		}
		neighbours = min(neighbours, float64(j.listLimit(j.options.C1)))
		sizes = append(sizes, min(neighbours+min(neighbours*neighbours/2, float64(j.listLimit(j.options.C2))), p))
	}
	var squares float64
	for _, a := range sizes {
		for _, b := range sizes {
			squares += min(a, b) * min(a, b)
		}
	}
	return math.Sqrt(squares) / float64(len(sizes))
}

// work returns the seconds that each stage takes on the reference core.
func (j *Job) work() []StageTime {
	n, p, columns := float64(j.data.Samples), float64(j.size()), float64(j.columns())
	var mutations float64
	for _, v := range j.variables {
		if v.Layer == dataset.LayerMutations {
			mutations++
		}
	}
	test, tested := j.testSeconds, 2*float64(j.pairCount())
	// The screens' 16-bit products take half the time of the reference's.
	gram, listed := n*columns*columns*tested/(p*p)/referenceRate/2, float64(j.listLimit(j.options.C1))
	given, marginal, spouses := max(math.Log(n)-3, 1), 1.2*gram, p*listed*listed*n*1e-11
	survivors := 10*p + 0.3*mutations*mutations*tested/(p*p)
	if j.paper() {
		given = j.paperBlanket()
		marginal, spouses = marginal+p*given*test(0), p*given*given*given/100*test(1)
		// Pairs survive that come within their margin of the floor.
		survivors = 5*p + 4*tested*math.Exp(tails.Normal(tails.Z(math.Log(0.3/p))-restrainedMargin))
	}
	screen := 1.7*gram + p*p*given*given/2/referenceRate
	if j.options.Exact {
		screen, survivors = 0, tested
	}
	work := []StageTime{{stageMarginal, marginal}, {stageSpouses, spouses}}
	if !j.paper() {
		work = append(work, StageTime{stagePrune, p * 6 * given * test(given)})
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
			StageTime{stageFamilies, p * 12 * test(given)},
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
