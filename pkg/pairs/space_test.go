package pairs

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/glm"
)

// world holds the same variables for screens and for exact tests. Each depends
// on a few before it.
type world struct {
	*Space
	variables []*glm.Variable
	covariate *glm.Variable
	model     *glm.Model
}

// shape is a world's size. With wide set, some variables have several columns.
type shape struct {
	samples   int
	variables int32
	wide      bool
	blocks    int
}

var shapes = []shape{{60, 2, false, 0}, {97, 64, false, 0}, {150, 131, false, 0}, {530, 65, true, 0}, {120, 101, true, 0}, {80, 200, true, 4}, {1100, 140, true, 0}}

func newWorld(t *testing.T, r *rand.Rand, s shape) *world {
	t.Helper()
	values := make([][]float32, s.variables+1) // the covariate first
	variables, widths := make([]*glm.Variable, len(values)), make([]int, len(values))
	for v := range values {
		levels := 0
		if s.wide && v > 0 && r.IntN(4) == 0 {
			levels = 3 + r.IntN(3)
		}
		values[v] = make([]float32, s.samples)
		for i := range values[v] {
			value := r.NormFloat64() + 0.5*float64(values[max(v-1, 0)][i]) - 0.3*float64(values[v/2][i])
			if levels > 0 {
				value = min(max(math.Floor(value+float64(levels)/2), 0), float64(levels-1))
			}
			values[v][i] = float32(value)
		}
		if variables[v] = glm.Numeric(values[v]); levels > 0 {
			for level := range levels {
				values[v][level] = float32(level)
			}
			variables[v] = glm.Factor(values[v], levels)
		}
		widths[v] = len(variables[v].Columns)
	}
	mask, _ := randomMask(t, r, s.variables, s.blocks)
	w := &world{NewSpace(s.samples, 1, widths[1:], mask), variables[1:], variables[0], glm.NewModel(s.samples)}
	for v, variable := range w.variables {
		w.Set(int32(v), w.model.Residualise(variable, w.covariate))
	}
	return w
}

func (w *world) given(set []int32) []*glm.Variable {
	given := []*glm.Variable{w.covariate}
	for _, v := range set {
		given = append(given, w.variables[v])
	}
	return given
}

// checkEstimate holds an estimate to the exact F test, where the response has
// one column. It may be higher if the predictor has several and some are given.
func (w *world) checkEstimate(t *testing.T, name string, e Estimate, response, predictor int32, set []int32) {
	t.Helper()
	if e.DF != w.Width(response)*w.Width(predictor) {
		t.Fatalf("%s of %d by %d has %d degrees of freedom", name, response, predictor, e.DF)
	}
	if w.Width(response) > 1 || w.Width(predictor) > 1 && len(set) > 0 {
		return
	}
	w.model.Condition(w.variables[response], w.given(set)...)
	exact := w.model.Test(w.variables[predictor], false).LogP
	logP := func(root float64) float64 { return tails.ChiSquared(root*max(root, 0), e.DF) }
	low, high := logP(1.03*e.Root+0.02), logP(0.99*e.Root-0.02)
	if !(low <= exact && exact <= high) {
		t.Fatalf("%s of %d by %d given %v puts log p in [%v, %v], and it is %v", name, response, predictor, set, low, high, exact)
	}
}

// marginal estimates a test from its columns, one product at a time.
func (w *world) marginal(v, partner int32) Estimate {
	var share float64
	for _, x := range w.Own(v) {
		for _, y := range w.Own(partner) {
			r := float64(kernel.Dot32(x, y))
			share += r * r
		}
	}
	return w.estimate(float32(share), 0, v, partner, w.Width(v))
}

func TestStrongestAgreesWithEveryPair(t *testing.T) {
	margins := Margins{
		Pair: func(v, partner int32) float64 { return 0.02 + 0.2*float64((v+partner)%3) },
		Most: func(int32) float64 { return 0.42 },
	}
	for seed, s := range shapes {
		w := newWorld(t, rand.New(rand.NewPCG(uint64(seed), 2)), s)
		for size, floor := range map[int]float64{3: -6, 8: 2, 300: 3} {
			var lists [][]Partner
			for tile := range w.PanelTiles() {
				more, err := w.Strongest(t.Context(), tile, size, floor, margins)
				if err != nil {
					t.Fatal(err)
				}
				lists = append(lists, more...)
			}
			for v := range w.Variables() {
				var want []Candidate
				for partner := range w.Variables() {
					if score := w.marginal(v, partner).Score(margins.Pair(v, partner)); w.mask.Allows(v, partner) && score >= floor {
						want = append(want, Candidate{partner, float32(score)})
					}
				}
				slices.SortFunc(want, Stronger)
				want = want[:min(size, len(want))]
				near := func(got Partner, want Candidate) bool {
					return got.Variable == want.Variable && math.Abs(float64(got.Score-want.Score)) < 1e-4 && got.R == kernel.Dot32(w.Column(v, 0), w.Column(got.Variable, 0))
				}
				if got := lists[v]; !slices.EqualFunc(got, want, near) {
					t.Fatalf("%+v, variable %d: got %v, want %v", s, v, got, want)
				}
				for _, c := range want {
					w.checkEstimate(t, "the marginal estimate", w.marginal(v, c.Variable), v, c.Variable, nil)
				}
			}
		}
	}
}

// nullModels gives each variable a few of those before it, and gives some the
// residuals of their fits.
func (w *world) nullModels(r *rand.Rand) []NullModel {
	models := make([]NullModel, w.Variables())
	for v := range models {
		models[v].Margin = 0.02 + r.Float64()/2
		for _, member := range r.Perm(min(v, 8))[:min(v, r.IntN(6))] {
			models[v].Given = append(models[v].Given, int32(v-1-member))
		}
		if r.IntN(3) == 0 {
			models[v].Residuals = new(Residuals).From(w.model.Residualise(w.variables[v], w.given(models[v].Given)...))
		}
	}
	return models
}

func TestScreenReportsEveryTestThatCouldPass(t *testing.T) {
	const floor, rounding = 2.5, 0.3 // what coarse products may add to the root of each column
	var gram []kernel.Row
	for seed, s := range shapes {
		r := rand.New(rand.NewPCG(uint64(seed), 3))
		w := newWorld(t, r, s)
		models := w.nullModels(r)
		for v := range models {
			models[v].Floor = floor
		}
		screen, hits := NewScreen(nullModels(w.Space, models)), map[[2]int32][]Estimate{}
		for tile := range w.PanelTiles() {
			if err := screen.Sweep(t.Context(), tile, &gram, func(response, predictor int32, e Estimate) {
				hits[[2]int32{response, predictor}] = append(hits[[2]int32{response, predictor}], e)
			}); err != nil {
				t.Fatal(err)
			}
		}
		for v := range w.Variables() {
			for x := range w.Variables() {
				e, hit, least, most := (&Estimator{NullModels: screen.NullModels}).Estimate(v, x), hits[[2]int32{v, x}], 0, 1
				switch score := e.Score(models[v].Margin); {
				case !w.mask.Allows(v, x):
					most = 0
				case slices.Contains(models[v].Given, x):
					if e, ok := screen.Member(v, x); ok && models[v].Residuals == nil {
						others := slices.DeleteFunc(slices.Clone(models[v].Given), func(member int32) bool { return member == x })
						w.checkEstimate(t, "a member's estimate", e, v, x, others)
					}
				default:
					w.checkEstimate(t, "the screen's estimate", e, v, x, models[v].Given)
					if score > floor+1e-3 {
						least = 1
					} else if score < floor-rounding && e.DF == 1 {
						most = 0
					}
					if len(hit) > 0 && (hit[0].Root < e.Root-1e-6 || hit[0].Root > e.Root*1.05+rounding*math.Sqrt(float64(e.DF))) {
						t.Fatalf("%+v: %d by %d is %v in bulk and %v alone", s, v, x, hit[0], e)
					}
				}
				if len(hit) < least || len(hit) > most {
					t.Fatalf("%+v: %d by %d, at %+v, is reported %d times", s, v, x, e, len(hit))
				}
			}
		}
	}
}

// The rounding of coarse products is all that may tell the two apart.
func TestSweepAllowsForGapsAsAnEstimatorDoes(t *testing.T) {
	for seed, s := range shapes[1:] {
		r := rand.New(rand.NewPCG(uint64(seed), 5))
		w := newWorld(t, r, s)
		models, gram, hits := w.nullModels(r), new([]kernel.Row), 0
		for v := range models {
			var residuals [][]float64
			for _, column := range w.Own(int32(v)) {
				residuals = append(residuals, make([]float64, len(column)))
				kernel.Widen(residuals[len(residuals)-1], column)
			}
			for _, sample := range r.Perm(w.samples)[:w.samples/4] {
				for _, residual := range residuals {
					residual[sample] = 0
				}
			}
			models[v].Floor, models[v].Lost, models[v].Residuals = 2, w.samples/4, new(Residuals).From(residuals)
		}
		screen := NewScreen(nullModels(w.Space, models))
		for tile := range w.PanelTiles() {
			if err := screen.Sweep(t.Context(), tile, gram, func(v, x int32, got Estimate) {
				if want := (&Estimator{NullModels: screen.NullModels}).Estimate(v, x); want.Explained < 0.5 && want.Root < 6 {
					if hits++; got.Root < want.Root-1e-5 || got.Root > want.Root*1.2+0.4 || math.Abs(float64(got.Explained-want.Explained)) > 0.03 {
						t.Errorf("%+v: %d by %d is %+v in bulk and %+v alone", s, v, x, got, want)
					}
				}
			}); err != nil {
				t.Fatal(err)
			}
		}
		if hits == 0 {
			t.Errorf("%+v: nothing was compared", s)
		}
	}
}

func TestPoolAndGivenAgreeWithExactTests(t *testing.T) {
	var pool Pool
	for seed, s := range shapes[1:] {
		r := rand.New(rand.NewPCG(uint64(seed), 4))
		w := newWorld(t, r, s)
		for v := int32(6); v < w.Variables(); v++ {
			candidates := []int32{v - 1, v - 3, v - 2, v - 6, v - 5, v - 4}
			pool.Reset(w.Space, v, candidates)
			for chosen := range 4 {
				set := candidates[:chosen]
				residuals := new(Residuals).From(w.model.Residualise(w.variables[v], w.given(set)...))
				if w.Width(v) == 1 && v%2 == 0 {
					residuals = nil
				}
				for i, e := range pool.Estimates(nil, residuals)[chosen:] {
					w.checkEstimate(t, "the pool's estimate", e, v, candidates[chosen+i], set)
				}
				pool.Choose(candidates[chosen])
			}
			for i, e := range pool.Marginals(nil) {
				w.checkEstimate(t, "the pool's marginal estimate", e, v, candidates[i], nil)
			}
			x, k := v-2, v-1
			share := w.Given(v, x, k, w.Correlation(v, x), w.Correlation(v, k), w.Correlation(x, k))
			w.checkEstimate(t, "the estimate given one", w.EstimateGiven(share, v, x), v, x, []int32{k})
		}
	}
}

func TestCorrelatorAgreesWithDotProducts(t *testing.T) {
	for seed, s := range shapes[1:] {
		r := rand.New(rand.NewPCG(uint64(seed), 5))
		w := newWorld(t, r, s)
		correlator := Correlator{Space: w.Space}
		correlator.Begin(w.Variables())
		for v := range w.Variables() {
			// Long lists make it multiply a whole panel.
			candidates := make([]Candidate, r.IntN(1+int(v)%20))
			for i := range candidates {
				candidates[i].Variable = r.Int32N(w.Variables())
			}
			for i, got := range correlator.Correlations(nil, v, candidates) {
				if want := kernel.Dot32(w.Column(v, 0), w.Column(candidates[i].Variable, 0)); math.Abs(float64(got-want)) > kernel.CoarseError(s.samples) || got != want && !correlator.Coarse(v) && !Tabulates(s.samples, w.Columns()) {
					t.Fatalf("%+v: %d and %d have %v, want %v", s, v, candidates[i].Variable, got, want)
				}
			}
		}
	}
}

func TestTwoPatternsAreEstimatedByTheirGTest(t *testing.T) {
	const n = 130
	mask, _ := randomMask(t, nil, 2, 0)
	// 6 and 9 carriers, of which 4 have both: Pearson's statistic is 35.
	model, space := glm.NewModel(n), NewSpace(n, 0, []int{1, 1}, mask)
	var variables []*glm.Variable
	for v, carriers := range []Range{{60, 66}, {62, 71}} {
		codes := make([]float32, n)
		for sample := carriers.From; sample < carriers.To; sample++ {
			codes[sample] = 1
		}
		variables = append(variables, glm.Factor(codes, 2))
		space.Set(int32(v), model.Residualise(variables[v]))
		space.SetPattern(int32(v), codes)
	}
	model.Condition(variables[0])
	want := math.Sqrt(model.Test(variables[1], false).Statistic)
	if got := (&world{Space: space}).marginal(0, 1).Root; math.Abs(got-want) > 1e-4 {
		t.Errorf("the root is %v, want %v", got, want)
	}
}

func nullModels(space *Space, models []NullModel) *NullModels {
	var blankets [][]int32
	for _, model := range models {
		blankets = append(blankets, model.Given)
	}
	return NewNullModels(space, blankets, nil, func(variables Range) []NullModel { return models[variables.From:variables.To] })
}
