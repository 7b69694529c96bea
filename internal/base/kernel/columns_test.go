package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestColumnKernelsAgreeWithGonum(t *testing.T) {
	const n, k = 96, 7
	rng := rand.New(rand.NewPCG(5, 5))
	columns, x := unitVectors(rng, k, n), mat.NewDense(n, k, nil)
	x.Apply(func(i, c int, _ float64) float64 { return float64(columns[c][i]) }, x)
	a, beta := guarded[float64](t, rng, n, 1), guarded[float64](t, rng, k, 1)
	var products, fitted mat.VecDense
	products.MulVec(x.T(), mat.NewVecDense(n, a))
	fitted.MulVec(x, mat.NewVecDense(k, beta))
	check := func(name string, got, want []float64) {
		if !floats.EqualApprox(got, want, 1e-13) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}

	got, want := make([]float64, n), make([]float64, n)
	Cross(got, a, columns, 0)
	check("Cross", got[:k], products.RawVector().Data)
	largest := Advance(got, a, beta, columns)
	check("Advance", got, floats.AddTo(want, a, fitted.RawVector().Data))
	check("the largest advance", []float64{largest}, []float64{fitted.Norm(math.Inf(1))})
	Exp(got, a)
	check("SumOfLogs", []float64{SumOfLogs(got, 1<<20)}, []float64{floats.Sum(a)})
}

func BenchmarkFitting(b *testing.B) {
	for _, n := range []int{288, 10016} {
		const k = 12
		columns := unitVectors(rand.New(rand.NewPCG(6, 6)), k, n)
		u, v, w, x, out := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, 2*k*k)
		grams, three := new(Grams), [][]float64{u, v, w}
		for _, kernel := range []struct {
			name string
			run  func()
		}{
			{"Cross", func() { Cross(out, u, columns, 0) }},
			{"CrossTwo", func() { CrossTwo(out, u, v, columns, 0) }},
			{"Advance", func() { Advance(u, v, out, columns) }},
			{"Grams", func() { grams.Rows(out, three, columns, 0) }},
			{"QuadraticForms", func() { grams.QuadraticForms(three, out, columns) }},
			{"Logistic", func() { Logistic(u, v, w, x) }},
		} {
			b.Run(fmt.Sprintf("%s/n=%d", kernel.name, n), func(b *testing.B) {
				for b.Loop() {
					kernel.run()
				}
			})
		}
	}
}
