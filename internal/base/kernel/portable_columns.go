package kernel

import (
	"math"
	"unsafe"
)

// These are the twins of the kernels over lists of columns. Offsets are in bytes.

func crossOnePortable[T float](out, a []T, columns [][]float32, offset int) {
	for c, column := range columns {
		out[c] = dotInLanes(a, column[offset/4:], 1)
	}
}

func crossTwoPortable[T float](out, a, b []T, columns [][]float32, offset int) {
	for c, column := range columns {
		out[2*c], out[2*c+1] = dotInLanes(a, column[offset/4:], 2), dotInLanes(b, column[offset/4:], 2)
	}
}

// dotInLanes sums in 128 bytes of lanes, which so many vectors share.
func dotInLanes[T float](a []T, column []float32, vectors int) T {
	var sums [Block]T
	lanes := 128 / int(unsafe.Sizeof(sums[0])) / vectors
	for i, value := range a {
		sums[i%lanes] = T(math.FMA(float64(value), float64(column[i]), float64(sums[i%lanes])))
	}
	return fold(sums[:lanes], plus)
}

func combination[T float](coefficients []float64, columns [][]T, i int) (sum float64) {
	for c, column := range columns {
		sum = math.FMA(coefficients[c], float64(column[i]), sum)
	}
	return sum
}

func combinePortable(dst, coefficients []float64, columns [][]float64, offset int) {
	for i := range dst {
		dst[i] = combination(coefficients, columns, offset/8+i)
	}
}

func advancePortable(dst, start, coefficients []float64, columns [][]float32, offset int) (largest float64) {
	for i := range dst {
		change := combination(coefficients, columns, offset/4+i)
		dst[i], largest = start[i]+change, max(largest, math.Abs(change))
	}
	return largest
}
