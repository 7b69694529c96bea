package empbayes

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

var methods = []Method{StepUp, TwoStage, EmpiricalBayes}

// experiment describes scores of which a share are true effects.
type experiment struct {
	null          func(*rand.Rand) float64
	share, effect float64
}

func normalNull(mean, spread float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return mean + spread*r.NormFloat64() }
}

// draw returns all scores in descending order, the null ones, and a histogram.
func (e experiment) draw(r *rand.Rand, tests int) (scores, nulls []float64, h *Histogram) {
	h = new(Histogram)
	for range tests {
		z := e.null(r)
		if r.Float64() < e.share {
			z += e.effect + r.NormFloat64()
		} else {
			nulls = append(nulls, z)
		}
		scores = append(scores, z)
		h.Add(z)
	}
	slices.Sort(scores)
	slices.Reverse(scores)
	return scores, nulls, h
}

func TestQValuesAgreeWithStatsmodels(t *testing.T) {
	scores := []float64{9, 4.2, 3.1, 2.6, 2.6, 2.3, 2.05, 1.9, 1.85, 1.2, 0.4, 0, -0.7, -1.5}
	for _, c := range []struct {
		method Method
		passed int
		q      []float64
	}{
		// multipletests(norm.sf(scores), 0.05, "fdr_bh")
		{StepUp, 7, []float64{
			1.580023768e-18, 9.342024311e-05, 0.004515481662, 0.01305132647, 0.01305132647, 0.02502292338, 0.04036443081,
			0.05002164968, 0.05002164968, 0.1610975383, 0.438554147, 0.5833333333, 0.8163468361, 0.9331927987,
		}},
		// fdrcorrection_twostage(norm.sf(scores), 0.05, method="bky")
		{TwoStage, 9, []float64{
			8.295124784e-19, 4.904562763e-05, 0.002370627872, 0.006851946395, 0.006851946395, 0.01313703478, 0.02119132618,
			0.02626136608, 0.02626136608, 0.08457620761, 0.2302409272, 0.30625, 0.4285820889, 0.4899262193,
		}},
	} {
		logQ, passed := New(c.method, 0.05, nil).Decide(scores, int64(len(scores)))
		near := func(logQ, q float64) bool { return math.Abs(logQ-math.Log(q)) < 1e-8 }
		if passed != c.passed || !slices.EqualFunc(logQ, c.q, near) {
			t.Errorf("%s passes %d with log q %v, want %d with q %v", c.method, passed, logQ, c.passed, c.q)
		}
	}
}

func stepUp(scores []float64, level float64) (passed int) {
	for i, z := range scores {
		if distuv.UnitNormal.CDF(-z) <= level*float64(i+1)/float64(len(scores)) {
			passed = i + 1
		}
	}
	return passed
}

func TestStepUpTestsFollowTheirDefinitions(t *testing.T) {
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 0))
		tests, level := r.IntN(60), 0.3*r.Float64()
		scores, _, _ := experiment{normalNull(0, 1), 1.2 * r.Float64(), 6 * r.Float64()}.draw(r, tests)
		for i, z := range scores {
			scores[i] = math.Round(4*z) / 4
		}
		twoStage := stepUp(scores, level/(1+level))
		if twoStage < tests {
			twoStage = stepUp(scores, level/(1+level)*float64(tests)/float64(tests-twoStage))
		}
		for method, want := range map[Method]int{StepUp: stepUp(scores, level), TwoStage: twoStage} {
			if _, got := New(method, level, nil).Decide(scores, int64(tests)); got != want {
				t.Errorf("seed %d: %s passes %d of %d, want %d", seed, method, got, tests, want)
			}
		}
	}
}

func TestScoresAboveTheCutSuffice(t *testing.T) {
	const tests = 3000
	for seed, share := range []float64{0, 0.003, 0.05, 0.4, 1} {
		scores, _, h := experiment{normalNull(0, 1), share, 4}.draw(rand.New(rand.NewPCG(uint64(seed), 1)), tests)
		for _, method := range methods {
			p := New(method, 0.05, h)
			allQ, want := p.Decide(scores, tests)
			cut := p.Cut(int64(want), tests)
			tail := slices.DeleteFunc(slices.Clone(scores), func(z float64) bool { return z < cut })
			if tailQ, got := p.Decide(tail, tests); got != want || !slices.Equal(tailQ[:got], allQ[:got]) {
				t.Errorf("%s, share %v: %d pass above the cut %v, and %d of all", method, share, got, cut, want)
			}
		}
	}
}

func TestCutIsTheLowestScoreThatPasses(t *testing.T) {
	_, _, h := experiment{normalNull(0.3, 1.2), 0.02, 5}.draw(rand.New(rand.NewPCG(1, 2)), 3000)
	for _, method := range methods {
		p := New(method, 0.05, h)
		for _, c := range []struct{ found, tests int64 }{{1, 10}, {40, 100}, {1, 4e9}, {5000, 4e9}} {
			cut := p.Cut(c.found, c.tests)
			lastPasses := func(z float64) bool {
				_, passed := p.Decide(append(slices.Repeat([]float64{1e3}, int(c.found)-1), z), c.tests)
				return int64(passed) == c.found
			}
			slack := 1e-5
			if method == TwoStage {
				slack = 0.05 // Cut allows for a first stage that finds the last score too
			}
			if lastPasses(cut) || !lastPasses(cut+slack) {
				t.Errorf("%s, %+v: %v is not the cut", method, c, cut)
			}
		}
	}
}

func TestFewScoresFallBackOnStepUp(t *testing.T) {
	_, _, h := experiment{normalNull(0, 1), 0, 0}.draw(rand.New(rand.NewPCG(1, 3)), leastSample-1)
	if p := New(EmpiricalBayes, 0.05, h); p.Method != StepUp || p.Mixture != nil {
		t.Errorf("got %+v", p)
	}
}
