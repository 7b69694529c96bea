package infer

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plearn/plearn/pkg/bayesnet"
	"github.com/plearn/plearn/pkg/bayesnet/internal/testnet"
)

// driven returns a batch and two factors with so many children of each kind.
func driven(t *testing.T, rng *rand.Rand, children int, loading float64) *bayesnet.Model {
	nodes := []bayesnet.Node{node("batch", 3, nil, 0, 0), node("f1", 0, []int32{0}, 0, 0.3, 0), node("f2", 0, nil, 0)}
	nodes[0].Role, nodes[1].Role, nodes[2].Role = bayesnet.RoleCovariate, bayesnet.RoleFactor, bayesnet.RoleFactor
	for i := range children {
		child := node(fmt.Sprint(i), []int{0, 2, 3}[i%3], []int32{0, 2, 1})
		for range max(1, len(child.States)-1) {
			child.Weights = append(child.Weights, 0, rng.NormFloat64()/2, rng.NormFloat64()/2, loading*rng.NormFloat64(), loading*rng.NormFloat64())
		}
		nodes = append(nodes, child)
	}
	return model(t, nodes...)
}

func TestSettledDriversGiveWhatSamplingDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, children := range []int{150, 300, 600} {
		m := driven(t, rng, children, 0.7)
		values, targets := testnet.Sample(rng, m, 0), []int32{0, 1, 2, 3, 4, 5}
		for _, v := range targets {
			values[v] = math.NaN()
		}
		got, report, err := Query(m, values, targets, Options{})
		if err != nil || report.Settled != 3 || report.Algorithm != Exact {
			t.Fatalf("%v, %+v", err, report)
		}
		want, _, _ := Query(m, values, targets, Options{Algorithm: Sampling, Draws: 1000})
		for i := range targets {
			for k, figure := range numbersOf(got[i]) {
				if !(math.Abs(figure-numbersOf(want[i])[k]) < 0.005+0.07*want[i].SD+3*want[i].Error) {
					t.Errorf("node %d is %+v, and sampling gives %+v", i, got[i], want[i])
				}
			}
		}
	}
}

func TestDriversInDoubtAreSampled(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	m := driven(t, rng, 600, 0.01)
	m.Nodes[3].Weights[3] = 1 // the target alone depends much on a factor
	values := testnet.Sample(rng, m, 0)
	for v := range 4 {
		values[v] = math.NaN()
	}
	got, report, err := Query(m, values, []int32{3}, Options{Draws: 1000})
	if err != nil || report.Settled > 0 || math.Abs(got[0].SD-math.Sqrt2) > 0.15 {
		t.Errorf("%v, %+v, %+v", err, report, got)
	}
}
