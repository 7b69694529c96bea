package kernel

import "math"

// portable is the specification of the assembly, and the fallback. Explicit
// conversions stop the compiler from fusing operations that the assembly
// rounds separately.
var portable = instructionSet{
	name: "portable", strip: PanelWidth,
	multiplyStrip: multiplyStripPortable, multiplyBytes: multiplyBytesPortable,
	rotate: rotatePortable, maxAbs32: maxAbsPortable[float32],
	partial: partialPortable, exceeds: exceedsPortable,
	dot32: dot32Portable, dot: dotPortable, addScaled: addScaledPortable, product: productPortable[float64],
	product32: productPortable[float32], sum32: sum32Portable,
	maximum: maximumPortable, exp: expPortable, maxAbs: maxAbsPortable[float64], weigh: weighPortable,
	narrow: narrowPortable, scale: scalePortable, logistic: logisticPortable,
	quotient: quotientPortable, subtractProducts: subtractProductsPortable, multiplyAll: multiplyAllPortable,
	crossOne: crossOnePortable[float64], crossTwo: crossTwoPortable[float64],
	cross32One: crossOnePortable[float32], cross32Two: crossTwoPortable[float32],
	combine: combinePortable, advance: advancePortable, overlap: overlapPortable, gramTile: gramTilePortable, quadraticForms: quadraticFormsPortable,
}

type float interface{ float32 | float64 }

// fma32 rounds twice, which differs from a fused multiply-add about once in 2²⁹.
func fma32(a, b, c float32) float32 { return float32(float64(a)*float64(b) + float64(c)) }

// fold joins the upper half of the lanes to the lower until one is left.
func fold[T float](lanes []T, join func(a, b T) T) T {
	for half := len(lanes) / 2; half > 0; half /= 2 {
		for i := range half {
			lanes[i] = join(lanes[i], lanes[i+half])
		}
	}
	return lanes[0]
}

func plus[T float](a, b T) T { return a + b }

func times(a, b float64) float64 { return a * b }

// stride is in bytes. Unless resume is 0, the sums continue from out.
func multiplyStripPortable(out, rows []float32, stride int, strip []float32, resume int) {
	for row := range RowGroup {
		sums := (*Row)(out[row*PanelWidth:])
		if resume == 0 {
			*sums = Row{}
		}
		for k, factor := range rows[row*stride/4:][:len(strip)/PanelWidth] {
			for c, value := range (*Row)(strip[k*PanelWidth:]) {
				sums[c] = fma32(factor, value, sums[c])
			}
		}
	}
}

// multiplyBytesPortable takes each word as four bytes, which are unsigned in the rows and
// signed in the strip. Its sums stay 32-bit integers, and may wrap around, until finish is
// not 0. The trailers that follow each row and the strip then turn them into floats.
// Kernels that add in 16 bits take the offset away by the runs' starts, and end with the same sums.
func multiplyBytesPortable(out, rows []float32, stride int, strip, _ []float32, resume, finish int) {
	depth := len(strip) / PanelWidth
	for row := range RowGroup {
		sums, own := (*[PanelWidth]int32)(words(out[row*PanelWidth:])), rows[row*stride/4:]
		if resume == 0 {
			clear(sums[:])
		}
		for k, a := range words(own[:depth]) {
			for c, b := range (*[PanelWidth]int32)(words(strip[k*PanelWidth:])) {
				sums[c] += a&255*int32(int8(b)) + a>>8&255*int32(int8(b>>8)) + a>>16&255*int32(int8(b>>16)) + a>>24&255*(b>>24)
			}
		}
		if finish != 0 {
			trailer := strip[len(strip):][:trailerWords*PanelWidth]
			for c, offset := range words(trailer[:PanelWidth]) {
				out[row*PanelWidth+c] = float32(sums[c]+offset) * trailer[PanelWidth+c] * own[depth+1]
			}
		}
	}
}

func rotatePortable(a, b, cosines, sines []float32) {
	for i := range a {
		x, y := float32(cosines[i]*a[i]), float32(cosines[i]*b[i])
		a[i], b[i] = x+float32(sines[i]*b[i]), y-float32(sines[i]*a[i])
	}
}

// A regression's limits are the starting variance, the least variance, a term to add to
// the squared covariance, and a factor for the result.
func partialPortable(out, gram []Row, code []float32) {
	for r := range out {
		regression, limits := Regression{code: code}, code[limitsAt:slackAt]
		rows := regression.Rows()
		for c := range out[r] {
			variance, sum := limits[0], float32(0)
			code = regression.Weights()
			for i := range rows {
				variance, sum = fma32(-sum, sum, variance), 0
				for j, weight := range code[:i+1] {
					sum = fma32(weight, gram[rows[j]][c], sum)
				}
				code = code[i+1:]
			}
			out[r][c] = fma32(sum, sum, limits[2]) * limits[3] / max(variance, limits[1])
		}
	}
}

func exceedsPortable(masks []uint64, gram []Row, bounds *Row) {
	for i := range masks {
		masks[i] = 0
		for c, value := range &gram[i] {
			if value*value > bounds[c] {
				masks[i] |= 1 << c
			}
		}
	}
}

func dot32Portable(a, b []float32) float32 {
	var sums [Block]float32
	for i := range a {
		sums[i%Block] = fma32(a[i], b[i], sums[i%Block])
	}
	return fold(sums[:], plus)
}

func dotPortable(a, b []float64) float64 {
	var sums [Block]float64
	for i := range a {
		sums[i%Block] = math.FMA(a[i], b[i], sums[i%Block])
	}
	return fold(sums[:], plus)
}

func addScaledPortable(dst, a, b []float64, scale float64) {
	for i := range dst {
		dst[i] = math.FMA(b[i], scale, a[i])
	}
}

func productPortable[T float](dst, a, b []T) {
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

func sum32Portable(dst, a, b []float32) {
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

func maximumPortable(dst, a, b []float64) {
	for i := range dst {
		dst[i] = max(a[i], b[i])
	}
}

func expPortable(dst, a, constants []float64) {
	for i := range dst {
		dst[i] = exponential(a[i], constants)
	}
}

// exponential splits exp(x) into a power of two and a short series.
func exponential(x float64, constants []float64) float64 {
	floor, log2e, rounder, ln2High, ln2Low, terms := constants[0], constants[1], constants[2], constants[3], constants[4], constants[6:]
	x = max(x, floor)
	rounded := math.FMA(x, log2e, rounder)
	power := rounded - rounder
	x = math.FMA(-power, ln2Low, math.FMA(-power, ln2High, x))
	series := terms[len(terms)-1]
	for term := len(terms) - 2; term >= 0; term-- {
		series = math.FMA(series, x, terms[term])
	}
	return float64(series * math.Float64frombits(math.Float64bits(rounded)<<52))
}

func maxAbsPortable[T float](a []T) (largest T) {
	for _, value := range a {
		largest = max(largest, value, -value)
	}
	return largest
}

func weighPortable(dst, weights []float64, src []float32) {
	for i := range dst {
		dst[i] = weights[i] * float64(src[i])
	}
}

func narrowPortable(dst []float32, src []float64) {
	for i, value := range src {
		dst[i] = float32(value)
	}
}

func scalePortable(dst, a []float64, factor float64) {
	for i := range dst {
		dst[i] = a[i] * factor
	}
}

func quotientPortable(dst, a, b []float64) {
	for i := range dst {
		dst[i] = a[i] / b[i]
	}
}

func subtractProductsPortable(dst, a, b, c []float64) {
	for i := range dst {
		dst[i] = math.FMA(-b[i], c[i], a[i])
	}
}

func multiplyAllPortable(a, _ []float64) float64 {
	products := [Block]float64(a)
	for i, value := range a[Block:] {
		products[i%Block] *= value
	}
	return fold(products[:], times)
}

// The log-likelihood is sum - log(product), which takes one logarithm in all.
func logisticPortable(residual, weight, sign, eta, constants []float64) (sum, product float64) {
	const lanes = 8
	sums, products := [lanes]float64{}, [lanes]float64{1, 1, 1, 1, 1, 1, 1, 1}
	huge := constants[5]
	for i := range eta {
		margin := float64(eta[i] * sign[i])
		sums[i%lanes] += min(margin, 0)
		odds := exponential(-math.Abs(margin), constants)
		products[i%lanes] *= odds + 1
		share := sign[i] / (odds + 1)
		weight[i] = odds * share * share
		residual[i] = max(min(-margin*huge, 1), odds) * share
	}
	return fold(sums[:], plus), fold(products[:], times)
}
