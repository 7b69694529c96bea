package plearn_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/simulate"
)

func TestExplainRepeatsTheRunsTests(t *testing.T) {
	simulated, err := simulate.Generate(simulate.Design{Kind: simulate.Random, Samples: 200, Variables: 40, Hidden: true, Seed: 3})
	if err != nil {
		t.Fatal(err)
	}
	for _, method := range []string{plearn.MethodAveraged, plearn.MethodRefined, plearn.MethodPaper} {
		options := plearn.DefaultOptions()
		options.Method, options.Factors = method, "3"
		job, err := plearn.NewJob(simulated.Data, options)
		if err != nil {
			t.Fatal(err)
		}
		r, err := job.Learn(t.Context(), plearn.Local{Threads: 2}, nil)
		if err != nil || len(r.Edges) < 8 {
			t.Fatalf("%s: too few edges, or %v", method, err)
		}
		gaussian := 0
		for _, e := range r.Edges[:8] {
			x, err := plearn.Explain(simulated.Data, r, e.From, e.To)
			if err != nil {
				t.Fatal(err)
			}
			if gap := math.Abs(x.LogP-e.LogP) + math.Abs(x.Sides[0].Test.LogP-e.LogPFrom) + math.Abs(x.Sides[1].Test.LogP-e.LogPTo); !(gap < 1e-6) {
				t.Errorf("%s: log p is %v, and was %+v", method, x.LogP, e)
			}
			// A Gaussian response's effect is the correlation of the residuals that are drawn.
			for _, side := range x.Sides {
				if len(side.Levels) > 0 {
					continue
				}
				if gaussian++; !(math.Abs(stat.Correlation(side.Own, side.Other, nil)-side.Test.Effect) < 1e-4) {
					t.Errorf("%s: the residuals of %s do not give its effect", method, side.Name)
				}
			}
		}
		if gaussian == 0 {
			t.Errorf("%s: no response was Gaussian", method)
		}
	}
}
