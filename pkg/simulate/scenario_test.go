package simulate

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plearn/plearn/pkg/dataset"
)

func TestParseKind(t *testing.T) {
	for text, want := range map[string][3]any{
		"hubs":              {"hubs", "", false},
		"hubs+Rare+hidden":  {"hubs", Rare, true},
		"ar2+hidden+blocks": {"ar2", Blocks, true},
		"C++.tsv+missing":   {"C++.tsv", Missing, false},
	} {
		if d := ParseKind(text); [3]any{d.Kind, d.Scenario, d.Hidden} != want {
			t.Errorf("%s: got %+v", text, d)
		}
	}
	for _, text := range []string{"hubs+rarer", "hubs+rare+batch", "tcga+rare"} {
		design := ParseKind(text)
		design.Samples, design.Variables = 50, 300
		var bad *dataset.InputError
		if _, err := Generate(design); !errors.As(err, &bad) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestEveryScenarioGivesValidData(t *testing.T) {
	for _, scenario := range Scenarios {
		for _, kind := range []string{AR2, AR2Binary, Random, Hubs} {
			for _, variables := range []int{2, 3, 300} {
				data := generate(t, Design{Kind: kind, Scenario: scenario, Samples: MinSamples, Variables: variables, Hidden: variables == 3}).Data
				if err := data.Validate(); err != nil {
					t.Errorf("%s+%s: %v", kind, scenario, err)
				}
				for _, v := range data.Variables {
					if sum := floats.Sum(values(v)); math.IsInf(sum, 0) || math.IsNaN(sum) && scenario != Missing && scenario != Blocks {
						t.Fatalf("%s+%s: %v", kind, scenario, v.Values)
					}
				}
			}
		}
	}
}

func TestScenariosHaveTheirStatedShares(t *testing.T) {
	isZero := func(x float64) bool { return x == 0 }
	for _, c := range []struct {
		scenario string
		counted  func(float64) bool
		want     float64
	}{
		{Rare, func(x float64) bool { return x == 1 }, 0.02 / 2},
		{Missing, math.IsNaN, 0.1},
		{Blocks, math.IsNaN, 0.3 / 3},
		{Ordinal, isZero, 0.6 / 2},
		{Zeros, isZero, 0.5/3 + 0.5/3}, // the genes, and the binary third
	} {
		var count float64
		for _, v := range generate(t, Design{Kind: Random, Scenario: c.scenario, Samples: 300, Variables: 900, Seed: 1}).Data.Variables {
			count += float64(floats.Count(c.counted, values(v)))
		}
		if got := count / (300 * 900); math.Abs(got/c.want-1) > 0.06 {
			t.Errorf("%s: got %.4f, want %.4f", c.scenario, got, c.want)
		}
	}
}

// In a chain a → b → c, the truth requires that the value of b screens a off
// from c. It would not if c depended on a state of which b is a rough reading.
func TestDiscreteValuesScreenOffTheirParents(t *testing.T) {
	const samples = 20000
	for _, scenario := range []string{Multinomial, LowCounts, Ordinal} {
		var marginal, conditional []float64
		for seed := range uint64(12) {
			study := generate(t, Design{Kind: ArcList, Scenario: scenario, Samples: samples, Arcs: [][2]string{{"a", "b"}, {"b", "c"}}, Seed: seed})
			column := map[string][]float64{}
			for _, v := range study.Data.Variables {
				column[v.Name] = values(v)
			}
			levels := slices.Compact(slices.Sorted(slices.Values(column["b"])))
			if len(levels) < samples/100 {
				marginal = append(marginal, stat.Correlation(column["a"], column["c"], nil))
				conditional = append(conditional, stat.Correlation(within(column["a"], column["b"]), within(column["c"], column["b"]), nil))
			}
		}
		z := func(r []float64) float64 { return floats.Norm(r, math.Inf(1)) * math.Sqrt(samples) }
		if z(conditional) > 3.5 || z(marginal) < 3.5 {
			t.Errorf("%s: correlations %.3f, and %.3f given b", scenario, marginal, conditional)
		}
	}
}

// within subtracts from each value the mean of its group.
func within(x, group []float64) []float64 {
	sums, sizes := map[float64]float64{}, map[float64]float64{}
	for s, g := range group {
		sums[g] += x[s]
		sizes[g]++
	}
	rest := make([]float64, len(x))
	for s, g := range group {
		rest[s] = x[s] - sums[g]/sizes[g]
	}
	return rest
}
