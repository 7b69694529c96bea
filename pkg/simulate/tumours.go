package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/plearn/plearn/pkg/dataset"
)

// LayerExpression is the layer of the TCGA design's expressed genes.
const LayerExpression = "expression"

// MinTumourVariables is the smallest TCGA design: the named genes, and enough
// others to tell a patient's burden.
const MinTumourVariables = 200

// tumour is a network of the TCGA design under construction.
type tumour struct {
	rng       *rand.Rand
	nodes     []node
	index     map[string]int
	expressed []int
}

// tumourNetwork holds the named genes, and fills up with numbered ones: two
// rarely mutated for each expressed gene, half of which have methylation too.
func tumourNetwork(rng *rand.Rand, size int) ([]node, error) {
	if size < MinTumourVariables {
		return nil, &dataset.InputError{
			Problem: fmt.Sprintf("cannot simulate tumours with %d variables", size),
			Remedy:  fmt.Sprintf("ask for %d or more", MinTumourVariables),
		}
	}
	t := &tumour{rng: rng, index: map[string]int{}}
	t.addNamedGenes()
	named := len(t.expressed)
	for number := 1; len(t.nodes) < size; number++ {
		gene := fmt.Sprintf("SIM%04d", number)
		if number%3 != 0 {
			t.addMutation(gene, uniform(rng, 0.005, 0.04))
			continue
		}
		// The numbered genes regulate only their next few, so the hubs are named ones.
		var n node
		others := t.expressed[max(named, len(t.expressed)-5):]
		n.pickParents(rng, min(len(others), poisson(rng, 0.7)), func() int { return others[rng.IntN(len(others))] })
		if number%2 == 0 {
			n.addParent(t.add(dataset.LayerMethylation, gene, node{standardise: true, measure: gradedBeta}), -0.7)
		}
		t.addExpression(gene, n)
	}
	return t.nodes[:size], nil
}

func (t *tumour) addNamedGenes() {
	for _, driver := range drivers {
		t.addMutation(driver.gene, driver.share)
	}
	for _, gene := range passengers {
		t.addMutation(gene, uniform(t.rng, 0.05, 0.15))
	}
	for _, pathway := range pathways {
		var n node
		for _, r := range pathway.regulators {
			n.addParent(t.index[r.name], r.weight)
		}
		if slices.Contains(silenced, pathway.gene) {
			n.addParent(t.add(dataset.LayerMethylation, pathway.gene, node{binary: true, intercept: -1, measure: bimodalBeta}), -1.8)
		}
		t.addExpression(pathway.gene, n)
	}
	for _, gene := range mostlyZero {
		n := node{standardise: true, measure: func(_ *rand.Rand, state float64) float64 { return 4 * max(0, state-0.4) }}
		n.addParent(t.index[mostlyZeroRegulator], 0.9)
		t.add(LayerExpression, gene, n)
	}
}

func (t *tumour) add(layer, gene string, n node) int {
	n.name, n.layer = gene, layer
	t.index[layer+":"+gene] = len(t.nodes)
	t.nodes = append(t.nodes, n)
	return len(t.nodes) - 1
}

func (t *tumour) addMutation(gene string, share float64) {
	t.add(dataset.LayerMutations, gene, node{binary: true, intercept: math.Log(share / (1 - share))})
}

// addExpression measures a gene as log2(count + 1).
func (t *tumour) addExpression(gene string, n node) {
	level, spread := uniform(t.rng, 7, 12), uniform(t.rng, 0.6, 1.5)
	n.standardise = true
	n.measure = func(_ *rand.Rand, state float64) float64 { return math.Log2(1 + math.Exp2(level+spread*state)) }
	t.expressed = append(t.expressed, t.add(LayerExpression, gene, n))
}

func gradedBeta(_ *rand.Rand, state float64) float64 { return logistic(0.6*state - 0.5) }

func bimodalBeta(rng *rand.Rand, methylated float64) float64 {
	return logistic(3.6*methylated - 2.5 + 0.35*rng.NormFloat64())
}

// patientBarcode numbers patients under a site code, ZZ, that stands for none.
func patientBarcode(patient int) string {
	if patient < 9999 {
		return fmt.Sprintf("TCGA-ZZ-%04d", patient+1)
	}
	const firstWithLetter = 10 * 36 * 36 * 36
	return "TCGA-ZZ-" + strings.ToUpper(strconv.FormatInt(int64(firstWithLetter+patient), 36))
}
