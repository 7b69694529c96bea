package coordinator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/plearn/plearn/internal/cluster/credentials"
	"github.com/plearn/plearn/internal/cluster/registry"
	"github.com/plearn/plearn/internal/cluster/transport"
	"github.com/plearn/plearn/internal/cluster/wire"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// Backup stops nothing. Jobs do not depend on each other, so it is enough that
// each is saved as it was at one moment.
func (s adminService) Backup(_ *pb.BackupRequest, stream pb.AdminService_BackupServer) error {
	ctx := stream.Context()
	if err := s.audit(deed{by: transport.Caller(ctx).String(), action: "backup"}); err != nil {
		return err
	}
	send := func(item *pb.BackupItem) error { return stream.Send(&pb.BackupResponse{Item: item}) }
	// The revocations come first, to be in force before any job is restored.
	err := sendTable(s.term, registry.Revocations, func(revocation *pb.Revocation) error {
		return send(&pb.BackupItem{Part: &pb.BackupItem_Revocation{Revocation: revocation}})
	})
	if err != nil {
		return err
	}
	err = sendTable(s.term, registry.Audit, func(entry *pb.AuditEntry) error {
		return send(&pb.BackupItem{Part: &pb.BackupItem_Audit{Audit: entry}})
	})
	var names []string
	s.locked(func() { names = slices.Sorted(maps.Keys(s.jobs)) })
	for i := 0; i < len(names) && err == nil; i++ {
		err = s.backUp(ctx, names[i], send)
	}
	return err
}

// backUp sends a job, unless it has been deleted meanwhile.
func (l *leader) backUp(ctx context.Context, name string, send func(*pb.BackupItem) error) error {
	var record *pb.Record
	l.locked(func() {
		if j := l.jobs[name]; j != nil {
			record = proto.CloneOf(j.record)
			l.pin(record)
		}
	})
	if record == nil {
		return nil
	}
	defer l.unpin(record)
	// The objects are read twice, since they may be too large to hold until all are known to be sound.
	objects := lastingObjects(record)
	for _, object := range objects {
		if _, err := l.read(ctx, object); errors.Is(err, errLost) {
			return send(&pb.BackupItem{Part: &pb.BackupItem_Lost{Lost: fmt.Sprintf("job %s: %v", name, err)}})
		} else if err != nil {
			return l.storeFailed(err)
		}
	}
	err := send(&pb.BackupItem{Part: &pb.BackupItem_Record{Record: record}})
	for i := 0; i < len(objects) && err == nil; i++ {
		content, failed := l.read(ctx, objects[i])
		if failed != nil {
			return l.storeFailed(failed)
		}
		err = wire.Send(content, func(chunk []byte) error { return send(&pb.BackupItem{Part: &pb.BackupItem_Chunk{Chunk: chunk}}) })
	}
	return err
}

// Restore replaces nothing, and holds no job to the quotas.
func (s adminService) Restore(stream pb.AdminService_RestoreServer) error {
	ctx, answer := stream.Context(), &pb.RestoreResponse{}
	by := transport.Caller(ctx).String()
	var entries []registry.Change
	for {
		request, err := stream.Recv()
		item := request.GetItem()
		if len(entries) == registry.MostChanges || len(entries) > 0 && item.GetAudit() == nil {
			if s.term.Write(entries...) != nil {
				return errStepDown
			}
			entries = nil
		}
		switch revocation := item.GetRevocation(); {
		case errors.Is(err, io.EOF):
			return stream.SendAndClose(answer)
		case item.GetAudit() != nil:
			entries = append(entries, auditChange(item.GetAudit()))
		case revocation != nil:
			holder := revocation.GetHolder()
			if s.checkRevocable(ctx, holder) == nil && !slices.Contains(s.gate.Revoked(), credentials.ParseIdentity(holder)) {
				err = s.changeRevoked(deed{by, "revoke", holder}, put(registry.Revocations, holder, revocation))
			}
		case item.GetRecord() != nil:
			var added bool
			if added, err = s.restore(ctx, item.GetRecord(), stream.Recv); added {
				answer.Restored++
			} else {
				answer.Present++
			}
		}
		if err != nil {
			return err
		}
	}
}

// restore adds a job, and reads its objects, unless its owner has one of that id.
func (l *leader) restore(ctx context.Context, record *pb.Record, receive func() (*pb.RestoreRequest, error)) (added bool, err error) {
	name := record.GetJob().Name()
	if err := checkFormat(record); err != nil {
		return false, malformed("%v", err)
	}
	owner := credentials.Identity{Role: credentials.User, Name: record.GetJob().GetUser()}
	if !validID.MatchString(record.GetJob().GetId()) || owner.Check() != nil {
		return false, malformed("the backup holds a job that cannot be named %q", brief(name))
	}
	present := func() (present bool) {
		l.locked(func() { present = l.jobs[name] != nil })
		return present
	}
	if present() {
		return false, nil
	}
	record.Format, record.Storage = recordFormat, storageName(l.term.Number())
	for _, block := range record.GetBlocks() {
		block.Storage = record.GetStorage()
	}
	l.locked(func() { l.pin(record) })
	defer l.unpin(record)
	for _, object := range lastingObjects(record) {
		var content []byte
		for int64(len(content)) < object.blob.GetSize() {
			request, err := receive()
			if err != nil && !errors.Is(err, io.EOF) {
				return false, err
			}
			if len(request.GetItem().GetChunk()) == 0 {
				break
			}
			content = append(content, request.GetItem().GetChunk()...)
		}
		if err := wire.Verify(content, object.blob); err != nil {
			return false, malformed("the backup of job %s is damaged: %v", name, err)
		}
		if err := l.objectsOf(record.GetStorage()).Write(ctx, object.name, content); err != nil {
			return false, l.storeFailed(err)
		}
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	if present() {
		return false, nil
	}
	j := newJob(record)
	l.note(j, "restored from a backup")
	return true, l.add(j, deed{transport.Caller(ctx).String(), "restore", name})
}
