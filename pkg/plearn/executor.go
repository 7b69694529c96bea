package plearn

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Stage is one step of the method, cut into tiles. Its value holds all that
// its tiles need besides the Job: the results of earlier stages.
type Stage interface {
	Name() string
	Tiles(*Job) int
	// Open builds what the tiles share. Call it once a stage and machine.
	Open(*Job) TileFunc
}

// TileFunc runs one tile on the calling goroutine. It is pure, is safe for
// concurrent use, and returns soon after its context ends.
type TileFunc func(ctx context.Context, tile int) (Output, error)

// Output is the result of a tile, which only its stage's merge reads.
type Output any

// Executor runs stages.
type Executor interface {
	// Execute calls gather exactly once for each tile of the stage, in any
	// order but never concurrently, unless it returns an error.
	Execute(ctx context.Context, job *Job, stage Stage, gather func(tile int, output Output)) error
}

// Local runs tiles on this machine.
type Local struct {
	Threads int // 0 for one on each processor
}

// Execute implements Executor.
func (l Local) Execute(ctx context.Context, job *Job, stage Stage, gather func(tile int, output Output)) error {
	threads := l.Threads
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	run, tiles := stage.Open(job), stage.Tiles(job)
	var taken atomic.Int64
	var gathering sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	for range min(threads, tiles) {
		group.Go(func() error {
			for tile := int(taken.Add(1)) - 1; tile < tiles; tile = int(taken.Add(1)) - 1 {
				output, err := run(ctx, tile)
				if err != nil {
					return err
				}
				gathering.Lock()
				gather(tile, output)
				gathering.Unlock()
			}
			return nil
		})
	}
	return group.Wait()
}
