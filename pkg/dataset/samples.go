package dataset

import (
	"cmp"
	"slices"

	"github.com/plearn/plearn/internal/base/pages"
)

// SampleOrder sorts samples by name and, where they have none, by their values,
// so that sums are taken in the same order however the rows were arranged.
func SampleOrder(names []string, variables []*Variable) []int {
	order := make([]int, len(names))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		c := cmp.Compare(names[a], names[b])
		for i := 0; c == 0 && i < len(variables); i++ {
			if values := variables[i].Values; len(values) > 0 {
				pages.Touch()
				c = cmp.Compare(values[a], values[b])
			}
		}
		return c
	})
	return order
}

// Select returns a copy of the dataset with these samples, in this order.
func (d *Dataset) Select(samples []int) *Dataset {
	selected := *d
	selected.Samples, selected.Variables, selected.Covariates = pick(make([]string, len(samples)), d.Samples, samples), slices.Clone(d.Variables), slices.Clone(d.Covariates)
	var filled []*Variable
	for _, variables := range [][]Variable{selected.Variables, selected.Covariates} {
		for i := range variables {
			if len(variables[i].Values) > 0 {
				filled = append(filled, &variables[i])
			}
		}
	}
	for i, values := range new(pages.Arena).Arrays(len(filled), len(samples), func(i int, values []float32) { pick(values, filled[i].Values, samples) }) {
		filled[i].Values = values
	}
	return &selected
}

func pick[T any](picked, values []T, indexes []int) []T {
	for i, index := range indexes {
		picked[i] = values[index]
	}
	return picked
}
