package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/plearn/plearn/internal/flat"
	"github.com/plearn/plearn/internal/wire"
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

// recorder is an Executor that does and times what one worker would.
type recorder struct {
	*recording
	worker *plearn.Job // which shares nothing with the driver's
	groups map[string]int
	timed  int
}

func record(ctx context.Context, s settings) (*recording, error) {
	study, err := simulate.Generate(simulate.Design{Kind: simulate.Genome, Samples: s.samples, Variables: s.variables, Seed: 1})
	if err != nil {
		return nil, err
	}
	r := &recorder{recording: new(recording), groups: map[string]int{}, timed: s.timed}
	for v, module := range study.Modules {
		r.groups[study.Data.Variables[v].Name] = module
	}
	if r.Data, err = wire.EncodeDataset(study.Data); err != nil {
		return nil, err
	}
	options := []byte("{}")
	driver, _, err := wire.DecodeJob(r.Data, options)
	if err != nil {
		return nil, err
	}
	debug.FreeOSMemory()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if r.Prepare = timed(func() { r.worker, _, err = wire.DecodeJob(received(r.Data), options) }); err != nil {
		return nil, err
	}
	result, err := driver.Learn(ctx, r, nil)
	if err != nil {
		return nil, err
	}
	r.Edges = result.Edges
	return r.recording, nil
}

// received does what a worker does with a blob as it arrives.
func received(content []byte) []byte {
	content = bytes.Clone(content)
	wire.Describe(content)
	return content
}

func (r *recorder) Execute(ctx context.Context, job *plearn.Job, stage plearn.Stage, gather func(int, plearn.Output)) error {
	input, err := plearn.EncodeStage(stage)
	if err != nil {
		return err
	}
	tiles := stage.Tiles(job)
	s := step{Name: stage.Name(), Input: int64(len(input)), Times: make([]time.Duration, tiles), Outputs: make([][]byte, tiles)}
	var run plearn.TileFunc
	s.Open = timed(func() {
		var decoded plearn.Stage
		if decoded, err = plearn.DecodeStage(received(input)); err == nil {
			run = decoded.Open(r.worker)
		}
	})
	sketch, every := job.Sketch(stage, r.groups), 1
	if sketch != nil {
		every = (tiles + r.timed - 1) / r.timed
	}
	for tile := 0; tile < tiles && err == nil; tile++ {
		if model := tile - tile%every; model != tile {
			s.Times[tile], s.Sketched = s.Times[model], s.Sketched+1
			s.Outputs[tile], err = plearn.EncodeOutput(sketch(tile, len(s.Outputs[model])))
			continue
		}
		if tile == 0 && every > 1 { // its time stands for many, so must not hold what only a first tile does
			s.Open += max(0, timed(func() { _, _ = run(ctx, 0) })-timed(func() { _, _ = run(ctx, 0) }))
		}
		s.Times[tile] = timed(func() {
			var output plearn.Output
			if output, err = run(ctx, tile); err == nil {
				s.Outputs[tile], err = plearn.EncodeOutput(output)
			}
		})
	}
	for tile := 0; tile < tiles && err == nil; tile++ {
		var output plearn.Output
		if output, err = plearn.DecodeOutput(s.Outputs[tile]); err == nil {
			gather(tile, output)
		}
	}
	r.Steps = append(r.Steps, s)
	return err
}

func timed(work func()) time.Duration {
	start := clock()
	work()
	return clock() - start
}
