package coordinator

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/plearn/plearn/pkg/plearn"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

const (
	recordFormat = 1
	// With these, a record stays far below etcd's 1.5 MiB.
	maxEvents  = 200
	maxMessage = 400
)

var (
	errUnreadable = errors.New("etcd holds a job that this release cannot read")
	// errStepDown is the answer to a call that the end of the term cut short.
	errStepDown = status.Error(codes.Unavailable, "the coordinator has stopped leading")
)

// job is a job as the leader holds it.
type job struct {
	id string
	// record is as in etcd, but for newer events. Its state is queued until
	// the job ends, since a new leader queues the running jobs again.
	record        *pb.Record
	unsavedEvents bool
	ended         chan struct{}
	prepared      *plearn.Job // from its submission, if it starts at once
	run           *run        // nil unless it is in leader.running
}

func newJob(record *pb.Record) *job {
	j := &job{id: record.GetJob().GetId(), record: record, ended: make(chan struct{})}
	if j.final() {
		close(j.ended)
	}
	return j
}

func (j *job) user() string { return j.record.GetJob().GetUser() }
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
	records, err := l.term.Jobs()
	if err != nil {
		return err
	}
	for _, content := range records {
		record := &pb.Record{}
		if err := proto.Unmarshal(content, record); err != nil {
			return fmt.Errorf("%w: %w", errUnreadable, err)
		}
		if record.GetFormat() != recordFormat {
			return fmt.Errorf("%w: %s has format %d, from a later release", errUnreadable, record.GetJob().GetId(), record.GetFormat())
		}
		j := newJob(record)
		l.jobs[j.id] = j
		if !j.final() {
			l.queue = append(l.queue, j)
			l.note(j, "taken over by the coordinator at %s", l.Advertise)
		}
	}
	slices.SortFunc(l.queue, func(a, b *job) int { return bySubmission(a.record.GetJob(), b.record.GetJob()) })
	return nil
}

// save writes a record to etcd. It needs l.writing.
func (l *leader) save(record *pb.Record) error {
	content, err := proto.Marshal(record)
	if err != nil {
		return err
	}
	if l.term.PutJob(record.GetJob().GetId(), content) != nil {
		return errStepDown
	}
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
		_ = l.save(record) // a failure ends the term
	}
}

// end puts a job in a final state, unless it is in one. Nobody sees that state
// before etcd has it.
func (l *leader) end(j *job, state pb.State, reason string, result *pb.Blob) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	var record *pb.Record
	l.locked(func() { record = proto.CloneOf(j.record) })
	if record.GetJob().GetEnded() != nil {
		return nil
	}
	record.Job.State, record.Job.Reason, record.Job.Ended = state, brief(reason), timestamppb.Now()
	if result != nil {
		record.Result, record.Engine = result, engine
	}
	addEvent(record, strings.TrimSuffix(state.Word()+": "+reason, ": "))
	if err := l.save(record); err != nil {
		return err
	}
	l.Log.Info("job ended", "job", j.id, "state", state.Word(), "reason", reason)
	l.locked(func() {
		j.record, l.queue = record, without(l.queue, j)
		close(j.ended)
		if j.run != nil {
			j.run.stop()
		}
	})
	return nil
}

// note adds to a job's log, and to the coordinator's. It needs mu.
func (l *leader) note(j *job, format string, values ...any) {
	message := fmt.Sprintf(format, values...)
	l.Log.Info(message, "job", j.id)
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
		view.Reason = fmt.Sprintf("number %d in the queue, behind %d running", slices.Index(l.queue, j)+1, len(l.running))
	default:
		view.State, view.Progress, view.Reason = j.state(), j.run.progress, j.run.storeTrouble
	}
	if l.scheduler.Threads() == 0 {
		view.Reason = "no workers are connected: start one with `plearnd worker`"
	}
	return view
}

// find returns a job, or the error to answer with.
func (l *leader) find(id string) (*job, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if j := l.jobs[id]; j != nil {
		return j, nil
	}
	return nil, status.Errorf(codes.NotFound, "there is no job %q; `plearnctl list` shows the jobs", brief(id))
}
