package coordinator

import (
	"cmp"
	"context"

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

// An upload holds a few blocks in memory. A user who stalls theirs leaves places to others.
const uploadsAtOnce, uploadsPerUser = 4, 2

// beginUpload waits for a place among the uploads.
func (l *leader) beginUpload(ctx context.Context, user string) (end func(), err error) {
	stored, _ := l.userUploads.LoadOrStore(user, make(chan struct{}, uploadsPerUser))
	own := stored.(chan struct{})
	select {
	case own <- struct{}{}:
	case <-ctx.Done():
		return nil, errStepDown
	}
	select {
	case l.uploads <- struct{}{}:
		return func() { <-l.uploads; <-own }, nil
	case <-ctx.Done():
		<-own
		return nil, errStepDown
	}
}

// checkRoom refuses a new job that its owner, or the cluster, has no room for. It needs mu.
func (l *leader) checkRoom(draft *pb.Record) error {
	var unfinished, ownUnfinished, ownKept int
	// A block counts once, however many jobs have it.
	counted := map[string]bool{}
	storedBytes := func(record *pb.Record) (bytes int64) {
		for _, object := range lastingObjects(record) {
			if !counted[object.key()] {
				counted[object.key()], bytes = true, bytes+object.blob.GetSize()
			}
		}
		return bytes
	}
	var stored int64
	for _, j := range l.jobs {
		own := j.user() == draft.GetJob().GetUser()
		if !j.final() {
			unfinished++
		}
		if own && !j.final() {
			ownUnfinished++
		}
		if own {
			ownKept, stored = ownKept+1, stored+storedBytes(j.record)
		}
	}
	full := func(format string, values ...any) error {
		return status.Errorf(codes.ResourceExhausted, format, values...)
	}
	switch limits, needed := l.Limits, storedBytes(draft); {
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
