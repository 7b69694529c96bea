package replicates_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read"
	"github.com/plearn/plearn/pkg/dataset/replicates"
	"github.com/plearn/plearn/pkg/simulate"
)

var missing = float32(math.NaN())

// cohort draws standard normal noise, plus a normal loading on each of a sample's factors.
func cohort(rng *rand.Rand, n, p int, factorsOf func(sample int) []float64) *dataset.Dataset {
	d, factors := &dataset.Dataset{}, make([][]float64, n)
	for s := range n {
		d.Samples, factors[s] = append(d.Samples, fmt.Sprintf("S%04d", s)), factorsOf(s)
	}
	for j := range p {
		values, loadings := make([]float32, n), normals(rng, len(factors[0]), 1)
		for s := range values {
			values[s] = float32(rng.NormFloat64())
			for k, factor := range factors[s] {
				values[s] += float32(loadings[k] * factor)
			}
		}
		d.Variables = append(d.Variables, dataset.Variable{Name: fmt.Sprint("V", j), Kind: dataset.Continuous, Values: values})
	}
	return d
}

func normals(rng *rand.Rand, count int, spread float64) (values []float64) {
	for range count {
		values = append(values, spread*rng.NormFloat64())
	}
	return values
}

func factors(rng *rand.Rand, count int, spread float64) func(int) []float64 {
	return func(int) []float64 { return normals(rng, count, spread) }
}

// subtypes puts the samples, in order, into subtypes of these sizes.
func subtypes(shift float64, sizes ...int) func(int) []float64 {
	return func(sample int) []float64 {
		shifts := make([]float64, len(sizes))
		for k, size := range sizes {
			if 0 <= sample && sample < size {
				shifts[k] = shift
			}
			sample -= size
		}
		return shifts
	}
}

func simulated(t testing.TB, shape string, seed uint64) *dataset.Dataset {
	t.Helper()
	design, err := simulate.ParseShape(shape)
	if err != nil {
		t.Fatal(err)
	}
	design.Seed = seed
	study, err := simulate.Generate(design)
	if err != nil {
		t.Fatal(err)
	}
	return study.Data
}

// repeat measures the first patients several times, and all numbers with this much noise.
// A sample's id is its patient's number, a dot, and its turn.
func repeat(rng *rand.Rand, d *dataset.Dataset, patients, times int, noise, gaps float64) *dataset.Dataset {
	var from []int
	repeated := &dataset.Dataset{Variables: slices.Clone(d.Variables)}
	for s := range d.Samples {
		for turn := 0; turn == 0 || s < patients && turn < times; turn++ {
			from, repeated.Samples = append(from, s), append(repeated.Samples, fmt.Sprintf("%d.%d", s, turn))
		}
	}
	for j, v := range d.Variables {
		values := make([]float32, len(from))
		for i, s := range from {
			if values[i] = v.Values[s]; !v.Kind.Discrete() {
				values[i] += float32(noise * rng.NormFloat64())
			}
			if rng.Float64() < gaps {
				values[i] = missing
			}
		}
		repeated.Variables[j].Values = values
	}
	return repeated
}

func TestEachPatientBecomesOneSample(t *testing.T) {
	for seed := range uint64(3) {
		rng := rand.New(rand.NewPCG(seed, 1))
		plain := func(n, p int) *dataset.Dataset { return cohort(rng, n, p, factors(rng, 0, 0)) }
		for name, c := range map[string]struct {
			patients    *dataset.Dataset
			some, times int
			noise, gaps float64
		}{
			"one duplicate":              {plain(100, 60), 1, 2, 0, 0},
			"one sample twelve times":    {plain(100, 200), 1, 12, 0.1, 0},
			"one sample copied often":    {cohort(rng, 60, 300, factors(rng, 2, 1)), 1, 26, 0, 0},
			"all copied often":           {plain(20, 100), 20, 15, 0, 0},
			"copies of few variables":    {plain(50, 30), 50, 3, 0, 0},
			"all replicated":             {plain(36, 200), 36, 3, 0.2, 0},
			"few patients":               {plain(6, 300), 6, 3, 0.2, 0},
			"gaps and factors":           {cohort(rng, 60, 400, factors(rng, 3, 1)), 5, 2, 0.1, 0.3},
			"binary":                     {simulated(t, "random+binary:80x400", seed), 4, 2, 0, 0},
			"tumours":                    {simulated(t, "hubs+tumours:200x900", seed), 3, 2, 0.2, 0},
			"layers":                     {simulated(t, "tcga:100x900", seed), 30, 2, 0, 0},
			"visits":                     {plain(40, 400), 40, 3, 1, 0},
			"visits of some, with gaps":  {plain(100, 600), 20, 2, 1, 0.1},
			"visits of tumours":          {simulated(t, "hubs+continuous+hidden:60x900", seed), 60, 4, 1, 0},
			"replicates within subtypes": {cohort(rng, 60, 300, subtypes(2, 30, 26, 4)), 60, 2, 0.2, 0},
		} {
			// A generator of its own, since the cases come in any order.
			d := repeat(rand.New(rand.NewPCG(seed, 0)), c.patients, c.some, c.times, c.noise, c.gaps)
			merged, groups := replicates.Merge(d)
			if len(merged.Samples) != len(c.patients.Samples) || len(groups) != c.some {
				t.Errorf("%s, seed %d: %d samples are left of %d patients, in %d groups", name, seed, len(merged.Samples), len(c.patients.Samples), len(groups))
			}
			for _, ids := range groups.IDs(d.Samples) {
				patient, _, _ := strings.Cut(ids[0], ".")
				if slices.ContainsFunc(ids, func(id string) bool { return !strings.HasPrefix(id, patient+".") }) {
					t.Errorf("%s, seed %d: merged %v", name, seed, ids)
				}
			}
		}
	}
}

func TestUnrelatedSamplesAreNotMerged(t *testing.T) {
	for seed := range uint64(3) {
		rng := rand.New(rand.NewPCG(seed, 2))
		cases := map[string]*dataset.Dataset{
			"strong subtypes":      cohort(rng, 90, 500, subtypes(3, 40, 30, 20)),
			"small subtypes":       cohort(rng, 100, 500, subtypes(3, 2, 3, 5)),
			"only small subtypes":  cohort(rng, 30, 500, subtypes(1.5, 6, 6, 6, 6, 6)),
			"five strong subtypes": cohort(rng, 50, 400, subtypes(3, 10, 10, 10, 10, 10)),
			"one dominant factor":  cohort(rng, 200, 300, factors(rng, 1, 10)),
			"three strong factors": cohort(rng, 24, 600, factors(rng, 3, 3)),
			"equal rows of a few":  repeat(rng, simulated(t, "random+binary:100x60", seed), 50, 3, 0, 0),
		}
		shapes := []string{"ar2+continuous:10x900", "ar2+continuous:40x900", "ar2+continuous:3000x60", "ar2+continuous:1000x200", "ar2+continuous+noisy:300x100", "ar2+skewed:100x300", "ar2-binary:500x300",
			"genome:100x3000", "tcga:100x900", "hubs+continuous+tumours:100x2000", "hubs+continuous+saturating+hidden:1000x60"}
		for _, scenario := range simulate.Scenarios {
			shapes = append(shapes, "hubs+"+scenario+":100x400")
		}
		for _, shape := range shapes {
			cases[shape] = simulated(t, shape, seed)
		}
		// Tumours with no mutation, or with a flat copy number, have equal rows.
		for _, scenario := range []string{"rare", "ordinal"} {
			d := simulated(t, "random+"+scenario+":100x900", seed)
			d.Variables = slices.DeleteFunc(d.Variables, func(v dataset.Variable) bool { return v.Kind == dataset.Continuous })
			for _, v := range d.Variables {
				clear(v.Values[:4])
			}
			cases["empty rows, "+scenario] = d
		}
		for name, d := range cases {
			if _, groups := replicates.Merge(d); groups != nil {
				t.Errorf("%s, seed %d: merged %v", name, seed, groups)
			}
		}
	}
}

func TestRealCohortsAndTheirHalvesAreNotMerged(t *testing.T) {
	root := os.Getenv("PLEARN_TESTDATA")
	if root == "" {
		t.Skip("PLEARN_TESTDATA is not set")
	}
	for _, file := range []string{
		"agilent273/expression.tsv.gz", "agilent273/methylation27_kirp.tsv.gz", "brca348/expression.tsv", "brca348/methylation.tsv", "brca348/mirna.tsv",
		"brca533/expression.tsv.gz", "metabric/expression.tsv.gz", "miniACC/copy_number.tsv", "brca533/copy_number.tsv.gz", "miniACC/rnaseq.tsv",
	} {
		// As a plain table it keeps its normal tissues.
		inputs := read.DefaultInputs()
		inputs.Table, inputs.VariablesInRows = filepath.Join(root, file), true
		study, err := read.Load(t.Context(), inputs)
		if err != nil {
			t.Fatal(err)
		}
		rng, n := rand.New(rand.NewPCG(1, 3)), len(study.Data.Samples)
		for _, size := range []int{n, n / 2, n / 2, n / 2, n / 4, n / 8} {
			d := study.Data.Select(rng.Perm(n)[:size])
			if _, groups := replicates.Merge(d); groups != nil {
				t.Errorf("%d samples of %s: merged %v", size, file, groups.IDs(d.Samples))
			}
		}
	}
}

func TestMergedValuesIgnoreGaps(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 4))
	d := repeat(rng, cohort(rng, 30, 200, factors(rng, 0, 0)), 1, 4, 0, 0)
	column := func(kind dataset.Kind, first ...float32) dataset.Variable {
		return dataset.Variable{Kind: kind, Levels: []string{"a", "b", "c"}, Values: append(first, make([]float32, 29)...)}
	}
	d.Covariates = []dataset.Variable{
		column(dataset.Continuous, 1, missing, 2, 6),
		column(dataset.Categorical, 1, 2, missing, 2),
		column(dataset.Categorical, missing, missing, missing, 1),
		column(dataset.Continuous, missing, missing, missing, missing),
	}
	merged, groups := replicates.Merge(d)
	var got []float32
	for _, v := range merged.Covariates {
		got = append(got, v.Values[slices.Index(merged.Samples, "0.0")])
	}
	if fmt.Sprint(got) != "[3 2 1 NaN]" || len(d.Covariates[0].Values) != 33 || merged.Validate() != nil {
		t.Errorf("got %v", got)
	}
	if note := groups.Notes()[0]; !strings.HasSuffix(note, "4, which were merged into 1.") {
		t.Error(note)
	}
}

func TestACovariateOfThePatientKeepsTheVisits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 5))
	d := repeat(rng, cohort(rng, 20, 300, factors(rng, 0, 0)), 20, 3, 0.5, 0)
	for want, level := range map[int]func(sample int) int{60: func(s int) int { return s / 3 }, 20: func(s int) int { return s % 3 }} {
		d.Covariates = []dataset.Variable{{Kind: dataset.Categorical, Levels: make([]string, 20)}}
		for s := range d.Samples {
			d.Covariates[0].Values = append(d.Covariates[0].Values, float32(level(s)))
		}
		if merged, _ := replicates.Merge(d); len(merged.Samples) != want {
			t.Errorf("%d samples are left, want %d", len(merged.Samples), want)
		}
	}
}

func TestOrderDoesNotMatter(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 6))
	// Visits this weak are found only in part, so any difference would show.
	d := repeat(rng, simulated(t, "hubs+continuous+tumours:60x1200", 1), 60, 2, 1.7, 0.05)
	clear(d.Samples)
	other := d.Select(rng.Perm(len(d.Samples)))
	slices.Reverse(other.Variables)
	a, groups := replicates.Merge(d)
	b, _ := replicates.Merge(other)
	slices.Reverse(b.Variables)
	if len(groups) == 0 || fmt.Sprint(a) != fmt.Sprint(b) {
		t.Errorf("%d and %d samples are left, or their values differ", len(a.Samples), len(b.Samples))
	}
}

func TestMergingInPlaceAndInFilesGivesTheSame(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 0))
	d := repeat(rng, cohort(rng, 60, 400, factors(rng, 3, 1)), 8, 2, 0.1, 0.05)
	want, groups := replicates.Merge(d)
	if len(groups) != 8 {
		t.Fatalf("%d groups", len(groups))
	}
	defer pages.Limit(512<<20, t.TempDir())()
	paged := d.Select(rng.Perm(len(d.Samples)))
	if pages.Mapped() == 0 {
		t.Fatal("the selection is in no file")
	}
	for _, merge := range []func(*dataset.Dataset) (*dataset.Dataset, replicates.Groups){replicates.Merge, replicates.MergeInPlace} {
		if got, _ := merge(paged); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Error("the merged data differ")
		}
	}
}

func BenchmarkMerge(b *testing.B) {
	for _, shape := range []string{"genome:287x62198", "random:10000x1000"} {
		b.Run(shape, func(b *testing.B) {
			d := simulated(b, shape, 1)
			for b.Loop() {
				replicates.Merge(d)
			}
		})
	}
}
