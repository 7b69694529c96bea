package main

// These match the constants of package kernel, whose tests would fail otherwise.
const (
	panelWidth       = 64
	panelShift       = 8 // log2 of a panel row's bytes
	rowGroup         = 6
	block            = 32
	runWords         = 8
	logisticLanes    = 8
	expTerms         = 13
	limitsAt, rowsAt = 2, 7
)

type kernel struct {
	name, signature string
	elementSize     int
	body            func(writer)
}

// The meaning of each kernel is its twin in portable.go.
var kernels = []kernel{
	{"multiplyStrip", "(out, rows []float32, stride int, strip []float32, resume int)", 4, multiplyStrip},
	{"partial", "(out, gram []Row, code []float32)", 4, partial},
	{"rotate", "(a, b, cosines, sines []float32)", 4, rotate},
	{"maxAbs32", "(a []float32) (largest float32)", 4, maxAbs},
	{"exceeds", "(masks []uint64, gram []Row, bounds *Row)", 4, exceeds},
	{"dot32", "(a, b []float32) (sum float32)", 4, dot},
	{"dot", "(a, b []float64) (sum float64)", 8, dot},
	{"addScaled", "(dst, a, b []float64, scale float64)", 8, addScaled},
	{"scale", "(dst, a []float64, factor float64)", 8, scaled},
	{"product", "(dst, a, b []float64)", 8, elementwise(multiply)},
	{"product32", "(dst, a, b []float32)", 4, elementwise(multiply)},
	{"sum32", "(dst, a, b []float32)", 4, elementwise(add)},
	{"quotient", "(dst, a, b []float64)", 8, elementwise(divide)},
	{"subtractProducts", "(dst, a, b, c []float64)", 8, subtractProducts},
	{"multiplyAll", "(a, constants []float64) (product float64)", 8, multiplyAll},
	{"maximum", "(dst, a, b []float64)", 8, elementwise(maximum)},
	{"exp", "(dst, a, constants []float64)", 8, exp},
	{"maxAbs", "(a []float64) (largest float64)", 8, maxAbs},
	{"weigh", "(dst, weights []float64, src []float32)", 8, weigh},
	{"narrow", "(dst []float32, src []float64)", 8, narrow},
	{"crossOne", "(out, a []float64, columns [][]float32, offset int)", 8, cross(block/2, "a")},
	{"crossTwo", "(out, a, b []float64, columns [][]float32, offset int)", 8, cross(block/4, "a", "b")},
	{"cross32One", "(out, a []float32, columns [][]float32, offset int)", 4, cross(block, "a")},
	{"cross32Two", "(out, a, b []float32, columns [][]float32, offset int)", 4, cross(block/2, "a", "b")},
	{"combine", "(dst, coefficients []float64, columns [][]float64, offset int)", 8, combine},
	{"advance", "(dst, start, coefficients []float64, columns [][]float32, offset int) (largest float64)", 8, advance},
	{"overlap", "(one float32, out *Overlap, a, b []float32, huge float32)", 4, overlap},
	{"gramTile", "(out []float64, weights [][]float64, rows, columns [][]float32, offset, samples int)", 8, gramTile},
	{"quadraticForms", "(dst [][]float64, coefficients, scratch []float64, stride int, columns [][]float32, samples int)", 8, quadraticForms},
	{"logistic", "(residual, weight, sign, eta, constants []float64) (sum, product float64)", 8, logistic},
}

// stripVectors is the width of the multiply's block of accumulators: the most
// that leaves registers for a row of the strip, a broadcast and a product.
func stripVectors(m machine) int {
	if m.vectorCount() >= rowGroup*4+4+2 {
		return 4
	}
	return 2
}

func multiplyStrip(w writer) {
	strip(w, stripSteps{unroll: 4, accumulate: func(sum, a, b, _ vector) { w.apply(addProduct, sum, a, b) }})
}

// multiplyBytes is for x86 alone. NEON's like instruction is not on every processor.
func multiplyBytes(fused bool) kernel {
	return kernel{"multiplyBytes", "(out, rows []float32, stride int, strip, starts []float32, resume, finish int)", 4, func(w writer) {
		m := w.machine.(*x86)
		if fused {
			strip(w, stripSteps{unroll: 4, accumulate: m.addFourProducts, convert: m.addAndConvert})
		} else {
			strip(w, stripSteps{unroll: runWords, accumulate: m.addTwoProducts, widen: m.widenOnto, convert: m.convert})
		}
	}}
}

// stripSteps is the arithmetic of one kind of multiply.
type stripSteps struct {
	unroll     int
	accumulate func(sum, a, b, scratch vector)
	// With widen, each unrolled run begins at its starts, and is then added to the sums in memory.
	widen func(sum vector, base register, offset int)
	// convert turns finished sums of integers into floats.
	convert func(sum, offset vector)
}

// strip multiplies a group of rows by a strip of a panel.
func strip(w writer, steps stripSteps) {
	const out, strip, count, ahead, stride register = rowGroup, rowGroup + 1, rowGroup + 2, rowGroup + 3, rowGroup + 4
	const starts = stride
	width, unroll := stripVectors(w), steps.unroll
	stripRow, factor := vector(rowGroup*width), vector(rowGroup*width+width)
	eachSum := func(do func(sum vector, offset int)) {
		for i := range rowGroup * width {
			do(vector(i), i/width*panelWidth*4+i%width*w.vectorBytes())
		}
	}
	storeSums := func() { eachSum(func(sum vector, offset int) { w.store(out, offset, sum) }) }

	w.argument(out, "out_base")
	w.argument(count, "resume")
	eachSum(func(sum vector, _ int) { w.zero(sum) })
	w.unlessZero(count, func() { eachSum(func(sum vector, offset int) { w.load(sum, out, offset) }) })

	w.argument(ahead, "rows_base")
	w.argument(stride, "stride")
	for row := range register(rowGroup) {
		w.move(row, ahead)
		w.addRegister(ahead, stride)
	}
	w.argument(strip, "strip_base")
	w.argument(count, "strip_len")
	if steps.widen != nil {
		w.argument(starts, "starts_base")
	}
	w.repeat(count, unroll*width*w.lanes(), func() {
		if steps.widen != nil {
			storeSums()
			eachSum(func(sum vector, _ int) { w.load(sum, starts, int(sum)%width*w.vectorBytes()) })
			w.addConstant(starts, width*w.vectorBytes())
		}
		// The next group of rows follows this one in memory.
		for offset := 0; offset < rowGroup*unroll*4; offset += 64 {
			w.prefetch(ahead, offset)
		}
		for k := range unroll {
			for v := range width {
				w.load(stripRow+vector(v), strip, (k*width+v)*w.vectorBytes())
			}
			for row := range rowGroup {
				w.broadcast(factor, register(row), k*4)
				for v := range width {
					steps.accumulate(vector(row*width+v), factor, stripRow+vector(v), factor+1)
				}
			}
		}
		if steps.widen != nil {
			eachSum(func(sum vector, offset int) { steps.widen(sum, out, offset) })
		}
		for row := range register(rowGroup) {
			w.addConstant(row, unroll*4)
		}
		w.addConstant(ahead, rowGroup*unroll*4)
		w.addConstant(strip, unroll*width*w.vectorBytes())
	})
	if steps.convert != nil {
		w.argument(count, "finish")
		w.unlessZero(count, func() { // every pointer has reached its trailer
			for v := range width {
				w.load(stripRow, strip, v*w.vectorBytes())
				w.load(stripRow+1, strip, (width+v)*w.vectorBytes())
				for row := range rowGroup {
					sum := vector(row*width + v)
					steps.convert(sum, stripRow)
					w.broadcast(factor, register(row), 4)
					w.apply(multiply, sum, sum, stripRow+1)
					w.apply(multiply, sum, sum, factor)
				}
			}
		})
	}
	storeSums()
}

func rotate(w writer) {
	const a, b, cosine, sine, x, y vector = 0, 1, 2, 3, 4, 5
	w.sweep(block/2, []string{"a", "b", "cosines", "sines"}, func(_ vector, offset int) {
		for v := range sine + 1 {
			w.load(v, register(v), offset)
		}
		w.apply(multiply, x, cosine, a)
		w.apply(multiply, y, cosine, b)
		w.apply(multiply, a, sine, a)
		w.apply(multiply, b, sine, b)
		w.apply(add, x, x, b)
		w.apply(subtract, y, y, a)
		w.store(0, offset, x)
		w.store(1, offset, y)
	})
}

func partial(w writer) {
	const gram, index, weight, left, terms, count, row, out, code, regressions register = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
	const width = 4
	const sums, variances, value, factor vector = 0, width, 2 * width, 2*width + 1
	limit := func(dst vector, place int) { w.broadcast(dst, code, (limitsAt+place)*4) }

	pass := func(first int) {
		each := func(do func(v vector, offset int)) {
			for v := range width {
				do(vector(v), first*4+v*w.vectorBytes())
			}
		}
		each(func(v vector, _ int) {
			limit(variances+v, 0)
			w.zero(sums + v)
		})
		w.loadPointer(left, code, 0)
		w.move(weight, left)
		w.addRegister(weight, weight)
		w.addRegister(weight, weight)
		w.addRegister(weight, code)
		w.addConstant(weight, rowsAt*4)
		w.set(terms, 0)
		w.repeat(left, 1, func() {
			each(func(v vector, _ int) {
				w.apply(subtractProduct, variances+v, sums+v, sums+v)
				w.zero(sums + v)
			})
			w.addConstant(terms, 1)
			w.move(count, terms)
			w.move(index, code)
			w.addConstant(index, rowsAt*4)
			w.repeat(count, 1, func() {
				w.loadIndex(row, index)
				w.addRegister(row, gram)
				w.broadcast(factor, weight, 0)
				each(func(v vector, offset int) {
					w.load(value, row, offset)
					w.apply(addProduct, sums+v, factor, value)
				})
				w.addConstant(index, 4)
				w.addConstant(weight, 4)
			})
		})
		each(func(v vector, offset int) {
			limit(factor, 1)
			w.apply(maximum, variances+v, variances+v, factor)
			limit(value, 2)
			w.apply(addProduct, value, sums+v, sums+v)
			limit(factor, 3)
			w.apply(multiply, value, value, factor)
			w.apply(divide, value, value, variances+v)
			w.store(out, offset, value)
		})
	}

	w.argument(gram, "gram_base")
	w.argument(out, "out_base")
	w.argument(code, "code_base")
	w.argument(regressions, "out_len")
	w.repeat(regressions, 1, func() {
		for first := 0; first < panelWidth; first += width * w.lanes() {
			pass(first)
		}
		w.move(code, weight)
		w.addConstant(out, panelWidth*4)
	})
}

func exceeds(w writer) {
	const masks, gram, bounds, count, mask register = 0, 1, 2, 3, 4
	const value, bound vector = 0, 1
	w.argument(masks, "masks_base")
	w.argument(gram, "gram_base")
	w.argument(bounds, "bounds")
	w.argument(count, "masks_len")
	w.repeat(count, 1, func() {
		w.set(mask, 0)
		for first := 0; first < panelWidth; first += w.lanes() {
			w.load(value, gram, first*4)
			w.load(bound, bounds, first*4)
			w.apply(multiply, value, value, value)
			w.markGreater(mask, value, bound, first)
		}
		w.store64(masks, mask)
		w.addConstant(masks, 8)
		w.addConstant(gram, panelWidth*4)
	})
}

// accumulators zeroes the vectors that hold so many lanes, from first on, and
// returns their number.
func accumulators(w writer, first vector, lanes int) vector {
	count := vector(lanes / w.lanes())
	for v := range count {
		w.zero(first + v)
	}
	return count
}

func dot(w writer) {
	const a, b, sums vector = 0, 1, 2
	count := accumulators(w, sums, block)
	w.sweep(block, []string{"a", "b"}, func(v vector, offset int) {
		w.load(a, 0, offset)
		w.load(b, 1, offset)
		w.apply(addProduct, sums+v, a, b)
	})
	w.fold(add, sums, count, a)
	w.floatResult("sum", sums)
}

func addScaled(w writer) {
	const a, b, scale vector = 0, 1, 2
	w.floatArgument(scale, "scale")
	w.sweep(block, []string{"dst", "a", "b"}, func(_ vector, offset int) {
		w.load(a, 1, offset)
		w.load(b, 2, offset)
		w.apply(addProduct, a, b, scale)
		w.store(0, offset, a)
	})
}

func scaled(w writer) {
	const a, factor vector = 0, 1
	w.floatArgument(factor, "factor")
	w.sweep(block, []string{"dst", "a"}, func(_ vector, offset int) {
		w.load(a, 1, offset)
		w.apply(multiply, a, a, factor)
		w.store(0, offset, a)
	})
}

func elementwise(op operation) func(writer) {
	return func(w writer) {
		const a, b vector = 0, 1
		w.sweep(block, []string{"dst", "a", "b"}, func(_ vector, offset int) {
			w.load(a, 1, offset)
			w.load(b, 2, offset)
			w.apply(op, a, a, b)
			w.store(0, offset, a)
		})
	}
}

func maxAbs(w writer) {
	const a, negated, zero, largest vector = 0, 1, 2, 3
	w.zero(zero)
	count := accumulators(w, largest, block)
	w.sweep(block, []string{"a"}, func(v vector, offset int) {
		w.load(a, 0, offset)
		w.apply(subtract, negated, zero, a)
		w.apply(maximum, a, a, negated)
		w.apply(maximum, largest+v, largest+v, a)
	})
	w.fold(maximum, largest, count, a)
	w.floatResult("largest", largest)
}

func subtractProducts(w writer) {
	const a, b, c vector = 0, 1, 2
	w.sweep(block, []string{"dst", "a", "b", "c"}, func(_ vector, offset int) {
		w.load(a, 1, offset)
		w.load(b, 2, offset)
		w.load(c, 3, offset)
		w.apply(subtractProduct, a, b, c)
		w.store(0, offset, a)
	})
}

func multiplyAll(w writer) {
	const constants register = 2
	const a, products vector = 0, 1
	count := vector(block / w.lanes())
	w.argument(constants, "constants_base")
	for v := range count {
		w.broadcast(products+v, constants, terms*8)
	}
	w.sweep(block, []string{"a"}, func(v vector, offset int) {
		w.load(a, 0, offset)
		w.apply(multiply, products+v, products+v, a)
	})
	w.fold(multiply, products, count, a)
	w.floatResult("product", products)
}

func narrow(w writer) {
	const dst register = 2
	const value vector = 0
	w.argument(dst, "dst_base")
	w.sweep(block, []string{"src"}, func(v vector, offset int) {
		w.load(value, 0, offset)
		w.storeNarrowed(dst, offset/2, value)
		if int(v+1)*w.lanes() == block {
			w.addConstant(dst, block*4)
		}
	})
}

func weigh(w writer) {
	const src register = 3
	const value, weight vector = 0, 1
	w.argument(src, "src_base")
	w.sweep(block, []string{"dst", "weights"}, func(v vector, offset int) {
		w.loadWidened(value, src, offset/2)
		w.load(weight, 1, offset)
		w.apply(multiply, value, value, weight)
		w.store(0, offset, value)
		if int(v+1)*w.lanes() == block {
			w.addConstant(src, block*4)
		}
	})
}
