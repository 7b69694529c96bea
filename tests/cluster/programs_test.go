//go:build unix

package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait. It is far above what any takes.
const patience = 3 * time.Minute

var (
	scratch    string // holds the programs and the studies
	buildFlags []string
	attributes *syscall.SysProcAttr
)

func TestMain(m *testing.M) {
	// The tests mostly wait for leases, so more of them fit than there are cores.
	if err := flag.Set("test.parallel", "4"); err != nil {
		panic(err)
	}
	var err error
	if scratch, err = os.MkdirTemp("", "plearn-cluster-"); err != nil {
		panic(err)
	}
	m.Run()
	_ = os.RemoveAll(scratch)
}

var build = sync.OnceValue(func() error {
	// Listing the sources tells go test's cache that the outcome depends on them.
	for _, dir := range []string{"cmd", "coordinator", "internal", "pkg", "worker"} {
		_ = filepath.WalkDir("../../"+dir, func(string, fs.DirEntry, error) error { return nil })
	}
	overlay := filepath.Join(scratch, "overlay.json")
	const added = `{"Replace": {"../../cmd/plearnd/columns.go": "testdata/columns.go", "../../cmd/plearnctl/columns.go": "testdata/columns.go"}}`
	if err := os.WriteFile(overlay, []byte(added), 0o600); err != nil {
		return err
	}
	for _, arguments := range [][]string{
		slices.Concat(buildFlags, []string{"-overlay", overlay, "-o", scratch, "../../cmd/plearnd", "../../cmd/plearnctl"}),
		{"-o", filepath.Join(scratch, "etcd"), "go.etcd.io/etcd/server/v3"},
	} {
		command := exec.Command("go", append([]string{"build", "-buildvcs=false", "-ldflags=-s -w"}, arguments...)...)
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, output)
		}
	}
	return nil
})

// command prepares one of the programs, in an environment of its own.
func command(ctx context.Context, environment []string, program string, arguments ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(scratch, program), arguments...)
	cmd.SysProcAttr = attributes
	cmd.Env = append([]string{"HOME=" + scratch, "AWS_EC2_METADATA_DISABLED=true", "GORACE=halt_on_error=1 atexit_sleep_ms=0"}, environment...)
	return cmd
}

// outcome is what a command printed, and its exit status.
type outcome struct {
	status         int
	stdout, stderr string
}

func execute(t testing.TB, environment []string, program string, arguments ...string) outcome {
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := command(ctx, environment, program, arguments...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return outcome{-1, "", err.Error()}
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// want checks the exit status, and that each text was printed.
func (o outcome) want(t testing.TB, status int, texts ...string) outcome {
	t.Helper()
	if o.status != status || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(o.stdout+o.stderr, text) }) {
		t.Fatalf("want exit %d and %q; got exit %d and\n%s%s", status, texts, o.status, o.stdout, o.stderr)
	}
	return o
}

func decoded[T any](t testing.TB, o outcome) (value T) {
	t.Helper()
	must(t, json.Unmarshal([]byte(o.want(t, 0).stdout), &value))
	return value
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		asked := time.Now()
		if happened() {
			return
		}
		time.Sleep(10*time.Millisecond + 3*time.Since(asked)) // leaves most of the CPU to the daemons
	}
	t.Fatalf("gave up waiting for %s", what)
}

// study is simulated data and the flags to learn from it with.
type study struct{ design, flags string }

var (
	small  = study{"ar2 -n 120 -p 40", ""}
	layers = study{"tcga -n 120 -p 400", ""} // enough pairs for the screen and conditional stages
)

func (s study) with(flags string) study { return study{s.design, flags} }

var made sync.Map // of a command line, the function that runs it once

// once runs a plearnctl command into a folder, which all tests then share.
func once(t testing.TB, line string) (dir string) {
	t.Helper()
	type product struct {
		dir string
		outcome
	}
	run, _ := made.LoadOrStore(line, sync.OnceValue(func() product {
		parent, err := os.MkdirTemp(scratch, "")
		must(t, err)
		dir := filepath.Join(parent, "out")
		return product{dir, execute(t, nil, "plearnctl", append(strings.Fields(line), "--out", dir)...)}
	}))
	result := run.(func() product)()
	result.want(t, 0)
	return result.dir
}

// inputs returns the study's arguments to run and submit.
func (s study) inputs(t testing.TB) string {
	t.Helper()
	dir := once(t, "simulate "+s.design)
	for _, name := range []string{"study.yaml", "data.csv"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name) + " " + s.flags
		}
	}
	t.Fatalf("simulate %s wrote no input", s.design)
	return ""
}

// check compares a result folder's tables with the local run's.
func (s study) check(t testing.TB, dir string) {
	t.Helper()
	want, got := tables(t, once(t, "run "+s.inputs(t))), tables(t, dir)
	if strings.Count(want["edges.tsv"], "\n") < 5 {
		t.Fatalf("%v has too few edges to show anything", s)
	}
	if !maps.Equal(got, want) {
		t.Fatalf("%v: the tables in %s are not the local run's", s, dir)
	}
}

func tables(t testing.TB, dir string) map[string]string {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.tsv"))
	contents := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		must(t, err)
		contents[filepath.Base(path)] = string(content)
	}
	return contents
}
