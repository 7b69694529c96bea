package prepare

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plearn/plearn/pkg/dataset"
)

func codingOf(v dataset.Variable, options Options, draw func(z float64) float64) (Coding, []float32) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 4000 {
		v.Values = append(v.Values, float32(draw(rng.NormFloat64())))
	}
	return Codings([]*dataset.Variable{&v}, options)[0], v.Values
}

func TestCurveFollowsTheDistribution(t *testing.T) {
	number, logged := dataset.Variable{Kind: dataset.Continuous}, dataset.Variable{Kind: dataset.Continuous, Logged: true}
	asLogged := func(z float64) float64 { return math.Log2(100 * math.Exp(z/2)) }
	curve, values := codingOf(number, Options{NormalScores: true}, func(z float64) float64 { return 100*math.Exp(z/2) - 1 })
	ofLogs, _ := codingOf(logged, Options{NormalScores: true}, asLogged)
	untransformed, _ := codingOf(logged, Options{}, asLogged)
	truth := distuv.LogNormal{Mu: math.Log(100), Sigma: 0.5}
	for i, c := range []Coding{curve, ofLogs, untransformed} {
		for z := -2.0; z <= 2; z += 0.3 {
			if score := c.Score(100*math.Exp(z/2) - 1); math.Abs(score-z) > 0.1 || math.Abs(c.Score(c.Value(z))-z) > 1e-6 {
				t.Errorf("%d: the score %v came back as %v", i, z, score)
			}
		}
		if mean, variance := c.Moments(0, 1); math.Abs((mean+1)/truth.Mean()-1) > 0.025 || math.Abs(variance/truth.Variance()-1) > 0.1 {
			t.Errorf("%d: mean %v, variance %v", i, mean, variance)
		}
	}
	if len(curve.Values) > 16 || slices.ContainsFunc(curve.Values, func(knot float32) bool { return slices.Contains(values, knot) }) {
		t.Errorf("the curve %v tells samples' values", curve.Values)
	}
}

func TestMomentsMatchQuadratureAboveAFloor(t *testing.T) {
	c, _ := codingOf(dataset.Variable{Kind: dataset.Count}, Options{}, func(z float64) float64 { return max(0, math.Round(5*z)) })
	var first, second float64
	const step = 1e-4
	for z := -9.0; z < 9; z += step {
		value, weight := c.Value(0.3+0.8*z), distuv.UnitNormal.Prob(z)*step
		first, second = first+weight*value, second+weight*value*value
	}
	if mean, variance := c.Moments(0.3, 0.8); math.Abs(mean-first) > 1e-6 || math.Abs(variance-second+first*first) > 1e-6 || c.Format(-3) != "0" {
		t.Errorf("%v and %v, for %v and %v; the least value is %s", mean, variance, first, second-first*first, c.Format(-3))
	}
}

func TestRareLevelsShareAState(t *testing.T) {
	v := dataset.Variable{Kind: dataset.Categorical, Levels: []string{"a", "b", "c", "d"}, Values: []float32{0, 0, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3}}
	c := Codings([]*dataset.Variable{&v}, Options{MinCarriers: 3})[0]
	codes, err := c.Encode(&v)
	if !slices.Equal(c.States, []string{"a+c", "b", "d"}) || err != nil || !slices.Equal(codes, []float32{0, 0, 1, 1, 1, 1, 0, 2, 2, 2, 2, 2}) {
		t.Errorf("%v, %v, %v", c.States, codes, err)
	}
	if states := CovariateCoding(&v).States; !slices.Equal(states, []string{"d", "a+b+c"}) {
		t.Errorf("as a covariate: %v", states)
	}
}
