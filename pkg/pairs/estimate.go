package pairs

import (
	"math"
	"math/bits"
	"slices"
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
	// share of the variance of one column. Sweep sets it only where values are missing.
	Explained float32
}

// estimate turns a pair's summed squared partial correlations, given so many
// columns besides the covariates, into an Estimate. width is the number of
// columns that stood for the response.
func (s *Space) estimate(share float32, given int, response, predictor int32, width int) Estimate {
	if ratio, ok := s.ratio(response, predictor); ok {
		return s.tabled(share, ratio)
	}
	return s.linear(share, given, width, s.Width(predictor))
}

// tabled is the estimate for two variables with patterns, given their ratio.
func (s *Space) tabled(share float32, ratio float64) Estimate {
	return Estimate{Root: math.Sqrt(s.effective * float64(share) * ratio), DF: 1}
}

// linear is the estimate of least squares, for variables of these widths.
func (s *Space) linear(share float32, given, width, otherWidth int) Estimate {
	directions := float64(min(width, otherWidth))
	return Estimate{Root: math.Sqrt(s.scale(given) * directions * gain(float64(share)/directions)), DF: width * otherWidth}
}

// gain is -log(1 - share). Most shares are small, and then a series has more digits than they do, in a third of the time.
func gain(share float64) float64 {
	if share > 0.3 {
		return -math.Log(max(1-share, 1e-9))
	}
	z := share / (2 - share)
	s := z * z
	return z * (2 + s*(2./3+s*(2./5+s*(2./7+s*(2./9)))))
}

// shareOf is the reverse, given the lesser width.
func (s *Space) shareOf(root float64, given, width int) float32 {
	directions := float64(max(width, 1))
	return float32(-directions * math.Expm1(-root*root/(directions*s.scale(given))))
}

// scale holds Bartlett's correction, which makes an F test's deviance chi-squared.
func (s *Space) scale(given int) float64 { return max(s.free-float64(given)-1.5, 1) }

// bound returns a share that a test of variables of these widths needs, for its estimate
// to reach the score z with the help of this margin. It is -1 if any share might do.
func (s *Space) bound(z, margin float64, given, width, otherWidth int) float32 {
	root := tails.Z(tails.Normal(z) - math.Ln2)
	if df := min(width*otherWidth, mostTabulated-1); df > 1 {
		reaching, _ := slices.BinarySearch(scoresOf(df)[:], z)
		if reaching > leastRoot*scoreSteps {
			root = max(root, float64(reaching-1)/scoreSteps)
		}
	}
	if root -= margin; root <= 0 {
		return -1
	}
	return s.shareOf(root, given, min(width, otherWidth))
}

const (
	scoreSteps    = 16 // table entries for each unit of Root
	scoreEntries  = 24 * scoreSteps
	mostTabulated = 256 // degrees of freedom
	// Below leastRoot the score falls too steeply to interpolate, or to rely on.
	leastRoot = 0.25
)

var scoreTables [mostTabulated]struct {
	once   sync.Once
	scores *[scoreEntries + 1]float64
}

func scoreOf(root float64, df int) float64 { return tails.Z(tails.ChiSquared(root*root, df)) }

func scoresOf(df int) *[scoreEntries + 1]float64 {
	table := &scoreTables[df]
	table.once.Do(func() {
		table.scores = new([scoreEntries + 1]float64)
		for i := range table.scores {
			table.scores[i] = scoreOf(float64(i)/scoreSteps, df)
		}
	})
	return table.scores
}

// Score returns the z-score of the estimate with a margin added to its root.
func (e Estimate) Score(margin float64) float64 {
	place := max(e.Root+margin, leastRoot) * scoreSteps
	if !(place < scoreEntries) || e.DF >= mostTabulated {
		return scoreOf(min(place/scoreSteps, 1e4), e.DF)
	}
	scores, i := scoresOf(e.DF), int(place)
	return scores[i] + (place-float64(i))*(scores[i+1]-scores[i])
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
	share, _ := s.marginalShare(a, b)
	return s.estimate(share, 0, a, b, s.Width(a))
}

// marginalShare also returns the product of the two first columns.
func (s *Space) marginalShare(a, b int32) (share, correlation float32) {
	for i := range s.Width(a) {
		for j := range s.Width(b) {
			r := kernel.Dot32(s.Column(a, i), s.Column(b, j))
			if share += r * r; i+j == 0 {
				correlation = r
			}
		}
	}
	return share, correlation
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
