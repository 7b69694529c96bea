package coordinator

import (
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/words"
	"github.com/plearn/plearn/internal/cluster/transport"
	"github.com/plearn/plearn/internal/cluster/wire"
	"github.com/plearn/plearn/pkg/plearn"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// shelf is what a run knows of its job's blocks: where each is stored, and who has it. It
// is also the driver's blocks.Store.
type shelf struct {
	run  *run
	ctx  context.Context
	data map[[sha256.Size]byte]*pb.StoredBlock

	mu     sync.Mutex
	known  map[blocks.Ref]*whereabouts
	signed map[[sha256.Size]byte]signature
	step   int
}

type whereabouts struct {
	holders  []string // the last few workers to compute or read it
	computed bool     // by a worker, in this run
	named    int      // the last step that needed it
}

// signature is a URL that many workers ask for.
type signature struct {
	made time.Time
	url  func() (string, error)
}

func newShelf(ctx context.Context, r *run) *shelf {
	s := &shelf{run: r, ctx: ctx, data: map[[sha256.Size]byte]*pb.StoredBlock{}, known: map[blocks.Ref]*whereabouts{}, signed: map[[sha256.Size]byte]signature{}}
	for _, block := range r.record.GetBlocks() {
		ref, _ := wire.RefOf(objectOf(block).blob)
		s.data[ref.Sum] = block
	}
	return s
}

// objectOf takes any block that is not of the data for one that was computed.
func (s *shelf) objectOf(sum [sha256.Size]byte) object {
	if block := s.data[sum]; block != nil {
		return objectOf(block)
	}
	return object{storage: s.run.record.GetStorage(), name: workObject(sum[:])}
}

// Get refuses, since the coordinator holds no data.
func (s *shelf) Get(blocks.Ref) ([]byte, error) {
	return nil, errors.New("the driver asked for a block of data, which only a tile may read")
}

func (s *shelf) Put(ref blocks.Ref, content []byte) error {
	return s.run.persist(s.ctx, func() error { return s.run.objects.Write(s.ctx, workObject(ref.Sum[:]), content) })
}

// at needs s.mu.
func (s *shelf) at(ref blocks.Ref) *whereabouts {
	if s.known[ref] == nil {
		s.known[ref] = new(whereabouts)
	}
	s.known[ref].named = s.step
	return s.known[ref]
}

// note records that a worker has some blocks.
func (s *shelf) note(worker string, refs ...blocks.Ref) {
	const remembered = 3
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, ref := range refs {
		if w := s.at(ref); !slices.Contains(w.holders, worker) {
			w.holders = append(w.holders[max(len(w.holders)-remembered+1, 0):], worker)
		}
	}
}

// plan returns the blocks that each tile of a new stage needs. It deletes those that have gone
// unused for so long that only an earlier resample can have needed them. Were one needed
// after all, it would be computed again.
func (s *shelf) plan(job *plearn.Job, stage plearn.Stage, tiles []int) (needs map[int][]blocks.Ref) {
	const unusedSteps = 400
	needs, shared := map[int][]blocks.Ref{}, stage.Reads(job)
	for _, tile := range tiles {
		for _, need := range stage.Needs(job, tile) {
			needs[tile], shared = append(needs[tile], need.Ref), append(shared, need)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.step++
	for _, need := range shared {
		s.at(need.Ref)
	}
	var unused []string
	maps.DeleteFunc(s.known, func(ref blocks.Ref, w *whereabouts) bool {
		if w.computed && s.step-w.named > unusedSteps {
			unused = append(unused, workObject(ref.Sum[:]))
		}
		return s.step-w.named > unusedSteps
	})
	maps.DeleteFunc(s.signed, func(_ [sha256.Size]byte, old signature) bool { return time.Since(old.made) > time.Minute })
	s.run.leader.tasks.Go(func() {
		for _, name := range unused {
			_ = s.run.objects.Delete(s.ctx, name) // else the job's end sweeps it
		}
	})
	return needs
}

// holdersOf lists, for each tile, the workers that have its first block.
func (s *shelf) holdersOf(tiles []int, needs map[int][]blocks.Ref) (holders [][]string) {
	if len(needs) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	holders = make([][]string, len(tiles))
	for i, tile := range tiles {
		if own := needs[tile]; own != nil {
			holders[i] = slices.Clone(s.at(own[0]).holders)
		}
	}
	return holders
}

// url signs a block's address at most twice a minute, since some clouds take a request for that.
func (s *shelf) url(sum [sha256.Size]byte) func() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.signed[sum].made) > 25*time.Second {
		o := s.objectOf(sum)
		s.signed[sum] = signature{time.Now(), sync.OnceValues(func() (string, error) { return s.run.leader.objectsOf(o.storage).URL(s.ctx, o.name) })}
	}
	return s.signed[sum].url
}

// runOf returns nil unless the job is running.
func (l *leader) runOf(name string) (r *run) {
	l.locked(func() {
		if j := l.jobs[name]; j != nil && !j.final() {
			r = j.run
		}
	})
	return r
}

func (s tileService) Locate(_ context.Context, request *pb.LocateRequest) (*pb.LocateResponse, error) {
	r, sums := s.runOf(request.GetJob()), request.GetSha256()
	if r == nil {
		return nil, errNotNeeded
	}
	if len(sums) > wire.MostLocated || slices.ContainsFunc(sums, func(sum []byte) bool { return len(sum) != sha256.Size }) {
		return nil, malformed("name up to %d blocks, each by its SHA-256", wire.MostLocated)
	}
	urls, signers := make([]string, len(sums)), min(requestsAtOnce, len(sums))
	var signing errgroup.Group
	for signer := range signers {
		signing.Go(func() (err error) {
			for i := signer; i < len(sums) && err == nil; i += signers {
				urls[i], err = r.blocks.url([sha256.Size]byte(sums[i]))()
			}
			return err
		})
	}
	if signing.Wait() != nil {
		urls = nil
	}
	return &pb.LocateResponse{Urls: urls}, nil
}

func (s tileService) Write(stream pb.TileService_WriteServer) error {
	ctx := stream.Context()
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	deposit := first.GetDeposit()
	r := s.runOf(deposit.GetJob())
	if r == nil {
		return errNotNeeded
	}
	ref, ok := wire.RefOf(deposit.GetBlock())
	if !ok || ref.Size <= 0 || ref.Size > blocks.Largest {
		return malformed("a block has a SHA-256, and up to %s", words.Bytes(blocks.Largest))
	}
	name, answer := workObject(ref.Sum[:]), &pb.WriteResponse{}
	if deposit.GetWantUrl() {
		answer.Url, _ = r.objects.PutURL(ctx, name) // or else the worker sends the block here
	} else if err := r.receiveBlock(ctx, name, deposit.GetBlock(), stream.Recv); err != nil {
		return err
	}
	r.blocks.note(transport.Caller(ctx).Name+"/"+deposit.GetInstance(), ref)
	r.blocks.mu.Lock()
	r.blocks.at(ref).computed = true
	r.blocks.mu.Unlock()
	return stream.SendAndClose(answer)
}

func (r *run) receiveBlock(ctx context.Context, name string, blob *pb.Blob, receive func() (*pb.WriteRequest, error)) error {
	l := r.leader
	leave, err := l.deposits.take(ctx)
	if err != nil {
		return err
	}
	defer leave()
	content, err := wire.Receive(blob, promptly(receive))
	if err != nil {
		return damaged(err)
	}
	l.metrics.deposited.Add(float64(len(content)))
	if err = r.objects.WriteReplaceable(ctx, name, content); err != nil {
		err = l.storeFailed(err)
	}
	if ctx.Err() == nil {
		r.setStoreTrouble(err)
	}
	if l.runOf(r.job.name) != r { // its last sweep may have passed
		l.tasks.Go(func() { _ = l.sweep(r.record.GetStorage()) })
	}
	return err
}
