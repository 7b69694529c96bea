package prepare

import (
	"fmt"
	"math"
	"slices"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/glm"
)

// leastFree is the fewest degrees of freedom that covariates must leave.
const leastFree = 5

// withCovariates returns the samples that have a value of every covariate.
func (d *Data) withCovariates(order []int, covariates []*dataset.Variable) []int {
	for _, covariate := range covariates {
		before := len(order)
		order = slices.DeleteFunc(order, func(sample int) bool {
			return len(covariate.Values) == 0 || isMissing(covariate.Values[sample]) || math.IsInf(float64(covariate.Values[sample]), 0)
		})
		if len(order) < before {
			d.note("Samples left out for want of the covariate %s: %d.", covariate.Name, before-len(order))
		}
	}
	return order
}

// addCovariates takes numbers as they are, and keeps every level of a factor:
// merging two batches would leave their difference unadjusted.
func (d *Data) addCovariates(covariates []*dataset.Variable) error {
	p := d.newPreparer(Options{})
	free := d.Samples - 1
	for _, input := range covariates {
		p.load(input)
		levels := len(p.ranks.runs)
		if levels == 1 {
			d.note("The covariate %s is constant, so it is left out.", input.Name)
			continue
		}
		columns := 1
		if input.Kind.Discrete() {
			columns = levels - 1
		}
		if free -= columns; free < leastFree {
			return &dataset.InputError{
				Problem: fmt.Sprintf("the covariate %q takes %d degrees of freedom, and leaves too few of %d samples to test anything", input.Name, columns, d.Samples),
				Remedy:  "leave it out, or merge its levels",
			}
		}
		v := Variable{Name: input.Name, Layer: input.Layer, Kind: input.Kind, Values: Values{Predictor: glm.Numeric(p.values)}}
		if input.Kind.Discrete() {
			if p.scales {
				commonReference(p.ranks.runs)
			}
			for code, ranks := range p.ranks.runs {
				p.ranks.assign(p.values, ranks, float32(code))
			}
			v.Predictor = glm.Factor(p.values, levels)
		}
		v.Scale = p.scale(input, &v)
		d.Covariates = append(d.Covariates, v)
	}
	return nil
}

// commonReference makes the commonest level the first, if that is too rare to be named
// in a result or to compare the others with.
func commonReference(levels []run) {
	if levels[0].size() < LeastInLevel {
		at := slices.Index(levels, slices.MaxFunc(levels, func(a, b run) int { return a.size() - b.size() }))
		levels[0], levels[at] = levels[at], levels[0]
	}
}
