package average

import (
	"math"
	"sync"
)

const (
	curveSteps = 128 // for each unit
	curveEnd   = 16
)

// curve interpolates a function that has died away by curveEnd, to about 1e-5.
// The chains need tens of millions of its values.
type curve [curveEnd*curveSteps + 1]float32

func newCurve(f func(x float64) float64) func() *curve {
	return sync.OnceValue(func() *curve {
		c := new(curve)
		for i := range c {
			c[i] = float32(f(float64(i) / curveSteps))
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
	if !(x < curveEnd) {
		return 0
	}
	x *= curveSteps
	i := uint(int(x)) % (curveEnd * curveSteps)
	return c[i] + (x-float32(i))*(c[i+1]-c[i])
}
