package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/plearn/plearn/internal/result"
	"github.com/plearn/plearn/pkg/compare"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/plearn"
)

const changesShown = 10

// comparison has areas only if the result ranks every pair.
type comparison struct {
	ROC             *float64 `json:"roc_area,omitempty"`
	PrecisionRecall *float64 `json:"pr_area,omitempty"`
	// Unknown lists names in the one network that the other, a result, never read.
	Unknown []string `json:"unknown_variables,omitempty"`
	compare.Agreement
}

func compareCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "compare NETWORK REFERENCE",
		Short: "Score one network against another, or against the truth",
		Long: `Score NETWORK against REFERENCE, and list the edges gained and lost. Each is a result folder
or a list of edges, with columns from and to. Directions are ignored.

If NETWORK was run with --all-pairs, the areas under its ROC and precision-recall curves are given too.`,
		Example: `  plearnctl compare result sim/moral.tsv
  plearnctl compare this-year last-year --format json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("name two networks: result folders, or lists of edges")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := interruptible(cmd.Context(), func() (*comparison, error) { return compareNetworks(cmd.Context(), args[0], args[1]) })
			if err != nil {
				return err
			}
			return answer(cmd, c, c.write)
		},
	}
}

// comparand is a list of edges, with its result if it came from a folder.
type comparand struct {
	edges  [][2]string
	result *plearn.Result
}

func readNetwork(ctx context.Context, path string) (comparand, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		edges, err := readEdgeList(ctx, path)
		return comparand{edges: edges}, err
	}
	r, _, err := result.Read(path)
	if err != nil {
		return comparand{}, err
	}
	return comparand{r.EdgeNames(), r}, nil
}

// variables returns the names that a network knows.
func (n comparand) variables() map[string]bool {
	names := map[string]bool{}
	for _, edge := range n.edges {
		names[edge[0]], names[edge[1]] = true, true
	}
	if n.result != nil {
		for _, node := range n.result.Nodes {
			names[node.Name] = true
		}
	}
	return names
}

func compareNetworks(ctx context.Context, path, referencePath string) (*comparison, error) {
	found, err := readNetwork(ctx, path)
	if err != nil {
		return nil, err
	}
	reference, err := readNetwork(ctx, referencePath)
	if err != nil {
		return nil, err
	}
	c := &comparison{Agreement: compare.Sets(found.edges, reference.edges)}
	all := found.variables()
	for _, side := range [][2]comparand{{found, reference}, {reference, found}} {
		// Only a result lists all of its variables.
		if side[0].result == nil {
			continue
		}
		known, named := side[0].variables(), side[1].variables()
		maps.Copy(all, named)
		unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(named)), func(name string) bool { return known[name] })
		if len(unknown) > 0 && len(unknown) == len(named) {
			return nil, &dataset.InputError{
				Problem: fmt.Sprintf("the networks share no variable: one has %s, which the other lacks", someOf(unknown, namesShown)),
				Remedy:  "spell the names as the result's nodes.tsv does",
			}
		}
		c.Unknown = append(c.Unknown, unknown...)
	}

	if r := found.result; r != nil && len(r.Pairs) > 0 {
		scored := make([]compare.Scored, len(r.Pairs))
		for i, pair := range r.Pairs {
			scored[i] = compare.Scored{Pair: [2]string{r.Nodes[pair.From].Name, r.Nodes[pair.To].Name}, Score: pair.Strength()}
		}
		if roc, pr, ok := compare.NewCurve(scored, reference.edges, len(all)*(len(all)-1)/2).Areas(); ok {
			c.ROC, c.PrecisionRecall = &roc, &pr
		}
	}
	return c, nil
}

func (c *comparison) write(w io.Writer) {
	fmt.Fprintf(w, "Edges\t%s, against %s in the reference; %s in both\n", comma(c.Found), comma(c.Reference), comma(c.Shared))
	fmt.Fprintf(w, "Precision\t%.3f\nRecall\t%.3f\nF1\t%.3f\n", c.Precision, c.Recall, c.F1)
	if c.ROC != nil {
		fmt.Fprintf(w, "ROC area\t%.3f\nPrecision-recall area\t%.3f\n", *c.ROC, *c.PrecisionRecall)
	}
	if len(c.Unknown) > 0 {
		fmt.Fprintf(w, "\nVariables that only one side knows: %s\n", someOf(c.Unknown, changesShown))
	}
	writeChanges(w, "Gained", c.Gained)
	writeChanges(w, "Lost", c.Lost)
}

func writeChanges(w io.Writer, heading string, edges [][2]string) {
	fmt.Fprintf(w, "\n%s: %s\n", heading, counted(len(edges), "edge"))
	for _, edge := range edges[:min(changesShown, len(edges))] {
		fmt.Fprintf(w, "  %s\t%s\n", printable(edge[0]), printable(edge[1]))
	}
	if len(edges) > changesShown {
		fmt.Fprintf(w, "  and %s more, which --format json lists\n", comma(len(edges)-changesShown))
	}
}
