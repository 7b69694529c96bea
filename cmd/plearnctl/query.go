package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plearn/plearn/internal/study"
	"github.com/plearn/plearn/pkg/bayesnet"
	"github.com/plearn/plearn/pkg/bayesnet/infer"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
)

// mostUntargeted is the largest model whose every variable is a target by default.
const mostUntargeted = 200

// question is what a query's flags ask of a model.
type question struct {
	model   *bayesnet.Model // cut above the interventions
	known   []float64
	targets []int32
	options infer.Options
	notes   []string
}

func queryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "query MODEL [TABLE | study.yaml] --target X [--evidence A=a,B=b]",
		Short: "Ask a fitted network what to expect, or predict new samples",
		Long: `Give the distributions of some variables, given the values of others, in the units of your files.

MODEL is a result folder, a BIF file, or a file that plearnctl fit wrote. If new samples are named
after it, as a table, a study.yaml or layers, each sample's targets are predicted from its other values.`,
		Example: `  plearnctl query result --target MDM2,CDKN1A --evidence mutations:TP53=1
  plearnctl query asia.bif --target lung --do smoke=no
  plearnctl query result --target er_status --expression new.tsv > predicted.tsv
  plearnctl query result table.csv --impute > filled.tsv
  plearnctl query asia.bif --generate 1000 > drawn.tsv`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a result folder, a BIF file or a model")
			}
			return nil
		},
	}
	var q question
	flags := cmd.Flags()
	var targets nameList
	flags.Var(&targets, "target", "`LIST` of the variables to ask about (default: all, in a small model)")
	evidence := flags.StringArray("evidence", nil, "`LIST` of what was observed, as NAME=VALUE")
	interventions := flags.StringArray("do", nil, "`LIST` of what is set from outside, as NAME=VALUE")
	impute := flags.Bool("impute", false, "print the new samples with their missing values filled in")
	generate := flags.Int("generate", 0, "print `N` samples drawn from the model")
	flags.StringVar(&q.options.Algorithm, "algorithm", infer.Auto, "`TEXT`: "+strings.Join(infer.Algorithms, ", "))
	flags.IntVar(&q.options.Region, "region", infer.DefaultRegion, "a region of gbp, or a cluster of gmf, has at most `N` entries")
	flags.IntVar(&q.options.Draws, "draws", 0, "sampling takes `N` draws (default: what half a second allows; 2,000 for each new sample)")
	flags.Uint64Var(&q.options.Seed, "seed", 1, "seed `N` of the draws")
	machine := study.AddSomeFlags(flags, []string{study.GroupMachine}, "out")
	inputs := addReloadFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := machine.Settings(nil)
		if err != nil {
			return err
		}
		defer useMachine(settings.Machine)()
		q.options.Memory = settings.MemoryLimit() / 2
		hasSamples, generates := len(args) > 1 || inputs.Given(), flags.Changed("generate")
		if hasSamples && generates || !hasSamples && *impute {
			return &dataset.InputError{Problem: "--impute needs new samples, and --generate takes none", Remedy: "see plearnctl query --help"}
		}
		if err := q.pose(cmd, args[0], targets, *evidence, *interventions); err != nil {
			return err
		}
		switch {
		case hasSamples:
			return q.answerSamples(cmd, inputs, args[1:], *impute)
		case generates:
			return q.answerDraws(cmd, *generate)
		}
		return q.answerMarginals(cmd)
	}
	return cmd
}

func (q *question) pose(cmd *cobra.Command, path string, targets, evidence, interventions []string) (err error) {
	if q.options, err = q.options.Resolve(); err != nil {
		return err
	}
	if q.model, err = openModel(cmd, path); err != nil {
		return err
	}
	for _, name := range targets {
		v, err := q.model.Find(strings.TrimSpace(name))
		if err != nil {
			return err
		}
		if !slices.Contains(q.targets, v) {
			q.targets = append(q.targets, v)
		}
	}
	q.known = q.model.Unknown()
	if _, err := q.assign(evidence); err != nil {
		return err
	}
	set, err := q.assign(interventions)
	if err != nil {
		return err
	}
	for _, v := range set {
		if node := &q.model.Nodes[v]; node.Undecided {
			q.notes = append(q.notes, "The data does not decide the direction of every arc at "+node.Name+", so the effect of setting it is that in one of several networks that fit.")
		}
	}
	q.model, err = q.model.Cut(set)
	return err
}

// assign enters lists of NAME=VALUE, and returns the nodes that they name.
func (q *question) assign(lists []string) (nodes []int32, err error) {
	var items []string
	for _, list := range lists {
		for i, piece := range strings.Split(list, ",") {
			if i > 0 && !strings.Contains(piece, "=") && strings.TrimSpace(piece) != "" { // a comma in a state
				items[len(items)-1] += "," + piece
			} else {
				items = append(items, piece)
			}
		}
	}
	for _, item := range slices.DeleteFunc(items, func(item string) bool { return strings.TrimSpace(item) == "" }) {
		name, text, found := strings.Cut(item, "=")
		if !found {
			return nil, &dataset.InputError{Problem: fmt.Sprintf("%q has no value", item), Remedy: "write NAME=VALUE"}
		}
		v, err := q.model.Find(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		node := &q.model.Nodes[v]
		value, err := node.Parse(strings.TrimSpace(text))
		switch {
		case err != nil:
			return nil, &dataset.InputError{Problem: node.Name + " " + err.Error()}
		case !math.IsNaN(q.known[v]) && q.known[v] != value:
			return nil, &dataset.InputError{Problem: "the evidence is impossible: it gives " + node.Name + " two values"}
		case len(node.Scores) > 0 && math.Abs(value) == prepare.MaxScore:
			q.notes = append(q.notes, fmt.Sprintf("%s is far beyond the values that were fitted, and is taken as %.4g.", strings.TrimSpace(item), node.Value(value)))
		}
		q.known[v], nodes = value, append(nodes, v)
	}
	return nodes, nil
}

// numberMarginal is that of a number. Lower and Upper hold 95% between them.
type numberMarginal struct {
	Mean   float64 `json:"mean"`
	SD     float64 `json:"sd"`
	Lower  float64 `json:"lower"`
	Median float64 `json:"median"`
	Upper  float64 `json:"upper"`
}

// marginalsAnswer has, for each target, a numberMarginal or each state's probability.
type marginalsAnswer struct {
	Sample    string             `json:"sample,omitempty"`
	Marginals map[string]any     `json:"marginals"`
	Errors    map[string]float64 `json:"monte_carlo_errors,omitempty"`
	Inference *infer.Report      `json:"inference,omitempty"`
	Notes     []string           `json:"notes,omitempty"`
}

func (q *question) describe(targets []int32, marginals []infer.Marginal) marginalsAnswer {
	a := marginalsAnswer{Marginals: map[string]any{}, Errors: map[string]float64{}}
	for i, m := range marginals {
		node, states := &q.model.Nodes[targets[i]], map[string]float64{}
		for state, probability := range m.Probabilities {
			states[node.States[state]] = probability
		}
		if a.Marginals[node.Name] = states; len(states) == 0 {
			a.Marginals[node.Name] = numberMarginal{m.Mean, m.SD, m.Quantiles[0], m.Quantiles[1], m.Quantiles[2]}
		}
		if m.Error > 0 {
			a.Errors[node.Name] = m.Error
		}
	}
	return a
}

// variablesOf lists a model's nodes, less its hidden factors and the burden.
func variablesOf(m *bayesnet.Model) (nodes []int32) {
	for v, node := range m.Nodes {
		if node.Role == "" || node.Role == bayesnet.RoleCovariate {
			nodes = append(nodes, int32(v))
		}
	}
	return nodes
}

func (q *question) answerMarginals(cmd *cobra.Command) error {
	if q.targets == nil {
		if q.targets = slices.DeleteFunc(variablesOf(q.model), func(v int32) bool { return !math.IsNaN(q.known[v]) }); len(q.targets) > mostUntargeted {
			return &dataset.InputError{Problem: "the model has " + counted(len(q.targets), "variable"), Remedy: "name some with --target"}
		}
	}
	var report infer.Report
	marginals, err := interruptible(cmd.Context(), func() (marginals []infer.Marginal, err error) {
		marginals, report, err = infer.Query(q.model, q.known, q.targets, q.options)
		return marginals, err
	})
	if err != nil {
		return err
	}
	a := q.describe(q.targets, marginals)
	a.Inference, a.Notes = &report, q.notes
	return answer(cmd, a, func(w io.Writer) {
		for i, m := range marginals {
			writeMarginal(w, &q.model.Nodes[q.targets[i]], m)
		}
		fmt.Fprintln(w, "\n"+howAnswered(report))
		writeNotes(w, q.notes)
	})
}

func writeMarginal(w io.Writer, node *bayesnet.Node, m infer.Marginal) {
	name, margin := printable(node.Name), ""
	if m.Error > 0 {
		margin = fmt.Sprintf(" ± %.2g", m.Error)
	}
	for state, probability := range m.Probabilities {
		fmt.Fprintf(w, "%s\t%s\t%.4g%s\n", name, printable(node.States[state]), probability, margin)
		name, margin = "", ""
	}
	if m.Probabilities == nil {
		fmt.Fprintf(w, "%s\tmean\t%.4g%s\n\tsd\t%.4g\n\tmedian\t%.4g\n\t95%% between\t%.4g and %.4g\n", name, m.Mean, margin, m.SD, m.Quantiles[1], m.Quantiles[0], m.Quantiles[2])
	}
}

func howAnswered(r infer.Report) string {
	text := "Algorithm: " + r.Algorithm
	switch c := r.Convergence; {
	case c != nil && c.Converged:
		text += ", which converged in " + counted(c.Iterations, "round")
	case c != nil:
		text += fmt.Sprintf(", which did NOT converge in %s (last change %.2g)", counted(c.Iterations, "round"), c.Change)
	case r.Draws > 0:
		text += fmt.Sprintf(" (%s, %s", r.Sampler, counted(r.Draws, "draw"))
		if cmp.Or(r.Effective, r.Draws) < r.Draws {
			text += " worth " + comma(r.Effective)
		}
		text += "; ± is the Monte Carlo error)"
	}
	if r.Reason != "" {
		text += ",\nchosen because " + printable(r.Reason)
	}
	if r.Settled > 0 {
		text += ".\nThe evidence leaves little doubt of the hidden factors and covariates, so they were fixed at their likeliest values"
	}
	if r.Discrepancy > 0.1 {
		text += fmt.Sprintf(".\nDo NOT rely on this: the mean field settles on one mode, and sum-product differs from it by %.2f. Use --algorithm auto", r.Discrepancy)
	}
	return text + "."
}
