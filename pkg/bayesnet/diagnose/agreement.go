package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/plearn/plearn/pkg/bayesnet"
)

// donors is how many other samples stand for another patient.
const donors = 12

// agreement tells whether a sample's layers belong together. Two things join
// layers: the arcs between them, and the hidden factors.
type agreement struct {
	model   *bayesnet.Model
	data    *bayesnet.Data
	layers  []string
	layerOf []int // -1 for a covariate or factor
	factors []int32

	// By layer and sample: the arcs' log odds, and what its numbers say of each factor.
	arcs [][]float64
	says [][][]float64
}

func newAgreement(m *bayesnet.Model, data *bayesnet.Data) *agreement {
	a := &agreement{model: m, data: data, layerOf: slices.Repeat([]int{-1}, len(m.Nodes))}
	for v, node := range m.Nodes {
		if node.Role == bayesnet.RoleFactor {
			a.factors = append(a.factors, int32(v))
		} else if node.Role == "" {
			if !slices.Contains(a.layers, node.Layer) {
				a.layers = append(a.layers, node.Layer)
				a.arcs, a.says = append(a.arcs, make([]float64, len(data.Samples))), append(a.says, make([][]float64, len(data.Samples)))
			}
			a.layerOf[v] = slices.Index(a.layers, node.Layer)
		}
	}
	return a
}

// measure takes in a sample that the model's parameters have not seen.
func (a *agreement) measure(sample int, values []float64) {
	for v, layer := range a.layerOf {
		if v := int32(v); len(a.layers) > 1 && layer >= 0 && a.model.Complete(v, values) {
			a.measureArcs(v, sample, values)
			if a.model.States(v) == 0 && len(a.factors) > 0 {
				a.measureFactors(v, sample, values)
			}
		}
	}
}

// measureArcs compares a node's density with that given other samples' values
// of each parent in another layer.
func (a *agreement) measureArcs(v int32, sample int, values []float64) {
	for _, parent := range a.model.Nodes[v].Parents {
		if a.layerOf[parent] < 0 || a.layerOf[parent] == a.layerOf[v] {
			continue
		}
		own, column := values[parent], a.data.Columns[parent]
		densities := append(make([]float64, 0, donors+1), a.model.LogDensity(v, values))
		for donor := 1; donor <= donors; donor++ {
			if values[parent] = float64(column[(sample+donor*len(column)/(donors+1))%len(column)]); !math.IsNaN(values[parent]) {
				densities = append(densities, a.model.LogDensity(v, values))
			}
		}
		values[parent] = own
		odds := densities[0] - floats.LogSumExp(densities) + math.Log(float64(len(densities)))
		a.arcs[a.layerOf[v]][sample] += odds
		a.arcs[a.layerOf[parent]][sample] += odds
	}
}

// measureFactors adds the slope of a number's log-density in each factor, at zero.
func (a *agreement) measureFactors(v int32, sample int, values []float64) {
	m, node := a.model, &a.model.Nodes[v]
	residual, column, loadings := values[v]-m.Mean(v, values), 1, make([]float64, len(a.factors))
	for _, parent := range node.Parents {
		if factor, is := slices.BinarySearch(a.factors, parent); is {
			loadings[factor] = node.Weights[column]
			residual += loadings[factor] * values[parent]
		}
		column += m.Predictors(parent)
	}
	says := &a.says[a.layerOf[v]][sample]
	if *says == nil {
		*says = make([]float64, len(a.factors))
	}
	floats.AddScaled(*says, residual/(node.SD*node.SD), loadings)
}

// logOdds returns, for each sample, those that a layer and the rest are one
// patient's and not two's. The model is far too sure of what a layer says of the
// factors, so that is judged by how the samples at hand agree.
func (a *agreement) logOdds(layer int) []float64 {
	odds, k := slices.Clone(a.arcs[layer]), len(a.factors)
	var samples []int
	var rows []float64 // what the layer says, and then the rest
	for sample, own := range a.says[layer] {
		rest := make([]float64, k)
		for other, says := range a.says {
			if other != layer && says[sample] != nil {
				floats.Add(rest, says[sample])
			}
		}
		if own != nil && floats.Norm(rest, 1) > 0 {
			samples, rows = append(samples, sample), append(append(rows, own...), rest...)
		}
	}
	if len(samples) <= 3*k {
		return odds
	}
	both := mat.NewDense(len(samples), 2*k, rows)
	together, own, rest := logDensities(both), logDensities(both.Slice(0, len(samples), 0, k)), logDensities(both.Slice(0, len(samples), k, 2*k))
	for i, sample := range samples {
		odds[sample] += together[i] - own[i] - rest[i]
	}
	return odds
}

// logDensities returns each row's under a Gaussian fitted to them all, less a
// constant for each column.
func logDensities(rows mat.Matrix) []float64 {
	n, k := rows.Dims()
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, rows, nil)
	mean, densities := mat.NewVecDense(k, nil), make([]float64, n)
	for j := range k {
		mean.SetVec(j, stat.Mean(mat.Col(nil, j, rows), nil))
		covariance.SetSym(j, j, 1.01*covariance.At(j, j)+1e-9) // a layer may have fewer numbers than there are factors
	}
	var root mat.Cholesky
	if !root.Factorize(&covariance) {
		return densities
	}
	for i := range densities {
		distance := stat.Mahalanobis(mat.NewVecDense(k, mat.Row(nil, i, rows)), mean, &root)
		densities[i] = -(distance*distance + root.LogDet()) / 2
	}
	return densities
}
