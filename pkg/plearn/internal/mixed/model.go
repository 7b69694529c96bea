// Package mixed models the covariance between samples, as a linear mixed model
// does for relatives in a genetic study.
//
// Tumours are not independent draws. Subtype, purity, batch and a hundred weaker
// factors make some samples alike across thousands of variables, so that any two
// variables seem linked, whatever blanket they are given. The Model holds the
// directions, in the space of the samples, along which variables vary more than
// their blankets explain. Whitening shrinks every variable along those. It is one
// linear map for all variables, so it keeps every linear relation between them, and
// least squares on whitened variables is the mixed model's generalised least squares.
package mixed

import (
	"iter"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/pages"
)

// Model is the whitening W = I - Σₖ (1 - wₖ) uₖuₖ', and what follows from it.
type Model struct {
	Directions [][]float32 // the orthonormal uₖ, broadest first
	Shrinks    []float32   // the wₖ, from 0 to 1
	// Weights scale each sample of a whitened continuous variable, since some
	// samples are noisier than others.
	Weights []float32
	// Broad counts the leading directions that are strong enough to be worth a name.
	Broad int
	// Effective is the number of independent samples that would give whitened
	// tests their spread, and Unadjusted the same for tests that ignore the model.
	Effective, Unadjusted float64
}

// Shared returns the share of an independent variable's variance that whitening takes.
func (m *Model) Shared(samples int) (share float64) {
	for _, shrink := range m.Shrinks {
		share += float64(1-shrink*shrink) / float64(samples)
	}
	return share
}

// Column is a padded vector with a value for each sample, and zero at the missing ones.
type Column struct {
	Values  []float32
	Missing []int32
}

func valuesOf(columns []Column) (values [][]float32) {
	for _, column := range columns {
		values = append(values, column.Values)
	}
	return values
}

// Whitener applies a Model. It is safe for concurrent use.
type Whitener struct {
	samples     int
	along, back kernel.Packed // U', and U(I - w)
	leverages   []float32     // the diagonal of I - W
}

// Whitener prepares to whiten columns of so many samples.
func (m *Model) Whitener(samples int) *Whitener {
	directions := kernel.MatrixOf(m.Directions, samples)
	back, leverages := directions.Transposed(samples), make([]float32, samples)
	for sample, row := range back.Vectors() {
		for k, shrink := range m.Shrinks {
			leverages[sample] += (1 - shrink) * row[k] * row[k]
			row[k] *= 1 - shrink
		}
	}
	return &Whitener{samples, directions.Packed(), back.Packed(), leverages}
}

// shared returns (I - W)x for each column x: what the other samples predict of it.
func (w *Whitener) shared(columns [][]float32) [][]float32 {
	return w.back.Products(w.along.Of(columns, w.samples)).Vectors()
}

// Whiten returns Wx for each column x, with its missing samples still missing.
//
// W mixes the samples, so a gap that held the mean would leave its part of every
// factor in the others. Gaps are first filled with their prediction, by a few
// steps of expectation-maximisation. No test uses those values themselves.
func (w *Whitener) Whiten(columns []Column) []Column {
	const steps = 4 // each leaves of a factor about the share that is missing
	shared := w.shared(valuesOf(columns))
	var incomplete []int
	var filled [][]float32
	for c, column := range columns {
		if len(column.Missing) > 0 {
			incomplete, filled = append(incomplete, c), append(filled, slices.Clone(column.Values))
		}
	}
	for step := 0; step < steps && len(incomplete) > 0; step++ {
		for i, c := range incomplete {
			for _, sample := range columns[c].Missing {
				filled[i][sample] = shared[c][sample]
			}
		}
		for i, again := range w.shared(filled) {
			shared[incomplete[i]] = again
		}
	}
	whitened := make([]Column, len(columns))
	for c, column := range columns {
		values := shared[c]
		for sample, value := range column.Values[:len(values)] {
			values[sample] = value - values[sample]
		}
		for _, sample := range column.Missing {
			values[sample] = 0
		}
		whitened[c] = Column{values, column.Missing}
	}
	return whitened
}

// LeaveOneOut returns each sample's prediction from all the others, given a column
// and the same once whitened. A discrete response cannot be whitened, and is given
// this as a covariate instead (as in regenie: Mbatchou et al., 2021). With the
// sample's own value left in, it would separate a rare response.
func (w *Whitener) LeaveOneOut(column, whitened []float32) []float32 {
	prediction := make([]float32, len(column))
	for sample, leverage := range w.leverages {
		prediction[sample] = (1-leverage)*column[sample] - whitened[sample]
	}
	return prediction
}

// whitener is Whitener for a model that may still be empty, for which it is nil.
func (m *Model) whitener(samples int) *Whitener {
	if len(m.Directions) == 0 {
		return nil
	}
	return m.Whitener(samples)
}

// each passes on one column after another, whitened unless w is nil.
func (w *Whitener) each(columns []Column) iter.Seq2[int, Column] {
	const valuesAtOnce = 1 << 20
	if w == nil {
		return slices.All(columns)
	}
	return func(yield func(int, Column) bool) {
		c := 0
		for some := range slices.Chunk(columns, max(valuesAtOnce/w.samples, 128)) {
			for _, column := range w.Whiten(some) {
				if c++; !yield(c-1, column) {
					return
				}
			}
		}
	}
}

// whiten returns the columns whitened, which last as long as the arena.
func (m *Model) whiten(columns []Column, samples int, arena *pages.Arena) []Column {
	kept, move := make([]Column, len(columns)), len(m.Directions) > 0 && !pages.Fits(4*samples*len(columns))
	for c, column := range m.whitener(samples).each(columns) {
		if kept[c] = column; move {
			kept[c].Values = arena.Copy(column.Values)
		}
	}
	return kept
}

// inverse returns the model that undoes this one.
func (m *Model) inverse() *Model {
	inverse := &Model{Directions: m.Directions}
	for _, shrink := range m.Shrinks {
		inverse.Shrinks = append(inverse.Shrinks, 1/shrink)
	}
	return inverse
}
