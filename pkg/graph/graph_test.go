package graph

import (
	"errors"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
	"gonum.org/v1/gonum/mat"
)

func randomDAG(t *testing.T, random *rand.Rand, nodes int, density float64) *DAG {
	t.Helper()
	order := random.Perm(nodes)
	var arcs []Edge
	for i, child := range order {
		for _, parent := range order[:i] {
			if random.Float64() < density {
				arcs = append(arcs, Edge{int32(parent), int32(child)})
			}
		}
	}
	return mustDAG(t, nodes, arcs...)
}

func mustDAG(t *testing.T, nodes int, arcs ...Edge) *DAG {
	t.Helper()
	g, err := NewDAG(nodes, arcs)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// acyclic asks gonum.
func acyclic(arcs []Edge) bool {
	g := simple.NewDirectedGraph()
	for _, arc := range arcs {
		g.SetEdge(simple.Edge{F: simple.Node(arc.From), T: simple.Node(arc.To)})
	}
	_, err := topo.Sort(g)
	return err == nil
}

func vStructures(arcs, skeleton []Edge) map[[3]int32]bool {
	found := map[[3]int32]bool{}
	for _, a := range arcs {
		for _, b := range arcs {
			ends := Edge{a.From, b.From}
			if a.To == b.To && a.From < b.From && !slices.Contains(skeleton, ends) && !slices.Contains(skeleton, ends.Reversed()) {
				found[[3]int32{a.From, a.To, b.From}] = true
			}
		}
	}
	return found
}

// extensions tries every way to point the lines, and keeps the acyclic ones
// with just these v-structures.
func extensions(arcs, lines []Edge, want map[[3]int32]bool) (all [][]Edge) {
	for flips := range 1 << len(lines) {
		pointed := slices.Clone(arcs)
		for i, line := range lines {
			if flips>>i&1 == 1 {
				line = line.Reversed()
			}
			pointed = append(pointed, line)
		}
		if reflect.DeepEqual(vStructures(pointed, pointed), want) && acyclic(pointed) {
			all = append(all, pointed)
		}
	}
	return all
}

func sharedArcs(dags [][]Edge) []Edge {
	shared := slices.Clone(dags[0])
	for _, dag := range dags {
		shared = slices.DeleteFunc(shared, func(arc Edge) bool { return !slices.Contains(dag, arc) })
	}
	slices.SortFunc(shared, CompareEdges)
	return shared
}

// Known arcs call for the fourth rule, which v-structures alone never do.
func TestRulesFindWhatAllEquivalentDAGsShare(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 400 {
		g := randomDAG(t, random, 5, 0.65)
		class := extensions(nil, g.Arcs(), vStructures(g.Arcs(), g.Arcs()))
		essential := g.Essential()
		if !slices.Equal(essential.Arcs(), sharedArcs(class)) {
			t.Fatalf("%v: essential arcs %v, want %v", g.Arcs(), essential.Arcs(), sharedArcs(class))
		}
		if other := mustDAG(t, 5, class[random.IntN(len(class))]...); !g.Equivalent(other) {
			t.Fatalf("%v and %v are equivalent", g.Arcs(), other.Arcs())
		}
		for _, known := range g.Arcs() {
			if random.IntN(3) == 0 {
				essential.Orient(known.From, known.To)
				class = slices.DeleteFunc(class, func(dag []Edge) bool { return !slices.Contains(dag, known) })
			}
		}
		if essential.Propagate(); !slices.Equal(essential.Arcs(), sharedArcs(class)) {
			t.Fatalf("%v: with known arcs %v, want %v", g.Arcs(), essential.Arcs(), sharedArcs(class))
		}
	}
}

func TestExtendIsConsistentWheneverItCanBe(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	outcomes := map[bool]int{}
	for range 400 {
		all := randomDAG(t, random, 6, 0.45).Arcs()
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		arcs, lines := all[:len(all)/3], all[len(all)/3:]
		g, err := NewPDAG(6, arcs, lines)
		if err != nil {
			t.Fatal(err)
		}
		dag, consistent := g.Extend()
		want := vStructures(arcs, all)
		outcomes[consistent]++
		if consistent != (len(extensions(arcs, lines, want)) > 0) || consistent != reflect.DeepEqual(vStructures(dag.Arcs(), all), want) {
			t.Fatalf("arcs %v, lines %v: %v, consistent %v", arcs, lines, dag.Arcs(), consistent)
		}
		if !slices.Equal(dag.Skeleton().Edges(), g.Skeleton().Edges()) || len(sharedArcs([][]Edge{arcs, dag.Arcs()})) != len(arcs) {
			t.Fatalf("arcs %v, lines %v: %v is no extension", arcs, lines, dag.Arcs())
		}
	}
	if outcomes[true] < 20 || outcomes[false] < 20 {
		t.Errorf("too few of one outcome: %v", outcomes)
	}
}

func TestOrientRefusesExactlyTheCycles(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 40 {
		g := randomDAG(t, random, 15, 0.4).Skeleton().Unoriented()
		lines := g.Lines()
		for _, i := range random.Perm(len(lines)) {
			arc := lines[i]
			if random.IntN(2) == 0 {
				arc = arc.Reversed()
			}
			if want := acyclic(append(g.Arcs(), arc)); g.Orient(arc.From, arc.To) != want {
				t.Fatalf("adding %v to %v: want %v", arc, g.Arcs(), want)
			}
		}
	}
	if _, err := NewDAG(3, []Edge{{0, 1}, {1, 2}, {2, 0}}); !errors.Is(err, ErrCycle) {
		t.Errorf("a cycle gave %v", err)
	}
}

// In a linear Gaussian network with generic weights, two nodes are d-separated
// just when their partial covariance is zero.
func TestSeparationAndBlanketsMatchGaussianIndependence(t *testing.T) {
	const nodes = 7
	random := rand.New(rand.NewPCG(4, 4))
	for range 15 {
		g := randomDAG(t, random, nodes, 0.35)
		root := mat.NewDense(nodes, nodes, nil)
		for v := range nodes {
			root.Set(v, v, 1)
			for _, parent := range g.Parents(int32(v)) {
				root.Set(v, int(parent), 0.5+random.Float64())
			}
		}
		var precision, covariance mat.Dense
		precision.Mul(root.T(), root)
		if err := covariance.Inverse(&precision); err != nil {
			t.Fatal(err)
		}
		for set := range uint(1 << nodes) {
			var members []int32
			for rest := set; rest != 0; rest &= rest - 1 {
				members = append(members, int32(bits.TrailingZeros(rest)))
			}
			if len(members) < 2 {
				continue
			}
			random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
			block := mat.NewDense(len(members), len(members), nil)
			block.Apply(func(i, j int, _ float64) float64 { return covariance.At(int(members[i]), int(members[j])) }, block)
			if err := block.Inverse(block); err != nil {
				t.Fatal(err)
			}
			if want := max(block.At(0, 1), -block.At(0, 1)) < 1e-10; g.Separated(members[0], members[1], members[2:]) != want {
				t.Fatalf("%v: %v separated should be %v", g.Arcs(), members, want)
			}
		}
		for v := range int32(nodes) {
			var want []int32
			for other := range int32(nodes) {
				if other != v && precision.At(int(v), int(other)) != 0 {
					want = append(want, other)
				}
			}
			if !slices.Equal(g.Blanket(v), want) || !slices.Equal(g.Moral().Neighbours(v), want) {
				t.Fatalf("%v: blanket of %d is %v, want %v", g.Arcs(), v, g.Blanket(v), want)
			}
		}
	}
}

func TestDistanceCountsEachPairOnce(t *testing.T) {
	// 0→1 is shared; 1-2 is reversed, 2-3 loses its arrow, 3-4 is lost, 0-4 gained.
	a, _ := NewPDAG(5, []Edge{{0, 1}, {1, 2}, {2, 3}}, []Edge{{3, 4}})
	b, _ := NewPDAG(5, []Edge{{0, 1}, {2, 1}, {0, 4}}, []Edge{{3, 2}})
	if Distance(a, b) != 4 || Distance(b, a) != 4 || Distance(a, a) != 0 {
		t.Errorf("distances %d, %d and %d, want 4, 4 and 0", Distance(a, b), Distance(b, a), Distance(a, a))
	}
	if mustDAG(t, 3, Edge{0, 1}, Edge{1, 2}).Equivalent(mustDAG(t, 3, Edge{0, 1}, Edge{2, 1})) {
		t.Error("a chain is not equivalent to a collider")
	}
}

func TestContradictedLineStaysALine(t *testing.T) {
	g, _ := NewPDAG(4, []Edge{{0, 1}, {3, 2}}, []Edge{{1, 2}})
	if g.Propagate(); !g.HasLine(1, 2) {
		t.Errorf("arcs %v", g.Arcs())
	}
}

func TestExtendBreaksASquareWhoseCornersHaveChildren(t *testing.T) {
	var arcs, lines []Edge
	for corner := range int32(4) {
		lines = append(lines, Edge{corner, (corner + 1) % 4})
		arcs = append(arcs, Edge{corner, 4 + corner}, Edge{corner, 8 + corner}, Edge{corner, 12 + corner})
	}
	g, _ := NewPDAG(16, arcs, lines)
	dag, consistent := g.Extend()
	if added := vStructures(dag.Arcs(), dag.Arcs()); consistent || len(added) != 1 {
		t.Errorf("consistent %v, with v-structures %v; want just one", consistent, added)
	}
}
