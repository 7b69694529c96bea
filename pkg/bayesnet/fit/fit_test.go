package fit

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/plearn/plearn/pkg/bayesnet"
	"github.com/plearn/plearn/pkg/bayesnet/internal/testnet"
)

var shapes = map[string]testnet.Shape{
	"discrete": {Discrete: 6, Parents: 2},
	"Gaussian": {Numbers: 8, Parents: 3},
	"mixed":    {Discrete: 3, Numbers: 5, Parents: 3},
	"logistic": {Discrete: 4, Numbers: 4, Parents: 2, Soft: true},
}

func refit(t *testing.T, truth *bayesnet.Model, data *bayesnet.Data, options Options) (*bayesnet.Model, Report) {
	t.Helper()
	nodes := slices.Clone(truth.Nodes)
	for v := range nodes {
		nodes[v].Table, nodes[v].Weights, nodes[v].SD = nil, nil, 0
	}
	m, _ := bayesnet.Structure(nodes)
	report, err := Parameters(t.Context(), m, data, options)
	if _, invalid := bayesnet.New(nodes); err != nil || invalid != nil {
		t.Fatal(err, invalid)
	}
	return m, report
}

func parametersOf(m *bayesnet.Model) (all []float64) {
	for _, node := range m.Nodes {
		if all = slices.Concat(all, node.Table, node.Weights); len(node.States) == 0 {
			all = append(all, node.SD)
		}
	}
	return all
}

func rootMeanSquare(a, b []float64) float64 {
	return floats.Distance(a, b, 2) / math.Sqrt(float64(len(a)))
}

func TestFitRecoversParameters(t *testing.T) {
	for name, shape := range shapes {
		rng := rand.New(rand.NewPCG(1, 1))
		truth := testnet.Random(rng, shape)
		for _, hidden := range []float64{0, 0.2} {
			m, report := refit(t, truth, testnet.Data(rng, truth, 5000, hidden), Options{Prior: DefaultPrior})
			apart := rootMeanSquare(parametersOf(m), parametersOf(truth))
			t.Logf("%s, %.0f%% missing: error %.3f after %d iterations", name, 100*hidden, apart, report.Iterations)
			if limit := map[bool]float64{true: 0.09, false: 0.04}[shape.Soft]; !(apart < limit) || !report.Converged || report.Sampled != (shape.Soft && hidden > 0) {
				t.Errorf("%s, %v missing: error %.3f, %+v", name, hidden, apart, report)
			}
		}
	}
}

// A parent is hidden when its child is high. Complete cases are then biased,
// and only a sound E-step finds the truth.
func TestEMUndoesSelectionOnAKnownValue(t *testing.T) {
	for _, states := range [][]string{nil, {"a", "b"}} {
		nodes := []bayesnet.Node{{Name: "x", Weights: []float64{0}, SD: 1}, {Name: "y", Parents: []int32{0}, Weights: []float64{0, 1}, SD: 1}}
		nodes[1].States = states
		truth, _ := bayesnet.New(nodes)
		rng := rand.New(rand.NewPCG(2, 2))
		data := testnet.Data(rng, truth, 8000, 0)
		for sample, y := range data.Columns[1] {
			if y > 0.5 && rng.Float64() < 0.6 {
				data.Columns[0][sample] = float32(math.NaN())
			}
		}
		m, _ := refit(t, truth, data, Options{})
		if got := parametersOf(m); floats.Distance(got, parametersOf(truth), math.Inf(1)) > 0.07 {
			t.Errorf("states %v: %v", states, got)
		}
	}
}

func TestEMNeverLowersTheLikelihood(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for trial := range 36 {
		shape := []testnet.Shape{shapes["discrete"], shapes["Gaussian"], shapes["mixed"], {Discrete: 6, Parents: 4}}[trial%4]
		truth := testnet.Random(rng, shape)
		data := testnet.Data(rng, truth, 80, 0.3)
		options := Options{Prior: []float64{0, DefaultPrior, 3}[trial%3]}
		m, report := refit(t, truth, data, options)
		if len(report.Trace) < 2 || !report.Converged {
			t.Fatalf("%d: %+v", trial, report)
		}
		for i, before := range report.Trace[:len(report.Trace)-1] {
			if !(report.Trace[i+1] >= before-1e-8) {
				t.Fatalf("%d: %v", trial, report.Trace)
			}
		}
		if options.Prior > 0 || report.Separated > 0 {
			continue
		}
		// The trace is the true likelihood, and the last step gains a little more.
		gain, values := -report.Trace[len(report.Trace)-1], m.Unknown()
		for sample := range data.Samples {
			data.Row(sample, values)
			gain += math.Log(testnet.Enumerate(m, values).Evidence)
		}
		if !(gain > -1e-8 && gain < 0.02) {
			t.Errorf("%d: enumeration gives %g more than the trace", trial, gain)
		}
	}
}

func TestSeparationFallsBackOnThePrior(t *testing.T) {
	nodes := []bayesnet.Node{{Name: "x"}, {Name: "y", Parents: []int32{0}}}
	nodes[1].States = []string{"a", "b"}
	m, _ := bayesnet.Structure(nodes)
	data := &bayesnet.Data{Samples: make([]string, 6), Columns: [][]float32{{-2, -1, -1, 1, 1, 2}, {0, 0, 0, 1, 1, 1}}}
	report, err := Parameters(t.Context(), m, data, Options{})
	// By symmetry the intercept is 0. The slope then zeroes this score, whose last term is the prior's.
	tail := func(x float64) float64 { return 1 / (1 + math.Exp(x)) }
	slope := nodes[1].Weights[1]
	if score := 4*tail(2*slope) + 4*tail(slope) + tail(slope) - 0.5; err != nil || report.Separated != 1 || math.Abs(score) > 1e-5 {
		t.Errorf("%v, %+v, weights %v", err, report, nodes[1].Weights)
	}
}

func TestEMIsTheSameOnAnyThreads(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	truth := testnet.Random(rng, testnet.Shape{Discrete: 80, Numbers: 80, Parents: 2, Soft: true})
	data := testnet.Data(rng, truth, 200, 0.15)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one, report := refit(t, truth, data, Options{Prior: DefaultPrior})
	runtime.GOMAXPROCS(5)
	if five, _ := refit(t, truth, data, Options{Prior: DefaultPrior}); !report.Sampled || !slices.Equal(parametersOf(one), parametersOf(five)) {
		t.Errorf("the parameters differ, or nothing was drawn: %+v", report)
	}
}

// y is 1 + 2x, with residuals of ±1 that x does not explain.
func TestACopyOfAParentGetsNoWeight(t *testing.T) {
	nodes := []bayesnet.Node{{Name: "x"}, {Name: "copy"}, {Name: "y", Parents: []int32{0, 1}}}
	m, _ := bayesnet.Structure(nodes)
	x := []float32{0, 0, 3, 3}
	_, err := Parameters(t.Context(), m, &bayesnet.Data{Samples: make([]string, 4), Columns: [][]float32{x, x, {0, 2, 6, 8}}}, Options{})
	if got := append(nodes[2].Weights, nodes[2].SD); err != nil || !floats.EqualApprox(got, []float64{1, 2, 0, 1}, 1e-9) {
		t.Errorf("%v, %v", got, err)
	}
}
