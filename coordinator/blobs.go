package coordinator

import (
	"context"
	"errors"
	"io"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plearn/plearn/internal/cluster/wire"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// leastShared is the fewest bytes that putting a stage's inputs in the store
// must take off the coordinator's link, to make up for the store's latency.
const leastShared = 128 << 20

// Read gives a worker a blob that one of its tasks names, or a block.
func (s tileService) Read(request *pb.ReadRequest, stream pb.TileService_ReadServer) error {
	var r *run
	var open *openStage
	var options heldBlob
	s.locked(func() {
		if j := s.jobs[request.GetJob()]; j != nil && j.run != nil {
			r, open, options = j.run, j.run.stage, j.run.options
		}
	})
	send := func(chunk []byte) error {
		s.metrics.served.Add(float64(len(chunk)))
		return stream.Send(&pb.ReadResponse{Part: &pb.ReadResponse_Chunk{Chunk: chunk}})
	}
	redirected := func(object string) bool {
		url, err := r.objects.URL(stream.Context(), object)
		return err == nil && stream.Send(&pb.ReadResponse{Part: &pb.ReadResponse_Url{Url: url}}) == nil
	}
	switch hash := request.GetSha256(); {
	case r == nil:
	case hash == options.blob.GetSha256():
		return wire.Send(options.content, send)
	case hash == r.data.GetSha256():
		if request.GetAcceptUrl() && redirected(dataObject) {
			return nil
		}
		return r.sendObject(stream.Context(), dataOf(r.record), send)
	case open != nil && hash == open.inputs.blob.GetSha256():
		if request.GetAcceptUrl() && open.share != nil && open.share() == nil && redirected(inputsObject(open.inputs.blob)) {
			return nil
		}
		return wire.Send(open.inputs.content, send)
	case request.GetBlock():
		if ref, ok := wire.RefOf(&pb.Blob{Sha256: hash}); ok {
			return r.sendObject(stream.Context(), r.blocks.objectOf(ref.Sum), send)
		}
	}
	return errNotNeeded
}

var errNotNeeded = status.Error(codes.NotFound, "no open stage needs this blob")

// offer lets a stage's inputs be put in the store when a worker first asks for
// them, if many workers would otherwise each take a copy from the coordinator.
// Call withdraw once the stage is over.
func (r *run) offer(ctx context.Context, open *openStage) (withdraw func()) {
	var workers int
	r.leader.locked(func() { workers = len(r.leader.workers) })
	if (min(workers, cap(open.outputs))-1)*len(open.inputs.content) < leastShared {
		return func() {}
	}
	object := inputsObject(open.inputs.blob)
	if _, err := r.objects.URL(ctx, object); err != nil {
		return func() {}
	}
	open.share = sync.OnceValue(func() error {
		err := r.objects.Write(ctx, object, open.inputs.content)
		if err != nil && ctx.Err() == nil {
			return r.leader.storeFailed(err)
		}
		return err
	})
	return func() {
		r.leader.tasks.Go(func() { _ = r.objects.Delete(ctx, object) }) // else the job's end sweeps it
	}
}

// sendObject streams one from the store to a worker, which verifies it.
func (r *run) sendObject(ctx context.Context, o object, send func([]byte) error) error {
	failed := func(err error) error {
		if err = r.leader.diagnose(ctx, o.name, err); errors.Is(err, errLost) {
			return status.Error(codes.DataLoss, err.Error())
		}
		if ctx.Err() != nil {
			return errStepDown
		}
		err = r.leader.storeFailed(err)
		r.setStoreTrouble(err)
		return err
	}
	reader, err := r.leader.objectsOf(o.storage).Reader(ctx, o.name)
	if err != nil {
		return failed(err)
	}
	defer reader.Close()
	buffer := chunks.Get().(*[wire.ChunkSize]byte) // gRPC has copied it by the time send returns
	defer chunks.Put(buffer)
	for left := reader.Size(); left > 0; left -= wire.ChunkSize {
		chunk := buffer[:min(left, wire.ChunkSize)]
		if _, err := io.ReadFull(reader, chunk); err != nil {
			return failed(err)
		}
		if err := send(chunk); err != nil {
			return err
		}
	}
	r.setStoreTrouble(nil)
	return nil
}

var chunks = sync.Pool{New: func() any { return new([wire.ChunkSize]byte) }}
