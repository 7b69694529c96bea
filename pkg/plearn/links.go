package plearn

import (
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/traits"
)

// linkTraits tests a result's factors and modules against the traits.
func linkTraits(r *engine.Run, learnt *Result) {
	const named = 10
	link := func(l traits.Link) TraitLink {
		return TraitLink{l.Number, l.Trait, Association{l.Effect, l.LogP, l.LogQ}}
	}
	var scores []traits.Score
	for k, factor := range r.Factors {
		scores = append(scores, traits.Score{Number: k + 1, Values: factor.Unit, Own: factor.Own})
	}
	r.Meter.Step(engine.Traits, 0, 0) // how the time falls on its stages is not known
	learnt.FactorLinks = mapped(traits.Links(r, traits.Scores{Given: scores}, traits.OfFactors(r.Set)), link)
	for _, l := range learnt.FactorLinks {
		if factor := &learnt.Factors[l.Number-1]; len(factor.GoesWith) < named {
			factor.GoesWith = append(factor.GoesWith, Loading{learnt.Nodes[l.Trait].Name, math.Round(l.Effect*1e4) / 1e4})
		}
	}
	r.Meter.Step(engine.Traits, 0.5, 0.5)
	if tested := traits.OfModules(r.Set); len(tested) > 0 {
		learnt.ModuleLinks = mapped(traits.Links(r, traits.Scores{Modules: traits.Modules(r.Set, learnt.Modules())}, tested), link)
	}
}

// Scores is what each module amounts to in each sample. Unlike a Result, it holds the
// ids and values of samples.
type Scores struct {
	Samples []string
	Modules []int // their numbers
	// Values has a list for each module, of mean 0 and variance 1, and NaN in a sample
	// that has none of its members.
	Values [][]float64
}

// ModuleScores returns the scores that a result's ModuleLinks rest on, given the data
// that it was learnt from. Each is the first principal component of a module's variables.
func ModuleScores(data *dataset.Dataset, r *Result) (_ *Scores, err error) {
	defer parallel.Recover(&err)
	defer pages.Hold()()
	job, data, err := r.jobAgain(data)
	if err != nil {
		return nil, err
	}
	set, modules := job.engine.Set, r.Modules()
	nodes := make(map[string]int32, len(set.Data.Variables))
	for node, v := range set.Data.Variables {
		nodes[v.Name] = int32(node)
	}
	for m, members := range modules {
		modules[m] = nil
		for _, member := range members {
			if node, measured := nodes[r.Nodes[member].Name]; measured {
				modules[m] = append(modules[m], node)
			}
		}
	}
	order := slices.Sorted(slices.Values(set.Data.Order))
	scores := &Scores{Samples: mapped(order, func(sample int) string { return data.Samples[sample] })}
	scored := traits.Modules(set, modules)
	found := make([]traits.Score, len(scored))
	parallel.Each(len(scored), func(m int) { found[m] = scored[m].Score(set) })
	for _, score := range found {
		values, scale := make([]float64, len(data.Samples)), math.Sqrt(float64(set.Samples-len(score.Missing)))
		for i, sample := range set.Data.Order {
			values[sample] = scale * float64(score.Values[i])
		}
		for _, i := range score.Missing {
			values[set.Data.Order[i]] = math.NaN()
		}
		scores.Modules = append(scores.Modules, score.Number)
		scores.Values = append(scores.Values, mapped(order, func(sample int) float64 { return values[sample] }))
	}
	return scores, nil
}
