package coordinator

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/plearn/plearn/internal/cluster/transport"
	"github.com/plearn/plearn/internal/cluster/wire"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// followEvery is how often a watcher hears of progress.
const followEvery = 100 * time.Millisecond

// jobService answers users.
type jobService struct {
	pb.UnsafeJobServiceServer
	*leader
}

func (s jobService) List(_ *pb.ListRequest, stream pb.JobService_ListServer) error {
	var views []*pb.Job
	caller := transport.Caller(stream.Context())
	s.locked(func() {
		for _, j := range s.jobs {
			if j.visibleTo(caller) {
				views = append(views, s.describe(j))
			}
		}
	})
	slices.SortFunc(views, bySubmission)
	for _, view := range views {
		if err := stream.Send(&pb.ListResponse{Job: view}); err != nil {
			return err
		}
	}
	return nil
}

func (s jobService) Status(ctx context.Context, request *pb.StatusRequest) (*pb.StatusResponse, error) {
	j, err := s.find(ctx, request.GetId())
	if err != nil {
		return nil, err
	}
	return &pb.StatusResponse{Job: s.view(j)}, nil
}

func (l *leader) view(j *job) (view *pb.Job) {
	l.locked(func() { view = l.describe(j) })
	return view
}

func (s jobService) Watch(request *pb.WatchRequest, stream pb.JobService_WatchServer) error {
	var last *pb.Job
	return s.follow(stream.Context(), request.GetId(), true, func(j *job) error {
		view := s.view(j)
		if proto.Equal(view, last) {
			return nil
		}
		last = view
		return stream.Send(&pb.WatchResponse{Job: view})
	})
}

func (s jobService) Logs(request *pb.LogsRequest, stream pb.JobService_LogsServer) error {
	after := request.GetAfter().AsTime()
	return s.follow(stream.Context(), request.GetId(), request.GetFollow(), func(j *job) error {
		var events []*pb.Event
		s.locked(func() { events = slices.Clone(j.record.GetEvents()) })
		for _, event := range events {
			if !event.GetTime().AsTime().After(after) {
				continue
			}
			after = event.GetTime().AsTime()
			if err := stream.Send(&pb.LogsResponse{Event: event}); err != nil {
				return err
			}
		}
		return nil
	})
}

// follow calls look now and, with toEnd, again and again until it has seen the
// job in its final state.
func (l *leader) follow(ctx context.Context, id string, toEnd bool, look func(*job) error) error {
	j, err := l.find(ctx, id)
	if err != nil {
		return err
	}
	for ticks := time.Tick(followEvery); ; {
		if err := look(j); err != nil || !toEnd {
			return err
		}
		select {
		case <-j.ended:
			toEnd = false
		case <-ticks:
		case <-ctx.Done():
			return errStepDown
		}
	}
}

func (s jobService) Fetch(request *pb.FetchRequest, stream pb.JobService_FetchServer) error {
	j, err := s.find(stream.Context(), request.GetId())
	if err != nil {
		return err
	}
	if view := s.view(j); view.GetState() != pb.State_STATE_SUCCEEDED {
		state := strings.TrimSuffix(view.GetState().Word()+": "+view.GetReason(), ": ")
		return status.Errorf(codes.FailedPrecondition, "job %s has no result (%s)", j.id, state)
	}
	record := j.record // which no longer changes
	study, err := s.readStudy(stream.Context(), record)
	var result []byte
	if err == nil {
		result, err = s.read(stream.Context(), resultOf(record))
	}
	if errors.Is(err, errLost) {
		return status.Errorf(codes.DataLoss, "job %s: %v; submit it again, or delete it and run `plearnd restore` on a backup", j.id, err)
	}
	if err != nil {
		return s.storeFailed(err)
	}
	caller := transport.Caller(stream.Context())
	if err := s.audit(deed{caller.String(), "fetch", j.name}); err != nil {
		return err
	}
	shown := &pb.Study{Options: study.GetOptions(), Provenance: study.GetSharedProvenance()}
	if j.ownedBy(caller) {
		shown.Provenance = study.GetProvenance()
	}
	outcome := &pb.Outcome{Study: shown, Result: record.GetResult(), Engine: record.GetEngine()}
	if err := stream.Send(&pb.FetchResponse{Part: &pb.FetchResponse_Outcome{Outcome: outcome}}); err != nil {
		return err
	}
	return wire.Send(result, func(chunk []byte) error {
		return stream.Send(&pb.FetchResponse{Part: &pb.FetchResponse_Chunk{Chunk: chunk}})
	})
}

func (s jobService) Cancel(ctx context.Context, request *pb.CancelRequest) (*pb.CancelResponse, error) {
	j, err := s.cancel(ctx, request.GetId())
	if err != nil {
		return nil, err
	}
	s.tasks.Go(func() { _ = s.sweep(j.storages...) })
	return &pb.CancelResponse{Job: s.view(j)}, nil
}

func (l *leader) cancel(ctx context.Context, id string) (*job, error) {
	j, err := l.control(ctx, id)
	if err != nil {
		return nil, err
	}
	caller := transport.Caller(ctx)
	return j, l.end(j, pb.State_STATE_CANCELLED, "by "+caller.Name, nil, deed{caller.String(), "cancel", j.name})
}

func (s jobService) Delete(ctx context.Context, request *pb.DeleteRequest) (*pb.DeleteResponse, error) {
	j, err := s.cancel(ctx, request.GetId())
	if err != nil {
		return nil, err
	}
	return &pb.DeleteResponse{}, s.remove(j, transport.Caller(ctx).String())
}

func (s jobService) Workers(context.Context, *pb.WorkersRequest) (*pb.WorkersResponse, error) {
	answer := &pb.WorkersResponse{}
	s.locked(func() {
		for _, load := range s.scheduler.Workers() {
			answer.Workers = append(answer.Workers, &pb.Worker{
				Id: load.ID, Threads: int32(load.Threads), Tiles: int32(load.Tasks),
				Finished: load.Finished, Draining: load.Draining, Joined: s.workers[load.ID].joined, Memory: s.workers[load.ID].memory, Room: s.workers[load.ID].room,
			})
		}
	})
	slices.SortFunc(answer.Workers, func(a, b *pb.Worker) int { return strings.Compare(a.GetId(), b.GetId()) })
	return answer, nil
}
