package client

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plearn/plearn/internal/cluster/wire"
	"github.com/plearn/plearn/pkg/plearn"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// NewID returns a random id for a job.
func NewID() string {
	var id [5]byte
	_, _ = rand.Read(id[:]) // never fails
	return "job-" + hex.EncodeToString(id[:])
}

// List returns the jobs that the caller can see, oldest first.
func (c *Client) List(ctx context.Context) ([]*pb.Job, error) {
	return ask(ctx, c, func(ctx context.Context) (jobs []*pb.Job, err error) {
		err = each(ctx, c.jobs.List, &pb.ListRequest{}, func(item *pb.ListResponse) error {
			jobs = append(jobs, item.GetJob())
			return nil
		})
		return jobs, err
	})
}

// Status describes a job.
func (c *Client) Status(ctx context.Context, id string) (*pb.Job, error) {
	answer, err := unary(ctx, c, c.jobs.Status, &pb.StatusRequest{Id: id})
	return answer.GetJob(), err
}

// Persistent returns a client on the same connection that never gives up, for
// following a job that is known to exist.
func (c *Client) Persistent() *Client {
	persistent := *c
	persistent.endless = true
	return &persistent
}

// Watch calls changed as a job changes, and returns it once it has ended.
func (c *Client) Watch(ctx context.Context, id string, changed func(*pb.Job)) (job *pb.Job, err error) {
	err = c.call(ctx, func(ctx context.Context, progressed func(bool)) error {
		return each(ctx, c.jobs.Watch, &pb.WatchRequest{Id: id}, func(item *pb.WatchResponse) error {
			progressed(true)
			job = item.GetJob()
			id = job.Name() // so that a new connection cannot find another's job of this id
			changed(job)
			return nil
		})
	})
	return job, err
}

// Logs passes on a job's events; with follow, until the job has ended.
func (c *Client) Logs(ctx context.Context, id string, follow bool, logged func(*pb.Event)) error {
	request := &pb.LogsRequest{Id: id, Follow: follow}
	return c.call(ctx, func(ctx context.Context, progressed func(bool)) error {
		return each(ctx, c.jobs.Logs, request, func(item *pb.LogsResponse) error {
			if follow {
				progressed(true)
			}
			request.After = item.GetEvent().GetTime()
			logged(item.GetEvent())
			return nil
		})
	})
}

// Fetched is the outcome of a job that succeeded.
type Fetched struct {
	Result     *plearn.Result
	Provenance []byte
	Engine     string // as wire.Engine gave it on the cluster
}

// Fetch downloads a job's result.
func (c *Client) Fetch(ctx context.Context, id string) (*Fetched, error) {
	return ask(ctx, c, func(ctx context.Context) (*Fetched, error) {
		stream, err := c.jobs.Fetch(ctx, &pb.FetchRequest{Id: id})
		if err != nil {
			return nil, err
		}
		first, err := stream.Recv()
		if err != nil {
			return nil, err
		}
		outcome := first.GetOutcome()
		content, err := wire.Receive(outcome.GetResult(), stream.Recv)
		if err != nil {
			return nil, err
		}
		result, err := wire.DecodeResult(content)
		return &Fetched{result, outcome.GetStudy().GetProvenance(), outcome.GetEngine()}, err
	})
}

// Cancel stops a job, and returns it in its final state.
func (c *Client) Cancel(ctx context.Context, id string) (*pb.Job, error) {
	answer, err := unary(ctx, c, c.jobs.Cancel, &pb.CancelRequest{Id: id})
	return answer.GetJob(), err
}

// Delete stops a job and removes all trace of it.
func (c *Client) Delete(ctx context.Context, id string) error {
	job, err := c.Status(ctx, id)
	if err != nil {
		return err
	}
	return c.call(ctx, func(ctx context.Context, _ func(bool)) error {
		_, err := c.jobs.Delete(ctx, &pb.DeleteRequest{Id: job.Name()})
		if status.Code(err) == codes.NotFound {
			return nil // the answer to an earlier try was lost
		}
		return err
	})
}

// Workers lists the connected workers.
func (c *Client) Workers(ctx context.Context) ([]*pb.Worker, error) {
	answer, err := unary(ctx, c, c.jobs.Workers, &pb.WorkersRequest{})
	return answer.GetWorkers(), err
}

// Storage tells what the store holds.
func (c *Client) Storage(ctx context.Context) (*pb.StorageResponse, error) {
	return unary(ctx, c, c.jobs.Storage, &pb.StorageRequest{})
}

// ask makes a call that has one answer.
func ask[Answer any](ctx context.Context, c *Client, try func(context.Context) (Answer, error)) (answer Answer, err error) {
	err = c.call(ctx, func(ctx context.Context, _ func(bool)) (err error) {
		answer, err = try(ctx)
		return err
	})
	return answer, err
}

// each passes on the items of a streamed answer.
func each[Request, Item any](
	ctx context.Context,
	open func(context.Context, *Request, ...grpc.CallOption) (grpc.ServerStreamingClient[Item], error),
	request *Request,
	visit func(*Item) error,
) error {
	stream, err := open(ctx, request)
	for err == nil {
		var item *Item
		if item, err = stream.Recv(); err == nil {
			err = visit(item)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// unary is ask for a call with one request and one answer.
func unary[Request, Answer any](ctx context.Context, c *Client, call func(context.Context, Request, ...grpc.CallOption) (Answer, error), request Request) (Answer, error) {
	return ask(ctx, c, func(ctx context.Context) (Answer, error) { return call(ctx, request) })
}
