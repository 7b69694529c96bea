// Package infer answers questions about a Bayesian network.
//
// A question is first pruned to the nodes that bear on it, and split where the
// evidence separates them. The junction tree, sum-product and generalised
// belief propagation then pass the same messages on different region graphs.
// They, the mean field and Gibbs sampling all work on one type of factor.
package infer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/plearn/plearn/pkg/bayesnet"
	"github.com/plearn/plearn/pkg/dataset"
)

// The values of Options.Algorithm.
const (
	Auto                 = "auto"
	Exact                = "exact"
	SumProduct           = "bp"
	Generalised          = "gbp"
	MeanField            = "mean-field"
	GeneralisedMeanField = "gmf"
	Sampling             = "sampling"
)

// Algorithms lists the values of Options.Algorithm.
var Algorithms = []string{Auto, Exact, SumProduct, Generalised, MeanField, GeneralisedMeanField, Sampling}

const (
	likelihoodWeighting = "likelihood weighting"
	gibbsSampling       = "Gibbs sampling"

	// DefaultRegion is the default of Options.Region.
	DefaultRegion = 1024
	// exactWork is about half a second's arithmetic, beyond which Auto approximates.
	exactWork = 1e9
)

// Options says how to answer. Its zero value gives the defaults.
type Options struct {
	Algorithm string
	// Region bounds the entries of a region of gbp, or of a cluster of gmf.
	Region int
	// Draws is the size of a sample; by default, what takes about half a second.
	Draws int
	Seed  uint64
	// Memory is the bytes that an exact answer may take; by default, 1 GiB.
	Memory int64
}

// Report says how an answer was reached. Where the independent parts of a
// question took different algorithms, it describes the least exact.
type Report struct {
	Algorithm string `json:"algorithm"`
	// Reason says why Auto did not choose Exact.
	Reason string `json:"reason,omitempty"`
	// Nodes counts the unknown nodes that pruning left.
	Nodes int `json:"nodes"`
	// Convergence is nil unless the algorithm iterates.
	Convergence *Convergence `json:"convergence,omitempty"`
	Sampler     string       `json:"sampler,omitempty"`
	Draws       int          `json:"draws,omitempty"`
	// Effective is what likelihood weighting's draws are worth.
	Effective int `json:"effective_draws,omitempty"`
}

// Add makes the report cover another too.
func (r *Report) Add(other Report) {
	doubt := func(r Report) float64 {
		doubt := float64(slices.Index(Algorithms, r.Algorithm))
		if r.Convergence != nil {
			doubt += r.Convergence.Change / (1 + r.Convergence.Change)
		} else if r.Draws > 0 {
			doubt += 1 / float64(1+cmp.Or(r.Effective, r.Draws))
		}
		return doubt
	}
	nodes := r.Nodes + other.Nodes
	if doubt(other) > doubt(*r) {
		*r = other
	}
	r.Nodes = nodes
}

// Resolve checks the options and fills in the defaults. Its error is a
// *dataset.InputError.
func (o Options) Resolve() (Options, error) {
	o.Algorithm, o.Region, o.Memory = cmp.Or(strings.ToLower(o.Algorithm), Auto), cmp.Or(o.Region, DefaultRegion), cmp.Or(o.Memory, 1<<30)
	switch {
	case !slices.Contains(Algorithms, o.Algorithm):
		return o, &dataset.InputError{Problem: fmt.Sprintf("--algorithm cannot be %q", o.Algorithm), Remedy: "use one of " + strings.Join(Algorithms, ", ")}
	case o.Region < 1 || o.Region > largestFactor:
		return o, &dataset.InputError{Problem: fmt.Sprintf("--region cannot be %d", o.Region), Remedy: fmt.Sprintf("use 1 to %d", largestFactor)}
	case o.Draws < 0 || o.Draws > mostStored:
		return o, &dataset.InputError{Problem: fmt.Sprintf("--draws cannot be %d", o.Draws), Remedy: fmt.Sprintf("use 1 to %d", mostStored)}
	}
	return o, nil
}

func (o Options) random() *rand.Rand { return rand.New(rand.NewPCG(o.Seed, 0)) }

// Query returns the targets' marginals given the known values. Every error is a
// *dataset.InputError.
func Query(m *bayesnet.Model, values []float64, targets []int32, options Options) ([]Marginal, Report, error) {
	options, err := options.Resolve()
	if err != nil {
		return nil, Report{}, err
	}
	values, rng := slices.Clone(values), options.random()
	if err := checkKnown(m, values); err != nil {
		return nil, Report{}, err
	}
	var report Report
	found := make(map[int32]Marginal, len(targets))
	for _, v := range targets {
		if found[v] = (Marginal{}); !isUnknown(values[v]) {
			found[v] = knownMarginal(&m.Nodes[v], values[v])
		}
	}
	for _, p := range split(m, values, targets) {
		wanted := slices.DeleteFunc(slices.Clone(p.unknown), func(v int32) bool { _, is := found[v]; return !is })
		if len(wanted) == 0 {
			err = p.checkPossible()
		} else {
			var part Report
			part, err = p.solve(wanted, found, options, rng)
			report.Add(part)
		}
		if err != nil {
			return nil, report, &dataset.InputError{Problem: err.Error()}
		}
	}
	report.Algorithm = cmp.Or(report.Algorithm, Exact)
	marginals := make([]Marginal, len(targets))
	for i, v := range targets {
		marginals[i] = found[v]
	}
	return marginals, report, nil
}

// checkKnown refuses evidence that one table rules out by itself.
func checkKnown(m *bayesnet.Model, values []float64) error {
	unknown := func(v int32) bool { return isUnknown(values[v]) }
	for _, v := range m.Order() {
		if !unknown(v) && m.Nodes[v].Table != nil && !slices.ContainsFunc(m.Nodes[v].Parents, unknown) && m.LogDensity(v, values) == logZero {
			return &dataset.InputError{Problem: errImpossible.Error(), Remedy: "see the table of " + m.Nodes[v].Name}
		}
	}
	return nil
}

// checkPossible looks for a contradiction among the tables, which alone have
// zeros: exactly if that is cheap, and else as far as propagation can see one.
func (p *problem) checkPossible() error {
	if !p.hasZeros() {
		return nil
	}
	tables := &problem{model: p.model, values: p.values}
	var members scope
	for _, v := range p.families {
		if p.model.Nodes[v].Table != nil {
			tables.families, members = append(tables.families, v), append(members, p.scopeOf(v)...)
		}
	}
	slices.SortFunc(members, compareVariables)
	tables.unknown = slices.DeleteFunc(slices.Clone(p.unknown), func(v int32) bool { return !members.has(p.variable(v)) })
	tables.build()
	const bound, rounds = 1 << 16, 3
	b := tables.newBeliefs(tables.joinGraph(bound, math.Inf(1)))
	for step := range 2 * rounds * len(b.links) {
		i, from := step%len(b.links), b.links[step%len(b.links)].from
		if step/len(b.links)%2 == 1 {
			i = len(b.links) - 1 - i
			from = b.links[i].to
		}
		if err := b.send(i, from, 1); err != nil {
			return err
		}
	}
	for region := range b.regions {
		if _, _, err := b.of(region, nil); err != nil {
			return err
		}
	}
	return nil
}

// plan returns the junction tree, or says why there can be none within these bounds.
func (p *problem) plan(memory int64, work float64) (*regionGraph, error) {
	if v, soft := p.firstSoft(); soft {
		return nil, p.whySoft(v)
	}
	p.build()
	// One region beyond these bounds settles the matter.
	tree := p.junctionTree(min(float64(memory)/bytesPerEntry, math.Pow(work, 0.85), math.MaxInt32))
	needed := "more than"
	if tree != nil {
		bytes, arithmetic := tree.cost()
		if bytes <= float64(memory) && arithmetic <= work {
			return tree, nil
		}
		needed = "about " + humanize.IBytes(uint64(bytes)) + " of memory, which is more than"
	}
	if !math.IsInf(work, 1) {
		return nil, errors.New("the junction tree is too large")
	}
	return nil, fmt.Errorf("the junction tree is too large: it needs %s the %s that it may use", needed, humanize.IBytes(uint64(memory)))
}

func (p *problem) whySoft(v int32) error {
	if s := p.scopeOf(v); p.model.States(v) > 0 && s.side() > 1 {
		return fmt.Errorf("%s is discrete, and its parent %s is an unknown number", p.model.Nodes[v].Name, p.model.Nodes[s.numbers()[0].node].Name)
	}
	return fmt.Errorf("%s has too many unknown parents", p.model.Nodes[v].Name)
}

// solve adds the marginals of the wanted nodes to found.
func (p *problem) solve(wanted []int32, found map[int32]Marginal, o Options, rng *rand.Rand) (Report, error) {
	report := Report{Algorithm: o.Algorithm, Nodes: len(p.unknown)}
	b, err := p.passMessages(&report, o)
	if err == nil && report.Algorithm != Exact {
		err = p.checkPossible()
	}
	if err != nil {
		return report, err
	}
	if b != nil {
		for _, v := range wanted {
			if found[v], err = p.marginalOf(b, v); err != nil {
				return report, fmt.Errorf("--algorithm %s broke down, since %w; use auto or sampling", report.Algorithm, err)
			}
		}
		return report, nil
	}
	d, sampler, err := p.sample(wanted, o.Draws, rng)
	if err != nil {
		return report, err
	}
	if report.Sampler, report.Draws = sampler, len(d.weights); sampler == likelihoodWeighting {
		report.Effective = int(math.Round(d.effective()))
	}
	for i, v := range wanted {
		found[v] = d.marginal(&p.model.Nodes[v], i)
	}
	return report, nil
}

// passMessages runs the report's algorithm, or the one that it chooses for
// Auto. It returns no beliefs if that is Sampling.
func (p *problem) passMessages(report *Report, o Options) (b *beliefs, err error) {
	if o.Algorithm == Auto || o.Algorithm == Exact {
		work := exactWork
		if o.Algorithm == Exact {
			work = math.Inf(1)
		}
		tree, why := p.plan(o.Memory, work)
		if why == nil {
			report.Algorithm, b = Exact, p.newBeliefs(tree)
			_, err = b.calibrate()
			return b, err
		} else if o.Algorithm == Exact {
			return nil, fmt.Errorf("no exact answer can be had, since %w; use --algorithm auto", why)
		}
		// With numbers, propagation gets variances wrong and cannot say by how much.
		report.Algorithm, report.Reason = Sampling, why.Error()
		if _, soft := p.firstSoft(); !soft && !slices.ContainsFunc(p.unknown, func(v int32) bool { return p.model.States(v) == 0 }) {
			report.Algorithm = Generalised
		}
	}
	if report.Algorithm == Sampling {
		return nil, nil
	}
	if v, soft := p.firstSoft(); soft {
		return nil, fmt.Errorf("--algorithm %s cannot answer, since %w; use auto or sampling", o.Algorithm, p.whySoft(v))
	}
	p.build()
	var state Convergence
	switch report.Algorithm {
	case SumProduct:
		b = p.newBeliefs(p.factorGraph())
		state, err = p.propagate(b)
	case Generalised:
		b = p.newBeliefs(p.joinGraph(float64(o.Region), math.Inf(1)))
		state, err = p.propagate(b)
	case MeanField:
		b, state, _, err = p.meanField(0)
	case GeneralisedMeanField:
		b, state, _, err = p.meanField(float64(o.Region))
	}
	if o.Algorithm == Auto && !state.Converged && err == nil {
		report.Algorithm, report.Reason = Sampling, report.Reason+", and propagation did not converge"
		return nil, nil
	}
	report.Convergence = &state
	return b, err
}
