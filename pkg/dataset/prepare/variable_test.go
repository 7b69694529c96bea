package prepare

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/glm"
)

func one(t *testing.T, v dataset.Variable, options Options) Variable {
	t.Helper()
	return all(t, study(v), options).Variables[0]
}

func TestNormalScoresAgreeWithR(t *testing.T) {
	x := []float32{3.5, -1, 0, float32(math.Copysign(0, -1)), 7, nan, 2.5, 2.5, 2.5, float32(math.Inf(1)), -4, 9}
	v := one(t, input("x", 0, x), defaults)
	// qnorm((rank(x, na.last = "keep") - 0.5) / 11)
	checkValues(t, "the scores", v.Predictor, []float32{
		0.47278912, -1.09680356, -0.60458535, -0.60458535, 0.74785859, nan, 0, 0, 0, 1.69062163, -1.69062163, 1.09680356,
	})
	if v.Response != v.Predictor || v.Missing != 1 || v.Kind != dataset.Continuous {
		t.Errorf("got %+v", v)
	}
	raw := Options{MaxMissing: 0.2}
	if v = one(t, input("x", 0, x), raw); v.Dropped != "infinite values" {
		t.Errorf("an infinite value without normal scores gives %+v", v)
	}
	x[9] = 100
	checkValues(t, "the values as given", one(t, input("x", 0, x), raw).Response, x)
}

func TestReasonsForDropping(t *testing.T) {
	gaps := func(count int) []float32 {
		return append(generate(50-count, func(i int) float64 { return float64(i) }), slices.Repeat([]float32{nan}, count)...)
	}
	for _, c := range []struct {
		input dataset.Variable
		want  string
	}{
		{input("constant", 0, counted(0, 50)), Constant},
		{input("one level", 3, append(counted(0, 49), nan)), Constant},
		{input("empty", 0, gaps(50)), "no values"},
		{input("a fifth missing", 0, gaps(10)), ""},
		{input("more missing", 0, gaps(11)), "missing in over 20% of samples"},
		{input("mutations:five", 2, counted(45, 5)), ""},
		{input("mutations:four", 2, counted(46, 4)), "fewer than 5 carriers"},
		{input("mutations:none", 2, counted(50)), "fewer than 5 carriers"},
		{input("four without", 0, counted(4, 46)), "fewer than 5 carriers"},
		{input("four in rare levels", 3, counted(2, 46, 2)), "fewer than 5 carriers"},
		{input("four above zero", 0, counted(46, 1, 1, 1, 1)), "fewer than 5 carriers"},
	} {
		if v := one(t, c.input, defaults); v.Dropped != c.want || (v.Response == nil) != (c.want != "") {
			t.Errorf("%s: got %+v, want it dropped as %q", c.input.Name, v, c.want)
		}
	}
}

func TestRareLevelsAreMerged(t *testing.T) {
	many := slices.Repeat([]int{6}, MaxLevels+2)
	for _, c := range []struct{ counts, want []int }{
		{[]int{5, 20, 9}, []int{5, 9, 20}},
		{[]int{20, 0, 9}, []int{9, 20}},
		{[]int{3, 20, 2, 9}, []int{5, 9, 20}},
		{[]int{3, 20, 1, 9}, []int{13, 20}},
		{[]int{4, 4, 20, 4, 4}, []int{16, 20}},
		{many, append(many[:MaxLevels-1:MaxLevels-1], 18)},
	} {
		codes := counted(c.counts...)
		v := one(t, input("f", len(c.counts), codes), defaults)
		sizes, merged := make([]int, len(v.Response.Columns)+1), values(v.Response, len(codes))
		for i, code := range merged {
			if sizes[int(code)]++; i > 0 && codes[i] == codes[i-1] && code != merged[i-1] {
				t.Errorf("%v: level %v was split", c.counts, codes[i])
			}
		}
		if slices.Sort(sizes); !slices.Equal(sizes, c.want) || v.Minority != c.want[0] {
			t.Errorf("%v became %v with a minority of %d, want %v", c.counts, sizes, v.Minority, c.want)
		}
	}
}

func TestHigherOfTwoValuesIsTheSuccess(t *testing.T) {
	v := one(t, input("x", 0, counted(0, 0, 6, 0, 14)), defaults)
	if checkValues(t, "the codes", v.Response, counted(6, 14)); v.Kind != dataset.Binary || !v.Response.Discrete {
		t.Errorf("got %+v", v)
	}
}

func TestManyTiesCutTheResponse(t *testing.T) {
	ones := func(count int) []int { return slices.Repeat([]int{1}, count) }
	for _, c := range []struct {
		counts []int
		kind   dataset.Kind
		low    int // 0 if it is not cut
	}{
		{append([]int{12}, ones(28)...), dataset.Count, 0},
		{append([]int{13}, ones(27)...), dataset.Count, 13},
		{append(ones(10), 30), dataset.Count, 10},
		{[]int{3, 8, 22, 7}, dataset.Ordinal, 11},
		{[]int{7, 22, 8, 3}, dataset.Ordinal, 29},
	} {
		v := one(t, input("x", 0, counted(c.counts...)), defaults)
		if v.Kind != c.kind || v.Predictor.Discrete || v.Response.Discrete != (c.low > 0) {
			t.Errorf("%v: got %+v", c.counts, v)
		}
		if c.low > 0 {
			checkValues(t, "the response", v.Response, counted(c.low, 40-c.low))
		}
	}
}

// twoMeans tries every split, and returns the lowest value of the upper cluster.
func twoMeans(values []float32) (cut float32) {
	var sorted []float64
	for _, value := range slices.Sorted(slices.Values(values)) {
		sorted = append(sorted, float64(value))
	}
	squares := func(x []float64) float64 { return stat.PopVariance(x, nil) * float64(len(x)) }
	least := math.Inf(1)
	for low := 1; low < len(sorted); low++ {
		if within := squares(sorted[:low]) + squares(sorted[low:]); within < least {
			least, cut = within, float32(sorted[low])
		}
	}
	return cut
}

func TestMethylationIsSplitOnlyIfItHasTwoModes(t *testing.T) {
	const n = 200
	options := Options{SplitMethylation: true, MinCarriers: 5}
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 1))
		share := 0.15 + 0.7*r.Float64()
		beta := generate(n, func(int) float64 { return 0.2 + 0.5*math.Floor(r.Float64()+share) + 0.07*r.NormFloat64() })
		cut := twoMeans(beta)
		checkValues(t, "two modes", one(t, input("methylation:a", 0, beta), options).Predictor, generate(n, func(i int) float64 {
			return 1 + min(math.Floor(float64(beta[i]-cut)), 0)
		}))
		checkValues(t, "another layer", one(t, input("expression:a", 0, beta), options).Predictor, beta)
		for name, draw := range map[string]func() float64{"a bell": r.NormFloat64, "a slope": r.ExpFloat64} {
			beta = generate(n, func(int) float64 { return 0.3 + draw()/20 })
			checkValues(t, name, one(t, input("methylation:a", 0, beta), options).Predictor, values(glm.Numeric(beta), n))
		}
	}
}
