// Package engine runs a method's stages, and knows nothing of any one method.
//
// A stage is a pure function from the data, the results of earlier stages and a
// tile's number to a small output. A method is a function that hands stages to
// Execute one after another, and merges their outputs. Tiling depends on the data
// alone, so the result is the same wherever and in whatever order tiles run.
package engine

import (
	"math"
	"reflect"
	"slices"
	"sync"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/empbayes"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/citest"
	"github.com/plearn/plearn/pkg/plearn/internal/rules"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Method is a way to learn a network.
type Method struct {
	// Learn runs the stages, and fills in the run's Network.
	Learn func(*Run)
	// Cost predicts one call of Learn: the seconds of each stage on the
	// reference core, and the bytes that it needs beyond every method's.
	Cost func(*Job) (stages []StageTime, bytes int64)
	// Wire holds a value of each type of stage and output that is the method's own.
	Wire []any

	Design citest.Design
	// MostListed bounds a variable's neighbours, and its spouses, whatever n is.
	MostListed int
	// EventsPerColumn is as in citest.NewTester. With 0, no size of blanket calls for the penalty.
	EventsPerColumn int
	// Rehearses says that Cost reads the data.
	Rehearses bool
	// SlowTests says that a conditional test can take a thousand times the usual,
	// so that fewer are sampled and fewer go in a tile.
	SlowTests bool

	// Transform and Factors are the defaults of those options.
	Transform, Factors string
	Properties         Properties
}

// Properties become a plearn.Properties, which describes its fields.
type Properties struct{ Arcs, Probabilities, SplitsMethylation, Prunes bool }

// AutoFactors, as Options.Factors, lets the data decide their number.
const AutoFactors = -1

// Options are those of plearn.Options that the stages read.
type Options struct {
	FDR, ScreenFDR, C1, C2 float64
	MultipleTest           empbayes.Method
	Factors                int
	Seed                   uint64
	Exact, AllPairs        bool
}

// Job is the data, and all that is decided before the first stage. It is safe for concurrent use.
type Job struct {
	*vars.Set
	Rules   *rules.Rules
	Method  *Method
	Options Options
	Version Version
	// Store is where the processes of a cluster leave blocks for each other, or nil.
	Store blocks.Store
	// Input is the data as they were read, for the stages that prepare them. Those run on a job with no Set.
	Input any

	// chosen is the Set before its samples were shuffled or picked.
	chosen *vars.Set
	view   func() *adjust.View
	shared *shared
}

// shared is what a job's versions have in common.
type shared struct {
	sync.Mutex
	original *Job
	// Successive stages mostly use one version, which can be as large as the data. So only the
	// latest is kept, and besides it the latest that has only some of the variables.
	latest, latestFew *Job
	kept              map[reflect.Type]kept
	cost              func() Prediction
}

// Prediction is what a Method's Cost gives.
type Prediction struct {
	Stages []StageTime
	Bytes  int64
}

// NewJob returns the job on the data as they were read.
func NewJob(set *vars.Set, known *rules.Rules, method *Method, options Options, store blocks.Store) *Job {
	j := &Job{Set: set, Rules: known, Method: method, Options: options, Store: store, chosen: set}
	j.shared = &shared{original: j, latest: j, latestFew: j, cost: sync.OnceValue(func() Prediction { return j.predict() })}
	j.view = sync.OnceValue(j.newView)
	return j
}

func (j *Job) predict() (p Prediction) {
	defer pages.Hold()()
	p.Stages, p.Bytes = j.Method.Cost(j)
	return p
}

func (j *Job) newView() *adjust.View {
	return adjust.NewView(j.Set, j.Rules.Tested, j.Version.Adjustment, j.Store)
}

// View returns the adjusted data.
func (j *Job) View() *adjust.View { return j.view() }

// Cost returns the method's prediction for the data as read.
func (j *Job) Cost() (stages []StageTime, bytes int64) {
	j.shared.Lock()
	cost := j.shared.cost
	j.shared.Unlock()
	return slices.Clone(cost().Stages), cost().Bytes
}

// NewTester returns one for tests that are reported.
func (j *Job) NewTester() *citest.Tester {
	return citest.NewTester(j.View(), glm.NewModel(j.Samples), j.Method.EventsPerColumn)
}

// NewRoughTester returns a quicker one, for tests that only choose or are counted.
func (j *Job) NewRoughTester() *citest.Tester {
	return citest.NewTester(j.View(), glm.NewRoughModel(j.Samples), j.Method.EventsPerColumn)
}

// PairCount counts the pairs that are tested.
func (j *Job) PairCount() int64 { return j.Rules.Tested.Allowed() }

// ListLimit returns the paper's n/(c log n), the most neighbours or spouses.
func (j *Job) ListLimit(c float64) int {
	n := float64(j.Samples)
	return max(min(int(min(n/(c*math.Log(n)), float64(j.Size()))), j.Method.MostListed), 1)
}

// LeastSample is the fewest pairs from which a null distribution is fitted. Up to
// 200 variables, that is every pair.
const LeastSample = 20_000

// SampleSize returns the number of pairs that set up the conditional multiple
// test. It grows with p, because the threshold lies further into the tail.
// A rough search takes fewer, as one of slow tests does.
func (j *Job) SampleSize(rough bool) int {
	if (rough || j.Method.SlowTests) && j.PairCount() > LeastSample {
		return LeastSample / 4
	}
	return max(LeastSample, 2*int(j.Size()))
}
