// Package parallel spreads a loop over the processors.
//
// A panic on a goroutine of its own would end the program, whatever its caller
// recovers. So every function here passes a panic on to its caller.
package parallel

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Go calls work for every index in [0, n), each on a goroutine, and waits for all.
func Go(n int, work func(i int)) {
	var group sync.WaitGroup
	var once sync.Once
	var first error
	for i := range n {
		group.Go(func() {
			if err := try(work, i); err != nil {
				once.Do(func() { first = err })
			}
		})
	}
	if group.Wait(); first != nil {
		Fail(first)
	}
}

func try(work func(int), i int) (err error) {
	defer Recover(&err)
	work(i)
	return nil
}

// Ranges calls work on consecutive parts of [0, n) at once, and waits for all.
func Ranges(n int, work func(from, to int)) {
	const leastPart = 64
	parts := max(1, min(4*runtime.GOMAXPROCS(0), n/leastPart))
	Go(parts, func(part int) { work(n*part/parts, n*(part+1)/parts) })
}

// Each calls work for every index in [0, n), on all processors.
func Each(n int, work func(i int)) {
	Ranges(n, func(from, to int) {
		for i := from; i < to; i++ {
			work(i)
		}
	})
}

// Chunks calls work on consecutive parts of [0, n) of at most a size. No more run at once
// than there are processors, so it suits work that takes memory.
func Chunks(n, size int, work func(from, to int)) {
	var next atomic.Int64
	Go(min(runtime.GOMAXPROCS(0), (n+size-1)/size), func(int) {
		defer next.Store(int64(n)) // after a panic, the others stop too
		for to := int(next.Add(int64(size))); to-size < n; to = int(next.Add(int64(size))) {
			work(to-size, min(to, n))
		}
	})
}

// ErrPanic is in every error that Recover makes.
var ErrPanic = errors.New("internal error")

// Recover, deferred, turns a panic into an error, so that a fault which one job
// meets does not end the others. The error's first line is the cause, and the
// rest is the stack of the goroutine that first panicked.
func Recover(err *error) {
	cause := recover()
	if failed, ok := cause.(failure); ok {
		*err = failed.err
	} else if cause != nil {
		*err = fmt.Errorf("%w: %v\n%s", ErrPanic, cause, debug.Stack())
	}
}

type failure struct{ err error }

func (f failure) Error() string { return f.err.Error() }

// IsFailure reports whether what recover returned came from Fail.
func IsFailure(cause any) bool {
	_, ok := cause.(failure)
	return ok
}

// Fail unwinds to the nearest Recover, which gives the error as it is. It is for a fault
// after which no work can go on, deep in loops that otherwise cannot fail.
func Fail(err error) { panic(failure{err}) }
