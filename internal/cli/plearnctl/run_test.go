package plearnctl

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/plearn/plearn/internal/cli"
	"github.com/plearn/plearn/pkg/compare"
	"github.com/plearn/plearn/pkg/result"
)

func TestExampleFindsItsNetwork(t *testing.T) {
	t.Chdir(t.TempDir())
	got := answerOf[struct {
		Run   summary
		Truth compare.Agreement
	}](t, "example")
	if got.Run.Samples != 300 || got.Truth.Precision < 0.85 || got.Truth.Recall < 0.5 {
		t.Errorf("got %d samples, precision %.2f and recall %.2f", got.Run.Samples, got.Truth.Precision, got.Truth.Recall)
	}
	wantAll(t, contentOf(t, "example/result/edges.tsv"), "expression:CDH1\tmutations:CDH1\t-", "expression:ERBB2\texpression:GRB7\t0.")

	// Flags, on one thread, must give the same tables as the study.yaml did.
	wantAll(t, succeed(t, "run -j 1 -o again --expression example/expression.tsv --methylation example/methylation.tsv --mutations example/mutations.maf"),
		"Samples    300", "Top hubs", "mutations    TP53 (", "Result     again")
	tables, _ := filepath.Glob("again/*.tsv")
	for _, table := range append(tables, "again/edges.tsv") {
		if contentOf(t, table) != contentOf(t, filepath.Join("example/result", filepath.Base(table))) {
			t.Errorf("%s differs", table)
		}
	}
	run, err := result.ReadRun("again")
	if err != nil {
		t.Fatal(err)
	}
	if len(run.Report.Files) != 3 || len(run.Report.Files[0].SHA256) != 64 || !filepath.IsAbs(run.Inputs.Expression) || run.Threads != 1 {
		t.Errorf("run.json has %+v", run.Source)
	}
}

// The limit leaves the heap no share of the data, whose files are gone before the learning.
func TestAStudyKeptInFilesGivesTheSameTables(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "simulate tcga -n 100 -p 200 --out sim")
	succeed(t, "run sim/study.yaml --out plain")
	succeed(t, "run sim/study.yaml --out paged --max-memory 800MB --scratch spare-room")
	for _, table := range []string{"edges.tsv", "nodes.tsv"} {
		if contentOf(t, "paged/"+table) != contentOf(t, "plain/"+table) {
			t.Errorf("%s differs", table)
		}
	}
	if left, err := os.ReadDir("spare-room"); err != nil || len(left) > 0 {
		t.Errorf("the scratch folder holds %v (%v)", left, err)
	}
	if strings.Contains(contentOf(t, "paged/run.json"), "spare-room") {
		t.Error("run.json names the scratch folder")
	}
	if status, _, stderr := invoke(t, "inspect sim/study.yaml --max-memory 800MB --scratch sim/study.yaml/x"); status == 0 || !strings.Contains(stderr, "another folder with --scratch") {
		t.Errorf("exit %d: %s", status, stderr)
	}
}

func TestSimulateRunCompare(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "simulate ar2 -n 1000 -p 30 --out sim")
	succeed(t, "simulate ar2 -n 1000 -p 30 --out sim")
	edges := answerOf[summary](t, "run sim/data.csv --all-pairs --out r").Edges
	if rows, pairs := len(tableOf(t, "r/edges.tsv")), len(tableOf(t, "r/pairs.tsv")); rows != edges || pairs != 30*29/2 {
		t.Errorf("got %d rows for %d edges, and %d pairs", rows, edges, pairs)
	}
	c := answerOf[compare.Comparison](t, "compare r sim/moral.tsv")
	if c.Found != edges || c.Reference != 57 || c.F1 < 0.75 || c.ROC == nil || *c.ROC < 0.9 || *c.PrecisionRecall < 0.8 {
		t.Errorf("got %+v", c)
	}

	succeed(t, "run sim/data.csv --fdr 1e-12 --out strict")
	if c := answerOf[compare.Comparison](t, "compare strict r"); c.ROC != nil || len(c.Lost) == 0 || len(c.Lost)-len(c.Gained) != edges-c.Found {
		t.Errorf("got %+v", c)
	}
	wantAll(t, succeed(t, "compare r/edges.tsv r"), "F1         1.000", "Lost: 0 edges")

	save(t, "typo.tsv", "from\tto\nV1\tv2\n")
	wantAll(t, succeed(t, "compare r typo.tsv"), "only one side knows: v2")
	save(t, "other.csv", "\ufeffSource;Target\r\nTP53;MDM2\r\n")
	if status, _, stderr := invoke(t, "compare r other.csv"); status != cli.ExitBadInput || !strings.Contains(stderr, "share no variable") {
		t.Errorf("exit %d: %s", status, stderr)
	}
}

// noise returns a table of independent normal columns, but for a second one
// that follows the first with the given slope.
func noise(header string, samples int, slope float64) string {
	rng := rand.New(rand.NewPCG(1, 1))
	var table strings.Builder
	fmt.Fprintln(&table, header)
	for range samples {
		x := rng.NormFloat64()
		fmt.Fprintf(&table, "%.4f,%.4f,%.4f\n", x, slope*x+rng.NormFloat64(), rng.NormFloat64())
	}
	return table.String()
}

func TestNamesStayTextAndTinyPValuesSurvive(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "t.csv", noise("=SUM(A1),\"a\"\"b\x1b[2J\",z", 1000, 10))
	if output := succeed(t, "run t.csv --out r"); strings.Contains(output, "\x1b") {
		t.Errorf("an escape code reached the terminal: %q", output)
	}
	edge := tableOf(t, "r/edges.tsv")[0]
	// (1 - r²)^(n/2) is about 1e-1000.
	_, exponent, _ := strings.Cut(edge["p"], "e-")
	if edge["from"] != "'=SUM(A1)" || edge["to"] != "a\"b\x1b[2J" || len(exponent) != 4 {
		t.Errorf("got %q", edge)
	}
	if c := answerOf[compare.Comparison](t, "compare r/edges.tsv r"); c.F1 != 1 {
		t.Errorf("got %+v", c)
	}
}

func TestEmptyGraphComesWithItsReason(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "t.csv", noise("x,y,z", 50, 0))
	s := answerOf[summary](t, "run t.csv --fdr 0.001 --out r")
	if s.Edges != 0 || s.WhyEmpty == "" || len(tableOf(t, "r/edges.tsv")) != 0 {
		t.Fatalf("got %+v", s)
	}
	wantAll(t, succeed(t, "run t.csv --fdr 0.001 --out r"), s.WhyEmpty)
}

func TestOneTestOfATwoByTwoTable(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "t.csv", "x,y\n"+strings.Repeat("0,0\n1,1\n", 30)+strings.Repeat("0,1\n1,0\n", 10))
	got := answerOf[map[string]any](t, "test t.csv x y")
	// G = 2 Σ O log(O/E), with every E at 20.
	g := 2 * (60*math.Log(1.5) + 20*math.Log(0.5))
	if math.Abs(got["statistic"].(float64)-g) > 1e-6 || got["df"] != 1.0 || math.Abs(got["p"].(float64)/math.Erfc(math.Sqrt(g/2))-1) > 1e-6 {
		t.Errorf("got %v, want G = %v", got, g)
	}
	wantAll(t, succeed(t, "test t.csv x y"), "20.9299")
}

func TestInspectTellsWhatARunWouldUse(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "simulate tcga -n 100 -p 300 --out .")
	var kept string
	for line := range strings.Lines(contentOf(t, "mutations.maf")) {
		if !strings.Contains(line, "TCGA-ZZ-0007") {
			kept += line
		}
	}
	save(t, "mutations.maf", kept)
	before := filesHere()

	got := answerOf[inspection](t, "inspect study.yaml")
	wantAll(t, succeed(t, "inspect study.yaml --max-memory 1MiB"), "mutations.maf", "TCGA-ZZ-0007", "Variables dropped", "99 samples", "would be refused")
	if filesHere() != before {
		t.Errorf("inspect wrote files: %s", filesHere())
	}
	run := answerOf[summary](t, "run study.yaml --out r")
	if got.Samples != 99 || got.Variables != run.Variables || len(got.Nodes) != len(tableOf(t, "r/nodes.tsv")) || !got.Fits || got.Bytes <= 0 {
		t.Errorf("inspect found %d × %d, and the run %d × %d", got.Samples, got.Variables, run.Samples, run.Variables)
	}
	files, _ := filepath.Glob("r/*")
	for _, file := range files {
		if strings.Contains(contentOf(t, file), "TCGA-ZZ") {
			t.Errorf("%s names a patient", file)
		}
	}
}

func TestInterruptLeavesNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent Ctrl-C here")
	}
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	succeed(t, "simulate ar2-binary -n 500 -p 3000 --out sim")
	// The first waits for its input, and the second has minutes of work.
	for line, cue := range map[string]string{"run - --out r": "reading", "run sim/data.csv --exact -j 1 --out r": "%"} {
		cmd := exec.CommandContext(t.Context(), program, strings.Fields(line)...)
		cmd.Env = append(os.Environ(), asProgram+"=1")
		_, stdinErr := cmd.StdinPipe()
		stderr, stderrErr := cmd.StderrPipe()
		if err := errors.Join(stdinErr, stderrErr, cmd.Start()); err != nil {
			t.Fatal(err)
		}
		for word := ""; !strings.Contains(word, cue); {
			if _, err := fmt.Fscan(stderr, &word); err != nil {
				t.Fatalf("%s never printed %q: %v", line, cue, err)
			}
		}
		if err := cmd.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		rest, _ := io.ReadAll(stderr)
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != cli.ExitFailure || !strings.Contains(string(rest), "interrupted") || filesHere() != "sim" {
			t.Errorf("%s: %v, printed %q and left %s", line, err, rest, filesHere())
		}
	}
}
