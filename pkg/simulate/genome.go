package simulate

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The sizes of the layers in the paper's breast-cancer study.
const (
	studyExpression  = 17814
	studyMutations   = 16806
	studyMethylation = 27578
)

const (
	broadFactors = 20
	moduleSize   = 20
)

// genome draws a plain table of expression, rare mutations and binary
// methylation, all tied to broad factors and to small modules.
func genome(rng *rand.Rand, samples, variables int) *Study {
	broad := newFactors(rng, broadFactors, hiddenDecay, samples)
	modules := make([][]float64, variables/moduleSize+1)
	for m := range modules {
		modules[m] = normals(rng, samples)
	}

	data, moduleOf := newDataset(samples, variables), make([]int, variables)
	column := make([]float64, samples)
	for j := range data.Variables {
		for s := range column {
			column[s] = rng.NormFloat64()
		}
		broad.add(rng, column, 1)
		weight := rng.Float64()
		moduleOf[j] = rng.IntN(len(modules))
		floats.AddScaled(column, weight, modules[moduleOf[j]])

		layer := rng.IntN(studyExpression + studyMutations + studyMethylation)
		switch {
		case layer < studyExpression:
		case layer < studyExpression+studyMutations:
			makeRare(rng, column)
		default:
			cutAt(column, uniform(rng, -1.2, 1.2))
		}
		data.Variables[j] = newVariable(j, column, layer >= studyExpression)
	}
	return &Study{Data: data, Modules: moduleOf}
}

// makeRare turns a column into a mutation that depends on it weakly, with
// seven carriers or more, and eleven on average.
func makeRare(rng *rand.Rand, column []float64) {
	for s := range column {
		column[s] = 0.2*column[s] + rng.NormFloat64()
	}
	carriers := 7
	for rng.Float64() >= 0.2 {
		carriers++
	}
	carriers = min(carriers, len(column)/3)
	highest := slices.Sorted(slices.Values(column[:carriers+1]))
	for _, value := range column[carriers+1:] {
		if value > highest[0] {
			highest[0] = value
			slices.Sort(highest)
		}
	}
	cutAt(column, highest[0])
}

func cutAt(column []float64, cut float64) {
	for s, value := range column {
		column[s] = indicator(value > cut)
	}
}
