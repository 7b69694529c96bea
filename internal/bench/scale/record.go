package scale

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/plearn/plearn/internal/base/flat"
	"github.com/plearn/plearn/internal/cluster/wire"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/simulate"
)

// recording is all that a worker would do for a job, timed on one core.
type recording struct {
	Data    []byte
	Prepare time.Duration // from the bytes' arrival to a Job
	Steps   []step
	Edges   []plearn.Edge
}

type step struct {
	Name     string
	Input    int64
	Open     time.Duration // from the input's arrival to the first tile
	Times    []time.Duration
	Outputs  [][]byte
	Sketched int // tiles that did not really run
}

var codec = flat.NewCodec(&recording{})

func load(path string) (*recording, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	value, err := codec.Decode(content)
	if r, ok := value.(*recording); ok {
		return r, nil
	}
	return nil, fmt.Errorf("%s is not a recording: %w", path, err)
}

func (r *recording) save(path string) error {
	content, err := codec.Encode(r)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}

const untimed = math.MaxInt64

// options are the defaults.
var options = []byte("{}")

// recorder is an Executor that times its tiles, and keeps their inputs.
type recorder struct {
	*recording
	groups map[string]int
	timed  int
	inputs [][]byte
}

// sketcher is a stage's stand-in for tiles that are not run. It gives nil unless
// the stage passes over all pairs.
type sketcher interface {
	Sketch(job *plearn.Job, groups map[string]int) func(tile, bytes int) plearn.Output
}

func record(ctx context.Context, s settings) (*recording, error) {
	study, err := simulate.Generate(simulate.Design{Kind: simulate.Genome, Samples: s.samples, Variables: s.variables, Seed: 1})
	if err != nil {
		return nil, err
	}
	r := &recorder{recording: &recording{Prepare: untimed}, groups: map[string]int{}, timed: s.timed}
	for v, module := range study.Modules {
		r.groups[study.Data.Variables[v].Name] = module
	}
	if r.Data, err = wire.EncodeDataset(study.Data); err != nil {
		return nil, err
	}
	job, err := plearn.NewJob(study.Data, plearn.DefaultOptions())
	if err != nil {
		return nil, err
	}
	result, err := job.Learn(ctx, r, nil)
	if err != nil {
		return nil, err
	}
	r.Edges, r.groups = result.Edges, nil
	// A virtual machine's host can make the first use of its memory several times slower.
	for range 2 {
		if err := r.timeSetUp(ctx); err != nil {
			return nil, err
		}
	}
	return r.recording, nil
}

func (r *recorder) Execute(ctx context.Context, job *plearn.Job, stage plearn.Stage, gather func(int, plearn.Output)) error {
	input, err := plearn.EncodeStage(stage)
	if err != nil {
		return err
	}
	run, tiles := stage.Open(job), stage.Tiles(job)
	s := step{Name: stage.Name(), Open: untimed, Input: int64(len(input)), Times: make([]time.Duration, tiles), Outputs: make([][]byte, tiles)}
	sketch, every := stage.(sketcher).Sketch(job, r.groups), 1
	if sketch != nil {
		every = (tiles + r.timed - 1) / r.timed
	}
	runtime.GC() // of the driver's garbage, which no worker has
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if _, err := run(ctx, 0); err != nil { // what only a first tile does is set-up
		return err
	}
	for tile := range tiles {
		var output plearn.Output
		if model := tile - tile%every; model != tile {
			output, s.Times[tile], s.Sketched = sketch(tile, len(s.Outputs[model])), s.Times[model], s.Sketched+1
			s.Outputs[tile], err = plearn.EncodeOutput(output)
		} else {
			s.Times[tile] = timed(func() {
				if output, err = run(ctx, tile); err == nil {
					s.Outputs[tile], err = plearn.EncodeOutput(output)
				}
			})
		}
		if err != nil {
			return err
		}
		gather(tile, output)
	}
	r.Steps, r.inputs = append(r.Steps, s), append(r.inputs, input)
	return nil
}

// timeSetUp does what every worker repeats, as a new one would: with memory that
// must be paged in. It keeps the lowest times so far.
func (r *recorder) timeSetUp(ctx context.Context) (err error) {
	debug.FreeOSMemory()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var job *plearn.Job
	r.Prepare = min(r.Prepare, timed(func() { job, _, err = wire.DecodeJob(received(r.Data), options, nil) }))
	for i := 0; i < len(r.Steps) && err == nil; i++ {
		withFirstTile := timed(func() {
			var stage plearn.Stage
			if stage, err = plearn.DecodeStage(received(r.inputs[i])); err == nil {
				_, err = stage.Open(job)(ctx, 0)
			}
		})
		r.Steps[i].Open = min(r.Steps[i].Open, max(withFirstTile-r.Steps[i].Times[0], 0))
	}
	return err
}

// received does what a worker does with a blob once it has arrived.
func received(content []byte) []byte {
	content = bytes.Clone(content)
	wire.Describe(content)
	return content
}

func timed(work func()) time.Duration {
	start := clock()
	work()
	return clock() - start
}
