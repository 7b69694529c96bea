package pairs

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/plearn/plearn/internal/kernel"
)

const (
	// MaxComponents leaves spare vectors in the panel, which speed convergence.
	MaxComponents = kernel.PanelWidth - 14
	// maxComponentColumns is more than any component above the noise needs.
	maxComponentColumns = 1 << 15
	componentIterations = 10
)

// Component is a principal component of some variables' columns.
type Component struct {
	// Scores has a value for each sample, with mean 0 and variance 1.
	Scores []float32
	// AboveNoise tells whether its variance passes the Marchenko-Pastur edge,
	// the most that independent columns would give.
	AboveNoise bool
}

// Unit returns the scores as a padded column of unit length.
func (c Component) Unit() []float32 {
	unit := make([]float32, kernel.Padded(len(c.Scores)))
	for sample, score := range c.Scores {
		unit[sample] = score / float32(math.Sqrt(float64(len(c.Scores))))
	}
	return unit
}

// Components returns the variables' leading components, by subspace iteration.
// count must not exceed MaxComponents or the rank of the columns.
func (s *Space) Components(variables []int32, count int) []Component {
	var columns [][]float32
	for i := 0; i < len(variables); i += (len(variables) + maxComponentColumns - 1) / maxComponentColumns {
		columns = append(columns, s.Own(variables[i])...)
	}
	byColumn, bySample := kernel.NewMatrix(len(columns), s.samples), kernel.NewMatrix(s.samples, len(columns))
	for c, column := range columns {
		copy(byColumn.Row(c), column)
	}
	const stripe = 16 // columns transposed at a time: one cache line of each row
	for first := 0; first < len(columns); first += stripe {
		for sample := range s.samples {
			row := bySample.Row(sample)
			for c := first; c < min(first+stripe, len(columns)); c++ {
				row[c] = columns[c][sample]
			}
		}
	}

	width := min(count+kernel.PanelWidth-MaxComponents, s.samples, len(columns))
	basis, image := make([][]float64, width), make([][]float64, width)
	random := rand.New(rand.NewPCG(1, 1))
	for k := range basis {
		basis[k], image[k] = make([]float64, byColumn.Stride), make([]float64, byColumn.Stride)
		for sample := range s.samples {
			image[k][sample] = random.NormFloat64()
		}
	}
	var panel kernel.Panel
	bySamples, byColumns := make([]kernel.Row, s.samples, s.samples+kernel.RowGroup), make([]kernel.Row, len(columns), len(columns)+kernel.RowGroup)
	for range componentIterations {
		basis, image = image, basis
		orthonormalise(basis)
		for k, vector := range basis {
			for sample := range bySamples {
				bySamples[sample][k] = float32(vector[sample])
			}
		}
		panel.PackRows(bySamples)
		panel.Multiply(byColumns, byColumn, 0)
		panel.PackRows(byColumns)
		panel.Multiply(bySamples, bySample, 0)
		for k, vector := range image {
			for sample := range bySamples {
				vector[sample] = float64(bySamples[sample][k])
			}
		}
	}
	edge := 1 + math.Sqrt(float64(len(columns))/s.free)
	return s.rotate(basis, image, min(count, width), edge*edge)
}

// rotate finds the components inside an orthonormal basis, given its image
// under XX' (the Rayleigh-Ritz step).
func (s *Space) rotate(basis, image [][]float64, count int, noise float64) []Component {
	width := len(basis)
	projected := mat.NewSymDense(width, nil)
	for i := range basis {
		for j := range i + 1 {
			projected.SetSym(i, j, kernel.Dot(basis[i], image[j]))
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(projected, true) {
		return nil
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	variances, components := eigen.Values(nil), make([]Component, count)
	for c := range components {
		scores := make([]float64, len(basis[0]))
		for i, vector := range basis {
			kernel.AddScaled(scores, scores, vectors.At(i, width-1-c)*math.Sqrt(float64(s.samples)), vector)
		}
		components[c] = Component{make([]float32, s.samples, len(scores)), variances[width-1-c] > noise}
		kernel.Narrow(components[c].Scores, scores)
	}
	return components
}
