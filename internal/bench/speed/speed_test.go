package speed

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plearn/plearn/pkg/simulate"
)

// timeCases runs speed, and returns its text and its JSON.
func timeCases(t *testing.T, args ...string) (string, []speedRow) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "figures.json")
	var output strings.Builder
	cmd := Command()
	cmd.SetArgs(append([]string{"--json", path}, args...))
	cmd.SetOut(&output)
	if err := cmd.ExecuteContext(t.Context()); err != nil {
		t.Fatal(err)
	}
	var saved struct{ Cases []speedRow }
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &saved) != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return output.String(), saved.Cases
}

func TestSpeed(t *testing.T) {
	if _, err := exec.LookPath("printf"); err != nil {
		t.Skip("no printf to stand in for the command that gives G")
	}
	t.Setenv("PLEARN_TESTDATA", "")
	const only = "^ar2:60x20|--help|^brca348:protein run --fdr|^ar2:100x100 submit|^random:300x900 query --target A --evidence|reanalyze.*again"
	output, rows := timeCases(t, "--gram", "printf 2%.0s%.0s", "--only", only, "ar2:60x20", "targets", "real", "cluster", "commands", "--", "--fdr", "0.1")
	if len(rows) != 6 {
		t.Fatalf("got\n%s", output)
	}
	run, help, absent := rows[0], rows[1], rows[2]
	var total float64
	for _, stage := range run.Stages {
		total += stage.Seconds
	}
	if run.Samples != 60 || run.G != run.Seconds/2 || run.NetG >= run.G || run.Target.NetG != 8 || math.Abs(total-run.Seconds) > 1e-9 {
		t.Errorf("the run is %+v", run)
	}
	if help.Target.Seconds != 0.05 || help.G != 0 || !strings.Contains(absent.LeftOut, "PLEARN_TESTDATA") {
		t.Errorf("got %+v and %+v", help, absent)
	}
	for _, row := range rows[3:] {
		if row.Seconds == 0 || row.LeftOut != "" {
			t.Errorf("got %+v", row)
		}
	}
}

func TestScanAndEnrichAreTimed(t *testing.T) {
	output, rows := timeCases(t, "--only", "^random:300x900 (scan|enrich)", "commands")
	if len(rows) != 4 || slices.ContainsFunc(rows, func(r speedRow) bool { return r.Seconds == 0 || r.LeftOut != "" }) {
		t.Errorf("got\n%s", output)
	}
}

func TestSpeedLeavesOutLongRuns(t *testing.T) {
	if output, rows := timeCases(t, "--limit", "1ns", "ar2:60x20"); rows[0].Seconds != 0 || !strings.Contains(output, "ar2:60x20 run: inspect expects") {
		t.Errorf("got\n%s", output)
	}
}

func TestWorstGapsComeFirst(t *testing.T) {
	var out strings.Builder
	writeGaps(&out, []speedRow{
		{Name: "met", G: 2, Target: target{G: 4}},
		{Name: "peer", usage: usage{CPU: 5}, F1: 0.8, Peer: &score{F1: 0.6, CPU: 100}, Target: target{PeerRatio: 40}},
		{Name: "memory", usage: usage{Bytes: 3 << 30}, Target: target{Bytes: 1 << 30}},
	})
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	for i, want := range []string{"3.00  memory", "2.00  peer: 20 times less CPU", "0.75  peer: F1", "0.50  met"} {
		if !strings.Contains(lines[i+1], want) {
			t.Errorf("no %q in line %d of\n%s", want, i+1, &out)
		}
	}
}

func TestAWrongPredictionIsAMiss(t *testing.T) {
	for predicted, missed := range map[float64]bool{1.9: true, 2.1: false, 7.9: false, 8.1: true} {
		var out strings.Builder
		if (speedRow{NetG: 2, GramSeconds: 2, Predicted: predicted}).write(&out); strings.Contains(out.String(), "MISSED") != missed {
			t.Errorf("4 seconds, predicted as %v, give %s", predicted, &out)
		}
	}
}

func TestRealStudiesComeInEveryCombination(t *testing.T) {
	var got []string
	for _, data := range realData() {
		if strings.HasPrefix(data, "metabric") || data == "sachs" {
			got = append(got, filepath.ToSlash(strings.Join(realInputs("", data), " ")))
		}
	}
	const e, m, c = "--expression metabric/expression.tsv.gz", "--mutations metabric/mutations.tsv.gz", "--clinical metabric/clinical.tsv"
	if want := []string{e, m, e + " " + m, c, e + " " + c, m + " " + c, e + " " + m + " " + c, "sachs/sachs.tsv"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestRandomShapesFollowTheSeed(t *testing.T) {
	if !slices.Equal(randomShapes(1), randomShapes(1)) || slices.Equal(randomShapes(1), randomShapes(2)) {
		t.Error("the shapes must depend on the seed, and on it alone")
	}
	for seed := range uint64(50) {
		for _, shape := range randomShapes(seed) {
			if d, err := simulate.ParseShape(shape); err != nil || d.Samples < 100 || d.Samples > 10000 || d.Variables > 250000 {
				t.Errorf("%s: %v", shape, err)
			}
		}
	}
}
