package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/cluster/wire"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/plearn"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// Submission is a job to upload.
type Submission struct {
	ID      string
	Groups  []string // to share it with
	Data    *dataset.Dataset
	Options plearn.Options
	// Fetch hands the job's owner its Provenance, and anyone else its SharedProvenance.
	Provenance, SharedProvenance []byte
	// Progress, if set, is told how many of the study's blocks the cluster has.
	Progress func(done, blocks int)
}

// Submit uploads a job, without the ids of its samples. Repeated with the same
// id, data and options, it returns the job that exists.
func (c *Client) Submit(ctx context.Context, job Submission) (*pb.Job, error) {
	options, err := json.Marshal(job.Options)
	if err != nil {
		return nil, err
	}
	encoded, err := wire.Encode(job.Data)
	// A cluster prepares blocks only once the job runs, which is too late to hear of a misspelt name.
	if err == nil && encoded.Blocks != nil && job.Options.MayRefuse() {
		_, err = plearn.NewJob(job.Data, job.Options)
	}
	if err != nil {
		return nil, err
	}
	submission := &pb.Submission{
		Id: job.ID, Groups: job.Groups, Data: wire.Describe(encoded.Head...),
		Study: &pb.Study{Options: options, Provenance: job.Provenance, SharedProvenance: job.SharedProvenance},
	}
	var made *pb.Job
	furthest := 0
	err = c.call(ctx, func(ctx context.Context, progressed func(following bool)) (err error) {
		if encoded.Blocks == nil {
			made, err = c.submitWhole(ctx, submission, encoded)
			return err
		}
		made, err = c.upload(ctx, submission, encoded, func(done int) {
			if done > furthest { // so that a long upload may break any number of times
				furthest = done
				progressed(false)
			}
			if job.Progress != nil {
				job.Progress(done, len(encoded.Blocks))
			}
		})
		return err
	})
	return made, err
}

// unlessAnswered drops the EOF that sending gives once the coordinator has answered early.
func unlessAnswered(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (c *Client) submitWhole(ctx context.Context, submission *pb.Submission, encoded *wire.Encoded) (*pb.Job, error) {
	stream, err := c.jobs.Submit(ctx)
	if err != nil {
		return nil, err
	}
	if err = stream.Send(&pb.SubmitRequest{Part: &pb.SubmitRequest_Submission{Submission: submission}}); err == nil {
		err = wire.SendPieces(encoded.Head, func(chunk []byte) error {
			return stream.Send(&pb.SubmitRequest{Part: &pb.SubmitRequest_Chunk{Chunk: chunk}})
		})
	}
	if err := unlessAnswered(err); err != nil {
		return nil, err
	}
	answer, err := stream.CloseAndRecv()
	return answer.GetJob(), err
}

// upload tells how many blocks the cluster has, or has been sent, before each that it sends.
func (c *Client) upload(ctx context.Context, submission *pb.Submission, encoded *wire.Encoded, sent func(blocks int)) (*pb.Job, error) {
	stream, err := c.jobs.Upload(ctx)
	if err != nil {
		return nil, err
	}
	send := func(chunk []byte) error {
		return stream.Send(&pb.UploadRequest{Part: &pb.UploadRequest_Chunk{Chunk: chunk}})
	}
	if err = stream.Send(&pb.UploadRequest{Part: &pb.UploadRequest_Submission{Submission: submission}}); err == nil {
		err = wire.SendPieces(encoded.Head, send)
	}
	for unlessAnswered(err) == nil {
		var answer *pb.UploadResponse
		if answer, err = stream.Recv(); status.Code(err) == codes.Unimplemented {
			return nil, errors.New("the coordinator is of an older release, which cannot take a study in blocks: upgrade the cluster, or use the plearnctl of its release")
		} else if err != nil || answer.GetJob() != nil {
			return answer.GetJob(), err
		}
		wanted := answer.GetWanted().GetBlocks()
		for i := 0; i < len(wanted) && err == nil; i++ {
			sent(len(encoded.Blocks) - len(wanted) + i)
			err = wire.SendPieces(encoded.Blocks[wanted[i]], send)
			pages.Check()
		}
	}
	return nil, err
}
