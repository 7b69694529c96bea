package glm

import (
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
)

// dot is for short, unpadded vectors, of which b may be the longer.
func dot(a, b []float64) float64 {
	var even, odd float64
	b = b[:len(a)]
	for ; len(a) > 1 && len(b) > 1; a, b = a[2:], b[2:] {
		even += a[0] * b[0]
		odd += a[1] * b[1]
	}
	if len(a) == 1 {
		even += a[0] * b[0]
	}
	return even + odd
}

// addScaled adds a multiple of a vector, which may be the longer, to a short dst.
func addScaled(dst []float64, scale float64, vector []float64) {
	for i, value := range vector[:len(dst)] {
		dst[i] += scale * value
	}
}

// resize returns count vectors of a length, reusing those that it was given.
func resize[T any](vectors [][]T, count, length int) [][]T {
	vectors = vectors[:cap(vectors)]
	for i := range count {
		if i == len(vectors) {
			vectors = append(vectors, nil)
		}
		if vectors[i] == nil {
			vectors[i] = make([]T, length)
		}
	}
	return vectors[:count]
}

// room returns count values, with their padding as spare capacity. It reuses the
// slice's memory, and keeps what that holds.
func room(values []float64, count int) []float64 {
	return slices.Grow(values, max(kernel.Padded(count)-len(values), 0))[:count]
}

// zeros is room filled with zeros.
func zeros(values []float64, count int) []float64 {
	values = room(values, count)
	clear(values)
	return values
}
