//go:build unix

package cluster

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plearn/plearn/internal/cluster/credentials"
	"github.com/plearn/plearn/internal/cluster/registry"
	"github.com/plearn/plearn/internal/cluster/transport"
	"github.com/plearn/plearn/internal/cluster/wire"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/simulate"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

func (c *cluster) dial(role credentials.Role) *grpc.ClientConn {
	return c.dialFrom(c.credentials, role)
}

func (c *cluster) dialFrom(folder string, role credentials.Role) *grpc.ClientConn {
	bundle, err := credentials.Load(folder, role)
	must(c.t, err)
	connection, err := transport.Dial(c.servers, bundle)
	must(c.t, err)
	c.t.Cleanup(func() { _ = connection.Close() })
	return connection
}

// submitMalformed sends what plearnctl never would.
func (c *cluster) submitMalformed() {
	t := c.t
	encode := func(spoil func(*dataset.Dataset)) []byte {
		made, err := simulate.Generate(simulate.Design{Kind: simulate.AR2, Samples: 50, Variables: 6})
		must(t, err)
		spoil(made.Data)
		content, err := wire.EncodeDataset(made.Data)
		must(t, err)
		return content
	}
	good := encode(func(*dataset.Dataset) {})
	jobs := pb.NewJobServiceClient(c.dial(credentials.User))
	for name, bad := range map[string]struct {
		options string
		data    []byte
		blob    *pb.Blob
	}{
		"unknown option": {`{"fdrr": 0.1}`, good, nil},
		"bad option":     {`{"fdr": 2}`, good, nil},
		"not JSON":       {`fdr`, good, nil},
		"a path":         {`{}`, []byte(c.path("flat.csv")), nil},
		"cut short":      {`{}`, good[:len(good)/2], nil},
		"other hash":     {`{}`, good, &pb.Blob{Sha256: "00", Size: int64(len(good))}},
		"too long":       {`{}`, good, wire.Describe(good[:10])},
		"negative size":  {`{}`, good, &pb.Blob{Size: -1}},
		"vast size":      {`{}`, good, &pb.Blob{Size: math.MaxInt64}},
		"ragged":         {`{}`, encode(func(d *dataset.Dataset) { d.Variables[1].Values = d.Variables[1].Values[:7] }), nil},
		"unknown kind":   {`{}`, encode(func(d *dataset.Dataset) { d.Variables[1].Kind = "complex" }), nil},
		"no such level": {`{}`, encode(func(d *dataset.Dataset) {
			d.Variables[1].Kind, d.Variables[1].Levels, d.Variables[1].Values[0] = dataset.Categorical, []string{"a", "b"}, 9
		}), nil},
	} {
		if bad.blob == nil {
			bad.blob = wire.Describe(bad.data)
		}
		stream, err := jobs.Submit(t.Context(), grpc.WaitForReady(true))
		must(t, err)
		submission := &pb.Submission{Id: "bad", Study: &pb.Study{Options: []byte(bad.options)}, Data: bad.blob}
		_ = stream.Send(&pb.SubmitRequest{Part: &pb.SubmitRequest_Submission{Submission: submission}})
		_ = stream.Send(&pb.SubmitRequest{Part: &pb.SubmitRequest_Chunk{Chunk: bad.data}})
		if _, err := stream.CloseAndRecv(); status.Code(err) != codes.InvalidArgument || strings.Contains(err.Error(), "internal error") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestMalformedUploadsAreRefused(t *testing.T) {
	c, _ := oneMachine(t, "--max-data 20MB")
	encode := func(variables int) (outline []byte, parts [][]byte) {
		data := &dataset.Dataset{Samples: dataset.Numbered(2000), Variables: make([]dataset.Variable, variables)}
		values := append(make([]float32, 1999), 1)
		for v := range data.Variables {
			data.Variables[v] = dataset.Variable{Name: fmt.Sprint(v), Kind: dataset.Binary, Levels: []string{"no", "yes"}, Values: values}
		}
		data.Distinct = true
		encoded, err := wire.Encode(data)
		must(t, err)
		for _, pieces := range encoded.Blocks {
			parts = append(parts, bytes.Join(pieces, nil))
		}
		return bytes.Join(encoded.Head, nil), parts
	}
	outline, parts := encode(1500)
	whole, _ := encode(5)
	vast, _ := encode(3000)
	jobs := pb.NewJobServiceClient(c.dial(credentials.User))
	for name, bad := range map[string]struct {
		chunks [][]byte
		want   string
	}{
		"a whole dataset":      {[][]byte{whole}, "not a plearn outline"},
		"an outline cut short": {[][]byte{outline[:len(outline)/2]}, "outline is malformed"},
		"too much data":        {[][]byte{vast}, "--max-data"},
		"a block left out":     {[][]byte{outline}, "damaged"},
		"another block":        {[][]byte{outline, make([]byte, len(parts[0]))}, "damaged"},
		"too long a block":     {[][]byte{outline, append(bytes.Clone(parts[0]), 0)}, "damaged"},
	} {
		stream, err := jobs.Upload(t.Context(), grpc.WaitForReady(true))
		must(t, err)
		submission := &pb.Submission{Id: "bad", Study: &pb.Study{Options: []byte("{}")}, Data: wire.Describe(bad.chunks[0])}
		_ = stream.Send(&pb.UploadRequest{Part: &pb.UploadRequest_Submission{Submission: submission}})
		for _, chunk := range bad.chunks {
			_ = stream.Send(&pb.UploadRequest{Part: &pb.UploadRequest_Chunk{Chunk: chunk}})
		}
		for err = stream.CloseSend(); err == nil; {
			_, err = stream.Recv()
		}
		if status.Code(err) != codes.InvalidArgument || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	stream, err := jobs.Submit(t.Context())
	must(t, err)
	submission := &pb.Submission{Id: "bad", Study: &pb.Study{Options: []byte("{}")}, Data: wire.Describe(outline)}
	_ = stream.Send(&pb.SubmitRequest{Part: &pb.SubmitRequest_Submission{Submission: submission}})
	_ = stream.Send(&pb.SubmitRequest{Part: &pb.SubmitRequest_Chunk{Chunk: outline}})
	if _, err := stream.CloseAndRecv(); status.Code(err) != codes.InvalidArgument || !strings.Contains(err.Error(), "with its blocks") {
		t.Errorf("an outline alone: got %v", err)
	}
	if c.wantJobs(""); len(c.objects("")) != 1 {
		t.Errorf("the store holds %v", c.objects(""))
	}
}

// mockWorker joins as a worker, and leaves the rest to the test.
func (c *cluster) mockWorker(engine string) pb.TileService_WorkClient {
	etcd, err := registry.Connect(c.etcd, c.credentials, credentials.Worker)
	must(c.t, err)
	c.t.Cleanup(func() { _ = etcd.Close() })
	_, err = etcd.Register(c.t.Context(), credentials.DefaultName, "mock", time.Hour)
	must(c.t, err)
	stream, err := pb.NewTileServiceClient(c.dial(credentials.Worker)).Work(c.t.Context(), grpc.WaitForReady(true))
	must(c.t, err)
	must(c.t, stream.Send(&pb.WorkRequest{Part: &pb.WorkRequest_Hello{Hello: &pb.Hello{Instance: "mock", Engine: engine, Threads: 1}}}))
	return stream
}

func TestWorkerOfAnotherEngineIsRefused(t *testing.T) {
	c, _ := oneMachine(t, "")
	_, err := c.mockWorker("0-vax").Recv()
	if status.Code(err) != codes.FailedPrecondition || !strings.Contains(err.Error(), "0-vax") || !strings.Contains(err.Error(), wire.Engine()) {
		t.Errorf("got %v", err)
	}
	c.awaitWorkers(0)
}

func TestTileThatKeepsFailingFailsItsJob(t *testing.T) {
	c, _ := oneMachine(t, "")
	worker := c.mockWorker(wire.Engine())
	go func() {
		for order, err := worker.Recv(); err == nil; order, err = worker.Recv() {
			report := &pb.Report{Task: order.GetTask().GetId(), Failure: "the matrix is on fire"}
			if order.GetTask().GetJob() == "default/garbled" {
				report.Failure = ""
				_ = wire.Send(make([]byte, 5<<20), func(chunk []byte) error {
					return worker.Send(&pb.WorkRequest{Part: &pb.WorkRequest_Chunk{Chunk: chunk}})
				})
			}
			_ = worker.Send(&pb.WorkRequest{Part: &pb.WorkRequest_Report{Report: report}})
		}
	}()
	c.plearnctl("submit %s --out %s", small.inputs(t), c.path("r")).want(t, 1, "failed: tile", "stage factors", "the matrix is on fire")
	c.plearnctl("submit %s --out %s --id garbled", small.inputs(t), c.path("r")).want(t, 1, "its output cannot be read")

	// Beside a sound worker, the broken one fails no job.
	c.worker("")
	c.awaitWorkers(2)
	c.submit("next", layers)
	c.collect("next", layers)
}

func TestImpossibleOutputIsTriedElsewhere(t *testing.T) {
	c, _ := oneMachine(t, "")
	worker := c.mockWorker(wire.Engine())
	output, err := plearn.EncodeOutput([][]int32{{1 << 30}})
	must(t, err)
	go func() {
		for order, err := worker.Recv(); err == nil; order, err = worker.Recv() {
			_ = worker.Send(&pb.WorkRequest{Part: &pb.WorkRequest_Chunk{Chunk: output}})
			_ = worker.Send(&pb.WorkRequest{Part: &pb.WorkRequest_Report{Report: &pb.Report{Task: order.GetTask().GetId()}}})
		}
	}()
	c.plearnctl("submit %s --out %s", small.inputs(t), c.path("r")).want(t, 1, "failed 3 times", "an output that it cannot have computed")

	c.worker("")
	c.awaitWorkers(2)
	c.submit("next", layers)
	c.collect("next", layers)
	c.plearnctl("logs next").want(t, 0, "failed on default/mock: it gave an output that it cannot have computed")
}

func TestStragglerIsDuplicated(t *testing.T) {
	c, _ := oneMachine(t, "")
	worker := c.mockWorker(wire.Engine())
	c.submit("job", layers)
	first, err := worker.Recv()
	must(t, err)
	c.worker("")
	for order := first; order.GetWithdraw() != first.GetTask().GetId(); {
		order, err = worker.Recv()
		must(t, err)
	}
	must(t, worker.CloseSend())
	c.collect("job", layers)
}
