package glm

import "math"

// Matters reports whether a statistic is high enough to be of use to a test's
// caller. It must then hold of all higher ones. To nil, every statistic matters.
type Matters func(statistic float64, df int) bool

// goal lets a fit give up once its test is not expected to matter.
type goal struct {
	matters Matters
	df      int
	base    float64 // the maximum of the null model
	levels  bool    // whether the tested columns are indicators
}

// outOfReach takes the objective so far, the deviance that Newton's next step promises,
// and that step's largest change in a linear predictor. Where a class dies out, twice
// the promise is left to gain. A number's outliers can hide far more, but they make the
// step long. Like the screens', the margins were measured against finished fits.
func (g goal) outOfReach(objective, decrement, size float64) bool {
	const promises, least, perSize, mostForLevels, most = 2.5, 0.1, 1.5, 0.7, 3
	if g.matters == nil {
		return false
	}
	margin := min(least+perSize*size, most)
	if g.levels {
		margin = min(margin, mostForLevels)
	}
	root := math.Sqrt(max(2*(objective-g.base)+promises*decrement, 0)) + margin
	return !g.matters(root*root, g.df)
}
