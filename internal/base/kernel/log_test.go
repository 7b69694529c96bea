package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestLogsMatchTheLibrarys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 10_000 {
		x := math.Exp(random.NormFloat64() * float64(1+i%100))
		got, want := []float64{x}, math.Log(x)
		if Logs(got); !(math.Abs(got[0]-want) < 2e-15*max(math.Abs(want), 1)) {
			t.Fatalf("log %v is %v, want %v", x, got[0], want)
		}
	}
}

func TestExpOfMatchesTheLibrarys(t *testing.T) {
	for x := -700.0; x < 700; x += 0.0371 {
		if got, want := ExpOf(x), math.Exp(x); !(math.Abs(got/want-1) < 1e-15*(3+math.Abs(x))) {
			t.Fatalf("exp %v is %v, want %v", x, got, want)
		}
	}
	if zero, one := ExpOf(math.Inf(-1)), ExpOf(0); zero != 0 || one != 1 {
		t.Errorf("%v and %v, want 0 and 1", zero, one)
	}
}
