package prepare

import (
	"math/rand/v2"
	"testing"

	"github.com/plearn/plearn/pkg/glm"
)

// Variables that share a hash are compared with each other, in quadratic time.
func TestDifferentIndicatorsHashApart(t *testing.T) {
	const samples, count = 100, 20_000
	hasher, random, seen := newHasher(samples), rand.New(rand.NewPCG(1, 1)), map[uint64]bool{}
	codes := make([]float32, samples)
	for range count {
		for i := range codes {
			codes[i] = float32(random.IntN(2))
		}
		seen[hasher.hash(glm.Factor(codes, 2))] = true
	}
	if len(seen) != count {
		t.Errorf("%d variables have %d hashes", count, len(seen))
	}
}
