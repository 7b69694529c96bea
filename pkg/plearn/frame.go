package plearn

import (
	"github.com/plearn/plearn/internal/parallel"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
)

// frame is a job's variables adjusted for all that every test is given.
type frame struct {
	*Job
	covariates []*glm.Variable
	space      *pairs.Space
}

func covariatesOf(data *prepare.Data) (covariates []*glm.Variable) {
	if data.Burden != nil {
		covariates = append(covariates, data.Burden)
	}
	for _, covariate := range data.Covariates {
		covariates = append(covariates, covariate.Predictor)
	}
	return covariates
}

func newFrame(j *Job) *frame {
	f := &frame{Job: j, covariates: covariatesOf(j.data)}
	widths := make([]int, len(j.variables))
	for v, variable := range j.variables {
		widths[v] = len(variable.Predictor.Columns)
	}
	f.space = pairs.NewSpace(j.data.Samples, columnsOf(f.covariates...), widths)
	parallel.Ranges(len(j.variables), func(from, to int) {
		model := glm.NewModel(j.data.Samples)
		for v := int32(from); v < int32(to); v++ {
			variable := j.variables[v]
			f.space.Set(v, model.Residualise(variable.Predictor, f.covariates...))
			if response := variable.Response; response.Discrete && len(response.Columns) == 1 {
				f.space.SetPattern(v, response.Columns[0])
			}
		}
	})
	return f
}

func columnsOf(variables ...*glm.Variable) (columns int) {
	for _, v := range variables {
		columns += len(v.Columns)
	}
	return columns
}

func (j *Job) discrete(v int32) bool { return j.variables[v].Response.Discrete }
