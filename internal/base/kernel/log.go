package kernel

import "math"

// logBits is how many leading bits of a number choose its entry of logarithms.
const logBits = 7

var logarithms = func() (table [1 << logBits]struct{ inverse, log float64 }) {
	for i := range table {
		middle := 1 + (float64(i)+0.5)/float64(len(table))
		table[i].inverse, table[i].log = 1/middle, math.Log(middle)
	}
	return table
}()

// Logs replaces positive values by their logarithms, several times faster than math.Log.
// The error is about 10⁻¹⁶ besides rounding, and does not shrink near 1. The list may have any length.
func Logs(values []float64) {
	const fraction, bias = 52, 1023
	for i, x := range values {
		word := math.Float64bits(x)
		near := &logarithms[word>>(fraction-logBits)%(1<<logBits)]
		r := math.Float64frombits(word&(1<<fraction-1)|bias<<fraction)*near.inverse - 1
		square := r * r
		values[i] = float64(int64(word>>fraction)-bias)*math.Ln2 + near.log + (r + square*(r*(1./3)-0.5+square*(r*0.2-0.25)))
	}
}

// expBits is the logarithm of the number of powers, which divide one doubling.
const expBits = 7

var powers = func() (table [1 << expBits]uint64) {
	for i := range table {
		table[i] = math.Float64bits(math.Exp2(float64(i) / float64(len(table))))
	}
	return table
}()

// ExpOf is Exp for one value, and two or three times faster than math.Exp. It gives 0 below -700.
func ExpOf(x float64) float64 {
	const steps, rounder = 1 << expBits, 0x1.8p52 // adding it leaves a whole number in the low bits
	if x < -700 {
		return 0
	}
	whole := x*(steps/math.Ln2) + rounder
	count, r := math.Float64bits(whole), x-(whole-rounder)*(math.Ln2/steps)
	square := r * r
	return math.Float64frombits(powers[count%steps]+count>>expBits<<52) * (1 + r + square*(0.5+r*(1./6)+square*(1./24)))
}
