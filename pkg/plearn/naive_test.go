package plearn_test

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/simulate"
)

// naive is Algorithm 1 of Xu, Jia and Liang (2019), as printed, for continuous
// and binary variables that do not separate. It shares no code with the engine.
type naive struct {
	*testing.T
	variables []dataset.Variable
	n         int
}

// deviance fits by iteratively reweighted least squares, of which a Gaussian
// response needs one round.
func (a naive) deviance(response int, predictors []int) float64 {
	k, y := 1+len(predictors), a.variables[response]
	x := slices.Repeat([]float64{1}, a.n*k)
	for c, v := range predictors {
		for i, value := range a.variables[v].Values {
			x[i*k+1+c] = float64(value)
		}
	}
	beta, previous := make([]float64, k), math.Inf(1)
	for round := range 30 {
		information, score, deviance := make([]float64, k*k), make([]float64, k), 0.0
		for i, value := range y.Values {
			row := x[i*k:][:k]
			mean, weight := floats.Dot(row, beta), 1.0
			if y.Kind == dataset.Binary {
				mean = 1 / (1 + math.Exp(-mean))
				weight = mean * (1 - mean)
				deviance -= 2 * math.Log(math.Abs(1-float64(value)-mean))
			} else {
				deviance += (float64(value) - mean) * (float64(value) - mean)
			}
			floats.AddScaled(score, float64(value)-mean, row)
			for c := range row {
				floats.AddScaled(information[c*k:][:k], weight*row[c], row)
			}
		}
		if previous-deviance < 1e-9 || round == 1 && y.Kind != dataset.Binary {
			return deviance
		}
		var step mat.VecDense
		if err := step.SolveVec(mat.NewDense(k, k, information), mat.NewVecDense(k, score)); err != nil {
			a.Fatal(err)
		}
		floats.Add(beta, step.RawVector().Data)
		previous = deviance
	}
	a.Fatalf("%v separate %s", predictors, y.Name)
	return 0
}

func (a naive) pValue(response, predictor int, given ...int) float64 {
	null, full := a.deviance(response, given), a.deviance(response, append(slices.Clone(given), predictor))
	if a.variables[response].Kind == dataset.Binary {
		return math.Erfc(math.Sqrt(max(null-full, 0) / 2))
	}
	return mathext.RegIncBeta(float64(a.n-len(given)-2)/2, 0.5, min(full/null, 1))
}

// everyPair tests each ordered pair, and returns Benjamini and Hochberg's q-values too.
func (a naive) everyPair(test func(i, j int) float64) (p, q map[[2]int]float64) {
	p, q = map[[2]int]float64{}, map[[2]int]float64{}
	var order [][2]int
	for i := range a.variables {
		for j := range a.variables {
			if i != j {
				p[[2]int{i, j}], order = test(i, j), append(order, [2]int{i, j})
			}
		}
	}
	slices.SortFunc(order, func(x, y [2]int) int { return cmp.Compare(p[x], p[y]) })
	least := 1.0
	for rank, pair := range slices.Backward(order) {
		least = min(least, p[pair]*float64(len(order))/float64(rank+1))
		q[pair] = least
	}
	return p, q
}

// reduce keeps the n/(c log n) members with the smallest p-values, and of
// equals the first by name.
func (a naive) reduce(members map[int]float64, c float64) (kept []int, cut bool) {
	kept = slices.SortedFunc(maps.Keys(members), func(x, y int) int {
		if math.Abs(math.Log(members[x]/members[y])) < 1e-8 { // equal 2×2 tables
			return x - y
		}
		return cmp.Compare(members[x], members[y])
	})
	limit := int(float64(a.n) / (c * math.Log(float64(a.n))))
	return kept[:min(len(kept), limit)], len(kept) > limit
}

// blankets is steps a and b. It counts the sets that each step had to reduce.
func (a naive) blankets(o plearn.Options) (blankets [][]int, reduced [2]int) {
	reduce := func(members map[int]float64, step int) []int {
		kept, cut := a.reduce(members, []float64{o.C1, o.C2}[step])
		if cut {
			reduced[step]++
		}
		return kept
	}
	p, q := a.everyPair(func(i, j int) float64 { return a.pValue(i, j) })
	var neighbours [][]int
	for i := range a.variables {
		dependent := map[int]float64{}
		for j := range a.variables {
			if j != i && q[[2]int{i, j}] <= o.ScreenFDR {
				dependent[j] = p[[2]int{i, j}]
			}
		}
		neighbours = append(neighbours, reduce(dependent, 0))
	}
	for i := range a.variables {
		spouses := map[int]float64{}
		for j := range a.variables {
			for _, k := range neighbours[i] {
				if j != i && !slices.Contains(neighbours[i], j) && slices.Contains(neighbours[j], k) {
					spouses[j] = min(cmp.Or(spouses[j], 1), a.pValue(i, j, k))
				}
			}
		}
		blankets = append(blankets, slices.Sorted(slices.Values(slices.Concat(neighbours[i], reduce(spouses, 1)))))
	}
	return blankets, reduced
}

// conditional is step c.
func (a naive) conditional(blankets [][]int) (p, q map[[2]int]float64) {
	return a.everyPair(func(i, j int) float64 {
		isEnd := func(v int) bool { return v == i || v == j }
		own, other := slices.DeleteFunc(slices.Clone(blankets[i]), isEnd), slices.DeleteFunc(slices.Clone(blankets[j]), isEnd)
		if len(own) > len(other) {
			own = other
		}
		return a.pValue(i, j, own...)
	})
}

func TestPaperMethodIsAlgorithm1(t *testing.T) {
	for _, c := range []struct {
		design    simulate.Design
		c1, c2    float64
		capsBind  bool
		screenFDR float64
	}{
		{simulate.Design{Kind: simulate.AR2, Samples: 250, Variables: 16, Seed: 1}, 1, 1, false, 0.1},
		{simulate.Design{Kind: simulate.Hubs, Samples: 200, Variables: 36, Seed: 2}, 9, 12, true, 0.2},
		{simulate.Design{Kind: simulate.Random, Samples: 150, Variables: 30, Seed: 3}, 9, 14, true, 0.1},
	} {
		data := simulated(t, c.design)
		slices.SortFunc(data.Variables, func(a, b dataset.Variable) int { return cmp.Compare(a.Name, b.Name) })
		options := optionsFor(plearn.MethodPaper)
		options.MultipleTest, options.Exact, options.C1, options.C2, options.ScreenFDR = "bh", true, c.c1, c.c2, c.screenFDR
		result := learntBy(t, data, options, plearn.Local{})

		a := naive{t, data.Variables, len(data.Samples)}
		blankets, reduced := a.blankets(options)
		if binds := min(reduced[0], reduced[1]) > 0; binds != c.capsBind {
			t.Errorf("%s: the caps reduced %v sets", c.design.Kind, reduced)
		}
		for v, want := range blankets {
			if got := result.Nodes[v].Blanket; !slices.EqualFunc(got, want, func(a int32, b int) bool { return int(a) == b }) {
				t.Errorf("%s: the blanket of %d is %v, want %v", c.design.Kind, v, got, want)
			}
		}
		p, q := a.conditional(blankets)
		edges := map[[2]int]bool{}
		for pair := range q {
			if q[pair] <= options.FDR {
				edges[[2]int{min(pair[0], pair[1]), max(pair[0], pair[1])}] = true
			}
		}
		if len(result.Edges) != len(edges) || len(edges) < 10 {
			t.Errorf("%s: %d edges, want %d", c.design.Kind, len(result.Edges), len(edges))
		}
		for _, e := range result.Edges {
			from, to := [2]int{int(e.From), int(e.To)}, [2]int{int(e.To), int(e.From)}
			want := []float64{math.Log(p[from]), math.Log(p[to]), math.Log(min(q[from], q[to]))}
			if !edges[from] || !(floats.Distance([]float64{e.LogPFrom, e.LogPTo, e.LogQ}, want, 1) < 1e-6) {
				t.Errorf("%s: got %+v, want the two log p and log q %v", c.design.Kind, e, want)
			}
		}
	}
}

// Above 200 variables only a sample of the marginal tests is kept, and its
// threshold must give way to the true one.
func TestPaperBlanketsAreAlgorithm1sBeyondTheSample(t *testing.T) {
	data := simulated(t, simulate.Design{Kind: simulate.Random, Samples: 150, Variables: 260})
	for i := range data.Variables { // noise makes every response Gaussian, and the naive fits quick
		if v, r := &data.Variables[i], rand.New(rand.NewPCG(0, uint64(i))); v.Kind == dataset.Binary {
			v.Kind, v.Levels = dataset.Continuous, nil
			for k := range v.Values {
				v.Values[k] += float32(r.NormFloat64() / 4)
			}
		}
	}
	slices.SortFunc(data.Variables, func(a, b dataset.Variable) int { return cmp.Compare(a.Name, b.Name) })
	options := optionsFor(plearn.MethodPaper)
	options.MultipleTest = "bh"
	nodes := learntBy(t, data, options, plearn.Local{}).Nodes
	blankets, _ := naive{t, data.Variables, 150}.blankets(options)
	for v, want := range blankets {
		if !slices.EqualFunc(nodes[v].Blanket, want, func(a int32, b int) bool { return int(a) == b }) {
			t.Errorf("%s has the blanket %v, want %v", nodes[v].Name, nodes[v].Blanket, want)
		}
	}
}
