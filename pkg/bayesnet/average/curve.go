package average

import (
	"math"
	"math/bits"
	"sync"
)

const (
	curveSteps = 128 // for each unit
	curveEnd   = 16
)

// curve interpolates a function that has died away by curveEnd, to about 1e-5.
// The tables need millions of its values.
type curve [curveEnd*curveSteps + 1]struct{ value, slope float32 }

func newCurve(f func(x float64) float64) func() *curve {
	return sync.OnceValue(func() *curve {
		c := new(curve)
		for i := range len(c) - 1 {
			value := f(float64(i) / curveSteps)
			c[i].value, c[i].slope = float32(value), float32(f(float64(i+1)/curveSteps)-value)
		}
		return c
	})
}

var (
	decayCurve    = newCurve(func(x float64) float64 { return math.Exp(-x) })
	softplusCurve = newCurve(func(x float64) float64 { return math.Log1p(math.Exp(-x)) })
)

// at takes an x that is not negative, but for rounding.
func (c *curve) at(x float32) float32 {
	x *= curveSteps
	i := int64(x)
	cell := &c[atMost(uint64(i), uint64(len(c)-1))]
	return cell.value + (x-float32(i))*cell.slope
}

// atMost is min without the branch that the compiler gives it in an index.
func atMost(i, most uint64) uint64 {
	excess, below := bits.Sub64(i, most, 0)
	return most + excess&-below
}
