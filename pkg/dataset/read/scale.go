package read

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
)

const (
	scaleCounts = "counts"
	scaleLinear = "linear"
	scaleLog    = "log"
)

const (
	// largestLog is above any logarithm of an expression level.
	largestLog = 50
	// fewestForLibrarySize is how many features it takes to tell a sample's depth.
	// With fewer, dividing by it would itself link the features.
	fewestForLibrarySize = 30
)

// A profile summarises a layer's numbers.
type profile struct {
	positives, negatives, fractions int
	largest                         float32
}

func (y *layer) profile() (total profile) {
	var mutex sync.Mutex
	parallel.Ranges(len(y.features), func(from, to int) {
		var p profile
		for i := from; i < to; i++ {
			if y.features[i].Kind != dataset.Continuous {
				continue
			}
			pages.Touch()
			for _, value := range y.features[i].Values {
				if isNaN(value) {
					continue
				}
				p.positives += boolToInt(value > 0)
				p.negatives += boolToInt(value < 0)
				p.fractions += boolToInt(!isWhole(value))
				if value > p.largest {
					p.largest = value
				}
			}
		}
		mutex.Lock()
		defer mutex.Unlock()
		total = profile{total.positives + p.positives, total.negatives + p.negatives, total.fractions + p.fractions, max(total.largest, p.largest)}
	})
	return total
}

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// scaleLayers puts expression and miRNA values on a log scale, once.
func (l *loader) scaleLayers(context.Context) error {
	for _, y := range l.layers {
		scale := l.scales[y.title()]
		if y.name == layerExpression || y.name == layerMiRNA || y.name == layerTable && l.scales[anyLayer] != "" {
			scale = cmp.Or(scale, l.scales[anyLayer], "auto")
		}
		if scale == "" || scale == scaleLog {
			continue
		}
		features := y.continuous()
		p := y.profile()
		if scale == "auto" {
			scale = cmp.Or(y.scale, p.guessScale(len(features)))
		}
		switch {
		case len(features) == 0:
		case scale == scaleLog:
			l.notef("The %s values are taken as given: they are already logarithms or have negative values.", y.title())
		case p.negatives > 0:
			return &dataset.InputError{File: y.file, Problem: "it has negative values, so its scale is not " + scale, Remedy: "give --scale log to take the values as they are"}
		case scale == scaleCounts:
			logScale(features, sizeFactors(features, y.arena))
			l.notef("The %s values are raw counts, so each is divided by its sample's library size and becomes log2(x+1).", y.title())
		default:
			logScale(features, nil)
			l.notef("The %s values become log2(x+1).", y.title())
		}
		for i := range y.features {
			y.features[i].Logged = scale != scaleLog && y.features[i].Kind == dataset.Continuous
		}
	}
	return nil
}

func (p profile) guessScale(features int) string {
	switch {
	case p.negatives > 0 || p.largest <= largestLog:
		return scaleLog
	case 2*p.fractions < p.positives && features >= fewestForLibrarySize: // RSEM's expected counts are mostly whole
		return scaleCounts
	}
	return scaleLinear
}

// continuous returns the values of the layer's measured features.
func (y *layer) continuous() (features [][]float32) {
	for i := range y.features {
		if f := &y.features[i]; f.Kind == dataset.Continuous && f.Values != nil && f.Dropped == "" {
			features = append(features, f.Values)
		}
	}
	return features
}

// sizeFactors returns each sample's depth relative to the others': the median
// ratio of its counts to their features' geometric means (Anders and Huber,
// 2010), which a few dominant features cannot sway. Where too few features are
// seen in every sample, it is the sample's total over the geometric mean of totals.
func sizeFactors(features [][]float32, arena *pages.Arena) []float64 {
	complete := slices.DeleteFunc(slices.Clone(features), func(counts []float32) bool {
		pages.Touch()
		return slices.ContainsFunc(counts, func(count float32) bool { return count == 0 || isNaN(count) })
	})
	samples := len(features[0])
	if 2*len(complete) < fewestForLibrarySize {
		totals := make([]float64, samples)
		for _, counts := range features {
			pages.Touch()
			for j, count := range counts {
				if !isNaN(count) {
					totals[j] += float64(count)
				}
			}
		}
		rounded := make([]float32, samples)
		for j, total := range totals {
			rounded[j] = float32(max(total, 1))
		}
		complete = [][]float32{rounded}
	}
	means := make([]float64, len(complete))
	parallel.Ranges(len(complete), func(from, to int) {
		for i := from; i < to; i++ {
			pages.Touch()
			for _, count := range complete[i] {
				means[i] += math.Log(float64(count))
			}
			means[i] = math.Exp(means[i] / float64(samples))
		}
	})
	factors, counts := make([]float64, samples), rowSet{complete, samples, arena}
	parallel.Chunks(samples, counts.stripWidth(), func(from, to int) {
		ratios, strip := make([]float64, len(complete)), make([]float32, (to-from)*len(complete))
		counts.turn(from, to, strip)
		for j := from; j < to; j++ {
			for i, mean := range means {
				ratios[i] = float64(strip[(j-from)*len(complete)+i]) / mean
			}
			slices.Sort(ratios)
			factors[j] = math.Sqrt(ratios[len(ratios)/2] * ratios[(len(ratios)-1)/2])
		}
	})
	return factors
}

// logScale replaces each value by log2(1 + value/factor), with factors of 1 if they are nil.
func logScale(features [][]float32, factors []float64) {
	parallel.Ranges(len(features), func(from, to int) {
		for _, values := range features[from:to] {
			pages.Touch()
			for j, value := range values {
				scaled := float64(value)
				if factors != nil {
					scaled /= factors[j]
				}
				if value != 0 {
					values[j] = float32(math.Log1p(scaled) * math.Log2E)
				}
			}
		}
	})
}
