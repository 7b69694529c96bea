package main

// Kernels over a list of columns, which they read from an offset in bytes.

// sliceHeader is the size of one entry of such a list.
const sliceHeader = 24

// loadColumn loads a vector of a float32 column as the kernel's elements.
// offset is that of the same elements in a vector of the kernel's own type.
func loadColumn(w writer, dst vector, column register, offset int) {
	if w.f.elementSize == 4 {
		w.load(dst, column, offset)
	} else {
		w.loadWidened(dst, column, offset/2)
	}
}

// cross multiplies one or two vectors by each column, in so many lanes for each
// product: enough that together they hide the latency of the additions.
func cross(lanes int, vectors ...string) func(writer) {
	return func(w writer) {
		const out, list, left, count, firstVector, firstColumn register = 0, 1, 2, 3, 4, 6
		const value, factors, sums vector = 0, 1, 3
		rows, parts := len(vectors), lanes/w.lanes()
		sum := func(column, row int) vector { return sums + vector((column*rows+row)*parts) }

		w.argument(out, "out_base")
		w.argument(list, "columns_base")
		w.argument(left, "columns_len")
		for group := 4; group > 0; group /= 2 {
			if int(sum(group, 0)) > w.vectorCount() {
				continue
			}
			w.while(left, group, func() {
				w.argument(count, "offset")
				for c := range group {
					w.loadPointer(firstColumn+register(c), list, c*sliceHeader)
					w.addRegister(firstColumn+register(c), count)
				}
				for row, name := range vectors {
					w.argument(firstVector+register(row), name+"_base")
				}
				accumulators(w, sums, group*rows*lanes)
				w.argument(count, vectors[0]+"_len")
				w.repeat(count, block, func() {
					for v := range block / w.lanes() {
						for row := range rows {
							w.load(factors+vector(row), firstVector+register(row), v*w.vectorBytes())
						}
						for c := range group {
							loadColumn(w, value, firstColumn+register(c), v*w.vectorBytes())
							for row := range rows {
								w.apply(addProduct, sum(c, row)+vector(v%parts), factors+vector(row), value)
							}
						}
					}
					for row := range rows {
						w.addConstant(firstVector+register(row), block*w.f.elementSize)
					}
					for c := range group {
						w.addConstant(firstColumn+register(c), block*4)
					}
				})
				for i := range group * rows {
					w.fold(add, sum(0, i), vector(parts), value)
					w.storeFirst(out, i*w.f.elementSize, sum(0, i))
				}
				w.addConstant(out, group*rows*w.f.elementSize)
				w.addConstant(list, group*sliceHeader)
			})
		}
	}
}

// combination sets sums to a block of the columns times their coefficients. at
// holds the block's offset in each column, and moves on to the next block.
func combination(w writer, sums vector, at register, columnSize int) {
	const list, coefficient, left, column register = 7, 8, 9, 10
	const value, factor vector = 0, 1
	count := accumulators(w, sums, block)
	w.argument(list, "columns_base")
	w.argument(coefficient, "coefficients_base")
	w.argument(left, "columns_len")
	w.while(left, 1, func() {
		w.loadPointer(column, list, 0)
		w.addRegister(column, at)
		w.broadcast(factor, coefficient, 0)
		for v := range count {
			if offset := int(v) * w.vectorBytes(); columnSize == 4 {
				loadColumn(w, value, column, offset)
			} else {
				w.load(value, column, offset)
			}
			w.apply(addProduct, sums+v, factor, value)
		}
		w.addConstant(list, sliceHeader)
		w.addConstant(coefficient, 8)
	})
	w.addConstant(at, block*columnSize)
}

// combining sweeps the slices, and calls use with each vector of the combination.
func combining(w writer, slices []string, columnSize int, use func(sum vector, offset int)) {
	const at, sums = 6, 5
	w.argument(at, "offset")
	w.sweep(block, slices, func(v vector, offset int) {
		if v == 0 {
			combination(w, sums, at, columnSize)
		}
		use(sums+v, offset)
	})
}

func combine(w writer) {
	combining(w, []string{"dst"}, 8, func(sum vector, offset int) { w.store(0, offset, sum) })
}

func advance(w writer) {
	const value, zero, largest vector = 0, 2, 3
	w.zero(zero)
	w.zero(largest)
	combining(w, []string{"dst", "start"}, 4, func(sum vector, offset int) {
		w.load(value, 1, offset)
		w.apply(add, value, value, sum)
		w.store(0, offset, value)
		w.apply(subtract, value, zero, sum)
		w.apply(maximum, value, value, sum)
		w.apply(maximum, largest, largest, value)
	})
	w.fold(maximum, largest, 1, value)
	w.floatResult("largest", largest)
}
