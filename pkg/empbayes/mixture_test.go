package empbayes

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestHistogramBins(t *testing.T) {
	for z, bin := range map[float64]int{math.Inf(-1): 0, -1e-9: 0, 0: 1, 0.15: 2, 19.95: 200, 20: 201, math.Inf(1): 201} {
		var h Histogram
		if h.Add(z); h[bin] != 1 || h.Total() != 1 {
			t.Errorf("%v is not in bin %d alone", z, bin)
		}
	}
}

func TestHistogramsMergeInAnyOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 4))
	scores, _, whole := experiment{normalNull(0, 1), 0.1, 19}.draw(r, 2000)
	var parts [7]Histogram
	for _, z := range scores {
		parts[r.IntN(len(parts))].Add(z)
	}
	var merged Histogram
	for _, part := range r.Perm(len(parts)) {
		merged.Merge(&parts[part])
	}
	if merged != *whole {
		t.Errorf("merged %v, want %v", merged, whole)
	}
}

func TestLogTailAgreesWithSciPy(t *testing.T) {
	c := Component{Weight: 0.9, Mu: 0.3, Alpha: 1.7, Beta: 1.4}
	// log(0.9) + gennorm.logsf(z, 1.4, 0.3, 1.7)
	for z, want := range map[float64]float64{-2: -0.174455279791, 0.3: -0.798507696218, 1: -1.31276425904, 6: -7.01059603994, 25: -44.4979336882} {
		if got := c.LogTail(z); !(math.Abs(got-want) < 1e-9) {
			t.Errorf("LogTail(%v) = %v, want %v", z, got, want)
		}
	}
}

// heavyNull is a generalised Gaussian with α = √2 and β = 1.5.
func heavyNull(r *rand.Rand) float64 {
	size := math.Pow(distuv.Gamma{Alpha: 1 / 1.5, Beta: 1, Src: r}.Rand(), 1/1.5)
	return math.Copysign(math.Sqrt2*size, r.NormFloat64())
}

// discreteNull piles a third of its tests up at p = 1.
func discreteNull(r *rand.Rand) float64 {
	if z := r.NormFloat64(); z > -0.43 {
		return z
	}
	return -6
}

func TestEmpiricalBayesHoldsTheFalseShare(t *testing.T) {
	const tests, seeds = 30000, 5
	for name, e := range map[string]experiment{
		"calibrated":   {normalNull(0, 1), 0.02, 4},
		"conservative": {normalNull(-0.3, 0.75), 0.02, 5},
		"discrete":     {discreteNull, 0.02, 4.5},
		"inflated":     {normalNull(0, 1.3), 0.02, 5},
		"shifted":      {normalNull(0.6, 1), 0.02, 4},
		"heavy-tailed": {heavyNull, 0.02, 6},
		"many true":    {normalNull(0, 1), 0.35, 4},
		"few true":     {normalNull(0, 1), 0.001, 6},
	} {
		var found, wrong, effects float64
		for seed := range uint64(seeds) {
			scores, nulls, h := e.draw(rand.New(rand.NewPCG(seed, 5)), tests)
			_, passed := New(EmpiricalBayes, 0.05, h).Decide(scores, tests)
			found, effects = found+float64(passed), effects+float64(tests-len(nulls))
			for _, z := range nulls {
				if passed > 0 && z >= scores[passed-1] {
					wrong++
				}
			}
		}
		share, power := wrong/found, (found-wrong)/effects
		t.Logf("%s: false share %.3f, power %.2f", name, share, power)
		if !(share <= 0.06+2*math.Sqrt(0.05/found) && power >= 0.5) {
			t.Errorf("%s: the false share is %.3f at a power of %.2f", name, share, power)
		}
	}
}

func TestEmpiricalBayesFindsNothingInNoise(t *testing.T) {
	const seeds = 6
	for name, null := range map[string]func(*rand.Rand) float64{
		"calibrated": normalNull(0, 1), "inflated": normalNull(0, 1.3), "shifted": normalNull(0.6, 1), "heavy-tailed": heavyNull,
	} {
		var alarms int
		for seed := range uint64(seeds) {
			scores, _, h := experiment{null: null}.draw(rand.New(rand.NewPCG(seed, 6)), 20000)
			if _, passed := New(EmpiricalBayes, 0.05, h).Decide(scores, 20000); passed > 0 {
				alarms++
			}
		}
		if alarms > 2 {
			t.Errorf("%s: discoveries in %d of %d draws", name, alarms, seeds)
		}
	}
}

func TestFittedNullIsNeverNarrowerThanTheNormal(t *testing.T) {
	for _, h := range []Histogram{{}, {0: 1e9}, {1: 500}, {80: 1e12}, {201: 500}, {0: 300, 201: 300}} {
		null := FitMixture(&h).Null
		if !(null.Weight >= 0.5 && null.Mu >= 0 && null.Alpha >= math.Sqrt2 && null.Beta >= 1 && null.Beta <= 2 && null.LogTail(5) < 0) {
			t.Errorf("%v: the null is %+v", h, null)
		}
	}
}

func BenchmarkFitMixture(b *testing.B) {
	_, _, h := experiment{normalNull(0, 1.1), 0.02, 5}.draw(rand.New(rand.NewPCG(1, 7)), 100000)
	for b.Loop() {
		FitMixture(h)
	}
}
