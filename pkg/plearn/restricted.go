package plearn

import (
	"maps"
	"slices"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/pairs"
)

// regulator reports whether the paper's restriction lets a variable be only a
// parent: a mutation, a methylation probe, or a plain table's discrete column.
func (j *Job) regulator(node int32) bool {
	v := &j.data.Variables[node]
	return v.Layer == dataset.LayerMutations || v.Layer == dataset.LayerMethylation || v.Layer == "" && v.Kind.Discrete()
}

// restriction returns the pairs of regulators.
func (j *Job) restriction() pairs.Block {
	var regulators []int32
	for v, node := range j.nodeOf {
		if j.regulator(node) {
			regulators = append(regulators, int32(v))
		}
	}
	return pairs.Block{A: regulators, B: regulators}
}

// marry ends the restricted variant: it joins regulators that share a child,
// as a moral graph must. They are tested only so that the edge has an effect.
func (r *run) marry(blankets variableLists) error {
	if !r.options.Restricted {
		return nil
	}
	// A couple is as sure as the weaker link to its surest child.
	type support struct{ logQ, probability float64 }
	type parent struct {
		variable int32
		link     support
	}
	parents, couples := map[int32][]parent{}, map[pairs.Pair]support{}
	for _, e := range r.result.Edges {
		from, child := e.From, e.To
		if r.regulator(child) {
			from, child = child, from
		}
		if !r.regulator(from) || r.regulator(child) || e.Kind == KindCoParents {
			continue
		}
		for _, other := range parents[child] {
			if couple := pairs.Of(r.variableOf[from], other.variable); r.rules.edges.Allows(couple.A, couple.B) {
				couples[couple] = support{
					min(couples[couple].logQ, max(e.LogQ, other.link.logQ)),
					max(couples[couple].probability, min(e.Probability, other.link.probability)),
				}
			}
		}
		parents[child] = append(parents[child], parent{r.variableOf[from], support{e.LogQ, e.Probability}})
	}
	for i := range r.result.Edges { // averaging may have joined some already
		if e := &r.result.Edges[i]; r.regulator(e.From) && r.regulator(e.To) {
			e.Rule = RuleMarried
			delete(couples, pairs.Of(r.variableOf[e.From], r.variableOf[e.To]))
		}
	}
	tested, err := r.test(testStage{Label: stageConditional, Pairs: slices.SortedFunc(maps.Keys(couples), pairs.Compare), Blankets: blankets})
	for i := range tested {
		z, _ := r.scores(&tested[i])
		edge := r.edge(&tested[i], z[0], couples[tested[i].Pair].logQ)
		if edge.Rule = RuleMarried; r.averaged() {
			edge.Kind, edge.Probability = KindCoParents, couples[tested[i].Pair].probability
		}
		r.result.Edges = append(r.result.Edges, edge)
	}
	return err
}
