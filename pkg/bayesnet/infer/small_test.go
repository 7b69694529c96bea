package infer

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/plearn/plearn/pkg/bayesnet"
	"github.com/plearn/plearn/pkg/bayesnet/internal/testnet"
	"github.com/plearn/plearn/pkg/dataset/prepare"
)

func TestMixturesMatchTheJunctionTree(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		m := testnet.Random(rng, testnet.Shape{Discrete: 4, Numbers: 5, Parents: 3})
		values := m.Unknown()
		testnet.Data(rng, m, 1, 0.5).Row(0, values)
		want, _, err := Query(m, values, m.Order(), Options{Algorithm: Exact})
		got, report, fault := Query(m, values, m.Order(), Options{stratifier: newStratifier()})
		if err != nil || fault != nil || report.Algorithm != Exact {
			t.Fatal(err, fault, report)
		}
		figures := func(m Marginal) []float64 { return append(m.Probabilities, m.Mean, m.SD, m.Quantiles[0]) }
		for i := range want {
			if !floats.EqualApprox(figures(got[i]), figures(want[i]), 1e-8) {
				t.Errorf("%+v, want %+v", got[i], want[i])
			}
		}
	}
}

// softChain is a → x → y → b with x → b, of which only b is known. The means of
// a, x and y are from the rectangle rule.
func softChain(t *testing.T) (m *bayesnet.Model, values []float64, means [3]float64) {
	t.Helper()
	binary := prepare.Coding{States: []string{"no", "yes"}}
	m, err := bayesnet.New([]bayesnet.Node{
		{Name: "a", Coding: binary, Table: []float64{0.7, 0.3}},
		{Name: "x", Parents: []int32{0}, Weights: []float64{-0.3, 1}, SD: 0.8},
		{Name: "y", Parents: []int32{1}, Weights: []float64{0, -0.6}, SD: 0.7},
		{Name: "b", Coding: binary, Parents: []int32{1, 2}, Weights: []float64{-1, 1, -1.2}},
	})
	if err != nil {
		t.Fatal(err)
	}
	var total float64
	for a, prior := range []float64{0.7, 0.3} {
		for x := -6.0; x < 6; x += 0.05 {
			for y := -6.0; y < 6; y += 0.05 {
				zx, zy := (x+0.3-float64(a))/0.8, (y+0.6*x)/0.7
				weight := prior * math.Exp(-(zx*zx+zy*zy)/2) / (1 + math.Exp(1-x+1.2*y))
				floats.AddScaled(means[:], weight, []float64{float64(a), x, y})
				total += weight
			}
		}
	}
	floats.Scale(1/total, means[:])
	return m, []float64{math.NaN(), math.NaN(), math.NaN(), 1}, means
}

func TestStratifiedDrawsAreAsPreciseAsRandomOnes(t *testing.T) {
	m, values, want := softChain(t)
	var squares [2]float64
	for seed := range uint64(100) {
		for i, s := range []*stratifier{newStratifier(), nil} {
			got, _, err := Query(m, values, []int32{0, 1, 2}, Options{Seed: seed, Draws: drawsPerSample, NoQuantiles: true, stratifier: s})
			if err != nil {
				t.Fatal(err)
			}
			squares[i] += math.Pow(floats.Distance([]float64{got[0].Probabilities[1], got[1].Mean, got[2].Mean}, want[:], 2), 2) / 300
		}
	}
	t.Logf("stratified error %.4f, random %.4f", math.Sqrt(squares[0]), math.Sqrt(squares[1]))
	if !(squares[0] < squares[1]) {
		t.Error("stratified draws are worse")
	}
}

func TestGridHasThePosteriorMeans(t *testing.T) {
	m, values, want := softChain(t)
	const repeats = 4000
	rng, laid := rand.New(rand.NewPCG(3, 4)), 0
	var got [3]float64
	var g grid
	for range repeats {
		for p := range split(m, values, nil) {
			if g.lay(p) && g.fill(rng) {
				laid++
			}
			for row, weight := range g.columns[:len(g.kept)] {
				for i := range got {
					got[i] += float64(weight*g.columns[(1+i)*len(g.kept)+row]) / repeats
				}
			}
		}
	}
	if laid != repeats || floats.Distance(got[:], want[:], math.Inf(1)) > 0.015 {
		t.Errorf("%d grids gave %v, want %v", laid, got, want)
	}
}

func TestCurveAgreesWithValue(t *testing.T) {
	floor, ceiling := float32(0), float32(12)
	node := &bayesnet.Node{Coding: prepare.Coding{Scores: []float32{-1, 0, 0.5, 2}, Values: []float32{1, 2, 5, 9}, Floor: &floor, Ceiling: &ceiling}}
	scores := floats.Span(make([]float64, 41), -5, 5)
	for i, got := range new(curve).at(node, scores) {
		if want := node.Value(scores[i]); math.Abs(got-want) > 1e-9 {
			t.Errorf("at %v: %v, want %v", scores[i], got, want)
		}
	}
}
