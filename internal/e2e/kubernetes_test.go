package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plearn/plearn/internal/credentials"
	"github.com/plearn/plearn/internal/source/sourcetest"
)

const table = "study/data.csv"

// TestKubernetes takes one installation through its life.
func TestKubernetes(t *testing.T) {
	needDist(t)
	c := newCluster(t)
	step := func(name string, do func(t *testing.T)) {
		if !t.Run(name, do) {
			t.FailNow()
		}
	}
	step("local run", func(t *testing.T) {
		run(t, c.plearnctl("simulate", "genome", "-n", "287", "-p", "8000", "--out", "study")...)
		run(t, c.plearnctl("run", table, "--out", "local")...)
	})
	var notes string
	step("install", func(t *testing.T) { notes = run(t, c.helm("install", "--wait")...) })
	c.connect(t, notes)
	secrets := func(t *testing.T) string {
		return run(t, c.kubectl("get", "secrets", "--selector=app.kubernetes.io/name=plearn", "--output=jsonpath={.items[*].data}")...)
	}
	certificates := secrets(t)

	step("submit", func(t *testing.T) {
		run(t, c.plearnctl("submit", table, "--id", "plain", "--out", "plain", "--timeout", patience.String())...)
		sameTables(t, "plain", "local")
		wantAll(t, c.metrics(t, c.pods(t, "worker")[0], credentials.Worker), "go_gc_gomemlimit_bytes 3.65")
	})
	step("worker deleted", func(t *testing.T) {
		c.duringAJob(t, "worker", func() []string {
			return c.kubectl("delete", "pod", c.pods(t, "worker")[0], "--grace-period=1", "--wait=false")
		})
	})
	deleteLeader := func(t *testing.T, id string) {
		c.duringAJob(t, id, func() []string { return c.kubectl("delete", "pod", c.leader(t), "--wait=false") }, "taken over")
	}
	step("leader deleted", func(t *testing.T) { deleteLeader(t, "leader") })
	step("workers scaled", func(t *testing.T) {
		for _, replicas := range []int{3, 1, 2} {
			scale := c.kubectl("scale", "deployment/plearn-worker", fmt.Sprint("--replicas=", replicas))
			if replicas == 2 { // back to what Helm set
				run(t, scale...)
			} else {
				c.duringAJob(t, fmt.Sprint("scaled", replicas), func() []string { return scale })
			}
		}
	})
	step("upgrade", func(t *testing.T) {
		before := slices.Concat(c.pods(t, "coordinator"), c.pods(t, "worker"))
		round := 0
		c.duringAJob(t, "upgrade", func() []string {
			round++
			return c.helm("upgrade", "--set", fmt.Sprintf("coordinator.podAnnotations.round=r%[1]d,worker.podAnnotations.round=r%[1]d,etcd.podAnnotations.round=r%[1]d", round))
		}, "taken over")
		for _, pod := range slices.Concat(c.pods(t, "coordinator"), c.pods(t, "worker")) {
			if slices.Contains(before, pod) {
				t.Errorf("the upgrade left %s", pod)
			}
		}
		if secrets(t) != certificates {
			t.Error("the upgrade changed the certificates")
		}
		if _, err := try(t.Context(), "", c.helm("upgrade", "--set", "etcd.replicas=5")...); err == nil || !strings.Contains(err.Error(), "must stay 3") {
			t.Errorf("resizing etcd: %v", err)
		}
	})

	if *host == "" {
		t.Fatal("the rest needs -host")
	}
	service := sourcetest.StartAt(t, *host)
	study := []string{"--reuse-values", "--wait", "--set", fmt.Sprintf("studies.brca.cohort=%s,studies.brca.settings.source-url=%s/gdc", sourcetest.Project, service.URL)}
	step("CronJob", func(t *testing.T) { c.followReleases(t, service, study) })

	step("reinstall", func(t *testing.T) {
		run(t, "helm", "uninstall", name, "--namespace", c.namespace, "--wait", "--cascade=foreground", "--timeout", patience.String())
		values := slices.Concat(study[1:], []string{"--set", "studies.brca.suspend=true"})
		if *volumes { // on one node, any volume can be shared
			values = append(values, "--set", "coordinator.replicas=2,storage.volume.existingClaim=plearn-store,storage.volume.accessMode=ReadWriteMany")
		}
		run(t, c.helm("install", values...)...)
		run(t, c.plearnctl("fetch", "plain", "--out", "again", "--timeout", patience.String())...)
		sameTables(t, "again", "local")
		wantAll(t, c.runStudy(t, "restored"), "Nothing new")
	})
	if *volumes {
		step("leader deleted beside a standby", func(t *testing.T) { deleteLeader(t, "standby") })
	}
}

type job struct {
	State    string
	Fraction float64
	Ended    time.Time
}

func (c *cluster) status(t *testing.T, id string) (j job, err error) {
	out, err := try(t.Context(), "", c.plearnctl("status", id, "--format", "json")...)
	return j, errors.Join(err, json.Unmarshal([]byte(out), &j))
}

// duringAJob runs a command while a job is under way, and checks the job's
// result. It counts only if the job outlasts the command and logs the wanted
// events; on a fast cluster, that takes a queue of several jobs.
func (c *cluster) duringAJob(t *testing.T, prefix string, fault func() []string, events ...string) {
	for jobs := 1; jobs <= 16; jobs *= 2 {
		command := fault()
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		ids, ended := make([]string, jobs), make(chan error, jobs)
		for i := range ids {
			ids[i] = fmt.Sprintf("%s-%d-%d", prefix, jobs, i)
			go func() {
				_, err := try(ctx, "", c.plearnctl("submit", table, "--id", ids[i], "--out", ids[i], "--timeout", patience.String())...)
				ended <- err
			}()
		}
		await(t, func() error {
			if j, err := c.status(t, ids[0]); err != nil || j.Fraction == 0 && j.Ended.IsZero() {
				return errors.Join(err, fmt.Errorf("%s has not begun: %+v", ids[0], j))
			}
			return nil
		})
		run(t, command...)
		struck := time.Now()
		for range ids {
			must(t, <-ended)
		}
		c.settle(t)
		counts := false
		for _, id := range ids {
			sameTables(t, id, "local")
			var j job
			await(t, func() (err error) { j, err = c.status(t, id); return err })
			log := run(t, c.plearnctl("logs", id, "--timeout", patience.String())...)
			counts = counts || j.Ended.After(struck) && !slices.ContainsFunc(events, func(event string) bool { return !strings.Contains(log, event) })
		}
		if counts {
			return
		}
		t.Logf("%d jobs ended before the fault took effect", jobs)
	}
	t.Fatal("no job met the fault")
}

// followReleases has the CronJob see a first release, the same files again, and other files.
func (c *cluster) followReleases(t *testing.T, service *sourcetest.Server, study []string) {
	cohort := sourcetest.Simulated(330, 100)
	if os.Getenv("PLEARN_TESTDATA") != "" {
		cohort = sourcetest.Breast(t, 100)
	}
	all := len(cohort.Patients)
	service.Publish(1, cohort.Slice(0, all-60))
	service.Fail("/files", 1, sourcetest.Status(503))
	service.Fail("/data/", 2, sourcetest.Corrupt)
	service.Fail("/data/", 2, sourcetest.Cut(100))

	run(t, c.helm("upgrade", slices.Concat(study, []string{"--set", "studies.brca.schedule=* * * * *"})...)...)
	scheduled := func() []string {
		return strings.Fields(run(t, c.kubectl("get", "jobs", "--sort-by=.metadata.name",
			"--output=go-template={{range .items}}{{if .metadata.ownerReferences}}{{.metadata.name}} {{end}}{{end}}")...))
	}
	await(t, func() error {
		if len(scheduled()) == 0 {
			return errors.New("the CronJob has not fired")
		}
		return nil
	})
	run(t, c.helm("upgrade", slices.Concat(study, []string{"--set", "studies.brca.suspend=true"})...)...)
	var logs string
	for _, job := range scheduled() {
		logs += c.outputOf(t, job)
	}
	wantAll(t, logs, "New result: TCGA-BRCA at gdc, release 1.0", "answered 503", "its md5 is")

	service.Publish(2, cohort.Slice(0, all-60))
	service.Requests("")
	wantAll(t, c.runStudy(t, "unchanged"), "Nothing new: TCGA-BRCA at gdc, release 2.0")
	if downloads := service.Requests("/data/"); len(downloads) > 0 {
		t.Errorf("an unchanged release took %d downloads", len(downloads))
	}

	service.Publish(3, cohort.Slice(1, all))
	logs = c.runStudy(t, "changed")
	t.Log(logs[max(0, strings.Index(logs, "Changes since")):])
	wantAll(t, logs, "New result: TCGA-BRCA at gdc, release 3.0", "Changes since release-1.0", "60 gained, 1 lost", "- "+cohort.Patients[0].ID)
	if downloads := len(service.Requests("/data/")); downloads != 2*60 {
		t.Errorf("60 new patients took %d downloads", downloads)
	}
	if !regexp.MustCompile(`Edges +from \d+ to \d+: [1-9]\d* gained`).MatchString(logs) {
		t.Error("no edge was gained")
	}

	id := regexp.MustCompile(`TCGA-BRCA-3\.0-\w+`).FindString(logs)
	run(t, c.plearnctl("fetch", id, "--out", "scheduled", "--timeout", patience.String())...)
	must(t, os.WriteFile("cohort.yaml", []byte(service.Study("gdc")+"cache: cache\n"), 0o666))
	run(t, c.plearnctl("run", "cohort.yaml", "--out", "cohort-run")...)
	run(t, c.plearnctl("submit", "cohort.yaml", "--out", "cohort-submit", "--timeout", patience.String())...)
	sameTables(t, "scheduled", "cohort-run")
	sameTables(t, "cohort-submit", "cohort-run")
}

// runStudy starts the CronJob by hand, as the notes say to.
func (c *cluster) runStudy(t *testing.T, job string) string {
	run(t, c.kubectl("create", "job", job, "--from=cronjob/plearn-study-brca")...)
	return c.outputOf(t, job)
}

// outputOf waits for a Job to succeed, and returns what its pods printed.
func (c *cluster) outputOf(t *testing.T, job string) string {
	var conditions string
	await(t, func() error {
		if conditions = run(t, c.kubectl("get", "job", job, "--output=jsonpath={.status.conditions[*].type}")...); conditions == "" {
			return fmt.Errorf("%s has not ended", job)
		}
		return nil
	})
	logs := run(t, c.kubectl("logs", "--selector=job-name="+job, "--tail=-1")...)
	if strings.Contains(conditions, "Fail") {
		t.Fatalf("%s failed:\n%s", job, logs)
	}
	return logs
}
