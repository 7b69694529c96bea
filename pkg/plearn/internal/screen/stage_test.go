package screen

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/plearn/plearn/pkg/pairs"
)

func TestEveryHitIsJudgedOnceAndInRuns(t *testing.T) {
	const hits = 5000
	random, sent, judged := rand.New(rand.NewPCG(1, 2)), map[[3]int32]int{}, map[[3]int32]int{}
	runs, last := 0, int32(-1)
	hit, flush := byPredictor(pairs.Range{From: 100, To: 110}, func(response, predictor int32, e pairs.Estimate) {
		if judged[[3]int32{response, predictor, int32(e.DF)}]++; predictor != last {
			runs, last = runs+1, predictor
		}
	})
	for range hits {
		h := [3]int32{random.Int32N(1000), 100 + random.Int32N(10), random.Int32N(5)}
		sent[h]++
		hit(h[0], h[1], pairs.Estimate{DF: int(h[2])})
	}
	if flush(); !maps.Equal(sent, judged) || runs > hits/20 {
		t.Errorf("%d different hits were sent, and %d judged in %d runs", len(sent), len(judged), runs)
	}
}
