package worker

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"

	"github.com/plearn/plearn/internal/wire"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

const content = "patient data"

// signingCoordinator answers with a URL if it may, and else with the content.
type signingCoordinator struct {
	pb.TileServiceClient
	url     string
	relayed bool
}

func (c *signingCoordinator) Read(_ context.Context, request *pb.ReadRequest, _ ...grpc.CallOption) (pb.TileService_ReadClient, error) {
	if c.relayed = !request.GetAcceptUrl(); c.relayed {
		return &oneAnswer{answer: &pb.ReadResponse{Part: &pb.ReadResponse_Chunk{Chunk: []byte(content)}}}, nil
	}
	return &oneAnswer{answer: &pb.ReadResponse{Part: &pb.ReadResponse_Url{Url: c.url}}}, nil
}

type oneAnswer struct {
	grpc.ClientStream
	answer *pb.ReadResponse
}

func (s *oneAnswer) Recv() (answer *pb.ReadResponse, err error) {
	if answer, s.answer = s.answer, nil; answer == nil {
		err = io.EOF
	}
	return answer, err
}

func TestSignedURLIsUsedIfItWorks(t *testing.T) {
	for name, store := range map[string]http.HandlerFunc{
		"sound":    func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, content) },
		"altering": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, strings.ToUpper(content)) },
		"refusing": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"dropping": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		server := httptest.NewServer(store)
		coordinator := &signingCoordinator{url: server.URL + "/data?signature=secret"}
		var log strings.Builder
		w := &worker{Config: Config{Log: slog.New(slog.NewTextHandler(&log, nil))}, metrics: newMetrics(prometheus.NewRegistry(), nil)}
		got, err := (&session{worker: w, ctx: t.Context(), tiles: coordinator}).fetch(&pb.Task{}, wire.Describe([]byte(content)))
		server.Close()
		if err != nil || string(got) != content || coordinator.relayed == (name == "sound") || strings.Contains(log.String(), "secret") {
			t.Errorf("a %s store gave %q and %v, relayed %v, and the log %q", name, got, err, coordinator.relayed, log.String())
		}
	}
}
