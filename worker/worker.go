// Package worker runs tiles for whichever coordinator leads. It keeps nothing
// but a cache, so it may join or die at any time.
package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plearn/plearn/internal/base/memory"
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/cluster/credentials"
	"github.com/plearn/plearn/internal/cluster/monitor"
	"github.com/plearn/plearn/internal/cluster/registry"
	"github.com/plearn/plearn/internal/cluster/retry"
	"github.com/plearn/plearn/internal/cluster/transport"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// Config holds the settings of `plearnd worker`.
type Config struct {
	Etcd        []string
	Credentials string // the folder
	Threads     int
	Memory      int64 // bytes that it may use
	Cache       int64 // bytes of those, and at most half
	Disk        int64 // bytes of blocks that it may keep in files
	Lease       time.Duration
	// Drain is how long the tiles in hand may take once the worker is told to stop.
	Drain   time.Duration
	Monitor monitor.Config
	Log     *slog.Logger
}

// DefaultConfig returns the settings of a worker with no flags.
func DefaultConfig() Config {
	return Config{
		Etcd: []string{transport.DefaultEtcd}, Threads: runtime.GOMAXPROCS(0), Memory: memory.Available(), Cache: 4 << 30, Disk: 128 << 30,
		Lease: 10 * time.Second, Drain: 25 * time.Second, Log: slog.Default(),
	}
}

type worker struct {
	Config
	bundle   *credentials.Bundle
	registry *registry.Registry
	monitor  *monitor.Monitor
	metrics  *metrics
	// cache holds stages and whole datasets, and shelves the jobs whose data are blocks.
	cache, shelves *cache
	session        atomic.Pointer[session] // the latest
	threads        chan struct{}           // a semaphore

	lastComplaint string
}

// Run works until ctx ends, and then drains. It returns an error if the
// coordinator refuses it, and waits out any other trouble.
func Run(ctx context.Context, config Config) (err error) {
	w := &worker{Config: config, cache: newCache(min(config.Cache, config.Memory/2)), threads: make(chan struct{}, config.Threads)}
	// Only a collection frees a job's files, once its last tile has returned.
	w.shelves = &cache{bound: w.room(), freed: func() { time.AfterFunc(time.Second/10, runtime.GC) }}
	// A coordinator that was started in the same breath may be writing them.
	for range retry.Tries(ctx) {
		if w.bundle, err = credentials.Load(w.Credentials, credentials.Worker); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		w.complain(ctx, err)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil // stopped while waiting
	} else if err != nil {
		return err
	}
	var gate credentials.Gate
	if w.monitor, err = monitor.Start(w.Monitor, w.Credentials, w.bundle, &gate, w.Log); err != nil {
		return err
	}
	defer w.monitor.Close()
	w.metrics = newMetrics(w.monitor.Metrics, w.cache)
	if w.registry, err = registry.Connect(w.Etcd, w.Credentials, credentials.Worker); err != nil {
		return err
	}
	defer w.registry.Close()
	go w.cache.expire(ctx)
	go w.shelves.expire(ctx)
	if w.Monitor.Metrics != "" {
		go w.registry.KeepGate(ctx, &gate)
	}

	for reset := range retry.Tries(ctx) {
		err := w.serveLeader(ctx, reset)
		if refusal, ok := errors.AsType[refusal](err); ok {
			return refusal
		}
		w.complain(ctx, w.explain(err))
	}
	w.Log.Info("worker stopped")
	return nil
}

// room is the bytes of blocks that it can hold.
func (w *worker) room() int64 { return max(w.Disk+pages.HeapShare(w.Memory), 1) }

// complain logs each new cause of waiting once.
func (w *worker) complain(ctx context.Context, cause error) {
	if ctx.Err() == nil && cause.Error() != w.lastComplaint {
		w.lastComplaint = cause.Error()
		w.Log.Warn("waiting to join the cluster", "cause", cause)
	}
}

// explain names the cause of being shut out, which etcd does not.
func (w *worker) explain(err error) error {
	if holder, unread := w.bundle.Holder(); unread == nil && holder.Expired() {
		return errors.New(holder.Warning())
	}
	if errors.Is(err, rpctypes.ErrPermissionDenied) {
		return fmt.Errorf("etcd does not admit %s; if this lasts, it has been revoked or the coordinator needs --admit %[1]s", w.bundle.Identity)
	}
	return err
}

// refusal is an answer that trying again will not change.
type refusal struct{ error }

// serveLeader works for the present leader, under a new lease, until either
// ends or the worker has drained. It calls joined once the leader accepts it.
func (w *worker) serveLeader(stopping context.Context, joined func()) error {
	leader, err := w.registry.Leader(stopping)
	if errors.Is(err, registry.ErrAbsent) {
		return errors.New("no coordinator leads")
	}
	if err != nil {
		return err
	}
	// Told to stop, a worker that has joined has time to drain.
	ctx, abandon := context.WithCancel(context.WithoutCancel(stopping))
	defer abandon()
	joining := context.AfterFunc(stopping, abandon)
	defer joining()

	instance := newInstance()
	lease, err := w.registry.Register(ctx, w.bundle.Identity.Name, instance, w.Lease)
	if err != nil {
		return err
	}
	defer lease.Release()
	ctx, end := w.registry.While(lease.Context(), leader, errors.New("the leader changed"))
	defer end(nil)
	connection, err := transport.Dial([]string{leader.Value}, w.bundle)
	if err != nil {
		return err
	}
	defer connection.Close()

	session, err := w.join(ctx, pb.NewTileServiceClient(connection), instance)
	switch status.Code(err) {
	case codes.OK:
	case codes.FailedPrecondition, codes.PermissionDenied, codes.InvalidArgument, codes.Unimplemented:
		return refusal{fmt.Errorf("the coordinator at %s refuses this worker: %s", leader.Value, status.Convert(err).Message())}
	default:
		return fmt.Errorf("the coordinator at %s: %w", leader.Value, err)
	}
	joining()
	w.Log.Info("joined", "worker", w.bundle.Identity.Name+"/"+instance, "coordinator", leader.Value, "threads", w.Threads)
	joined()
	w.lastComplaint = ""
	w.monitor.SetReady(true)
	defer w.monitor.SetReady(false)
	return session.serve(stopping)
}

var unfitForInstance = regexp.MustCompile(`[^A-Za-z0-9._-]`)

func newInstance() string {
	host, _ := os.Hostname()
	return unfitForInstance.ReplaceAllString(host, "-") + "-" + strings.ToLower(rand.Text()[:8])
}
