// Package speed times whole plearnctl commands over a grid of data, beside their targets.
package speed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/plearn/plearn/pkg/simulate"
)

// speedTest times whole plearnctl commands.
type speedTest struct {
	plearnctl, plearnd string
	gram, rscript      string
	repeat, workers    int
	limit              time.Duration
	seed               uint64

	scratch string
	space   *workspace
	grams   map[[2]int]float64 // G by n and p
	peer    *score
}

// Command returns plearnbench speed.
func Command() *cobra.Command {
	t := speedTest{grams: map[[2]int]float64{}}
	cmd := &cobra.Command{
		Use:   "speed [GROUP | KIND:NxP | TABLE | study.yaml]... [-- FLAGS OF RUN]",
		Short: "Time whole commands, with their peak memory and their stages",
		Long: `Time whole plearnctl commands: the whole grid, some of its groups, or a run on the shapes and files named.
The groups are ` + strings.Join(groupNames(), ", ") + `.

Times are also given in G, the time that the 2np² operations of X'X take in float32 on all cores, for the
n samples and p variables that the run used, with no genes joined in segments.
G comes from the --gram command, or else from plearn's kernel.`,
		Example: `  plearnbench speed targets --rscript Rscript --json targets.json
  plearnbench speed types --only 'rare|missing'
  plearnbench speed --repeat 3 genome:287x62198 study.yaml -- --method refined`,
	}
	flags := cmd.Flags()
	only := flags.String("only", "", "keep the cases whose names match this regular expression")
	list := flags.Bool("list", false, "print the cases' names, and time nothing")
	jsonFile := flags.String("json", "", "also write every figure to this file")
	flags.DurationVar(&t.limit, "limit", 10*time.Minute, "leave out a run that is expected to take longer, and stop a command that does")
	flags.IntVar(&t.repeat, "repeat", 1, "runs of each case, of which the median is reported")
	flags.Uint64Var(&t.seed, "seed", 1, "seed of the simulated data, and of the random group's shapes")
	flags.StringVar(&t.gram, "gram", "", "a command that, given n and p as further arguments, prints G in seconds")
	flags.StringVar(&t.rscript, "rscript", "", "an Rscript that has bnlearn, to compare with")
	flags.IntVar(&t.workers, "workers", 2, "workers that share the cores, for submit")
	flags.StringVar(&t.plearnctl, "plearnctl", "", "the program to time (default: built from this checkout)")
	flags.StringVar(&t.plearnd, "plearnd", "", "the daemon for submit (default: built from this checkout)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var runFlags []string
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			args, runFlags = args[:dash], args[dash:]
		}
		if t.repeat < 1 || t.workers < 1 {
			return errors.New("--repeat and --workers must be 1 or more")
		}
		cases, err := chooseCases(args, *only, runFlags, t.seed)
		if err != nil {
			return err
		}
		if !*list {
			return t.run(cmd.Context(), cmd.OutOrStdout(), cases, *jsonFile)
		}
		for _, c := range cases {
			fmt.Fprintln(cmd.OutOrStdout(), c.group, c.name())
		}
		return nil
	}
	return cmd
}

// chooseCases returns the cases that the arguments name, or the whole grid.
func chooseCases(args []string, only string, runFlags []string, seed uint64) (cases []speedCase, err error) {
	if len(args) == 0 {
		args = groupNames()
	}
	for _, arg := range args {
		_, missing := os.Stat(arg)
		switch _, noShape := simulate.ParseShape(arg); {
		case slices.Contains(groupNames(), arg):
			cases = append(cases, groupCases(arg, seed)...)
		case missing == nil || noShape == nil:
			cases = append(cases, speedCase{group: "named", data: arg, line: runLine})
		default:
			return nil, fmt.Errorf("%w, no file, and none of the groups %s", noShape, strings.Join(groupNames(), ", "))
		}
	}
	for i, c := range cases {
		if c.learns() {
			cases[i].flags = slices.Concat(c.flags, runFlags)
		}
	}
	wanted, err := regexp.Compile(only)
	if err != nil {
		return nil, err
	}
	if cases = slices.DeleteFunc(cases, func(c speedCase) bool { return !wanted.MatchString(c.name()) }); len(cases) == 0 {
		return nil, fmt.Errorf("no case matches %q: --list prints their names", only)
	}
	return cases, nil
}

func (t *speedTest) run(ctx context.Context, out io.Writer, cases []speedCase, jsonFile string) (err error) {
	if t.scratch, err = os.MkdirTemp("", "plearnbench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(t.scratch)) }()
	if err := t.locate(ctx, &t.plearnctl, "plearnctl"); err != nil {
		return err
	}
	var rows []speedRow
	var failures error
	for i, c := range cases {
		if i == 0 || c.group != cases[i-1].group {
			writeHeading(out, c.group)
		}
		row, err := t.measure(ctx, c)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if why, left := errors.AsType[leftOut](err); left {
			row.LeftOut = string(why)
		} else if err != nil {
			row.LeftOut, failures = "it failed", errors.Join(failures, err)
		}
		beside := speedCase{data: c.data, line: c.beside}.name()
		if i := slices.IndexFunc(rows, func(r speedRow) bool { return r.Name == beside }); i >= 0 {
			row.Target.Seconds = c.times * rows[i].Seconds
		}
		row.write(out)
		rows = append(rows, row)
		// Saved after each case, so that an interrupted grid keeps its figures.
		if err := saveRows(jsonFile, rows); err != nil {
			return err
		}
	}
	writeGaps(out, rows)
	return failures
}

// locate builds a program, unless its path is known.
func (t *speedTest) locate(ctx context.Context, path *string, name string) (err error) {
	if *path == "" {
		*path = filepath.Join(t.scratch, name+".exe")
		_, err = call(ctx, io.Discard, "go", "build", "-o", *path, "github.com/plearn/plearn/cmd/"+name)
	}
	return err
}

func saveRows(path string, rows []speedRow) error {
	if path == "" {
		return nil
	}
	text, err := json.MarshalIndent(map[string]any{"format": 1, "cases": rows}, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o666)
}
