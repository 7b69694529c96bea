package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plearn/plearn/internal/cluster/credentials"
	"github.com/plearn/plearn/internal/cohort/source/sourcetest"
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
		run(t, c.plearnctl("simulate", "genome", "-n", "287", "-p", "6000", "--out", "study")...)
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
		wantAll(t, c.metrics(t, c.pods(t, "coordinator")[0], credentials.Coordinator), "go_gc_gomemlimit_bytes 3.65")
		wantAll(t, c.metrics(t, c.pods(t, "worker")[0], credentials.Worker), "plearn_worker_disk_bytes 0")
	})
	step("several users", c.shareAndRevoke)
	step("worker deleted", func(t *testing.T) {
		c.duringJobs(t, "worker", func() []string {
			return c.kubectl("delete", "pod", c.pods(t, "worker")[0], "--grace-period=1")
		}, "")
	})
	deleteLeader := func(t *testing.T, id string) {
		c.duringJobs(t, id, func() []string { return c.kubectl("delete", "pod", c.leader(t)) }, takenOver)
	}
	step("leader deleted", func(t *testing.T) { deleteLeader(t, "leader") })
	step("workers scaled", func(t *testing.T) {
		// It ends at the number that Helm set, which an upgrade would dispute.
		for _, replicas := range []string{"4", "2"} {
			c.duringJobs(t, "scaled"+replicas, func() []string {
				return c.kubectl("scale", "deployment/plearn-worker", "--replicas="+replicas)
			}, "")
		}
	})
	step("upgrade", func(t *testing.T) {
		before := slices.Concat(c.pods(t, "coordinator"), c.pods(t, "worker"))
		round := 0
		c.duringJobs(t, "upgrade", func() []string {
			round++
			return c.helm("upgrade", "--set", "worker.resources.limits.memory=800Mi", "--set", fmt.Sprintf("coordinator.podAnnotations.round=r%[1]d,worker.podAnnotations.round=r%[1]d,etcd.podAnnotations.round=r%[1]d", round))
		}, takenOver)
		for _, pod := range slices.Concat(c.pods(t, "coordinator"), c.pods(t, "worker")) {
			if slices.Contains(before, pod) {
				t.Errorf("the upgrade left %s", pod)
			}
		}
		// Workers so small keep every block in their scratch volumes.
		run(t, c.plearnctl("submit", table, "--id", "small", "--out", "small", "--timeout", patience.String())...)
		sameTables(t, "small", "local")
		if secrets(t) != certificates {
			t.Error("the upgrade changed the certificates")
		}
		if _, err := try(t.Context(), "", c.helm("upgrade", "--set", "etcd.replicas=5")...); err == nil || !strings.Contains(err.Error(), "must stay 3") {
			t.Errorf("resizing etcd: %v", err)
		}
	})
	step("etcd resized from a rendered chart", func(t *testing.T) {
		manifest := run(t, c.helm("template", "--set", "etcd.replicas=5", "--show-only", "templates/etcd.yaml")...)
		if _, err := try(t.Context(), manifest, c.kubectl("apply", "--dry-run=server", "--filename=-")...); err == nil || !strings.Contains(err.Error(), "immutable") {
			t.Errorf("got %v", err)
		}
	})

	if *host == "" {
		t.Fatal("the rest needs -host")
	}
	service := sourcetest.StartAt(t, *host)
	study := []string{"--reuse-values", "--wait", "--set", fmt.Sprintf("studies.brca.share={lab},studies.brca.cohort=%s,studies.brca.settings.source-url=%s/gdc", sourcetest.Project, service.URL)}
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

// shareAndRevoke has two users, an admin, and the first user, who is in Ada's group.
func (c *cluster) shareAndRevoke(t *testing.T) {
	as := func(holder string, args ...string) []string {
		return c.plearnctl(append(args, "--credentials", holder, "--timeout", patience.String())...)
	}
	refused := func(command []string, want string) {
		if _, err := try(t.Context(), "", command...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", command, err, want)
		}
	}
	run(t, as("ada", "submit", table, "--id", "hers", "--share", "lab", "--out", "hers")...)
	sameTables(t, "hers", "local")
	refused(as("bo", "fetch", "hers", "--out", "stolen"), "there is no job")
	refused(as("ada", "status", "plain"), "there is no job")
	run(t, c.plearnctl("fetch", "hers", "--out", "shared")...)
	sameTables(t, "shared", "local")
	refused(c.plearnctl("delete", "hers"), "only ada or an admin")

	plearnd := filepath.Join(c.programs, "plearnd")
	run(t, plearnd, "backup", "backup", "--credentials", "operator")
	run(t, as("operator", "delete", "ada/hers")...)
	wantAll(t, run(t, plearnd, "restore", "backup", "--credentials", "operator"), "Restored 1 job")
	wantAll(t, run(t, as("ada", "list")...), "hers")

	run(t, as("operator", "revoke", "user:bo")...)
	refused(as("bo", "list"), "revoked")
	wantAll(t, run(t, as("operator", "audit")...), "user:ada", "ada/hers", "user:bo")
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
