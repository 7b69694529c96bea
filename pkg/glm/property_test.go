package glm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// awkward returns a column with up to two of the troubles of real data. Most
// depend on the signal, some perfectly.
func awkward(r *rand.Rand, signal column) column {
	n := len(signal.values)
	c := noisy(r, []int{0, 0, 0, 2, 2, 3, 5}[r.IntN(7)], signal, []float64{0, 1, 5, 1e9}[r.IntN(4)])
	for range r.IntN(3) {
		trouble, scale := r.IntN(8), float32(math.Pow(10, float64(r.IntN(61)-40)))
		c = c.mapped(func(i int, value float32) float32 {
			switch {
			case trouble == 0 && r.IntN(8) == 0, trouble == 1 && scale < 1e-35:
				return nan
			case trouble == 2 && r.IntN(n) > 2: // rare levels, or mostly zero
				return 0
			case trouble == 3: // an absent baseline, or ties
				return max(value, 1)
			case c.levels > 0 || math.Abs(float64(value)) > 1e15:
			case trouble == 4:
				return value * scale
			case trouble == 5 && i == n/2:
				return value * 1e7
			case trouble == 6:
				return value + 1e6
			}
			return value
		})
	}
	return c
}

func awkwardColumns(r *rand.Rand, n, count int) []column {
	signal, columns := normal(r, n), make([]column, count)
	for i := range columns {
		if columns[i] = awkward(r, signal); i > 0 && r.IntN(15) == 0 {
			columns[i] = columns[r.IntN(i)]
		}
	}
	return columns
}

func TestAwkwardDataGivesSoundResults(t *testing.T) {
	for seed := range uint64(4000) {
		r := rand.New(rand.NewPCG(seed, 1))
		n := []int{1, 2, 3, 5, 10, 32, 33, 100}[r.IntN(8)]
		columns := awkwardColumns(r, n, 2+r.IntN(4))
		got := fresh(columns, r.IntN(4) == 0)
		sound := got.Statistic >= 0 && got.LogP <= 0 && !math.IsInf(got.LogP, 0) && math.Abs(got.Effect) <= 1 &&
			got.DF >= 0 && got.Samples >= 0 && got.Samples <= n && (got.DF > 0 || got.LogP == 0)
		if levels := float64(columns[0].levels); levels > 0 && !got.Firth {
			// No predictor can explain more than the response's entropy.
			sound = sound && got.Statistic <= 2*float64(got.Samples)*math.Log(levels)
		}
		if !sound {
			t.Errorf("seed %d: %+v", seed, got)
		}
	}
}

func TestReusedModelGivesTheBitsOfAFreshOne(t *testing.T) {
	const n = 45
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 2))
		columns := awkwardColumns(r, n, 12)
		all, m := variables(columns), NewModel(n)
		var chosen []int
		for range 25 {
			// Successive given sets often begin alike, as the stages' do.
			chosen = append(chosen[:r.IntN(min(len(chosen), 2)+1)], r.Perm(len(all))[:r.IntN(3)]...)
			var given []*Variable
			y := r.IntN(len(all))
			formula := []column{columns[y], {}}
			for _, g := range chosen {
				given, formula = append(given, all[g]), append(formula, columns[g])
			}
			if r.IntN(4) == 0 {
				m.Residualise(all[r.IntN(len(all))], given...)
			}
			m.Condition(all[y], given...)
			for range 4 {
				x, firth := r.IntN(len(all)), r.IntN(3) == 0
				if formula[1] = columns[x]; r.IntN(4) == 0 {
					m.Null()
				}
				if got, want := m.Test(all[x], firth), fresh(formula, firth); got != want {
					t.Fatalf("seed %d: got %+v, want %+v", seed, got, want)
				}
			}
		}
	}
}

func TestShortcutsAgreeWithAFreshModel(t *testing.T) {
	for seed := range uint64(600) {
		r := rand.New(rand.NewPCG(seed, 5))
		n := 30 + r.IntN(200)
		signal, columns := normal(r, n), make([]column, 3+r.IntN(4))
		for i := range columns {
			gaps := r.IntN(5) == 0
			columns[i] = noisy(r, []int{0, 0, 2, 2, 3}[r.IntN(5)], signal, []float64{0, 0.5, 1, 3}[r.IntN(4)]).mapped(func(_ int, value float32) float32 {
				if gaps && r.IntN(10) == 0 {
					return nan
				}
				return value
			})
		}
		if r.IntN(10) == 0 {
			columns[1] = columns[2]
		}
		all, m, firth := variables(columns), NewModel(n), r.IntN(6) == 0
		check := func(name string, got Result, formula []column) {
			if want := fresh(formula, firth); !sameTest(got, want) || math.Abs(got.Effect-want.Effect) > 1e-4 {
				t.Errorf("seed %d, %s: got %+v, want %+v", seed, name, got, want)
			}
		}
		m.Condition(all[0], all[3:]...)
		m.Test(all[2], firth)
		m.Recondition(all[2:]...)
		check("Recondition", m.Test(all[1], firth), columns)
		m.Condition(all[0], all[1:]...)
		for place := range all[1:] {
			formula := slices.Clone(columns)
			formula[1], formula[1+place] = formula[1+place], formula[1]
			check("TestGiven", m.TestGiven(place, firth), formula)
		}
	}
}

func sameTest(a, b Result) bool {
	return a.DF == b.DF && a.Firth == b.Firth && a.Samples == b.Samples && math.Abs(a.LogP-b.LogP) <= 1e-6
}

func TestUnitsAndOrdersDoNotMatter(t *testing.T) {
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 3))
		s, changed := newStudy(seed, 100), study{}
		rows := r.Perm(100)
		for _, name := range []string{"x", "y", "z", "x_gaps", "b", "c", "rare", "split", "f3", "f4", "f3_gaps"} {
			// On this grid a shift and a power of two round nothing.
			c := s[name].mapped(func(_ int, value float32) float32 { return float32(math.Round(float64(value)*256) / 256) })
			codes, scale := r.Perm(c.levels), float32(math.Ldexp(float64(2*r.IntN(2)-1), r.IntN(180)-90))
			s[name], changed[name] = c, c.mapped(func(i int, _ float32) float32 {
				value := c.values[rows[i]]
				if c.levels > 0 && value >= 0 {
					return float32(codes[int(value)])
				}
				return (value + 1000) * scale
			})
		}
		for _, formula := range []string{
			"y ~ x | z f3", "y ~ f4 | x_gaps b", "b ~ x | z c", "b ~ f3_gaps | y", "f3 ~ x | b z", "f4 ~ f3",
			"split ~ x | z c", "b ~ rare | y f3", "f3 ~ rare | z",
		} {
			columns := changed.columns(formula)
			slices.Reverse(columns[2:])
			if got, want := fresh(columns, false), fresh(s.columns(formula), false); !sameTest(got, want) {
				t.Errorf("seed %d, %s: got %+v, want %+v", seed, formula, got, want)
			}
		}
	}
}

// A factor is tested by its table, and the same values as numbers by a fit.
func TestTableAgreesWithFit(t *testing.T) {
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 4))
		signal := normal(r, 10+r.IntN(100))
		y := noisy(r, 2+r.IntN(3), signal, 3*r.Float64())
		x := noisy(r, 2, signal.mapped(func(_ int, v float32) float32 { return v - 1 }), 3*r.Float64()*float64(r.IntN(2)))
		firth := r.IntN(3) == 0
		table, fit := fresh([]column{y, x}, firth), fresh([]column{y, {values: x.values}}, firth)
		if table.DF != fit.DF || table.Firth != fit.Firth || math.Abs(table.Statistic-fit.Statistic) > 2e-7 || math.Abs(table.Effect-fit.Effect) > 1e-5 {
			t.Errorf("seed %d: the table gives %+v, and the fit %+v", seed, table, fit)
		}
	}
}

func TestFarOutlierIsNotSeparation(t *testing.T) {
	for seed := range uint64(50) {
		s := newStudy(seed, 100)
		want := fresh(s.columns("b ~ outlier | c"), false)
		// It is on its own side, where it has long had no weight.
		for _, further := range []float32{10, 10, 10} {
			s["outlier"].values[0] *= further
			if got := fresh(s.columns("b ~ outlier | c"), false); got.Firth || !sameTest(got, want) {
				t.Errorf("seed %d, at %g: got %+v, want %+v", seed, s["outlier"].values[0], got, want)
			}
		}
	}
}

func TestBalancedPredictorGainsNothing(t *testing.T) {
	const n = 60
	for seed := range uint64(200) {
		// Every sample occurs once with each value of the predictor.
		s := newStudy(seed, n)
		s["half"] = fill(2*n, 0, func(i int) float64 { return float64(i / n) })
		for _, name := range []string{"b", "x", "z"} {
			s[name] = column{slices.Repeat(s[name].values, 2), s[name].levels}
		}
		if got := fresh(s.columns("b ~ half | x z"), false); got.LogP < -1e-6 {
			t.Errorf("seed %d: %+v", seed, got)
		}
	}
}

func TestRedundantColumnsCostNothing(t *testing.T) {
	s := newStudy(3, 150)
	s["constant"] = fill(150, 0, func(int) float64 { return 0.1 })
	s["sparse"] = s["f3"].mapped(func(_ int, code float32) float32 { return 2*code + 1 })
	s["sparse"] = column{s["sparse"].values, 7}
	s["nothing"] = fill(150, 0, func(int) float64 { return math.NaN() })
	for formula, plain := range map[string]string{
		"y ~ c | x z sum x constant": "y ~ c | x z", "b ~ y | x z sum": "b ~ y | x z", "f4 ~ y | f3 sparse": "f4 ~ y | f3",
		"y ~ sparse": "y ~ f3", "b ~ sparse": "b ~ f3", "b ~ sparse | z": "b ~ f3 | z", "sparse ~ x": "f3 ~ x",
	} {
		if got, want := fresh(s.columns(formula), false), fresh(s.columns(plain), false); !sameTest(got, want) {
			t.Errorf("%s: got %+v, want %+v", formula, got, want)
		}
	}
	for _, formula := range []string{
		"y ~ sum | x z", "sum ~ y | x z", "b ~ sum | x z", "f3 ~ c | c", "y ~ constant", "constant ~ y", "b ~ nothing", "y ~ x | nothing",
	} {
		if got := fresh(s.columns(formula), false); got.DF != 0 || got.LogP != 0 || got.Effect != 0 {
			t.Errorf("%s: got %+v, want no test", formula, got)
		}
	}
}

func TestNullPValuesAreUniform(t *testing.T) {
	const tests = 1500
	s := newStudy(4, 400)
	for _, response := range []string{"y", "b", "f3"} {
		for _, levels := range []int{0, 3} {
			r, m := rand.New(rand.NewPCG(5, uint64(levels))), NewModel(400)
			m.Condition(s[response].variable(), s["x"].variable(), s["c"].variable())
			p := make([]float64, tests)
			for i := range p {
				p[i] = math.Exp(m.Test(noisy(r, levels, s["x"], 0.5).variable(), false).LogP)
			}
			slices.Sort(p)
			// Kolmogorov's distance passes 1.95/√n once in a thousand.
			if d := floats.Distance(p, floats.Span(make([]float64, tests), 0, 1), math.Inf(1)); d > 1.95/math.Sqrt(tests) {
				t.Errorf("%s on %d levels: the p-values are %.3f from uniform", response, levels, d)
			}
		}
	}
}

func TestNullFitIsTheGroupMeans(t *testing.T) {
	group := Factor([]float32{0, 0, 0, 0, 1, 1, 1, 1, 1}, 2)
	y := Factor([]float32{1, 0, 0, 0, 1, 1, 0, 0, nan}, 2)
	residuals := []float64{0.75, -0.25, -0.25, -0.25, 0.5, 0.5, -0.5, -0.5, 0}
	weights := []float64{0.1875, 0.1875, 0.1875, 0.1875, 0.25, 0.25, 0.25, 0.25, 0}
	m := NewModel(9)
	if got := m.Residualise(y, group)[0][:9]; !floats.EqualApprox(got, residuals, 1e-12) {
		t.Errorf("Residualise = %v, want %v", got, residuals)
	}
	means := []float32{0.25, 0.25, 0.25, 0.25, 0.5, 0.5, 0.5, 0.5, 0}
	if got := m.Fitted(y, group).Columns[0][:9]; !slices.Equal(got, means) {
		t.Errorf("Fitted = %v, want %v", got, means)
	}
	m.Condition(y, group)
	null := m.Null()
	if null.Samples != 8 || null.Columns != 2 || null.Separated ||
		!floats.EqualApprox(null.Residuals[0][:9], residuals, 1e-3) || !floats.EqualApprox(null.Weights[0][:9], weights, 1e-3) {
		t.Errorf("Null = %+v", null)
	}
	if m.Condition(group, group); !m.Null().Separated {
		t.Error("a response given itself is not called separated")
	}
}

// A 0 that stands for a missing value must not spoil a column of timestamps.
func TestOutlierInAnUnusedSampleDoesNotMatter(t *testing.T) {
	s := newStudy(1, 100)
	s["x"] = s["x"].mapped(func(_ int, value float32) float32 { return float32(math.Round(float64(value)*8) / 8) })
	s["z"] = s["z"].mapped(func(i int, value float32) float32 { return []float32{nan, value}[min(i, 1)] })
	s["far"] = s["x"].mapped(func(i int, value float32) float32 { return []float32{0, 1e6 + value}[min(i, 1)] })
	for _, formula := range []string{"y ~ %s | z", "b ~ %s | z", "%s ~ y | z", "y ~ b | %s z"} {
		got, want := fresh(s.columns(fmt.Sprintf(formula, "far")), false), fresh(s.columns(fmt.Sprintf(formula, "x")), false)
		if !sameTest(got, want) || want.DF != 1 {
			t.Errorf("%s: got %+v, want %+v", formula, got, want)
		}
	}
}
