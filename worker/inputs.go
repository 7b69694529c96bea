package worker

import (
	"context"
	"errors"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plearn/plearn/internal/cluster/retry"
	"github.com/plearn/plearn/internal/cluster/wire"
	"github.com/plearn/plearn/pkg/plearn"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// errUnwanted means that a task's stage closed while its inputs were on the way.
var errUnwanted = errors.New("the task has been withdrawn")

// heldJob is a job on this worker.
type heldJob struct {
	*plearn.Job
	size  int64  // of its data, if those came whole
	store *store // or else where its blocks are
	// stages is the worker's cache. A job of blocks has its own, so that no stage keeps the blocks after it.
	stages *cache
}

// openStage is a stage that is ready to run.
type openStage struct {
	plearn.Stage
	job *heldJob
	run plearn.TileFunc
}

// open returns a task's stage. Loading outlasts the task's withdrawal, or a slow
// worker whose tiles others keep finishing would never catch up. Sizes are estimates:
// of data that came whole, the engine keeps about two copies for a job, and two more for an open stage.
func (s *session) open(task *pb.Task) (*openStage, func(), error) {
	jobs, jobKey, size := s.cache, task.GetData().GetSha256()+"/"+task.GetOptions().GetSha256(), 2*task.GetData().GetSize()
	if task.GetRoom() > 0 { // and its blocks are stored with this very job
		jobs, jobKey, size = s.shelves, task.GetJob()+"/"+jobKey, task.GetRoom()
	}
	job, releaseJob, err := cached(s.ctx, jobs, jobKey, size, func() (*heldJob, error) { return s.load(task, jobKey) })
	if err != nil {
		return nil, nil, err
	}
	job.store.alone.Store(task.GetAlone())
	prefix := task.GetJob() + "/" + jobKey + "/"
	stage, releaseStage, err := cached(s.ctx, job.stages, prefix+task.GetStage().GetSha256(), 2*(job.size+task.GetStage().GetSize()), func() (*openStage, error) {
		job.stages.drop(func(e *entry) bool { return strings.HasPrefix(e.key, prefix) }) // a job never goes back to an earlier stage
		content, err := s.fetch(task, task.GetStage())
		if err != nil {
			return nil, err
		}
		stage, err := plearn.DecodeStage(content)
		if err != nil {
			return nil, err
		}
		if shared := stage.Reads(job.Job); shared != nil {
			job.store.expect(shared)
			go job.store.fetchAll(shared)
		}
		return &openStage{stage, job, stage.Open(job.Job)}, nil
	})
	if err != nil {
		releaseJob()
		return nil, nil, err
	}
	return stage, func() { releaseStage(); releaseJob() }, nil
}

func (s *session) load(task *pb.Task, key string) (*heldJob, error) {
	options, err := s.fetch(task, task.GetOptions())
	if err != nil {
		return nil, err
	}
	content, err := s.fetch(task, task.GetData())
	if err != nil {
		return nil, err
	}
	job := &heldJob{store: newStore(s.worker, task.GetJob()), stages: newCache(0)}
	if task.GetRoom() == 0 {
		job.size, job.stages = wire.UnpackedSize(content), s.cache
		s.cache.resize(key, 2*job.size)
	}
	job.Job, _, err = wire.DecodeJob(content, options, job.store)
	return job, err
}

// forget drops all that is held of a job of blocks.
func (w *worker) forget(job string) { w.shelves.evict(job + "/") }

// fetchFor fetches a tile's own blocks. Call done once the tile has ended.
func (stage *openStage) fetchFor(tile int) (done func()) {
	needs := stage.Needs(stage.job.Job, tile)
	stage.job.store.expect(needs)
	return stage.job.store.fetchAll(needs)
}

// fetch gets a blob from the store if it is given a URL that works, and else from the coordinator.
func (s *session) fetch(task *pb.Task, blob *pb.Blob) (content []byte, err error) {
	request := &pb.ReadRequest{Job: task.GetJob(), Sha256: blob.GetSha256(), AcceptUrl: true}
	err = s.persist(func() (err error) { content, err = s.read(request, blob); return err })
	return content, err
}

// persist repeats a call for as long as the store fails.
func (s *session) persist(call func() error) error {
	for range retry.Tries(s.ctx) {
		switch err := call(); status.Code(err) {
		case codes.NotFound:
			return errUnwanted
		case codes.Unavailable:
		default:
			return err
		}
	}
	return s.ctx.Err()
}

func (s *session) read(request *pb.ReadRequest, blob *pb.Blob) ([]byte, error) {
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	stream, err := s.tiles.Read(ctx, request)
	if err != nil {
		return nil, err
	}
	var address string
	content, err := wire.Receive(blob, func() (*pb.ReadResponse, error) {
		part, err := stream.Recv()
		address += part.GetUrl()
		return part, err
	})
	if address == "" || !request.GetAcceptUrl() {
		s.metrics.fetched.WithLabelValues("coordinator").Add(float64(len(content)))
		return content, err
	}
	if content, err = download(ctx, address, blob); err == nil {
		s.metrics.fetched.WithLabelValues("store").Add(float64(len(content)))
		return content, nil
	}
	s.Log.Warn("cannot read from the store, so reading from the coordinator", "cause", err)
	request.AcceptUrl = false
	return s.read(request, blob)
}
