//go:build unix

package cluster

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/plearn/plearn/internal/cohort/source/sourcetest"
)

func (c *cluster) list(as string) (names []string) {
	for _, job := range decoded[[]jobStatus](c.t, c.plearnctl("list --format json %s", as)) {
		names = append(names, job.User+"/"+job.ID)
	}
	return names
}

func (c *cluster) wantJobs(as string, names ...string) {
	c.t.Helper()
	if got := c.list(as); !slices.Equal(got, names) {
		c.t.Fatalf("with %q, the jobs are %q and not %q", as, got, names)
	}
}

func (c *cluster) auditLog(as string) (lines []string) {
	for _, e := range decoded[[]struct{ By, Action, Subject string }](c.t, c.plearnctl("audit --format json %s", as)) {
		lines = append(lines, strings.TrimSpace(e.By+" "+e.Action+" "+e.Subject))
	}
	return lines
}

// holding returns the files below a folder that hold a text.
func holding(t testing.TB, dir, text string) (paths []string) {
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(text)) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func TestJobsAreTheirOwners(t *testing.T) {
	c, _ := oneMachine(t, "")
	ada, bob, cy, root := c.issue("user:ada", "--group lab"), c.issue("user:bob", ""), c.issue("user:cy", "--group lab"), c.issue("admin:root", "")
	strict := small.with("--fdr 0.01")
	c.plearnctl("submit %s --detach --id x --share lab %s", small.inputs(t), ada).want(t, 0)
	c.plearnctl("submit %s --detach --id own %s", small.inputs(t), ada).want(t, 0)
	c.wantJobs(bob)
	c.plearnctl("submit %s --detach --id x %s", strict.inputs(t), bob).want(t, 0, "Submitted x")
	c.plearnctl("submit %s --detach --id x %s", small.inputs(t), ada).want(t, 2, "another --share")
	c.plearnctl("submit %s --detach --share lab %s", small.inputs(t), bob).want(t, 2, "does not name the group lab")
	c.wantJobs(bob, "bob/x")
	c.wantJobs(cy, "ada/x")
	c.wantJobs(root, "ada/x", "ada/own", "bob/x")
	c.plearnctl("cancel x %s", root).want(t, 2, "ada/x", "bob/x")
	c.plearnctl("cancel own %s", root).want(t, 0, "by root")
	if again := c.plearnctl("submit %s --detach --id own %s", small.inputs(t), ada).want(t, 1, "cancelled by root", "delete it"); strings.Contains(again.stderr, "Submitted") {
		t.Error(again.stderr)
	}

	c.worker("")
	folder := filepath.Dir(strings.TrimSpace(small.inputs(t)))
	for _, reader := range [][2]string{{"ada", ada}, {"cy", cy}, {"root", root}} {
		out := c.path("for", reader[0])
		c.plearnctl("fetch ada/x --wait --out %s %s", out, reader[1]).want(t, 0)
		small.check(t, out)
		if shown := holding(t, out, folder); (len(shown) > 0) != (reader[0] == "ada") {
			t.Errorf("%s finds the inputs' folder in %v", reader[0], shown)
		}
	}
	execute(t, nil, "plearnctl", "fit", c.path("for", "ada")).want(t, 0)
	execute(t, nil, "plearnctl", "fit", c.path("for", "cy")).want(t, 2, "name the inputs")
	execute(t, nil, "plearnctl", "fit", c.path("for", "cy"), strings.TrimSpace(small.inputs(t))).want(t, 0)
	c.plearnctl("fetch x --wait --out %s %s", c.path("for", "bob"), bob).want(t, 0)
	strict.check(t, c.path("for", "bob"))
	c.plearnctl("delete x %s", bob).want(t, 0)
	c.wantJobs(root, "ada/x", "ada/own")

	if got, want := c.auditLog(root), []string{
		"user:ada submit ada/x", "user:ada submit ada/own", "user:bob submit bob/x", "admin:root cancel ada/own",
		"user:ada fetch ada/x", "user:cy fetch ada/x", "admin:root fetch ada/x", "user:bob fetch bob/x", "user:bob delete bob/x",
	}; !slices.Equal(got, want) {
		t.Errorf("the audit log is %q", got)
	}
}

func TestClusterNeverLearnsASampleID(t *testing.T) {
	t.Run("whole", func(t *testing.T) {
		c, _ := oneMachine(t, "")
		c.searchForSampleIDs(small)
	})
	t.Run("in blocks", func(t *testing.T) {
		c, _ := blockCluster(t, "")
		c.searchForSampleIDs(twoBlocks)
	})
}

func (c *cluster) searchForSampleIDs(s study) {
	const secret = "PATIENT"
	t := c.t
	content, err := os.ReadFile(strings.TrimSpace(s.inputs(t)))
	must(t, err)
	lines := strings.Split(strings.TrimSpace(string(content)), "\n")
	for i, line := range lines {
		_, values, _ := strings.Cut(line, ",")
		if lines[i] = fmt.Sprintf("%s-%[2]d,%[1]s-%[2]d-01A,%[1]s-%[3]d,%[4]s", secret, 7919*i%1000, i/3, values); i == 0 {
			lines[i] = "sample,aliquot,donor," + values
		}
	}
	table := c.path("named.csv")
	must(t, os.WriteFile(table, []byte(strings.Join(lines, "\n")), 0o600))
	inputs := table + " --id-column sample --type donor=categorical --adjust-for donor"
	search := func(when string) {
		if found := holding(t, c.path("data"), secret); len(found) > 0 {
			t.Errorf("%s, ids are in %v", when, found)
		}
	}
	c.plearnctl("submit %s --detach --id job", inputs).want(t, 0)
	if len(holding(t, c.path("data", "store"), "donor")) == 0 || len(holding(t, c.path("data", "store"), "aliquot")) == 0 {
		t.Fatal("the search cannot read the upload")
	}
	search("before the job runs")
	c.worker("")
	c.plearnctl("fetch job --wait --out %s", c.path("job")).want(t, 0)
	search("after the job")
	if e, found := c.journal.last(func(e entry) bool { return strings.Contains(e.line, secret) }); found {
		t.Errorf("a log has %s", e.line)
	}
	if local := once(t, "run "+inputs); tables(t, local)["edges.tsv"] != tables(t, c.path("job"))["edges.tsv"] {
		t.Error("the edges are not the local run's")
	}
}

var endless = study{"ar2 -n 200 -p 3000", "--exact"} // minutes of work

func TestFullQuotaHoldsBackOnlyItsUser(t *testing.T) {
	c, _ := oneMachine(t, "--max-running 2 --user-max-queued 3")
	ada, bob := c.issue("user:ada", ""), c.issue("user:bob", "")
	c.plearnctl("submit %s --detach --id first %s", endless.inputs(t), ada).want(t, 0)
	c.plearnctl("submit %s --detach --id second %s", layers.inputs(t), ada).want(t, 0)
	c.plearnctl("submit %s --detach --id third %s", endless.inputs(t), ada).want(t, 0, "queued")
	c.plearnctl("submit %s --detach %s", small.inputs(t), ada).want(t, 1, "--user-max-queued")

	c.plearnctl("submit %s --detach --id his %s", small.inputs(t), bob).want(t, 0)
	eventually(t, "Bob's job to start", func() bool {
		return decoded[jobStatus](t, c.plearnctl("status his --format json %s", bob)).State == "running"
	})
	c.worker("")
	c.plearnctl("fetch his --wait --out %s %s", c.path("his"), bob).want(t, 0)
	small.check(t, c.path("his"))
	c.plearnctl("logs second %s", ada).want(t, 0, "paused")
	c.plearnctl("delete first third %s", ada).want(t, 0)
	c.plearnctl("fetch second --wait --out %s %s", c.path("second"), ada).want(t, 0)
	layers.check(t, c.path("second"))
}

// BenchmarkBesideAFullQuota times one user's job on an idle cluster, and then
// beside the long jobs of another, who has taken every place.
func BenchmarkBesideAFullQuota(b *testing.B) {
	c, _ := oneMachine(b, "--user-max-queued 10")
	ada, bob := c.issue("user:ada", ""), c.issue("user:bob", "")
	c.worker("")
	c.awaitWorkers(1)
	inputs := study{"genome -n 287 -p 12000", ""}.inputs(b)
	timed := func() float64 {
		began := time.Now()
		c.plearnctl("submit %s --out %s %s", inputs, c.path("his"), bob).want(b, 0)
		return time.Since(began).Seconds()
	}
	idle, beside := timed(), 0.0
	for i := range 10 {
		c.plearnctl("submit %s --detach --seed %d %s", endless.inputs(b), i, ada).want(b, 0)
	}
	for b.Loop() {
		beside += timed()
	}
	b.ReportMetric(idle, "idle-s")
	b.ReportMetric(beside/float64(b.N), "beside-s")
}

func TestJobWaitsForAWorkerThatItFits(t *testing.T) {
	c, _ := oneMachine(t, "")
	c.worker("--memory 20MiB")
	c.awaitWorkers(1)
	c.submit("job", small)
	c.plearnctl("status job").want(t, 0, "queued", "needs a worker with", "the largest has 20 MiB")
	c.worker("--memory 1GiB")
	c.collect("job", small)
	if workers := c.awaitWorkers(2); min(workers[0].Finished, workers[1].Finished) > 0 {
		t.Errorf("the small worker got tiles: %+v", workers)
	}
}

func TestQuotasOnMemoryAndStorage(t *testing.T) {
	c, _ := oneMachine(t, "--user-max-memory 60MiB --user-max-storage 100KB")
	c.submit("first", small)
	c.plearnctl("submit %s --detach --id second", small.inputs(t)).want(t, 0, "--user-max-memory")
	c.plearnctl("submit %s --detach", layers.inputs(t)).want(t, 1, "--user-max-storage")
	bob := c.issue("user:bob", "")
	c.plearnctl("submit %s --detach --all-pairs %s", study{"ar2 -n 12 -p 800", ""}.inputs(t), bob).want(t, 2, "--user-max-memory")
	c.plearnctl("submit %s --detach --id his %s", small.inputs(t), bob).want(t, 0)
	eventually(t, "the refused upload to go", func() bool { return len(c.objects("-data")) == 3 && len(c.objects("-study")) == 3 })

	type storage struct {
		Owners []struct {
			Owner       string
			Jobs, Bytes int64
		}
	}
	var onDisk int64
	for _, path := range slices.Concat(c.objects("-data"), c.objects("-study")) {
		info, err := os.Stat(path)
		must(t, err)
		onDisk += info.Size()
	}
	all := decoded[storage](t, c.plearnctl("storage --format json %s", c.issue("admin:root", ""))).Owners
	if len(all) != 2 || all[0].Owner != "bob" || all[1].Jobs != 2 || all[0].Bytes+all[1].Bytes < onDisk || all[0].Bytes+all[1].Bytes > onDisk+100 {
		t.Errorf("of %d bytes, the admin sees %+v", onDisk, all)
	}
	if his := decoded[storage](t, c.plearnctl("storage --format json %s", bob)).Owners; len(his) != 1 || his[0] != all[0] {
		t.Errorf("Bob sees %+v", his)
	}
}

func TestEndedJobsGoAfterTheirRetention(t *testing.T) {
	c, _ := oneMachine(t, "--keep 1s")
	c.submit("waiting", small)
	c.submit("ended", small)
	c.plearnctl("cancel ended").want(t, 0)
	eventually(t, "the job to go", func() bool { return len(c.list("")) == 1 })
	c.wantJobs("", "default/waiting")
	if log := c.auditLog(c.issue("admin:root", "")); !slices.Contains(log, "retention delete default/ended") {
		t.Errorf("the audit log is %q", log)
	}
}

func TestReanalysisLeavesNoJobUnlessShared(t *testing.T) {
	c, _ := oneMachine(t, "")
	c.worker("")
	service := sourcetest.Start(t)
	service.Publish(1, sourcetest.Simulated(60, 5))
	study, ada := c.path("study.yaml"), c.issue("user:ada", "--group lab")
	must(t, os.WriteFile(study, []byte(service.Study("gdc")+"cache: cache\n"), 0o600))
	c.plearnctl("reanalyze %s --cluster --out %s %s", study, c.path("history"), ada).want(t, 0, "New result")
	c.wantJobs(ada)
	c.plearnctl("reanalyze %s --cluster --out %s %s --force --share lab", study, c.path("history"), ada).want(t, 0, "New result")
	if jobs := c.list(c.issue("user:cy", "--group lab")); len(jobs) != 1 {
		t.Errorf("the group has %q", jobs)
	}
}

func TestBackupOutlivesTheLossOfEtcd(t *testing.T) {
	c, coordinator := oneMachine(t, "")
	ada, cy, root := c.issue("user:ada", "--group lab"), c.issue("user:cy", "--group lab"), c.issue("admin:root", "")
	worker := c.worker("")
	c.plearnctl("submit %s --id finished --share lab --out %s %s", small.inputs(t), c.path("first"), ada).want(t, 0)
	worker.stop(syscall.SIGTERM)
	c.submit("unfinished", layers)
	c.submit("cancelled", small)
	c.plearnctl("cancel cancelled").want(t, 0)
	eve := c.issue("user:eve", "")
	c.plearnctl("revoke user:eve %s", root).want(t, 0)
	file, server := c.path("backup"), "--server "+c.servers[0]
	c.plearnd("backup %s %s", file, server).want(t, 0, "Saved 3 jobs")
	c.plearnd("backup %s %s", file, server).want(t, 2, "--force")
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the backup is not private: %v", err)
	}

	coordinator.stop(syscall.SIGKILL)
	must(t, os.Truncate(c.path("data", "etcd", "member", "snap", "db"), 10_000))
	c.plearnd("coordinator --data-dir %s --listen %s --etcd-listen %s", c.path("data"), freeAddress(), c.etcd[0]).want(t, 1, "is damaged", "plearnd restore")
	must(t, os.RemoveAll(c.path("data", "etcd")))
	coordinator.start()
	c.await("objects that no job refers to")
	c.plearnctl("storage %s", root).want(t, 0, "an earlier cluster")
	c.plearnctl("storage --purge").want(t, 1, "only an admin")
	must(t, os.WriteFile(c.path("data", "store", "notes.txt"), nil, 0o600))
	c.plearnctl("storage --purge %s", root).want(t, 0, "Purged")
	if left := c.objects(""); len(left) != 2 {
		t.Errorf("besides its marker and the notes, the store holds %v", left)
	}

	content, err := os.ReadFile(file)
	must(t, err)
	flipped := slices.Clone(content)
	flipped[len(flipped)/2] ^= 1
	for _, spoilt := range [][]byte{content[:len(content)-100], content[:20], flipped, nil} {
		must(t, os.WriteFile(c.path("spoilt"), spoilt, 0o600))
		c.plearnd("restore %s %s", c.path("spoilt"), server).want(t, 2, "plearnd backup")
	}
	c.wantJobs(root)
	c.plearnd("restore %s %s", file, server).want(t, 0, "Restored 3 jobs")
	c.plearnd("restore %s %s %s", file, server, root).want(t, 0, "Restored 0 jobs; 3 more")
	c.wantJobs(root, "ada/finished", "default/unfinished", "default/cancelled")
	c.plearnctl("list %s", eve).want(t, 1, "revoked")
	if log := c.auditLog(root); log[0] != "user:ada submit ada/finished" || slices.Contains(log[1:], log[0]) {
		t.Errorf("the audit log is %q", log)
	}
	c.plearnctl("fetch finished --out %s %s", c.path("again"), cy).want(t, 0)
	small.check(t, c.path("again"))
	worker.start()
	c.collect("unfinished", layers)

	must(t, os.Remove(c.objects("-result-")[0]))
	c.plearnd("backup %s %s --force", file, server).want(t, 1, "Saved 2 jobs", "lost from the store")
}

func TestPurgeSparesAClusterThatMayShareTheStore(t *testing.T) {
	c := newCluster(t)
	c.coordinator("--store " + c.path("data", "store"))
	c.await("leading")
	root := c.issue("admin:root", "")
	must(t, os.WriteFile(c.path("data", "store", "plearn-neighbour234-3.abc-data"), []byte("theirs"), 0o600))
	c.plearnctl("storage --purge %s", root).want(t, 0, "Purged 0 objects", "neighbour234")
	c.plearnctl("storage --purge-cluster neighbour234 %s", root).want(t, 0, "Purged 1 object")
}
