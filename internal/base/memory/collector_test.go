package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
)

func read(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestOnlyASmallHeapIsCollectedSeldom(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(90))
	restore := Pace()
	if goal := read("/gc/heap/goal:bytes"); goal < leastHeap*3/4 {
		t.Errorf("a small heap may grow to %d bytes", goal)
	}
	large := make([]byte, leastHeap)
	for tries := 0; read("/gc/gogc:percent") != growth; tries++ {
		if runtime.GC(); tries == 1000 {
			t.Fatal("a large heap may grow too far")
		}
	}
	runtime.KeepAlive(large)
	restore()
	runtime.GC()
	if percent := read("/gc/gogc:percent"); percent != 90 {
		t.Errorf("the collector is left at %d percent", percent)
	}
}
