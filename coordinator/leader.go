package coordinator

import (
	"context"
	"fmt"
	"sync"
	"time"

	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	"github.com/plearn/plearn/coordinator/scheduler"
	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/cluster/credentials"
	"github.com/plearn/plearn/internal/cluster/monitor"
	"github.com/plearn/plearn/internal/cluster/registry"
	"github.com/plearn/plearn/internal/cluster/transport"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

const (
	planEvery   = 200 * time.Millisecond
	upkeepEvery = time.Minute
	// keptRevisions is the history that etcd keeps. A watch that falls
	// further behind starts again.
	keptRevisions = 1000
)

// leader is the state of one term. The next term starts afresh, from etcd and
// the store.
type leader struct {
	*coordinator
	term        *registry.Term
	ctx         context.Context // the term's
	tasks       sync.WaitGroup
	uploads     places
	userUploads sync.Map // the places of each user
	deposits    places   // for the blocks that workers send here
	// suspects is held by the one job that runs, of those that coordinators keep dying with.
	suspects chan struct{}

	// writing is held from the reading of a job's record to the end of its
	// write to etcd. Take it before mu.
	writing sync.Mutex
	audited int64 // the time of the audit log's last entry, in nanoseconds; it needs writing

	// mu guards all below, and every job. It is never held during I/O.
	mu           sync.Mutex
	jobs         map[string]*job    // by name
	queue        []*job             // waiting to run, oldest first
	running      []*job             // whose run has not returned
	pinned       map[string]int     // storage that an upload or a backup is using, whatever the records say
	unfinished   map[string]*upload // by storage
	workers      map[string]*link
	scheduler    scheduler.Scheduler
	unreferenced int64 // bytes of the store
}

// lead serves one term, and returns why it ended.
func (c *coordinator) lead(term *registry.Term) error {
	l := &leader{
		coordinator: c, term: term, ctx: term.Context(), uploads: make(places, uploadsAtOnce), suspects: make(chan struct{}, 1),
		deposits: make(places, requestsAtOnce),
		jobs:     map[string]*job{}, pinned: map[string]int{}, unfinished: map[string]*upload{}, workers: map[string]*link{},
	}
	if _, err := c.registry.UpdateGate(l.ctx, &c.gate); err != nil {
		return err
	}
	if err := l.load(); err != nil {
		return err
	}
	c.Log.Info("leading", "term", term.Number(), "jobs", len(l.jobs), "unfinished", len(l.queue))
	c.metrics.leader.Store(l)
	defer c.metrics.leader.Store(nil)
	l.locked(l.admit)

	server := transport.NewServer(c.bundle, &c.gate, func(caller credentials.Holder) { c.monitor.NoteExpiry(caller, monitor.ByCaller) })
	pb.RegisterJobServiceServer(server, jobService{leader: l})
	pb.RegisterAdminServiceServer(server, adminService{leader: l})
	pb.RegisterTileServiceServer(server, tileService{leader: l})
	healthpb.RegisterHealthServer(server, c.monitor.Health)
	reflection.Register(server)
	l.tasks.Go(func() { _ = server.Serve(c.door.open()) })
	l.tasks.Go(func() { every(l.ctx, planEvery, func() { l.locked(l.admit); l.locked(l.plan) }) })
	l.tasks.Go(func() { every(l.ctx, upkeepEvery, l.upkeep) })
	if l.Keep > 0 {
		l.tasks.Go(func() { every(l.ctx, time.Second, l.expire) })
	}

	<-l.ctx.Done()
	server.Stop()
	l.tasks.Wait()
	c.Log.Info("no longer leading", "term", term.Number())
	return context.Cause(l.ctx)
}

func (l *leader) locked(do func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	do()
}

// every calls do now and at each interval, until ctx ends.
func every(ctx context.Context, interval time.Duration, do func()) {
	for ticks := time.Tick(interval); ctx.Err() == nil; {
		do()
		select {
		case <-ctx.Done():
		case <-ticks:
		}
	}
}

func (l *leader) upkeep() {
	l.forgetUploads()
	_ = l.sweep("")
	l.reportUnreferenced()
	_ = l.term.Trim(registry.Audit, keptAudit) // a failure ends the term
	if l.SharedEtcd {
		return
	}
	if err := l.registry.Compact(l.ctx, keptRevisions); err != nil && l.ctx.Err() == nil {
		l.Log.Warn("cannot compact etcd", "cause", err)
	}
}

// expire deletes the jobs that ended longer ago than they are kept.
func (l *leader) expire() {
	var old []*job
	l.locked(func() {
		for _, j := range l.jobs {
			if j.final() && time.Since(j.record.GetJob().GetEnded().AsTime()) > l.Keep {
				old = append(old, j)
			}
		}
	})
	for _, j := range old {
		_ = l.remove(j, "retention") // the next leader or the next sweep does what is left
	}
}

// plan carries out the scheduler's orders. It needs mu.
func (l *leader) plan() {
	if l.ctx.Err() != nil {
		return
	}
	now := time.Now()
	for _, j := range l.running {
		l.scheduler.Hold(j.name, j.run.checkpoints.behind(now))
	}
	orders := l.scheduler.Plan(now)
	for _, task := range orders.Withdraw {
		if worker := l.workers[task.Worker]; worker != nil {
			worker.send(&pb.WorkResponse{Order: &pb.WorkResponse_Withdraw{Withdraw: task.ID}})
		}
	}
	for _, task := range orders.Start {
		run := l.jobs[task.Job].run
		l.workers[task.Worker].send(&pb.WorkResponse{Order: &pb.WorkResponse_Task{Task: &pb.Task{
			Id: task.ID, Job: task.Job, Data: run.data, Options: run.options.blob,
			Stage: run.stage.inputs.blob, Step: int32(run.stage.step), Tile: int32(task.Tile), Extra: task.Extra, Room: run.record.GetRoom(),
			Alone: len(l.workers) == 1 && run.record.GetRoom() <= blocks.MostUnshared,
		}}})
	}
	for _, abort := range orders.Abort {
		stage := l.jobs[abort.Job].run.stage
		stage.outputs <- tileOutput{err: fmt.Errorf("tile %d of stage %s cannot be finished: %s", abort.Tile, stage.name, abort.Cause)}
	}
	l.metrics.tiles.WithLabelValues("duplicated").Add(float64(orders.Duplicates))
}
