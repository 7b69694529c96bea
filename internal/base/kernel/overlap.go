package kernel

const overlapLanes = 16

// Overlap holds sums over the places at which neither of two vectors is zero.
type Overlap struct{ Count, SquaresOfA, SumOfB, SquaresOfB float32 }

// Of sets the sums. A value under 10⁻¹⁹ counts only in part.
func (o *Overlap) Of(a, b []float32) { active.overlap(1, o, a, b[:checked(len(a))], 1e38) }

func overlapPortable(one float32, out *Overlap, a, b []float32, huge float32) {
	var sums [4][overlapLanes]float32
	for i := range a {
		squareA, squareB := float32(a[i]*a[i]), float32(b[i]*b[i])
		hasA, hasB := min(squareA*huge, one), min(squareB*huge, one)
		for s, factors := range [4][2]float32{{hasA, hasB}, {hasB, squareA}, {hasA, b[i]}, {hasA, squareB}} {
			sums[s][i%overlapLanes] = fma32(factors[0], factors[1], sums[s][i%overlapLanes])
		}
	}
	*out = Overlap{fold(sums[0][:], plus), fold(sums[1][:], plus), fold(sums[2][:], plus), fold(sums[3][:], plus)}
}
