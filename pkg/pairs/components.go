package pairs

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/plearn/plearn/internal/base/kernel"
)

// Components returns the leading principal components of columns of so many
// samples, as padded vectors of unit length, by randomised subspace iteration
// (Halko, Martinsson and Tropp, 2011). Each pass multiplies by XX' once. A
// component beyond the columns' rank is zero.
func Components(columns [][]float32, samples, count, passes int) [][]float32 {
	const spare = 8 // further vectors, which speed the convergence of the last
	width := min(count+spare, samples, len(columns))
	mixtures, random := kernel.NewMatrix(len(columns), width), rand.New(rand.NewPCG(1, 1))
	for k := range width {
		for c := range columns {
			mixtures.Row(c)[k] = float32(random.NormFloat64())
		}
	}
	var basis *kernel.Matrix
	for range passes {
		basis = Orthonormal(kernel.Mixtures(mixtures, width, columns, samples).Vectors(), samples)
		mixtures = basis.Packed().Of(columns, samples)
	}
	mixtures = mixtures.Transposed(width)
	return kernel.Products(Eigenvectors(kernel.Products(mixtures, mixtures), min(count, width)), basis.Transposed(samples)).Vectors()
}

// Orthonormal returns padded vectors of so many samples, each less its part along
// the earlier ones and of unit length, or zero if nothing is left of it.
func Orthonormal(vectors [][]float32, samples int) *kernel.Matrix {
	basis, wide := kernel.NewMatrix(len(vectors), samples), make([][]float64, len(vectors))
	for k, vector := range vectors {
		wide[k] = make([]float64, basis.Stride)
		kernel.Widen(wide[k], vector)
	}
	orthonormalise(wide)
	for k, vector := range wide {
		kernel.Narrow(basis.Row(k), vector)
	}
	return basis
}

// Eigenvectors returns so many of a symmetric matrix as rows, from that of
// the largest eigenvalue down.
func Eigenvectors(square *kernel.Matrix, count int) *kernel.Matrix {
	symmetric, vectors := mat.NewSymDense(square.Rows, nil), kernel.NewMatrix(count, square.Rows)
	for i, row := range square.Vectors() {
		for j, value := range row[:i+1] {
			symmetric.SetSym(i, j, float64(value))
		}
	}
	var eigen mat.EigenSym
	if eigen.Factorize(symmetric, true) {
		var all mat.Dense
		eigen.VectorsTo(&all)
		for k, vector := range vectors.Vectors() {
			for i := range square.Rows {
				vector[i] = float32(all.At(i, square.Rows-1-k))
			}
		}
	}
	return vectors
}
