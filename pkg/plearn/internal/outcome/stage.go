// Package outcome finds the parents of times to an event, after any method.
//
// An outcome is a child only. So its parents are the variables of one Cox regression,
// and choosing them changes no other edge. The regression takes the variables as they
// were prepared, never whitened: what a gene shares with a broad programme is often the
// very thing that acts on survival. A hidden factor instead competes with each chosen
// variable, as all the other variables do.
package outcome

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
	"github.com/plearn/plearn/pkg/survival"
)

// Wire holds a value of each type of stage and output.
var Wire = []any{stage{}, choice{}}

// Folds is the number of parts that are held out in turn, for a concordance.
const Folds = 5

// stage has, for each outcome, a tile that chooses from all samples, and one for each fold.
type stage struct {
	engine.OfValues
	Outcomes []int32 // nodes
	Folds    int
	Factors  [][]float32
}

// choice is what a tile gives: its members, or how its fold's risks are ordered.
type choice struct {
	Members []Member
	Pairs   survival.Pairs
}

// Member is a variable of an outcome's blanket.
type Member struct {
	Variable int32
	// Probability is its chance of being a parent, against none and all others in its place.
	Probability float64
	// StandIn is the likeliest of those others, or -1. Numbers past the variables are factors.
	StandIn int32
}

func (stage) Name() string            { return engine.Outcomes }
func (s stage) Tiles(*engine.Job) int { return len(s.Outcomes) * (1 + s.Folds) }

func (s stage) Open(j *engine.Job) engine.TileFunc {
	all := predictors{variables: j.Set}
	if slices.ContainsFunc(j.Traits, func(t vars.Traits) bool { return t.Missing > 0 }) {
		all.variables = j.Changed(func(_ int32, values prepare.Values) prepare.Values {
			return prepare.Values{Predictor: filled(values.Predictor, j.Samples)}
		})
	}
	for _, unit := range s.Factors {
		all.factors = append(all.factors, glm.Numeric(unit))
	}
	return func(ctx context.Context, tile int) (any, error) {
		node, fold := s.Outcomes[tile/(1+s.Folds)], tile%(1+s.Folds)-1
		response := j.Outcome(node).Response
		if fold < 0 {
			members := newSearch(ctx, j, node, response, all).settle()
			return choice{Members: members}, ctx.Err()
		}
		heldOut := foldOf(response, j.Samples, fold, j.Options.Seed)
		times, events, strata := response.FollowUp()
		times = slices.Clone(times[:j.Samples])
		for _, sample := range slices.Concat(heldOut, response.Missing) {
			times[sample] = float32(math.NaN())
		}
		risks := newSearch(ctx, j, node, glm.Survival(times, events, strata), predictors{variables: all.variables}).risks()
		return choice{Pairs: compare(response, heldOut, risks)}, ctx.Err()
	}
}

func (s stage) Valid(j *engine.Job, _ int, c choice) bool {
	return len(c.Members) <= max(mostMembers, j.MostGiven()) && c.Pairs.Concordant >= 0 && c.Pairs.Concordant <= float64(c.Pairs.All) &&
		!slices.ContainsFunc(c.Members, func(m Member) bool {
			return !j.Has(m.Variable) || !(m.Probability >= 0 && m.Probability <= 1) || m.StandIn < -1 || m.StandIn >= j.Size()+int32(len(s.Factors))
		})
}

// predictors are the variables with their gaps filled, and then any factors.
type predictors struct {
	variables *vars.Set
	factors   []*glm.Variable
}

func (p predictors) at(v int32) *glm.Variable {
	if p.variables.Has(v) {
		return p.variables.Values(v).Predictor
	}
	return p.factors[v-p.variables.Size()]
}

// filled gives missing samples the mean of the rest, so that rival models have the same samples.
func filled(v *glm.Variable, samples int) *glm.Variable {
	if len(v.Missing) == 0 {
		return v
	}
	whole := &glm.Variable{}
	for _, column := range v.Columns {
		var sum float64
		for _, value := range column {
			sum += float64(value)
		}
		column = slices.Clone(column)
		for _, sample := range v.Missing {
			column[sample] = float32(sum / float64(max(samples-len(v.Missing), 1)))
		}
		whole.Columns = append(whole.Columns, column)
	}
	return whole
}

// foldOf deals out the samples with an event, and then the others, and returns one hand.
func foldOf(response *glm.Variable, samples, fold int, seed uint64) (heldOut []int32) {
	_, events, _ := response.FollowUp()
	order := slices.DeleteFunc(rand.New(rand.NewPCG(seed, Folds)).Perm(samples), func(sample int) bool { return lacks(response, sample) })
	slices.SortStableFunc(order, func(a, b int) int { return int(events[b] - events[a]) })
	for i := fold; i < len(order); i += Folds {
		heldOut = append(heldOut, int32(order[i]))
	}
	return heldOut
}

func lacks(v *glm.Variable, sample int) bool {
	_, missing := slices.BinarySearch(v.Missing, int32(sample))
	return missing
}

// compare counts the pairs of some samples within each stratum.
func compare(response *glm.Variable, samples []int32, risks []float64) survival.Pairs {
	times, events, codes := response.FollowUp()
	strata := survival.Strata[float32]{}
	for _, i := range samples {
		strata.Add(codes[i], survival.Sample{Time: float64(times[i]), Event: events[i] > 0}, risks[i])
	}
	return strata.Compare()
}
