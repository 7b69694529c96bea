package diagnose

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plearn/plearn/pkg/bayesnet"
	"github.com/plearn/plearn/pkg/bayesnet/fit"
	"github.com/plearn/plearn/pkg/bayesnet/internal/testnet"
)

func check(t *testing.T, m *bayesnet.Model, data *bayesnet.Data) *Report {
	t.Helper()
	report, err := Check(t.Context(), m, data, fit.Options{Seed: 1}, 5)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestScoresMatchTheEntropies(t *testing.T) {
	const n = 4000
	// y = x + noise, and z is on its own. The arc gains ½ log 2 a sample.
	m, _ := bayesnet.New([]bayesnet.Node{
		{Name: "x", Weights: []float64{0}, SD: 1},
		{Name: "y", Parents: []int32{0}, Weights: []float64{0, 1}, SD: 1},
		{Name: "z", Parents: []int32{0}, Weights: []float64{0, 0}, SD: 1},
	})
	data := testnet.Data(rand.New(rand.NewPCG(1, 1)), m, n, 0)
	data.Columns[2][17] = 8
	r := check(t, m, data)
	if math.Abs(r.Network.HeldOut/n+1.5*math.Log(2*math.Pi*math.E)) > 0.05 || math.Abs((r.Network.HeldOut-r.Empty.HeldOut)/n-math.Ln2/2) > 0.03 {
		t.Errorf("%+v against %+v", r.Network, r.Empty)
	}
	if s := r.Network; s.Parameters != 8 || r.Empty.Parameters != 6 || s.HeldOut >= s.LogLikelihood || math.Abs(s.BIC+2*s.LogLikelihood-8*math.Log(n)) > 1e-6 {
		t.Errorf("%+v", s)
	}
	if best := r.Nodes[0]; best.Name != "y" || math.Abs(best.Explained-0.5) > 0.03 || r.Nodes[1].Explained > 0.01 || r.Outliers[0].Name != "row 18" {
		t.Errorf("%+v, %+v", r.Nodes, r.Outliers[0])
	}
}

func TestOnlyAMissingArcIsRejected(t *testing.T) {
	rng, alarms, found := rand.New(rand.NewPCG(2, 2)), 0, 0
	const trials = 20
	for trial := range trials {
		m := testnet.Random(rng, testnet.Shape{Discrete: 4, Numbers: 6, Parents: 2, Soft: trial%2 == 0})
		v := m.Order()[slices.IndexFunc(m.Order(), func(v int32) bool { return m.States(v) == 0 && len(m.Nodes[v].Parents) > 0 })]
		m.Nodes[v].Weights[1] = 1
		data, parent := testnet.Data(rng, m, 600, 0.02), m.Nodes[v].Parents[0]
		if tests := check(t, m, data).Independences; len(tests.Rejected) > 0 || tests.Tested != tests.Implied {
			alarms++
		}
		m.Nodes[v].Parents = m.Nodes[v].Parents[1:]
		lacking, _ := bayesnet.Structure(m.Nodes)
		if slices.ContainsFunc(check(t, lacking, data).Independences.Rejected, func(r Rejection) bool {
			pair := []string{r.Variable, r.Other}
			return slices.Contains(pair, m.Nodes[v].Name) && slices.Contains(pair, m.Nodes[parent].Name)
		}) {
			found++
		}
	}
	if alarms > 3 || found < trials-2 {
		t.Errorf("of %d true networks, %d were rejected; %d missing arcs were found", trials, alarms, found)
	}
}

func TestSwappedLayersAreOutliers(t *testing.T) {
	for _, byFactors := range []bool{false, true} {
		rng := rand.New(rand.NewPCG(3, 3))
		var nodes []bayesnet.Node
		for v := range 66 {
			node := bayesnet.Node{Name: fmt.Sprint(v), Layer: []string{"a", "b"}[v%2], Weights: []float64{0}, SD: 1}
			switch {
			case byFactors && v < 6:
				node.Role = bayesnet.RoleFactor
			case byFactors:
				for factor := range int32(6) {
					node.Parents, node.Weights = append(node.Parents, factor), append(node.Weights, rng.NormFloat64())
				}
			case v%2 == 1:
				node.Parents, node.Weights = []int32{int32(v - 1)}, []float64{0, 1}
			}
			nodes = append(nodes, node)
		}
		m, _ := bayesnet.New(nodes)
		data := testnet.Data(rng, m, 200, 0)
		for v := 7; v < len(nodes); v += 2 {
			data.Columns[v][0], data.Columns[v][1] = data.Columns[v][1], data.Columns[v][0]
		}
		for rank, s := range check(t, m, data).Outliers {
			if swapped := s.Name == "row 1" || s.Name == "row 2"; swapped != (s.Mismatch > Outlying) || swapped && rank > 1 {
				t.Errorf("by factors %v: rank %d is %+v", byFactors, rank, s)
			}
		}
	}
}

// The link moves only the first state, which has no column of its own in a regression.
func TestAMissingArcIntoACategoricalVariableIsRejected(t *testing.T) {
	nodes := []bayesnet.Node{
		{Name: "x", Weights: []float64{0}, SD: 1},
		{Name: "between", Parents: []int32{0}, Weights: []float64{0, 0}, SD: 1},
		{Name: "y", Parents: []int32{0, 1}, Weights: []float64{2, 1.2, 0, 2, 1.2, 0, 2, 1.2, 0}},
	}
	nodes[2].States = []string{"a", "b", "c", "d"}
	m, _ := bayesnet.New(nodes)
	data := testnet.Data(rand.New(rand.NewPCG(3, 3)), m, 800, 0.02)
	nodes[2].Parents = nodes[2].Parents[1:]
	lacking, _ := bayesnet.Structure(nodes)
	if rejected := check(t, lacking, data).Independences.Rejected; len(rejected) != 1 || rejected[0].Variable != "y" || rejected[0].Other != "x" {
		t.Errorf("%+v", rejected)
	}
}
