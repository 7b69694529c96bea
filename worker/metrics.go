package worker

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/plearn/plearn/internal/base/pages"
)

type metrics struct {
	tiles   *prometheus.CounterVec
	seconds prometheus.Histogram
	fetched *prometheus.CounterVec
}

func newMetrics(registry prometheus.Registerer, cache *cache) *metrics {
	add := promauto.With(prometheus.WrapRegistererWithPrefix("plearn_worker_", registry))
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "cache_bytes", Help: "Estimated size of the cached data and stages."},
		func() float64 { return float64(cache.bytes()) })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "disk_bytes", Help: "Blocks kept in files."}, func() float64 { return float64(pages.Mapped()) })
	return &metrics{
		tiles:   add.NewCounterVec(prometheus.CounterOpts{Name: "tiles_total", Help: "Tiles that finished, failed or were withdrawn."}, []string{"event"}),
		seconds: add.NewHistogram(prometheus.HistogramOpts{Name: "tile_seconds", Help: "Time to compute a tile.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 10)}),
		fetched: add.NewCounterVec(prometheus.CounterOpts{Name: "fetched_bytes_total", Help: "Data, blocks and stage inputs read, from the coordinator or the store."}, []string{"source"}),
	}
}
