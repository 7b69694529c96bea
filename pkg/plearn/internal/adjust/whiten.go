package adjust

import (
	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/plearn/internal/mixed"
)

// whitener whitens one batch of variables after another. It is not safe for concurrent use.
type whitener struct {
	*View
	*mixed.Whitener
	regression *glm.Model
	scorer     prepare.Scorer
	columns    []mixed.Column
}

// batchSize is how many variables are whitened by one matrix product.
const batchSize = 96

// whiten returns the predictors of as many variables as there are predictions, from the
// first on, and sets the discrete ones' predictions.
func (w *whitener) whiten(first int32, predictions []glm.Variable) (predictors []*glm.Variable) {
	w.columns = w.columns[:0]
	for i := range predictions {
		variable := w.Values(first + int32(i))
		if w.add(variable.Predictor); variable.Response != variable.Predictor {
			w.add(variable.Response)
		}
	}
	whitened, next := w.Whiten(w.columns), 0
	for i := range predictions {
		variable := w.Values(first + int32(i))
		predictor := &glm.Variable{Missing: variable.Predictor.Missing}
		for _, column := range whitened[next:][:len(variable.Predictor.Columns)] {
			predictor.Columns = append(predictor.Columns, column.Values)
		}
		if variable.Response != variable.Predictor {
			next += len(predictor.Columns)
		}
		if prediction := &predictions[i]; variable.Response.Discrete {
			for c := next; c < next+len(variable.Response.Columns); c++ {
				prediction.Columns = append(prediction.Columns, w.LeaveOneOut(w.columns[c].Values, whitened[c].Values))
			}
		} else {
			// Whitening leaves heavy tails, in which a rare mutation's carriers would find false partners.
			kernel.Product32(predictor.Columns[0], predictor.Columns[0], w.weights)
			if w.Data.NormalScores {
				w.scorer.NormalScores(predictor.Columns[0][:w.Samples], predictor.Missing)
			}
		}
		predictors, next = append(predictors, predictor), next+len(variable.Response.Columns)
	}
	return predictors
}

// add lists a variable's residuals on the covariates.
func (w *whitener) add(v *glm.Variable) {
	for _, residual := range w.regression.Residualise(v, w.Covariates...) {
		column := mixed.Column{Values: make([]float32, len(residual)), Missing: v.Missing}
		kernel.Narrow(column.Values, residual)
		w.columns = append(w.columns, column)
	}
}
