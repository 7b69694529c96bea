// Package pages keeps a process within a limit on its memory, by holding large arrays
// in files that are mapped into memory. The system then reads them as they are used.
//
// With no limit, or well below it, all stays on the heap. The files have no name from
// the moment that they are made, so no data outlasts the process, however it ends.
//
// The collector does not see what points into a file. So an [Arena] is freed only once
// its owner has gone and every [Hold] that began before that has ended.
package pages

import (
	"context"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

// limit is what Limit set. Memory is the whole process's, so there is one.
type limit struct {
	bytes  int64
	folder func() string
}

var current atomic.Pointer[limit]

// Limit keeps the process within so many bytes until lift is called, with files in a folder,
// or in the default one if that is "".
func Limit(bytes int64, folder string) (lift func()) {
	l := &limit{bytes, func() string { return folder }}
	if folder == "" {
		l.folder = sync.OnceValue(defaultFolder)
	}
	before, heap := current.Swap(l), debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(heap, max(bytes/10*6, bytes/10*7-256<<20)))
	ctx, stop := context.WithCancel(context.Background())
	go watch(ctx)
	return func() {
		stop()
		debug.SetMemoryLimit(heap)
		current.Store(before)
	}
}

// Limited reports whether there is a limit, without which all stays on the heap.
func Limited() bool { return current.Load() != nil }

// HeapShare returns how full the heap may be, under a limit, for data still to go there.
// The rest is for the work on them, and for the collector.
func HeapShare(limit int64) int64 { return max(limit/10*6-512<<20, 0) }

// Fits reports whether so many more bytes of data may stay on the heap.
func Fits(size int) bool {
	// A file would save next to nothing of so few.
	const small = 32 << 10
	l := current.Load()
	if l == nil || size <= small {
		return true
	}
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())+int64(size) <= HeapShare(l.bytes)
}

// Working returns the bytes that one thread may take to spare itself passes over mapped
// data. It is 0 if there are none.
func Working() int64 {
	l := current.Load()
	if l == nil || Mapped() == 0 {
		return 0
	}
	return l.bytes / 5 / int64(runtime.GOMAXPROCS(0))
}

// mapped is all the files of the process.
var mapped struct {
	sync.RWMutex // held for writing while one is unmapped
	files        []*file
	bytes        atomic.Int64
}

// Mapped returns the bytes that the files hold.
func Mapped() int64 { return mapped.bytes.Load() }

// watch serves the code that reads mapped data and never calls Check.
func watch(ctx context.Context) {
	for ctx.Err() == nil {
		pause := time.Second / 10
		if Check(); Mapped() > 0 {
			pause = 2 * time.Millisecond
		}
		time.Sleep(pause)
	}
}

// Touch is Check for a loop that reads a column or so at a time. It mostly does nothing.
func Touch() {
	if rand.Uint32()%64 == 0 {
		Check()
	}
}

// trimming guards the bytes of files that stayed in memory after the last trim, such as the program's own.
var trimming struct {
	sync.Mutex
	left int64
}

// Check gives the mapped pages back to the system if the process nears its limit. They
// stay in the system's cache while that has room, and return when they are next read.
func Check() {
	const worthTrimming = 16 << 20
	l := current.Load()
	if l == nil || Mapped() == 0 {
		return
	}
	trimming.Lock() // which also stops the other threads from reading on meanwhile
	defer trimming.Unlock()
	if all, ofFiles := resident(); all < l.bytes/4*3 || ofFiles < trimming.left+worthTrimming {
		trimming.left = min(trimming.left, ofFiles)
		return
	}
	mapped.RLock()
	defer mapped.RUnlock()
	for _, f := range mapped.files {
		giveBack(f.memory)
	}
	_, trimming.left = resident()
	trimming.left = min(trimming.left, 4*worthTrimming)
}
