package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

func use(t testing.TB, set *instructionSet) {
	previous := active
	active = set
	t.Cleanup(func() { active = previous })
}

// guarded returns n random values with NaN on either side, to expose a stray
// read, and checks at the end of the test that no stray write changed those.
func guarded[T float32 | float64](t *testing.T, rng *rand.Rand, n int, scale float64) []T {
	const guard = 33 // odd, so that the values are not aligned
	all := make([]T, n+2*guard)
	for i := range all {
		all[i] = T(math.NaN())
	}
	values := all[guard : guard+n : guard+n]
	for i := range values {
		values[i] = T(rng.NormFloat64() * scale)
	}
	t.Cleanup(func() {
		for i := range guard {
			if !math.IsNaN(float64(all[i])) || !math.IsNaN(float64(all[guard+n+i])) {
				t.Errorf("a kernel wrote outside a vector of %d", n)
			}
		}
	})
	return values
}

func randomMatrix(rng *rand.Rand, rows, n int) *Matrix {
	m := NewMatrix(rows, n)
	for i := range rows {
		for k := range n {
			m.Row(i)[k] = float32(rng.NormFloat64() / math.Sqrt(float64(n)))
		}
	}
	return m
}

func gramOf(m *Matrix, first, rows, columns int) []Row {
	var panel Panel
	panel.Pack(m, 0, columns)
	out := make([]Row, rows, rows+RowGroup)
	panel.Multiply(out, m, first)
	return out
}

// everything runs each kernel on seeded input and returns the results by name.
func everything(t *testing.T, n int) map[string]any {
	rng := rand.New(rand.NewPCG(uint64(n), 1))
	size := Padded(n)
	vector := func(scale float64) []float64 { return guarded[float64](t, rng, size, scale) }
	a, b, narrow := vector(1), vector(20), guarded[float32](t, rng, size, 1)
	results := map[string]any{"dot": Dot(a, b), "dot32": Dot32(narrow, guarded[float32](t, rng, size, 1)), "maxAbs": MaxAbs(b)}

	sum, product, wide := vector(1), vector(1), vector(1)
	AddScaled(sum, a, -0.3, b)
	Product(product, a, b)
	Weigh(wide, a, narrow)
	results["addScaled"], results["product"], results["weigh"] = sum, product, wide

	narrowed := guarded[float32](t, rng, size, 1)
	scaled := vector(1)
	Narrow(narrowed, b)
	Scale(scaled, 0.3, b)
	Product32(narrowed, narrowed, narrow)
	results["narrow"], results["scale"] = narrowed, scaled

	larger, powers := vector(1), vector(1)
	Maximum(larger, a, b)
	Exp(powers, b)
	results["maximum"], results["exp"] = larger, powers

	quotient, difference := vector(1), vector(1)
	Quotient(quotient, a, b)
	SubtractProducts(difference, a, b, sum)
	results["quotient"], results["subtractProducts"] = quotient, difference
	Exp(larger, a)
	results["multiplyAll"] = SumOfLogs(larger, 1000)
	for _, count := range []int{0, 1, 7, 8} {
		results[fmt.Sprint("columns", count)] = overColumns(t, rng, size, count)
	}

	residual, weight, sign := vector(1), vector(1), vector(1)
	for i := range sign {
		sign[i] = float64(rng.IntN(3) - 1)
	}
	results["logistic"] = []any{Logistic(residual, weight, sign, b), residual, weight}

	gram := gramOf(randomMatrix(rng, 70, n), 3, 67, 1+n%PanelWidth)
	masks := make([]uint64, len(gram))
	var bounds Row
	for c := range bounds {
		bounds[c] = rng.Float32() / float32(n)
	}
	Exceeds(masks, gram, &bounds)
	results["multiply"], results["exceeds"] = gram, masks
	results["bytes"] = gramOf(Coarse(unitVectors(rng, 70, n), n), 3, 67, 1+n%PanelWidth)

	var regressions []Regression
	for _, rows := range [][]int32{{5}, {66, 0}, {9, 2, 40, 41, 7, 30}} {
		regressions = append(regressions, NewRegression(rows, guarded[float32](t, rng, 21, 1), n, 0.1, 0.1))
	}
	shares := make([]Row, len(regressions))
	joined := Join(regressions)
	joined.Apply(shares, gram, 0)
	shares[0].Add(&shares[1])
	results["partial"] = shares
	return results
}

// overColumns runs the kernels that take a list of columns.
func overColumns(t *testing.T, rng *rand.Rand, size, count int) []any {
	const from = 3
	wide := func(n int) []float64 { return guarded[float64](t, rng, n, 1) }
	narrow := func(n int) []float32 { return guarded[float32](t, rng, n, 1) }
	var columns [][]float32
	var wideColumns [][]float64
	for range count {
		columns, wideColumns = append(columns, narrow(from+size)), append(wideColumns, wide(from+size))
	}
	one, two, one32, two32 := wide(count), wide(2*count), narrow(count), narrow(2*count)
	Cross(one, wide(size), columns, from)
	CrossTwo(two, wide(size), wide(size), columns, from)
	Cross32(one32, narrow(size), columns)
	Cross32Two(two32, narrow(size), narrow(size), columns, from)
	combined, advanced := wide(size), wide(size)
	Combine(combined, wide(count), wideColumns, from)
	return []any{one, two, one32, two32, combined, Advance(advanced, wide(size), wide(count), columns), advanced}
}

func TestAssemblyMatchesItsTwinToTheBit(t *testing.T) {
	if len(available) == 1 {
		t.Skip("this build has no assembly")
	}
	for _, set := range available[:len(available)-1] {
		for _, n := range []int{1, 31, 63, 287, 513, 2100} {
			t.Run(fmt.Sprint(set.name, "/", n), func(t *testing.T) {
				use(t, &portable)
				want := everything(t, n)
				use(t, set)
				for name, got := range everything(t, n) {
					if !reflect.DeepEqual(got, want[name]) {
						t.Errorf("%s differs from its twin", name)
					}
				}
			})
		}
	}
}

func dot64(a, b []float32) (sum float64) {
	for k := range a {
		sum += float64(a[k]) * float64(b[k])
	}
	return sum
}

func TestMultiplyGivesDotProducts(t *testing.T) {
	for _, n := range []int{5, 287, 1300} {
		m := randomMatrix(rand.New(rand.NewPCG(2, 2)), 80, n)
		for i, row := range gramOf(m, 7, 73, 50) {
			for c, got := range row {
				var want float64
				if c < 50 {
					want = dot64(m.Row(7+i), m.Row(c))
				}
				if math.Abs(float64(got)-want) > 1e-5 {
					t.Fatalf("n = %d: product (%d, %d) is %g, want %g", n, i, c, got, want)
				}
			}
		}
	}
}

func TestLogisticAgreesWithTheStandardLibrary(t *testing.T) {
	const n = 4096
	residual, weight, sign, eta := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	var want float64
	for i := range eta {
		eta[i], sign[i] = math.Sinh(float64(i-n/2)/400), float64(i%2*2-1)
		want -= math.Log1p(math.Exp(-sign[i] * eta[i]))
	}
	if got := Logistic(residual, weight, sign, eta); math.Abs(got/want-1) > 1e-13 {
		t.Errorf("log-likelihood %.15g, want %.15g", got, want)
	}
	for i := range eta {
		miss, hit := 1/(1+math.Exp(sign[i]*eta[i])), 1/(1+math.Exp(-sign[i]*eta[i]))
		if math.Abs(residual[i]/(sign[i]*miss)-1) > 1e-14 || math.Abs(weight[i]/(miss*hit)-1) > 1e-14 {
			t.Fatalf("at %g: residual %g and weight %g, want %g and %g", eta[i], residual[i], weight[i], sign[i]*miss, miss*hit)
		}
	}
}

func BenchmarkMultiply(b *testing.B) {
	for _, set := range available {
		for _, n := range []int{100, 287, 2000} {
			rng := rand.New(rand.NewPCG(3, 3))
			for _, m := range []*Matrix{randomMatrix(rng, 4032, n), Coarse(unitVectors(rng, 4032, n), n)} {
				b.Run(fmt.Sprintf("%s/n=%d/int8=%t", set.name, n, m.coarse), func(b *testing.B) {
					use(b, set)
					var panel Panel
					panel.Pack(m, 0, PanelWidth)
					out := make([]Row, 16*RowGroup)
					for b.Loop() {
						for first := 0; first < m.Rows; first += len(out) {
							panel.Multiply(out, m, first)
						}
					}
					b.ReportMetric(2*float64(b.N*n*PanelWidth*m.Rows)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
				})
			}
		}
	}
}
