// Package scan tests every variable against one target, three ways: given the
// covariates, also given the broad structure, and also given the blankets. It looks
// at no pair of two other variables but those that go with the target, so it costs
// a few passes over the data where a network costs p.
package scan

import (
	"cmp"
	"context"
	"slices"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/empbayes"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/factors"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Association becomes a plearn.Association.
type Association struct{ Effect, LogP, LogQ float64 }

func associationOf(test glm.Result) Association {
	return Association{Effect: test.Effect, LogP: test.LogP}
}

// Row becomes a plearn.TargetTest, which describes its fields.
type Row struct {
	Variable                   int32 // a node
	Samples                    int
	Marginal, Adjusted, Direct Association
}

// scanner holds one target's scan. Its rows are by variable.
type scanner struct {
	*vars.Set
	target *prepare.Variable
	itself int32 // the target as a variable, or -1 if it can only be a response
	view   *adjust.View
	rows   []Row
}

// target returns a row for each other variable of a set with no decoys, strongest
// first. factorCount is as in factors.Of.
func target(ctx context.Context, set *vars.Set, node int32, factorCount int) ([]Row, error) {
	s := &scanner{Set: set, target: set.Node(node), itself: int32(slices.Index(set.NodeOf, node)), rows: make([]Row, set.Size())}
	for _, step := range []func(){s.testMarginally, func() { s.adjust(factorCount) }, s.testAdjusted, s.testDirectly} {
		if step(); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	rows := s.rows
	if s.itself >= 0 {
		rows = slices.Delete(rows, int(s.itself), int(s.itself)+1)
	}
	rows = append(rows, s.testOutcomes()...)
	parallel.Go(3, func(way int) {
		of := func(i int) *Association {
			return [...]*Association{&rows[i].Marginal, &rows[i].Adjusted, &rows[i].Direct}[way]
		}
		logP := make([]float64, len(rows))
		for i := range rows {
			logP[i] = of(i).LogP
		}
		for i, logQ := range empbayes.LogQ(logP, float64(len(rows))) {
			of(i).LogQ = logQ
		}
	})
	slices.SortFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Marginal.LogP, b.Marginal.LogP), int(a.Variable-b.Variable))
	})
	return rows, nil
}

// Seconds predicts the time of one scan: that of the adjustment, and two exact tests a variable.
func Seconds(j *engine.Job) float64 {
	return factors.AllSeconds(j) + 2*30e-9*float64(j.Samples)*float64(j.Size())
}

func (s *scanner) covariates() []*glm.Variable {
	covariates, _ := adjust.Covariates(s.Data)
	return covariates
}

// eachOther passes runs of the variables besides the target, each run to a function of its own.
func (s *scanner) eachOther(begin func() func(w int32)) {
	parallel.Ranges(int(s.Size()), func(from, to int) {
		use := begin()
		for w := int32(from); w < int32(to); w++ {
			if w != s.itself {
				use(w)
			}
		}
	})
}

// testMarginally does what plearn.Test does for one variable.
func (s *scanner) testMarginally() {
	s.eachOther(func() func(int32) {
		model := glm.NewModel(s.Samples)
		model.Condition(s.target.Response, s.covariates()...)
		return func(w int32) {
			test := model.Test(s.Values(w).Predictor, s.itself >= 0 && s.BothMutations(s.itself, w))
			s.rows[w] = Row{Variable: s.NodeOf[w], Samples: test.Samples, Marginal: associationOf(test)}
		}
	})
}

// adjust estimates a run's adjustment, but from data without the target's own effects.
func (s *scanner) adjust(factorCount int) {
	everyPair, _ := pairs.NewMask(s.Size())
	var model adjust.Model
	if factorCount != 0 {
		view := adjust.NewView(s.Set, everyPair, model, nil)
		removeOwnEffects(view, new(pairs.Residuals).Keep(adjust.Linear(glm.NewModel(s.Samples), s.target, view.Covariates)), s.itself)
		model = factors.Of(view, factorCount)
	}
	s.view = adjust.NewView(s.Set, everyPair, model, nil)
}

func (s *scanner) testAdjusted() {
	s.eachOther(func() func(int32) {
		t := s.newResponder()
		return func(w int32) {
			test := t.test(w, nil)
			s.rows[w].Adjusted = associationOf(test)
			s.rows[w].Direct = s.rows[w].Adjusted
		}
	})
}
