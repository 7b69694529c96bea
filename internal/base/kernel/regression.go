package kernel

import "math"

// floatError is allowed for the rounding of a dot product of unit vectors in float32.
const floatError = 1e-4

// The least variance and the least squared covariance, which make a spanned vector's share huge.
const leastVariance, leastSquare = 1e-20, 1e-12

// A regression's code is its number of rows in two words, the limits of Apply, what float32
// can hide of a variance, its rows and its weights.
const limitsAt, slackAt, rowsAt = 2, 6, 7

// Regression turns a vector's dot products with some given vectors and a response
// into its share: its squared partial correlation with that response.
//
// Rounding could hide a vector that the given ones nearly span, so a share errs
// upward, and is huge for one that they do span.
type Regression struct{ code []float32 }

// NewRegression takes what Rows and Weights return, and the length of the vectors.
// Apply's bounds on its shares are given in multiples of unit, which must be positive,
// and are tightest near the share typical.
func NewRegression(rows []int32, weights []float32, n int, unit, typical float64) Regression {
	k := len(rows)
	given, last := weights[:k*(k-1)/2], weights[k*(k-1)/2:][:k]
	slack := 2 * floatError * math.Sqrt(sumOfSquares(given))
	// A coarse product errs by the rounding of both its vectors, and weights magnify only one.
	noise := func(weights []float32) float64 { return CoarseError(n) * math.Sqrt((sumOfSquares(weights)+1)/2) }

	// The kernel knows only squares. For any root t, 2|x| is at most x²/t + t.
	covariance := noise(last)
	root := max(math.Sqrt(typical)-covariance, covariance)
	gain, hidden, stretch := 1+covariance/root, 0.0, 1.0
	if k > 1 {
		explained := noise(given)
		usual := math.Sqrt(explained*explained + float64(k-1)/float64(n))
		hidden, stretch = explained*(2*explained+explained*explained/usual+usual), 1+explained/usual
	}
	code := make([]float32, rowsAt+k, rowsAt+k+k*(k+1)/2)
	words(code)[0] = int32(k)
	copy(code[limitsAt:], []float32{float32((1 - slack - hidden) / stretch), leastVariance, float32(covariance*root + leastSquare), float32(gain / stretch / unit)})
	code[slackAt] = float32(slack)
	copy(words(code)[rowsAt:], rows)
	return Regression{append(code, weights[:k*(k+1)/2]...)}
}

func sumOfSquares(values []float32) (sum float64) {
	for _, value := range values {
		sum += float64(value * value)
	}
	return sum
}

// Rows are the k given vectors, then the response. They must be valid indexes into
// the Gram matrix, for the assembly does not check them.
func (r Regression) Rows() []int32 { return words(r.code)[rowsAt:][:words(r.code)[0]] }

// Weights is a lower triangle, row by row. Its first k rows combine the given vectors
// into orthonormal ones; the last makes the response's residual, of unit length.
func (r Regression) Weights() []float32 { return r.code[rowsAt+words(r.code)[0]:] }

// One returns the share of a vector of unit length, from its float32 products with the
// Rows in their order. It also returns how much of its variance the given ones leave.
func (r Regression) One(dots []float32) (share, left float32) {
	variance, sum, weights := 1-float64(r.code[slackAt]), 0.0, r.Weights()
	for i := range dots {
		variance, sum = variance-float64(sum*sum), 0
		for j, dot := range dots[:i+1] {
			sum += float64(weights[j] * dot)
		}
		weights = weights[i+1:]
	}
	return float32((float64(sum*sum) + leastSquare) / max(variance, leastVariance)), float32(variance)
}

// Regressions are several, one after another in memory, which one call applies.
type Regressions struct {
	code   []float32
	starts []int // of each in the code, and then its end
}

// Join copies the regressions together.
func Join(list []Regression) Regressions {
	starts := make([]int, len(list)+1)
	for i, r := range list {
		starts[i+1] = starts[i] + len(r.code)
	}
	code := make([]float32, starts[len(list)])
	for i, r := range list {
		copy(code[starts[i]:], r.code)
	}
	return Regressions{code, starts}
}

// At returns one of them.
func (r *Regressions) At(i int32) Regression { return Regression{r.code[r.starts[i]:r.starts[i+1]]} }

// Apply sets a row of out for each regression from first on, to upper bounds on the
// shares of a panel's vectors of unit length. gram holds their Coarse products.
func (r *Regressions) Apply(out, gram []Row, first int32) {
	if len(out) > 0 {
		active.partial(out, gram, r.code[r.starts[first]:r.starts[int(first)+len(out)]])
	}
}
