package glm

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat/distuv"
)

// modelMatrix returns each sample's intercept, numbers and indicators.
func modelMatrix(n int, columns []column) [][]float64 {
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = []float64{1}
		for _, c := range columns {
			if c.levels == 0 {
				rows[i] = append(rows[i], float64(c.values[i]))
				continue
			}
			indicators := make([]float64, c.levels)
			indicators[int(c.values[i])] = 1
			rows[i] = append(rows[i], indicators[1:]...)
		}
	}
	return rows
}

// penalisedLikelihood is ℓ + ½ log det I of the multinomial logit, as defined.
func penalisedLikelihood(y column, rows [][]float64, beta []float64) (sum float64) {
	classes := y.levels - 1
	information, logMean := make([]float64, len(beta)*len(beta)), make([]float64, y.levels)
	mean := make([]float64, classes)
	for i, x := range rows {
		clear(logMean)
		for j, b := range beta {
			logMean[1+j%classes] += b * x[j/classes]
		}
		floats.AddConst(-floats.LogSumExp(logMean), logMean)
		sum += logMean[int(y.values[i])]
		for a := range mean {
			mean[a] = math.Exp(logMean[1+a])
		}
		for j := range beta {
			for k := range beta {
				covariance := -mean[j%classes] * mean[k%classes]
				if j%classes == k%classes {
					covariance += mean[j%classes]
				}
				information[j*len(beta)+k] += covariance * x[j/classes] * x[k/classes]
			}
		}
	}
	logDeterminant, _ := mat.LogDet(mat.NewDense(len(beta), len(beta), information))
	return sum + logDeterminant/2
}

// searchMaximum moves the first so many coefficients by numerical derivatives.
func searchMaximum(t *testing.T, y column, rows [][]float64, free int) float64 {
	t.Helper()
	beta := make([]float64, len(rows[0])*(y.levels-1))
	loss := func(x []float64) float64 {
		copy(beta, x)
		return -penalisedLikelihood(y, rows, beta)
	}
	gradient := func(dst, x []float64) { fd.Gradient(dst, loss, x, &fd.Settings{Formula: fd.Central}) }
	found, err := optimize.Minimize(optimize.Problem{Func: loss, Grad: gradient}, make([]float64, free),
		&optimize.Settings{GradientThreshold: 1e-5}, &optimize.BFGS{})
	if err != nil {
		t.Fatal(err)
	}
	return -found.F
}

// logistf has no multinomial model, and stops short of the maximum where a
// number separates the response completely.
func TestFirthMaximisesItsDefinition(t *testing.T) {
	const n = 150
	s := newStudy(1, n)
	for formula, ask := range map[string]bool{
		"split ~ x": false, "split ~ x | z c": false, "split ~ z | x": false,
		"thirds ~ x": false, "thirds ~ z | x": false, "thirds ~ split | z": false, "thirds ~ split": false,
		"f4 ~ rare | y": false, "f3 ~ x | b": true, "f3 ~ f4": true,
	} {
		columns := s.columns(formula)
		y, given := columns[0], columns[2:]
		rows := modelMatrix(n, append(slices.Clone(given), columns[1]))
		all, null := len(rows[0])*(y.levels-1), len(modelMatrix(n, given)[0])*(y.levels-1)
		statistic := 2 * (searchMaximum(t, y, rows, all) - searchMaximum(t, y, rows, null))
		want := math.Log(distuv.ChiSquared{K: float64(all - null)}.Survival(statistic))
		if got := fresh(columns, ask); !got.Firth || got.DF != all-null || !(math.Abs(got.LogP-want) <= 1e-6) {
			t.Errorf("%s: got %+v, want the statistic %v and log p %v on %d", formula, got, statistic, want, all-null)
		}
	}
}
