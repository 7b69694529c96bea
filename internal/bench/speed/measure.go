package speed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/bench/localcluster"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/result"
)

// leftOut says why a case has no figures, though nothing is wrong.
type leftOut string

func (why leftOut) Error() string { return string(why) }

// usage is what a command cost. Over several processes, CPU is the sum and
// Bytes the largest's.
type usage struct {
	Seconds float64 `json:"seconds"`
	CPU     float64 `json:"cpu_seconds"`
	Bytes   uint64  `json:"peak_bytes"`
}

func (u *usage) add(state *os.ProcessState) {
	u.CPU += (state.UserTime() + state.SystemTime()).Seconds()
	u.Bytes = max(u.Bytes, peakMemory(state))
}

// measure returns the median of a case's repeats.
func (t *speedTest) measure(ctx context.Context, c speedCase) (speedRow, error) {
	row := speedRow{Group: c.group, Name: c.name(), Target: c.target}
	err := t.enter(ctx, c.data)
	if err == nil && c.learns() {
		row.Predicted, err = t.space.figure(ctx, "expected_seconds", "inspect DATA", c.flags...)
	}
	if err != nil {
		return row, err
	}
	if row.Predicted > t.limit.Seconds() {
		return row, leftOut(fmt.Sprintf("inspect expects %v, which is over --limit", time.Duration(row.Predicted)*time.Second))
	}
	repeats := slices.Repeat([]speedRow{row}, t.repeat)
	for i := range repeats {
		if err := errors.Join(t.once(ctx, c, &repeats[i]), t.space.tidy()); err != nil {
			return row, err
		}
	}
	slices.SortFunc(repeats, func(a, b speedRow) int { return cmp.Compare(a.Seconds, b.Seconds) })
	median := repeats[len(repeats)/2]
	for _, r := range repeats {
		median.Repeats = append(median.Repeats, r.Seconds)
	}
	return median, nil
}

func (t *speedTest) once(ctx context.Context, c speedCase, row *speedRow) error {
	if err := t.timeCommand(ctx, c, &row.usage); err != nil || !c.learns() {
		return err
	}
	run, err := result.ReadRun(t.space.path(outFolder))
	if err != nil {
		return err
	}
	variables := float64(run.Variables)
	if slices.Contains(t.space.inputs, "--copy-number") { // G does not shrink by grouping genes
		if variables, err = t.space.figure(ctx, "variables", "inspect DATA --no-segments", c.flags...); err != nil {
			return err
		}
	}
	g, err := t.gramSeconds(ctx, run.Samples, int(variables))
	if err != nil {
		return err
	}
	row.describe(run, g)
	if c.target.PeerRatio > 0 && t.rscript != "" {
		return t.compareWithPeer(ctx, row)
	}
	return nil
}

func (t *speedTest) timeCommand(ctx context.Context, c speedCase, used *usage) error {
	args, err := t.space.expand(ctx, c.line)
	if err != nil {
		return err
	}
	var clusterFlags []string
	if c.cluster {
		cluster, running, err := localcluster.New(ctx)
		if err != nil {
			return err
		}
		defer func() {
			for _, daemon := range cluster.Stop() {
				// The daemons' work is the command's own only if it submits the job.
				if c.learns() {
					used.add(daemon)
				}
			}
		}()
		if err := t.startDaemons(running, cluster); err != nil {
			return err
		}
		clusterFlags = []string{"--server", cluster.Server, "--credentials", cluster.Credentials}
	}
	if c.before != "" {
		if err := t.space.do(ctx, c.before, clusterFlags...); err != nil {
			return err
		}
	}
	limited, cancel := context.WithTimeout(ctx, t.limit)
	defer cancel()
	*used, err = call(limited, io.Discard, t.plearnctl, slices.Concat(args, c.flags, clusterFlags)...)
	if err != nil && limited.Err() != nil {
		return leftOut(fmt.Sprintf("it was stopped after %v", t.limit))
	}
	return err
}

// describe adds what a run says of itself, given G in seconds.
func (r *speedRow) describe(run *result.Run, g float64) {
	r.Samples, r.Variables, r.Edges, r.Kernel = run.Samples, run.Variables, run.Edges, run.Kernel
	r.Stages = slices.Concat(run.Before, run.Stages)
	rest, net := r.Seconds, r.Seconds
	for _, stage := range r.Stages {
		if rest -= stage.Seconds; stage.Name == "read" {
			net -= stage.Seconds
		}
	}
	r.Stages = append(r.Stages, plearn.StageTime{Name: "rest", Seconds: rest})
	r.GramSeconds, r.G, r.NetG = g, r.Seconds/g, net/g
	switch {
	case run.Options.Method != plearn.DefaultOptions().Method || run.Options.Bootstrap > 0 || r.Target.G > 0:
	case r.Group == "real" && realG*g < realSeconds:
		r.Target.NetSeconds = realSeconds
	case r.Group == "real":
		r.Target.NetG = realG
	case g >= smallestG && g <= largestG:
		r.Target.NetG = anyShapeG
	}
}

// gramSeconds measures G, once for each size.
func (t *speedTest) gramSeconds(ctx context.Context, n, p int) (float64, error) {
	size, words := [2]int{n, p}, strings.Fields(t.gram)
	switch {
	case t.grams[size] > 0:
	case len(words) == 0:
		t.grams[size] = kernel.GramSeconds(n, p, runtime.GOMAXPROCS(0))
	default:
		seconds, err := printedSeconds(ctx, words[0], append(words[1:], strconv.Itoa(n), strconv.Itoa(p))...)
		if err != nil {
			return 0, err
		}
		t.grams[size] = seconds
	}
	return t.grams[size], nil
}

// printedSeconds runs a program that prints a time.
func printedSeconds(ctx context.Context, program string, args ...string) (float64, error) {
	var output strings.Builder
	if _, err := call(ctx, &output, program, args...); err != nil {
		return 0, err
	}
	seconds, err := strconv.ParseFloat(strings.TrimSpace(output.String()), 64)
	if err != nil || !(seconds > 0) {
		return 0, fmt.Errorf("%s printed %q, not a number of seconds", program, output.String())
	}
	return seconds, nil
}

// call runs a program.
func call(ctx context.Context, stdout io.Writer, program string, args ...string) (usage, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return usage{}, fmt.Errorf("%s: %w\n%s", cmd, err, stderr.String())
	}
	used := usage{Seconds: time.Since(start).Seconds()}
	used.add(cmd.ProcessState)
	return used, nil
}
