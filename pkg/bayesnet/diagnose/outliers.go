package diagnose

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plearn/plearn/pkg/bayesnet"
)

// Outlying is the Score above which a sample deserves a look.
const Outlying = 3.5

// Sample tells how unlike the others a sample is, on the scale of a z-score.
type Sample struct {
	Name string `json:"sample"`
	// Score is the larger of the next two.
	Score float64 `json:"score"`
	// Surprise is high if the model predicts the sample's values badly.
	Surprise float64 `json:"surprise"`
	// Mismatch is √(2 log odds) that Layer comes from another patient than the
	// rest, for the layer of which that is likeliest, or 0 if it is of none.
	Mismatch float64 `json:"mismatch"`
	Layer    string  `json:"layer,omitempty"`
}

// standardise measures from the median, in units of the median deviation, which
// the outliers themselves cannot inflate.
func standardise(values []float64) []float64 {
	median := func(values []float64) float64 {
		return stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
	}
	scores, deviations := slices.Clone(values), make([]float64, len(values))
	floats.AddConst(-median(values), scores)
	for i, score := range scores {
		deviations[i] = math.Abs(score)
	}
	const normalMAD = 0.6745
	floats.Scale(1/cmp.Or(median(deviations)/normalMAD, stat.StdDev(values, nil), 1), scores)
	return scores
}

func outliers(data *bayesnet.Data, surprise []float64, layers *agreement) []Sample {
	samples := make([]Sample, len(surprise))
	for i, score := range standardise(surprise) {
		samples[i] = Sample{Name: data.SampleName(i), Score: score, Surprise: score}
	}
	for layer, name := range layers.layers {
		for i, odds := range layers.logOdds(layer) {
			if s, score := &samples[i], math.Sqrt(-2*odds); score > s.Mismatch {
				s.Mismatch, s.Layer, s.Score = score, name, max(s.Surprise, score)
			}
		}
	}
	slices.SortStableFunc(samples, func(a, b Sample) int { return cmp.Compare(b.Score, a.Score) })
	return samples
}
