package main

import (
	"math"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/plearn/plearn/pkg/compare"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/simulate"
)

var directionColumns = []string{
	"moral F1", "false share", "best F1", "skeleton F1", "arrows F1", "wrong way", "trust", "surplus 0.5-0.8", "surplus above 0.8",
}

func directionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "directions [KIND:NxP...]",
		Short: "Score the directed network and its probabilities, as a Markdown table",
		Long: `Score the moral graph, the skeleton and the claimed arrows against the truth, by default on the
accuracy suite. Each figure is a mean over the data sets.

Best F1 is the moral graph's at the best cut of the ranking: of the edges, or with --all-pairs of all pairs.
Wrong way is the share of the direct links that are claimed backwards. A surplus is the true share of the
ranked pairs in that range of probability, less their mean probability.`,
		Example: "  plearnbench directions --seeds 3 --method paper random:1000x500",
	}
	onShapes(cmd, func(s suite) error {
		table := newMarkdownTable(cmd.OutOrStdout(), append([]string{"shape"}, directionColumns...)...)
		var all figures
		for _, shape := range s.shapes {
			var row figures
			err := s.learn(cmd.Context(), shape, func(simulated *simulate.Study, learnt *plearn.Result) {
				row = append(row, scoreDirections(simulated, learnt))
			})
			if err != nil {
				return err
			}
			all = append(all, row.means())
			table.row(row.cells(shape)...)
		}
		table.row(all.cells("mean")...)
		return nil
	})
	return cmd
}

// figures holds rows of directionColumns, with NaN where one does not apply.
type figures [][]float64

func (f figures) means() []float64 {
	means := make([]float64, len(directionColumns))
	for c := range means {
		var column []float64
		for _, row := range f {
			column = append(column, row[c])
		}
		means[c] = stat.Mean(slices.DeleteFunc(column, math.IsNaN), nil)
	}
	return means
}

func (f figures) cells(name string) []string {
	cells := []string{name}
	for _, value := range f.means() {
		if cells = append(cells, ""); !math.IsNaN(value) {
			cells[len(cells)-1] = mean([]float64{value})
		}
	}
	return cells
}

func scoreDirections(simulated *simulate.Study, learnt *plearn.Result) []float64 {
	trueEdges, trueArcs := simulated.Names(simulated.Moral()), simulated.Names(simulated.Arcs)
	moral, skeleton := compare.Sets(learnt.EdgeNames(), trueEdges), compare.Sets(learnt.ArcNames(), trueArcs)
	arrows := compare.Arrows(learnt.NamedArcs(), compare.AllDirected(trueArcs))
	trust := math.NaN()
	if learnt.Trust != nil {
		trust = *learnt.Trust
	}

	isTrue := map[[2]string]float64{}
	for _, e := range trueEdges {
		isTrue[e], isTrue[[2]string{e[1], e[0]}] = 1, 1
	}
	ranked := learnt.Edges
	if len(learnt.Pairs) > 0 {
		ranked = learnt.Pairs
	}
	var hits, best float64
	var likely, sure []float64
	for i, e := range ranked {
		hit := isTrue[[2]string{learnt.Nodes[e.From].Name, learnt.Nodes[e.To].Name}]
		hits += hit
		best = max(best, 2*hits/float64(i+1+len(trueEdges)))
		if e.Probability > 0.8 {
			sure = append(sure, hit-e.Probability)
		} else if e.Probability > 0.5 {
			likely = append(likely, hit-e.Probability)
		}
	}
	return []float64{
		moral.F1, moral.FalseShare, best, skeleton.F1, arrows.F1, float64(arrows.Reversed) / float64(max(len(learnt.Arcs), 1)),
		trust, stat.Mean(likely, nil), stat.Mean(sure, nil),
	}
}
