package pairs

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/pkg/glm"
)

// awkward returns variables that are hard to round or to rank: runs of ever nearer
// copies, rare binary ones with patterns, and copies of one with several levels.
func awkward(t *testing.T, r *rand.Rand, samples int) *Space {
	t.Helper()
	const count, narrow = 200, 170
	variables, widths := make([]*glm.Variable, count), make([]int, count)
	values := make([]float32, samples)
	for v := range variables {
		values = slices.Clone(values)
		for i := range values {
			switch {
			case v < 100 && v%20 == 0:
				values[i] = float32(r.NormFloat64())
			case v < 100:
				values[i] += float32(r.NormFloat64()) / float32(v%20*(v%20)*(v%20))
			case v < narrow:
				values[i] = 0
			case v == narrow || r.IntN(50) == 0:
				values[i] = float32(r.IntN(6))
			}
		}
		variables[v] = glm.Numeric(values)
		if v >= narrow {
			variables[v] = glm.Factor(values, 6)
		} else if v >= 100 {
			for range 1 + v%7 {
				values[r.IntN(20)] = 1
			}
			variables[v] = glm.Factor(values, 2)
		}
		widths[v] = len(variables[v].Columns)
	}
	mask, _ := randomMask(t, r, count, 0)
	space, model := NewSpace(samples, 0, widths, mask), glm.NewModel(samples)
	for v, variable := range variables {
		if space.Set(int32(v), model.Residualise(variable)); v >= 100 && v < narrow {
			space.SetPattern(int32(v), variable.Columns[0])
		}
	}
	return space
}

func TestRoundingChangesNoListOfStrongest(t *testing.T) {
	const size, floor = 5, 1
	for _, samples := range []int{90, 700} {
		s := awkward(t, rand.New(rand.NewPCG(6, uint64(samples))), samples)
		margins := Margins{NoMargins.Pair, func(v int32) float64 {
			if s.hasPattern(v) {
				return 1
			}
			return 0
		}}
		for tile := range s.PanelTiles() {
			lists, err := s.Strongest(t.Context(), tile, size, floor, margins)
			if err != nil {
				t.Fatal(err)
			}
			for i, got := range lists {
				var want []Candidate
				v := s.TileVariables(tile).From + int32(i)
				for partner := range s.Variables() {
					if score := s.Marginal(v, partner).Score(0); partner != v && score >= floor {
						want = append(want, Candidate{partner, float32(score)})
					}
				}
				slices.SortFunc(want, Stronger)
				if want = want[:min(size, len(want))]; !slices.EqualFunc(got, want, func(p Partner, c Candidate) bool { return p.Candidate == c }) {
					t.Fatalf("%d samples, variable %d: got %v, want %v", samples, v, got, want)
				}
			}
		}
	}
}

func TestRoundingHidesNoTestFromTheSweep(t *testing.T) {
	const floor, margin, wideMargin = 2.5, 0.02, 0.5
	for _, samples := range []int{90, 700} {
		r := rand.New(rand.NewPCG(7, uint64(samples)))
		s := awkward(t, r, samples)
		models := make([]NullModel, s.Variables())
		for v := range models {
			models[v] = NullModel{Floor: floor, Margin: margin, WideMargin: wideMargin}
			for _, back := range r.Perm(min(v, 6))[:min(v, r.IntN(5))] {
				models[v].Given = append(models[v].Given, int32(v-1-back))
			}
		}
		screen, roots := NewScreen(nullModels(s, models)), map[[2]int32]float64{}
		for tile := range s.PanelTiles() {
			if err := screen.Sweep(t.Context(), tile, new([]kernel.Row), func(v, x int32, e Estimate) { roots[[2]int32{v, x}] = e.Root }); err != nil {
				t.Fatal(err)
			}
		}
		estimator, passing := &Estimator{NullModels: screen.NullModels}, 0
		for v := range s.Variables() {
			for x := range s.Variables() {
				e, allowed := estimator.Estimate(v, x), margin
				if s.Width(v) > 1 && s.Width(x) > 1 {
					allowed += wideMargin
				}
				if x == v || slices.Contains(models[v].Given, x) || e.Score(allowed) < floor || s.hasPattern(v) && s.hasPattern(x) {
					continue
				}
				if passing++; roots[[2]int32{v, x}] < e.Root {
					t.Fatalf("%d samples: %d by %d has the root %v, and %v in the sweep", samples, v, x, e.Root, roots[[2]int32{v, x}])
				}
			}
		}
		if passing < 500 {
			t.Errorf("%d samples: only %d tests pass", samples, passing)
		}
	}
}

func (s *Space) hasPattern(v int32) bool {
	_, carriers := s.partOf(v).pattern(v)
	return carriers > 0
}
