//go:build unix

package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/result"
)

var methods = []string{plearn.MethodAveraged, plearn.MethodRefined, plearn.MethodPaper}

func everyMethod(s study) (studies []study) {
	for _, method := range methods {
		studies = append(studies, s.with("--seed 7 --target mutations:TP53 --method "+method))
	}
	return studies
}

var everyOption = []study{
	{"random -n 60 -p 450", "--all-pairs --multiple-test bky"}, // too large a result for one message
	{"hubs+hidden -n 150 -p 150", "--method averaged --decoys --bootstrap 2 --forbid V1~V2 --require V3>V9"},
	{"random+rewired -n 400 -p 80", "--by group"},
}

func TestTablesAreTheLocalRuns(t *testing.T) {
	c, _ := oneMachine(t, "")
	studies, started := everyMethod(layers), 0
	for _, workers := range []int{1, 2, 5} {
		for ; started < workers; started++ {
			c.worker("")
		}
		c.awaitWorkers(workers)
		if workers == 5 {
			studies = append(studies, everyOption...)
		}
		for i, s := range studies {
			out := c.path(fmt.Sprint("result", workers, "-", i))
			c.plearnctl("submit %s --out %s", s.inputs(t), out).want(t, 0, "Submitted job-", "Edges")
			s.check(t, out)
		}
	}
	for _, worker := range c.awaitWorkers(5) {
		if worker.Finished == 0 {
			t.Errorf("%s took no part", worker.ID)
		}
	}
}

func TestLifeOfAJob(t *testing.T) {
	c, _ := oneMachine(t, "--max-running 1 --max-queued 3")
	for _, id := range []string{"first", "first", "second", "third", "third"} {
		c.submit(id, small)
	}
	if jobs := decoded[[]jobStatus](t, c.plearnctl("list --format json")); len(jobs) != 3 || jobs[0].ID != "first" || jobs[2].State != "queued" {
		t.Fatalf("got %+v", jobs)
	}
	c.plearnctl("submit %s --detach --id first", small.with("--fdr 0.01").inputs(t)).want(t, 2, "other data or options")
	c.plearnctl("submit %s --detach", small.inputs(t)).want(t, 1, "the queue is full", "--max-queued")
	c.plearnctl("status first").want(t, 0, "no workers")
	c.plearnctl("fetch first --out %s", c.path("early")).want(t, 1, "no result", "no workers")

	c.plearnctl("cancel first").want(t, 0, "cancelled")
	c.plearnctl("watch first").want(t, 1, "was cancelled by default")
	c.plearnctl("delete second").want(t, 0, "Deleted second")
	for _, verb := range []string{"status", "watch", "logs", "cancel", "delete", "fetch --out " + c.path("none")} {
		c.plearnctl("%s second", verb).want(t, 2, `no job "second"`)
	}

	c.worker("")
	c.plearnctl("logs -f third").want(t, 0, "submitted by default: 120 samples, 40 variables", "stage 1, factors", "succeeded")
	c.collect("third", small)
	c.plearnctl("cancel third").want(t, 0, "succeeded")
	run, err := result.ReadRun(c.path("third"))
	if must(t, err); run.Job != "third" || len(run.Report.Files) != 1 {
		t.Errorf("run.json has %+v", run.Source)
	}

	eventually(t, "the patients' data to go", func() bool { return len(c.objects("-data")) == 0 })
	c.plearnctl("delete first second third fourth").want(t, 2, "Deleted first", `no job "second"`, "Deleted third", `no job "fourth"`)
	if left := c.objects(""); len(left) != 1 || !strings.HasSuffix(left[0], "marker") {
		t.Errorf("the store still holds %v", left)
	}
	c.submit("first", small.with("--fdr 0.01"))
	c.collect("first", small.with("--fdr 0.01"))
}

func TestJobsShareAWorker(t *testing.T) {
	c, _ := oneMachine(t, "")
	c.submit("large", endless)
	c.worker("")
	c.await("tile finished")
	c.submit("little", small)
	c.collect("little", small)
	if state := c.status("large").State; state != "running" {
		t.Errorf("the large job is %s", state)
	}
	c.plearnctl("delete large").want(t, 0)
	eventually(t, "the worker to drop its tiles", func() bool { return c.awaitWorkers(1)[0].State == "idle" })
}

func TestBadJobsAreRefusedAndOthersGoOn(t *testing.T) {
	c, _ := oneMachine(t, "--max-data 100KB --max-kept 2")
	c.submit("good", small)
	must(t, os.WriteFile(c.path("flat.csv"), []byte("a,b\n"+strings.Repeat("1.5,2.5\n", 50)), 0o600))
	c.plearnctl("submit %s --detach", c.path("flat.csv")).want(t, 2, "needs two variables")
	c.plearnctl("submit %s --detach", layers.inputs(t)).want(t, 2, "--max-data")
	c.plearnctl("submit %s --detach", study{"ar2-binary -n 300 -p 100", ""}.inputs(t)).want(t, 2, "--max-data") // once unpacked
	c.plearnctl("submit %s --detach --id ../up", small.inputs(t)).want(t, 2, "cannot be a job's id")
	c.plearnctl("submit %s", small.inputs(t)).want(t, 2, "--out")
	c.submitMalformed()
	c.worker("")
	c.collect("good", small)
	c.submit("last", small)
	c.plearnctl("submit %s --detach", small.inputs(t)).want(t, 1, "--max-kept")
	eventually(t, "the refused uploads to go", func() bool { return len(c.objects("-data")) == 0 && len(c.objects("-study")) == 2 })
}

func TestBadUsage(t *testing.T) {
	c, _ := oneMachine(t, "--max-memory 1MiB")
	c.plearnctl("submit %s --detach", small.inputs(t)).want(t, 2, "--max-memory")
	c.plearnctl("list --server localhost").want(t, 2, "HOST:PORT")
	c.plearnctl("list --credentials %s", c.path("absent")).want(t, 2, "plearnd credentials user")
	c.plearnctl("list --server %s --timeout 0s", freeAddress()).want(t, 1, "is unavailable", "plearnd coordinator")
	for line, want := range map[string]string{
		"coordinator":                                      "--data-dir",
		"coordinator --data-dir d --listen 7420":           "HOST:PORT",
		"coordinator --data-dir d --max-data 4":            "unit",
		"coordinator --data-dir d --admit user:ada":        "worker:NAME",
		"coordinator --data-dir d --keep 30":               "30d",
		"credentials user a --group a.b --data-dir d -o o": "cannot name a group",
		"worker --threads 0":                               "--threads",
		"worker --etcd ftp://127.0.0.1:1":                  "https",
		"worker --log-format xml":                          "text or json",
		"credentials user ../ada --data-dir d -o o":        "cannot name a user",
		"credentials user ada":                             "required",
	} {
		c.plearnd("%s", line).want(t, 2, want)
	}
	others := fmt.Sprintf("--listen %s --etcd-listen %s", freeAddress(), freeAddress())
	c.plearnd("coordinator --data-dir %s %s", c.path("data"), others).want(t, 1, "another coordinator is using")
	c.plearnd("coordinator --data-dir %s --listen %s", c.path("other"), c.servers[0]).want(t, 1, "--listen")
	c.plearnd("coordinator --data-dir %s %s --etcd %s", c.path("other"), others, c.etcd[0]).want(t, 1, "the store is not this cluster's")
	c.plearnd("coordinator --data-dir %s %s --store %s", c.path("new"), others, filepath.Join(os.DevNull, "store")).want(t, 1, "check --store")
	c.plearnd("credentials user ada --data-dir %s --out %s", c.path("other"), c.path("ada")).want(t, 1, "no certificate authority")
}
