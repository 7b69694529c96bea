package scan

import (
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/plearn/internal/outcome"
)

// testOutcomes returns a row for each outcome, which is the response here too. Two
// outcomes cannot be tested against each other.
func (s *scanner) testOutcomes() (rows []Row) {
	if s.itself < 0 {
		return nil
	}
	for _, node := range outcome.Nodes(s.Set) {
		turned := &scanner{Set: s.Set, target: s.Outcome(node), itself: -1, view: s.view}
		model, t := glm.NewModel(s.Samples), turned.newResponder()
		model.Condition(turned.target.Response, s.covariates()...)
		marginal, adjusted := model.Test(s.target.Predictor, false), t.test(s.itself, nil)
		direct := t.test(s.itself, turned.targetBlanket(turned.closestToResiduals(t, nil)))
		direct.LogP = max(direct.LogP, adjusted.LogP)
		rows = append(rows, Row{node, marginal.Samples, associationOf(marginal), associationOf(adjusted), associationOf(direct)})
	}
	return rows
}
