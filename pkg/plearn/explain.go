package plearn

import (
	"fmt"
	"math"
	"slices"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/empbayes"
	"github.com/plearn/plearn/pkg/glm"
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
	// less their least-squares fit on all that Test is given. A variable with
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
func Explain(data *dataset.Dataset, r *Result, a, b int32) (*Explanation, error) {
	options := r.Options
	options.Decoys = false
	j, err := NewJob(data, options)
	if err != nil {
		return nil, err
	}
	pair, blankets, err := j.recall(r, a, b)
	if err != nil {
		return nil, err
	}
	if len(r.Factors) > 0 {
		all := make([]int32, j.size())
		for v := range all {
			all[v] = int32(v)
		}
		j = j.derive(variant{Factors: j.frame().factorScores(all, len(r.Factors))})
	}

	x, t := &Explanation{}, j.frame().newTester()
	v, w := pair[0], pair[1]
	if j.reversed(v, w) {
		v, w = w, v
	}
	x.Adjusted = t.test(v, w, nil)
	model := glm.NewModel(j.data.Samples)
	model.Condition(j.variables[v].Response)
	x.Alone = model.Test(j.variables[w].Predictor, bothMutations(j.variables[v], j.variables[w]))
	if !j.rules.edges.Allows(v, w) {
		x.Excluded = "--forbid"
	} else if !j.rules.mask.Allows(v, w) {
		x.Excluded = "--restricted"
	}

	var shown [2]*glm.Variable
	for i, v := range pair {
		x.Sides[i], shown[i] = j.side(data, v)
	}
	var tested evidence
	for i, v := range pair {
		side, other := &x.Sides[i], pair[1-i]
		set := without(nil, blankets[j.owner(blankets, v, other)], v)
		side.Test = t.test(v, other, set)
		given := slices.Clone(t.covariates)
		for _, member := range without(nil, set, other) {
			side.Given, given = append(side.Given, j.variables[member].Name), append(given, j.variables[member].Predictor)
		}
		side.Own, side.Other = residuals(model, j.data.Samples, shown[i], given), residuals(model, j.data.Samples, shown[1-i], given)
		tested.LogP[i] = side.Test.LogP
	}
	z, _ := j.scores(&tested)
	x.Z, x.LogP = z[0], j.edge(&tested, z[0], 0).LogP
	return x, nil
}

// recall finds two of a result's nodes, and their blankets, among the job's variables.
func (j *Job) recall(r *Result, a, b int32) (pair [2]int32, blankets variableLists, err error) {
	byName := make(map[string]int32, len(j.variables))
	for v, variable := range j.variables {
		byName[variable.Name] = int32(v)
	}
	find := func(node int32) int32 {
		v, found := byName[r.Nodes[node].Name]
		if !found {
			err = &dataset.InputError{Problem: fmt.Sprintf("these data have no usable %q", r.Nodes[node].Name), Remedy: "give the inputs that the network was learnt from"}
		}
		return v
	}
	blankets = make(variableLists, j.size())
	for i, node := range []int32{a, b} {
		pair[i] = find(node)
		for _, member := range r.Nodes[node].Blanket {
			blankets[pair[i]] = append(blankets[pair[i]], find(member))
		}
	}
	return pair, blankets, err
}

// side returns a variable as it was read, and the one column that stands for it.
func (j *Job) side(data *dataset.Dataset, v int32) (Side, *glm.Variable) {
	side := Side{Name: j.variables[v].Name}
	input := data.Variables[slices.IndexFunc(data.Variables, func(input dataset.Variable) bool { return input.Name == side.Name })]
	indicator := make([]float32, j.data.Samples)
	for i, sample := range j.data.Order {
		value := input.Values[sample]
		side.Values = append(side.Values, float64(value))
		indicator[i] = max(value-float32(len(input.Levels)-2), 0) // which keeps NaN
	}
	if side.Levels = input.Levels; len(side.Levels) == 0 {
		return side, j.variables[v].Predictor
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
