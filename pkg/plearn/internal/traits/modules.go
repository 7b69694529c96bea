package traits

import (
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Module is the members that a module's score is made of.
type Module struct {
	Number int
	Nodes  []int32
}

// Modules takes lists of nodes, and leaves out the traits and the categorical members. A
// module with under three others has no score.
func Modules(set *vars.Set, lists [][]int32) (modules []Module) {
	const fewest = 3
	traits := OfModules(set)
	for m, nodes := range lists {
		nodes = slices.DeleteFunc(slices.Clone(nodes), func(node int32) bool {
			_, isTrait := slices.BinarySearch(traits, node)
			return isTrait || !set.Data.Variables[node].Predicts() || set.Traits[set.VariableOf[node]].Width > 1
		})
		if len(nodes) >= fewest {
			modules = append(modules, Module{m + 1, nodes})
		}
	}
	return modules
}

// Score returns the module's first principal component, given the covariates. It rises with
// most of the members.
func (m Module) Score(set *vars.Set) Score {
	const passes = 4
	var arena pages.Arena
	defer arena.Free()
	t, lacking, columns := newTester(set), make([]int, set.Samples), make([][]float32, len(m.Nodes))
	for i, node := range m.Nodes {
		columns[i] = arena.Copy(t.linear(node)[0])
		for _, sample := range set.Values(set.VariableOf[node]).Predictor.Missing {
			lacking[sample]++
		}
	}
	score := Score{Number: m.Number, Values: pairs.Components(columns, set.Samples, 1, passes)[0]}
	var sum float32
	for _, column := range columns {
		sum += kernel.Dot32(column, score.Values)
	}
	for sample, count := range lacking {
		if count == len(columns) {
			score.Missing = append(score.Missing, int32(sample))
		} else if sum < 0 {
			score.Values[sample] *= -1
		}
	}
	return score
}
