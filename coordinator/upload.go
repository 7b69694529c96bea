package coordinator

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/words"
	"github.com/plearn/plearn/internal/cluster/registry"
	"github.com/plearn/plearn/internal/cluster/transport"
	"github.com/plearn/plearn/internal/cluster/wire"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// uploadsKept is how long the blocks of an upload that broke wait for it to be resumed.
const uploadsKept = time.Hour

// maxOutline bounds what the coordinator holds throughout an upload, which is mostly the covariates.
const maxOutline = 256 << 20

// upload is a study whose blocks are arriving, or were. It is in etcd, so that it can be
// resumed under another leader, and so that only a leader in office can give up its blocks.
type upload struct {
	// record has the owner, the outline's name and the blocks. Its storage is that of the new ones.
	record *pb.Record
	calls  int // under way
	used   time.Time
	// spent is set once a job has its blocks. It has then left etcd, and goes when its calls end.
	spent bool
}

func (u *upload) owner() string { return u.record.GetJob().GetUser() }

func (l *leader) loadUploads() error {
	records, err := readTable[pb.Record](l.term, registry.Uploads)
	for _, record := range records {
		l.unfinished[record.GetStorage()] = &upload{record: record, used: time.Now()}
	}
	return err
}

// Upload refuses what it can before any block is sent.
func (s jobService) Upload(stream pb.JobService_UploadServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	record, study, err := s.draft(first.GetSubmission(), transport.Caller(stream.Context()))
	if err != nil {
		return err
	}
	view, err := s.existing(record)
	if err == nil && view == nil {
		view, err = s.acceptBlocks(record, study, stream)
	}
	if err != nil {
		return err
	}
	return stream.Send(&pb.UploadResponse{Part: &pb.UploadResponse_Job{Job: view}})
}

func (l *leader) acceptBlocks(record *pb.Record, study *pb.Study, stream pb.JobService_UploadServer) (*pb.Job, error) {
	if record.GetData().GetSize() > maxOutline {
		return nil, malformed("the samples and their covariates take more than %s: adjust for fewer", words.Bytes(maxOutline))
	}
	leave, err := l.uploadsOf(record.GetJob().GetUser()).take(stream.Context())
	if err != nil {
		return nil, err
	}
	defer leave()
	data, err := wire.ReceiveNext(record.GetData(), promptly(stream.Recv))
	if err != nil {
		return nil, damaged(err)
	}
	outline, err := wire.DecodeOutline(data)
	if err != nil {
		return nil, malformed("%s", brief(err.Error()))
	}
	if outline.Size() > l.Limits.Data {
		return nil, l.tooLarge(outline.Size())
	}
	if _, err := l.prepare(record, data, study); err != nil {
		return nil, err
	}
	u, err := l.resume(record, outline)
	if err != nil {
		return nil, err
	}
	defer func() {
		l.locked(func() { u.calls, u.used = u.calls-1, time.Now() })
		l.forgetUploads()
	}()
	l.forgetUploads() // which may have to make room for this one
	if err := l.receiveBlocks(record, stream); err != nil {
		return nil, err
	}
	return l.storeAndCreate(stream.Context(), record, data, study, nil)
}

// heldBlocks lists those of some owners' unfinished jobs and uploads. It needs mu.
func (l *leader) heldBlocks(ownedBy func(owner string) bool) iter.Seq[*pb.StoredBlock] {
	var held [][]*pb.StoredBlock
	for _, j := range l.jobs {
		if j.record.GetBlocks() != nil && ownedBy(j.user()) {
			held = append(held, j.record.GetBlocks())
		}
	}
	for _, u := range l.unfinished {
		if ownedBy(u.owner()) {
			held = append(held, u.record.GetBlocks())
		}
	}
	return slices.Values(slices.Concat(held...))
}

// resume returns the owner's upload of this outline, which it begins if there is none, and
// gives the record its blocks. Those that the owner holds already stay where they are.
func (l *leader) resume(record *pb.Record, outline *wire.Outline) (u *upload, err error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	known := false
	l.locked(func() {
		u = l.uploadFor(record)
		if known = u != nil; !known {
			u = l.newUpload(record, outline)
		}
		record.Blocks = u.record.GetBlocks()
		if err = l.checkRoom(record); err == nil {
			u.calls, u.used, l.unfinished[u.record.GetStorage()] = u.calls+1, time.Now(), u
		}
	})
	if err == nil && !known {
		err = l.write(deed{}, put(registry.Uploads, u.record.GetStorage(), u.record))
	}
	return u, err
}

// uploadFor returns the one that a job's owner has begun of its outline, or nil. It needs mu.
func (l *leader) uploadFor(job *pb.Record) *upload {
	for _, u := range l.unfinished {
		if !u.spent && u.owner() == job.GetJob().GetUser() && proto.Equal(u.record.GetData(), job.GetData()) {
			return u
		}
	}
	return nil
}

// spendUpload returns the change that ends a new job's upload as the job is written, so that
// no death of a leader leaves the upload to keep the blocks after the job. It needs l.writing.
func (l *leader) spendUpload(job *pb.Record) (changes []registry.Change) {
	l.locked(func() {
		if u := l.uploadFor(job); u != nil {
			u.spent, changes = true, append(changes, registry.Uploads.Delete(u.record.GetStorage()))
		}
	})
	return changes
}

// newUpload needs mu.
func (l *leader) newUpload(job *pb.Record, outline *wire.Outline) *upload {
	owner, storages := job.GetJob().GetUser(), map[blocks.Ref]string{}
	record := &pb.Record{Format: recordFormat, Job: &pb.Job{User: owner}, Storage: storageName(l.term.Number()), Data: job.GetData()}
	for block := range l.heldBlocks(func(other string) bool { return other == owner }) {
		ref, _ := wire.RefOf(objectOf(block).blob)
		storages[ref] = block.GetStorage()
	}
	for _, ref := range outline.Blocks {
		record.Blocks = append(record.Blocks, &pb.StoredBlock{Sha256: ref.Sum[:], Size: ref.Size, Storage: cmp.Or(storages[ref], record.GetStorage())})
	}
	return &upload{record: record}
}

// worthKeeping reports whether an upload is under way or may be resumed. It must be one of its
// owner's latest, and within their quota. It needs mu.
func (l *leader) worthKeeping(u *upload) bool {
	if u.calls > 0 {
		return true
	}
	newer := 0
	stored, _ := l.storedBy(u.owner(), func(other *upload) bool {
		if other.used.After(u.used) && !other.spent {
			newer++
		}
		return other.calls > 0 || !other.used.Before(u.used)
	})
	return !u.spent && time.Since(u.used) < uploadsKept && newer < uploadsPerUser && stored <= l.Limits.UserStorage
}

// forgetUploads gives up those that are not worth keeping, and the blocks that nothing else holds.
func (l *leader) forgetUploads() {
	l.writing.Lock()
	defer l.writing.Unlock()
	var unwanted []*upload
	l.locked(func() { unwanted = slices.DeleteFunc(slices.Collect(maps.Values(l.unfinished)), l.worthKeeping) })
	for _, u := range unwanted {
		if !u.spent && l.write(deed{}, registry.Uploads.Delete(u.record.GetStorage())) != nil {
			return // and the term has ended
		}
		l.locked(func() { delete(l.unfinished, u.record.GetStorage()) })
		l.tasks.Go(func() { _ = l.sweep(storagesOf(u.record)...) })
	}
}

// receiveBlocks asks for those that the store lacks, and stores each while the next arrives.
func (l *leader) receiveBlocks(record *pb.Record, stream pb.JobService_UploadServer) error {
	ctx, sizes, wanted := stream.Context(), map[string]int64{}, &pb.Wanted{}
	for _, storage := range storagesOf(record)[1:] {
		objects, err := l.objectsOf(storage).List(ctx)
		if err != nil {
			return l.storeFailed(err)
		}
		for _, o := range objects {
			sizes[object{storage: storage, name: o.Name}.key()] = o.Size
		}
	}
	for i, block := range record.GetBlocks() {
		if sizes[objectOf(block).key()] != block.GetSize() {
			wanted.Blocks = append(wanted.Blocks, int32(i))
		}
	}
	err := stream.Send(&pb.UploadResponse{Part: &pb.UploadResponse_Wanted{Wanted: wanted}})
	// What has arrived is stored even if the call breaks.
	writing, sound := errgroup.WithContext(l.ctx)
	for i := 0; i < len(wanted.Blocks) && err == nil && sound.Err() == nil; i++ {
		err = l.receiveBlock(objectOf(record.GetBlocks()[wanted.Blocks[i]]), stream, writing)
	}
	if failed := writing.Wait(); failed != nil {
		return l.storeFailed(failed)
	}
	return damaged(err)
}

// receiveBlock holds one of the places of uploads until the block is stored.
func (l *leader) receiveBlock(block object, stream pb.JobService_UploadServer, writing *errgroup.Group) error {
	leave, err := l.uploads.take(stream.Context())
	if err != nil {
		return err
	}
	content, err := wire.ReceiveNext(block.blob, promptly(stream.Recv))
	if err != nil {
		leave()
		return err
	}
	l.metrics.uploaded.Add(float64(len(content)))
	writing.Go(func() error {
		defer leave()
		return l.objectsOf(block.storage).Write(l.ctx, block.name, content)
	})
	return nil
}
