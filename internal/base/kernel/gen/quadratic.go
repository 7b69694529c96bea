package main

// Kernels over the products of two columns, for the information of a fit and its leverages.

// These match the constants of package kernel.
const gramLanes, tileRows, tileColumns, formsAtOnce = 8, 4, 6, 3

// byLength emits a body for each length that a slice may have, longest first. The
// bodies may use every register.
func byLength(w writer, slice string, lengths []int, body func(length int)) {
	const left register = 0
	w.argument(left, slice+"_len")
	for _, length := range lengths {
		w.while(left, length, func() {
			body(length)
			w.set(left, 1) // which the loop turns into none
		})
	}
}

// gramTile covers its tile in as many passes as the registers call for.
func gramTile(w writer) {
	passRows, passColumns := tileRows, tileColumns
	if w.lanes() < gramLanes {
		passRows, passColumns = tileRows/2, tileColumns/2
	}
	byLength(w, "rows", []int{4, 2, 1}, func(rows int) {
		byLength(w, "columns", []int{6, 4, 2}, func(columns int) {
			for row := 0; row < rows; row += passRows {
				for column := 0; column < columns; column += passColumns {
					gramPass(w, row, min(passRows, rows-row), column, min(passColumns, columns-column))
				}
			}
		})
	})
}

func gramPass(w writer, firstRow, rows, firstColumn, columns int) {
	const narrowAt, wideAt, count, list, pointer register = tileColumns, tileColumns + 1, tileColumns + 2, tileColumns + 3, tileColumns + 4
	const value, weighted vector = 0, 1
	parts, sums := gramLanes/w.lanes(), weighted+vector(rows)
	sum := func(row, column int) vector { return sums + vector((row*columns+column)*parts) }
	// There are too few registers to keep the rows' addresses.
	eachRow := func(slice string, at register, do func(row vector)) {
		w.argument(list, slice+"_base")
		for row := range rows {
			w.loadPointer(pointer, list, (firstRow+row)*sliceHeader)
			w.addRegister(pointer, at)
			do(weighted + vector(row))
		}
	}

	w.argument(narrowAt, "offset")
	w.move(wideAt, narrowAt)
	w.addRegister(wideAt, narrowAt)
	w.argument(list, "columns_base")
	for column := range columns {
		w.loadPointer(register(column), list, (firstColumn+column)*sliceHeader)
		w.addRegister(register(column), narrowAt)
	}
	accumulators(w, sums, rows*columns*gramLanes)
	w.argument(count, "samples")
	w.repeat(count, gramLanes, func() {
		for part := range parts {
			offset := part * w.vectorBytes()
			eachRow("rows", narrowAt, func(row vector) { loadColumn(w, row, pointer, offset) })
			eachRow("weights", wideAt, func(row vector) {
				w.load(value, pointer, offset)
				w.apply(multiply, row, row, value)
			})
			for column := range columns {
				loadColumn(w, value, register(column), offset)
				for row := range rows {
					w.apply(addProduct, sum(row, column)+vector(part), weighted+vector(row), value)
				}
			}
		}
		for column := range register(columns) {
			w.addConstant(column, gramLanes*4)
		}
		w.addConstant(narrowAt, gramLanes*4)
		w.addConstant(wideAt, gramLanes*8)
	})
	w.argument(pointer, "out_base")
	for row := range rows {
		for column := range columns {
			total := sum(row, column)
			if parts == 1 { // AVX-512 F can fold only its lower registers
				w.apply(maximum, weighted, total, total)
				total = weighted
			}
			w.fold(add, total, vector(parts), value)
			w.storeFirst(pointer, ((firstRow+row)*tileColumns+firstColumn+column)*8, total)
		}
	}
}

// quadraticForms first widens each block of the columns into the scratch, if there is any.
func quadraticForms(w writer) {
	const scratch register = 0
	direct, end := w.newLabel(), w.newLabel()
	w.argument(scratch, "scratch_len")
	w.jumpIfZero(scratch, direct)
	quadraticPasses(w, true)
	w.set(scratch, 0)
	w.jumpIfZero(scratch, end)
	w.place(direct)
	quadraticPasses(w, false)
	w.place(end)
}

func quadraticPasses(w writer, widen bool) {
	const narrowAt, wideAt, samples, coefficient, stride, rowsLeft, terms, termsLeft, list, pointer, widened register = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
	byLength(w, "dst", []int{formsAtOnce, 1}, func(forms int) {
		width := 4 // vectors of samples
		if (2*forms+1)*width >= w.vectorCount() {
			width = 2
		}
		const factor, values vector = 0, 1
		rows, totals := values+vector(width), values+vector((1+forms)*width)
		each := func(do func(v vector, offset int)) {
			for v := range width {
				do(vector(v), v*w.vectorBytes())
			}
		}
		// next loads the values of the next column.
		next := func(fromScratch bool) {
			if fromScratch {
				each(func(v vector, offset int) { w.load(values+v, widened, offset) })
				w.addConstant(widened, width*w.vectorBytes())
				return
			}
			w.loadPointer(pointer, list, 0)
			w.addRegister(pointer, narrowAt)
			each(func(v vector, offset int) { loadColumn(w, values+v, pointer, offset) })
			w.addConstant(list, sliceHeader)
		}
		w.set(narrowAt, 0)
		w.set(wideAt, 0)
		w.argument(stride, "stride")
		w.argument(samples, "samples")
		w.repeat(samples, width*w.lanes(), func() {
			if widen {
				w.argument(list, "columns_base")
				w.argument(rowsLeft, "columns_len")
				w.argument(widened, "scratch_base")
				w.repeat(rowsLeft, 1, func() {
					next(false)
					each(func(v vector, offset int) { w.store(widened, offset, values+v) })
					w.addConstant(widened, width*w.vectorBytes())
				})
			}
			accumulators(w, totals, forms*width*w.lanes())
			w.argument(coefficient, "coefficients_base")
			w.argument(rowsLeft, "columns_len")
			w.set(terms, 0)
			w.repeat(rowsLeft, 1, func() {
				accumulators(w, rows, forms*width*w.lanes())
				w.argument(widened, "scratch_base")
				w.argument(list, "columns_base")
				w.addConstant(terms, 1)
				w.move(termsLeft, terms)
				w.repeat(termsLeft, 1, func() {
					next(widen)
					for form := range forms {
						w.broadcast(factor, coefficient, form*8)
						each(func(v vector, _ int) { w.apply(addProduct, rows+vector(form*width)+v, factor, values+v) })
					}
					w.addRegister(coefficient, stride)
				})
				for v := range vector(forms * width) { // the last values are the row's own column
					w.apply(addProduct, totals+v, rows+v, values+v%vector(width))
				}
			})
			w.argument(list, "dst_base")
			for form := range forms {
				w.loadPointer(pointer, list, form*sliceHeader)
				w.addRegister(pointer, wideAt)
				each(func(v vector, offset int) { w.store(pointer, offset, totals+vector(form*width)+v) })
			}
			w.addConstant(narrowAt, width*w.lanes()*4)
			w.addConstant(wideAt, width*w.vectorBytes())
		})
	})
}
