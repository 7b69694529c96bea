//go:build unix

package cluster

import (
	"fmt"
	"maps"
	"strings"
	"syscall"
	"testing"
	"time"
)

// usualLog leaves out the line for each tile that the tests read.
const usualLog = "--log-level info"

// BenchmarkSubmit times whole commands in turn: run on two threads, and submit
// to new workers that have two threads between them, and nothing cached.
func BenchmarkSubmit(b *testing.B) {
	for _, size := range []struct {
		name    string
		workers int
		study
	}{
		{"small", 1, study{"ar2 -n 100 -p 100", ""}},
		{"genome", 1, study{"genome -n 287 -p 62198", ""}},
		{"genome on two workers", 2, study{"genome -n 287 -p 62198", ""}},
	} {
		b.Run(size.name, func(b *testing.B) {
			c, _ := oneMachine(b, usualLog)
			inputs := size.inputs(b)
			var local, cluster time.Duration
			for b.Loop() {
				start := time.Now()
				execute(b, nil, "plearnctl", strings.Fields(fmt.Sprintf("run %s --threads 2 --out %s", inputs, c.path("local")))...).want(b, 0)
				local += time.Since(start)

				var workers []*process
				for range size.workers {
					workers = append(workers, c.worker(fmt.Sprint(usualLog, " --threads ", 2/size.workers)))
				}
				c.awaitWorkers(size.workers)
				start = time.Now()
				c.plearnctl("submit %s --out %s", inputs, c.path("cluster")).want(b, 0)
				cluster += time.Since(start)
				for _, worker := range workers {
					worker.stop(syscall.SIGTERM)
				}
				if !maps.Equal(tables(b, c.path("local")), tables(b, c.path("cluster"))) {
					b.Fatal("the tables differ")
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(local.Seconds()/float64(b.N), "run-s")
			b.ReportMetric(cluster.Seconds()/float64(b.N), "submit-s")
			b.ReportMetric(cluster.Seconds()/local.Seconds(), "ratio")
		})
	}
}
