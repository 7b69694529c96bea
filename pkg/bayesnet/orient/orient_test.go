package orient

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plearn/plearn/pkg/graph"
)

func anyWay(_, _ int32) bool { return true }

func arc(from, to int32) graph.Edge { return graph.Edge{From: from, To: to} }

// requireEssential takes the paper's route with d-separation in place of tests.
func requireEssential(t *testing.T, nodes int, arcs []graph.Edge) {
	t.Helper()
	truth, err := graph.NewDAG(nodes, arcs)
	if err != nil {
		t.Fatal(err)
	}
	moral := truth.Moral()
	var links []graph.Edge
	var colliders []Collider
	for _, edge := range moral.Edges() {
		children := SharedChildren(moral, edge, truth.Separated, math.MaxInt)
		if children == nil {
			links = append(links, edge)
		}
		for _, child := range children {
			colliders = append(colliders, Collider{edge.From, edge.To, child})
		}
	}
	network := FromColliders(nodes, links, colliders, anyWay)
	if distance := graph.Distance(network.Claims, truth.Essential()); distance != 0 || !network.DAG.Equivalent(truth) {
		t.Fatalf("%v: the claims differ from the essential graph in %d pairs", arcs, distance)
	}
}

func TestOracleGivesTheEssentialGraphOfRandomDAGs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		order := random.Perm(4 + random.IntN(14))
		density := (1 + 3*random.Float64()) / float64(len(order))
		var arcs []graph.Edge
		for i, child := range order {
			for _, parent := range order[:i] {
				if random.Float64() < density {
					arcs = append(arcs, arc(int32(parent), int32(child)))
				}
			}
		}
		requireEssential(t, len(order), arcs)
	}
}

func TestOracleGivesTheEssentialGraphOfPublishedNetworks(t *testing.T) {
	folder := os.Getenv("PLEARN_TESTDATA")
	if folder == "" {
		t.Skip("PLEARN_TESTDATA is not set")
	}
	files, _ := filepath.Glob(filepath.Join(folder, "networks", "*.tsv"))
	if len(files) == 0 {
		t.Fatal("no networks")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			ends := strings.Fields(string(text))[2:]
			names := slices.Compact(slices.Sorted(slices.Values(ends)))
			var arcs []graph.Edge
			for pair := range slices.Chunk(ends, 2) {
				arcs = append(arcs, arc(int32(slices.Index(names, pair[0])), int32(slices.Index(names, pair[1]))))
			}
			requireEssential(t, len(names), arcs)
		})
	}
}

func TestSearchIsBoundedBetweenHubs(t *testing.T) {
	edges := []graph.Edge{arc(0, 1)}
	for v := range int32(300) {
		edges = append(edges, arc(0, v+2), arc(1, v+2))
	}
	tests := 0
	never := func(_, _ int32, _ []int32) bool { tests++; return false }
	if children := SharedChildren(graph.NewUndirected(302, edges), arc(0, 1), never, 500); children != nil || tests != 500 {
		t.Errorf("%d tests found %v", tests, children)
	}
}

func TestStrongerColliderAndRulesWinConflicts(t *testing.T) {
	path := []graph.Edge{arc(0, 1), arc(1, 2), arc(2, 3)}
	colliders := []Collider{{1, 3, 2}, {0, 2, 1}}
	if got := FromColliders(4, path, colliders, anyWay).Claims.Arcs(); !slices.Equal(got, []graph.Edge{arc(1, 2), arc(3, 2)}) {
		t.Errorf("claims %v", got)
	}
	not3To2 := func(from, to int32) bool { return arc(from, to) != arc(3, 2) }
	if got := FromColliders(4, path, colliders, not3To2).Claims.Arcs(); !slices.Equal(got, []graph.Edge{arc(0, 1), arc(2, 1), arc(2, 3)}) {
		t.Errorf("with a rule, claims %v", got)
	}
}

func TestRulesThatForceACycleCostTheWeakestLink(t *testing.T) {
	clockwise := func(from, to int32) bool { return to == (from+1)%3 }
	network := FromColliders(3, []graph.Edge{arc(0, 1), arc(0, 2), arc(1, 2)}, nil, clockwise)
	if got := network.DAG.Arcs(); !slices.Equal(got, []graph.Edge{arc(0, 1), arc(2, 0)}) {
		t.Errorf("arcs %v", got)
	}
}

func TestOnlyCompelledAndBelievedChancesAreClaimed(t *testing.T) {
	leanings := []Leaning{
		{arc(0, 2), 0.99, 0.95}, {arc(1, 2), 0.99, 0.95}, {arc(2, 3), 0.99, 0.95}, // a v-structure and its child
		{arc(3, 4), 0.99, 0.6},                       // compelled, but not believed
		{arc(6, 5), 0.9, 0.9}, {arc(6, 7), 0.9, 0.9}, // a fork, which is as good as a chain
	}
	network := FromChances(8, leanings, nil, anyWay)
	if got := network.Claims.Arcs(); !slices.Equal(got, []graph.Edge{arc(0, 2), arc(1, 2), arc(2, 3)}) {
		t.Errorf("claims %v", got)
	}
	for _, l := range leanings {
		if !network.DAG.HasArc(l.From, l.To) {
			t.Errorf("%v is pointed against its chance", l.Edge)
		}
	}
}

func TestCoParentsKeepTheirChildThoughNoArrowIsClaimed(t *testing.T) {
	leanings := []Leaning{{graph.Edge{From: 0, To: 1}, 0.65, 0.65}, {graph.Edge{From: 2, To: 1}, 0.65, 0.65}}
	network := FromChances(3, leanings, []graph.Edge{{From: 0, To: 2}}, anyWay)
	if parents := network.DAG.Parents(1); len(parents) != 2 || len(network.Claims.Arcs()) > 0 {
		t.Errorf("the child has the parents %v and the claims are %v, want two and none", parents, network.Claims.Arcs())
	}
}
