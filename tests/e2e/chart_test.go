package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// chartCase is values, and what the chart must and must not render for them.
type chartCase struct {
	values         string
	wanted, absent []string
}

var chartCases = map[string]chartCase{
	"defaults": {"", []string{"kind: StatefulSet", "value: 3481MiB", "--max-memory=2867MiB", "[Ingress, Egress]", "--memory=8192MiB",
		"--max-data=32Gi", "--disk=128Gi", "emptyDir: {sizeLimit: 128Gi}", "storage: 100Gi",
		"--user-max-queued=100", "--user-max-storage=50Gi", "admin-operator", "immutable: true", "--initial-cluster=$(MEMBERS)"}, []string{"CronJob", "cert-manager.io", "--keep", "--user-max-memory"}},
	"several groups": {
		"tls.certManager=true,tls.users={ada,bo},tls.groups.lab={ada},tls.groups.all={ada,bo},studies.a.cohort=A,studies.a.share={lab}," +
			"coordinator.keep=30d,coordinator.quotas.memory=2Gi,coordinator.quotas.kept=1000000,storage.volume.size=1.5T",
		[]string{`dnsNames: ["all.plearn-group","lab.plearn-group"]`, `dnsNames: ["lab.plearn-group"]`, "--share=lab",
			"--keep=30d", "--user-max-memory=2Gi", "--user-max-kept=1000000", "--user-max-storage=0.75T"}, nil,
	},
	"bucket": {
		"coordinator.replicas=2,storage.url=s3://b?region=r&prefix=p/,storage.secret=keys,worker.resources.limits.memory=1000Mi",
		[]string{`"--store=s3://b?region=r&prefix=p/"`, `secretRef: {name: "keys"}`, "--max-memory=700MiB", "--cache=500MiB"}, []string{"-store\n", "--user-max-storage"},
	},
	"outside etcd": {
		"etcd.external.endpoints={https://e1:2379,https://e2:2379},etcd.external.coordinatorSecret=one,etcd.external.workerSecret=two,etcd.external.shared=true",
		[]string{"--etcd=https://e1:2379,https://e2:2379", "--shared-etcd", `"name":"two"`}, []string{"StatefulSet", "etcd-authority", "Egress"},
	},
	"scratch volumes": {
		"worker.scratch.size=1Ti,worker.scratch.storageClass=fast,coordinator.maxData=64Gi",
		[]string{"--disk=1Ti", "volumeClaimTemplate:", "storage: 1Ti", "--max-data=64Gi"}, []string{"sizeLimit"},
	},
	"autoscaler": {
		"worker.autoscaling.enabled=true,worker.disruptionBudget.enabled=true,worker.disruptionBudget.maxUnavailable=25%",
		[]string{"HorizontalPodAutoscaler", "maxUnavailable: 25%"}, []string{"replicas: 2"},
	},
	"open to a network": {
		"coordinator.service.type=LoadBalancer,networkPolicy.monitors[0].ipBlock.cidr=10.0.0.0/8,tls.users={ada,bo}",
		[]string{"- ports: [{port: 7420}]\n    - ports: [{port: 7423}]", "user-bo"}, []string{"user-admin"},
	},
	"longest names": {
		"studies.abcdefghijklmno.cohort=TCGA-ACC,studies.abcdefghijklmno.settings.seed=12345678,studies.abcdefghijklmno.files.genes=TP53",
		[]string{"kind: CronJob", `seed: 12345678\nsource: gdc`, `"genes":"TP53"`}, nil,
	},
	"operators": {
		"tls.certManager=true,metrics.podMonitor.enabled=true,metrics.podMonitor.labels.release=prometheus",
		[]string{`commonName: "coordinator:default"`, "commonName: plearn etcd authority", "serverName: plearn-worker"}, []string{"kind: Secret"},
	},
}

func render(t *testing.T, values string) (string, error) {
	if _, err := exec.LookPath("helm"); err != nil {
		t.Skip("helm is not installed")
	}
	longest := strings.Repeat("n", 53)
	return try(t.Context(), "", "helm", "template", longest, filepath.Join(checkout(t).Root, "helm", "plearn"), "--kube-version=1.34.0", "--set", values)
}

func TestChartRenders(t *testing.T) {
	for name, c := range chartCases {
		t.Run(name, func(t *testing.T) {
			manifest, err := render(t, c.values)
			must(t, err)
			wantAll(t, manifest, c.wanted...)
			for _, text := range c.absent {
				if strings.Contains(manifest, text) {
					t.Errorf("it has %q", text)
				}
			}
			// A plain cluster does not know the operators' kinds.
			if *dist != "" && !strings.Contains(c.values, "certManager") {
				_, err := try(t.Context(), manifest, "kubectl", "create", "--dry-run=server", "--validate=strict", "--filename=-")
				must(t, err)
			}
		})
	}
}

func TestChartRefusesBadValues(t *testing.T) {
	for values, want := range map[string]string{
		"worker.replica=3":                           "replica",
		"workers.replicas=3":                         "workers",
		"worker.resources.limits.memory=4G":          "memory",
		"worker.scratch.size=100":                    "size",
		"etcd.replicas=2":                            "replicas",
		"studies.brca.source=gdc":                    "cohort",
		"studies.BRCA.cohort=TCGA-BRCA":              "BRCA",
		"studies.a.cohort=A,studies.a.schedule=week": "schedule",
		"tls.groups.lab={eve}":                       "not in tls.users",
		"coordinator.keep=soon":                      "keep",
		"coordinator.replicas=2":                     "must share their storage",
		"etcd.external.endpoints={https://e:2379}":   "needs etcd.external.",
	} {
		if _, err := render(t, values); err == nil || !strings.Contains(strings.SplitN(err.Error(), "\n", 2)[1], want) {
			t.Errorf("%s: got %v, want %q", values, err, want)
		}
	}
}
