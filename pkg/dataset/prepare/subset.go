package prepare

import (
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/pkg/glm"
)

// Subset returns the covariates and the burden of some samples, given in ascending
// order. The Variables stay as they are.
func (d *Data) Subset(samples []int) *Data {
	subset := &Data{Samples: len(samples), NormalScores: d.NormalScores, Variables: d.Variables, Covariates: slices.Clone(d.Covariates)}
	for i := range subset.Covariates {
		subset.Covariates[i].Values = subset.Covariates[i].Subset(samples)
	}
	if d.Burden != nil {
		subset.Burden = subsetOf(d.Burden, samples)
	}
	return subset
}

// Subset returns the values of some samples, given in ascending order. They keep their
// transform, even if they no longer vary.
func (v Values) Subset(samples []int) Values {
	return v.Changed(func(v *glm.Variable) *glm.Variable { return subsetOf(v, samples) })
}

// Counts returns what a Variable of these values has as Missing and Minority, among so many samples.
func (v Values) Counts(samples int) (missing, minority int) {
	switch missing = len(v.Response.Missing); {
	case v.Response.Censored:
		_, events, _ := v.Response.FollowUp()
		minority = int(kernel.Dot32(events, events))
	case v.Response.Discrete:
		minority = smallestClass(v.Response, samples-missing)
	}
	return missing, minority
}

func subsetOf(v *glm.Variable, samples []int) *glm.Variable {
	kept := &glm.Variable{Discrete: v.Discrete, Censored: v.Censored}
	for _, column := range v.Columns {
		values := make([]float32, kernel.Padded(len(samples)))
		for i, sample := range samples {
			values[i] = column[sample]
		}
		kept.Columns = append(kept.Columns, values)
	}
	for _, sample := range v.Missing {
		if i, found := slices.BinarySearch(samples, int(sample)); found {
			kept.Missing = append(kept.Missing, int32(i))
		}
	}
	return kept
}

func smallestClass(v *glm.Variable, present int) int {
	smallest, first := present, present
	for _, indicator := range v.Columns {
		size := int(kernel.Dot32(indicator, indicator))
		smallest, first = min(smallest, size), first-size
	}
	return min(smallest, first)
}
