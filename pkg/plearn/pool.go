package plearn

import (
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
)

// poolTester estimates a response's tests of a pool of candidates, and runs
// the exact tests that those leave in doubt.
type poolTester struct {
	*tester
	pool      pairs.Pool
	estimates []pairs.Estimate
}

func (f *frame) newPoolTester() *poolTester { return &poolTester{tester: f.newRoughTester()} }

// begin starts on a pool, of which the blanket is chosen.
func (t *poolTester) begin(v int32, pool, blanket []int32) {
	t.pool.Reset(t.space, v, pool)
	for _, member := range blanket {
		t.pool.Choose(member)
	}
}

// estimate fills in the estimates given the chosen blanket, and describes the
// null model. There are none if that leaves nothing to explain.
func (t *poolTester) estimate(v int32, blanket []int32) glm.Null {
	if t.estimates = t.estimates[:0]; t.leastSquares(v, blanket) {
		t.estimates = t.pool.Estimates(t.estimates, nil)
		return glm.Null{Samples: t.data.Samples}
	}
	t.condition(v, blanket)
	null := t.model.Null()
	if null.Residuals != nil {
		t.estimates = t.pool.Estimates(t.estimates, t.residuals.From(null.Residuals))
	}
	return null
}
