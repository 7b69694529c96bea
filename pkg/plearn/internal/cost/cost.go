// Package cost has the parts from which a method predicts its running time. All
// costs are seconds on a reference core, a Zen 5 at 4 GHz, and were fitted to
// benchmarks there. They steer the progress bar and a dry run's estimate, and
// never a result.
package cost

import (
	"math"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
)

// Rate is the reference core's float32 multiply-adds a second.
const Rate = 125e9

// Fit is the time of a null model, and of each test that extends it.
type Fit struct{ Null, Test float64 }

// Of returns the time of so many of each.
func (c Fit) Of(nulls, tests float64) float64 { return nulls*c.Null + tests*c.Test }

// OfFit follows the passes over the samples that package glm makes, for a
// response that is given so many columns.
func OfFit(j *engine.Job, v int32, columns float64, firth bool) Fit {
	const valueSeconds = 0.04e-9 // a pass over one value of one column
	pass, k := valueSeconds*float64(j.Samples), columns+2
	if !j.Discrete(v) {
		return Fit{Null: (k*k/2+4*k)*pass + 0.1e-6*k, Test: (k+10)*pass + 0.5e-6}
	}
	classes := float64(j.Traits[v].Classes)
	weights, unknowns := classes*(classes+1)/2, classes*k
	evaluation := (2*unknowns+30*classes-10)*pass + 0.2e-6
	information := weights*(0.3*k+1)*k*pass + 0.012e-9*unknowns*unknowns*unknowns
	if firth {
		// Fits of many columns wander over plateaus.
		steps := (13 + 0.3*columns) * (evaluation + 2.5*information + 0.2e-6)
		return Fit{Null: steps / 2, Test: steps}
	}
	return Fit{Null: 5*evaluation + 2.5*information, Test: 2.5*evaluation + (1-1/classes+2/k)*information + (k+10)*pass}
}

// Width returns the mean number of a variable's columns.
func Width(j *engine.Job) float64 { return float64(j.Columns()) / float64(j.Size()) }

// Mutations returns their share of the variables.
func Mutations(j *engine.Job) float64 {
	count := 0
	for _, traits := range j.Traits {
		if traits.Mutation {
			count++
		}
	}
	return float64(count) / float64(j.Size())
}

// Crowding is 0 if all tumours have as many mutations, and rises to 1 as a few have most.
// Those make rare mutations meet, and look dependent until they are tested.
func Crowding(j *engine.Job) float64 {
	if j.Data.Burden == nil {
		return 0
	}
	var sum, squares float64
	for _, logCount := range j.Data.Burden.Columns[0][:j.Samples] {
		count := math.Exp(float64(logCount))
		sum, squares = sum+count, squares+count*count
	}
	return min((squares*float64(j.Samples)/(sum*sum)-1)/3, 1)
}

// Fullness is the share of the usual candidates that a variable has. Two values show few.
func Fullness(j *engine.Job) float64 {
	const binary = 0.3
	sum, crowding := 0.0, Crowding(j)
	for _, traits := range j.Traits {
		switch {
		case traits.Mutation:
			sum += binary/2 + (1-binary/2)*crowding
		case traits.Factor && traits.Width == 1:
			sum += binary
		default:
			sum++
		}
	}
	return sum / float64(j.Size())
}

// Around is the time of all that a run does besides its stages: it prepares the variables, and writes the result.
func Around(j *engine.Job) float64 {
	return 0.06 + float64(len(j.Data.Variables))*(4e-6+12e-9*float64(j.Samples))
}

// Gram is the time of one product of all tested pairs in both orders, in 8-bit integers.
func Gram(j *engine.Job) float64 {
	width := Width(j)
	return float64(j.Samples) * width * width * float64(j.PairCount()) / (2 * Rate)
}

// Stage names a time.
func Stage(name string, seconds float64) engine.StageTime {
	return engine.StageTime{Name: name, Seconds: seconds}
}

// FirstShare is the part of the survivors' time that goes to their first tests.
const FirstShare = 0.7

// Conditional lists the stages of the conditional tests, given the seconds of an
// average pair's two tests, of the null models, of the screen, of a trial of the pairs that
// survive it, and of the tests of all those.
func Conditional(j *engine.Job, pair, nulls, screen, trial, survivors float64) []engine.StageTime {
	sample := min(int64(j.SampleSize(false)), j.PairCount())
	stages := []engine.StageTime{Stage(engine.Sample, float64(sample)*(pair+2e-6))}
	switch {
	case sample == j.PairCount():
		nulls, screen, trial, survivors = 0, 0, 0, 0
	case j.Options.Exact:
		return append(stages, Stage(engine.Conditional, float64(j.PairCount())*pair))
	}
	return append(stages, Stage(engine.Nulls, nulls), Stage(engine.Screen, screen), Stage(engine.Trial, trial),
		Stage(engine.Conditional, FirstShare*survivors), Stage(engine.Confirm, (1-FirstShare)*survivors))
}

// Here turns seconds on the reference core into those on so many threads of this machine.
// Measuring it takes some milliseconds of each, which a short run is spared.
func Here(seconds float64, threads int) float64 {
	const side, short = 1 << 10, 0.3
	if seconds < short {
		return seconds / min(max(float64(threads), 1), 2)
	}
	// Processors differ most in 8-bit products, which are this share of a usual run on the
	// reference core, and four times as fast as floats there.
	const coarse = 0.15
	// The reference core was idle. On older or shared ones, other code slows more than products do.
	const usual = 1.3
	threads = max(threads, 1)
	gram := (1-coarse)*kernel.GramSeconds(side, side, threads) + coarse*4*kernel.CoarseGramSeconds(side, side, threads)
	return usual * seconds * gram * Rate / (side * side * side)
}

// Bytes predicts a run's peak memory on so many threads.
func Bytes(j *engine.Job, threads int) int64 {
	_, bytes := j.Cost()
	// There are up to four copies of the values: prepared, adjusted, predicted or left by the null models, and coarse.
	columns, p := int64(j.Columns()), int64(j.Size())
	bytes += 4*4*int64(kernel.Padded(j.Samples))*columns + p*int64(600+24*j.ListLimit(j.Options.C1)) + int64(threads)*columns*256
	if pairs.Tabulates(j.Samples, j.Columns()) {
		bytes += 4 * columns * columns
	}
	if j.Options.AllPairs {
		bytes += 160 * j.PairCount()
	}
	return bytes + bytes*2/5 + 32<<20 // for the collector
}
