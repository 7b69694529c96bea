package simulate

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plearn/plearn/pkg/dataset"
)

// paperWeight is the weight of every arc in the paper's simulations.
const paperWeight = 0.5

// syntheticNetwork builds one of the designs that need only a size.
func syntheticNetwork(rng *rand.Rand, kind string, size int) []node {
	nodes := make([]node, size)
	// For Hubs: each node once, and once more for each of its children.
	var urn []int
	for child := range nodes {
		n := &nodes[child]
		switch kind {
		case Random:
			n.pickParents(rng, min(child, poisson(rng, 4*float64(child)/float64(size))), func() int { return rng.IntN(child) })
		case Hubs:
			n.pickParents(rng, min(child, poisson(rng, 2)), func() int { return urn[rng.IntN(len(urn))] })
			urn = append(append(urn, n.parents...), child)
		default:
			for parent := max(0, child-2); parent < child; parent++ {
				n.addParent(parent, paperWeight)
			}
		}
		// Variances that grow along the arcs would give the order away.
		n.standardise = kind == Random || kind == Hubs
	}
	if kind == AR2Binary {
		makeBinary(rng, nodes, size)
	} else {
		makeBinary(rng, nodes, size/2)
	}
	return nodes
}

// pickParents gives the node distinct parents, with weights of either sign
// and of sizes from 0.4 to 1.
func (n *node) pickParents(rng *rand.Rand, count int, candidate func() int) {
	for len(n.parents) < count {
		if parent := candidate(); !slices.Contains(n.parents, parent) {
			n.addParent(parent, uniform(rng, 0.4, 1)*float64(1-2*rng.IntN(2)))
		}
	}
}

// listedNetwork orders the ends of named arcs so that parents come first.
func listedNetwork(rng *rand.Rand, arcs [][2]string) ([]node, error) {
	parents := map[string][]string{}
	for _, arc := range arcs {
		parents[arc[1]] = append(parents[arc[1]], arc[0])
	}
	const open = -1
	place := map[string]int{}
	var nodes []node
	var visit func(name string) error
	visit = func(name string) error {
		if at, seen := place[name]; seen {
			if at == open {
				return &dataset.InputError{Problem: fmt.Sprintf("the arcs form a cycle through %q", name), Remedy: "remove one of its arcs"}
			}
			return nil
		}
		place[name] = open
		n := node{name: name}
		for _, parent := range slices.Compact(slices.Sorted(slices.Values(parents[name]))) {
			if err := visit(parent); err != nil {
				return err
			}
			n.addParent(place[parent], paperWeight)
		}
		place[name] = len(nodes)
		nodes = append(nodes, n)
		return nil
	}
	for _, name := range namesIn(arcs) {
		if err := visit(name); err != nil {
			return nil, err
		}
	}
	makeBinary(rng, nodes, len(nodes)/2)
	return nodes, nil
}

func namesIn(arcs [][2]string) []string {
	names := map[string]bool{}
	for _, arc := range arcs {
		names[arc[0]], names[arc[1]] = true, true
	}
	return slices.Sorted(maps.Keys(names))
}

func makeBinary(rng *rand.Rand, nodes []node, count int) {
	for _, i := range rng.Perm(len(nodes))[:count] {
		nodes[i].binary = true
	}
}

func poisson(rng *rand.Rand, mean float64) int {
	if mean == 0 {
		return 0
	}
	return int(distuv.Poisson{Lambda: mean, Src: rng}.Rand())
}

func uniform(rng *rand.Rand, low, high float64) float64 {
	return low + (high-low)*rng.Float64()
}
