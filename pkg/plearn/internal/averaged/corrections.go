package averaged

import (
	"math"

	"github.com/plearn/plearn/pkg/bayesnet/average"
)

// The corrections here are for what real measurements do that the chains' likelihood
// does not know of. Each is in units of deviance, and is taken from a candidate's.

// leaked returns how much of a candidate's deviance could be the work of noise in a
// variable that stands between it and its child. Such a variable does not quite screen off its
// neighbours: if it correlates with them by a and b, and its noise has e times its own
// variance, they keep a partial correlation of about e·ab/√((1 - a²)(1 - b²)).
func (c *chooser) leaked(i int, family []average.Candidate) float64 {
	// Normal scores alone add noise, which shows only between near copies. Samples that
	// needed whitening were measured, and not simulated exactly, and have far more.
	noise := 0.0005
	if c.Shared > 0 {
		noise = 0.2
	}
	x, v := &family[i], len(family)
	own, path := c.scorer.Correlation(v, i), 0.0
	for via := range family {
		a := c.scorer.Correlation(v, via)
		if via == i || a*a <= own*own {
			continue
		}
		if b := c.scorer.Correlation(i, via); b*b > own*own && a*b*float64(x.Root) > 0 {
			path = max(path, math.Abs(a*b)/math.Sqrt(max((1-a*a)*(1-b*b), 1e-8)))
		}
	}
	root := math.Abs(float64(x.Root))
	left := max(root-noise*path*math.Sqrt(c.Free()), 0)
	return root*root - left*left
}

// blurred returns what a link loses if the child has a near copy among its other candidates.
// Normal scores have an error of their own, with a variance of about 2/n and heavy tails.
// Where that rivals all that the copy leaves of the child, weak links fit the error.
func (c *chooser) blurred(i int, family []average.Candidate) float64 {
	if c.Shared > 0 { // leaked allows for far more noise there
		return 0
	}
	const most = 6
	left := 1.0
	for other := range family {
		if r := c.scorer.Correlation(len(family), other); other != i {
			left = min(left, 1-r*r)
		}
	}
	share := 2 / c.Free() / max(left, 2/c.Free())
	return most * share * share
}

// unsupported shifts the prior of a link in whitened data by its two tests. Whitening
// takes a part of every true link's strength, which the prior gives back. But in real
// cohorts, a link that shows only given the right parents, and neither alone nor given
// the blanket, seldom comes back in other patients, and it loses that and more. The
// amounts were chosen on split halves of four cohorts.
func (c *chooser) unsupported(v int32, x *average.Candidate) float64 {
	if c.Shared == 0 {
		return 0
	}
	const perMarginal, perConditional = 6, 3 // for each unit of z that the test falls short by
	givenBack := min(5*math.Log(c.Free()/10.3), 16)
	const fullShare = 0.3 // of the variance: about the least that whitening takes in a tumour cohort
	alone := c.scorer.Root(v, x.Parent, nil)
	marginal, conditional := math.Sqrt(max(alone*alone-float64(x.Excess), 0)), math.Abs(float64(x.Root))
	short := perMarginal*max(c.chanceBest+2-marginal, 0) + perConditional*max(c.chanceBest+1-conditional, 0)
	return min(c.Shared/fullShare, 1) * (short - givenBack)
}
