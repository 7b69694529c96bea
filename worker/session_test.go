package worker

import (
	"context"
	"errors"
	"log/slog"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/internal/cluster/wire"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/simulate"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// blobServer is a coordinator that only serves blobs, and an executor that keeps its stages.
type blobServer struct {
	pb.TileServiceClient
	blobs  map[string][]byte
	stages []*pb.Blob
}

func (b *blobServer) add(content []byte) *pb.Blob {
	blob := wire.Describe(content)
	b.blobs[blob.GetSha256()] = content
	return blob
}

func (b *blobServer) Read(_ context.Context, request *pb.ReadRequest, _ ...grpc.CallOption) (pb.TileService_ReadClient, error) {
	return &oneAnswer{answer: &pb.ReadResponse{Part: &pb.ReadResponse_Chunk{Chunk: b.blobs[request.GetSha256()]}}}, nil
}

func (b *blobServer) Execute(ctx context.Context, job *plearn.Job, stage plearn.Stage, gather func(int, plearn.Output)) error {
	encoded, err := plearn.EncodeStage(stage)
	b.stages = append(b.stages, b.add(encoded))
	return errors.Join(err, plearn.Local{}.Execute(ctx, job, stage, gather))
}

// deafStream drops what a worker sends.
type deafStream struct{ pb.TileService_WorkClient }

func (deafStream) Send(*pb.WorkRequest) error { return nil }

func TestJobOfBlocksIsDroppedAfterAFailureButNotAWithdrawal(t *testing.T) {
	for name, c := range map[string]struct {
		cause error
		kept  bool
	}{
		"withdrawn":           {context.Canceled, true},
		"its stage has ended": {errUnwanted, true},
		"a block broke off":   {cutOff(context.Canceled), false},
		"the disk is full":    {pages.ErrNoRoom, false},
	} {
		w := &worker{Config: Config{Log: slog.New(slog.DiscardHandler)}, metrics: newMetrics(prometheus.NewRegistry(), nil), shelves: newCache(9)}
		s := &session{worker: w, ctx: t.Context(), stream: deafStream{}, withdraws: map[uint64]context.CancelFunc{0: func() {}}}
		// The job is here, and its stage fails as it is fetched.
		s.tiles = failingServer{err: c.cause}
		_, release, _ := cached(t.Context(), w.shelves, "ada/job//", 1, func() (*heldJob, error) {
			return &heldJob{store: newStore(w, "ada/job"), stages: newCache(0)}, nil
		})
		release()
		s.perform(t.Context(), t.Context(), &pb.Task{Job: "ada/job", Room: 1})
		if kept := w.shelves.bytes() > 0; kept != c.kept {
			t.Errorf("%s: the worker holds %q", name, w.shelves.keys())
		}
	}
}

type failingServer struct {
	pb.TileServiceClient
	err error
}

func (f failingServer) Read(context.Context, *pb.ReadRequest, ...grpc.CallOption) (pb.TileService_ReadClient, error) {
	return nil, f.err
}

// The stages of a small study index past their lists on a larger one: some as they
// open, on many goroutines, and some in a tile.
func TestPanicInAStageFailsOnlyItsTile(t *testing.T) {
	server := &blobServer{blobs: map[string][]byte{}}
	upload := func(variables int) []byte {
		study, err := simulate.Generate(simulate.Design{Kind: simulate.Random, Samples: 80, Variables: variables, Seed: 1})
		if err != nil {
			t.Fatal(err)
		}
		data, err := wire.EncodeDataset(study.Data)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	small, large, options := upload(210), upload(400), []byte(`{"factors": "0"}`)
	job, _, err := wire.DecodeJob(small, options, nil)
	if err == nil {
		_, err = job.Learn(t.Context(), server, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	w := &worker{Config: Config{Log: slog.New(slog.DiscardHandler)}, metrics: newMetrics(prometheus.NewRegistry(), nil), cache: newCache(1 << 30), threads: make(chan struct{}, 1)}
	s := &session{worker: w, ctx: t.Context(), tiles: server}
	compute := func(data []byte, stage *pb.Blob, tile int32) error {
		_, _, err := s.compute(t.Context(), t.Context(), &pb.Task{Data: server.add(data), Options: server.add(options), Stage: stage, Tile: tile})
		return err
	}
	const prune, screen = 3, 5
	for name, err := range map[string]error{"a tile": compute(large, server.stages[prune], 10), "Open": compute(large, server.stages[screen], 0)} {
		if !errors.Is(err, parallel.ErrPanic) {
			t.Errorf("a panic in %s gave %v", name, err)
		}
	}
	for _, stage := range server.stages {
		if err := compute(small, stage, 0); err != nil {
			t.Errorf("afterwards, a sound tile gave %v", err)
		}
	}
}
