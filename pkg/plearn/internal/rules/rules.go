// Package rules holds what the user knows beforehand: which pairs cannot be edges,
// which must be, and which way links may point.
package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/graph"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Spec holds the options of these names, as plearn.Options describes them.
type Spec struct {
	Forbid, Require, Tiers []string
	Restricted             bool
}

// Rules is a Spec in terms of the variables in use.
type Rules struct {
	Edges    *pairs.Mask // the pairs that may be edges: all but the forbidden
	Tested   *pairs.Mask // the same, less the pairs of regulators
	Required []pairs.Pair
	Partners [][]int32 // each variable's required ones
	// OfOutcome is by node, since an outcome is no variable.
	OfOutcome map[int32]Parents

	spec      Spec
	regulator []bool
	tier      []int // from 1; 0 if a variable has none
	// fixed tells, of single arcs, whether they are allowed whatever else holds.
	fixed  map[graph.Edge]bool
	barred []pairs.Block // from A to B, each sorted
}

// Requires reports whether a pair must be an edge.
func (r *Rules) Requires(v, w int32) bool { return slices.Contains(r.Partners[v], w) }

// Regulator reports whether the paper's restriction is in force, and lets v be
// only a parent: a mutation, a methylation probe, or a plain table's discrete column.
func (r *Rules) Regulator(v int32) bool { return r.regulator[v] }

// New reads the rules. Its error is a *dataset.InputError.
func New(set *vars.Set, spec Spec) (*Rules, error) {
	s := &parser{Set: set, Rules: blank(set, spec)}
	if len(spec.Forbid)+len(spec.Require)+len(spec.Tiers) > 0 {
		s.index()
	}
	if err := cmp.Or(s.readTiers(), s.forbid()); err != nil {
		return nil, err
	}
	for _, rule := range spec.Require {
		if err := s.require(rule); err != nil {
			return nil, err
		}
	}
	s.Required = pairs.Unique(s.Required)
	for _, partners := range s.Partners {
		slices.Sort(partners)
	}
	// The default tiers come last, because they give way to any required arc.
	if len(spec.Tiers) == 0 {
		for v := range set.Size() {
			s.tier[v] = defaultTiers[set.Layer(v)]
		}
	}
	return s.Rules, s.checkRequiredArcs()
}

// None returns the rules that allow everything.
func None(set *vars.Set) *Rules {
	none := blank(set, Spec{})
	none.Edges, _ = pairs.NewMask(set.Size()) // which only blocks can fail
	none.Tested = none.Edges
	return none
}

func blank(set *vars.Set, spec Spec) *Rules {
	p := set.Size()
	return &Rules{spec: spec, OfOutcome: map[int32]Parents{}, Partners: make([][]int32, p), regulator: make([]bool, p), tier: make([]int, p), fixed: map[graph.Edge]bool{}}
}

func (s *parser) forbid() (err error) {
	s.blocks = make([]pairs.Block, len(s.spec.Forbid))
	for i, rule := range s.spec.Forbid {
		nodes, err := s.parse("forbid", rule)
		if err != nil {
			return err
		}
		s.eachOutcome(rule, nodes, func(parents *Parents, variables []int32) { parents.Forbidden = append(parents.Forbidden, variables...) })
		// Decoys follow their originals, so as to face the same tests, unless one pair is named.
		single := len(nodes.A) == 1 && len(nodes.B) == 1
		if block := (pairs.Block{A: s.inUse(nodes.A, !single), B: s.inUse(nodes.B, !single)}); separatorOf(rule) == "~" {
			s.blocks[i] = block
		} else {
			s.forbidArcs(block)
		}
	}
	s.Edges, err = pairs.NewMask(s.Size(), s.blocks...)
	if s.Tested = s.Edges; err == nil && s.spec.Restricted {
		var regulators []int32
		for i := range s.Size() {
			if v := s.Described(i); v.Layer == dataset.LayerMutations || v.Layer == dataset.LayerMethylation || v.Layer == "" && v.Kind.Discrete() {
				s.regulator[i], regulators = true, append(regulators, i)
			}
		}
		s.Tested, err = pairs.NewMask(s.Size(), append(s.blocks, pairs.Block{A: regulators, B: regulators})...)
	}
	switch {
	case err != nil:
		return fault("name pairs one by one, or use fewer patterns", "--forbid: %v", err)
	case s.Tested.Allowed() == 0 && s.Size() > 1: // a lone variable can only be paired with an outcome
		return fault("loosen --forbid or --restricted", "the rules leave no pair to test")
	}
	return nil
}

func (s *parser) require(rule string) error {
	nodes, err := s.parse("require", rule)
	if err != nil {
		return err
	}
	refuse := func(remedy, format string, args ...any) error {
		return fault(remedy, "--require %q %s", rule, fmt.Sprintf(format, args...))
	}
	for _, side := range [][]int32{nodes.A, nodes.B} {
		if first := s.Data.Variables[side[0]]; s.inUse(side, false) == nil && !slices.ContainsFunc(side, s.isOutcome) {
			return refuse("remove the rule", "names %s, which is not used: %s", first.Name, first.Dropped)
		}
	}
	if len(nodes.A) == 1 && slices.Equal(nodes.A, nodes.B) {
		return refuse("name two variables", "joins a variable to itself")
	}
	if problem := s.requireParents(rule, nodes); problem != "" {
		return refuse("change or remove the rule", "%s", problem)
	}
	others := s.inUse(nodes.B, false)
	for _, v := range s.inUse(nodes.A, false) {
		for _, w := range vars.Without(nil, others, v) {
			if !s.Tested.Allows(v, w) {
				return refuse("remove one of the rules", "contradicts %s for %s and %s", s.forbidder(v, w), s.Described(v).Name, s.Described(w).Name)
			}
			if separatorOf(rule) != "~" {
				if !s.MayPoint(v, w) {
					return refuse("remove one of the rules", "contradicts the tiers or another rule, by which %s cannot point at %s", s.Described(v).Name, s.Described(w).Name)
				}
				s.fixed[graph.Edge{From: v, To: w}], s.fixed[graph.Edge{From: w, To: v}] = true, false
			}
			if s.Requires(v, w) {
				continue
			}
			s.Required, s.Partners[v], s.Partners[w] = append(s.Required, pairs.Of(v, w)), append(s.Partners[v], w), append(s.Partners[w], v)
			if most := s.MostGiven(); max(len(s.Partners[v]), len(s.Partners[w])) > most {
				return refuse("require fewer pairs", "gives a variable more than %d neighbours, the most that %d samples allow", most, s.Samples)
			}
		}
	}
	return nil
}

// forbidder names the rule that forbids a pair.
func (s *parser) forbidder(v, w int32) string {
	for i, b := range s.blocks {
		if slices.Contains(b.A, v) && slices.Contains(b.B, w) || slices.Contains(b.A, w) && slices.Contains(b.B, v) {
			return fmt.Sprintf("--forbid %q", s.spec.Forbid[i])
		}
	}
	return "--restricted"
}
