package main

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/plearn/plearn/internal/study"
	"github.com/plearn/plearn/pkg/compare"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/simulate"
)

var accuracySuite = []string{
	"ar2:100x200", "ar2:200x200", "ar2:500x200", "ar2:1000x200", "ar2:300x900",
	"random:300x900", "hubs:300x900", "random:1000x500",
}

func accuracyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accuracy [KIND:NxP...]",
		Short: "Score the moral graph against the truth, over seeds",
		Long: `Score the moral graph against the truth on simulated shapes, by default the accuracy suite.
Each figure is a mean over the data sets; ± is its standard error.`,
		Example: "  plearnbench accuracy --seeds 20 --method paper hubs+hidden:300x900",
	}
	seeds := cmd.Flags().Uint64("seeds", 10, "data sets of each shape")
	skeleton := cmd.Flags().Bool("skeleton", false, "score the direct links against the true arcs, instead of the moral graph")
	first := cmd.Flags().Uint64("first-seed", 1, "seed of the first data set")
	flags := study.AddFlags(cmd.Flags(), "Inputs", "out", "max-memory")
	cmd.RunE = func(cmd *cobra.Command, shapes []string) error {
		settings, err := flags.Settings(nil)
		if err != nil {
			return err
		}
		if *seeds == 0 {
			return errors.New("--seeds must be 1 or more")
		}
		if options, _ := settings.Resolve(); *skeleton && !options.HasArcs() {
			return errors.New("the refined method finds no skeleton: choose another with --method")
		}
		if len(shapes) == 0 {
			shapes = accuracySuite
		}
		// Rows take a while, so each is printed as it comes, at fixed widths.
		const row = "%-26s %-15s %-15s %s\n"
		out := cmd.OutOrStdout()
		fmt.Fprintf(out, row, "shape", "F1", "false share", "recall")
		var all scores
		for _, shape := range shapes {
			s, err := scoreShape(cmd.Context(), shape, *first, *seeds, *skeleton, settings)
			if err != nil {
				return err
			}
			fmt.Fprintf(out, row, shape, withError(s.f1), withError(s.falseShare), withError(s.recall))
			all.add(stat.Mean(s.f1, nil), stat.Mean(s.falseShare, nil), stat.Mean(s.recall, nil))
		}
		fmt.Fprintf(out, row, "mean", mean(all.f1), mean(all.falseShare), mean(all.recall))
		return nil
	}
	return cmd
}

type scores struct{ f1, falseShare, recall []float64 }

func (s *scores) add(f1, falseShare, recall float64) {
	s.f1, s.falseShare, s.recall = append(s.f1, f1), append(s.falseShare, falseShare), append(s.recall, recall)
}

func scoreShape(ctx context.Context, shape string, first, seeds uint64, skeleton bool, settings study.Settings) (scores, error) {
	var s scores
	design, err := parseShape(shape)
	if err != nil {
		return s, err
	}
	if design.Kind == simulate.Genome {
		return s, errors.New("genome has no network to find")
	}
	for i := range seeds {
		design.Seed = first + i
		simulated, learnt, err := learnDesign(ctx, design, settings.Options, settings.Threads)
		if err != nil {
			return s, err
		}
		a := compare.Sets(learnt.EdgeNames(), simulated.Names(simulated.Moral()))
		if skeleton {
			a = compare.Sets(learnt.ArcNames(), simulated.Names(simulated.Arcs))
		}
		s.add(a.F1, a.FalseShare, a.Recall)
	}
	return s, nil
}

func learnDesign(ctx context.Context, design simulate.Design, options plearn.Options, threads int) (*simulate.Study, *plearn.Result, error) {
	simulated, err := simulate.Generate(design)
	if err != nil {
		return nil, nil, err
	}
	job, err := plearn.NewJob(simulated.Data, options)
	if err != nil {
		return nil, nil, err
	}
	learnt, err := job.Learn(ctx, plearn.Local{Threads: threads}, nil)
	return simulated, learnt, err
}

func mean(values []float64) string { return fmt.Sprintf("%.3f", stat.Mean(values, nil)) }

func withError(values []float64) string {
	if len(values) < 2 {
		return mean(values)
	}
	return fmt.Sprintf("%s ± %.3f", mean(values), stat.StdDev(values, nil)/math.Sqrt(float64(len(values))))
}
