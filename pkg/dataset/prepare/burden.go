package prepare

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/glm"
)

// FoundBurden is the covariate without which tumours with many mutations make all genes
// look linked. Its Values are nil if there is none.
type FoundBurden struct {
	Values *glm.Variable
	Notes  []string
}

// SetBurden gives the data what FindBurden found.
func (d *Data) SetBurden(found FoundBurden) {
	d.Burden, d.Notes = found.Values, slices.Insert(d.Notes, d.burdenNotes, found.Notes...)
}

func inBurden(v *dataset.Variable) bool {
	return v.Layer == dataset.LayerMutations && !v.Derived && len(v.Values) > 0
}

// FindBurden takes at least the parts with Mutations.
func (d *Data) FindBurden(inputs Inputs) (found FoundBurden) {
	var genes []*dataset.Variable
	for _, input := range inputs {
		if inBurden(input) {
			genes = append(genes, input)
		}
	}
	if len(genes) == 0 {
		return found
	}
	order := d.Order
	// In a sample that had a small panel, one common gene is much of the burden. The others can stand for it.
	const spared = 10
	all := len(genes)
	for leftOut := 0; leftOut <= all/spared; {
		burden, parts := burdenOf(genes, order)
		byPart := make([]int, len(genes))
		floats.Argsort(parts, byPart)
		// Given their own sum, independent genes exclude one another. That shifts
		// a pair's z-score by about √n times their part in the burden's variance.
		if last := len(genes) - 1; last >= 2 && math.Sqrt(float64(len(order))*parts[last]*parts[last-1]) < stat.Variance(burden, nil) {
			values := make([]float32, len(order))
			for i, value := range burden {
				values[i] = float32(value)
			}
			if found.Values = glm.Numeric(values); leftOut > 0 {
				found.Notes = []string{fmt.Sprintf("Genes that would be too large a part of the mutation burden, and are not counted in it: %d.", leftOut)}
			}
			return found
		}
		// Genes with equal parts go together, so that their order does not matter.
		least, heavy := parts[max(0, len(parts)-max(2, leftOut))], map[*dataset.Variable]bool{}
		for rank, g := range byPart {
			heavy[genes[g]] = !(parts[rank] < least)
		}
		genes = slices.DeleteFunc(genes, func(gene *dataset.Variable) bool { return heavy[gene] })
		leftOut = all - len(genes)
	}
	found.Notes = []string{fmt.Sprintf("Mutation burden is not a covariate: it is made up of so few genes (%d) that adjusting for it would link them.", all)}
	return found
}

// burdenOf returns each sample's log burden, and each gene's part in its variance.
func burdenOf(genes []*dataset.Variable, order []int) (burden, parts []float64) {
	counts, scales := mutationCounts(genes, order)
	burden, parts = make([]float64, len(order)), make([]float64, len(genes))
	for i, count := range counts {
		burden[i] = math.Log1p(count * scales[i])
	}
	for g, gene := range genes {
		var carriers float64
		for i, sample := range order {
			if gene.Values[sample] > 0 {
				carriers++
				step := scales[i] / (1 + (counts[i]-0.5)*scales[i])
				parts[g] += step * step
			}
		}
		n := float64(len(order))
		parts[g] *= (1 - carriers/n) / n
	}
	return burden, parts
}

// mutationCounts returns each sample's number of mutated genes, and what that must be
// multiplied by for the genes that it lacks. Otherwise the burden would tell which
// genes were sequenced.
func mutationCounts(genes []*dataset.Variable, order []int) (counts, scales []float64) {
	counts, scales = make([]float64, len(order)), make([]float64, len(order))
	var all float64 // the sum of the genes' rates
	for _, gene := range genes {
		var carriers float64
		var lacking []int
		for i, sample := range order {
			if value := gene.Values[sample]; value > 0 {
				counts[i]++
				carriers++
			} else if isMissing(value) {
				lacking = append(lacking, i)
			}
		}
		rate := carriers / float64(max(len(order)-len(lacking), 1))
		for _, i := range lacking {
			scales[i] += rate
		}
		all += rate
	}
	for i, lacked := range scales {
		if scales[i] = 1; lacked > 0 && lacked < all {
			scales[i] = all / (all - lacked)
		}
	}
	return counts, scales
}
