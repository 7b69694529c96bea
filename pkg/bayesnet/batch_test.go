package bayesnet_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plearn/plearn/pkg/bayesnet/internal/testnet"
)

func TestBatchAgreesWithOneCaseAtATime(t *testing.T) {
	const cases = 37
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 20 {
		m := testnet.Random(rng, testnet.Shape{Discrete: 6, Numbers: 4, Parents: 3, Soft: trial%2 == 0, Zeros: 0.2})
		data, shared, values := testnet.Data(rng, m, cases, 0.1), testnet.Sample(rng, m, 0), m.Unknown()
		for _, v := range rng.Perm(len(shared))[:3] {
			data.Columns[v] = nil
		}
		batch := m.NewBatch(cases, func(v int32) []float32 { return data.Columns[v] }, shared)
		for i := range cases {
			data.Row(i, values)
			for v, column := range data.Columns {
				if column == nil {
					values[v] = shared[v]
				}
			}
			for _, v := range m.Order() {
				var got, want float64
				switch {
				case !m.Complete(v, values):
				case m.States(v) == 0:
					got, want = batch.Means(v)[i], m.Mean(v, values)
				default:
					got, want = batch.Probabilities(v)[int(values[v])][i], math.Exp(m.LogDensity(v, values))
				}
				if !(math.Abs(got-want) < 1e-12) {
					t.Fatalf("trial %d, case %d, node %d: %v, and not %v", trial, i, v, got, want)
				}
			}
		}
	}
}
