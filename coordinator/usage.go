package coordinator

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/plearn/plearn/internal/cluster/credentials"
	"github.com/plearn/plearn/internal/cluster/store"
	"github.com/plearn/plearn/internal/cluster/transport"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// objectName matches the objects of any cluster, and captures the cluster's id,
// the rest, and of that the job's storage. Other files in the store are not plearn's.
var objectName = regexp.MustCompile(`^plearn-([a-z2-7]{12})-(([^-]*).*)$`)

// survey is all that the store holds.
type survey struct {
	owners       map[string]*pb.Usage
	unreferenced map[string][]store.Object // by cluster, under their whole names
}

// surveyStore also finds the objects of other clusters, such as this one was
// before its etcd was lost.
func (l *leader) surveyStore(ctx context.Context) (survey, error) {
	found := survey{map[string]*pb.Usage{}, map[string][]store.Object{}}
	objects, err := l.wholeStore.List(ctx)
	if err != nil {
		return found, l.storeFailed(err)
	}
	// A leader that has been deposed would take its successor's jobs for litter.
	if l.term.Write() != nil {
		return found, errStepDown
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx.Err() != nil { // after a write to etcd that failed, the jobs in memory are in doubt
		return found, errStepDown
	}
	byStorage := map[string]*pb.Usage{}
	for _, j := range l.jobs {
		use := cmp.Or(found.owners[j.user()], &pb.Usage{Owner: j.user()})
		use.Jobs++
		found.owners[j.user()] = use
		for _, storage := range j.storages {
			byStorage[storage] = use
		}
	}
	for _, u := range l.unfinished {
		use := cmp.Or(found.owners[u.owner()], &pb.Usage{Owner: u.owner()})
		found.owners[u.owner()] = use
		for _, storage := range storagesOf(u.record) {
			byStorage[storage] = use
		}
	}
	for _, object := range objects {
		parts := objectName.FindStringSubmatch(object.Name)
		if parts == nil {
			continue
		}
		cluster, name, storage := parts[1], parts[2], parts[3]
		switch use := byStorage[storage]; {
		case cluster == l.id && use != nil:
			use.Objects, use.Bytes = use.Objects+1, use.Bytes+object.Size
		case cluster != l.id || name != markerObject && l.pinned[storage] == 0:
			found.unreferenced[cluster] = append(found.unreferenced[cluster], object)
		}
	}
	return found, nil
}

func usageOf(owner string, objects []store.Object) *pb.Usage {
	use := &pb.Usage{Owner: owner, Objects: int64(len(objects))}
	for _, object := range objects {
		use.Bytes += object.Size
	}
	return use
}

func (s jobService) Storage(ctx context.Context, _ *pb.StorageRequest) (*pb.StorageResponse, error) {
	found, err := s.surveyStore(ctx)
	if err != nil {
		return nil, err
	}
	answer := &pb.StorageResponse{Quota: s.Limits.UserStorage, Cluster: s.id}
	if caller := transport.Caller(ctx); caller.Role != credentials.Admin {
		answer.Owners = append(answer.Owners, cmp.Or(found.owners[caller.Name], &pb.Usage{Owner: caller.Name}))
		return answer, nil
	}
	for _, owner := range slices.Sorted(maps.Keys(found.owners)) {
		answer.Owners = append(answer.Owners, found.owners[owner])
	}
	for _, cluster := range slices.Sorted(maps.Keys(found.unreferenced)) {
		answer.Unreferenced = append(answer.Unreferenced, usageOf(cluster, found.unreferenced[cluster]))
	}
	return answer, nil
}

// Purge spares another cluster that may be alive, and share the store, unless it is named.
func (s adminService) Purge(ctx context.Context, request *pb.PurgeRequest) (*pb.PurgeResponse, error) {
	found, err := s.surveyStore(ctx)
	if err != nil {
		return nil, err
	}
	clusters := slices.Sorted(maps.Keys(found.unreferenced))
	if s.Store != "" {
		clusters = slices.DeleteFunc(clusters, func(cluster string) bool {
			return cluster != s.id && !slices.Contains(request.GetClusters(), cluster)
		})
	}
	if err := s.audit(deed{transport.Caller(ctx).String(), "purge", brief(strings.Join(clusters, ","))}); err != nil {
		return nil, err
	}
	answer := &pb.PurgeResponse{}
	for _, cluster := range clusters {
		for _, object := range found.unreferenced[cluster] {
			if err := s.wholeStore.Delete(ctx, object.Name); err != nil {
				return nil, s.storeFailed(err)
			}
			answer.Objects, answer.Bytes = answer.Objects+1, answer.Bytes+object.Size
		}
	}
	return answer, nil
}

// reportUnreferenced tells the operator, in the log each time that it changes.
func (l *leader) reportUnreferenced() {
	found, err := l.surveyStore(l.ctx)
	if err != nil {
		return
	}
	all := usageOf("", slices.Concat(slices.Collect(maps.Values(found.unreferenced))...))
	l.locked(func() {
		if all.Bytes != l.unreferenced && all.Bytes > 0 {
			l.Log.Warn("the store holds objects that no job refers to; an admin can see them with `plearnctl storage`, and remove them with --purge", "objects", all.Objects, "bytes", all.Bytes)
		}
		l.unreferenced = all.Bytes
	})
}
