// Package kernel holds plearn's inner loops, in assembly for AVX-512, AVX2 and
// NEON and in plain Go. All versions round the same operations in the same
// order, so their results agree to the bit.
//
// The best version is chosen at start-up. GODEBUG=cpu.avx512f=off and
// cpu.avx2=off step down from it, and the noasm build tag leaves only Go.
package kernel

//go:generate go run ./gen

type instructionSet struct {
	name  string
	strip int // the columns of a panel that multiplyStrip covers

	multiplyStrip func(out, rows []float32, stride int, strip []float32, resume int)
	multiplyBytes func(out, rows []float32, stride int, strip, starts []float32, resume, finish int)
	rotate        func(a, b, cosines, sines []float32)
	maxAbs32      func(a []float32) float32
	partial       func(out, gram []Row, code []float32)
	exceeds       func(masks []uint64, gram []Row, bounds *Row)
	dot32         func(a, b []float32) float32
	dot           func(a, b []float64) float64
	addScaled     func(dst, a, b []float64, scale float64)
	product       func(dst, a, b []float64)
	product32     func(dst, a, b []float32)
	sum32         func(dst, a, b []float32)
	maximum       func(dst, a, b []float64)
	exp           func(dst, a, constants []float64)
	maxAbs        func(a []float64) float64
	weigh         func(dst, weights []float64, src []float32)
	narrow        func(dst []float32, src []float64)
	scale         func(dst, a []float64, factor float64)
	logistic      func(residual, weight, sign, eta, constants []float64) (sum, product float64)

	quotient         func(dst, a, b []float64)
	subtractProducts func(dst, a, b, c []float64)
	multiplyAll      func(a, constants []float64) float64

	crossOne   func(out, a []float64, columns [][]float32, offset int)
	crossTwo   func(out, a, b []float64, columns [][]float32, offset int)
	cross32One func(out, a []float32, columns [][]float32, offset int)
	cross32Two func(out, a, b []float32, columns [][]float32, offset int)
	combine    func(dst, coefficients []float64, columns [][]float64, offset int)
	advance    func(dst, start, coefficients []float64, columns [][]float32, offset int) float64

	overlap        func(one float32, out *Overlap, a, b []float32, huge float32)
	gramTile       func(out []float64, weights [][]float64, rows, columns [][]float32, offset, samples int)
	quadraticForms func(dst [][]float64, coefficients, scratch []float64, stride int, columns [][]float32, samples int)
}

// available lists the sets that this processor runs, best first.
var available = append(vectorSets(), &portable)

var active = available[0]

// Name returns the instruction set in use: avx512-vnni, avx512, avx2, neon or portable.
func Name() string { return active.name }
