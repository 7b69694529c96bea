package coordinator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/internal/cluster/transport"
	"github.com/plearn/plearn/internal/cluster/wire"
	"github.com/plearn/plearn/pkg/plearn"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

const maxOutput = 1 << 30

var (
	engine        = wire.Engine()
	validInstance = regexp.MustCompile(`^[A-Za-z0-9._-]{1,300}$`)
)

// tileService answers workers.
type tileService struct {
	pb.UnsafeTileServiceServer
	*leader
}

// link is the leader's side of a Work call.
type link struct {
	id           string
	joined       *timestamppb.Timestamp
	memory, room int64
	outbox       chan *pb.WorkResponse
	drop         context.CancelCauseFunc
}

// send never waits, so that one stalled worker cannot stall the leader.
func (w *link) send(order *pb.WorkResponse) {
	select {
	case w.outbox <- order:
	default:
		w.drop(errors.New("it is not reading its orders"))
	}
}

func (s tileService) Work(stream pb.TileService_WorkServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	hello, name := first.GetHello(), transport.Caller(stream.Context()).Name
	id, threads := name+"/"+hello.GetInstance(), int(hello.GetThreads())
	if !validInstance.MatchString(hello.GetInstance()) || threads < 1 || threads > wire.MaxThreads {
		return malformed("a worker must first give its instance, and from 1 to %d threads", wire.MaxThreads)
	}
	if hello.GetEngine() != engine {
		s.Log.Warn("worker refused", "worker", id, "engine", brief(hello.GetEngine()), "wanted", engine)
		return status.Errorf(codes.FailedPrecondition,
			"this worker has engine %s and the coordinator has %s; run the same release of plearn on the same CPU architecture", brief(hello.GetEngine()), engine)
	}
	membership, err := s.registry.Worker(stream.Context(), name, hello.GetInstance())
	if err != nil {
		return status.Errorf(codes.Unavailable, "worker %s: %v", id, err)
	}
	ctx, drop := s.registry.While(stream.Context(), membership, errors.New("its lease ended"))
	defer drop(nil)
	worker := &link{id: id, joined: timestamppb.Now(), memory: max(hello.GetMemory(), 0), room: max(hello.GetRoom(), 0), outbox: make(chan *pb.WorkResponse, 64+16*threads), drop: drop}
	if err := s.join(worker, threads); err != nil {
		return err
	}
	// A Send to a frozen worker blocks, and its tiles must not wait for that.
	s.tasks.Go(func() {
		<-ctx.Done()
		s.leave(worker, context.Cause(ctx))
	})
	if err := stream.SendHeader(nil); err != nil { // tells the worker that it is in
		return err
	}
	go func() { drop(s.listen(worker, stream)) }()
	for {
		select {
		case order := <-worker.outbox:
			if err := stream.Send(order); err != nil {
				return err
			}
		case <-ctx.Done():
			return status.Errorf(codes.Unavailable, "the coordinator let this worker go: %v", context.Cause(ctx))
		}
	}
}

func (l *leader) join(worker *link, threads int) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.workers[worker.id] != nil {
		return status.Errorf(codes.AlreadyExists, "worker %s is connected already", worker.id)
	}
	l.Log.Info("worker joined", "worker", worker.id, "threads", threads, "memory", worker.memory)
	l.workers[worker.id] = worker
	l.scheduler.Join(worker.id, threads, worker.memory, worker.room)
	l.plan()
	return nil
}

func (l *leader) leave(worker *link, cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx.Err() != nil {
		return
	}
	l.Log.Info("worker left", "worker", worker.id, "cause", cause)
	delete(l.workers, worker.id)
	lost := map[string]int{}
	for _, task := range l.scheduler.Leave(worker.id) {
		lost[task.Job]++
	}
	for id, tiles := range lost {
		l.note(l.jobs[id], "worker %s left; its unfinished tiles (%d) go to others", worker.id, tiles)
		l.metrics.tiles.WithLabelValues("lost").Add(float64(tiles))
	}
	l.plan()
}

// listen takes in a worker's messages, and returns why they ended.
func (l *leader) listen(worker *link, stream pb.TileService_WorkServer) error {
	var output []byte
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return errors.New("it has drained")
		}
		if err != nil {
			return err
		}
		switch part := message.GetPart().(type) {
		case *pb.WorkRequest_Chunk:
			if output == nil { // as most are whole
				output = part.Chunk
			} else if output = append(output, part.Chunk...); len(output) > maxOutput {
				return errors.New("it sent an output of over 1 GiB")
			}
		case *pb.WorkRequest_Report:
			l.report(worker, part.Report, output)
			output = nil
		case *pb.WorkRequest_Drain:
			l.locked(func() { l.scheduler.Drain(worker.id) })
		}
	}
}

// inspect decodes a task's output. An impossible one is the worker's failure, so
// that the tile is tried elsewhere and the output never reaches a checkpoint.
func (l *leader) inspect(worker *link, id uint64, encoded []byte) (output plearn.Output, err error) {
	defer parallel.Recover(&err)
	var open *openStage
	var tile int
	l.locked(func() {
		if task, held := l.scheduler.Task(worker.id, id); held {
			open, tile = l.jobs[task.Job].run.stage, task.Tile
		}
	})
	if open == nil {
		return nil, errors.New("its task was withdrawn") // which the scheduler ignores
	}
	if output, err = plearn.DecodeOutput(encoded); err != nil {
		return nil, fmt.Errorf("its output cannot be read: %w", err)
	}
	if !open.possible(tile, output) {
		return nil, errors.New("it gave an output that it cannot have computed")
	}
	return output, nil
}

func (l *leader) report(worker *link, report *pb.Report, encoded []byte) {
	failure := report.GetFailure()
	var output plearn.Output
	if failure == "" {
		var err error
		if output, err = l.inspect(worker, report.GetTask(), encoded); err != nil {
			failure = err.Error()
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx.Err() != nil {
		return
	}
	if failure != "" {
		if task, open := l.scheduler.Fail(worker.id, report.GetTask(), brief(failure)); open {
			j := l.jobs[task.Job]
			l.note(j, "tile %d of stage %s failed on %s: %s", task.Tile, j.run.stage.name, worker.id, brief(failure))
			l.metrics.tiles.WithLabelValues("failed").Inc()
		}
	} else if task, first := l.scheduler.Finish(worker.id, report.GetTask(), time.Now()); first {
		l.jobs[task.Job].run.stage.outputs <- tileOutput{tile: task.Tile, worker: worker.id, output: output, encoded: encoded}
		l.metrics.tiles.WithLabelValues("finished").Inc()
	}
	l.plan()
}
