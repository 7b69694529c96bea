package plearn

import (
	"fmt"
	"math"
	"slices"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/pairs"
)

// rules holds what the user knows beforehand, by index of variable in use.
type rules struct {
	// mask allows the pairs that are tested: neither forbidden nor restricted.
	mask *pairs.Mask
	// edges allows the pairs that may be edges: all but the forbidden.
	edges    *pairs.Mask
	required []pairs.Pair
	partners [][]int32 // each variable's required ones
}

func newRules(j *Job) (*rules, error) {
	r := &rules{partners: make([][]int32, j.size())}
	var s *selector
	if len(j.options.Forbid)+len(j.options.Require) > 0 {
		s = j.newSelector()
	}
	var forbidden []pairs.Block
	for _, rule := range j.options.Forbid {
		if separatorOf(rule) != "~" { // which forbids only a direction
			forbidden = append(forbidden, pairs.Block{})
			continue
		}
		nodes, err := s.parse("forbid", rule, "~")
		if err != nil {
			return nil, err
		}
		single := len(nodes.A) == 1 && len(nodes.B) == 1
		forbidden = append(forbidden, pairs.Block{A: s.inUse(nodes.A, !single), B: s.inUse(nodes.B, !single)})
	}
	var err error
	if r.edges, err = pairs.NewMask(j.size(), forbidden...); err == nil {
		r.mask = r.edges
		if j.options.Restricted {
			r.mask, err = pairs.NewMask(j.size(), append(forbidden, j.restriction())...)
		}
	}
	if err != nil {
		return nil, &dataset.InputError{Problem: "--forbid: " + err.Error(), Remedy: "name pairs one by one, or use fewer patterns"}
	}
	if r.mask.Allowed() == 0 {
		return nil, &dataset.InputError{Problem: "the rules leave no pair to test", Remedy: "loosen --forbid or --restricted"}
	}
	for _, rule := range j.options.Require {
		if err := r.require(s, rule, forbidden); err != nil {
			return nil, err
		}
	}
	r.required = pairs.Unique(r.required)
	for _, partners := range r.partners {
		slices.Sort(partners)
	}
	return r, nil
}

func (r *rules) require(s *selector, rule string, forbidden []pairs.Block) error {
	nodes, err := s.parse("require", rule, separatorOf(rule))
	if err != nil {
		return err
	}
	refuse := func(remedy, format string, args ...any) error {
		return &dataset.InputError{Problem: fmt.Sprintf("--require %q ", rule) + fmt.Sprintf(format, args...), Remedy: remedy}
	}
	for _, side := range [][]int32{nodes.A, nodes.B} {
		if first := s.data.Variables[side[0]]; s.inUse(side, false) == nil {
			return refuse("remove the rule", "names %s, which is not used: %s", first.Name, first.Dropped)
		}
	}
	if len(nodes.A) == 1 && slices.Equal(nodes.A, nodes.B) {
		return refuse("name two variables", "joins a variable to itself")
	}
	n, others := float64(s.data.Samples), s.inUse(nodes.B, false)
	for _, v := range s.inUse(nodes.A, false) {
		for _, w := range others {
			if v == w || r.requires(v, w) {
				continue
			}
			if !r.mask.Allows(v, w) {
				return refuse("remove one of the rules", "contradicts %s for %s and %s", s.forbidder(forbidden, v, w), s.variables[v].Name, s.variables[w].Name)
			}
			r.required, r.partners[v], r.partners[w] = append(r.required, pairs.Of(v, w)), append(r.partners[v], w), append(r.partners[w], v)
			if most := int(n / math.Log(n)); max(len(r.partners[v]), len(r.partners[w])) > most {
				return refuse("require fewer pairs", "gives a variable more than %d neighbours, the most that %d samples allow", most, s.data.Samples)
			}
		}
	}
	return nil
}

// forbidder names the rule that forbids a pair.
func (j *Job) forbidder(forbidden []pairs.Block, v, w int32) string {
	for i, b := range forbidden {
		if slices.Contains(b.A, v) && slices.Contains(b.B, w) || slices.Contains(b.A, w) && slices.Contains(b.B, v) {
			return fmt.Sprintf("--forbid %q", j.options.Forbid[i])
		}
	}
	return "--restricted"
}

func (r *rules) requires(v, w int32) bool { return slices.Contains(r.partners[v], w) }

// addRequired makes required partners neighbours, whatever their tests say.
func (r *run) addRequired(lists linkLists) {
	for v, partners := range r.rules.partners {
		for _, partner := range partners {
			if !slices.ContainsFunc(lists[v], func(l link) bool { return l.To == partner }) {
				lists[v] = append(lists[v], link{To: partner, R: r.frame().space.Correlation(int32(v), partner)})
			}
		}
	}
}
