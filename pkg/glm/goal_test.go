package glm

import (
	"math"
	"math/rand/v2"
	"testing"
)

// troubled returns a response of some rarity, a predictor and up to three given
// variables. Numbers may have heavy tails, and any column may have gaps.
func troubled(r *rand.Rand) []column {
	n := 60 + r.IntN(300)
	signal, columns := normal(r, n), make([]column, 2+r.IntN(4))
	for i := range columns {
		levels, shift, power := []int{2, 2, 4, 0, 0}[r.IntN(min(3+2*i, 5))], 2*r.Float32(), 1+2*r.Float64()*float64(r.IntN(2))
		gaps := r.IntN(8) == 0
		columns[i] = noisy(r, levels, signal.mapped(func(_ int, v float32) float32 { return v - shift }), r.Float64()).mapped(func(_ int, v float32) float32 {
			if gaps && r.IntN(10) == 0 {
				return nan
			} else if levels > 0 {
				return v
			}
			return float32(math.Copysign(math.Pow(math.Abs(float64(v)), power), float64(v)))
		})
	}
	return columns
}

func TestTestIfStopsOnlyWhereNothingMatters(t *testing.T) {
	const tests = 3000
	stopped := 0
	for seed := range uint64(tests) {
		r := rand.New(rand.NewPCG(seed, 6))
		columns, firth, least := troubled(r), r.IntN(3) == 0, 10+20*r.Float64()
		all, m := variables(columns), NewModel(len(columns[0].values))
		m.Condition(all[0], all[2:]...)
		got, want := m.TestIf(all[1], firth, func(statistic float64, _ int) bool { return statistic >= least }), fresh(columns, firth)
		if got != want {
			if stopped++; max(got.Statistic, want.Statistic) >= least {
				t.Errorf("seed %d: got %+v, want %+v, and %v matters", seed, got, want, least)
			}
		}
	}
	if stopped < tests/2 {
		t.Errorf("only %d of %d tests stopped early", stopped, tests)
	}
}

// A penalised fit that stops on a plateau can be further off.
func TestRoughTestsAreNearlyAlwaysGoodToATenth(t *testing.T) {
	const tests = 3000
	off := 0
	for seed := range uint64(tests) {
		r := rand.New(rand.NewPCG(seed, 7))
		columns, firth := troubled(r), r.IntN(3) == 0
		all, m := variables(columns), NewRoughModel(len(columns[0].values))
		m.Condition(all[0], all[2:]...)
		got, want := m.Test(all[1], firth), fresh(columns, firth)
		if got.DF != want.DF || got.Firth != want.Firth {
			t.Errorf("seed %d: got %+v, want %+v", seed, got, want)
		} else if math.Abs(got.Statistic-want.Statistic) > 0.1 {
			off++
		}
	}
	if off > tests/100 {
		t.Errorf("%d of %d rough tests are off", off, tests)
	}
}
