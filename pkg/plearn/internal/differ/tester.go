package differ

import (
	"math"
	"slices"

	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
)

// tester compares one pair after another. It is not safe for concurrent use.
type tester struct {
	cohorts   []*fitter
	mostGiven int // columns
}

func newTester(views []*adjust.View) *tester {
	t := new(tester)
	var room []int
	for _, view := range views {
		t.cohorts = append(t.cohorts, newFitter(view))
		room = append(room, view.MostGiven())
	}
	// All cohorts must be given the same set, and at least two must be able to afford it.
	slices.Sort(room)
	t.mostGiven = room[len(room)-2]
	return t
}

// affordable returns the leading members of a set for which there is room.
func (t *tester) affordable(set []int32) []int32 {
	room := t.mostGiven
	for i, v := range set {
		if room -= t.cohorts[0].Space.Width(v); room < 0 {
			return set[:i]
		}
	}
	return set
}

// estimate is a link in one cohort. It has no coefficients if the cohort cannot measure it.
type estimate struct {
	effect, free float64
	coefficients []glm.Coefficient
	// kurtosis is the variance of a correlation, over what normal variables would give it.
	kurtosis float64
}

// test has a Gaussian end as the response, unless there is none or the other end is
// categorical. Of two discrete ends, each must show the difference as the response.
func (t *tester) test(p pairs.Pair, set []int32) Outcome {
	const noDifference = -3 // as a log p-value
	a, b, first := p.A, p.B, t.cohorts[0]
	if first.Discrete(a) {
		a, b = b, a
	}
	if !first.Discrete(a) && first.Space.Width(b) == 1 {
		return compare(t.correlations(a, b, set))
	}
	outcome := compare(t.odds(b, a, set))
	if first.Discrete(a) && outcome.logP(1) < noDifference {
		outcome.Test = weaker(outcome.Test, compare(t.odds(a, b, set)).Test)
	}
	return outcome
}

func (t *tester) odds(response, predictor int32, set []int32) []estimate {
	estimates := make([]estimate, len(t.cohorts))
	for c, cohort := range t.cohorts {
		estimates[c] = cohort.odds(response, predictor, set)
	}
	return estimates
}

// correlations gives each cohort's Fisher's z. A few tumours far out on both variables make
// that vary more than normal theory says, and a cohort may have none of them by chance. So
// each takes the largest of the normal variance, its own, and that of all cohorts.
func (t *tester) correlations(a, b int32, set []int32) []estimate {
	estimates := make([]estimate, len(t.cohorts))
	var sum, free float64
	for c, cohort := range t.cohorts {
		estimates[c] = cohort.correlation(a, b, set)
		sum, free = sum+estimates[c].free*estimates[c].kurtosis, free+estimates[c].free
	}
	for c, e := range estimates {
		if e.free == 0 {
			continue
		}
		own := glm.Coefficient{Value: math.Atanh(e.effect), StandardError: math.Sqrt(max(1, e.kurtosis, sum/free) / e.free)}
		if in := t.cohorts[c]; in.Traits[b].Factor {
			own = standardisedGap(own, float64(in.Minority(b))/float64(in.Samples-len(in.Adjusted(b).Missing)))
		}
		estimates[c].coefficients = []glm.Coefficient{own}
	}
	return estimates
}

// standardisedGap turns Fisher's z into the difference between the means of a predictor's
// two levels, in residual standard deviations. Unlike a correlation, that does not depend
// on the share of the samples that one level has.
func standardisedGap(z glm.Coefficient, share float64) glm.Coefficient {
	slope, spread := math.Sinh(z.Value), math.Sqrt(share*(1-share))
	return glm.Coefficient{Value: slope / spread, StandardError: z.StandardError * math.Sqrt(1+slope*slope/2) / spread}
}

// compare tests each coefficient across the cohorts that can estimate it.
func compare(estimates []estimate) Outcome {
	o := Outcome{Effects: make([]float64, len(estimates)), Errors: make([]float64, len(estimates))}
	width := 0
	for c, e := range estimates {
		if o.Effects[c], o.Errors[c] = math.NaN(), math.NaN(); len(e.coefficients) > 0 {
			o.Effects[c], o.Errors[c], width = e.effect, 1/math.Sqrt(e.free), len(e.coefficients)
		}
	}
	tested := 0
	for k := range width {
		var weights, sum, squares float64
		test := Test{DF: -1, Coefficients: 1}
		for _, e := range estimates {
			if len(e.coefficients) == 0 {
				continue
			}
			if c := e.coefficients[k]; c.StandardError > 0 && !math.IsInf(c.StandardError, 0) {
				weight := 1 / (c.StandardError * c.StandardError)
				weights, sum, squares = weights+weight, sum+weight*c.Value, squares+weight*c.Value*c.Value
				test.DF++
			}
		}
		if test.DF > 0 {
			test.Statistic = max(squares-sum*sum/weights, 0)
			if tested++; tested == 1 || test.logP(1) < o.logP(1) {
				o.Test = test
			}
		}
	}
	o.Coefficients = tested
	return o
}
