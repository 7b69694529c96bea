package plearn

import (
	"slices"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
)

// NoVariable stands for all samples together, as the variable of ExplainOutcome.
const NoVariable = -1

// Survival is an outcome's Kaplan-Meier curves, for the groups of a variable.
type Survival struct {
	Outcome, Variable, Unit string
	Groups                  []GroupCurve
}

// IsOutcome reports whether the node is a time to an event.
func (n *Node) IsOutcome() bool { return n.Type == string(dataset.Survival) }

// ExplainOutcome is Explain for an outcome and a variable. The first side is the
// outcome's, and has no values. The second is empty, since an outcome predicts nothing.
func ExplainOutcome(data *dataset.Dataset, r *Result, node, variable int32) (_ *Explanation, err error) {
	defer parallel.Recover(&err)
	defer pages.Hold()()
	if !r.Nodes[node].IsOutcome() {
		return nil, &dataset.InputError{Problem: r.Nodes[node].Name + " is not a survival outcome", Remedy: "name one whose type in nodes.tsv is survival"}
	}
	job, _, err := r.jobAgain(data)
	if err != nil {
		return nil, err
	}
	j := job.engine
	find := func(node int32, usable func(*prepare.Variable) bool) int32 {
		name := r.Nodes[node].Name
		found := slices.IndexFunc(j.Data.Variables, func(v prepare.Variable) bool { return v.Name == name && usable(&v) })
		if found < 0 {
			err = notInTheseData(name)
		}
		return int32(max(found, 0))
	}
	own := find(node, (*prepare.Variable).IsOutcome)
	if err != nil {
		return nil, err
	}
	response := j.Outcome(own)
	x := &Explanation{Survival: &Survival{Outcome: response.Name, Unit: response.Outcome.Unit}}
	if variable == NoVariable {
		x.Survival.Groups = curvesOf(response, nil, j.Samples)
		return x, nil
	} else if r.Nodes[variable].IsOutcome() {
		return nil, &dataset.InputError{Problem: "two outcomes are never tested against each other", Remedy: "name one outcome and one other variable"}
	}
	other, side := find(variable, (*prepare.Variable).Predicts), &x.Sides[0]
	covariates, _ := adjust.Covariates(j.Data)
	given := slices.Clone(covariates)
	for _, member := range r.Nodes[node].Blanket {
		if member != variable {
			side.Given, given = append(side.Given, r.Nodes[member].Name), append(given, j.Node(find(member, (*prepare.Variable).Predicts)).Predictor)
		}
	}
	if err != nil {
		return nil, err
	}
	predictor, model := j.Node(other), glm.NewModel(j.Samples)
	test := func(given []*glm.Variable) glm.Result {
		model.Condition(response.Response, given...)
		return model.Test(predictor.Predictor, false)
	}
	x.Alone, x.Adjusted, side.Name, side.Test = test(nil), test(covariates), response.Name, test(given)
	x.LogP, x.Survival.Variable, x.Survival.Groups = side.Test.LogP, predictor.Name, curvesOf(response, predictor, j.Samples)
	if slices.Contains(j.Rules.OfOutcome[own].Forbidden, j.VariableOf[other]) {
		x.Excluded = "--forbid"
	}
	return x, nil
}
