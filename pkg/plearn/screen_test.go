package plearn_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/plearn/plearn/pkg/compare"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/simulate"
)

func drawn(t *testing.T, kind string, samples, variables int, seed uint64) *simulate.Study {
	t.Helper()
	design := simulate.ParseKind(kind)
	design.Samples, design.Variables, design.Seed = samples, variables, seed
	study, err := simulate.Generate(design)
	if err != nil {
		t.Fatal(err)
	}
	return study
}

// learnt runs the refined method, unless change says otherwise.
func learnt(t *testing.T, data *dataset.Dataset, change func(*plearn.Options)) *plearn.Result {
	t.Helper()
	options := optionsFor(plearn.MethodRefined)
	if change != nil {
		change(&options)
	}
	return learntBy(t, data, options, plearn.Local{})
}

func breastCancer(t *testing.T) *dataset.Dataset {
	t.Helper()
	folder := os.Getenv("PLEARN_TESTDATA")
	if folder == "" {
		t.Skip("PLEARN_TESTDATA is not set")
	}
	inputs := read.DefaultInputs()
	inputs.Expression = filepath.Join(folder, "brca348", "expression.tsv")
	inputs.Methylation = filepath.Join(folder, "brca348", "methylation.tsv")
	inputs.Mutations = filepath.Join(folder, "brca348", "mutations.maf")
	study, err := read.Load(t.Context(), inputs)
	if err != nil {
		t.Fatal(err)
	}
	return study.Data
}

func requireEdgesOfExact(t *testing.T, data *dataset.Dataset, change func(*plearn.Options)) {
	t.Helper()
	screened := learnt(t, data, change)
	exact := learnt(t, data, func(o *plearn.Options) { change(o); o.Exact = true })
	if len(exact.Edges) < 20 {
		t.Fatalf("only %d edges to compare", len(exact.Edges))
	}
	if !reflect.DeepEqual(screened.Edges, exact.Edges) {
		t.Errorf("%d screened and %d exact edges differ: %+v", len(screened.Edges), len(exact.Edges),
			compare.Sets(screened.EdgeNames(), exact.EdgeNames()))
	}
}

// Up to 200 variables the sample holds every pair, so these cases have more.
func TestScreenFindsTheEdgesOfExact(t *testing.T) {
	for _, c := range []struct{ kind, method string }{
		{"ar2", plearn.MethodRefined},
		{"hubs+hidden", plearn.MethodRefined},
		{"random+multinomial", plearn.MethodRefined},
		{"hubs+zeros", plearn.MethodRefined},
		{"ar2+blocks", plearn.MethodRefined},
		{"hubs+missing", plearn.MethodRefined},
		{"random+mutations", plearn.MethodRefined},
		{"ar2+batch", plearn.MethodRefined},
		{"random", plearn.MethodPaper},
	} {
		t.Run(fmt.Sprint(c.method, "/", c.kind), func(t *testing.T) {
			requireEdgesOfExact(t, drawn(t, c.kind, 190, 230, 11).Data, func(o *plearn.Options) { o.Method = c.method })
		})
	}
}

func TestScreenFindsTheEdgesOfExactWithRealRareMutations(t *testing.T) {
	data := breastCancer(t)
	kept := 0
	data.Variables = slices.DeleteFunc(data.Variables, func(v dataset.Variable) bool {
		kept++
		return v.Layer != dataset.LayerMutations && kept%4 != 0
	})
	for _, factors := range []string{"auto", "0"} {
		requireEdgesOfExact(t, data, func(o *plearn.Options) { o.Factors = factors })
	}
}

// Among ten samples, filling one gap with the mean can halve a correlation.
func TestScreenFindsTheEdgesOfExactWithGapsInFewSamples(t *testing.T) {
	data := awkwardStudy(rand.New(rand.NewPCG(8, 4)), 10, 300)
	screened := learnt(t, data, func(o *plearn.Options) { o.MinCarriers = 1 })
	exact := learnt(t, data, func(o *plearn.Options) { o.MinCarriers, o.Exact = 1, true })
	if len(exact.Edges) == 0 || !reflect.DeepEqual(screened.Edges, exact.Edges) {
		t.Errorf("%d screened edges and %d exact ones", len(screened.Edges), len(exact.Edges))
	}
}

// One layer is missing from a second cohort, in which the other varies far more.
// Estimates over all samples would show little of the weak links between them.
func TestScreenFindsTheEdgesOfExactWhenACohortLacksALayer(t *testing.T) {
	const samples, pairs, first = 800, 120, 500
	random, data := rand.New(rand.NewPCG(9, 4)), &dataset.Dataset{Samples: make([]string, samples)}
	for pair := range pairs {
		a, b := make([]float32, samples), make([]float32, samples)
		for i := range a {
			if a[i], b[i] = float32(math.NaN()), float32(8*random.NormFloat64()); i < first {
				a[i] = float32(random.NormFloat64())
				b[i] = 0.17*a[i] + float32(random.NormFloat64())
			}
		}
		data.Variables = append(data.Variables,
			dataset.Variable{Name: fmt.Sprint("a", pair), Kind: dataset.Continuous, Values: a},
			dataset.Variable{Name: fmt.Sprint("b", pair), Kind: dataset.Continuous, Values: b})
	}
	for _, transform := range []string{plearn.TransformNormal, plearn.TransformNone} {
		requireEdgesOfExact(t, data, func(o *plearn.Options) { o.Transform = transform })
	}
}

// The blankets here suggest far more discoveries than there are.
func TestPaperFindsTheEdgesOfExactAfterItsTrial(t *testing.T) {
	data := drawn(t, "random+continuous", 60, 1500, 2).Data
	job, err := plearn.NewJob(data, optionsFor(plearn.MethodPaper))
	if err != nil {
		t.Fatal(err)
	}
	var tried bool
	if _, err := job.Learn(t.Context(), plearn.Local{}, func(p plearn.Progress) { tried = tried || p.Stage == "trial" }); err != nil || !tried {
		t.Fatalf("there was no trial, and the error is %v", err)
	}
	requireEdgesOfExact(t, data, func(o *plearn.Options) { o.Method = plearn.MethodPaper })
}

// At this rate the first guess at the number of edges is too low.
func TestScreenLowersItsFloorWhenEdgesAreMany(t *testing.T) {
	requireEdgesOfExact(t, drawn(t, "hubs+hidden", 400, 260, 3).Data, func(o *plearn.Options) {
		o.FDR, o.MultipleTest, o.Factors = 0.7, "bky", "0"
	})
}

func TestPermutedTumoursGiveNoEdges(t *testing.T) {
	data, empty := breastCancer(t), 0
	const permutations = 20
	for seed := range uint64(permutations) {
		random := rand.New(rand.NewPCG(seed, 2))
		for _, v := range data.Variables {
			random.Shuffle(len(v.Values), reflect.Swapper(v.Values))
		}
		result := learnt(t, data, func(o *plearn.Options) { *o = plearn.DefaultOptions() })
		if len(result.Edges) == 0 && result.WhyEmpty != "" {
			empty++
		}
	}
	if empty < 17 {
		t.Errorf("only %d of %d permutations gave an empty graph", empty, permutations)
	}
}
