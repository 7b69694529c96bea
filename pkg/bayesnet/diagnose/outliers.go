package diagnose

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/plearn/plearn/pkg/bayesnet"
)

const (
	// Outlying is the Score above which a sample deserves a look.
	Outlying = 3.5
	// leastOdds is the least unit of a mismatch, in log odds. Without it, a layer
	// that says nothing of the others would make outliers of its noise.
	leastOdds = 2
)

// Sample tells how unlike the others a sample is, in robust standard deviations.
type Sample struct {
	Name string `json:"sample"`
	// Score is the larger of the next two.
	Score float64 `json:"score"`
	// Surprise is high if the model predicts the sample's values badly.
	Surprise float64 `json:"surprise"`
	// Mismatch is high if Layer seems to come from another patient than the rest.
	Mismatch float64 `json:"mismatch"`
	Layer    string  `json:"layer,omitempty"`
}

// standardise measures from the median, in units of the median deviation, which
// the outliers themselves cannot inflate. NaN becomes 0.
func standardise(values []float64, leastUnit float64) []float64 {
	known := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	scores := make([]float64, len(values))
	if len(known) < 2 {
		return scores
	}
	spread := stat.StdDev(known, nil)
	slices.Sort(known)
	centre := known[len(known)/2]
	for i, value := range known {
		known[i] = math.Abs(value - centre)
	}
	slices.Sort(known)
	const normalMAD = 0.6745
	unit := max(cmp.Or(known[len(known)/2]/normalMAD, spread, 1), leastUnit)
	for i, value := range values {
		if !math.IsNaN(value) {
			scores[i] = (value - centre) / unit
		}
	}
	return scores
}

func outliers(data *bayesnet.Data, surprise []float64, layers *agreement) []Sample {
	samples := make([]Sample, len(surprise))
	for i, score := range standardise(surprise, 0) {
		samples[i] = Sample{Name: data.SampleName(i), Score: score, Surprise: score}
	}
	for layer, name := range layers.layers {
		for i, score := range standardise(layers.logOdds(layer), leastOdds) {
			if s := &samples[i]; -score > s.Mismatch {
				s.Mismatch, s.Layer, s.Score = -score, name, max(s.Surprise, -score)
			}
		}
	}
	slices.SortStableFunc(samples, func(a, b Sample) int { return cmp.Compare(b.Score, a.Score) })
	return samples
}
