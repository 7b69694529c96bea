//go:build unix

package cluster

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// cluster is a test's daemons, which end with the test.
type cluster struct {
	t           testing.TB
	dir         string
	credentials string
	environment []string
	store       string // the folder, unless it is the default
	journal     journal
	processes   []*process

	etcd    []string // the members' addresses, or the embedded one's
	members []*process
	servers []string // what clients dial

	// With a latency, each daemon's traffic passes through links of its own.
	latency   time.Duration
	etcdLinks map[*process][]*link
	apiLinks  map[*process]*link
}

func newCluster(t testing.TB) *cluster {
	if testing.Short() {
		t.Skip("builds and starts the daemons")
	}
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	must(t, build())
	c := &cluster{t: t, dir: t.TempDir(), etcd: []string{freeAddress()}, etcdLinks: map[*process][]*link{}, apiLinks: map[*process]*link{}}
	c.credentials = c.path("credentials")
	c.environment = []string{"PLEARN_CREDENTIALS=" + c.credentials, "AWS_ACCESS_KEY_ID=" + s3Key, "AWS_SECRET_ACCESS_KEY=" + s3Secret}
	t.Cleanup(func() {
		for _, p := range c.processes {
			if p.stop(syscall.SIGKILL); p.accident != nil {
				t.Error(p.accident)
			}
		}
		if t.Failed() {
			path, err := c.journal.keep()
			t.Log("the cluster's logs:", path, err)
		}
	})
	return c
}

// oneMachine starts a coordinator with its own etcd, and waits until it leads.
func oneMachine(t testing.TB, flags string) (*cluster, *process) {
	c := newCluster(t)
	coordinator := c.coordinator(flags)
	c.await("leading")
	return c, coordinator
}

func (c *cluster) path(names ...string) string {
	return filepath.Join(append([]string{c.dir}, names...)...)
}

func (c *cluster) add(kind, program string) (p *process, start func(line string)) {
	p = &process{name: fmt.Sprint(kind, len(c.processes)), journal: &c.journal}
	return p, func(line string) {
		p.prepare = func(ctx context.Context) *exec.Cmd {
			return command(ctx, c.environment, program, strings.Fields(line)...)
		}
		c.processes = append(c.processes, p)
		p.start()
	}
}

// route returns the addresses at which a daemon reaches etcd.
func (c *cluster) route(p *process) string {
	addresses := slices.Clone(c.etcd)
	for i := 0; i < len(addresses) && c.latency > 0; i++ {
		l := newLink(c.t, addresses[i], 0)
		c.etcdLinks[p], addresses[i] = append(c.etcdLinks[p], l), l.address
	}
	return strings.Join(addresses, ",")
}

const logFlags = " --log-format json --log-level debug "

func (c *cluster) coordinator(flags string) *process {
	p, start := c.add("coordinator", "plearnd")
	listen := freeAddress()
	if p.address = listen; c.latency > 0 {
		c.apiLinks[p] = newLink(c.t, listen, c.latency)
		p.address = c.apiLinks[p].address
	}
	dataDir, etcd := c.path("data"), "--etcd-listen "+c.etcd[0]
	if len(c.members) > 0 {
		etcd = "--etcd " + c.route(p)
		if len(c.servers) > 0 {
			dataDir = c.path(p.name) // a standby has no authority's key
		}
	}
	c.servers = append(c.servers, p.address)
	start(fmt.Sprintf("coordinator --data-dir %s --listen %s --advertise %s %s", dataDir, listen, p.address, etcd) + logFlags + flags)
	return p
}

func (c *cluster) worker(flags string) *process {
	p, start := c.add("worker", "plearnd")
	start("worker --threads 1 --etcd " + c.route(p) + logFlags + flags)
	return p
}

// outsideEtcd starts etcd's own program as docs/reference/cluster.md says to.
func (c *cluster) outsideEtcd(members int) {
	c.plearnd("credentials init --data-dir %s --out %s", c.path("data"), c.credentials).want(c.t, 0)
	c.plearnd("credentials etcd member --data-dir %s --out %s", c.path("data"), c.dir).want(c.t, 0)
	c.etcd = nil
	var peers, named []string
	for i := range members {
		c.etcd, peers = append(c.etcd, freeAddress()), append(peers, freeAddress())
		named = append(named, fmt.Sprintf("m%d=https://%s", i, peers[i]))
	}
	for i := range members {
		p, start := c.add("etcd", "etcd")
		start(fmt.Sprintf(`--name m%[1]d --data-dir %[2]s --initial-cluster %[3]s --log-level error
			--listen-client-urls https://%[4]s --advertise-client-urls https://%[4]s
			--listen-peer-urls https://%[5]s --initial-advertise-peer-urls https://%[5]s
			--cert-file %[6]s/tls.crt --key-file %[6]s/tls.key --trusted-ca-file %[6]s/ca.crt --client-cert-auth
			--peer-cert-file %[6]s/tls.crt --peer-key-file %[6]s/tls.key --peer-trusted-ca-file %[6]s/ca.crt
			--peer-client-cert-auth --peer-cert-allowed-cn etcd:member --enable-grpc-gateway=false`,
			i, c.path(p.name), strings.Join(named, ","), c.etcd[i], peers[i], c.path("etcd")))
		c.members = append(c.members, p)
	}
}

func (c *cluster) plearnd(format string, values ...any) outcome {
	return execute(c.t, c.environment, "plearnd", strings.Fields(fmt.Sprintf(format, values...))...)
}

func (c *cluster) plearnctl(format string, values ...any) outcome {
	environment := append(slices.Clip(c.environment), "PLEARN_SERVER="+strings.Join(c.servers, ","))
	line := fmt.Sprintf("--timeout %s ", patience) + fmt.Sprintf(format, values...)
	words := strings.Fields(line)
	return execute(c.t, environment, "plearnctl", slices.Concat(words[2:3], words[:2], words[3:])...)
}

// submit starts a job and does not wait for it.
func (c *cluster) submit(id string, s study) {
	c.t.Helper()
	c.plearnctl("submit %s --detach --id %s", s.inputs(c.t), id).want(c.t, 0, id)
}

// collect waits for a job, and checks that it ends as the local run does.
func (c *cluster) collect(id string, s study) {
	c.t.Helper()
	c.plearnctl("fetch %s --wait --out %s", id, c.path(id)).want(c.t, 0)
	s.check(c.t, c.path(id))
}

type jobStatus struct{ ID, State, Reason, User string }

func (c *cluster) status(id string) jobStatus {
	return decoded[jobStatus](c.t, c.plearnctl("status %s --format json", id))
}

type workerStatus struct {
	ID, State string
	Finished  int
}

func (c *cluster) awaitWorkers(n int) (workers []workerStatus) {
	c.t.Helper()
	eventually(c.t, fmt.Sprint(n, " workers"), func() bool {
		workers = decoded[[]workerStatus](c.t, c.plearnctl("workers --format json"))
		return len(workers) == n
	})
	return workers
}

// await returns the latest log entry that says something, once there is one.
func (c *cluster) await(message string) (found entry) {
	c.t.Helper()
	eventually(c.t, fmt.Sprintf("%q in a log", message), func() (ok bool) {
		found, ok = c.journal.last(saying(message))
		return ok
	})
	return found
}

func (c *cluster) leader() *process {
	found, _ := c.journal.last(func(e entry) bool { return e.Msg == "leading" })
	return found.source
}

// objects lists those of a store in a folder whose names contain a word.
func (c *cluster) objects(word string) []string {
	paths, _ := filepath.Glob(filepath.Join(cmp.Or(c.store, c.path("data", "store")), "*"+word+"*"))
	return slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, ".tmp") })
}

// mountedStore returns a folder for --store, and a way to make it fail.
func (c *cluster) mountedStore() (folder string, fail func() (heal func())) {
	mount := func(target string) {
		if err := os.Symlink(target, c.path("mounting")); err != nil {
			panic(err)
		}
		if err := os.Rename(c.path("mounting"), c.path("mount")); err != nil {
			panic(err)
		}
	}
	must(c.t, os.Mkdir(c.path("disk"), 0o700))
	mount(c.path("disk"))
	c.store = c.path("disk", "store")
	return c.path("mount", "store"), func() func() {
		mount(os.DevNull)
		return func() { mount(c.path("disk")) }
	}
}
