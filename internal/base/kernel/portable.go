package kernel

import "math"

// portable is the specification of the assembly, and the fallback. Explicit
// conversions stop the compiler from fusing operations that the assembly
// rounds separately.
var portable = instructionSet{
	name: "portable", strip: PanelWidth,
	multiplyStrip: multiplyStripPortable, multiplyPairs: multiplyPairsPortable,
	partial: partialPortable, exceeds: exceedsPortable,
	dot32: dot32Portable, dot: dotPortable, addScaled: addScaledPortable, product: productPortable[float64],
	product32: productPortable[float32],
	maximum:   maximumPortable, exp: expPortable, maxAbs: maxAbsPortable, weigh: weighPortable,
	narrow: narrowPortable, scale: scalePortable, logistic: logisticPortable,
	quotient: quotientPortable, subtractProducts: subtractProductsPortable, multiplyAll: multiplyAllPortable,
	crossOne: crossOnePortable[float64], crossTwo: crossTwoPortable[float64],
	cross32One: crossOnePortable[float32], cross32Two: crossTwoPortable[float32],
	combine: combinePortable, advance: advancePortable, gramTile: gramTilePortable, quadraticForms: quadraticFormsPortable,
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

// multiplyPairsPortable takes each word as two 16-bit integers. Its sums stay
// 32-bit integers until finish is not 0, when they become floats times scale.
func multiplyPairsPortable(out, rows []float32, stride int, strip []float32, resume, finish int, scale float32) {
	for row := range RowGroup {
		var sums [PanelWidth]int32
		if resume != 0 {
			copy(sums[:], words(out[row*PanelWidth:]))
		}
		for k, factor := range words(rows[row*stride/4:][:len(strip)/PanelWidth]) {
			for c, value := range (*[PanelWidth]int32)(words(strip[k*PanelWidth:])) {
				sums[c] += int32(int16(factor))*int32(int16(value)) + (factor>>16)*(value>>16)
			}
		}
		copy(words(out[row*PanelWidth:]), sums[:])
		for c := 0; finish != 0 && c < PanelWidth; c++ {
			out[row*PanelWidth+c] = float32(sums[c]) * scale
		}
	}
}

func partialPortable(out *Row, gram []Row, rows []int32, weights []float32, limits *[4]float32) (mask uint64) {
	dots := make([]float32, len(rows))
	for c := range out {
		for i, row := range rows {
			dots[i] = gram[row][c]
		}
		if out[c], _ = partialOne(dots, weights, limits); out[c] > limits[3] {
			mask |= 1 << c
		}
	}
	return mask
}

// limits holds the starting variance, the least variance, the least squared
// covariance and the bound.
func partialOne(dots, weights []float32, limits *[4]float32) (share, left float32) {
	variance, sum := limits[0], float32(0)
	for i := range dots {
		variance, sum = fma32(-sum, sum, variance), 0
		for j, weight := range weights[:i+1] {
			sum = fma32(weight, dots[j], sum)
		}
		weights = weights[i+1:]
	}
	return fma32(sum, sum, limits[2]) / max(variance, limits[1]), variance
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

func maxAbsPortable(a []float64) (largest float64) {
	for _, value := range a {
		largest = max(largest, math.Abs(value))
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
