package plearn

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/cost"
	"github.com/plearn/plearn/pkg/plearn/internal/differ"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/factors"
	"github.com/plearn/plearn/pkg/plearn/internal/intake"
	"github.com/plearn/plearn/pkg/plearn/internal/outcome"
	"github.com/plearn/plearn/pkg/plearn/internal/rules"
	"github.com/plearn/plearn/pkg/plearn/internal/scan"
	"github.com/plearn/plearn/pkg/plearn/internal/traits"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Job is prepared data and the options to learn from it. It is safe for
// concurrent use.
type Job struct {
	options Options
	study   *intake.Study
	demand  Demand
	// unprepared runs the stages that prepare the study.
	unprepared *engine.Job

	// These are set once, under the lock.
	preparing sync.Mutex
	engine    *engine.Job
	targets   []int32 // nodes
	// brief names what a worker needs to know of the prepared job, if that is in a store.
	brief blocks.Ref
}

// NewJob prepares the data, which it does not keep or change. Faults of the
// data or the options are *dataset.InputError.
func NewJob(data *dataset.Dataset, options Options) (_ *Job, err error) {
	defer parallel.Recover(&err)
	if options, err = options.Resolve(); err != nil {
		return nil, err
	}
	outline, parts, err := prepare.Split(data)
	if err != nil {
		return nil, err
	}
	j, err := newJob(&intake.Study{Outline: outline, Read: func(part int) ([]*dataset.Variable, error) { return parts[part], nil }}, options)
	if err == nil {
		err = j.prepare(context.Background(), Local{}, nil)
	}
	if err != nil {
		return nil, err
	}
	j.study.Forget()
	return j, nil
}

func newJob(study *intake.Study, options Options) (*Job, error) {
	if err := study.Begin(options.preparation()); err != nil {
		return nil, err
	}
	return &Job{options: options, study: study, demand: demandOf(study.Outline, options), unprepared: &engine.Job{Input: study, Store: study.Store}}, nil
}

// prepare does nothing the second time.
func (j *Job) prepare(ctx context.Context, executor Executor, progress func(Progress)) error {
	j.preparing.Lock()
	defer j.preparing.Unlock()
	if j.engine != nil {
		return nil
	}
	var prepared *intake.Prepared
	err := j.drive(ctx, executor, j.unprepared, nil, progress, func(r *engine.Run) {
		if j.options.Decoys {
			prepared = j.study.Prepare(r, &j.options.Seed)
		} else {
			prepared = j.study.Prepare(r, nil)
		}
	})
	if err != nil {
		return err
	}
	set, options := prepared.Set, j.options
	if err := checkSize(set, options); err != nil {
		return err
	}
	known, err := rules.New(set, rules.Spec{Forbid: options.Forbid, Require: options.Require, Tiers: options.Tiers, Restricted: options.Restricted})
	if err != nil {
		return err
	}
	if j.targets, err = findTargets(set, options.Targets); err != nil {
		return err
	}
	if j.brief, err = j.share(brief{prepared, known}); err == nil {
		j.open(brief{prepared, known})
	}
	return err
}

func (j *Job) open(b brief) {
	j.engine = engine.NewJob(j.study.Open(b.Prepared), b.Rules, j.options.method(), j.options.forStages(), j.study.Store)
}

// checkSize refuses options that the numbers of samples and variables cannot bear.
func checkSize(set *vars.Set, options Options) error {
	covariates, _ := adjust.Covariates(set.Data)
	used, columns, count := len(set.Originals), adjust.Columns(covariates), max(options.forStages().Factors, 0)
	needed, most := prepare.MinSamples+columns+count, min((set.Samples-columns)/2, used/2)
	refuse := func(remedy, format string, args ...any) error {
		return &dataset.InputError{Problem: fmt.Sprintf(format, args...), Remedy: remedy}
	}
	switch outcomes := len(outcome.Nodes(set)); {
	case used == 0 && outcomes > 0:
		return refuse("add the variables that may act on survival", "only survival outcomes can be used, and those are never one another's parents")
	case used+outcomes < 2:
		var example string
		if i := slices.IndexFunc(set.Data.Variables, func(v prepare.Variable) bool { return v.Dropped != "" }); i >= 0 {
			example = fmt.Sprintf(" (%s: %s)", set.Data.Variables[i].Name, set.Data.Variables[i].Dropped)
		}
		return refuse("check that the file has a column for each variable, and that they vary", "a network needs two variables, and %d of %d can be used%s", used, set.Inputs, example)
	case options.AllPairs && set.Size() > MaxAllPairs:
		return refuse("leave it out, or select fewer variables", "--all-pairs is limited to %d variables, and there are %d, with %d pairs", MaxAllPairs, set.Size(), pairs.Count(set.Size()))
	case options.Bootstrap > 0 && resampleSize(set.Samples) < needed:
		return refuse("leave it out, or use more samples", "--bootstrap would learn from %d of the %d samples at a time, and needs %d", resampleSize(set.Samples), set.Samples, needed)
	case count > most:
		return refuse(fmt.Sprintf("use auto, or at most %d", most), "--factors %d is too many for %d samples and %d variables", count, set.Samples, used)
	}
	return nil
}

// Nodes describes every input variable and every group, in name order.
func (j *Job) Nodes() []Node {
	nodes := make([]Node, j.engine.Inputs)
	parallel.Each(len(nodes), func(node int) { nodes[node] = nodeOf(j.engine.Data.Variables[node]) })
	return nodes
}

// Samples is the number of samples that the job learns from: those with a value of every covariate.
func (j *Job) Samples() int { return j.engine.Data.Samples }

// Notes are sentences for the user about how the data was prepared.
func (j *Job) Notes() []string { return slices.Clone(j.engine.Data.Notes) }

// Estimate is what a run is expected to need. The time depends on how densely
// the variables are linked, and is mostly good to a factor of two.
type Estimate struct {
	Seconds float64
	// Bytes is the memory that holds everything. With as little as LeastBytes, the program
	// plearnctl still finishes, by keeping blocks in files.
	Bytes, LeastBytes int64
}

// Estimate predicts a run on so many threads of this machine.
func (j *Job) Estimate(threads int) Estimate {
	bytes := j.Memory(threads)
	return Estimate{cost.Here(engine.Total(j.work())+cost.Around(j.engine), threads), bytes, min(bytes, j.demand.Least(threads))}
}

// ClusterSeconds predicts a run on so many threads of workers, each as fast as the core that
// plearn's costs were measured on, with links of 10 Gbit/s to a bucket.
func (j *Job) ClusterSeconds(threads int) float64 {
	// Every worker fetches about two copies of the data, and the driver spends a little on each variable.
	const bytesASecond, variableSeconds = 0.6e9, 5e-6
	var shared, alone float64
	for _, stage := range j.work() {
		if stage.Name == engine.Scan || stage.Name == engine.Outcomes { // which have a tile or a few
			alone += stage.Seconds
		} else {
			shared += stage.Seconds
		}
	}
	estimate, _ := factors.Seconds(j.engine)
	return shared/float64(threads) + alone + estimate + 2*float64(j.demand.Data)/bytesASecond + variableSeconds*float64(j.engine.Size())
}

// Memory is Estimate's Bytes, which take no measurement of this machine.
func (j *Job) Memory(threads int) int64 {
	return cost.Bytes(j.engine, threads) + differ.Bytes(j.engine)
}

// work returns the seconds that each stage takes on the reference core.
func (j *Job) work() []engine.StageTime {
	work, _ := j.engine.Cost()
	if seconds := outcome.Seconds(j.engine); seconds > 0 {
		work = append(work, cost.Stage(engine.Outcomes, seconds))
	}
	once, shuffled := engine.Total(work), 0.0
	if j.options.Decoys && layered(j.engine) {
		shuffled = once / 3 // it has half the variables
	}
	work = slices.Insert(work, 0, cost.Stage(engine.Scan, float64(len(j.targets))*scan.Seconds(j.engine)))
	work = append(work, cost.Stage(engine.Traits, traits.Seconds(j.engine)))
	work = append(work, differ.Cost(j.engine)...)
	return append(work, cost.Stage(engine.Shuffled, shuffled), cost.Stage(engine.Bootstrap, float64(j.options.Bootstrap)*resampledShare*once))
}
