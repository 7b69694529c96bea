// Package plearn learns a moral graph by p-learning (Xu, Jia and Liang, 2019).
//
// A Job holds prepared data. Its Learn method drives the method's stages: it
// hands each Stage to an Executor, which runs the stage's tiles wherever it
// likes, and then merges their outputs and sets the thresholds. Tiling depends
// on the data alone and tiles are pure, so every Executor gives the same Result.
package plearn

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/pairs"
)

// MaxAllPairs is the most variables for which Options.AllPairs is allowed.
const MaxAllPairs = 5000

// maxListed bounds the refined method's neighbours and spouses, whatever n is.
const maxListed = 64

// maxClasses bounds the levels of a categorical variable as a response.
const maxClasses = 6

// Job is prepared data and the options to learn from it. It is safe for
// concurrent use.
type Job struct {
	options Options
	data    *prepare.Data
	// variables are those in use, by width and then by name. Stages know a
	// variable by its index here; nodeOf gives its index in data.Variables.
	variables  []*prepare.Variable
	nodeOf     []int32
	variableOf []int32 // the reverse, for nodes in use
	traits     []traits

	rules      *rules
	directions *directions
	// inputs is the number of data.Variables that are not decoys.
	inputs int

	// root is the job of NewJob, of which this one may be a variant.
	root     *Job
	variant  variant
	variants *variantCache
	// oneNetwork predicts, once, the root's stages before any bootstrap.
	oneNetwork func() []StageTime
	witnesses  func() []witness // of the root, for the paper's method
}

// traits is what the screens ask of a variable for every hit, kept small
// enough to stay in the cache.
type traits struct {
	missing  float32 // the share of samples
	discrete bool    // as a response
	mutation bool
}

// NewJob prepares the data, which it does not keep or change. Faults of the
// data or the options are *dataset.InputError.
func NewJob(data *dataset.Dataset, options Options) (*Job, error) {
	options, err := options.Resolve()
	if err != nil {
		return nil, err
	}
	prepared, err := prepare.All(data, options.preparation())
	if err != nil {
		return nil, err
	}
	inputs := len(prepared.Variables)
	if options.Decoys {
		prepared.AddDecoys(options.Seed)
	}
	j := newJob(prepared, options)
	j.inputs = inputs
	if err := j.checkSize(); err != nil {
		return nil, err
	}
	if j.rules, err = newRules(j); err != nil {
		return nil, err
	}
	if err := j.setDirections(); err != nil {
		return nil, err
	}
	if err := j.checkBootstrap(); err != nil {
		return nil, err
	}
	return j, j.checkFactors()
}

func newJob(data *prepare.Data, options Options) *Job {
	j := &Job{options: options, variants: new(variantCache)}
	j.root, j.oneNetwork = j, sync.OnceValue(j.refinedWork)
	if j.paper() {
		j.oneNetwork, j.witnesses = sync.OnceValue(j.paperWork), sync.OnceValue(j.findWitnesses)
	}
	for node, v := range data.Variables {
		if v.Dropped == "" {
			j.nodeOf = append(j.nodeOf, int32(node))
		}
	}
	slices.SortStableFunc(j.nodeOf, func(a, b int32) int {
		return cmp.Compare(len(data.Variables[a].Predictor.Columns), len(data.Variables[b].Predictor.Columns))
	})
	j.setData(data)
	return j
}

// setData points the variables in use at their values.
func (j *Job) setData(data *prepare.Data) {
	j.data, j.variables, j.traits, j.variableOf = data, nil, nil, make([]int32, len(data.Variables))
	for i, node := range j.nodeOf {
		v := &data.Variables[node]
		j.variables, j.variableOf[node] = append(j.variables, v), int32(i)
		j.traits = append(j.traits, traits{float32(v.Missing) / float32(data.Samples), v.Response.Discrete, v.Layer == dataset.LayerMutations})
	}
}

func (o Options) preparation() prepare.Options {
	return prepare.Options{
		NormalScores: o.Transform == TransformNormal, SplitMethylation: o.Method == MethodPaper,
		MinCarriers: o.MinCarriers, MaxMissing: o.MaxMissing, MaxClasses: maxClasses,
	}
}

func (j *Job) checkSize() error {
	switch used := len(j.variables); {
	case j.used() < 2:
		problem := fmt.Sprintf("a network needs two variables, and %d of %d can be used", j.used(), j.inputs)
		if i := slices.IndexFunc(j.data.Variables, func(v prepare.Variable) bool { return v.Dropped != "" }); i >= 0 {
			problem += fmt.Sprintf(" (%s: %s)", j.data.Variables[i].Name, j.data.Variables[i].Dropped)
		}
		return &dataset.InputError{Problem: problem, Remedy: "check that the file has a column for each variable, and that they vary"}
	case used > MaxAllPairs && j.options.AllPairs:
		return &dataset.InputError{
			Problem: fmt.Sprintf("--all-pairs is limited to %d variables, and there are %d, with %d pairs", MaxAllPairs, used, pairs.Count(j.size())),
			Remedy:  "leave it out, or select fewer variables",
		}
	}
	return nil
}

// Nodes describes every input variable, in name order.
func (j *Job) Nodes() []Node {
	return describe(j.data.Variables[:j.inputs])
}

func describe(variables []prepare.Variable) []Node {
	nodes := make([]Node, len(variables))
	for i, v := range variables {
		nodes[i] = Node{Name: v.Name, Layer: v.Layer, Type: string(v.Kind), Status: cmp.Or(v.Dropped, StatusUsed), Missing: v.Missing}
	}
	return nodes
}

// Notes are sentences for the user about how the data was prepared.
func (j *Job) Notes() []string { return slices.Clone(j.data.Notes) }

func (j *Job) paper() bool { return j.options.Method == MethodPaper }

func (j *Job) size() int32 { return int32(len(j.variables)) }

// used counts the input variables in use.
func (j *Job) used() int {
	if j.options.Decoys {
		return len(j.variables) / 2
	}
	return len(j.variables)
}

// pairCount counts the pairs that are tested.
func (j *Job) pairCount() int64 { return j.rules.mask.Allowed() }

// listLimit returns the paper's n/(c log n), the most neighbours or spouses.
func (j *Job) listLimit(c float64) int {
	n := float64(j.data.Samples)
	limit := int(min(n/(c*math.Log(n)), float64(j.size())))
	if !j.paper() {
		limit = min(limit, maxListed)
	}
	return max(limit, 1)
}

func covariateNames(data *prepare.Data) (names []string) {
	if data.Burden != nil {
		names = append(names, "log mutation burden")
	}
	for _, covariate := range data.Covariates {
		names = append(names, covariate.Name)
	}
	return names
}
