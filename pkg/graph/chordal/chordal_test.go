package chordal

import (
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/plearn/plearn/pkg/graph"
)

// treeWidth tries every order of elimination, by subsets.
func treeWidth(masks []uint) int {
	best := make([]int, 1<<len(masks))
	for set := uint(1); set < uint(len(best)); set++ {
		best[set] = len(masks)
		for v := range masks {
			if set>>v&1 == 0 {
				continue
			}
			reach := masks[v]
			for range masks {
				for w := range masks {
					if (reach&set)>>w&1 == 1 {
						reach |= masks[w]
					}
				}
			}
			best[set] = min(best[set], max(best[set&^(1<<v)], bits.OnesCount(reach&^set)))
		}
	}
	return best[len(best)-1]
}

// hasHole looks for a set of nodes that induces a cycle of four or more.
func hasHole(masks []uint) bool {
	for set := range uint(1) << len(masks) {
		cycle, reach := bits.OnesCount(set) >= 4, set&-set
		for range masks {
			for v, mask := range masks {
				if reach>>v&1 == 1 {
					cycle, reach = cycle && bits.OnesCount(mask&set) == 2, reach|mask&set
				}
			}
		}
		if cycle && reach == set {
			return true
		}
	}
	return false
}

func TestWidthBoundsTheTreeWidth(t *testing.T) {
	const nodes, trials = 8, 300
	rng, tight := rand.New(rand.NewPCG(1, 1)), 0
	for range trials {
		var edges []graph.Edge
		masks, density := make([]uint, nodes), rng.Float64()
		for a := range int32(nodes) {
			for b := range a {
				if rng.Float64() < density {
					edges, masks[a], masks[b] = append(edges, graph.Edge{From: a, To: b}), masks[a]|1<<b, masks[b]|1<<a
				}
			}
		}
		g, want := graph.NewUndirected(nodes, edges), treeWidth(masks)
		width, decomposable := Width(g)
		if decomposable == hasHole(masks) || width < want || decomposable && width != want {
			t.Fatalf("%v: width %d, decomposable %v; the tree width is %d", edges, width, decomposable, want)
		}
		if order, hurried := Eliminate(g, nil, 5); hurried < want || len(order) != nodes {
			t.Fatalf("%v: with little effort, order %v has width %d, below %d", edges, order, hurried, want)
		}
		if width == want {
			tight++
		}
	}
	if tight < trials*95/100 {
		t.Errorf("the bound was tight for only %d of %d graphs", tight, trials)
	}
}
