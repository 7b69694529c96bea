package conditional

import (
	"maps"
	"math"
	"slices"

	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
)

// Marry ends a restricted run, in which regulators were not tested against each
// other: it joins those that share a child, as a moral graph must, by edges of
// this kind. A couple rests on the two links to its surest child.
func Marry(r *engine.Run, kind string) {
	type link struct {
		parent int32
		engine.Edge
	}
	regulator, parents, couples := r.Rules.Regulator, map[int32][]link{}, map[pairs.Pair]engine.Edge{}
	for _, e := range r.Edges {
		from, child := r.VariableOf[e.From], r.VariableOf[e.To]
		if regulator(child) {
			from, child = child, from
		}
		if !regulator(from) || regulator(child) || e.Kind == engine.CoParents {
			continue
		}
		for _, other := range parents[child] {
			couple, through := pairs.Of(from, other.parent), Through(r.Job, child, e, other.Edge)
			if known, ok := couples[couple]; r.Rules.Edges.Allows(couple.A, couple.B) && (!ok || through.LogQ < known.LogQ) {
				couples[couple] = through
			}
		}
		parents[child] = append(parents[child], link{from, e})
	}
	for i := range r.Edges { // the method may have joined some already
		if ends := r.Ends(&r.Edges[i]); regulator(ends.From) && regulator(ends.To) {
			r.Edges[i].Rule = engine.Married
			delete(couples, pairs.Of(ends.From, ends.To))
		}
	}
	stage := Tests{Label: engine.Conditional, Pairs: slices.SortedFunc(maps.Keys(couples), pairs.Compare), Blankets: r.Blankets}
	for _, e := range stage.Run(r) {
		own, edge := e.Edge(r.Job, 0), couples[e.Pair]
		edge.From, edge.To, edge.LogPFrom, edge.LogPTo, edge.Rule, edge.Kind = own.From, own.To, own.LogPFrom, own.LogPTo, engine.Married, kind
		r.Edges = append(r.Edges, edge)
	}
}

// Through returns the evidence that two links give for their parents' edge: that of
// the weaker, and the partial correlation that they imply, which is minus their product.
func Through(j *engine.Job, child int32, first, second engine.Edge) engine.Edge {
	through := engine.Edge{
		Via: j.Described(child).Name, Effect: -first.Effect * second.Effect, Probability: min(first.Probability, second.Probability),
		LogP: max(first.LogP, second.LogP), LogQ: max(first.LogQ, second.LogQ),
	}
	for _, node := range [...]int32{first.From, first.To, second.From, second.To} {
		if v := j.VariableOf[node]; v != child && j.View().Space.Width(v) > 1 { // which has no sign
			through.Effect = math.Abs(through.Effect)
		}
	}
	return through
}
