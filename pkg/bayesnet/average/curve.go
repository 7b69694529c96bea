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

// logBits is how many leading bits of a number choose its entry of logarithms.
const logBits = 7

// logarithms gives them to about 1e-10, several times faster than math.Log.
type logarithms [1 << logBits]struct{ inverse, log float64 }

var logTable = sync.OnceValue(func() *logarithms {
	l := new(logarithms)
	for i := range l {
		middle := 1 + (float64(i)+0.5)/float64(len(l))
		l[i].inverse, l[i].log = 1/middle, math.Log(middle)
	}
	return l
})

// at takes a positive x.
func (l *logarithms) at(x float64) float64 {
	const fraction, bias = 52, 1023
	word := math.Float64bits(x)
	near := &l[word>>(fraction-logBits)%uint64(len(l))]
	r := math.Float64frombits(word&(1<<fraction-1)|bias<<fraction)*near.inverse - 1
	return float64(int64(word>>fraction)-bias)*math.Ln2 + near.log + r*(1+r*(r*(1./3)-0.5))
}
