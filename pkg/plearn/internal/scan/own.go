package scan

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/empbayes"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
)

const (
	// A layer's factors are taken from at most so many of its variables. Both bounds
	// serve only to find the effects, so they can be far below those of the adjustment.
	mostMembers, mostFactors = 2048, 40
	// evident is the false discovery rate at which an effect is taken out.
	evident = 0.1
)

// removeOwnEffects takes the target's evident effects out of a view's variables, so
// that no factor can be made of them. The target is given as orthonormal columns.
//
// To take out all that goes with the target would be wrong: the factors could then
// not go with it, and what they confound would pass for its effect. So this follows
// Wang, Zhao, Hastie and Owen (2017). A layer's loadings come from its residuals on the
// target. Its slopes on the target are regressed on those loadings, robustly, and what
// stands out from that fit is the target's own. Where nothing does, nothing changes.
func removeOwnEffects(view *adjust.View, target [][]float32, itself int32) {
	groups := make([][]int32, len(view.Groups))
	for v := range view.Size() {
		if view.Space.Width(v) == 1 && v != itself {
			groups[view.GroupOf[v]] = append(groups[view.GroupOf[v]], v)
		}
	}
	free := view.Samples - 1 - adjust.Columns(view.Covariates) - len(target)
	for _, group := range groups {
		if len(group) == 0 {
			continue
		}
		step := (len(group) + mostMembers - 1) / mostMembers
		factors := factorsBeside(view, target, group, step, min(mostFactors, free/5, len(group)/10))
		rows, errors := project(view, group, slices.Concat(target, factors)), make([]float64, len(group))
		for i, row := range rows {
			errors[i] = math.Sqrt(max(1-float64(kernel.Dot32(row, row)), 1e-4) / float64(max(free-len(factors), 1)))
		}
		for c, column := range target {
			loadings := func(i int) []float32 { return rows[i][len(target):][:len(factors)] }
			var sampled []observation
			for i := 0; i < len(group); i += step {
				sampled = append(sampled, observation{loadings(i), float64(rows[i][c]), errors[i]})
			}
			confounding := robustFit(sampled, len(factors))
			spread := math.Sqrt(1 + floats.Dot(confounding, confounding))
			var candidates []int
			var effects, logP []float64
			for i := range group {
				effect := observation{loadings: loadings(i), slope: float64(rows[i][c])}.residual(confounding)
				if z := effect / (spread * errors[i]); math.Abs(z) > 1.6 { // or else p > evident
					candidates, effects, logP = append(candidates, i), append(effects, effect), append(logP, tails.ChiSquared(z*z, 1))
				}
			}
			for i, logQ := range empbayes.LogQ(logP, float64(len(group))) {
				if logQ <= math.Log(evident) {
					subtract(view, group[candidates[i]], effects[i], column)
				}
			}
		}
	}
}

// factorsBeside returns the components of every so many of the variables, less their fit on the target.
func factorsBeside(view *adjust.View, target [][]float32, variables []int32, step, count int) [][]float32 {
	const passes = 2
	if count <= 0 {
		return nil
	}
	var residuals [][]float32
	for i := 0; i < len(variables); i += step {
		residual := slices.Clone(view.Space.Column(variables[i], 0))
		for _, column := range target {
			slope := kernel.Dot32(residual, column)
			for sample, value := range column {
				residual[sample] -= slope * value
			}
		}
		residuals = append(residuals, residual)
	}
	return pairs.Components(residuals, view.Samples, count, passes)
}

// project returns the products of each variable's first column with the vectors.
func project(view *adjust.View, variables []int32, vectors [][]float32) [][]float32 {
	rows := kernel.NewMatrix(len(variables), len(vectors)).Vectors()
	parallel.Ranges(len(variables), func(from, to int) {
		for i := from; i < to; i++ {
			kernel.Cross32(rows[i], view.Space.Column(variables[i], 0), vectors)
		}
	})
	return rows
}

func subtract(view *adjust.View, v int32, effect float64, column []float32) {
	rest := make([]float64, len(column))
	for sample, value := range view.Space.Column(v, 0) {
		rest[sample] = float64(value) - effect*float64(column[sample])
	}
	for _, sample := range view.Adjusted(v).Missing {
		rest[sample] = 0
	}
	view.Space.Set(v, [][]float64{rest})
}

// observation is a variable's loadings, and its slope on the target with that's standard error.
type observation struct {
	loadings     []float32
	slope, error float64
}

func (o observation) residual(coefficients []float64) float64 {
	for k, loading := range o.loadings {
		o.slope -= coefficients[k] * float64(loading)
	}
	return o.slope
}

// robustFit regresses the slopes on so many loadings by reweighted least squares: with
// Huber's weights until it is near, and then with Tukey's, which give outliers none.
func robustFit(observations []observation, count int) []float64 {
	const huberSteps, steps, huber, tukey = 4, 8, 1.0, 4.0
	coefficients := make([]float64, count)
	if count == 0 {
		return coefficients
	}
	weighted, sizes := kernel.NewMatrix(count+1, len(observations)), make([]float64, len(observations))
	rows := weighted.Vectors()
	for step := range steps {
		for i, o := range observations {
			sizes[i] = math.Abs(o.residual(coefficients)) / o.error
		}
		scale := max(slices.Sorted(slices.Values(sizes))[len(sizes)/2]/0.6745, 1)
		for i, o := range observations {
			size := sizes[i] / scale
			root := math.Sqrt(huber / max(size, huber))
			if step >= huberSteps {
				root = max(1-size*size/(tukey*tukey), 0)
			}
			for k, loading := range o.loadings {
				rows[k][i] = loading * float32(root/o.error)
			}
			rows[count][i] = float32(o.slope * root / o.error)
		}
		products := kernel.Products(weighted, weighted).Vectors()
		square, right := mat.NewSymDense(count, nil), mat.NewVecDense(count, nil)
		for k := range count {
			for l := range k {
				square.SetSym(k, l, float64(products[k][l]))
			}
			square.SetSym(k, k, 1.0001*float64(products[k][k])+1e-3) // which keeps it definite
			right.SetVec(k, float64(products[count][k]))
		}
		var cholesky mat.Cholesky
		if !cholesky.Factorize(square) || cholesky.SolveVecTo(mat.NewVecDense(count, coefficients), right) != nil {
			break
		}
	}
	return coefficients
}
