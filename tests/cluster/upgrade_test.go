//go:build unix

package cluster

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"

	"github.com/plearn/plearn/internal/cluster/credentials"
	"github.com/plearn/plearn/pkg/result"
)

const released = "../testdata/released"

func (c *cluster) etcdAs(folder string, role credentials.Role) *clientv3.Client {
	bundle, err := credentials.LoadEtcd(folder, role)
	must(c.t, err)
	name := bundle.EtcdServerName()
	etcd, err := clientv3.New(clientv3.Config{
		Endpoints: []string{"https://" + c.etcd[0]}, TLS: bundle.ClientTLS(name), DialOptions: []grpc.DialOption{grpc.WithAuthority(name)}, Logger: zap.NewNop(),
	})
	must(c.t, err)
	c.t.Cleanup(func() { _ = etcd.Close() })
	return etcd
}

// restoreEtcd puts each file of a folder in the cluster's etcd, under its path.
func (c *cluster) restoreEtcd(keys fs.FS) {
	etcd := c.etcdAs(c.credentials, credentials.Coordinator)
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	must(c.t, fs.WalkDir(keys, ".", func(key string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		value, err := fs.ReadFile(keys, key)
		if err == nil {
			_, err = etcd.Put(ctx, "/"+key, string(value))
		}
		return err
	}))
}

func TestJobsOfTheReleasedCoordinatorSurvive(t *testing.T) {
	c := newCluster(t)
	c.outsideEtcd(1)
	c.restoreEtcd(os.DirFS(released + "/coordinator/etcd"))
	must(t, os.CopyFS(c.path("store"), os.DirFS(released+"/coordinator/store")))
	c.coordinator("--store " + c.path("store"))
	c.await("leading")

	// With no worker, this can only be the result that was stored.
	c.plearnctl("fetch finished --out %s", c.path("finished")).want(t, 0)
	c.plearnctl("logs finished").want(t, 0, "submitted by default", "succeeded")
	// The same run's folder is written anew, since later releases may add columns.
	same, source, err := result.Read(released + "/result")
	must(t, err)
	must(t, result.Write(t.Context(), c.path("same"), same, source))
	if !maps.Equal(tables(t, c.path("finished")), tables(t, c.path("same"))) {
		t.Error("the finished job's tables are not those that the released program wrote")
	}

	c.worker("")
	c.plearnctl("fetch unfinished --wait --out %s", c.path("unfinished")).want(t, 0)
	if local := once(t, "run "+released+"/data.csv --factors 2 --bootstrap 3"); !maps.Equal(tables(t, c.path("unfinished")), tables(t, local)) {
		t.Error("the unfinished job did not end as a local run does")
	}
}

// releasedCommit is built from the repository's history.
const releasedCommit = "b11992e"

func TestClusterOfTheReleasedProgramsUpgrades(t *testing.T) {
	c := newCluster(t)
	if exec.Command("git", "cat-file", "-e", releasedCommit).Run() != nil {
		t.Skip("this checkout lacks the released commit")
	}
	source, programs := c.path("source"), filepath.Join(scratch, "released")
	script := `mkdir "$1" && git -C ../.. archive "$3" | tar -xC "$1" && cd "$1" && go build -buildvcs=false -trimpath -ldflags='-s -w' -o "$2/" ./cmd/plearnd ./cmd/plearnctl`
	if output, err := exec.Command("sh", "-c", script, "sh", source, programs, releasedCommit).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	old := func(program, format string, values ...any) outcome {
		return execute(t, c.environment, "released/"+program, strings.Fields(fmt.Sprintf(format, values...))...)
	}
	server, ada := freeAddress(), "--credentials "+c.path("ada")
	coordinator, start := c.add("released coordinator", "released/plearnd")
	start(fmt.Sprintf("coordinator --data-dir %s --listen %s --etcd-listen %s --checkpoint-every 10ms", c.path("data"), server, c.etcd[0]) + logFlags)
	c.await("leading")
	worker, start := c.add("released worker", "released/plearnd")
	start("worker --threads 1 --etcd " + c.etcd[0] + logFlags)
	old("plearnd", "credentials user ada --data-dir %s --out %s", c.path("data"), c.path("ada")).want(t, 0)
	old("plearnctl", "submit %s --id finished --out %s --server %s %s", small.inputs(t), c.path("before"), server, ada).want(t, 0)
	worker.stop(syscall.SIGTERM)
	old("plearnctl", "submit %s --id unfinished --detach --server %s", layers.inputs(t), server).want(t, 0)
	c.smallBlocks()
	c.plearnctl("submit %s --detach --server %s", layers.inputs(t), server).want(t, 1, "older release", "upgrade the cluster")
	coordinator.stop(syscall.SIGTERM)

	c.coordinator("")
	root := c.issue("admin:root", "")
	c.wantJobs(root, "ada/finished", "default/unfinished")
	c.wantJobs("", "default/unfinished")
	c.plearnctl("fetch finished --out %s %s", c.path("after"), ada).want(t, 0)
	before, origin, err := result.Read(c.path("before"))
	must(t, err)
	must(t, result.Write(t.Context(), c.path("same"), before, origin))
	if !maps.Equal(tables(t, c.path("after")), tables(t, c.path("same"))) {
		t.Error("the finished job's tables are not those that the released program wrote")
	}
	c.plearnctl("fetch finished --out %s %s", c.path("admin's"), root).want(t, 0)
	if input := strings.TrimSpace(small.inputs(t)); len(holding(t, c.path("after"), input)) == 0 || len(holding(t, c.path("admin's"), input)) > 0 {
		t.Error("the input's path is not for the owner alone")
	}
	c.worker("")
	c.collect("unfinished", layers)
	old("plearnctl", "submit %s --id late --detach --server %s", layers.inputs(t), c.servers[0]).want(t, 0)
	c.collect("late", layers)
	c.plearnctl("delete late").want(t, 0)

	// A job's id is free again once it is deleted, wherever its record was.
	c.plearnctl("delete finished %s", ada).want(t, 0)
	c.leader().stop(syscall.SIGTERM)
	c.leader().start()
	c.wantJobs(root, "default/unfinished")
}
