package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/plearn/plearn/pkg/compare"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/simulate"
)

func accuracyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accuracy [KIND:NxP...]",
		Short: "Score the moral graph against the truth, over seeds",
		Long: `Score the moral graph against the truth on simulated shapes, by default the accuracy suite.
Each figure is a mean over the data sets; ± is its standard error.`,
		Example: "  plearnbench accuracy --seeds 20 --method paper hubs+hidden:300x900",
	}
	skeleton := cmd.Flags().Bool("skeleton", false, "score the direct links against the true arcs, instead of the moral graph")
	onShapes(cmd, func(s suite) error {
		if options, _ := s.settings.Resolve(); *skeleton && !options.HasArcs() {
			return errors.New("the refined method finds no skeleton: choose another with --method")
		}
		// Rows take a while, so each is printed as it comes, at fixed widths.
		const row = "%-26s %-15s %-15s %s\n"
		out := cmd.OutOrStdout()
		fmt.Fprintf(out, row, "shape", "F1", "false share", "recall")
		var all scores
		for _, shape := range s.shapes {
			var scored scores
			err := s.learn(cmd.Context(), shape, func(simulated *simulate.Study, learnt *plearn.Result) {
				a := compare.Sets(learnt.EdgeNames(), simulated.Names(simulated.Moral()))
				if *skeleton {
					a = compare.Sets(learnt.ArcNames(), simulated.Names(simulated.Arcs))
				}
				scored.add(a.F1, a.FalseShare, a.Recall)
			})
			if err != nil {
				return err
			}
			fmt.Fprintf(out, row, shape, withError(scored.f1), withError(scored.falseShare), withError(scored.recall))
			all.add(stat.Mean(scored.f1, nil), stat.Mean(scored.falseShare, nil), stat.Mean(scored.recall, nil))
		}
		fmt.Fprintf(out, row, "mean", mean(all.f1), mean(all.falseShare), mean(all.recall))
		return nil
	})
	return cmd
}

type scores struct{ f1, falseShare, recall []float64 }

func (s *scores) add(f1, falseShare, recall float64) {
	s.f1, s.falseShare, s.recall = append(s.f1, f1), append(s.falseShare, falseShare), append(s.recall, recall)
}

func mean(values []float64) string { return fmt.Sprintf("%.3f", stat.Mean(values, nil)) }

func withError(values []float64) string {
	if len(values) < 2 {
		return mean(values)
	}
	return fmt.Sprintf("%s ± %.3f", mean(values), stat.StdDev(values, nil)/math.Sqrt(float64(len(values))))
}
