package simulate

import (
	"bytes"
	"encoding/csv"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/plearn/plearn/pkg/dataset"
)

func generate(t *testing.T, design Design) *Study {
	t.Helper()
	study, err := Generate(design)
	if err != nil {
		t.Fatal(err)
	}
	return study
}

func values(v dataset.Variable) []float64 {
	wide := make([]float64, len(v.Values))
	for i, value := range v.Values {
		wide[i] = float64(value)
	}
	return wide
}

func TestSeedDecidesTheStudy(t *testing.T) {
	for _, kind := range Kinds {
		design := Design{Kind: kind, Samples: 30, Variables: 201, Hidden: true, Seed: 1}
		first := generate(t, design)
		if len(first.Data.Variables) != 201 || len(first.Data.Samples) != 30 {
			t.Errorf("%s: got %d × %d", kind, len(first.Data.Samples), len(first.Data.Variables))
		}
		if !reflect.DeepEqual(first, generate(t, design)) {
			t.Errorf("%s: one seed gave two studies", kind)
		}
		design.Seed++
		if reflect.DeepEqual(first.Data, generate(t, design).Data) {
			t.Errorf("%s: two seeds gave one study", kind)
		}
	}
}

func TestMoralGraphMarriesParents(t *testing.T) {
	study := generate(t, Design{Kind: ArcList, Samples: 10, Arcs: [][2]string{{"a", "c"}, {"b", "c"}, {"c", "d"}, {"a", "c"}}})
	var got []string
	for _, edge := range study.Names(study.Moral()) {
		got = append(got, min(edge[0], edge[1])+max(edge[0], edge[1]))
	}
	slices.Sort(got)
	if want := []string{"ab", "ac", "bc", "cd"}; !slices.Equal(got, want) || len(study.Arcs) != 3 {
		t.Errorf("got %v from %d arcs, want %v from 3", got, len(study.Arcs), want)
	}
}

func TestAR2HasThePapersWeights(t *testing.T) {
	const n, p = 20000, 12
	study := generate(t, Design{Kind: AR2, Samples: n, Variables: p, Seed: 3})
	if len(study.Arcs) != 2*p-3 || len(study.Moral()) != 2*p-3 {
		t.Fatalf("got %d arcs and %d moral edges, want %d of each", len(study.Arcs), len(study.Moral()), 2*p-3)
	}
	parents, binary := make([][]int, p), 0
	for _, arc := range study.Arcs {
		parents[arc.To] = append(parents[arc.To], arc.From)
	}
	for j, v := range study.Data.Variables {
		if v.Kind == dataset.Binary {
			binary++
		}
		if v.Kind == dataset.Binary || len(parents[j]) == 0 {
			continue
		}
		x := mat.NewDense(n, len(parents[j]), nil)
		for k, parent := range parents[j] {
			x.SetCol(k, values(study.Data.Variables[parent]))
		}
		var weights mat.VecDense
		if err := weights.SolveVec(x, mat.NewVecDense(n, values(v))); err != nil {
			t.Fatal(err)
		}
		for k := range parents[j] {
			if math.Abs(weights.AtVec(k)-0.5) > 0.05 {
				t.Errorf("%s has weight %.3f on a parent, want 0.5", v.Name, weights.AtVec(k))
			}
		}
	}
	if binary != p/2 {
		t.Errorf("got %d binary variables, want %d", binary, p/2)
	}
}

func TestRandomAndHubsDifferOnlyInTheirHubs(t *testing.T) {
	const p = 3000
	for kind, hasHub := range map[string]bool{Random: false, Hubs: true} {
		study := generate(t, Design{Kind: kind, Samples: 10, Variables: p, Seed: 5})
		children := make([]int, p)
		for _, arc := range study.Arcs {
			children[arc.From]++
		}
		if mean := float64(len(study.Arcs)) / p; math.Abs(mean-2) > 0.1 {
			t.Errorf("%s has %.2f parents a variable, want 2", kind, mean)
		}
		if most := slices.Max(children); (most > 50) != hasHub {
			t.Errorf("%s has at most %d children a variable", kind, most)
		}
	}
}

func TestHiddenFactorsAddVarianceToContinuousVariablesOnly(t *testing.T) {
	design := Design{Kind: Random, Samples: 500, Variables: 1000, Seed: 2}
	clean := generate(t, design)
	design.Hidden = true
	var variances []float64
	for j, v := range generate(t, design).Data.Variables {
		if v.Kind == dataset.Continuous {
			variances = append(variances, stat.Variance(values(v), nil))
		} else if !slices.Equal(v.Values, clean.Data.Variables[j].Values) {
			t.Fatalf("%s changed", v.Name)
		}
	}
	// 1 + 0.25 (1 + 2^-1.4 + ... + 5^-1.4)
	if got := stat.Mean(variances, nil); math.Abs(got-1.46) > 0.08 {
		t.Errorf("mean variance is %.3f, want 1.46", got)
	}
}

func TestGenomeHasTheStudysProportions(t *testing.T) {
	const p = 4000
	var continuous, rare float64
	for _, v := range generate(t, Design{Kind: Genome, Samples: 287, Variables: p, Seed: 1}).Data.Variables {
		if v.Kind == dataset.Continuous {
			continuous++
		} else if stat.Mean(values(v), nil) < 0.09 {
			rare++
		}
	}
	if math.Abs(continuous/p-0.286) > 0.03 || math.Abs(rare/p-0.27) > 0.03 {
		t.Errorf("shares are %.3f continuous and %.3f rare, want 0.286 and 0.27", continuous/p, rare/p)
	}
}

func TestTumoursHoldTheTrapsOfRealOnes(t *testing.T) {
	study := generate(t, Design{Kind: TCGA, Samples: 400, Variables: 1500, Seed: 1})
	burden, byName := make([]float64, 400), map[string]dataset.Variable{}
	for _, v := range study.Data.Variables {
		byName[v.Name] = v
		if v.Layer == dataset.LayerMutations {
			for i, value := range v.Values {
				burden[i] += float64(value)
			}
		}
	}
	if mean, variance := stat.MeanVariance(burden, nil); variance < 5*mean {
		t.Errorf("burden has mean %.1f and variance %.1f, which is close to Poisson", mean, variance)
	}
	if median := slices.Sorted(slices.Values(byName["expression:MAGEA3"].Values))[200]; median != 0 {
		t.Errorf("MAGEA3 has median %v, want 0", median)
	}
	arcs := study.Names(study.Arcs)
	for _, pathway := range pathways {
		for _, r := range pathway.regulators {
			child := "expression:" + pathway.gene
			correlation := stat.Correlation(values(byName[r.name]), values(byName[child]), nil)
			if !slices.Contains(arcs, [2]string{r.name, child}) || correlation*r.weight <= 0 {
				t.Errorf("%s does not act on %s as listed: correlation %.2f", r.name, child, correlation)
			}
		}
	}
}

func TestTableReadsBackExactly(t *testing.T) {
	study := generate(t, Design{Kind: ArcList, Samples: 20, Arcs: [][2]string{{"a,b", `c"`}}})
	var file bytes.Buffer
	if err := study.WriteTable(&file); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(&file).ReadAll()
	if err != nil || len(rows) != 21 {
		t.Fatalf("got %d rows, error %v", len(rows), err)
	}
	for j, v := range study.Data.Variables {
		if rows[0][j] != v.Name {
			t.Errorf("header is %q, want %q", rows[0][j], v.Name)
		}
		for i, want := range v.Values {
			if got, err := strconv.ParseFloat(rows[i+1][j], 32); err != nil || float32(got) != want {
				t.Errorf("wrote %v as %q", want, rows[i+1][j])
			}
		}
	}
}

func TestBadDesignsAreRefused(t *testing.T) {
	for want, design := range map[string]Design{
		"cycle":        {Kind: ArcList, Samples: 10, Arcs: [][2]string{{"a", "b"}, {"b", "a"}}},
		"3 samples":    {Kind: AR2, Samples: 3, Variables: 5},
		"at most":      {Kind: AR2, Samples: 1 << 20, Variables: 1 << 20},
		`"ar3"`:        {Kind: "ar3", Samples: 10, Variables: 5},
		"tumours with": {Kind: TCGA, Samples: 10, Variables: 5},
	} {
		_, err := Generate(design)
		var input *dataset.InputError
		if !errors.As(err, &input) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an InputError with %q", err, want)
		}
	}
}
