// Package tails computes upper-tail probabilities as logarithms, which stay
// accurate where the probabilities themselves underflow.
package tails

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// smallest is the probability below which library functions are not trusted.
const smallest = 1e-250

// MinZ is the score of a p-value of 1, at which discrete tests pile up.
const MinZ = -6

// Normal returns log P(Z > z) for a standard normal Z.
func Normal(z float64) float64 {
	switch {
	case z < 0:
		return math.Log1p(-math.Erfc(-z/math.Sqrt2) / 2)
	case z < 30:
		return math.Log(math.Erfc(z/math.Sqrt2) / 2)
	}
	// Laplace's continued fraction for the Mills ratio.
	fraction := z
	for k := 8.0; k > 0; k-- {
		fraction = z + k/fraction
	}
	return -z*z/2 - math.Log(fraction*math.Sqrt2*math.SqrtPi)
}

// Z returns the score Φ⁻¹(1 - p) of a log p-value, and at least MinZ.
func Z(logP float64) float64 {
	if logP > -500 {
		return max(-mathext.NormalQuantile(min(math.Exp(logP), 1)), MinZ)
	}
	z := math.Sqrt(-2 * logP)
	if math.IsInf(z, 1) {
		return z
	}
	for range 4 {
		z += (Normal(z) - logP) / (z + 1/z)
	}
	return z
}

// ChiSquared returns log P(X > x) for X chi-squared on df degrees of freedom.
func ChiSquared(x float64, df int) float64 {
	switch {
	case x <= 0:
		return 0
	case df == 1:
		return min(math.Ln2+Normal(math.Sqrt(x)), 0)
	default:
		return Gamma(x/2, float64(df)/2)
	}
}

// Gamma returns log P(X > x) for X gamma-distributed with unit scale.
func Gamma(x, shape float64) float64 {
	if math.IsInf(x, 1) {
		return -x
	}
	if p := mathext.GammaIncRegComp(shape, x); p > smallest {
		return math.Log(p)
	}
	// This far out x is well above the shape, and the asymptotic series converges.
	sum, term := 1.0, 1.0
	for k := 1.0; math.Abs(term) > 1e-17; k++ {
		term *= (shape - k) / x
		sum += term
	}
	return (shape-1)*math.Log(x) - x - logGamma(shape) + math.Log(sum)
}

// F returns the log p-value of the F test in which df more columns shrink the
// residual sum of squares to this share, leaving residualDF degrees of freedom.
func F(share float64, df, residualDF int) float64 {
	if share >= 1 {
		return 0
	}
	a, b := float64(residualDF)/2, float64(df)/2
	if df == 1 && residualDF >= 30 && share >= 0.5 {
		if p := student(-math.Log(share), a-0.25); p > smallest {
			return min(math.Log(p), 0)
		}
	}
	if p := mathext.RegIncBeta(a, b, share); p > smallest {
		return math.Log(p)
	}
	// The hypergeometric series of the incomplete beta function.
	sum, term := 1.0, 1.0
	for k := 0.0; term > 1e-17*sum; k++ {
		term *= share * (a + b + k) / (a + 1 + k)
		sum += term
	}
	return a*math.Log(share) + b*math.Log1p(-share) - mathext.Lbeta(a, b) + math.Log(sum/a)
}

// student is F's probability for one column, by the expansion of DiDonato and Morris (1992),
// which takes a tenth of the library's time. That is the share from t up of the integral of
// exp(-rate t)/√sinh(t/2), and each term of the latter's series gives an incomplete gamma function.
func student(t, rate float64) float64 {
	u, inverse := rate*t, 1/rate
	tail, whole, edge := math.Erfc(math.Sqrt(u)), 1.0, math.Sqrt(u/math.Pi)*math.Exp(-u)
	above, all, shape := tail, whole, 0.5
	// The coefficients of t², t⁴ and so on in √((t/2)/sinh(t/2)).
	for _, c := range [...]float64{-1. / 48, 1. / 2560, -61. / 7741440, 1261. / 7431782400, -79. / 20761804800, 8.7483775963154e-11} {
		for range 2 {
			tail, whole = (shape*tail+edge)*inverse, shape*whole*inverse
			edge, shape = edge*t, shape+1
		}
		above, all = above+c*tail, all+c*whole
	}
	return above / all
}

func logGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}
