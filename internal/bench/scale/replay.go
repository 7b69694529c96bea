package scale

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/plearn/plearn/internal/bench/localcluster"
	"github.com/plearn/plearn/internal/cluster/client"
	"github.com/plearn/plearn/internal/cluster/credentials"
	"github.com/plearn/plearn/internal/cluster/registry"
	"github.com/plearn/plearn/pkg/plearn"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// simulation is what the workers of one replay share.
type simulation struct {
	*recording
	hardware
	out, in link // the coordinator's

	mu       sync.Mutex
	sources  map[string]func() (stored bool, err error) // by a blob's hash
	windows  []span                                     // of each step, from its first task to its last tile's first report
	reported []map[int32]bool
}

// link carries one transfer after another.
type link struct {
	mu    sync.Mutex
	free  time.Time
	bytes int64
}

// carry returns when a transfer that is asked for now would end.
func (l *link) carry(bytes int64, rate float64) time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.free, l.bytes = later(l.free, time.Now()).Add(seconds(float64(bytes)/rate)), l.bytes+bytes
	return l.free
}

type span struct{ from, to time.Time }

func (s span) length() time.Duration { return max(s.to.Sub(s.from), 0) }

func (s span) overlap(other span) time.Duration {
	s.from = later(s.from, other.from)
	return min(s.length(), span{s.from, other.to}.length())
}

type activity struct {
	span
	cause cause
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// replay runs the recorded job on a new coordinator.
func replay(ctx context.Context, r *recording, h hardware, count int) (*measurement, error) {
	debug.FreeOSMemory()
	cluster, ctx, err := localcluster.New(ctx)
	if err != nil {
		return nil, err
	}
	defer cluster.Stop()
	coordinator, err := startCoordinator(cluster)
	if err != nil {
		return nil, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	sim := &simulation{recording: r, hardware: h, sources: map[string]func() (bool, error){}, windows: make([]span, len(r.Steps))}
	for range r.Steps {
		sim.reported = append(sim.reported, map[int32]bool{})
	}
	m, err := sim.run(ctx, fail, cluster, count)
	if err != nil {
		return nil, errors.Join(err, context.Cause(ctx))
	}
	m.peak = peak(coordinator)
	return m, nil
}

func (sim *simulation) run(ctx context.Context, fail context.CancelCauseFunc, cluster *localcluster.Cluster, count int) (*measurement, error) {
	study, err := sim.study()
	if err != nil {
		return nil, err
	}
	user, err := cluster.Await(ctx, 0)
	if err != nil {
		return nil, err
	}
	defer user.Close()
	etcd, err := registry.Connect([]string{cluster.Etcd}, cluster.Credentials, credentials.Worker)
	if err != nil {
		return nil, err
	}
	defer etcd.Close()
	working, dismiss := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer dismiss()
	var workers []*worker
	for number := range count {
		w, err := sim.join(working, etcd, cluster, fmt.Sprint("simulated", number))
		if err != nil {
			return nil, err
		}
		workers = append(workers, w)
		running.Go(func() {
			if err := w.serve(working); working.Err() == nil {
				fail(err)
			}
		})
	}

	// The simulation shares the machine, so its collector keeps out of the coordinator's way.
	runtime.GC()
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	begun := time.Now()
	job, err := user.Submit(ctx, client.Submission{ID: "job", Data: study.Data, Options: plearn.DefaultOptions()})
	accepted := time.Now()
	if err == nil {
		job, err = user.Watch(ctx, job.GetId(), func(*pb.Job) {})
	}
	if err != nil {
		return nil, err
	}
	ended := time.Now()
	dismiss()
	running.Wait()
	fetched, err := user.Fetch(ctx, job.GetId())
	if err != nil {
		return nil, err
	}
	if !slices.Equal(fetched.Result.Edges, sim.Edges) {
		return nil, errors.New("the coordinator's edges are not the recording's; if the engine has changed, record again")
	}
	return &measurement{recording: sim.recording, workers: count, upload: accepted.Sub(begun), rows: sim.split(workers, span{accepted, ended}), sent: sim.out.bytes}, nil
}

// split returns the rows of a measurement.
func (sim *simulation) split(workers []*worker, job span) []cost {
	rows, previous := make([]cost, len(sim.windows)+1), job.from
	for i, window := range sim.windows {
		row := &rows[i]
		for _, w := range workers {
			for _, a := range w.log {
				row[a.cause] += a.overlap(window) / time.Duration(len(workers))
			}
		}
		row[idle] = window.length() - row.total()
		row[coordinated], previous = span{previous, window.from}.length(), window.to
	}
	rows[len(sim.windows)][coordinated] = span{previous, job.to}.length()
	return rows
}
