package mixed

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/pairs"
)

const testSamples = 45

func randomVectors(random *rand.Rand, count int) [][]float32 {
	vectors := kernel.NewMatrix(count, testSamples).Vectors()
	for _, vector := range vectors {
		for i := range testSamples {
			vector[i] = float32(random.NormFloat64())
		}
	}
	return vectors
}

func dense(vector []float32) *mat.VecDense {
	wide := make([]float64, len(vector))
	kernel.Widen(wide, vector)
	return mat.NewVecDense(testSamples, wide[:testSamples])
}

func TestWhiteningIsItsMatrix(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	m := &Model{Directions: pairs.Orthonormal(randomVectors(random, 3), testSamples).Vectors(), Shrinks: []float32{0.1, 0.5, 0.9}}
	shared := mat.NewDense(testSamples, testSamples, nil)
	for k, direction := range m.Directions {
		shared.RankOne(shared, 1-float64(m.Shrinks[k]), dense(direction), dense(direction))
	}
	x, w := randomVectors(random, 1)[0], m.Whitener(testSamples)
	var predicted mat.VecDense
	predicted.MulVec(shared, dense(x))
	whitened := w.Whiten([]Column{{Values: x}})[0].Values
	fromOthers := w.LeaveOneOut(x, whitened)
	for i := range testSamples {
		want := [2]float64{float64(x[i]) - predicted.AtVec(i), predicted.AtVec(i) - shared.At(i, i)*float64(x[i])}
		if math.Abs(float64(whitened[i])-want[0]) > 1e-5 || math.Abs(float64(fromOthers[i])-want[1]) > 1e-5 {
			t.Fatalf("sample %d: whitened %v and predicted %v, want %v", i, whitened[i], fromOthers[i], want)
		}
	}
}

func TestGapsLeaveNoPartOfAFactor(t *testing.T) {
	direction := pairs.Orthonormal(randomVectors(rand.New(rand.NewPCG(2, 1)), 1), testSamples).Vectors()
	column := Column{Values: slices.Clone(direction[0]), Missing: []int32{0, 7, 9, 20, 33}}
	for _, sample := range column.Missing {
		column.Values[sample] = 0
	}
	left := (&Model{Directions: direction, Shrinks: []float32{0}}).whiten([]Column{column}, testSamples, new(pages.Arena))[0].Values
	if length := mat.Norm(dense(left), 2); length > 0.01 {
		t.Errorf("%v of the factor is left", length)
	}
}

func TestFallingPoolsWhatRises(t *testing.T) {
	if got, want := falling([]float64{5, 1, 3, 5, 2, 0, 1}), []float64{5, 3, 3, 3, 2, 0.5, 0.5}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
