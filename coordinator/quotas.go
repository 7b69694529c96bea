package coordinator

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plearn/plearn/internal/base/words"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// Limits bounds what a coordinator takes on.
type Limits struct {
	Running int   // jobs at once
	Queued  int   // jobs that have not ended
	Kept    int   // jobs in all
	Data    int64 // bytes of one job's dataset
	Memory  int64 // bytes that the running jobs are expected to need together

	// The same for each user. UserMemory may be 0, for no bound but Memory.
	UserQueued, UserKept    int
	UserMemory, UserStorage int64
}

func (l Limits) userMemory() int64 { return cmp.Or(l.UserMemory, l.Memory) }

// places is a semaphore, which serves its callers in order.
type places chan struct{}

func (p places) take(ctx context.Context) (leave func(), err error) {
	select {
	case p <- struct{}{}:
		return func() { <-p }, nil
	case <-ctx.Done():
		return nil, errStepDown
	}
}

// The coordinator holds uploadsAtOnce blobs in memory, each a block or a whole dataset, so a long
// upload takes turns with the others. A user who stalls theirs leaves places to others.
const uploadsAtOnce, uploadsPerUser = 4, 2

func (l *leader) uploadsOf(user string) places {
	own, _ := l.userUploads.LoadOrStore(user, make(places, uploadsPerUser))
	return own.(places)
}

// longestSilence is how long a sender that holds a place may take over one chunk.
const longestSilence = 2 * time.Minute

// promptly gives up on a sender that has stalled. The call must then end, which frees the receiver.
func promptly[M any](receive func() (M, error)) func() (M, error) {
	return func() (none M, _ error) {
		var message M
		received := make(chan error, 1)
		go func() {
			var err error
			message, err = receive()
			received <- err
		}()
		select {
		case err := <-received:
			return message, err
		case <-time.After(longestSilence):
			return none, status.Errorf(codes.Unavailable, "nothing arrived for %s", longestSilence)
		}
	}
}

// storedBy returns the bytes of an owner's jobs and of the uploads that count, and a way to find
// what a record adds to those. A block counts once, however many have it. It needs mu.
func (l *leader) storedBy(owner string, counts func(*upload) bool) (stored int64, added func(*pb.Record) int64) {
	counted := map[string]bool{}
	added = func(record *pb.Record) (bytes int64) {
		for _, object := range lastingObjects(record) {
			if key := object.key(); !counted[key] {
				counted[key], bytes = true, bytes+object.blob.GetSize()
			}
		}
		return bytes
	}
	for _, j := range l.jobs {
		if j.user() == owner {
			stored += added(j.record)
		}
	}
	for _, u := range l.unfinished {
		if u.owner() == owner && counts(u) {
			stored += added(&pb.Record{Blocks: u.record.GetBlocks()})
		}
	}
	return stored, added
}

// checkRoom refuses a new job that its owner, or the cluster, has no room for. It needs mu.
func (l *leader) checkRoom(draft *pb.Record) error {
	var unfinished, ownUnfinished, ownKept int
	for _, j := range l.jobs {
		own := j.user() == draft.GetJob().GetUser()
		if !j.final() {
			unfinished++
		}
		if own && !j.final() {
			ownUnfinished++
		}
		if own {
			ownKept++
		}
	}
	full := func(format string, values ...any) error {
		return status.Errorf(codes.ResourceExhausted, format, values...)
	}
	// An upload that has broken gives way to new ones.
	stored, added := l.storedBy(draft.GetJob().GetUser(), func(u *upload) bool { return u.calls > 0 })
	switch limits, needed := l.Limits, added(draft); {
	case ownUnfinished >= limits.UserQueued:
		return full("your queue is full, with %d unfinished jobs (the coordinator's --user-max-queued); submit again when one has ended", ownUnfinished)
	case ownKept >= limits.UserKept:
		return full("the cluster keeps %d jobs of yours, and can keep no more (the coordinator's --user-max-kept); delete some", ownKept)
	case stored+needed > limits.UserStorage:
		return full("your jobs store %s and this one needs %s, of the %s that one user may have (the coordinator's --user-max-storage); delete some, or keep fewer variables",
			words.Bytes(stored), words.Bytes(needed), words.Bytes(limits.UserStorage))
	case unfinished >= limits.Queued:
		return full("the queue is full (the coordinator's --max-queued); submit again later")
	case len(l.jobs) >= limits.Kept:
		return full("the cluster can keep no more jobs (the coordinator's --max-kept); delete some")
	}
	return nil
}
