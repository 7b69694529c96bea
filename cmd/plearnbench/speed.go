package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/plearn/plearn/internal/kernel"
	"github.com/plearn/plearn/internal/result"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/simulate"
)

// defaultCases end with the size of the paper's breast-cancer study.
var defaultCases = []string{"tcga:300x2000", "random:1000x5000", "genome:287x62198"}

// speedTest times whole plearnctl commands.
type speedTest struct {
	plearnctl string
	gram      string
	repeat    int
	seed      uint64
	runFlags  []string
	scratch   string
}

// timing is one run.
type timing struct {
	wall, cpu time.Duration
	peakBytes uint64
	run       *result.Run
}

func speedCommand() *cobra.Command {
	var test speedTest
	cmd := &cobra.Command{
		Use:   "speed [KIND:NxP | TABLE | study.yaml]... [-- FLAGS OF RUN]",
		Short: "Time whole runs, from reading to writing, with their peak memory",
		Long: `Time whole plearnctl run commands on simulated shapes or on files, and report the median run.

Times are also given in G, the time that the 2np² operations of X'X take in float32 on all cores, for the
n samples and p variables that the run used. G comes from the --gram command, or else from plearn's kernel.`,
		Example: `  plearnbench speed --repeat 3 genome:287x62198 study.yaml
  plearnbench speed hubs:300x900 -- --method paper`,
		RunE: func(cmd *cobra.Command, cases []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				cases, test.runFlags = cases[:dash], cases[dash:]
			}
			if len(cases) == 0 {
				cases = defaultCases
			}
			return test.run(cmd.Context(), cmd.OutOrStdout(), cases)
		},
	}
	cmd.Flags().StringVar(&test.plearnctl, "plearnctl", "", "the program to time (default: built from this checkout)")
	cmd.Flags().StringVar(&test.gram, "gram", "", "a command that, given n and p as further arguments, prints G in seconds")
	cmd.Flags().IntVar(&test.repeat, "repeat", 1, "runs of each case")
	cmd.Flags().Uint64Var(&test.seed, "seed", 1, "seed of the simulated data")
	return cmd
}

func (t *speedTest) run(ctx context.Context, out io.Writer, cases []string) (err error) {
	if t.repeat < 1 {
		return errors.New("--repeat must be 1 or more")
	}
	if t.scratch, err = os.MkdirTemp("", "plearnbench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(t.scratch)) }()
	if t.plearnctl == "" {
		t.plearnctl = filepath.Join(t.scratch, "plearnctl.exe")
		if _, _, err := call(ctx, "go", "build", "-o", t.plearnctl, "github.com/plearn/plearn/cmd/plearnctl"); err != nil {
			return err
		}
	}
	for i, name := range cases {
		input, err := t.input(ctx, name, filepath.Join(t.scratch, strconv.Itoa(i)))
		if err != nil {
			return err
		}
		timings := make([]timing, t.repeat)
		for k := range timings {
			if timings[k], err = t.timeRun(ctx, input); err != nil {
				return err
			}
		}
		if err := t.report(ctx, out, name, timings); err != nil {
			return err
		}
	}
	return nil
}

// input returns the file to run on. Another process simulates it, because
// Linux starts a child's peak memory at its parent's.
func (t *speedTest) input(ctx context.Context, name, dir string) (string, error) {
	if _, err := os.Stat(name); err == nil {
		return name, nil
	}
	design, err := parseShape(name)
	if err != nil {
		return "", fmt.Errorf("%w, and no file", err)
	}
	kind, _, _ := strings.Cut(name, ":")
	_, _, err = call(ctx, t.plearnctl, "simulate", kind, "--out", dir,
		"--samples", fmt.Sprint(design.Samples), "--variables", fmt.Sprint(design.Variables), "--seed", fmt.Sprint(t.seed))
	if design.Kind == simulate.TCGA || design.Scenario == simulate.Mutations || design.Scenario == simulate.Batch {
		return filepath.Join(dir, "study.yaml"), err
	}
	return filepath.Join(dir, "data.csv"), err
}

func (t *speedTest) timeRun(ctx context.Context, input string) (timing, error) {
	dir := filepath.Join(t.scratch, "result")
	start := time.Now()
	_, state, err := call(ctx, t.plearnctl, slices.Concat([]string{"run", input}, t.runFlags, []string{"--out", dir})...)
	if err != nil {
		return timing{}, err
	}
	timed := timing{wall: time.Since(start), cpu: state.UserTime() + state.SystemTime(), peakBytes: peakMemory(state)}
	timed.run, err = result.ReadRun(dir)
	return timed, errors.Join(err, os.RemoveAll(dir))
}

// gramSeconds measures G, and says by what.
func (t *speedTest) gramSeconds(ctx context.Context, n, p int) (float64, string, error) {
	words := strings.Fields(t.gram)
	if len(words) == 0 {
		return kernel.GramSeconds(n, p, runtime.GOMAXPROCS(0)), "plearn's own kernel", nil
	}
	output, _, err := call(ctx, words[0], append(words[1:], strconv.Itoa(n), strconv.Itoa(p))...)
	if err != nil {
		return 0, "", err
	}
	seconds, err := strconv.ParseFloat(strings.TrimSpace(output), 64)
	if err != nil || seconds <= 0 {
		return 0, "", fmt.Errorf("%s printed %q, not a number of seconds", t.gram, output)
	}
	return seconds, t.gram, nil
}

func (t *speedTest) report(ctx context.Context, out io.Writer, name string, timings []timing) error {
	slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(a.wall, b.wall) })
	median := timings[len(timings)/2]
	run := median.run
	g, source, err := t.gramSeconds(ctx, run.Samples, run.Variables)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%s: %d samples, %d variables, %d edges; method %s, %s kernels, %d threads\n",
		name, run.Samples, run.Variables, run.Edges, run.Options.Method, run.Kernel, run.Threads)
	fmt.Fprintf(out, "  G is %.3g s, by %s\n", g, source)

	stages := slices.Concat(run.Before, run.Stages)
	rest := median.wall.Seconds()
	for _, stage := range stages {
		rest -= stage.Seconds
	}
	stages = append(stages, plearn.StageTime{Name: "start and write", Seconds: rest}, plearn.StageTime{Name: "whole command", Seconds: median.wall.Seconds()})
	for _, stage := range stages {
		fmt.Fprintf(out, "  %-20s %9.3f s %9.2f G\n", stage.Name, stage.Seconds, stage.Seconds/g)
	}
	if len(timings) > 1 {
		fmt.Fprintf(out, "  %d runs took %.3f to %.3f s\n", len(timings), timings[0].wall.Seconds(), timings[len(timings)-1].wall.Seconds())
	}
	peak := "unknown"
	if median.peakBytes > 0 {
		peak = humanize.IBytes(median.peakBytes)
	}
	_, err = fmt.Fprintf(out, "  %.2f cores busy, peak memory %s\n\n", median.cpu.Seconds()/median.wall.Seconds(), peak)
	return err
}

// call runs a program, and returns its standard output.
func call(ctx context.Context, program string, args ...string) (string, *os.ProcessState, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", nil, fmt.Errorf("%s: %w\n%s", cmd, err, stderr.String())
	}
	return string(output), cmd.ProcessState, nil
}
