package coordinator

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/plearn/plearn/coordinator/admission"
	"github.com/plearn/plearn/internal/cluster/registry"
	"github.com/plearn/plearn/pkg/plearn"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

const (
	recordFormat = 3
	// With these, a record stays far below etcd's 1.5 MiB.
	maxEvents  = 200
	maxMessage = 400
)

var (
	errUnreadable = errors.New("etcd holds a record that this release cannot read")
	// errStepDown is the answer to a call that the end of the term cut short.
	errStepDown = status.Error(codes.Unavailable, "the coordinator has stopped leading")
)

// job is a job as the leader holds it.
type job struct {
	id, name string // the name is OWNER/ID
	// record is as in etcd, but for newer events. Its state is queued until
	// the job ends, since a new leader queues the running jobs again.
	record        *pb.Record
	unsavedEvents bool
	storages      []string // of all its objects, those of its blocks among them
	ended         chan struct{}
	prepared      *plearn.Job // from its submission, if it starts at once
	run           *run        // nil unless it is in leader.running

	claim        admission.Job
	paused       bool      // at some time in this term
	waitingSince time.Time // for other users' jobs
	turnEnds     time.Time
}

func newJob(record *pb.Record) *job {
	j := &job{id: record.GetJob().GetId(), name: record.GetJob().Name(), record: record, storages: storagesOf(record), ended: make(chan struct{})}
	j.claim = admission.Job{Name: j.name, User: record.GetJob().GetUser(), Memory: record.GetMemory(), Room: record.GetRoom()}
	if j.final() {
		close(j.ended)
	}
	return j
}

func (j *job) user() string { return j.claim.User }
func (j *job) final() bool  { return j.record.GetJob().GetEnded() != nil }

func (j *job) state() pb.State {
	if j.run != nil && !j.final() {
		return pb.State_STATE_RUNNING
	}
	return j.record.GetJob().GetState()
}

func bySubmission(a, b *pb.Job) int {
	return a.GetSubmitted().AsTime().Compare(b.GetSubmitted().AsTime())
}

// load reads the jobs from etcd.
func (l *leader) load() error {
	records, err := readTable[pb.Record](l.term, registry.Jobs)
	if err != nil {
		return err
	}
	for _, record := range records {
		if err := checkFormat(record); err != nil {
			return fmt.Errorf("%w: %w", errUnreadable, err)
		}
		j := newJob(record)
		l.jobs[j.name] = j
		if !j.final() {
			l.enqueue(j)
			l.note(j, "taken over by the coordinator at %s", l.Advertise)
		}
	}
	return l.loadUploads()
}

func checkFormat(record *pb.Record) error {
	if format := record.GetFormat(); format < 1 || format > recordFormat {
		return fmt.Errorf("job %s has format %d, and this release reads up to format %d: use a newer plearnd", brief(record.GetJob().Name()), format, recordFormat)
	}
	return nil
}

// keyOf returns where etcd holds a record. A record of format 1 stays as and where it is.
func keyOf(record *pb.Record) string {
	if record.GetFormat() == 1 {
		return record.GetJob().GetId()
	}
	return record.GetJob().Name()
}

// save writes a record to etcd. It needs l.writing.
func (l *leader) save(record *pb.Record, done deed, also ...registry.Change) error {
	return l.write(done, append(also, put(registry.Jobs, keyOf(record), record))...)
}

// add makes a job exist, and starts it if there is room. It needs l.writing.
func (l *leader) add(j *job, done deed, also ...registry.Change) error {
	if err := l.save(j.record, done, also...); err != nil {
		return err
	}
	l.locked(func() {
		if l.jobs[j.name] = j; !j.final() {
			l.enqueue(j)
		}
		l.admit()
		j.prepared = nil
	})
	return nil
}

// saveEvents writes a job's record if its log has grown.
func (l *leader) saveEvents(j *job) {
	l.writing.Lock()
	defer l.writing.Unlock()
	var record *pb.Record
	l.locked(func() {
		if j.unsavedEvents && !j.final() {
			record, j.unsavedEvents = proto.CloneOf(j.record), false
		}
	})
	if record != nil {
		_ = l.save(record, deed{}) // a failure ends the term
	}
}

// end puts a job in a final state, unless it is in one. Nobody sees that state
// before etcd has it.
func (l *leader) end(j *job, state pb.State, reason string, result *pb.Blob, done deed) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	var record *pb.Record
	l.locked(func() { record = proto.CloneOf(j.record) })
	if record.GetJob().GetEnded() != nil {
		return nil
	}
	record.Job.State, record.Job.Reason, record.Job.Ended = state, brief(reason), timestamppb.Now()
	if record.Blocks = nil; result != nil {
		record.Result, record.Engine = result, engine
	}
	addEvent(record, strings.TrimSuffix(state.Word()+": "+reason, ": "))
	if err := l.save(record, done); err != nil {
		return err
	}
	l.Log.Info("job ended", "job", j.id, "owner", j.user(), "state", state.Word(), "reason", reason)
	l.locked(func() {
		j.record, l.queue = record, without(l.queue, j)
		close(j.ended)
		if j.run != nil {
			j.claim.Leaving = true
			j.run.stop()
		}
	})
	return nil
}

// note adds to a job's log, and to the coordinator's. It needs mu.
func (l *leader) note(j *job, format string, values ...any) {
	message := fmt.Sprintf(format, values...)
	l.Log.Info(message, "job", j.id, "owner", j.user())
	if !j.final() {
		addEvent(j.record, message)
		j.unsavedEvents = true
	}
}

func addEvent(record *pb.Record, message string) {
	now := time.Now()
	if n := len(record.Events); n > 0 {
		if last := record.Events[n-1].GetTime().AsTime(); !now.After(last) {
			now = last.Add(time.Microsecond)
		}
	}
	kept := record.Events[max(0, len(record.Events)-maxEvents+1):]
	record.Events = append(kept, &pb.Event{Time: timestamppb.New(now), Message: brief(message)})
}

// brief keeps the start of a message's first line.
func brief(message string) string {
	line, _, _ := strings.Cut(message, "\n")
	return strings.ToValidUTF8(line[:min(len(line), maxMessage)], "")
}

// describe returns a job as users see it. It needs mu.
func (l *leader) describe(j *job) *pb.Job {
	view := proto.CloneOf(j.record.GetJob())
	switch {
	case j.final():
		return view
	case j.run == nil:
		view.Reason = l.whyQueued(j)
	default:
		view.State, view.Progress, view.Reason = j.state(), j.run.progress, j.run.storeTrouble
	}
	if l.scheduler.Threads() == 0 && j.claim.Wait != admission.ForQuota {
		view.Reason = "no workers are connected: start one with `plearnd worker`"
	}
	return view
}

// remove forgets a job that has ended, and frees its storage.
func (l *leader) remove(j *job, by string) error {
	var stopping *run
	l.locked(func() { stopping = j.run })
	if stopping != nil {
		<-stopping.returned // it may be writing to the store
	}
	if err := l.forget(j, by); err != nil {
		return err
	}
	if err := l.sweep(j.storages...); err != nil {
		if l.ctx.Err() != nil {
			return errStepDown
		}
		return status.Errorf(codes.Aborted, "job %s is deleted, but the store is failing; its files will be removed when the store is back", j.id)
	}
	return nil
}

func (l *leader) forget(j *job, by string) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	var current *job
	if l.locked(func() { current = l.jobs[j.name] }); current != j {
		return nil // another call has deleted it
	}
	if err := l.write(deed{by, "delete", j.name}, registry.Jobs.Delete(keyOf(j.record))); err != nil {
		return err
	}
	l.locked(func() { delete(l.jobs, j.name) })
	return nil
}
