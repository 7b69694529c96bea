package fit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/bayesnet"
	"github.com/plearn/plearn/pkg/bayesnet/infer"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/glm"
)

const (
	// DefaultPrior is Jeffreys's, for a table.
	DefaultPrior = 0.5

	maxIterations = 200
	// leastGain, for each node that EM fits, ends it. That is a step of about a
	// twentieth of a standard error.
	leastGain = 1e-3
)

// Options says how to estimate.
type Options struct {
	// Prior is the number of imagined samples of each state, in each row of a
	// table and for each coefficient of a logistic node. Any prior gives a linear
	// node its unbiased variance. With 0, the fit is by maximum likelihood.
	Prior float64
	// Tables gives a table to every node that can have one, however few the samples.
	Tables bool
	Seed   uint64
}

// Report tells how a fit went.
type Report struct {
	// Separated counts the logistic nodes that have no maximum-likelihood
	// estimate, and so were given the default prior.
	Separated int `json:"separated"`
	// Iterations is 0 if EM was not needed.
	Iterations int `json:"em_iterations"`
	// Sampled is true if an E-step had to draw the missing values. EM then takes
	// as many steps as their share calls for, and has no Trace.
	Sampled   bool `json:"em_sampled"`
	Converged bool `json:"em_converged"`
	// Trace has the log-likelihood plus the log prior before each M-step, for the
	// nodes whose family has a missing value.
	Trace []float64 `json:"em_trace,omitempty"`
}

// fitter is the state of one Parameters.
type fitter struct {
	Options
	model  *bayesnet.Model
	data   *bayesnet.Data
	priors []float64 // of each node
	// open lists the nodes whose family has a missing value.
	open  []int32
	whole [][]uint8
	sums  [][]float64 // of an open node's whole samples, unless it is logistic
	gaps  *infer.Gaps
}

// Parameters sets those of a model from data that has a column for every node.
// Values that are missing are taken to be so at random.
func Parameters(ctx context.Context, m *bayesnet.Model, data *bayesnet.Data, options Options) (report Report, err error) {
	if !(options.Prior >= 0 && options.Prior <= 1e6) {
		return report, &dataset.InputError{Problem: fmt.Sprintf("--prior cannot be %v", options.Prior), Remedy: "use 0 for maximum likelihood, or a number of samples such as 0.5"}
	}
	// A value that nothing depends on is rightly just left out.
	needsEM := slices.ContainsFunc(m.Order(), func(v int32) bool {
		return len(m.Graph.Children(v)) > 0 && slices.ContainsFunc(data.Columns[v], isMissing)
	})
	f := &fitter{Options: options, model: m, data: data, priors: slices.Repeat([]float64{options.Prior}, len(m.Nodes)), whole: make([][]uint8, len(m.Nodes))}
	f.sums = make([][]float64, len(m.Nodes))
	lacking, order := make([]float64, len(m.Nodes)), depthFirst(m)
	f.forEach(order, func(e *estimator, v int32) {
		e.markWhole(v)
		complete := e.weigh(v)
		if needsEM || complete == 0 {
			lacking[v] = 1 - float64(complete)/float64(len(data.Samples))
		}
		if e.sum(v, f.tabular(v)); lacking[v] == 0 {
			f.estimate(e, v)
			return
		}
		if f.sums[v] = slices.Clone(e.sums); complete < 10+3*m.Columns(v) {
			e.widen(v)
			e.sum(v, f.tabular(v))
		}
		e.estimate(v, DefaultPrior, f.tabular(v)) // EM could never leave a zero
	})
	f.open = slices.DeleteFunc(slices.Clone(order), func(v int32) bool { return lacking[v] == 0 })
	if report.Converged = len(f.open) == 0; !report.Converged {
		// Each step leaves about the missing share of the last one's error.
		share := min(floats.Sum(lacking)/float64(len(f.open)), 0.85)
		f.gaps = infer.FindGaps(m, data, order)
		err = f.iterate(ctx, &report, 1+int(math.Ceil(math.Log(0.01)/math.Log(share))))
	}
	report.Separated = f.separated()
	return report, cmp.Or(err, ctx.Err())
}

func (f *fitter) forEach(nodes []int32, do func(*estimator, int32)) {
	parallel.Ranges(len(nodes), func(from, to int) {
		e := &estimator{model: f.model, data: f.data, whole: f.whole, gaps: f.gaps, regressions: map[int]*glm.Regression{}}
		for _, v := range nodes[from:to] {
			do(e, v)
		}
	})
}

func (f *fitter) tabular(v int32) bool {
	rows := f.model.Rows(v)
	return rows > 0 && (f.Tables || len(f.model.Nodes[v].Parents) <= 1 || f.model.States(v) == 1 || rows*samplesPerRow <= len(f.data.Samples))
}

func (f *fitter) estimate(e *estimator, v int32) {
	if !e.estimate(v, f.priors[v], f.tabular(v)) && f.priors[v] < DefaultPrior {
		f.priors[v] = DefaultPrior
		e.estimate(v, DefaultPrior, false)
	}
}

func (f *fitter) separated() int {
	return floats.Count(func(prior float64) bool { return prior != f.Prior }, f.priors)
}

func (f *fitter) iterate(ctx context.Context, report *Report, sampledSteps int) error {
	shares := make([]float64, len(f.priors)) // of the objective, from each node's prior and whole samples
	for !report.Converged && report.Iterations < maxIterations {
		step, err := f.gaps.Expect(ctx, f.Seed, report.Iterations)
		if err != nil {
			return err
		}
		separated := f.separated()
		report.Iterations, report.Sampled = report.Iterations+1, report.Sampled || !step.Exact
		f.forEach(f.open, func(e *estimator, v int32) {
			if !report.Sampled {
				shares[v] = e.logPrior(v, f.priors[v]) + e.logLikelihood(v)
			}
			if e.complete(v, f.sums[v]) {
				f.estimate(e, v)
			}
		})
		report.Trace = append(report.Trace, step.LogLikelihood+floats.Sum(shares))
		switch last := len(report.Trace) - 1; {
		case report.Sampled:
			report.Trace, report.Converged = nil, report.Iterations >= sampledSteps
		case f.separated() > separated:
			report.Trace = nil // a new prior makes it another objective
		case last > 0:
			report.Converged = report.Trace[last]-report.Trace[last-1] < leastGain*float64(len(f.open))
		}
	}
	return nil
}
