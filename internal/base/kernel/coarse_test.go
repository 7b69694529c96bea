package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// unitVectors returns these in turn: normal, binary, very rare and long-tailed variables,
// one with a single value that is not zero, and a near copy of an earlier one.
func unitVectors(rng *rand.Rand, count, n int) [][]float32 {
	vectors := make([][]float32, count)
	for i := range vectors {
		vector := make([]float32, Padded(n))
		for k := range n {
			normal := rng.NormFloat64()
			vector[k] = float32([]float64{normal, float64(rng.IntN(2)) - 0.4, -0.001, math.Exp(2 * normal), 0, normal / math.Sqrt(float64(n)) / 30}[i%6])
		}
		if i%6 == 5 {
			for k, value := range vectors[i-1-rng.IntN(5)] {
				vector[k] += value
			}
		} else {
			vector[rng.IntN(n)]++
		}
		length := float32(math.Sqrt(dot64(vector, vector)))
		for k := range vector {
			vector[k] /= length
		}
		vectors[i] = vector
	}
	return vectors
}

func TestCoarseProductsAreWithinTheirError(t *testing.T) {
	for n, count := range map[int]int{2: 60, 10: 600, 287: 1200, 1025: 300, 10_000: 60, 100_000: 6, 400_000: 3} {
		vectors := append(unitVectors(rand.New(rand.NewPCG(4, 4)), count, n), make([]float32, Padded(n)))
		columns, relative := min(len(vectors), PanelWidth), 0.0
		if !usesBytes {
			relative = float64(n) / (1 << 24)
		}
		for i, row := range gramOf(Coarse(vectors, n), 0, len(vectors), columns) {
			for c, got := range row[:columns] {
				if want := dot64(vectors[i], vectors[c]); !(math.Abs(float64(got)-want) <= CoarseError(n)+relative*math.Abs(want)) {
					t.Fatalf("n = %d: product (%d, %d) is %g, want %g", n, i, c, got, want)
				}
			}
		}
	}
}

// Scrambling makes such vectors rare, but one whose length is all in one 16-bit sum must not overflow it.
func TestCoarseProductsDoNotOverflow(t *testing.T) {
	const n = 8 * runWords
	m := Coarse([][]float32{make([]float32, n), make([]float32, n)}, n)
	if !m.coarse {
		t.Skip("coarse rows are floats here")
	}
	for i, value := range []float32{0.25, -0.25} {
		values := make([]float32, n, 2*n)
		copy(values, slices.Repeat([]float32{value, value, 0, 0}, runWords))
		round(m.Row(i), values)
	}
	for _, set := range available {
		use(t, set)
		if row := gramOf(m, 0, 1, 2)[0]; math.Abs(float64(row[0]-1)) > 1e-5 || math.Abs(float64(row[1]+1)) > 1e-5 {
			t.Errorf("%s: the products are %v, want 1 and -1", set.name, row[:2])
		}
	}
}

// regressionOf makes the last of the vectors the response, by gonum's Cholesky factor.
func regressionOf(t *testing.T, vectors [][]float32, rows []int32, n int, typical float64) Regression {
	t.Helper()
	products := mat.NewSymDense(len(rows), nil)
	for i, a := range rows {
		for j, b := range rows {
			products.SetSym(i, j, dot64(vectors[a], vectors[b]))
		}
	}
	var cholesky mat.Cholesky
	var lower, inverse mat.TriDense
	if !cholesky.Factorize(products) {
		t.Fatalf("the vectors %v are dependent", rows)
	}
	cholesky.LTo(&lower)
	if err := inverse.InverseTri(&lower); err != nil {
		t.Fatal(err)
	}
	var weights []float32
	for i := range rows {
		for j := range i + 1 {
			weights = append(weights, float32(inverse.At(i, j)))
		}
	}
	return NewRegression(rows, weights, n, 1, typical)
}

func TestCoarseSharesBoundThoseOfFloats(t *testing.T) {
	for _, n := range []int{100, 287, 3000} {
		rng := rand.New(rand.NewPCG(5, uint64(n)))
		vectors, typical := unitVectors(rng, PanelWidth, n), 9/float64(n)
		gram, shares, ratios := gramOf(Coarse(vectors, n), 0, PanelWidth, PanelWidth), make([]Row, 1), []float64{}
		for range 200 {
			var rows []int32
			for _, i := range rng.Perm(12)[:1+rng.IntN(8)] { // often with near copies among them
				rows = append(rows, int32(i))
			}
			regression := regressionOf(t, vectors, rows, n, typical)
			joined := Join([]Regression{regression})
			joined.Apply(shares, gram, 0)
			for c, bound := range shares[0] {
				var dots []float32
				for _, row := range rows {
					dots = append(dots, Dot32(vectors[row], vectors[c]))
				}
				share, _ := regression.One(dots)
				if bound < min(share, 1) {
					t.Fatalf("n = %d: vector %d has the share %g in a regression on %v, above its bound of %g", n, c, share, rows, bound)
				}
				if float64(share) > typical/4 {
					ratios = append(ratios, float64(bound/share))
				}
			}
		}
		if slices.Sort(ratios); ratios[len(ratios)/4] > 1.15 {
			t.Errorf("n = %d: three bounds in four are over %g times their shares", n, ratios[len(ratios)/4])
		}
	}
}

func TestRegressionGivesTheTextbookPartialCorrelation(t *testing.T) {
	const xz, yz, xy = 0.5, -0.3, 0.2
	scale := float32(1 / math.Sqrt(1-yz*yz))
	regression := NewRegression([]int32{0, 1}, []float32{1, -yz * scale, scale}, 100, 1, 0.1)
	want := (xy - xz*yz) * (xy - xz*yz) / (1 - xz*xz) / (1 - yz*yz)
	if share, left := regression.One([]float32{xz, xy}); math.Abs(float64(share)-want) > 1e-4 || math.Abs(float64(left)-(1-xz*xz)) > 1e-3 {
		t.Errorf("got %g with %g left, want %g", share, left, want)
	}
	if share, _ := regression.One([]float32{1, yz}); share < 1 {
		t.Errorf("the given vector itself has the share %g", share)
	}
}

func BenchmarkCoarse(b *testing.B) {
	vectors := unitVectors(rand.New(rand.NewPCG(3, 3)), 1000, 287)
	for b.Loop() {
		Coarse(vectors, 287)
	}
}
