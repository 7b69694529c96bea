package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Every shape of tile occurs among these, and the longest vectors take several passes.
func TestQuadraticKernelsAgreeWithTheirDefinitionsAndEachOther(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for range 150 {
		n, k, count := []int{32, 96, 1056}[rng.IntN(3)], 1+rng.IntN(14), 1+rng.IntN(7)*rng.IntN(2)
		first, triangles := rng.IntN(k), guarded[float64](t, rng, count*k*(k+1)/2, 1)
		columns, weights, forms := make([][]float32, k), make([][]float64, count), make([][]float64, count)
		for c := range columns {
			columns[c] = guarded[float32](t, rng, n, 1)
		}
		for m := range weights {
			weights[m], forms[m] = guarded[float64](t, rng, n, 1), guarded[float64](t, rng, n, 1)
		}
		wantGrams, wantForms, entry := make([]float64, len(triangles)), make([]float64, count*n), 0
		for a := range columns {
			for b := range a + 1 {
				for m := range weights {
					for i := range n {
						product := float64(columns[a][i]) * float64(columns[b][i])
						wantGrams[entry] += weights[m][i] * product
						wantForms[m*n+i] += triangles[entry] * product
					}
					entry++
				}
			}
		}
		wantGrams = wantGrams[count*first*(first+1)/2:]
		var best []float64
		for _, set := range available {
			use(t, set)
			grams := guarded[float64](t, rng, len(wantGrams), 1)
			new(Grams).Rows(grams, weights, columns, first)
			new(Grams).QuadraticForms(forms, triangles, columns)
			got := append(grams, slices.Concat(forms...)...)
			if best == nil {
				best = got
			}
			if !slices.Equal(got, best) || !slices.EqualFunc(got, slices.Concat(wantGrams, wantForms), func(a, b float64) bool { return math.Abs(a-b) < 1e-11 }) {
				t.Fatalf("%s is wrong for %d matrices of %d columns from row %d, with %d samples", set.name, count, k, first, n)
			}
		}
	}
}
