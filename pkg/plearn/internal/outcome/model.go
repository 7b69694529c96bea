package outcome

import (
	"cmp"
	"math"
	"slices"

	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/empbayes"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
	"github.com/plearn/plearn/pkg/survival"
)

// Model is Cox's model of an outcome on the covariates and its blanket, in the samples that have all of them.
type Model struct {
	Node    int32
	Terms   []Term // the blanket, strongest first, and then the user's covariates
	Samples int
	Firth   bool
	// LogPProportional tests that all hazard ratios are constant in time.
	LogPProportional float64
	HeldOut          survival.Pairs
}

// Term is a variable of a Model. A covariate has the zero Member.
type Term struct {
	Member
	Prepared         *prepare.Variable
	Covariate        bool
	Parent           bool
	SumsUp           bool // it is no parent only because its neighbours or the factors could be
	Test             glm.Result
	LogPProportional float64
	Coefficients     []glm.Coefficient
}

// Learn adds the edges and arcs of every outcome to a run that a method has
// finished, and returns their models. folds is Folds, or 0 for no concordance.
func Learn(r *engine.Run, folds int) (models []Model) {
	s := stage{Outcomes: Nodes(r.Set), Folds: folds}
	for _, factor := range r.Factors {
		s.Factors = append(s.Factors, factor.Unit)
	}
	choices := engine.Execute(r, s)
	var near []int32 // the members, and their blankets
	for _, c := range choices {
		for _, member := range c.Members {
			near = append(append(near, member.Variable), r.Blankets[member.Variable]...)
		}
	}
	predictors := r.Predictors(near)
	for i, node := range s.Outcomes {
		own := choices[i*(1+folds):][:1+folds]
		m := fit(r.Job, node, own[0].Members, predictors)
		for _, c := range own[1:] {
			m.HeldOut.Add(c.Pairs)
		}
		m.join(r, predictors)
		models = append(models, m)
	}
	return models
}

// Nodes returns the outcomes in use.
func Nodes(set *vars.Set) (nodes []int32) {
	for i := range set.Outcomes {
		nodes = append(nodes, set.Outcomes[i].Node)
	}
	return nodes
}

// Seconds predicts the time of Learn, with a blanket of a usual size.
func Seconds(j *engine.Job) float64 {
	const screens, valueSeconds = 15 + 4*Folds, 0.2e-9
	return float64(len(Nodes(j.Set))) * screens * valueSeconds * float64(j.Samples) * float64(j.Columns()+5000)
}

func fit(j *engine.Job, node int32, members []Member, predictors map[int32]*prepare.Variable) Model {
	given, _ := adjust.Covariates(j.Data)
	m, fixed, model := Model{Node: node}, len(given), glm.NewModel(j.Samples)
	slices.SortFunc(members, func(a, b Member) int { return int(a.Variable - b.Variable) })
	for _, member := range members {
		given = append(given, predictors[member.Variable].Predictor)
	}
	model.Condition(j.Outcome(node).Response, given...)
	coefficients, firth := model.Coefficients(false)
	drifts, all := model.Proportionality()
	m.Samples, m.Firth, m.LogPProportional = model.Null().Samples, firth, all.LogP
	add := func(place int, t Term) {
		t.Test, t.LogPProportional, t.Coefficients = model.TestGiven(place, false), drifts[place].LogP, coefficients[place]
		m.Terms = append(m.Terms, t)
	}
	for i, member := range members {
		add(fixed+i, Term{Member: member, Prepared: predictors[member.Variable]})
	}
	slices.SortStableFunc(m.Terms, func(a, b Term) int { return cmp.Compare(a.Test.LogP, b.Test.LogP) })
	for i := range j.Data.Covariates {
		add(fixed-len(j.Data.Covariates)+i, Term{Prepared: &j.Data.Covariates[i], Covariate: true})
	}
	return m
}

// Blanket returns the terms that are not covariates.
func (m *Model) Blanket() []Term {
	if i := slices.IndexFunc(m.Terms, func(t Term) bool { return t.Covariate }); i >= 0 {
		return m.Terms[:i]
	}
	return m.Terms
}

// join gives an edge to the likeliest members, for as long as the expected share of
// false ones is within the run's rate. Each must also pass at that rate by its q-value.
func (m *Model) join(r *engine.Run, predictors map[int32]*prepare.Variable) {
	blanket, required := m.Blanket(), r.Rules.OfOutcome[m.Node].Required
	logQ, order := logQValues(r.Job, blanket), make([]int, len(blanket))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(blanket[b].Probability, blanket[a].Probability) })
	var taken, wrong float64
	for _, i := range order {
		t := &blanket[i]
		from, probability := r.NodeOf[t.Variable], math.Round(t.Probability/engine.Grain)*engine.Grain
		e := engine.Edge{From: min(from, m.Node), To: max(from, m.Node), Effect: t.Test.Effect, LogP: t.Test.LogP, LogQ: logQ[i], LogPFrom: t.Test.LogP, LogPTo: t.Test.LogP}
		switch {
		case slices.Contains(required, t.Variable):
			e.Rule = engine.Required
		case t.Probability > 0.5 && wrong+1-t.Probability <= r.Options.FDR*(taken+1) && logQ[i] <= math.Log(r.Options.FDR):
			if t.SumsUp = !m.actsAlone(r, t, predictors); t.SumsUp {
				continue
			}
			taken, wrong = taken+1, wrong+1-t.Probability
		default:
			continue
		}
		arc := engine.Arc{From: from, To: m.Node, Directed: true, ByRule: true}
		if r.Method.Properties.Probabilities {
			e.Probability, arc.Probability, arc.Direction = probability, probability, 1
		}
		if r.Method.Properties.Arcs {
			e.Kind, r.Arcs = engine.Direct, append(r.Arcs, arc)
		}
		t.Parent, r.Edges = true, append(r.Edges, e)
	}
}

// actsAlone tests a member given also its own blanket and the hidden factors. Where many
// variables each act a little, one that merely sums them up beats every single rival.
// But they reach it through those, so it then has little left of its own.
func (m *Model) actsAlone(r *engine.Run, t *Term, predictors map[int32]*prepare.Variable) bool {
	outcome := r.Outcome(m.Node)
	given, _ := adjust.Covariates(r.Data)
	room, seen := adjust.Columns(given)+outcome.Minority/2, []int32{t.Variable}
	give := func(v *glm.Variable) {
		if adjust.Columns(given)+len(v.Columns) <= room {
			given = append(given, filled(v, r.Samples))
		}
	}
	var variables []int32
	for _, member := range m.Blanket() {
		variables = append(variables, member.Variable)
	}
	for _, v := range append(variables, r.Blankets[t.Variable]...) {
		if !slices.Contains(seen, v) && !slices.Contains(r.Rules.OfOutcome[m.Node].Forbidden, v) {
			seen = append(seen, v)
			give(predictors[v].Predictor)
		}
	}
	for _, factor := range r.Factors {
		give(glm.Numeric(factor.Unit))
	}
	model := glm.NewRoughModel(r.Samples)
	model.Condition(outcome.Response, given...)
	// The member was chosen for looking strong in these same data. That calls for a
	// stricter level, unless it is so strong that it needed no luck to be chosen.
	const stricter, beyondLuck = 50, 1e-11
	level := r.Options.FDR
	if t.Test.LogP > math.Log(beyondLuck) {
		level /= stricter
	}
	return model.Test(t.Prepared.Predictor, false).LogP <= math.Log(level)
}

// logQValues is Benjamini and Hochberg's test among all variables, with the same weight
// for each group. It counts on no discovery outside the blanket.
func logQValues(j *engine.Job, blanket []Term) []float64 {
	sizes, weighted := groupSizes(j), make([]float64, len(blanket))
	for i, t := range blanket {
		weighted[i] = t.Test.LogP + math.Log(float64(len(sizes)*sizes[j.GroupOf[t.Variable]]))
	}
	logQ := empbayes.LogQ(weighted, 1)
	for i, t := range blanket {
		logQ[i] = max(logQ[i], t.Test.LogP)
	}
	return logQ
}
