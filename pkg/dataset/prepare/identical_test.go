package prepare

import (
	"math/rand/v2"
	"testing"

	"github.com/plearn/plearn/pkg/glm"
)

// Variables that share a hash are taken to be identical.
func TestDifferentIndicatorsHashApart(t *testing.T) {
	const samples, count = 100, 20_000
	form, random, seen := make([]float32, samples), rand.New(rand.NewPCG(1, 1)), map[uint64]bool{}
	codes := make([]float32, samples)
	for range count {
		for i := range codes {
			codes[i] = float32(random.IntN(2))
		}
		seen[fingerprintOf(glm.Factor(codes, 2), form).hash] = true
	}
	if len(seen) != count {
		t.Errorf("%d variables have %d hashes", count, len(seen))
	}
}
