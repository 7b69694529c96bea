package kernel

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// scrambler turns all vectors of one length by the same pseudo-random rotation. That
// keeps their dot products, and makes the values of each look normal. Without it, a
// rare variable's few large values would take up the range of a byte, and all its
// small ones would err alike.
type scrambler struct {
	half           int
	cosines, sines []float32
	values         []float32
}

func newScrambler(n int) *scrambler {
	half := Padded(n) / 2
	angles := half + bits.Len(uint(half)) + 1
	s := &scrambler{half, make([]float32, angles), make([]float32, angles), make([]float32, 4*half)}
	random := rand.NewPCG(1, 1)
	for i := range angles {
		draw := random.Uint64()
		sine := 0.65 + 0.11*float64(draw>>40)/(1<<24) // near 45°, where values spread most evenly
		s.cosines[i], s.sines[i] = float32(math.Sqrt(1-sine*sine)), float32(sine)*float32(1-2*int(draw&1))
	}
	return s
}

// scramble returns the padded result, in memory that its next call reuses. Each pass
// turns every value of the lower half with one of the upper, whose start then moves
// on by twice as much as before. So each doubles the places that a value reaches.
func (s *scrambler) scramble(vector []float32) []float32 {
	half, start := s.half, s.half
	clear(s.values[copy(s.values, vector) : 2*half])
	for pass := 0; ; pass++ {
		active.rotate(s.values[:half], s.values[start:start+half], s.cosines[pass:], s.sines[pass:])
		shift := 1 << pass
		if shift >= half {
			break
		}
		start += copy(s.values[start+half:], s.values[start:start+shift])
	}
	copy(s.values[half:], s.values[start:start+half])
	return s.values[:2*half]
}
