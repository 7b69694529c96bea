package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// leastHeap is how far the heap may always grow. Go's own 4 MB has a small study
// collected some twenty times, which takes a tenth of its run.
const leastHeap = 64 << 20

// CollectSeldom makes the collector wait for a heap of leastHeap until restore is called.
// A larger heap, or one near its limit, is collected as usual.
func CollectSeldom() (restore func()) {
	var lock sync.Mutex
	usual, ended := debug.SetGCPercent(100), false
	var pace func(int)
	pace = func(int) {
		lock.Lock()
		defer lock.Unlock()
		if ended {
			return
		}
		// The collector aims at no less than 4 MB for each 100 percent.
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		if percent := int(100*leastHeap/max(live[0].Value.Uint64(), 4<<20)) - 100; usual >= 0 {
			debug.SetGCPercent(max(percent, usual))
		} else {
			debug.SetGCPercent(usual)
		}
		runtime.AddCleanup(new(*int), pace, 0) // which runs after the next collection
	}
	pace(0)
	return func() {
		lock.Lock()
		defer lock.Unlock()
		ended = true
		debug.SetGCPercent(usual)
	}
}
