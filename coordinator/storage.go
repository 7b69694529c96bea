package coordinator

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/cluster/store"
	"github.com/plearn/plearn/internal/cluster/wire"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// A job's objects are named by its storage, a dash, and one of these, a
// result's name, a stage's, a block's, a checkpoint's or an attempt's. No name is ever written with
// other content, so a deposed leader can add litter but change nothing.
const (
	dataObject  = "data"
	studyObject = "study"
)

func resultObject(result *pb.Blob) string { return fmt.Sprintf("result-%.16s", result.GetSha256()) }

func inputsObject(inputs *pb.Blob) string { return "stage-" + inputs.GetSha256()[:16] }

// A block of the data may belong to several jobs, so its storage is that of the upload that sent it.
func blockObject(sum []byte) string { return fmt.Sprintf("block-%x", sum) }

// workObject names a block that a job's tiles have computed.
func workObject(sum []byte) string { return fmt.Sprintf("work-%x", sum) }

var errLost = blocks.ErrLost

// requestsAtOnce bounds those that one piece of work makes of the store.
const requestsAtOnce = 16

func randomName() string { return strings.ToLower(rand.Text()[:12]) }

// storageName names a new job's objects, and tells in which term they began.
func storageName(term int64) string { return fmt.Sprintf("%d.%s", term, randomName()) }

func (l *leader) objectsOf(storage string) *store.Store { return l.store.Within(storage + "-") }

// read returns an object. Its error is errLost if trying again will not help.
func (l *leader) read(ctx context.Context, o object) ([]byte, error) {
	content, err := l.objectsOf(o.storage).Read(ctx, o.name, o.blob.GetSize())
	if err != nil {
		return nil, l.diagnose(ctx, o.name, err)
	}
	if err := wire.Verify(content, o.blob); err != nil {
		return nil, fmt.Errorf("its %s is %w: %w", o.name, errLost, err)
	}
	return content, nil
}

// diagnose tells a lost object from a store that is away as a whole, as an
// unmounted folder is.
func (l *leader) diagnose(ctx context.Context, name string, err error) error {
	if store.Missing(err) {
		if _, away := l.store.Read(ctx, markerObject, 0); away == nil {
			return fmt.Errorf("its %s is %w", name, errLost)
		}
	}
	return err
}

func (l *leader) readStudy(ctx context.Context, record *pb.Record) (*pb.Study, error) {
	content, err := l.read(ctx, object{record.GetStorage(), studyObject, record.GetStudy()})
	if err != nil {
		return nil, err
	}
	study := &pb.Study{}
	return study, proto.Unmarshal(content, study)
}

// storeFailed counts a failure, and returns the error to answer a call with.
func (l *leader) storeFailed(err error) error {
	l.metrics.storeErrors.Inc()
	l.Log.Warn("the store is failing", "cause", err)
	return status.Errorf(codes.Unavailable, "the store is failing: %s", brief(err.Error()))
}

// sweep deletes the objects that no job needs: those of some storages, or all for
// an empty one. The periodic sweep makes up for one that fails.
func (l *leader) sweep(storages ...string) (err error) {
	for i := 0; i < len(storages) && err == nil; i++ {
		err = l.sweepOne(storages[i])
	}
	return err
}

func (l *leader) sweepOne(storage string) error {
	objects, err := l.store.Within(storage).List(l.ctx)
	var litter []string
	l.locked(func() {
		// After a write to etcd that failed, the jobs in memory are in doubt.
		if err = errors.Join(err, l.ctx.Err()); err == nil {
			litter = l.litter(l.term.Number(), storage, objects)
		}
	})
	deleting, ctx := errgroup.WithContext(l.ctx)
	deleting.SetLimit(requestsAtOnce)
	for _, name := range litter {
		deleting.Go(func() error { return l.store.Delete(ctx, name) })
	}
	err = cmp.Or(err, deleting.Wait())
	if err != nil && l.ctx.Err() == nil {
		return l.storeFailed(err)
	}
	return err
}

// litter picks from objects listed below a prefix. It needs mu.
func (l *leader) litter(thisTerm int64, prefix string, objects []store.Object) (names []string) {
	owners, held := map[string]*job{}, map[string]bool{}
	for block := range l.heldBlocks(func(string) bool { return true }) {
		if strings.HasPrefix(block.GetStorage(), prefix) {
			held[objectOf(block).key()] = true
		}
	}
	for _, j := range l.jobs {
		if strings.HasPrefix(j.record.GetStorage(), prefix) {
			owners[j.record.GetStorage()] = j
		}
	}
	for _, object := range objects {
		name := prefix + object.Name
		storage, kind, _ := strings.Cut(name, "-")
		stem, _, _ := strings.Cut(kind, ".") // a folder adds an ending to an object that is being written
		number, _, _ := strings.Cut(storage, ".")
		term, err := strconv.ParseInt(number, 10, 64)
		// A later term's objects are not this leader's to judge: it has been
		// deposed, and does not know it yet.
		if err != nil || term > thisTerm || l.pinned[storage] > 0 || held[storage+"-"+stem] {
			continue
		}
		if owner := owners[storage]; owner == nil || !owner.needs(kind) {
			names = append(names, name)
		}
	}
	return names
}

// pin keeps a record's objects from being swept. It needs mu.
func (l *leader) pin(record *pb.Record) {
	for _, storage := range storagesOf(record) {
		l.pinned[storage]++
	}
}

// unpin lets them be swept again, and sweeps them if their job has gone or ended meanwhile.
func (l *leader) unpin(record *pb.Record) {
	storages, unchanged := storagesOf(record), false
	l.locked(func() {
		for _, storage := range storages {
			if l.pinned[storage]--; l.pinned[storage] == 0 {
				delete(l.pinned, storage)
			}
		}
		j := l.jobs[record.GetJob().Name()]
		unchanged = j != nil && j.record.GetStorage() == record.GetStorage() && j.final() == (record.GetJob().GetEnded() != nil)
	})
	if !unchanged || record.GetBlocks() != nil { // or another job that had blocks there may have ended
		l.tasks.Go(func() { _ = l.sweep(storages...) })
	}
}

// storagesOf returns a record's own, and then those of its blocks.
func storagesOf(record *pb.Record) []string {
	storages := []string{record.GetStorage()}
	for _, block := range record.GetBlocks() {
		if !slices.Contains(storages, block.GetStorage()) {
			storages = append(storages, block.GetStorage())
		}
	}
	return storages
}

// needs reports whether a job still needs an object of its own storage.
func (j *job) needs(name string) bool {
	return !j.final() || slices.ContainsFunc(lastingObjects(j.record), func(o object) bool { return o.name == name })
}

// object is one in the store, and what it should hold.
type object struct {
	storage, name string
	blob          *pb.Blob
}

// key is its whole name in the cluster's part of the store.
func (o object) key() string { return o.storage + "-" + o.name }

func objectOf(block *pb.StoredBlock) object {
	return object{block.GetStorage(), blockObject(block.GetSha256()), &pb.Blob{Sha256: hex.EncodeToString(block.GetSha256()), Size: block.GetSize()}}
}

func dataOf(record *pb.Record) object {
	return object{record.GetStorage(), dataObject, record.GetData()}
}

func resultOf(record *pb.Record) object {
	return object{record.GetStorage(), resultObject(record.GetResult()), record.GetResult()}
}

// lastingObjects lists those of a job's objects that cannot be computed again. A
// job that has ended keeps no patient data.
func lastingObjects(record *pb.Record) []object {
	switch study := (object{record.GetStorage(), studyObject, record.GetStudy()}); {
	case record.GetJob().GetEnded() == nil:
		objects := []object{study, dataOf(record)}
		for _, block := range record.GetBlocks() {
			objects = append(objects, objectOf(block))
		}
		return objects
	case record.GetResult() != nil:
		return []object{study, resultOf(record)}
	}
	return nil
}
