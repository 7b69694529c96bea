package worker

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/internal/cluster/wire"
	"github.com/plearn/plearn/pkg/plearn"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// session is one Work call.
type session struct {
	*worker
	ctx      context.Context
	end      context.CancelCauseFunc
	tiles    pb.TileServiceClient
	instance string
	stream   pb.TileService_WorkClient
	sending  sync.Mutex // keeps an output's chunks together
	tasks    sync.WaitGroup

	mu        sync.Mutex
	withdraws map[uint64]context.CancelFunc
	draining  bool
}

// join opens a Work call, and waits to be let in.
func (w *worker) join(ctx context.Context, tiles pb.TileServiceClient, instance string) (s *session, err error) {
	s = &session{worker: w, tiles: tiles, instance: instance, withdraws: map[uint64]context.CancelFunc{}}
	s.ctx, s.end = context.WithCancelCause(ctx)
	if s.stream, err = tiles.Work(s.ctx); err != nil {
		return nil, err
	}
	hello := &pb.Hello{Instance: instance, Engine: wire.Engine(), Threads: int32(w.Threads), Memory: w.Memory, Room: w.room()}
	_ = s.stream.Send(&pb.WorkRequest{Part: &pb.WorkRequest_Hello{Hello: hello}}) // Recv gives the cause
	if header, _ := s.stream.Header(); header == nil {
		_, err = s.stream.Recv()
		return nil, err
	}
	w.session.Store(s)
	return s, nil
}

// serve runs tasks until the call ends, and returns why it did.
func (s *session) serve(stopping context.Context) error {
	defer context.AfterFunc(stopping, s.drain)()
	for {
		order, err := s.stream.Recv()
		if err != nil {
			s.end(err)
			return context.Cause(s.ctx)
		}
		s.mu.Lock()
		if task := order.GetTask(); task != nil && !s.draining {
			ctx, withdraw := context.WithCancel(s.ctx)
			s.withdraws[task.GetId()] = withdraw
			s.tasks.Go(func() { s.perform(ctx, stopping, task) })
		} else if withdraw := s.withdraws[order.GetWithdraw()]; withdraw != nil {
			withdraw()
		} else if job := order.GetForget(); job != "" {
			s.forget(job)
		}
		s.mu.Unlock()
	}
}

// drain lets the tiles that have begun finish, and then ends the call.
func (s *session) drain() {
	s.Log.Info("draining")
	s.monitor.SetReady(false)
	timer := time.AfterFunc(s.Drain, func() { s.end(errors.New("the time to drain is over")) })
	context.AfterFunc(s.ctx, func() { timer.Stop() })
	s.send(nil, &pb.WorkRequest{Part: &pb.WorkRequest_Drain{Drain: &pb.Drain{}}})
	s.mu.Lock()
	s.draining = true
	s.mu.Unlock()
	s.tasks.Wait()
	s.sending.Lock()
	defer s.sending.Unlock()
	_ = s.stream.CloseSend()
}

func (s *session) perform(ctx, stopping context.Context, task *pb.Task) {
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.withdraws[task.GetId()]()
		delete(s.withdraws, task.GetId())
	}()
	output, seconds, err := s.compute(ctx, stopping, task)
	if err != nil && !errors.Is(err, errUnwanted) && !errors.Is(err, context.Canceled) {
		s.forget(task.GetJob()) // since what its tiles share may be half built
	}
	log := s.Log.With("job", task.GetJob(), "step", task.GetStep(), "tile", task.GetTile())
	report := &pb.Report{Task: task.GetId()}
	switch {
	case ctx.Err() != nil || errors.Is(err, errUnwanted):
		s.metrics.tiles.WithLabelValues("withdrawn").Inc()
		return
	case err != nil:
		log.Error("tile failed", "cause", err)
		s.metrics.tiles.WithLabelValues("failed").Inc()
		cause, _, _ := strings.Cut(err.Error(), "\n")
		report.Failure = strings.ToValidUTF8(cause, "")
	default:
		log.Debug("tile finished", "seconds", seconds, "bytes", len(output))
		s.metrics.tiles.WithLabelValues("finished").Inc()
		s.metrics.seconds.Observe(seconds)
	}
	s.send(output, &pb.WorkRequest{Part: &pb.WorkRequest_Report{Report: report}})
}

// compute fetches what a tile needs before it waits for a thread, and so while other tiles run.
func (s *session) compute(ctx, stopping context.Context, task *pb.Task) (encoded []byte, seconds float64, err error) {
	defer parallel.Recover(&err)
	if ctx.Err() != nil || stopping.Err() != nil {
		return nil, 0, errUnwanted
	}
	stage, release, err := s.open(task)
	if err != nil {
		return nil, 0, err
	}
	defer release()
	defer stage.fetchFor(int(task.GetTile()))()

	threads := s.threads
	if task.GetExtra() {
		threads = make(chan struct{}, 1) // it shares the processors with the tiles that hold the threads
	}
	select {
	case threads <- struct{}{}:
		defer func() { <-threads }()
	case <-ctx.Done():
		return nil, 0, errUnwanted
	case <-stopping.Done():
		return nil, 0, errUnwanted
	}
	begun := time.Now()
	output, err := stage.run(ctx, int(task.GetTile()))
	if err != nil {
		return nil, 0, err
	}
	encoded, err = plearn.EncodeOutput(output)
	return encoded, time.Since(begun).Seconds(), err
}

// send sends an output's chunks and then a message.
func (s *session) send(output []byte, message *pb.WorkRequest) {
	s.sending.Lock()
	defer s.sending.Unlock()
	err := wire.Send(output, func(chunk []byte) error {
		return s.stream.Send(&pb.WorkRequest{Part: &pb.WorkRequest_Chunk{Chunk: chunk}})
	})
	if err == nil {
		err = s.stream.Send(message)
	}
	if err != nil && !errors.Is(err, io.EOF) { // after EOF, Recv gives the cause
		s.end(err)
	}
}
