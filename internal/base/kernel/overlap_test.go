package kernel

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestOverlapSumsWhereNeitherIsZero(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	for _, n := range []int{32, 288, 1024} {
		a, b, want := guarded[float32](t, rng, n, 0.05), guarded[float32](t, rng, n, 0.05), make([]float64, 4)
		for i := range a {
			a[i], b[i] = a[i]*float32(min(rng.IntN(4), 1)), b[i]*float32(min(rng.IntN(4), 1))
			if x, y := float64(a[i]), float64(b[i]); x != 0 && y != 0 {
				floats.Add(want, []float64{1, x * x, y, y * y})
			}
		}
		var best, got Overlap
		best.Of(a, b)
		for _, set := range available {
			t.Run(set.name, func(t *testing.T) {
				use(t, set)
				got.Of(a, b)
				if sums := []float64{float64(got.Count), float64(got.SquaresOfA), float64(got.SumOfB), float64(got.SquaresOfB)}; got != best || !floats.EqualApprox(sums, want, 1e-5) {
					t.Errorf("%d values: got %v, want %v, with the bits of %v", n, got, want, best)
				}
			})
		}
	}
}
