package compare

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"testing"
)

func TestSetsIgnoreOrderAndRepeats(t *testing.T) {
	got := Sets(
		[][2]string{{"b", "a"}, {"a", "b"}, {"x", "c"}, {"c", "x"}},
		[][2]string{{"a", "b"}, {"b", "c"}, {"c", "d"}, {"d", "e"}},
	)
	want := Agreement{
		Found: 2, Reference: 4, Shared: 1, Precision: 0.5, Recall: 0.25, F1: 1.0 / 3, FalseShare: 0.5,
		Gained: [][2]string{{"x", "c"}}, Lost: [][2]string{{"b", "c"}, {"c", "d"}, {"d", "e"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestFindingNothingMakesNoFalseEdge(t *testing.T) {
	if got := Sets(nil, [][2]string{{"a", "b"}}); got.FalseShare != 0 || got.F1 != 0 || got.Recall != 0 {
		t.Errorf("got %+v", got)
	}
}

// The ROC area is the chance that a true pair outranks a false one, and
// average precision the mean precision at each true pair's score.
func TestAreasMatchTheirDefinitions(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		const total = 60
		var scored []Scored
		var truth [][2]string
		var trueScores, falseScores []float64
		for i := range total {
			pair, score := [2]string{"x", strconv.Itoa(i)}, float64(rng.IntN(8))
			if score > 0 { // the others are left without a score
				scored = append(scored, Scored{pair, score})
			}
			if i == 0 || i > 1 && rng.Float64() < (score+1)/12 {
				truth, trueScores = append(truth, [2]string{pair[1], pair[0]}), append(trueScores, score)
			} else {
				falseScores = append(falseScores, score)
			}
		}
		atLeast := func(scores []float64, bound float64) (count float64) {
			for _, score := range scores {
				if score >= bound {
					count++
				}
			}
			return count
		}
		var wantROC, wantPR float64
		for _, score := range trueScores {
			outrankedBy := (atLeast(falseScores, score) + atLeast(falseScores, score+1)) / 2
			wantROC += (1 - outrankedBy/float64(len(falseScores))) / float64(len(truth))
			wantPR += atLeast(trueScores, score) / (atLeast(trueScores, score) + atLeast(falseScores, score)) / float64(len(truth))
		}
		roc, pr, ok := NewCurve(scored, truth, total).Areas()
		if !ok || math.Abs(roc-wantROC) > 1e-12 || math.Abs(pr-wantPR) > 1e-12 {
			t.Fatalf("got %v and %v, want %v and %v", roc, pr, wantROC, wantPR)
		}
	}
}

func TestAreasNeedATrueEdge(t *testing.T) {
	if _, _, ok := NewCurve([]Scored{{[2]string{"a", "b"}, 1}}, nil, 1).Areas(); ok {
		t.Error("got areas")
	}
}
