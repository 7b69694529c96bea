package worker

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/internal/cluster/wire"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// store is one job's blocks.Store. It goes to the cluster's store itself where that signs
// URLs, and else through whichever coordinator leads.
type store struct {
	worker *worker
	job    string
	alone  atomic.Bool // as the latest task said

	locating sync.Mutex // spares calls for the same addresses
	mu       sync.Mutex
	expected []blocks.Ref // whose addresses are asked for together
	urls     map[blocks.Ref]string
	located  time.Time
	// While URLs are not offered, or fail, they are tried only now and then.
	readsFailed, writesFailed time.Time
	early                     map[blocks.Ref][]byte // parts of the data that tiles in hand will read
}

const (
	urlsLast   = 25 * time.Second
	urlsRetry  = time.Minute
	getsAtOnce = 4
)

func newStore(w *worker, job string) *store {
	return &store{worker: w, job: job, urls: map[blocks.Ref]string{}, early: map[blocks.Ref][]byte{}}
}

func (s *store) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// expect tells which blocks are about to be read, in order.
func (s *store) expect(needs []blocks.Need) {
	if len(needs) > getsAtOnce {
		s.locked(func() {
			s.expected = s.expected[:0]
			for _, need := range needs {
				s.expected = append(s.expected, need.Ref)
			}
		})
	}
}

// fetchAll leaves any failure for the tile to meet. Parts of the data are not kept, so
// it holds only the first few of those, until done is called.
func (s *store) fetchAll(needs []blocks.Need) (done func()) {
	var early []blocks.Ref
	fetching, ctx := errgroup.WithContext(context.Background())
	fetching.SetLimit(getsAtOnce)
	for i := 0; i < len(needs) && ctx.Err() == nil; i++ {
		need := needs[i]
		if need.Fetch == nil && len(early) == 2 {
			continue
		} else if need.Fetch == nil {
			early = append(early, need.Ref)
			need.Fetch = func() {
				if content, err := s.Get(need.Ref); err == nil {
					s.locked(func() { s.early[need.Ref] = content })
				}
			}
		}
		fetching.Go(func() (err error) {
			defer parallel.Recover(&err)
			defer pages.Hold()()
			need.Fetch()
			return nil
		})
	}
	_ = fetching.Wait()
	return func() {
		s.locked(func() {
			maps.DeleteFunc(s.early, func(ref blocks.Ref, _ []byte) bool { return slices.Contains(early, ref) })
		})
	}
}

func (s *store) Get(ref blocks.Ref) (content []byte, err error) {
	s.locked(func() {
		content = s.early[ref]
		delete(s.early, ref)
	})
	if content != nil {
		return content, nil
	}
	session, blob := s.worker.session.Load(), wire.BlobOf(ref)
	var direct error
	if address := s.locate(session, ref); address != "" {
		if content, direct = download(session.ctx, address, blob); direct == nil {
			session.metrics.fetched.WithLabelValues("store").Add(float64(len(content)))
			return content, nil
		}
	}
	err = session.persist(func() (err error) {
		content, err = session.read(&pb.ReadRequest{Job: s.job, Sha256: blob.GetSha256(), Block: true}, blob)
		return err
	})
	if status.Code(err) == codes.DataLoss || errors.Is(err, wire.ErrDamaged) {
		session.Log.Warn("a block is lost from the store", "job", s.job, "block", blob.GetSha256())
		return nil, blocks.ErrLost
	}
	if direct != nil && err == nil {
		session.Log.Warn("cannot read from the store, so reading from the coordinator", "cause", direct)
		s.locked(func() { s.readsFailed = time.Now() })
	}
	return content, cutOff(err)
}

// cutOff tells a request that broke off, perhaps in the middle of work that tiles share, from a tile that was withdrawn.
func cutOff(err error) error {
	if errors.Is(err, errUnwanted) || errors.Is(err, context.Canceled) {
		return errors.New("the coordinator stopped serving the job's blocks")
	}
	return err
}

// locate returns a block's address, or "". It also asks for those of the blocks that are expected next.
func (s *store) locate(session *session, ref blocks.Ref) (address string) {
	s.locating.Lock()
	defer s.locating.Unlock()
	var wanted []blocks.Ref
	s.locked(func() {
		if time.Since(s.located) > urlsLast {
			clear(s.urls)
			s.located = time.Now()
		}
		if time.Since(s.readsFailed) < urlsRetry {
			return
		}
		if address, wanted = s.urls[ref], []blocks.Ref{ref}; slices.Contains(s.expected, ref) {
			next := s.expected[max(slices.Index(s.expected, ref)-getsAtOnce, 0):]
			wanted = slices.Clone(next[:min(len(next), wire.MostLocated)])
		}
	})
	if address != "" || wanted == nil {
		return address
	}
	request := &pb.LocateRequest{Job: s.job}
	for _, other := range wanted {
		request.Sha256 = append(request.Sha256, other.Sum[:])
	}
	answer, err := session.tiles.Locate(session.ctx, request)
	s.locked(func() {
		for i, url := range answer.GetUrls()[:min(len(answer.GetUrls()), len(wanted))] {
			s.urls[wanted[i]] = url
		}
		if address = s.urls[ref]; address == "" && err == nil {
			s.readsFailed = time.Now()
		}
	})
	return address
}

func (s *store) Alone() bool { return s.alone.Load() }

func (s *store) Put(ref blocks.Ref, content []byte) error {
	session, direct := s.worker.session.Load(), false
	deposit := &pb.Deposit{Job: s.job, Block: wire.BlobOf(ref), Instance: session.instance}
	if s.locked(func() { direct = time.Since(s.writesFailed) > urlsRetry }); direct {
		deposit.WantUrl = true
		address, err := session.write(deposit, nil)
		if err != nil {
			return err
		}
		if address != "" {
			if err = upload(session.ctx, address, content); err == nil {
				return nil
			}
			session.Log.Warn("cannot write to the store, so writing through the coordinator", "cause", err)
		}
		s.locked(func() { s.writesFailed = time.Now() })
	}
	deposit.WantUrl = false
	_, err := session.write(deposit, content)
	return err
}

func (s *session) write(deposit *pb.Deposit, content []byte) (address string, err error) {
	err = s.persist(func() error {
		ctx, cancel := context.WithCancel(s.ctx)
		defer cancel()
		stream, err := s.tiles.Write(ctx)
		if err != nil {
			return err
		}
		if stream.Send(&pb.WriteRequest{Part: &pb.WriteRequest_Deposit{Deposit: deposit}}) == nil {
			// The answer gives the cause of any failure.
			_ = wire.Send(content, func(chunk []byte) error {
				return stream.Send(&pb.WriteRequest{Part: &pb.WriteRequest_Chunk{Chunk: chunk}})
			})
		}
		answer, err := stream.CloseAndRecv()
		address = answer.GetUrl()
		return err
	})
	return address, cutOff(err)
}
