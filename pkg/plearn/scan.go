package plearn

import (
	"context"
	"fmt"
	"slices"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/scan"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// findTargets returns the nodes that Options.Targets name, in order.
func findTargets(set *vars.Set, names []string) (targets []int32, err error) {
	inputs := set.Data.Variables[:set.Inputs]
	index := set.Data.Names(set.Inputs)
	index.Genes = true
	for _, name := range names {
		found := index.Named(name)
		if found == nil {
			return nil, index.Unknown(name, "plearnctl inspect lists what was read")
		}
		first := inputs[found[0]]
		if found = slices.DeleteFunc(found, func(v int32) bool { return inputs[v].Dropped != "" }); len(found) == 0 {
			return nil, &dataset.InputError{Problem: fmt.Sprintf("the target %q cannot be used: %s", first.Name, first.Dropped), Remedy: "choose another"}
		}
		target, err := index.Only(name, found)
		if err != nil {
			return nil, err
		}
		targets = append(targets, target)
	}
	slices.Sort(targets)
	return slices.Compact(targets), nil
}

// Scan tests every variable against each of Options.Targets, on this machine, as Learn
// also does. It learns no network, so its result has the nodes and the Targets, but no edges.
func (j *Job) Scan(ctx context.Context) (result *Result, err error) {
	err = j.drive(ctx, Local{}, j.engine, nil, nil, func(r *engine.Run) {
		result = &Result{Options: j.options, Samples: r.Samples, Variables: len(r.Originals) + len(r.Outcomes), Nodes: j.Nodes(), Notes: j.Notes(), Targets: j.scan(r)}
		_, result.Covariates = adjust.Covariates(r.Data)
	})
	return result, err
}

func (j *Job) scan(r *engine.Run) (tests []TargetTest) {
	for done, target := range j.targets {
		rows := scan.Target(r.On(engine.Selection{}, r.Meter.Within(engine.Scan, done, len(j.targets))), target)
		tests = append(tests, mapped(rows, func(r scan.Row) TargetTest {
			return TargetTest{target, r.Variable, r.Samples, Association(r.Marginal), Association(r.Adjusted), Association(r.Direct)}
		})...)
		r.Meter.Lap(engine.Scan)
	}
	return tests
}
