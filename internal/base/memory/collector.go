package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// leastHeap is how far the heap may always grow. Go's own 4 MB has a small study
// collected some twenty times, which takes a tenth of its run.
const leastHeap = 64 << 20

// growth is how far, in percent, a larger heap may grow between collections. Most of it is
// numbers, which cost a collection nothing, so Go's own 100 would only add to the peak.
// A heap that is rich in pointers, as a coordinator's is, may grow by as much as a collection must scan.
const growth = 33

// Pace sets how often the collector runs, until restore is called. It leaves that to a user who has set GOGC.
func Pace() (restore func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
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
		sizes := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(sizes)
		live, scanned := max(sizes[0].Value.Uint64(), 4<<20), sizes[1].Value.Uint64()
		debug.SetGCPercent(max(int(100*leastHeap/live)-100, int(min(100*scanned/live, 100)), growth))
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
