// Package traits tests the scores of factors and modules against traits: mutations,
// copy numbers, clinical columns and survival. A driver whose effect is broad has no
// edge, because the adjustment takes that effect away. These links are where it shows.
package traits

import (
	"cmp"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/empbayes"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/cost"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Score sums up many variables.
type Score struct {
	Number int
	// Values is a padded vector of unit length, and zero at the Missing samples.
	Values  []float32
	Missing []int32
	// Own is the share of its correlation with any one trait that the trait may have
	// caused, by being one of the variables that the score was computed from.
	Own float64
}

// Link becomes a plearn.TraitLink, which describes its fields.
type Link struct {
	Number             int
	Trait              int32
	Effect, LogP, LogQ float64
}

// OfFactors returns the nodes that factors are tested against.
func OfFactors(set *vars.Set) []int32 { return inLayers(set, dataset.TraitLayers...) }

// OfModules returns the nodes that modules are tested against. Mutations and copy
// numbers are not among them, since they are members of modules.
func OfModules(set *vars.Set) []int32 { return inLayers(set, dataset.LayerClinical) }

// Seconds predicts the time of all Links. Mutations alone show no factors to link.
func Seconds(j *engine.Job) float64 {
	return (1 - cost.Mutations(j)) * float64(len(OfFactors(j.Set))) * float64(j.Samples) * 0.15e-6
}

// inLayers also takes every outcome, and a plain table's discrete columns unless they
// are too many to be anything but its subject.
func inLayers(set *vars.Set, layers ...string) []int32 {
	const mostInTable = 200
	var nodes, inTable []int32
	for node := range int32(set.Inputs) {
		switch v := &set.Data.Variables[node]; {
		case v.Dropped != "":
		case v.IsOutcome() || slices.Contains(layers, v.Layer):
			nodes = append(nodes, node)
		case v.Layer == "" && v.Kind.Discrete():
			inTable = append(inTable, node)
		}
	}
	if len(inTable) <= mostInTable {
		nodes = append(nodes, inTable...)
		slices.Sort(nodes)
	}
	return nodes
}

// Links returns those of the scores to the traits that pass a false discovery rate. Each
// layer has a multiple test of its own, so that subtypes cannot pay for false mutations.
func Links(r *engine.Run, scores Scores, traits []int32) (links []Link) {
	if scores.count() == 0 {
		return nil
	}
	// An estimate that fails a far laxer test counts as p = 1, which can only raise a q.
	const laxer = 5
	layerOf, sizes := func(node int32) string { return r.Data.Variables[node].Layer }, map[string]int{}
	for _, node := range traits {
		sizes[layerOf(node)]++
	}
	passingByLayer := func(all []Link, level float64) (passed []Link) {
		byLayer := map[string][]Link{}
		for _, link := range all {
			byLayer[layerOf(link.Trait)] = append(byLayer[layerOf(link.Trait)], link)
		}
		for layer, own := range byLayer {
			passed = append(passed, passing(own, scores.count()*sizes[layer], level)...)
		}
		slices.SortFunc(passed, func(a, b Link) int {
			return cmp.Or(a.Number-b.Number, cmp.Compare(a.LogP, b.LogP), int(a.Trait-b.Trait))
		})
		return passed
	}
	level := r.Options.FDR
	likely := passingByLayer(engine.Concat(r, estimateStage{scores, traits, math.Log(laxer * level)}), laxer*level)
	links = passingByLayer(engine.Concat(r, testStage{scores, likely}), level)
	for i := range links {
		links[i].Number = scores.number(links[i].Number)
	}
	return links
}

func passing(links []Link, tests int, level float64) []Link {
	logP := make([]float64, len(links))
	for i, link := range links {
		logP[i] = link.LogP
	}
	for i, logQ := range empbayes.LogQ(logP, float64(tests)) {
		links[i].LogQ = logQ
	}
	return slices.DeleteFunc(links, func(link Link) bool { return link.LogQ > math.Log(level) })
}

// estimate appends the linear tests that gain more than chance does on average, and are
// within a log p-value. Their numbers count the scores from the first.
func (t *tester) estimate(links []Link, units [][]float32, first int, trait int32, logP float64) []Link {
	dots, deviances, columns := make([]float32, len(units)), make([]float64, len(units)), t.linear(trait)
	for _, column := range columns {
		kernel.Cross32(dots, column, units)
		for k, dot := range dots {
			deviances[k] += float64(dot*dot) * float64(t.Samples)
		}
	}
	for k, deviance := range deviances {
		if deviance <= float64(len(columns)) {
			continue
		}
		if own := tails.ChiSquared(deviance, len(columns)); own <= logP {
			links = append(links, Link{Number: first + k, Trait: trait, LogP: own})
		}
	}
	return links
}

// tester is not safe for concurrent use.
type tester struct {
	*vars.Set
	covariates []*glm.Variable
	model      *glm.Model
	residuals  pairs.Residuals
	scorer     prepare.Scorer
}

func newTester(set *vars.Set) *tester {
	covariates, _ := adjust.Covariates(set.Data)
	return &tester{Set: set, covariates: covariates, model: glm.NewModel(set.Samples)}
}

func (t *tester) linear(node int32) [][]float32 {
	return t.residuals.From(adjust.Linear(t.model, t.Node(node), t.covariates))
}

// test takes the mean of both orders' z-scores, as an edge does. It uses the score's
// ranks, since a rare mutation's few carriers may be all of its outliers.
func (t *tester) test(link *Link, score *Score) {
	values := slices.Clone(score.Values)
	if score.Own > 0 {
		for _, column := range t.linear(link.Trait) {
			own := float32(score.Own) * kernel.Dot32(column, score.Values)
			for sample := range values {
				values[sample] -= own * column[sample]
			}
		}
	}
	t.scorer.NormalScores(values[:t.Samples], score.Missing)
	ranked, trait := &glm.Variable{Columns: [][]float32{values}, Missing: score.Missing}, t.Node(link.Trait)
	t.model.Condition(trait.Response, t.covariates...)
	test := t.model.Test(ranked, false)
	if link.Effect, link.LogP = test.Effect, test.LogP; trait.Predictor != nil {
		t.model.Condition(ranked, t.covariates...)
		reversed := t.model.Test(trait.Predictor, false)
		link.Effect, link.LogP = reversed.Effect, tails.Normal((tails.Z(test.LogP)+tails.Z(reversed.LogP))/2)
	}
}
