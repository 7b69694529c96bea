package diagnose

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plearn/plearn/internal/parallel"
	"github.com/plearn/plearn/pkg/bayesnet"
	"github.com/plearn/plearn/pkg/bayesnet/fit"
	"github.com/plearn/plearn/pkg/glm"
)

const (
	// testBudget is shared among the variables. A discrete one's tests cost more.
	testBudget, discreteCost = 1_000_000, 20
	fewestTests              = 8
	// Level is the chance of rejecting any independence if all of them hold.
	Level = 0.05
)

// Independences tests the local Markov property: given its parents, a variable
// is independent of each that comes before it.
type Independences struct {
	Implied  int64       `json:"implied"`
	Tested   int64       `json:"tested"`
	Rejected []Rejection `json:"rejected"` // the strongest first
}

// Rejection is a dependence that the model does not have.
type Rejection struct {
	Variable string   `json:"variable"`
	Other    string   `json:"other"`
	Given    []string `json:"given"` // besides covariates and factors
	Effect   float64  `json:"effect"`
	LogP     float64  `json:"log_p"`
}

func testIndependences(ctx context.Context, m *bayesnet.Model, data *bayesnet.Data, seed uint64) Independences {
	regressors := make([]*glm.Variable, len(m.Nodes))
	for v := range regressors {
		regressors[v] = fit.Regressor(&m.Nodes[v], data.Columns[v])
	}
	isAdjuster := func(v int32) bool { return m.Nodes[v].Role != "" }
	order := slices.DeleteFunc(slices.Clone(m.Order()), isAdjuster)
	found := make([]Independences, len(order))
	parallel.Ranges(len(order), func(from, to int) {
		model := glm.NewModel(len(data.Samples))
		for i := from; i < to && ctx.Err() == nil; i++ {
			v, quota := order[i], 2*testBudget/len(order)
			if m.States(v) > 0 {
				quota /= discreteCost
			}
			parents := slices.DeleteFunc(slices.Clone(m.Nodes[v].Parents), isAdjuster)
			others := partners(m, v, order[:i], max(quota, fewestTests), rand.New(rand.NewPCG(seed, uint64(v))))
			found[i] = Independences{Implied: int64(i - len(parents)), Tested: int64(len(others))}
			model.Condition(regressors[v], conditioning(m, data, regressors, v)...)
			for _, other := range others {
				if test := model.Test(regressors[other], false); test.LogP < math.Log(Level) {
					found[i].Rejected = append(found[i].Rejected, Rejection{m.Nodes[v].Name, m.Nodes[other].Name, m.Names(parents), test.Effect, test.LogP})
				}
			}
		}
	})
	all := Independences{Rejected: []Rejection{}}
	for _, part := range found {
		all.Implied, all.Tested, all.Rejected = all.Implied+part.Implied, all.Tested+part.Tested, append(all.Rejected, part.Rejected...)
	}
	all.Rejected = slices.DeleteFunc(all.Rejected, func(r Rejection) bool { return r.LogP > math.Log(Level/float64(all.Tested)) })
	slices.SortStableFunc(all.Rejected, func(a, b Rejection) int { return cmp.Compare(a.LogP, b.LogP) })
	return all
}

// partners returns the earlier variables that are not v's parents or, if they
// are too many, its grandparents and siblings and then some at random.
func partners(m *bayesnet.Model, v int32, earlier []int32, quota int, rng *rand.Rand) (others []int32) {
	seen := map[int32]bool{}
	add := func(candidates ...int32) {
		for _, u := range candidates {
			if len(others) < quota && !seen[u] && m.Rank(u) < m.Rank(v) && m.Nodes[u].Role == "" && !m.Graph.HasArc(u, v) {
				seen[u], others = true, append(others, u)
			}
		}
	}
	if len(earlier) <= quota {
		add(earlier...)
		return others
	}
	for _, parent := range m.Nodes[v].Parents {
		if m.Nodes[parent].Role == "" {
			add(m.Graph.Parents(parent)...)
			add(m.Graph.Children(parent)...)
		}
	}
	for range quota {
		add(earlier[rng.IntN(len(earlier))])
	}
	return others
}

// conditioning returns a node's parents. A table's are one factor, since their
// effects need not add up.
func conditioning(m *bayesnet.Model, data *bayesnet.Data, regressors []*glm.Variable, v int32) (given []*glm.Variable) {
	parents := m.Nodes[v].Parents
	if m.Nodes[v].Table == nil || len(parents) < 2 {
		for _, parent := range parents {
			given = append(given, regressors[parent])
		}
		return given
	}
	rows, codes := make([]float32, len(data.Samples)), map[float32]float32{}
	for sample := range rows {
		var row float32
		for _, parent := range parents {
			row = row*float32(m.States(parent)) + data.Columns[parent][sample]
		}
		if _, seen := codes[row]; !seen && row >= 0 {
			codes[row] = float32(len(codes))
		}
		if rows[sample] = row; row >= 0 {
			rows[sample] = codes[row]
		}
	}
	return []*glm.Variable{glm.Factor(rows, len(codes))}
}
