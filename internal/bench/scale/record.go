package scale

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/cluster/wire"
	"github.com/plearn/plearn/pkg/plearn"
)

// recorder is an Executor that runs every stage as one worker would, on a job of its own.
type recorder struct {
	*tracer
	worker *plearn.Job
	groups map[string]int
	timed  int
	// The driver has been at work since resumed, and for so long on the last step's outputs.
	resumed, checking time.Duration
	collected         uint64 // bytes allocated by the last collection
}

// benchmarked is what a stage offers this package alone.
type benchmarked interface {
	// Sketch stands in for tiles that are not run. It gives nil unless the stage passes over all pairs.
	Sketch(job *plearn.Job, groups map[string]int) func(tile, bytes int) plearn.Output
	Whole() bool
}

func record(ctx context.Context, s settings) (*recording, error) {
	stored := &shelf{recording: &recording{Samples: s.samples, Variables: s.variables, PerByte: perByte()}, places: map[blocks.Ref]int32{}}
	r := &recorder{tracer: &tracer{shelf: stored}, groups: map[string]int{}, timed: s.timed}
	outline, err := r.upload()
	if err != nil {
		return nil, err
	}
	driver, err := outline.Open(plearn.DefaultOptions(), stored)
	if err == nil {
		r.worker, err = outline.Open(plearn.DefaultOptions(), r.tracer)
	}
	if err != nil {
		return nil, err
	}
	// The heap holds the store and the driver too, so a collection within a tile would be no worker's.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	r.collect()
	r.resumed = clock()
	result, err := driver.Learn(ctx, r, nil)
	if err == nil {
		_, err = wire.ResultPieces(result)
		r.Finish, r.Edges = clock()-r.resumed+r.checking, result.Edges
	}
	return r.recording, err
}

// upload simulates the study, and puts its blocks on the shelf.
func (r *recorder) upload() (*wire.Outline, error) {
	study, err := r.study()
	if err != nil {
		return nil, err
	}
	for v, module := range study.Modules {
		r.groups[study.Data.Variables[v].Name] = module
	}
	encoded, err := wire.Encode(study.Data)
	if err != nil {
		return nil, err
	} else if encoded.Blocks == nil {
		return nil, errors.New("the study fits in one block, which is too small for a cluster to share; give more --variables")
	}
	for _, pieces := range encoded.Blocks {
		content := slices.Concat(pieces...)
		_ = r.shelf.Put(blocks.RefOf(content), content)
		r.Blocks[len(r.Blocks)-1].Raw, r.Upload = true, r.Upload+int64(len(content))
	}
	return wire.DecodeOutline(slices.Concat(encoded.Head...))
}

// collect runs the collector, if there may be much garbage.
func (r *recorder) collect() {
	const every = 1 << 30
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	if metrics.Read(sample); sample[0].Value.Uint64()-r.collected > every {
		r.collected = sample[0].Value.Uint64()
		runtime.GC()
	}
}

func (r *recorder) Execute(ctx context.Context, job *plearn.Job, stage plearn.Stage, gather func(int, plearn.Output)) error {
	input, err := plearn.EncodeStage(stage)
	if err != nil {
		return err
	}
	wire.Describe(input)
	s := step{Name: stage.Name(), Input: int64(len(input)), Whole: stage.(benchmarked).Whole(), Tiles: make([]tile, stage.Tiles(job))}
	s.Driver, r.checking = clock()-r.resumed+r.checking, 0
	r.collect()
	var sketch func(tile, bytes int) plearn.Output
	if s.Whole {
		sketch = stage.(benchmarked).Sketch(job, r.groups)
	}
	s.Sweeps = sketch != nil
	err = r.runTiles(ctx, &s, input, sketch)
	for i := 0; i < len(s.Tiles) && err == nil; i++ {
		r.checking += timed(func() {
			var output plearn.Output
			if output, err = plearn.DecodeOutput(s.Tiles[i].Output); err == nil {
				gather(i, output)
			}
		})
	}
	r.Steps, r.resumed = append(r.Steps, s), clock()
	return err
}

func (r *recorder) runTiles(ctx context.Context, s *step, input []byte, sketch func(tile, bytes int) plearn.Output) (err error) {
	var stage plearn.Stage
	if s.Open = timed(func() { stage, err = plearn.DecodeStage(input) }); err != nil {
		return err
	}
	var reads []blocks.Need
	s.Lasting = timed(func() { reads = stage.Reads(r.worker) })
	s.Brief, _ = r.take()
	s.Reads = r.fetch(reads)
	defer func(shared []recall) { r.recalls = shared; r.take() }(r.recalls)
	r.recalls = nil // so that those stay until the stage ends
	var run plearn.TileFunc
	s.Open += timed(func() { run = stage.Open(r.worker) })
	every := 1
	if s.Sweeps {
		every = (len(s.Tiles) + r.timed - 1) / r.timed
	}
	for i := 0; i < len(s.Tiles) && err == nil; i++ {
		r.collect()
		if model := i - i%every; model != i {
			s.Tiles[i], s.Sketched = s.Tiles[model], s.Sketched+1
			s.Tiles[i].Output, err = plearn.EncodeOutput(sketch(i, len(s.Tiles[model].Output)))
			continue
		}
		s.Tiles[i], err = r.runTile(ctx, stage, run, i)
		// What only a first tile does is set-up. One that writes blocks does the same every time.
		if first := s.Tiles[0]; i == 0 && err == nil && first.Puts == nil && (len(s.Tiles) > 1 || first.Time < time.Second) {
			s.Tiles[0], err = r.runTile(ctx, stage, run, 0)
			s.Lasting += max(first.Time-s.Tiles[0].Time, 0)
			s.Brief = append(s.Brief, slices.DeleteFunc(first.Gets, func(place int32) bool { return slices.Contains(s.Tiles[0].Gets, place) })...)
		}
	}
	return err
}

func (r *recorder) runTile(ctx context.Context, stage plearn.Stage, run plearn.TileFunc, index int) (t tile, err error) {
	t.Needs = r.fetch(stage.Needs(r.worker, index))
	t.Time = timed(func() {
		var output plearn.Output
		if output, err = run(ctx, index); err == nil {
			t.Output, err = plearn.EncodeOutput(output)
		}
	})
	t.Gets, t.Puts = r.take()
	t.Gets = slices.DeleteFunc(t.Gets, func(place int32) bool { return slices.Contains(t.Needs, place) })
	for _, place := range t.Gets { // whose decoding a worker pays for only if it lacks them
		t.Time = max(t.Time-r.Blocks[place].Decode, 0)
	}
	return t, err
}

// perByte times what a worker does with bytes that arrive: it decrypts them, copies them into
// memory that must be paged in, and verifies them. A virtual machine's host can make
// the first use of memory several times slower, so the lowest of a few times counts.
func perByte() float64 {
	const size, chunks = wire.ChunkSize, 32
	key, _ := aes.NewCipher(make([]byte, 16))
	gcm, _ := cipher.NewGCMWithRandomNonce(key)
	plain := make([]byte, size)
	sealed, lowest := gcm.Seal(nil, nil, plain, nil), time.Duration(math.MaxInt64)
	for range 4 {
		debug.FreeOSMemory()
		var kept [chunks][]byte
		lowest = min(lowest, timed(func() {
			for i := range kept {
				plain, _ = gcm.Open(plain[:0], nil, sealed, nil)
				kept[i] = bytes.Clone(plain)
				wire.Describe(kept[i])
			}
		}))
	}
	return lowest.Seconds() / (size * chunks)
}

func timed(work func()) time.Duration {
	start := clock()
	work()
	return clock() - start
}
