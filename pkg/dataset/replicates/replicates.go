// Package replicates finds the samples that repeat one another, and merges them.
//
// Tests count every sample as new evidence. A duplicate, a technical replicate
// or another visit of one patient is not, and counting it makes chance
// correlations look certain. Names do not reliably tell which samples these
// are, so [Merge] finds them in the data.
//
// Unrelated samples can be very alike too, through a subtype, a tissue or a
// batch. But what they share, other samples have as well. So each sample and
// its nearest neighbour are first regressed, across the variables, on the
// samples next nearest. Replicates also share what is left, which is peculiar
// to one patient: their residuals correlate far more than those of this
// cohort's unrelated neighbours do, and differ by less.
//
// Near copies are always merged. A few pairs that are only half alike cannot be
// told from a rare subtype, and do little harm, so such pairs are merged only
// where there are many, as in a study with repeated visits. On the evidence of a
// few variables, among which like rows are natural, only exact copies are merged.
package replicates

import (
	"fmt"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
)

// Groups lists the samples that were merged into one, by their indexes in the
// dataset as it was given.
type Groups [][]int

// Merge returns the dataset with one sample for each group of replicates, which
// takes the first of their ids. A number becomes the group's mean, and a category
// its commonest level; missing values are ignored. If a covariate already tells
// the patients apart, nothing is merged.
//
// The dataset is not changed, and one that is not valid is returned as it is. The
// result does not depend on the order of its samples or variables.
func Merge(d *dataset.Dataset) (*dataset.Dataset, Groups) { return mergeBy(d, Groups.mergeAnew) }

// MergeInPlace is Merge for a dataset that is not needed afterwards. It takes no room for
// a second copy, since it overwrites the values, which no two variables may share.
func MergeInPlace(d *dataset.Dataset) (*dataset.Dataset, Groups) { return mergeBy(d, Groups.mergeOver) }

func mergeBy(d *dataset.Dataset, mergeValues func(Groups, []*dataset.Variable)) (*dataset.Dataset, Groups) {
	if d.Distinct || d.Validate() != nil {
		return d, nil
	}
	variables := inFixedOrder(d.Variables)
	// units holds the samples behind each row of the current data.
	units := exactCopies(variables, dataset.SampleOrder(d.Samples, variables))
	// Merging technical replicates may reveal visits, so look until nothing is left to find.
	for {
		joined := find(newProfiles(variables, units))
		if len(joined) == len(units) {
			break
		}
		for i, rows := range joined {
			var samples []int
			for _, row := range rows {
				samples = append(samples, units[row]...)
			}
			joined[i] = samples
		}
		units = joined
	}
	merged := *d
	merged.Distinct = true
	if len(units) == len(d.Samples) || slices.ContainsFunc(d.Covariates, units.namedBy) {
		return &merged, nil
	}
	merged.Samples, merged.Variables, merged.Covariates = nil, slices.Clone(d.Variables), slices.Clone(d.Covariates)
	mergeValues(units, slices.Concat(withValues(merged.Variables), withValues(merged.Covariates)))
	for _, samples := range units {
		merged.Samples = append(merged.Samples, d.Samples[samples[0]])
	}
	return &merged, slices.DeleteFunc(units, func(samples []int) bool { return len(samples) == 1 })
}

// Notes returns a sentence for the user if anything was merged. It names no sample.
func (g Groups) Notes() []string {
	if len(g) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Samples too alike to be independent (duplicates, replicates or visits of one patient): %d, which were merged into %d.",
		len(slices.Concat(g...)), len(g))}
}

// IDs names each group's samples, given the ids of the dataset before merging.
// A sample with no id is called after its place among the samples.
func (g Groups) IDs(samples []string) (ids [][]string) {
	for _, group := range g {
		var names []string
		for _, sample := range group {
			if names = append(names, samples[sample]); samples[sample] == "" {
				names[len(names)-1] = fmt.Sprintf("sample %d", sample+1)
			}
		}
		ids = append(ids, names)
	}
	return ids
}

// namedBy reports whether a covariate gives each group a level of its own.
func (g Groups) namedBy(covariate dataset.Variable) bool {
	if !covariate.Kind.Discrete() || len(covariate.Values) == 0 {
		return false
	}
	groupOf := map[float32]int{}
	for group, samples := range g {
		for _, sample := range samples {
			if other, seen := groupOf[covariate.Values[sample]]; seen && other != group {
				return false
			}
			groupOf[covariate.Values[sample]] = group
		}
	}
	return len(groupOf) == len(g)
}

func withValues(variables []dataset.Variable) (filled []*dataset.Variable) {
	for i := range variables {
		if len(variables[i].Values) > 0 {
			filled = append(filled, &variables[i])
		}
	}
	return filled
}

func (g Groups) mergeAnew(variables []*dataset.Variable) {
	for i, values := range new(pages.Arena).Arrays(len(variables), len(g), func(i int, values []float32) { g.merge(values, variables[i]) }) {
		variables[i].Values = values
	}
}

func (g Groups) mergeOver(variables []*dataset.Variable) {
	parallel.Ranges(len(variables), func(from, to int) {
		merged := make([]float32, len(g))
		for _, v := range variables[from:to] {
			pages.Touch()
			v.Values = slices.Clip(v.Values[:copy(v.Values, g.merge(merged, v))])
		}
	})
}

// merge fills merged with a variable's value in each group, and returns it.
func (g Groups) merge(merged []float32, v *dataset.Variable) []float32 {
	for i, samples := range g {
		switch {
		case len(samples) == 1:
			merged[i] = v.Values[samples[0]]
		case v.HasLevels() || v.Kind == dataset.Survival:
			merged[i] = commonest(v.Values, samples)
		default:
			merged[i] = mean(v.Values, samples)
		}
	}
	return merged
}

// commonest breaks a tie by the first sample. Always taking the lower level would
// shift all variables of the merged samples one way, and so link them.
func commonest(values []float32, samples []int) float32 {
	best, most := values[samples[0]], 0
	for _, a := range samples {
		count := 0
		for _, b := range samples {
			if values[a] == values[b] {
				count++
			}
		}
		if count > most {
			best, most = values[a], count
		}
	}
	return best
}

func mean(values []float32, samples []int) float32 {
	var sum, count float64
	for _, sample := range samples {
		if present(values[sample]) {
			sum, count = sum+float64(values[sample]), count+1
		}
	}
	return float32(sum / count)
}

func present(value float32) bool { return math.Abs(float64(value)) <= math.MaxFloat32 }
