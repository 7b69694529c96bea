package kernel

// The functions of this file take a list of columns, and use the part of each
// that starts at the element from and is as long as the other vectors.

func checkColumns[T float](columns [][]T, from, n int) {
	end := from + checked(n)
	for _, column := range columns {
		_ = column[from:end:len(column)]
	}
}

// Cross sets out[c] to the dot product of a with column c.
func Cross(out, a []float64, columns [][]float32, from int) {
	checkColumns(columns, from, len(a))
	active.crossOne(out[:len(columns)], a, columns, 4*from)
}

// CrossTwo sets out[2c] and out[2c+1] to the dot products of a and b with
// column c. Its last digits differ from those of Cross.
func CrossTwo(out, a, b []float64, columns [][]float32, from int) {
	checkColumns(columns, from, len(a))
	active.crossTwo(out[:2*len(columns)], a, b[:len(a)], columns, 4*from)
}

// Cross32 is Cross in float32, and gives the bits of Dot32.
func Cross32(out, a []float32, columns [][]float32) {
	checkColumns(columns, 0, len(a))
	active.cross32One(out[:len(columns)], a, columns, 0)
}

// Cross32Two is CrossTwo in float32.
func Cross32Two(out, a, b []float32, columns [][]float32, from int) {
	checkColumns(columns, from, len(a))
	active.cross32Two(out[:2*len(columns)], a, b[:len(a)], columns, 4*from)
}

// Combine sets dst to the sum of the columns times their coefficients.
func Combine(dst, coefficients []float64, columns [][]float64, from int) {
	checkColumns(columns, from, len(dst))
	active.combine(dst, coefficients[:len(columns)], columns, 8*from)
}

// Advance sets dst to start plus the sum of the columns times their
// coefficients, and returns the largest magnitude in that sum. dst may be start.
func Advance(dst, start, coefficients []float64, columns [][]float32) float64 {
	checkColumns(columns, 0, len(dst))
	return active.advance(dst, start[:len(dst)], coefficients[:len(columns)], columns, 0)
}
