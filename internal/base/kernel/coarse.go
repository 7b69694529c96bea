package kernel

import (
	"math"
	"runtime"
	"unsafe"

	"github.com/plearn/plearn/internal/base/parallel"
)

// A coarse row holds a byte for each value, and then two words: what the offset of
// another row's bytes adds to a product with it, and the worth of one step.
const (
	// levels is the largest integer of a row, and the offset that makes its bytes
	// unsigned. Two products of a signed and an unsigned one then fit in 16 bits,
	// which AVX2 needs.
	levels = 90
	// longest is the most length of a row's integers, so that a product fits in 31 bits.
	longest = 45000
	// Without VNNI, the products of a run of so many words add up in two 16-bit sums, one for
	// each half of the words. They fit if no half's integers are longer than 181, and
	// rounding adds up to 2. Few vectors come so close that this limits their levels.
	runWords     = 8
	longestHalf  = 179
	trailerWords = 2
	// usesBytes is false where no kernel multiplies them, and coarse rows stay floats.
	usesBytes = runtime.GOARCH == "amd64"
)

// CoarseError bounds the error of a product of Coarse vectors of n values, at five
// standard deviations, whatever the vectors. It is about 0.08/√n.
func CoarseError(n int) float64 {
	if !usesBytes {
		return floatError
	}
	size := float64(Padded(n))
	peak := math.Sqrt(2 * math.Log(2*size))                             // in standard deviations; most scrambled vectors have less
	length := max(peak/levels, math.Sqrt(size)/longest) / math.Sqrt(12) // of one vector's error
	// The errors of copies agree, and their product is the larger term from 100,000 samples.
	return max(5*length*math.Sqrt(2/size), 2*length*length)
}

// Coarse copies padded vectors of at most unit length into a Matrix that is good
// only for Pack and Multiply. On amd64 it holds them as 8-bit integers, which
// multiply up to four times as fast as floats, and exactly alike on any processor.
func Coarse(vectors [][]float32, n int) *Matrix { return CoarseWith(vectors, nil, n) }

// CoarseWith is Coarse for vectors of which some have a row in such a Matrix already. Unless
// it is nil, made holds that row, or nil, for each.
func CoarseWith(vectors, made [][]float32, n int) *Matrix {
	if !usesBytes {
		return MatrixOf(vectors, n)
	}
	stride := Padded(n)/4 + trailerWords
	m := &Matrix{Rows: len(vectors), Stride: stride, values: make([]float32, (len(vectors)+RowGroup-1)*stride), coarse: true}
	parallel.Ranges(len(vectors), func(from, to int) {
		s := newScrambler(n)
		for i := from; i < to; i++ {
			if made != nil && made[i] != nil {
				copy(m.Row(i), made[i])
			} else {
				round(m.Row(i), s.scramble(vectors[i][:n]))
			}
		}
	})
	return m
}

// round fills a coarse row. It needs as much capacity again after the values.
func round(row, values []float32) {
	const rounder = 0x1.8p23 + levels // adding it leaves the byte in the low bits
	squares := Dot32(values, values)
	if !(squares > 1e-30) {
		clear(row)
		return
	}
	factor := min(levels/active.maxAbs32(values), longest/float32(math.Sqrt(float64(squares))), longestHalf/longestHalfOf(values))
	bytes := unsafe.Slice((*uint8)(unsafe.Pointer(&row[0])), len(values))
	whole, sum := values[len(values):2*len(values)], -levels*len(values)
	for k, value := range values {
		rounded := float32(value*factor) + rounder
		level := uint8(math.Float32bits(rounded))
		bytes[k], whole[k], sum = level, rounded-rounder, sum+int(level)
	}
	// This step leaves the error at right angles to the vector, so near copies err least.
	words(row)[len(row)-2], row[len(row)-1] = int32(-levels*sum), squares/Dot32(values, whole)
}

// longestHalfOf returns the greatest length of the values that share a 16-bit sum.
func longestHalfOf(values []float32) float32 {
	var most float32
	for ; len(values) > 0; values = values[4*runWords:] {
		var low, high float32
		for word := values[:4*runWords]; len(word) >= 4; word = word[4:] {
			low += float32(word[0]*word[0]) + float32(word[1]*word[1])
			high += float32(word[2]*word[2]) + float32(word[3]*word[3])
		}
		most = max(most, low, high)
	}
	return float32(math.Sqrt(float64(most)))
}

// runStart returns, for each half of a run's words, minus what the offset of another row's
// bytes adds to their 16-bit sum.
func runStart(run []int32) int32 {
	const evenBytes = 0x00ff00ff
	var sums uint32
	for _, word := range run {
		sums += uint32(word)&evenBytes + uint32(word)>>8&evenBytes
	}
	start := func(sum uint32) uint32 { return levels * (2*runWords*levels - sum) }
	return int32(start(sums&0xffff)&0xffff | start(sums>>16)<<16)
}

// signed takes the offset from each of a word's bytes.
func signed(word int32) int32 {
	const each = 0x01010101
	return int32((uint32(word) + (128-levels)*each) ^ 128*each)
}

// words returns the bits of the values.
func words(values []float32) []int32 {
	return unsafe.Slice((*int32)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}
