//go:build unix

package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// TestFaults runs the schedules in $PLEARN_FAULT_SEEDS, such as 1-100. Each
// breaks a job's upload, and brings on one fault as that resumes and one in every kind of stage. The faults overlap.
func TestFaults(t *testing.T) {
	var first, last uint64
	if _, err := fmt.Sscanf(cmp.Or(os.Getenv("PLEARN_FAULT_SEEDS"), "1-2"), "%d-%d", &first, &last); err != nil {
		t.Fatalf("PLEARN_FAULT_SEEDS must be FIRST-LAST: %v", err)
	}
	for seed := first; seed <= last; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { newStorm(t, seed).run() })
	}
}

// storm is a cluster under one schedule.
type storm struct {
	*cluster
	seed      uint64
	random    *rand.Rand
	workers   []*process
	failStore func() (heal func())
	admin     string         // the flag for an admin's credentials
	commands  sync.WaitGroup // the admin's
	restoring sync.Mutex
}

func newStorm(t *testing.T, seed uint64) *storm {
	s := &storm{cluster: newCluster(t), seed: seed, random: rand.New(rand.NewPCG(seed, 0))}
	s.latency = linkLatency
	if seed%4 != 0 {
		s.smallBlocks()
	}
	if seed%4 == 1 { // a worker that the others have left keeps its blocks to itself
		s.environment = append(s.environment, "PLEARN_TEST_ALONE=1")
	}
	// On a crowded machine, Go's threads wait for each other for longer than a lease.
	s.environment = append(s.environment, "GOMAXPROCS=1")
	var store string
	store, s.failStore = s.mountedStore()
	members := []int{3, 0, 1}[s.random.IntN(3)] // none for the embedded etcd
	if server := os.Getenv("PLEARN_TEST_S3"); server != "" {
		toS3 := newLink(t, server, 0)
		members, store = 3, bucketAt(toS3.address)
		s.failStore = func() func() {
			toS3.refuses.Store(true)
			return func() { toS3.refuses.Store(false) }
		}
	}
	flags := "--max-running 2 --lease 2s --checkpoint-every 30ms --store " + store
	if members > 0 {
		s.outsideEtcd(members)
		s.coordinator(flags)
	}
	s.coordinator(flags)
	s.await("leading")
	s.admin = s.issue("admin:root", "")
	for i := range 2 + s.random.IntN(2) {
		memory := []string{"300MiB", "4GiB"}[i%2] // the first keeps its blocks in files
		s.workers = append(s.workers, s.worker("--lease 2s --memory "+memory+" "+s.issue(fmt.Sprint("worker:node", i), "")))
	}
	eventually(t, "the workers", func() bool { return s.journal.count(saying("worker joined")) >= len(s.workers) })
	t.Logf("%d outside etcd members, %d workers, store %s", members, len(s.workers), store)
	return s
}

// fault strikes a target, which is struck by one fault at a time.
type fault struct {
	name, target string
	strike       func(s *storm, victim *process) (heal func())
}

func stopping(signal syscall.Signal) func(*storm, *process) func() {
	return func(_ *storm, victim *process) func() {
		wait := victim.interrupt(signal)
		return func() { wait(); victim.start() }
	}
}

func pausing(_ *storm, victim *process) func() {
	victim.signal(syscall.SIGSTOP)
	return func() { victim.signal(syscall.SIGCONT) }
}

func (s *storm) coordinatorLinks() []*link { return slices.Collect(maps.Values(s.apiLinks)) }

var faults = []fault{
	{"kill a worker", "worker", stopping(syscall.SIGKILL)},
	{"kill the leader", "leader", stopping(syscall.SIGKILL)},
	{"pause a worker", "worker", pausing},
	{"pause the leader", "leader", pausing},
	{"cut a worker from etcd", "worker", func(s *storm, victim *process) func() { return cut(s.etcdLinks[victim]...) }},
	{"cut the leader from etcd", "leader", func(s *storm, victim *process) func() {
		if len(s.members) == 0 { // its etcd is inside it, so all that can be cut is the workers' way there
			return cut(slices.Concat(slices.Collect(maps.Values(s.etcdLinks))...)...)
		}
		return cut(s.etcdLinks[victim]...)
	}},
	{"cut a worker from all", "worker", func(s *storm, victim *process) func() {
		return cut(slices.Concat(s.etcdLinks[victim], s.coordinatorLinks())...)
	}},
	{"cut the leader from all", "leader", func(s *storm, victim *process) func() {
		return cut(slices.Concat(s.etcdLinks[victim], []*link{s.apiLinks[victim]})...)
	}},
	{"drain a worker", "worker", stopping(syscall.SIGTERM)},
	{"stop the leader", "leader", stopping(syscall.SIGTERM)},
	{"fail the store", "store", func(s *storm, _ *process) func() { return s.failStore() }},
	{"revoke a worker", "worker", func(s *storm, victim *process) func() {
		holder := fmt.Sprint("worker:node", slices.Index(s.workers, victim))
		return s.asAdmin(func(untilHealed func()) {
			s.expect(s.plearnctl("revoke %s %s", holder, s.admin))
			untilHealed()
			s.expect(s.plearnctl("revoke %s --undo %s", holder, s.admin))
		})
	}},
	{"delete a job and restore it", "backup", func(s *storm, _ *process) func() { return s.asAdmin(s.deleteAndRestore) }},
	{"lose a cache and computed blocks", "worker", func(s *storm, victim *process) func() {
		for _, path := range s.objects("-work-") { // and a bucket loses none
			if s.random.IntN(2) == 0 {
				_ = os.Remove(path) // the coordinator may have been first
			}
		}
		return stopping(syscall.SIGKILL)(s, victim)
	}},
	{"restart etcd", "etcd", func(s *storm, leader *process) func() {
		victims := []*process{leader}
		if n := len(s.members); n > 0 {
			victims = s.members[s.random.IntN(n):] // one member, a majority or all
		}
		var heals []func()
		for _, victim := range victims {
			heals = append(heals, stopping(syscall.SIGKILL)(s, victim))
		}
		return func() {
			for _, heal := range heals {
				heal()
			}
		}
	}},
}

// expect is want for a goroutine other than the test's.
func (s *storm) expect(o outcome) {
	if o.status != 0 {
		s.t.Errorf("exit %d and\n%s%s", o.status, o.stdout, o.stderr)
	}
}

// asAdmin gives commands in the background, since other faults may keep them waiting.
func (s *storm) asAdmin(commands func(untilHealed func())) (heal func()) {
	healed := make(chan struct{})
	s.commands.Go(func() { commands(func() { <-healed }) })
	return func() { close(healed) }
}

// deleteAndRestore takes Cy's job from the live cluster, in whatever state it is.
func (s *storm) deleteAndRestore(untilHealed func()) {
	s.restoring.Lock()
	defer s.restoring.Unlock()
	flags := fmt.Sprintf("%s --server %s --timeout %s %s", s.path("backup"), strings.Join(s.servers, ","), patience, s.admin)
	s.expect(s.plearnd("backup %s --force", flags))
	if o := s.plearnctl("delete cy/job %s", s.admin); !strings.Contains(o.stderr, "is deleted, but the store is failing") {
		s.expect(o)
	}
	untilHealed()
	s.expect(s.plearnd("restore %s", flags))
}

// stage returns the number and name of the stage that a job was last seen to open.
func (c *cluster) stage(job string) (number int, name string, ended bool) {
	e, _ := c.journal.last(func(e entry) bool {
		return e.Job == job && (e.Msg == "job ended" || strings.HasPrefix(e.Msg, "stage "))
	})
	_, _ = fmt.Sscanf(e.Msg, "stage %d, %s", &number, &name)
	return number, strings.TrimSuffix(name, ":"), e.Msg == "job ended"
}

func (s *storm) run() {
	t := s.t
	followed := cohort.with("--method " + methods[s.random.IntN(len(methods))])
	var clients, healing sync.WaitGroup
	var submitted, joined outcome
	defer s.commands.Wait()
	defer healing.Wait()
	inputs, otherInputs, otherAt := followed.inputs(t), small.inputs(t), 1+s.random.IntN(3)
	bob, cy := s.issue("user:bob", ""), s.issue("user:cy", "")
	s.plearnctl("submit %s --detach --id job %s", twoBlocks.inputs(t), cy).want(t, 0)
	s.breakUpload(followed, 20_000+s.random.Int64N(80_000), "--id followed")
	var returned atomic.Bool
	clients.Go(func() {
		defer returned.Store(true)
		submitted = s.plearnctl("submit %s --id followed --out %s", inputs, s.path("followed"))
	})

	struck := map[string]*sync.Mutex{"worker": {}, "leader": {}, "store": {}, "etcd": {}, "backup": {}}
	if len(s.members) == 0 {
		struck["etcd"] = struck["leader"]
	}
	other := sync.OnceFunc(func() {
		clients.Go(func() { joined = s.plearnctl("submit %s --detach --id job %s", otherInputs, bob) })
	})
	for next, seen := 0, map[string]int{}; ; {
		var number int
		var name string
		var ended bool
		eventually(t, fmt.Sprint("stage ", next), func() bool {
			number, name, ended = s.stage("followed")
			ended = ended || returned.Load()
			return ended || number >= next
		})
		if ended {
			break
		}
		// Some kinds of stage come dozens of times, and each seed takes other ones of those.
		if seen[name]++; seen[name] > 2 && (int(s.seed)+number)%8 != 0 {
			next = number + 1
			continue
		}
		// Fifteen seeds in a row bring every fault to every kind of stage.
		f := faults[(int(s.seed)+4*number)%len(faults)]
		resume := cut(s.coordinatorLinks()...)
		struck[f.target].Lock()
		victim := s.leader()
		if f.target == "worker" {
			victim = s.workers[s.random.IntN(len(s.workers))]
		}
		if number >= otherAt {
			other()
		}
		// Half of the faults outlast a lease.
		lasting := time.Duration(100+s.random.IntN(4400)) * time.Millisecond
		number, name, _ = s.stage("followed")
		s.journal.remark("%s (%s) for %s", f.name, victim.name, lasting)
		t.Logf("fault: %s, in stage %s, for %s", f.name, cmp.Or(name, "upload"), lasting)
		heal := f.strike(s, victim)
		resume()
		healing.Go(func() {
			time.Sleep(lasting)
			heal()
			s.journal.remark("healed: %s", f.name)
			struck[f.target].Unlock()
		})
		next = max(next, number) + 1
	}
	other()
	clients.Wait()
	submitted.want(t, 0)
	followed.check(t, s.path("followed"))
	joined.want(t, 0)
	healing.Wait()
	s.commands.Wait()
	for name, user := range map[string]string{"bob": bob, "cy": cy} {
		s.plearnctl("fetch job --wait --out %s %s", s.path(name), user).want(t, 0)
		map[string]study{"bob": small, "cy": twoBlocks}[name].check(t, s.path(name))
		s.wantJobs(user, name+"/job")
	}
	s.wantJobs(s.admin, "cy/job", "default/followed", "bob/job")
	s.checkRepeats()
	s.awaitNoData()
}

// checkRepeats checks that no leader ran a tile that was saved before it led,
// and that at most 30 s of finished work was done again.
func (c *cluster) checkRepeats() {
	type stage struct {
		job  string
		step int
	}
	type tile struct {
		stage
		index int
	}
	entries := slices.SortedStableFunc(slices.Values(c.journal.all()), func(a, b entry) int { return a.Time.Compare(b.Time) })
	saved, finished, leadingSince := map[tile]time.Time{}, map[tile]bool{}, map[*process]time.Time{}
	var total, repeated float64
	for _, e := range entries {
		if e.Owner == "cy" { // whose checkpoints a restore does not bring back
			continue
		}
		var number, toRun, tiles int
		var name string
		if n, _ := fmt.Sscanf(e.Msg, "stage %d, %s %d of %d", &number, &name, &toRun, &tiles); n == 4 {
			for index := range tiles {
				if at, ok := saved[tile{stage{e.Job, number - 1}, index}]; ok && at.Before(leadingSince[e.source]) {
					toRun++
				}
			}
			if toRun > tiles {
				c.t.Errorf("%s runs %d saved tiles again: %s", e.source.name, toRun-tiles, e.line)
			}
		}
		switch e.Msg {
		case "leading":
			leadingSince[e.source] = e.Time
		case "checkpoint saved":
			for step, indexes := range e.Tiles {
				for _, index := range indexes {
					key := tile{stage{e.Job, step}, index}
					saved[key] = cmp.Or(saved[key], e.Time)
				}
			}
		case "tile finished":
			key := tile{stage{e.Job, e.Step}, e.Tile}
			if total += e.Seconds; finished[key] {
				repeated += e.Seconds
			}
			finished[key] = true
		}
	}
	c.t.Logf("repeated %.2f s of %.2f s of work, under %d leaders", repeated, total, c.journal.count(func(e entry) bool { return e.Msg == "leading" }))
	if len(saved) == 0 || total == 0 || repeated > 30 {
		c.t.Errorf("%d tiles were saved, and %.1f s of %.1f s of work was repeated", len(saved), repeated, total)
	}
}

// TestLongJobRepeatsLittle is the worst case for repeated work, with default
// settings: the store fails for longer than the bound, and then the leader dies.
func TestLongJobRepeatsLittle(t *testing.T) {
	if os.Getenv("PLEARN_LONG_TESTS") == "" {
		t.Skip("takes minutes: set PLEARN_LONG_TESTS=1")
	}
	c := newCluster(t)
	folder, fail := c.mountedStore()
	coordinator := c.coordinator("--store " + folder)
	c.await("leading")
	c.worker("")
	long := study{"ar2 -n 300 -p 2000", "--exact"}
	c.submit("job", long)
	c.await("checkpoint saved")
	heal := fail()
	time.Sleep(45 * time.Second)
	coordinator.stop(syscall.SIGKILL)
	heal()
	coordinator.start()
	c.collect("job", long)
	c.checkRepeats()
}
