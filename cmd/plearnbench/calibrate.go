package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/plearn/plearn/internal/study"
	"github.com/plearn/plearn/pkg/compare"
	"github.com/plearn/plearn/pkg/simulate"
)

// The groups of rows that are not one of simulate's scenarios.
const (
	sizesGroup  = "sizes"
	hiddenGroup = "hidden"
)

const (
	calibrationSamples   = 300
	calibrationVariables = 900
)

// calibrationRow is one shape of data.
type calibrationRow struct {
	scenario, network string
	variables         int
}

func (r calibrationRow) design(seed uint64) simulate.Design {
	design := simulate.ParseKind(r.network + "+" + r.scenario)
	design.Samples, design.Variables, design.Seed = calibrationSamples, r.variables, seed
	return design
}

// misses reports whether mean scores at a nominal rate fall short of the aim.
func (r calibrationRow) misses(fdr, falseShare, f1 float64) bool {
	if r.scenario == hiddenGroup {
		return r.variables == calibrationVariables && fdr == 0.05 && (falseShare > 0.08 || f1 < 0.45)
	}
	return falseShare > 1.2*fdr
}

func calibrationRows(groups, networks []string, maxVariables int) ([]calibrationRow, error) {
	var rows []calibrationRow
	for _, group := range groups {
		scenario, sizes := group, []int{calibrationVariables}
		switch {
		case group == sizesGroup:
			scenario, sizes = simulate.Mixed, []int{200, 5000, 20000}
		case group == hiddenGroup:
			sizes = []int{200, calibrationVariables, 20000}
		case !slices.Contains(simulate.Scenarios, group):
			return nil, fmt.Errorf("%q is none of %s", group, strings.Join(calibrationGroups(), ", "))
		}
		for _, variables := range sizes {
			for _, network := range networks {
				if variables <= maxVariables {
					rows = append(rows, calibrationRow{scenario, network, variables})
				}
			}
		}
	}
	return rows, nil
}

func calibrationGroups() []string {
	return slices.Concat(simulate.Scenarios, []string{sizesGroup, hiddenGroup})
}

func calibrateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "calibrate",
		Short: "Measure the share of false edges in each scenario, as a Markdown table",
		Long: `Measure the share of false edges and F1 against the true moral graph, at each nominal rate.
Each figure is a mean over the data sets, of 300 samples each; ± is its standard error. A figure in bold
misses its aim: a false share of 1.2 times the nominal rate or, with hidden factors, 0.08 with F1 0.45.`,
		Example: "  plearnbench calibrate --seeds 3 --method refined --scenarios rare,zeros --networks hubs",
		Args:    cobra.NoArgs,
	}
	seeds := cmd.Flags().Uint64("seeds", 20, "data sets of each row")
	first := cmd.Flags().Uint64("first-seed", 1, "seed of the first data set")
	groups := cmd.Flags().StringSlice("scenarios", calibrationGroups(), "scenarios to run")
	networks := cmd.Flags().StringSlice("networks", []string{simulate.AR2, simulate.Random, simulate.Hubs}, "networks to run each on")
	rates := cmd.Flags().Float64Slice("rates", []float64{0.05, 0.1}, "values of --fdr")
	maxVariables := cmd.Flags().Int("max-variables", 20000, "leave out the rows with more variables")
	flags := study.AddFlags(cmd.Flags(), "Inputs", "out", "max-memory", "fdr", "multiple-test")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		settings, err := flags.Settings(nil)
		if err != nil {
			return err
		}
		if *seeds == 0 || len(*rates) == 0 {
			return errors.New("--seeds must be 1 or more, and --rates cannot be empty")
		}
		rows, err := calibrationRows(*groups, *networks, *maxVariables)
		if err != nil {
			return err
		}
		header := []string{"scenario", "network", "p"}
		for _, rate := range *rates {
			header = append(header, fmt.Sprintf("false share at %v", rate), "F1")
		}
		table := newMarkdownTable(cmd.OutOrStdout(), header...)
		for _, row := range rows {
			byRate, err := scoreRates(cmd.Context(), row.design(*first), *seeds, *rates, settings)
			if err != nil {
				return err
			}
			cells := []string{row.scenario, row.network, fmt.Sprint(row.variables)}
			for i, s := range byRate {
				// Aims are held against the figures as printed.
				falseShare := math.Round(1000*stat.Mean(s.falseShare, nil)) / 1000
				cells = append(cells, boldIf(row.misses((*rates)[i], falseShare, stat.Mean(s.f1, nil)), withError(s.falseShare)), mean(s.f1))
			}
			table.row(cells...)
		}
		return nil
	}
	return cmd
}

// scoreRates learns each data set once, at the highest rate. The graph at a
// lower rate is its edges with a q-value within that rate.
func scoreRates(ctx context.Context, design simulate.Design, seeds uint64, rates []float64, settings study.Settings) ([]scores, error) {
	settings.FDR = slices.Max(rates)
	byRate := make([]scores, len(rates))
	for range seeds {
		simulated, learnt, err := learnDesign(ctx, design, settings.Options, settings.Threads)
		if err != nil {
			return nil, err
		}
		names, truth := learnt.EdgeNames(), simulated.Names(simulated.Moral())
		for i, rate := range rates {
			var found [][2]string
			for k, edge := range learnt.Edges {
				if edge.LogQ <= math.Log(rate) {
					found = append(found, names[k])
				}
			}
			a := compare.Sets(found, truth)
			byRate[i].add(a.F1, a.FalseShare, a.Recall)
		}
		design.Seed++
	}
	return byRate, nil
}
