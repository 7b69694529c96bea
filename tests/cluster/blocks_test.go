//go:build unix

package cluster

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/plearn/plearn/internal/cluster/credentials"
)

var (
	cohort    = study{"tcga -n 160 -p 400", ""} // its blocks are large enough for a small worker to keep in files
	twoBlocks = study{"ar2 -n 120 -p 70", ""}
)

// smallBlocks has the cluster's programs cut a study into blocks of 64 variables. The local runs do not.
func (c *cluster) smallBlocks() { c.environment = append(c.environment, "PLEARN_TEST_COLUMNS=64") }

// blockCluster is oneMachine with small blocks.
func blockCluster(t *testing.T, flags string) (*cluster, *process) {
	c := newCluster(t)
	c.smallBlocks()
	coordinator := c.coordinator(flags)
	c.await("leading")
	return c, coordinator
}

// metric returns the value of one that a daemon serves, or 0 if it has none.
func (c *cluster) metric(address string, role credentials.Role, name string) float64 {
	c.t.Helper()
	bundle, err := credentials.Load(c.credentials, credentials.Monitor)
	must(c.t, err)
	page, err := scrape(address, bundle.ClientTLS(role.ServerName()))
	must(c.t, err)
	_, rest, _ := strings.Cut(page, fmt.Sprintf("\nplearn_%s_%s ", role, name))
	line, _, _ := strings.Cut(rest, "\n")
	value, _ := strconv.ParseFloat(line, 64)
	return value
}

func (c *cluster) uploaded(metrics string) int64 {
	return int64(c.metric(metrics, credentials.Coordinator, "uploaded_bytes_total"))
}

func sizeOf(t testing.TB, paths []string) (bytes int64) {
	for _, path := range paths {
		info, err := os.Stat(path)
		must(t, err)
		bytes += info.Size()
	}
	return bytes
}

// awaitNoData waits until the store has nothing of any patient.
func (c *cluster) awaitNoData() {
	c.t.Helper()
	eventually(c.t, "the patients' data to go", func() bool {
		return len(slices.Concat(c.objects("-data"), c.objects("-block-"), c.objects("-work-"), c.objects("-checkpoint-"))) == 0
	})
}

// breakUpload submits a study over a line that fails for good after so many bytes.
func (c *cluster) breakUpload(s study, bytes int64, flags string) {
	c.t.Helper()
	line := newLink(c.t, c.leader().address, linkLatency)
	line.budget.Store(bytes)
	c.plearnctl("submit %s --detach --server %s --timeout 0s %s", s.inputs(c.t), line.address, flags).want(c.t, 1, "is unavailable")
}

func TestTablesOfBlocksAreTheLocalRuns(t *testing.T) {
	c, _ := blockCluster(t, "")
	c.worker("")
	c.worker("--memory 300MiB --disk 1GiB --scratch " + c.path("scratch"))
	c.awaitWorkers(2)
	c.plearnctl("workers").want(t, 0, "ROOM", "1.0 GiB")
	for i, s := range append(everyMethod(cohort), everyOption...) {
		out := c.path(fmt.Sprint("result", i))
		c.plearnctl("submit %s --out %s --id job%d", s.inputs(t), out, i).want(t, 0)
		c.plearnctl("logs job%d", i).want(t, 0, "stage 1, prepar")
		s.check(t, out)
	}
	c.awaitNoData()
	if failed := c.journal.count(saying("tile failed")); failed > 0 {
		t.Errorf("%d tiles failed", failed)
	}
}

func TestSmallWorkerKeepsBlocksInFilesUntilTheJobEnds(t *testing.T) {
	c, _ := blockCluster(t, "")
	metrics := freeAddress()
	inFiles := func() float64 { return c.metric(metrics, credentials.Worker, "disk_bytes") }
	c.worker("--memory 300MiB --disk 1MiB")
	c.awaitWorkers(1)
	c.submit("job", cohort)
	c.plearnctl("status job").want(t, 0, "queued", "--disk", "the largest has 1.0 MiB")
	c.worker("--memory 300MiB --scratch " + c.path("scratch") + " --metrics-listen " + metrics)
	c.collect("job", cohort)

	c.submit("long", study{"ar2 -n 200 -p 2000", "--exact"})
	eventually(t, "blocks to be kept in files", func() bool { return inFiles() > 4*200*2000 })
	if named, _ := os.ReadDir(c.path("scratch")); len(named) > 0 {
		t.Errorf("these files would outlast the worker: %v", named)
	}
	c.plearnctl("cancel long").want(t, 0)
	eventually(t, "the worker to free its files", func() bool { return inFiles() == 0 })
	c.awaitNoData()
}

func TestBrokenUploadSendsOnlyTheRest(t *testing.T) {
	metrics := freeAddress()
	c, coordinator := blockCluster(t, "--metrics-listen "+metrics)
	wide := study{"ar2 -n 160 -p 1000", "--method paper"}
	c.breakUpload(wide, 200_000, "")
	c.wantJobs("")
	eventually(t, "what arrived to be stored", func() bool { return sizeOf(t, c.objects("-block-")) == c.uploaded(metrics) })
	first := c.uploaded(metrics)
	c.breakUpload(wide, 200_000, "")
	eventually(t, "what arrived to be stored, and no block twice", func() bool { return sizeOf(t, c.objects("-block-")) == c.uploaded(metrics) })

	coordinator.stop(syscall.SIGKILL)
	second := sizeOf(t, c.objects("-block-"))
	coordinator.start()
	c.plearnctl("storage --purge %s", c.issue("admin:root", "")).want(t, 0, "Purged 0 objects", "default")
	c.submit("job", wide)
	all, rest := sizeOf(t, c.objects("-block-")), c.uploaded(metrics)
	if first == 0 || second <= first || rest == 0 || second+rest != all {
		t.Errorf("of %d bytes, %d were stored after one try and %d after two, and the third sent %d", all, first, second, rest)
	}

	// The upload has ended with the job's making, so no later leader keeps its blocks.
	coordinator.stop(syscall.SIGKILL)
	coordinator.start()
	c.worker("")
	c.collect("job", wide)
	c.awaitNoData()
}

func TestBrokenUploadsCountTowardsTheQuota(t *testing.T) {
	const quota = 500_000 // and each study takes about 370,000
	c, _ := blockCluster(t, "--user-max-storage 500KB")
	seeded := func(seed int) study { return study{fmt.Sprint("ar2 -n 160 -p 1000 --seed ", seed), ""} }
	c.breakUpload(seeded(1), 330_000, "")
	c.submit("job", seeded(2))
	eventually(t, "the broken upload to give way", func() bool {
		use := decoded[struct{ Owners []struct{ Bytes int64 } }](t, c.plearnctl("storage --format json"))
		return use.Owners[0].Bytes < quota && len(c.objects("-block-")) == 16
	})
	c.plearnctl("submit %s --detach", seeded(3).inputs(t)).want(t, 1, "--user-max-storage")
	c.submit("again", seeded(2).with("--fdr 0.01"))
}

func TestBlocksAreSharedOnlyWithinAnOwner(t *testing.T) {
	metrics := freeAddress()
	c, coordinator := blockCluster(t, "--metrics-listen "+metrics)
	bob, strict := c.issue("user:bob", ""), cohort.with("--fdr 0.01")
	c.submit("first", cohort)
	blocks, once := c.objects("-block-"), c.uploaded(metrics)
	if len(blocks) < 6 || sizeOf(t, blocks) != once {
		t.Fatalf("%d bytes were sent, and the store has %v", once, blocks)
	}
	if c.submit("second", strict); c.uploaded(metrics) != once {
		t.Errorf("the second job sent %d bytes of blocks", c.uploaded(metrics)-once)
	}
	c.plearnctl("submit %s --detach --id his %s", cohort.inputs(t), bob).want(t, 0)
	if c.uploaded(metrics) != 2*once {
		t.Errorf("Bob sent %d bytes of %d", c.uploaded(metrics)-once, once)
	}
	c.plearnctl("delete his %s", bob).want(t, 0)
	c.plearnctl("delete first").want(t, 0)
	coordinator.stop(syscall.SIGTERM)
	coordinator.start()
	c.plearnctl("storage --purge %s", c.issue("admin:root", "")).want(t, 0, "Purged 0 objects")
	if left := c.objects("-block-"); !slices.Equal(left, blocks) {
		t.Fatalf("the store holds %v, and the second job needs %v", left, blocks)
	}
	c.worker("")
	c.collect("second", strict)
	c.awaitNoData()
}

// startSlowly starts a coordinator with small blocks, whose stages last until a test has acted, and has called hurry.
func (c *cluster) startSlowly(flags string) (hurry func()) {
	c.smallBlocks()
	c.latency = linkLatency
	coordinator := c.coordinator(flags)
	c.await("leading")
	return func() { c.apiLinks[coordinator].latency.Store(0) }
}

// stoppedAtMarginal returns a cluster that has no worker, in the middle of the job "job".
func stoppedAtMarginal(t *testing.T, environment ...string) *cluster {
	c := newCluster(t)
	c.environment = append(c.environment, environment...)
	defer c.startSlowly("")()
	c.submit("job", cohort)
	worker := c.worker("")
	c.await(", marginal:")
	worker.stop(syscall.SIGKILL)
	return c
}

func halfDoneInBlocks(t *testing.T) *cluster {
	c := stoppedAtMarginal(t)
	if computed, data := len(c.objects("-work-")), len(c.objects("-block-")); computed <= data {
		t.Fatalf("the store has %d blocks of data, and only %d that were computed", data, computed)
	}
	return c
}

func TestOthersFinishWhatALoneWorkerKeptToItself(t *testing.T) {
	c := stoppedAtMarginal(t, "PLEARN_TEST_ALONE=1")
	if computed := c.objects("-work-"); len(computed) != 1 {
		t.Fatalf("the store has more than the driver's own block: %v", computed)
	}
	c.worker("")
	c.worker("")
	c.collect("job", cohort)
	if lost, failed := c.journal.count(saying("a block is lost")), c.journal.count(saying("tile failed")); lost+failed > 0 {
		t.Errorf("%d blocks were missed, and %d tiles failed", lost, failed)
	}
}

func TestLostComputedBlocksAreComputedAgain(t *testing.T) {
	for name, spoil := range map[string]func(i int, path string) error{
		"all lost": func(_ int, path string) error { return os.Remove(path) },
		"some damaged": func(i int, path string) error {
			content, err := os.ReadFile(path)
			if err != nil || i%3 == 0 {
				return err
			}
			content[len(content)/2] ^= 1
			return os.WriteFile(path, content[:len(content)-i%2], 0o600)
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := halfDoneInBlocks(t)
			for i, path := range c.objects("-work-") {
				must(t, spoil(i, path))
			}
			c.worker("")
			c.collect("job", cohort)
			if lost, failed := c.journal.count(saying("a block is lost")), c.journal.count(saying("tile failed")); lost == 0 || failed > 0 {
				t.Errorf("%d blocks were missed, and %d tiles failed", lost, failed)
			}
		})
	}
}

func TestLostBlockOfDataFailsTheJobWithTheCause(t *testing.T) {
	c, _ := blockCluster(t, "")
	c.submit("job", cohort)
	must(t, os.Remove(c.objects("-block-")[2]))
	c.plearnd("backup %s --server %s", c.path("backup"), c.servers[0]).want(t, 1, "default/job", "lost from the store")
	c.worker("")
	c.plearnctl("watch job").want(t, 1, "of its data: lost from the store")
	c.awaitNoData()
}

func TestBackupHasTheBlocks(t *testing.T) {
	c := halfDoneInBlocks(t)
	strict := cohort.with("--fdr 0.01")
	c.submit("sharing", strict)
	flags := fmt.Sprintf("%s --server %s", c.path("backup"), c.servers[0])
	c.plearnd("backup %s", flags).want(t, 0, "Saved 2 jobs")
	c.plearnctl("delete job sharing").want(t, 0)
	c.awaitNoData()
	c.plearnd("restore %s", flags).want(t, 0, "Restored 2 jobs")
	c.worker("")
	c.collect("job", cohort)
	c.collect("sharing", strict)
	c.awaitNoData()
}

func TestPausedJobOfBlocksResumes(t *testing.T) {
	c := newCluster(t)
	hurry := c.startSlowly("--max-running 2")
	bob := c.issue("user:bob", "")
	c.submit("first", twoBlocks)
	c.submit("job", cohort)
	worker := c.worker("")
	eventually(t, "the job to be prepared", func() bool { number, _, _ := c.stage("job"); return number > 3 })
	worker.signal(syscall.SIGSTOP)
	c.plearnctl("submit %s --detach --id his %s", small.inputs(t), bob).want(t, 0)
	c.await("paused until")
	hurry()
	worker.signal(syscall.SIGCONT)
	c.collect("job", cohort)
}

func TestBlocksWaitForAFailingStore(t *testing.T) {
	c := newCluster(t)
	folder, fail := c.mountedStore()
	hurry := c.startSlowly("--store " + folder)
	heal := fail()
	c.plearnctl("submit %s --detach --id job --timeout 0s", cohort.inputs(t)).want(t, 1, "the store is failing")
	heal()
	c.submit("job", cohort)
	c.worker("")
	c.await("tile finished") // and the next ones read a block of data, and write one
	heal = fail()
	eventually(t, "the job to name its trouble", func() bool { return strings.Contains(c.status("job").Reason, "the store is failing") })
	hurry()
	heal()
	c.collect("job", cohort)
	if failed := c.journal.count(saying("tile failed")); failed > 0 {
		t.Errorf("%d tiles failed", failed)
	}
}
