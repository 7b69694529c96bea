package infer

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plearn/plearn/pkg/bayesnet/internal/testnet"
)

func TestGapsAreDividedAsInAQuery(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 10 {
		m := testnet.Random(rng, testnet.Shape{Discrete: 15 * trial, Numbers: 5, Parents: 2})
		data := testnet.Data(rng, m, 70, 0.05*float64(1+trial))
		var got, want []string
		values := m.Unknown()
		for sample := range data.Samples {
			data.Row(sample, values)
			for p := range split(m, values, nil) {
				want = append(want, fmt.Sprint(sample, p.unknown, p.families))
			}
		}
		gaps := FindGaps(m, data, m.Order())
		for _, b := range gaps.blocks {
			for s := range b.shapes {
				for own := range slices.Chunk(s.cases, 1+len(s.families)) {
					got = append(got, fmt.Sprint(own[0], s.unknown, s.families))
				}
			}
		}
		slices.Sort(want)
		if slices.Sort(got); !slices.Equal(got, want) || len(want) == 0 {
			t.Fatalf("trial %d: %d problems, want %d", trial, len(got), len(want))
		}
	}
}

// Likelihood weighting shares no code with the chain, and is sound for every kind of family.
func TestGibbsAgreesWithWeighting(t *testing.T) {
	const count = 40_000
	rng := rand.New(rand.NewPCG(2, 3))
	var c chain
	for trial := range 30 {
		m := testnet.Random(rng, testnet.Shape{Discrete: 4, Numbers: 3, Parents: 3, Soft: trial%3 > 0})
		values := m.Unknown()
		testnet.Data(rng, m, 1, 0.6).Row(0, values)
		for p := range split(m, values, m.Order()) {
			known := slices.DeleteFunc(slices.Clone(p.families), func(v int32) bool { return isUnknown(values[v]) })
			weighed, sampled := p.weigh(p.unknown, known, count, rng), newDraws(p.unknown, count)
			c.set(p, rng)
			p.start(known, rng)
			for c.begin(); len(sampled.weights) < count; sampled.add(values, 1) {
				c.sweep()
			}
			p.forget()
			for i, v := range p.unknown {
				want, wantSD, one := weighed.moments(weighed.values[i])
				got, gotSD, other := sampled.moments(sampled.values[i])
				if allowed := 6*math.Hypot(one, other) + 0.002; !(math.Abs(got-want) < allowed && math.Abs(gotSD-wantSD) < 0.03+allowed) {
					t.Errorf("trial %d, node %d: %.3f ± %.3f, want %.3f ± %.3f", trial, v, got, gotSD, want, wantSD)
				}
			}
		}
	}
}
