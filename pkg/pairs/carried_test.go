package pairs

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plearn/plearn/internal/base/kernel"
)

func TestCarriedIsTheDevianceOfTheCarriers(t *testing.T) {
	const samples = 200
	mask, _ := NewMask(3)
	for seed := range uint64(20) {
		random, space := rand.New(rand.NewPCG(seed, 0)), NewSpace(samples, 0, []int{1, 1, 1}, mask)
		rare, common := make([]float32, samples), make([]float32, samples)
		residuals, deviance := make([]float64, kernel.Padded(samples)), 0.0
		for i := range samples {
			mean, y := 0.001+0.3*random.Float64(), float64(random.IntN(8)/7)
			if residuals[i], common[i] = y-mean, float32(i%2); i == samples-1 || random.IntN(20) == 0 {
				rare[i], deviance = 1, deviance-2*(y*math.Log(mean)+(1-y)*math.Log(1-mean))
			}
		}
		space.SetPattern(1, rare)
		space.SetPattern(2, common)
		models := NewNullModels(space, make([][]int32, 3), nil, func(Range) []NullModel {
			return []NullModel{{Residuals: new(Residuals).Keep([][]float64{residuals}), Length: float32(math.Sqrt(kernel.Dot(residuals, residuals)))}, {}, {}}
		})
		if e, ok := models.Carried(0, 1); !ok || math.Abs(e.Root*e.Root-deviance) > 1e-3 {
			t.Errorf("seed %d: got %v and %v, for %v", seed, e.Root*e.Root, ok, deviance)
		}
		_, many := models.Carried(0, 2)
		if _, noLength := models.Carried(2, 1); many || noLength {
			t.Errorf("seed %d: a bound for many carriers is %v, and for a model with no Length %v", seed, many, noLength)
		}
	}
}
