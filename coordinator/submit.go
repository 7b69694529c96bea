package coordinator

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/internal/base/words"
	"github.com/plearn/plearn/internal/cluster/credentials"
	"github.com/plearn/plearn/internal/cluster/transport"
	"github.com/plearn/plearn/internal/cluster/wire"
	"github.com/plearn/plearn/pkg/plearn"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// maxStudy leaves room for a Study in one message, beside the rest of an Outcome.
const maxStudy = 3 << 20

var validID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

func malformed(format string, values ...any) error {
	return status.Errorf(codes.InvalidArgument, format, values...)
}

// Submit refuses what it can before the upload. It stores the data, and only
// then writes the record that makes the job exist.
func (s jobService) Submit(stream pb.JobService_SubmitServer) error {
	ctx := stream.Context()
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	record, study, err := s.draft(first.GetSubmission(), transport.Caller(ctx))
	if err != nil {
		return err
	}
	view, err := s.existing(record)
	if err == nil && view == nil {
		view, err = s.accept(ctx, record, study, stream.Recv)
	}
	if err != nil {
		return err
	}
	return stream.SendAndClose(&pb.SubmitResponse{Job: view})
}

// draft checks a submission, and begins its record.
func (l *leader) draft(submission *pb.Submission, caller credentials.Holder) (*pb.Record, *pb.Study, error) {
	switch bytes := submission.GetData().GetSize(); {
	case !validID.MatchString(submission.GetId()):
		return nil, nil, malformed("%q cannot be a job's id: use up to 63 letters, digits and . _ -, starting with a letter or digit", brief(submission.GetId()))
	case bytes <= 0:
		return nil, nil, malformed("the job has no data")
	case l.checkWhole(bytes) != nil:
		return nil, nil, l.checkWhole(bytes)
	case proto.Size(submission.GetStudy()) > maxStudy:
		return nil, nil, malformed("the options and the description of the inputs take more than %s", words.Bytes(maxStudy))
	}
	options, err := wire.DecodeOptions(submission.GetStudy().GetOptions())
	if err != nil {
		return nil, nil, malformed("%v", err)
	}
	groups, err := sharedWith(caller, submission.GetGroups())
	if err != nil {
		return nil, nil, err
	}
	// Stored in full, the options do not change with a later release's defaults.
	resolved, err := json.Marshal(options)
	if err != nil {
		return nil, nil, err
	}
	return &pb.Record{
		Format: recordFormat, Storage: storageName(l.term.Number()),
		Job:  &pb.Job{Id: submission.GetId(), User: caller.Name, Groups: groups, State: pb.State_STATE_QUEUED, Method: options.Method},
		Data: submission.GetData(), OptionsSha256: wire.Describe(resolved).GetSha256(),
	}, &pb.Study{Options: resolved, Provenance: submission.GetStudy().GetProvenance(), SharedProvenance: submission.GetStudy().GetSharedProvenance()}, nil
}

func (l *leader) tooLarge(bytes int64) error {
	return malformed("the data takes %s, and this cluster accepts %s (the coordinator's --max-data)", words.Bytes(bytes), words.Bytes(l.Limits.Data))
}

// checkWhole bounds what is sent in one piece, of which the coordinator holds several copies.
func (l *leader) checkWhole(bytes int64) error {
	switch most := min(4<<30, l.Limits.Memory/4); {
	case bytes > l.Limits.Data:
		return l.tooLarge(bytes)
	case bytes > most:
		return malformed("the data comes as %s in one piece, and this cluster takes %s (4 GiB, or a quarter of the coordinator's --max-memory); the plearnctl of its release sends large data in blocks",
			words.Bytes(bytes), words.Bytes(most))
	}
	return nil
}

// existing returns the job that an earlier try made. If there is none, it
// checks that there is room for one.
func (l *leader) existing(draft *pb.Record) (*pb.Job, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch j := l.jobs[draft.GetJob().Name()]; {
	case j == nil:
		return nil, l.checkRoom(draft)
	case !proto.Equal(j.record.GetData(), draft.GetData()) || j.record.GetOptionsSha256() != draft.GetOptionsSha256():
		return nil, status.Errorf(codes.AlreadyExists, "job %s exists, with other data or options; choose another id, or delete it", j.id)
	case !slices.Equal(j.record.GetJob().GetGroups(), draft.GetJob().GetGroups()):
		return nil, status.Errorf(codes.AlreadyExists, "job %s exists, with another --share; choose another id, or delete it", j.id)
	default:
		return l.describe(j), nil
	}
}

// accept receives a new job's data, and queues it.
func (l *leader) accept(ctx context.Context, record *pb.Record, study *pb.Study, receive func() (*pb.SubmitRequest, error)) (*pb.Job, error) {
	for _, among := range []places{l.uploadsOf(record.GetJob().GetUser()), l.uploads} {
		leave, err := among.take(ctx)
		if err != nil {
			return nil, err
		}
		defer leave()
	}
	data, err := wire.Receive(record.GetData(), promptly(receive))
	if err != nil {
		return nil, damaged(err)
	}
	if wire.IsOutline(data) {
		return nil, malformed("an outline must come with its blocks, by Upload")
	}
	if err := l.checkWhole(wire.UnpackedSize(data)); err != nil {
		return nil, err
	}
	prepared, err := l.prepare(record, data, study)
	if err != nil {
		return nil, err
	}
	return l.storeAndCreate(ctx, record, data, study, prepared)
}

func damaged(err error) error {
	if errors.Is(err, wire.ErrDamaged) {
		return malformed("the upload is damaged: %v", err)
	}
	return err
}

// prepare has the engine check a job, and completes its record. It returns nil for a job
// of blocks, which its run must open on its own store.
func (l *leader) prepare(record *pb.Record, data []byte, study *pb.Study) (_ *plearn.Job, err error) {
	defer parallel.Recover(&err) // an estimate may rehearse the method
	prepared, shape, err := wire.DecodeJob(data, study.GetOptions(), nil)
	if err != nil {
		return nil, malformed("%s", brief(err.Error()))
	}
	record.Job.Samples, record.Job.Variables = int32(shape.Samples), int32(shape.Variables)
	if demand := prepared.Demand(); wire.IsOutline(data) {
		record.Memory, record.TileMemory, record.Room, prepared = demand.Memory, demand.TileMemory, demand.Room, nil
	} else {
		record.Memory, record.TileMemory = prepared.Memory(1), prepared.Memory(2)-prepared.Memory(1)
	}
	allowed, flag := l.Limits.Memory, "--max-memory"
	if l.Limits.userMemory() < allowed {
		allowed, flag = l.Limits.userMemory(), "--user-max-memory"
	}
	if record.Memory > allowed {
		return nil, malformed("the job needs about %s of memory, and this cluster allows %s (the coordinator's %s)", words.Bytes(record.Memory), words.Bytes(allowed), flag)
	}
	return prepared, nil
}

// storeAndCreate writes a job's own objects, and then its record.
func (l *leader) storeAndCreate(ctx context.Context, record *pb.Record, data []byte, study *pb.Study, prepared *plearn.Job) (*pb.Job, error) {
	encodedStudy, err := proto.Marshal(study)
	if err != nil {
		return nil, err
	}
	record.Study = wire.Describe(encodedStudy)
	l.locked(func() { l.pin(record) })
	defer l.unpin(record)
	objects := l.objectsOf(record.GetStorage())
	if err := errors.Join(objects.Write(ctx, dataObject, data), objects.Write(ctx, studyObject, encodedStudy)); err != nil {
		return nil, l.storeFailed(err)
	}
	return l.create(record, prepared, transport.Caller(ctx))
}

// create makes the job of a record whose objects are stored.
func (l *leader) create(record *pb.Record, prepared *plearn.Job, by credentials.Holder) (*pb.Job, error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	if view, err := l.existing(record); view != nil || err != nil {
		return view, err
	}
	record.Job.Submitted = timestamppb.Now()
	j := newJob(record)
	j.prepared = prepared
	l.note(j, "submitted by %s: %d samples, %d variables", j.user(), record.Job.Samples, record.Job.Variables)
	if err := l.add(j, deed{by.String(), "submit", j.name}, l.spendUpload(record)...); err != nil {
		return nil, err
	}
	return l.view(j), nil
}
