package main

// overlapLanes matches the constant of package kernel.
const overlapLanes = 16

func overlap(w writer) {
	const out register = 3
	const a, b, hasA, hasB, square, one, huge, sums vector = 0, 1, 2, 3, 4, 5, 6, 7
	parts := vector(overlapLanes / w.lanes())
	accumulators(w, sums, 4*overlapLanes)
	w.floatArgument(one, "one")
	w.floatArgument(huge, "huge")
	w.sweep(block, []string{"a", "b"}, func(v vector, offset int) {
		sum := func(i vector) vector { return sums + i*parts + v%parts }
		indicate := func(has, square vector) {
			w.apply(multiply, has, square, huge)
			w.apply(minimum, has, has, one)
		}
		w.load(a, 0, offset)
		w.load(b, 1, offset)
		w.apply(multiply, a, a, a)
		indicate(hasA, a)
		w.apply(multiply, square, b, b)
		indicate(hasB, square)
		w.apply(addProduct, sum(0), hasA, hasB)
		w.apply(addProduct, sum(1), hasB, a)
		w.apply(addProduct, sum(2), hasA, b)
		w.apply(addProduct, sum(3), hasA, square)
	})
	w.argument(out, "out")
	for i := range vector(4) {
		w.fold(add, sums+i*parts, parts, a)
		w.storeFirst(out, 4*int(i), sums+i*parts)
	}
}
