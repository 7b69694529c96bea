package plearn

import (
	"context"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/empbayes"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Explanation repeats a run's tests of one pair, adding what they are given
// step by step. Unlike a Result, it holds the values of samples.
type Explanation struct {
	// Excluded names the option that kept the pair from being tested, if any did.
	Excluded string
	// Alone is given nothing, and Adjusted the covariates and hidden factors.
	Alone, Adjusted glm.Result
	Sides           [2]Side
	// LogP and Z are the pair's, from the two sides' tests.
	LogP, Z float64
	// Survival is nil unless one end is an outcome: see ExplainOutcome.
	Survival *Survival
}

// Side is one variable of a pair, and the test that has it as the response.
type Side struct {
	Name  string
	Test  glm.Result
	Given []string // besides the covariates and hidden factors
	// Values are as they were read; if there are Levels, indexes into them.
	Values []float64
	Levels []string
	// Own and Other are this variable and the other one, as they are tested,
	// less their least-squares fit on all that Test is given. A variable with unordered
	// Levels counts as 1 at its last, else 0. NaN marks a sample that is left out.
	Own, Other []float64
}

// Needed returns the score at which one more test would have passed. Z, the
// weakest score that did, lies far above it if all the discoveries are strong.
func (t Threshold) Needed() float64 {
	procedure := empbayes.Procedure{Method: empbayes.Method(t.Test), Level: t.Level, Mixture: t.Mixture}
	if t.Passed == 0 || t.Passed >= t.Tests {
		return t.Z
	}
	return min(t.Z, procedure.Cut(t.Passed+1, t.Tests))
}

// Explain tests two used variables as the run that gave the result did. The
// blankets lack the decoys that the run may have had in them.
func Explain(data *dataset.Dataset, r *Result, a, b int32) (_ *Explanation, err error) {
	defer parallel.Recover(&err)
	defer pages.Hold()()
	if r.Nodes[a].IsOutcome() {
		return ExplainOutcome(data, r, a, b)
	} else if r.Nodes[b].IsOutcome() {
		return ExplainOutcome(data, r, b, a)
	}
	job, data, err := r.jobAgain(data)
	if err != nil {
		return nil, err
	}
	j := job.engine
	pair, blankets, err := recall(j, r, a, b)
	if err != nil {
		return nil, err
	}
	count := len(r.Factors) // which in a result of format 1 were covariates, whatever the option said
	if r.Effective != nil {
		count = engine.AutoFactors
	}
	if j, err = job.adjusted(context.Background(), count); err != nil {
		return nil, err
	}

	x, t := &Explanation{}, j.NewTester()
	v, w := pair[0], pair[1]
	if j.Reversed(v, w) {
		v, w = w, v
	}
	x.Adjusted = t.Test(v, w, nil)
	model := glm.NewModel(j.Samples)
	model.Condition(j.Values(v).Response)
	x.Alone = model.Test(j.Values(w).Predictor, j.BothMutations(v, w))
	if !j.Rules.Edges.Allows(v, w) {
		x.Excluded = "--forbid"
	} else if !j.Rules.Tested.Allows(v, w) {
		x.Excluded = "--restricted"
	}

	var shown [2]*glm.Variable
	for i, v := range pair {
		x.Sides[i], shown[i] = sideOf(j, data, v)
	}
	var logP [2]float64
	for i, v := range pair {
		side, other := &x.Sides[i], pair[1-i]
		set := vars.Without(nil, blankets[j.Method.Design.Owner(blankets, v, other)], v)
		side.Test = t.Test(v, other, set)
		given := slices.Clone(t.Covariates)
		for _, member := range vars.Without(nil, set, other) {
			side.Given, given = append(side.Given, j.Described(member).Name), append(given, t.Predictor(v, member))
		}
		side.Own, side.Other = residuals(model, j.Samples, shown[i], given), residuals(model, j.Samples, shown[1-i], given)
		logP[i] = side.Test.LogP
	}
	z, _ := j.Method.Design.Scores(logP)
	x.Z, x.LogP = z[0], j.Method.Design.LogP(logP)
	return x, nil
}

// recall finds two of a result's nodes, and their blankets, among the job's variables.
func recall(j *engine.Job, r *Result, a, b int32) (pair [2]int32, blankets engine.Lists, err error) {
	byName := make(map[string]int32, j.Size())
	for v := range j.Size() {
		variable := j.Described(v)
		byName[variable.Name] = v
		for _, member := range variable.Members { // other data have other groups
			byName[member] = v
		}
	}
	find := func(node int32) int32 {
		v, found := byName[r.Nodes[node].Measured()]
		if !found {
			err = notInTheseData(r.Nodes[node].Name)
		}
		return v
	}
	blankets = make(engine.Lists, j.Size())
	for i, node := range []int32{a, b} {
		pair[i] = find(node)
		for _, member := range r.Nodes[node].Blanket {
			blankets[pair[i]] = append(blankets[pair[i]], find(member))
		}
	}
	return pair, blankets, err
}

// sideOf returns a variable as it was read, and the one column that stands for it.
func sideOf(j *engine.Job, data *dataset.Dataset, v int32) (Side, *glm.Variable) {
	side := Side{Name: j.Described(v).Name}
	node := nodeOf(*j.Described(v))
	input := data.Variables[slices.IndexFunc(data.Variables, func(input dataset.Variable) bool { return input.Name == node.Measured() })]
	indicator := make([]float32, j.Samples)
	for i, sample := range j.Data.Order {
		value := input.Values[sample]
		side.Values = append(side.Values, float64(value))
		indicator[i] = max(value-float32(len(input.Levels)-2), 0) // which keeps NaN
	}
	if side.Levels = input.Levels; len(side.Levels) == 0 || input.Ordered() {
		return side, j.View().Predictor(v, v)
	}
	return side, glm.Numeric(indicator)
}

func residuals(model *glm.Model, samples int, v *glm.Variable, given []*glm.Variable) []float64 {
	values := slices.Clone(model.Residualise(v, given...)[0][:samples])
	for _, variable := range append(given, v) {
		for _, sample := range variable.Missing {
			values[sample] = math.NaN()
		}
	}
	return values
}
