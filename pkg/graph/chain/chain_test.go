package chain

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/plearn/plearn/pkg/graph"
)

var readings = []Reading{LWF, AMP}

// onSkeleton returns every chain graph with these edges.
func onSkeleton(nodes int, edges []graph.Edge) (graphs []*Graph) {
	for code := range int(math.Pow(3, float64(len(edges)))) {
		var arcs, lines []graph.Edge
		for _, e := range edges {
			switch code % 3 {
			case 0:
				lines = append(lines, e)
			case 1:
				arcs = append(arcs, e)
			default:
				arcs = append(arcs, e.Reversed())
			}
			code /= 3
		}
		if g, err := New(nodes, arcs, lines); err == nil {
			graphs = append(graphs, g)
		}
	}
	return graphs
}

func randomSkeleton(rng *rand.Rand, nodes, count int) (edges []graph.Edge) {
	for a := range int32(nodes) {
		for b := range a {
			edges = append(edges, graph.Edge{From: b, To: a})
		}
	}
	rng.Shuffle(len(edges), func(i, j int) { edges[i], edges[j] = edges[j], edges[i] })
	return edges[:count]
}

// eachStatement visits every pair, with every set of other nodes.
func eachStatement(nodes int, visit func(a, b int32, given []int32)) {
	for set := range 1 << nodes {
		var given, others []int32
		for v := range int32(nodes) {
			if set>>v&1 == 1 {
				given = append(given, v)
			} else {
				others = append(others, v)
			}
		}
		for i, a := range others {
			for _, b := range others[:i] {
				visit(a, b, given)
			}
		}
	}
}

func independences(g *Graph, reading Reading) string {
	var all []byte
	eachStatement(g.Len(), func(a, b int32, given []int32) {
		if all = append(all, '0'); g.Separated([]int32{a}, []int32{b}, given, reading) {
			all[len(all)-1] = '1'
		}
	})
	return string(all)
}

// covariance is that of a random Gaussian with the graph: x = Bx + ε, where ε's
// precision K follows the lines, and the arcs are B under AMP and KB under LWF.
func covariance(rng *rand.Rand, g *Graph, reading Reading) *mat.Dense {
	n := g.Len()
	weights, precision := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
	for _, arc := range g.Arcs() {
		weights.Set(int(arc.To), int(arc.From), -0.5-rng.Float64())
	}
	for v := range n {
		precision.Set(v, v, 3)
	}
	for _, line := range g.Lines() {
		strength := 0.3 + 0.4*rng.Float64()
		precision.Set(int(line.From), int(line.To), strength)
		precision.Set(int(line.To), int(line.From), strength)
	}
	if reading == LWF {
		_ = weights.Solve(precision, mat.DenseCopyOf(weights))
	}
	for v := range n {
		weights.Set(v, v, 1)
	}
	var joint mat.Dense
	joint.Product(weights.T(), precision, weights)
	_ = joint.Inverse(mat.DenseCopyOf(&joint))
	return &joint
}

func TestSeparationIsGaussianIndependence(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 150 {
		graphs := onSkeleton(5, randomSkeleton(rng, 5, 4+trial%3))
		g, reading := graphs[rng.IntN(len(graphs))], readings[trial%2]
		sigma := covariance(rng, g, reading)
		eachStatement(5, func(a, b int32, given []int32) {
			nodes := append([]int32{a, b}, given...)
			block, inverse := mat.NewDense(len(nodes), len(nodes), nil), &mat.Dense{}
			block.Apply(func(i, j int, _ float64) float64 { return sigma.At(int(nodes[i]), int(nodes[j])) }, block)
			_ = inverse.Inverse(block)
			if want := math.Abs(inverse.At(0, 1)) < 1e-10; g.Separated([]int32{a}, []int32{b}, given, reading) != want {
				t.Fatalf("%s, arcs %v, lines %v: %d and %d given %v: want separated = %v", reading, g.Arcs(), g.Lines(), a, b, given, want)
			}
		})
	}
}

// The classes are found from the independences themselves, and the
// representatives from their definitions.
func TestClassesMatchEnumeration(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for trial := range 24 {
		nodes := []int{4, 5, 5, 6}[trial%4]
		edges := randomSkeleton(rng, nodes, min(nodes+rng.IntN(4), []int{5, 8, 7, 7}[trial%4]))
		graphs := onSkeleton(nodes, edges)
		for _, reading := range readings {
			classes, keys := map[string][]*Graph{}, map[*Graph]string{}
			for _, g := range graphs {
				keys[g] = independences(g, reading)
				classes[keys[g]] = append(classes[keys[g]], g)
			}
			for _, g := range graphs {
				for _, other := range []*Graph{graphs[rng.IntN(len(graphs))], classes[keys[g]][0]} {
					if nodes, _ := Difference(g, other, reading); (nodes == nil) != (keys[g] == keys[other]) {
						t.Fatalf("%s: %v %v against %v %v differ in %v", reading, g.Arcs(), g.Lines(), other.Arcs(), other.Lines(), nodes)
					}
				}
			}
			for _, class := range classes {
				checkClass(t, class, edges, reading)
			}
		}
	}
}

func checkClass(t *testing.T, class []*Graph, edges []graph.Edge, reading Reading) {
	some := func(has func(*Graph) bool) bool { return slices.ContainsFunc(class, has) }
	var want []graph.Edge
	for _, edge := range edges {
		for _, e := range []graph.Edge{edge, edge.Reversed()} {
			forward := func(g *Graph) bool { return g.HasArc(e.From, e.To) }
			backward := func(g *Graph) bool { return g.HasArc(e.To, e.From) }
			if some(forward) && !some(backward) && (reading == AMP || !some(func(g *Graph) bool { return !forward(g) })) {
				want = append(want, e)
			}
		}
	}
	slices.SortFunc(want, graph.CompareEdges)
	hasDAG, hasUndirected := some(func(g *Graph) bool { return len(g.Lines()) == 0 }), some(func(g *Graph) bool { return len(g.Arcs()) == 0 })
	for _, g := range class {
		name := fmt.Sprintf("%s, arcs %v, lines %v", reading, g.Arcs(), g.Lines())
		if got, err := g.Representative(reading); err != nil || !slices.Equal(got.Arcs(), want) {
			t.Fatalf("%s: the representative's arcs should be %v (%v)", name, want, err)
		}
		if (g.EquivalentDAG(reading) != nil) != hasDAG || (len(g.Colliders(reading)) == 0) != hasUndirected {
			t.Fatalf("%s: the class has a DAG: %v; an undirected graph: %v", name, hasDAG, hasUndirected)
		}
	}
}

func TestComponentsAndComplexes(t *testing.T) {
	arcs, lines := []graph.Edge{{From: 0, To: 1}, {From: 4, To: 3}}, []graph.Edge{{From: 1, To: 2}, {From: 2, To: 3}}
	g, err := New(5, arcs, lines)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(g.Components, g.Complexes(), g.Triplexes(), g.Moral().Adjacent(0, 4)); got != "[[0] [4] [1 2 3]] [[0 1 2 3 4]] [[0 1 2] [2 3 4]] true" {
		t.Error(got)
	}
	closing := graph.Edge{From: 3, To: 0}
	_, err = New(5, append(arcs, closing), lines)
	if cycle, ok := errors.AsType[*CycleError](err); !ok || cycle.Arc != closing {
		t.Errorf("a partly directed cycle gave %v", err)
	}
}
