package engine

import (
	"slices"
	"testing"
)

func TestMeterFollowsStepsAndRevisions(t *testing.T) {
	var fractions []float64
	m := newMeter([]StageTime{{Chains, 8}, {Links, 8}}, func(p Progress) { fractions = append(fractions, p.Fraction) })
	m.Step(Chains, 0, 0.25)
	m.Advance(Chains, 2, 2)
	m.Step(Chains, 0.25, 1)
	m.Advance(Chains, 0, 3)
	m.Advance(Chains, 3, 3)
	m.Revise(Links, 8.5)
	m.Advance(Links, 0, 2)
	m.Revise(Links, 24)
	m.Advance(Links, 0, 2)
	m.Advance(Links, 1, 2)
	if want := []float64{0.125, 0.125, 0.5, 0.5, 0.25, 0.625}; !slices.Equal(fractions, want) {
		t.Errorf("got %v, want %v", fractions, want)
	}
}
