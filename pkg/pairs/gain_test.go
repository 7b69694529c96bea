package pairs

import (
	"math"
	"testing"
)

func TestGainIsTheLogarithm(t *testing.T) {
	for share := 1e-12; share < 1; share *= 1.01 {
		if got, want := gain(share), -math.Log1p(-share); math.Abs(got/want-1) > 1e-8 {
			t.Fatalf("at %v, got %v, want %v", share, got, want)
		}
	}
}

func BenchmarkLinear(b *testing.B) {
	space, sum := &Space{free: 300}, 0.0
	for i := 0; b.Loop(); i++ {
		sum += space.linear(float32(i&127)/1000, 2, 1, 1).Root
	}
	b.ReportMetric(sum/float64(b.N), "root")
}
