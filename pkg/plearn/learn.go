package plearn

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/plearn/plearn/pkg/pairs"
)

// The names of the stages, as Progress and StageTime give them.
const (
	stageFactors     = "factors"
	stageMarginal    = "marginal"
	stageSpouses     = "spouses"
	stagePrune       = "prune"
	stageSample      = "sample"
	stageScreen      = "screen"
	stageTrial       = "trial"
	stageConditional = "conditional"
	stageConfirm     = "confirm"
	stageThreshold   = "threshold"
	stageFamilies    = "families"
	stageChains      = "chains"
	stageLinks       = "links"
	stageColliders   = "colliders"
	stageBootstrap   = "bootstrap"
)

// run is one call of Learn.
type run struct {
	*Job
	ctx      context.Context
	executor Executor
	result   *Result
	meter    meter
	pools    variableLists       // what the blankets were pruned from
	partners [][]pairs.Candidate // for familyStage
}

// Learn runs the method. It gives the executor the same stages in the same
// order on every call, so an executor can resume a job by replaying outputs.
// progress may be nil, and is never called concurrently.
func (j *Job) Learn(ctx context.Context, executor Executor, progress func(Progress)) (*Result, error) {
	r := j.newRun(ctx, executor, progress)
	if err := r.network(); err != nil {
		return nil, err
	}
	if err := r.bootstrap(); err != nil {
		return nil, err
	}
	r.result.Stages = r.meter.times
	return r.result, nil
}

func (j *Job) newRun(ctx context.Context, executor Executor, progress func(Progress)) *run {
	r := &run{Job: j, ctx: ctx, executor: executor, result: &Result{
		Options: j.options, Samples: j.data.Samples, Variables: j.used(),
		Covariates: covariateNames(j.data), Nodes: describe(j.data.Variables), Notes: j.Notes(),
	}}
	r.meter = meter{report: progress, work: j.work(), last: time.Now()}
	return r
}

// network fills in the result from the job's samples.
func (r *run) network() error {
	blankets, err := r.adjustedBlankets()
	if err != nil {
		return err
	}
	for _, step := range []func(variableLists) error{r.edges, r.average, r.marry} {
		if err := step(blankets); err != nil {
			return err
		}
	}
	if err := r.pointByColliders(); err != nil {
		return err
	}
	for v, blanket := range blankets {
		node := &r.result.Nodes[r.nodeOf[v]]
		for _, member := range blanket {
			node.Blanket = append(node.Blanket, r.nodeOf[member])
		}
		slices.Sort(node.Blanket)
	}
	r.removeDecoys()
	r.result.order()
	r.meter.stop(stageThreshold)
	return nil
}

// blankets returns what each variable's conditional tests are given. If every
// is above 1, it does only one in so many tiles of variables.
func (r *run) blankets(every int) ([][]int32, error) {
	neighbours, err := r.neighbours(every)
	if err != nil {
		return nil, err
	}
	blankets, err := concatenated[variableLists](r, spouseStage{Neighbours: neighbours})
	if err != nil || r.paper() {
		return blankets, err
	}
	r.pools = blankets
	return concatenated[variableLists](r, pruneStage{Pools: blankets})
}

// execute runs a stage and returns its outputs in the order of their tiles.
func execute[T Output](r *run, stage Stage) ([]T, error) {
	outputs := make([]T, stage.Tiles(r.Job))
	if len(outputs) == 0 {
		return nil, r.ctx.Err()
	}
	done := 0
	r.meter.advance(stage.Name(), 0, len(outputs))
	err := r.executor.Execute(r.ctx, r.root, r.wrap(stage), func(tile int, output Output) {
		if typed, ok := output.(T); ok {
			outputs[tile] = typed
			done++
			r.meter.advance(stage.Name(), done, len(outputs))
		}
	})
	if err == nil && done != len(outputs) {
		err = fmt.Errorf("the %s stage got the outputs of %d of its %d tiles", stage.Name(), done, len(outputs))
	}
	r.meter.stop(stage.Name())
	return outputs, err
}

// concatenated runs a stage whose outputs are lists, and joins them.
func concatenated[S ~[]E, E any](r *run, stage Stage) (S, error) {
	outputs, err := execute[S](r, stage)
	return slices.Concat(outputs...), err
}

// variableLists is the output of a stage tiled by variable.
type variableLists [][]int32

// byVariable cuts the variables into at most a few hundred tiles.
type byVariable struct{ variables, perTile int32 }

func (j *Job) byVariable() byVariable { return cutInTiles(j.size()) }

func cutInTiles(count int32) byVariable { return byVariable{count, max(32, (count+255)/256)} }

func (b byVariable) tiles() int { return int((b.variables + b.perTile - 1) / b.perTile) }

func (b byVariable) of(tile int) pairs.Range {
	return pairs.Range{From: int32(tile) * b.perTile, To: min(int32(tile+1)*b.perTile, b.variables)}
}

// each returns the tiles of a stage that makes one list for each variable.
// begin makes a tile's working memory, and the function that uses it.
func (b byVariable) each(begin func(variables pairs.Range) func(v int32) []int32) TileFunc {
	return func(ctx context.Context, tile int) (Output, error) {
		variables := b.of(tile)
		list, lists := begin(variables), make(variableLists, 0, variables.Len())
		for v := variables.From; v < variables.To; v++ {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			lists = append(lists, list(v))
		}
		return lists, nil
	}
}
