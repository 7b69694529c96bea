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
