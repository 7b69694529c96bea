package study

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/metrics"
	"time"

	"github.com/plearn/plearn/internal/base/interrupt"
	"github.com/plearn/plearn/internal/base/memory"
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/words"
	"github.com/plearn/plearn/pkg/dataset"
)

// Use holds the whole process, the readers and the garbage collector
// included, to its share of the machine until restore is called.
func (m Machine) Use() (restore func()) {
	threads := runtime.GOMAXPROCS(min(m.Threads, runtime.NumCPU()))
	lift, collectAsUsual := pages.Limit(m.MemoryLimit(), m.Scratch), memory.Pace()
	return func() {
		runtime.GOMAXPROCS(threads)
		lift()
		collectAsUsual()
	}
}

// CheckMemory refuses a run that the system would kill halfway.
func CheckMemory(needed, limit int64) error {
	if needed <= limit {
		return nil
	}
	return &dataset.InputError{
		Problem: fmt.Sprintf("this run needs about %s of memory, and may use %s", words.Bytes(needed), words.Bytes(limit)),
		Remedy:  "keep fewer variables with --top-variance or --gene-set, give it more memory, or set --max-memory if there is more",
	}
}

// withinMemory does interruptible work whose size cannot be known beforehand,
// such as reading, and gives up on it before the system would kill the process.
func withinMemory[T any](ctx context.Context, limit int64, work func(context.Context) (T, error)) (T, error) {
	// The live heap is known after each collection, and Machine.Use makes those
	// frequent as it nears this bound. Small inputs are left to CheckMemory,
	// which can tell how much they need.
	bound := uint64(max(limit/4*3, 128<<20))
	full := &dataset.InputError{
		Problem: fmt.Sprintf("the inputs alone fill the %s of memory that this run may use", words.Bytes(limit)),
		Remedy:  "give it more memory, cut the files down, save a workbook as text, or set --max-memory if there is more",
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			if metrics.Read(live); live[0].Value.Uint64() > bound {
				cancel(full)
			}
		}
	}()
	value, err := interrupt.Run(ctx, func() (T, error) { return work(ctx) })
	if err != nil && errors.Is(context.Cause(ctx), full) {
		err = full
	}
	return value, err
}
