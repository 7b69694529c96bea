package pairs

import (
	"math"
	"math/bits"
	"sync"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/tails"
)

// Estimate approximates a likelihood-ratio test from linear statistics.
type Estimate struct {
	// Root is the square root of the deviance. Its error is about the same
	// at any size, so margins are added to it.
	Root float64
	DF   int
	// Explained is how much of the predictor the given variables explain, as a
	// share of the variance of one column. Sweep does not set it.
	Explained float32
}

// estimate turns a pair's summed squared partial correlations, given so many
// columns besides the covariates, into an Estimate. width is the number of
// columns that stood for the response.
func (s *Space) estimate(share float32, given int, response, predictor int32, width int) Estimate {
	if ratio, ok := s.ratio(response, predictor); ok {
		return Estimate{Root: math.Sqrt(s.effective * float64(share) * ratio), DF: 1}
	}
	directions := float64(min(width, s.Width(predictor)))
	left := max(1-float64(share)/directions, 1e-9)
	return Estimate{Root: math.Sqrt(-s.scale(given) * directions * math.Log(left)), DF: width * s.Width(predictor)}
}

// scale holds Bartlett's correction, which makes an F test's deviance chi-squared.
func (s *Space) scale(given int) float64 { return max(s.free-float64(given)-1.5, 1) }

// bound returns the least squared partial correlation whose estimate can reach
// the score z with the help of this margin.
func (s *Space) bound(z, margin float64, given int) float32 {
	root := tails.Z(tails.Normal(z)-math.Ln2) - margin
	if root <= 0 {
		return -1
	}
	return float32(-math.Expm1(-root * root / s.scale(given)))
}

const (
	scoreSteps    = 16 // table entries for each unit of Root
	scoreEntries  = 24 * scoreSteps
	mostTabulated = 256 // degrees of freedom
)

var scoreTables [mostTabulated]struct {
	once   sync.Once
	scores *[scoreEntries + 1]float64
}

// Score returns the z-score of the estimate with a margin added to its root.
func (e Estimate) Score(margin float64) float64 {
	exact := func(root float64) float64 { return tails.Z(tails.ChiSquared(root*root, e.DF)) }
	// Near zero the score falls too steeply to interpolate, or to rely on.
	place := max(e.Root+margin, 0.25) * scoreSteps
	if !(place < scoreEntries) || e.DF >= mostTabulated {
		return exact(min(place/scoreSteps, 1e4))
	}
	table := &scoreTables[e.DF]
	table.once.Do(func() {
		table.scores = new([scoreEntries + 1]float64)
		for i := range table.scores {
			table.scores[i] = exact(float64(i) / scoreSteps)
		}
	})
	i := int(place)
	return table.scores[i] + (place-float64(i))*(table.scores[i+1]-table.scores[i])
}

// ratio returns the G statistic over Pearson's, if both variables have patterns.
// Correlation estimates the latter, which for two rare variables can be many times
// their deviance; their 2×2 table tells by how much.
func (s *Space) ratio(v, w int32) (float64, bool) {
	own, a := s.partOf(v).pattern(v)
	if a == 0 {
		return 0, false
	}
	other, b := s.partOf(w).pattern(w)
	if b == 0 {
		return 0, false
	}
	both, n := 0, s.samples
	for i, word := range own {
		both += bits.OnesCount64(word & other[i])
	}
	excess := float64(both*n - a*b)
	pearson := float64(n) * excess * excess / (float64(a*b) * float64((n-a)*(n-b)))
	if !(pearson > 0.01) {
		return 1, true
	}
	t := s.xLogX
	g := 2 * (t[both] + t[a-both] + t[b-both] + t[n-a-b+both] + t[n] - t[a] - t[n-a] - t[b] - t[n-b])
	return g / pearson, true
}

// Marginal estimates the test of a and b given only the covariates.
func (s *Space) Marginal(a, b int32) Estimate {
	var share float32
	for i := range s.Width(a) {
		for j := range s.Width(b) {
			r := kernel.Dot32(s.Column(a, i), s.Column(b, j))
			share += r * r
		}
	}
	return s.estimate(share, 0, a, b, s.Width(a))
}

// Given estimates the test of a and b given k. ab, ak and bk are the
// Correlations of the three pairs, which suffice if each has one column.
func (s *Space) Given(a, b, k int32, ab, ak, bk float32) (share float32) {
	if s.Columns() == int(s.Variables()) || s.Width(a)+s.Width(b)+s.Width(k) == 3 {
		return partialShare(ab-ak*bk, 1-ak*ak, 1-bk*bk)
	}
	for i := range s.Width(a) {
		for j := range s.Width(b) {
			x, y := s.Column(a, i), s.Column(b, j)
			covariance, xLeft, yLeft := kernel.Dot32(x, y), float32(1), float32(1)
			for c := range s.Width(k) {
				xk, yk := kernel.Dot32(x, s.Column(k, c)), kernel.Dot32(y, s.Column(k, c))
				covariance, xLeft, yLeft = covariance-xk*yk, xLeft-xk*xk, yLeft-yk*yk
			}
			share += partialShare(covariance, xLeft, yLeft)
		}
	}
	return share
}

func partialShare(covariance, variance, otherVariance float32) float32 {
	return covariance * covariance / max(variance*otherVariance, 1e-9)
}

// EstimateGiven turns a result of Given into an Estimate.
func (s *Space) EstimateGiven(share float32, a, b int32) Estimate {
	return s.estimate(share, 1, a, b, s.Width(a))
}
