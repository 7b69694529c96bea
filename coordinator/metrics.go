package coordinator

import (
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	pb "github.com/plearn/plearn/proto/plearn/v1"
)

type metrics struct {
	leader           atomic.Pointer[leader] // nil on a standby, whose gauges are 0
	tiles            *prometheus.CounterVec
	served, uploaded prometheus.Counter
	deposited        prometheus.Counter
	storeErrors      prometheus.Counter
}

func newMetrics(registry prometheus.Registerer) *metrics {
	add := promauto.With(prometheus.WrapRegistererWithPrefix("plearn_coordinator_", registry))
	m := &metrics{
		tiles:       add.NewCounterVec(prometheus.CounterOpts{Name: "tiles_total", Help: "Tiles that finished, failed, were lost with a worker, or were duplicated."}, []string{"event"}),
		served:      add.NewCounter(prometheus.CounterOpts{Name: "served_bytes_total", Help: "Data and stage inputs sent to workers."}),
		uploaded:    add.NewCounter(prometheus.CounterOpts{Name: "uploaded_bytes_total", Help: "Blocks of data received from users."}),
		deposited:   add.NewCounter(prometheus.CounterOpts{Name: "deposited_bytes_total", Help: "Computed blocks that workers stored through the coordinator."}),
		storeErrors: add.NewCounter(prometheus.CounterOpts{Name: "store_errors_total", Help: "Requests to the store that failed."}),
	}
	for _, event := range []string{"finished", "failed", "lost", "duplicated"} {
		m.tiles.WithLabelValues(event)
	}
	gauge := func(name, help string, labels prometheus.Labels, read func(*leader) int) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}, func() (value float64) {
			if l := m.leader.Load(); l != nil {
				l.locked(func() { value = float64(read(l)) })
			}
			return value
		})
	}
	gauge("leading", "1 on the leader.", nil, func(*leader) int { return 1 })
	gauge("workers", "Connected workers.", nil, func(l *leader) int { return len(l.workers) })
	gauge("threads", "Threads of the workers that take tiles.", nil, func(l *leader) int { return l.scheduler.Threads() })
	gauge("waiting_tiles", "Tiles that no worker holds.", nil, func(l *leader) int { return l.scheduler.Waiting() })
	gauge("unreferenced_bytes", "The store's objects that no job refers to.", nil, func(l *leader) int { return int(l.unreferenced) })
	for state := pb.State_STATE_QUEUED; state <= pb.State_STATE_CANCELLED; state++ {
		gauge("jobs", "Jobs, by state.", prometheus.Labels{"state": state.Word()}, func(l *leader) (count int) {
			for _, j := range l.jobs {
				if j.state() == state {
					count++
				}
			}
			return count
		})
	}
	return m
}
