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
	variableOf := make([]int32, len(r.data.Variables))
	for v, node := range r.nodeOf {
		variableOf[node] = int32(v)
	}
	type parent struct {
		variable int32
		logQ     float64
	}
	parents, couples := map[int32][]parent{}, map[pairs.Pair]float64{}
	for _, e := range r.result.Edges {
		from, child := e.From, e.To
		if r.regulator(child) {
			from, child = child, from
		}
		if !r.regulator(from) || r.regulator(child) {
			continue
		}
		for _, other := range parents[child] {
			couple, logQ := pairs.Of(variableOf[from], other.variable), max(e.LogQ, other.logQ)
			if r.rules.edges.Allows(couple.A, couple.B) {
				couples[couple] = min(couples[couple], logQ)
			}
		}
		parents[child] = append(parents[child], parent{variableOf[from], e.LogQ})
	}
	tested, err := r.test(stageConditional, slices.SortedFunc(maps.Keys(couples), pairs.Compare), blankets)
	for i := range tested {
		z, _ := r.scores(&tested[i])
		edge := r.edge(&tested[i], z[0], couples[tested[i].Pair])
		edge.Rule = RuleMarried
		r.result.Edges = append(r.result.Edges, edge)
	}
	return err
}
