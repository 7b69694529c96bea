package plearn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/graph"
	"github.com/plearn/plearn/pkg/pairs"
)

// TiersNone, as the only entry of Options.Tiers, lifts the default tiers.
const TiersNone = "none"

// defaultTiers says that what a tumour makes of its DNA does not change its sequence.
var defaultTiers = map[string]int{
	dataset.LayerMutations: 1, dataset.LayerCopyNumber: 1,
	dataset.LayerMethylation: 2, dataset.LayerExpression: 2, dataset.LayerMiRNA: 2, dataset.LayerProtein: 2,
}

// directions holds what the user knows of the way that links point.
type directions struct {
	tier []int // of each variable in use, from 1; 0 if it has none
	// fixed tells, of single arcs, whether they are allowed whatever else holds.
	fixed  map[graph.Edge]bool
	barred []pairs.Block // from A to B, each sorted
}

// separatorOf tells a rule about a pair, A~B, from one about an arc, A>B.
func separatorOf(rule string) string {
	for _, separator := range []string{"~", "->", ">"} {
		if strings.Contains(rule, separator) {
			return separator
		}
	}
	return "~"
}

// mayPoint reports whether the rules allow an arc.
func (j *Job) mayPoint(from, to int32) bool {
	d := j.directions
	if allowed, fixed := d.fixed[graph.Edge{From: from, To: to}]; fixed {
		return allowed
	}
	if d.tier[to] > 0 && d.tier[from] > d.tier[to] || j.options.Restricted && j.regulator(j.nodeOf[to]) {
		return false
	}
	return !slices.ContainsFunc(d.barred, func(b pairs.Block) bool {
		_, starts := slices.BinarySearch(b.A, from)
		_, ends := slices.BinarySearch(b.B, to)
		return starts && ends
	})
}

// setDirections reads the tiers and the rules about arcs.
func (j *Job) setDirections() error {
	j.directions = &directions{tier: make([]int, j.size()), fixed: map[graph.Edge]bool{}}
	if o := j.options; len(o.Tiers)+len(o.Forbid)+len(o.Require) > 0 {
		s := j.newSelector()
		for _, step := range []func() error{s.readTiers, s.barArcs, s.requireArcs} {
			if err := step(); err != nil {
				return err
			}
		}
	}
	// The default tiers come last, because they give way to any required arc.
	if len(j.options.Tiers) == 0 {
		for v, variable := range j.variables {
			j.directions.tier[v] = defaultTiers[variable.Layer]
		}
	}
	return j.checkRequiredArcs()
}

func (s *selector) readTiers() error {
	tiers := s.options.Tiers
	if len(tiers) == 1 && strings.EqualFold(tiers[0], TiersNone) {
		return nil
	}
	if len(tiers) == 1 {
		return &dataset.InputError{
			Problem: fmt.Sprintf("--tiers %q names one tier, which orders nothing", tiers[0]),
			Remedy:  "list two or more, causes first, such as mutations,methylation,expression+protein",
		}
	}
	for i, tier := range tiers {
		sides := []string{tier}
		if s.nodes(strings.TrimSpace(tier)) == nil {
			sides = strings.Split(tier, "+")
		}
		for _, side := range sides {
			nodes := s.nodes(strings.TrimSpace(side))
			if nodes == nil {
				return s.unknown("tiers", tier, strings.TrimSpace(side))
			}
			// The first tier that names a variable has it, so * can stand for the rest.
			named := s.inUse(nodes, true)
			untaken := slices.DeleteFunc(slices.Clone(named), func(v int32) bool { return s.directions.tier[v] > 0 && s.directions.tier[v] <= i })
			if len(untaken) == 0 && len(named) > 0 {
				return &dataset.InputError{
					Problem: fmt.Sprintf("--tiers: %q is already in the earlier tier %q", side, tiers[s.directions.tier[named[0]]-1]),
					Remedy:  "give each variable one tier",
				}
			}
			for _, v := range untaken {
				s.directions.tier[v] = i + 1
			}
		}
	}
	return nil
}

// eachArcRule calls use with the two sides of each rule that is about arcs.
func (s *selector) eachArcRule(flag string, rules []string, use func(rule string, nodes pairs.Block) error) error {
	for _, rule := range rules {
		if separator := separatorOf(rule); separator != "~" {
			nodes, err := s.parse(flag, rule, separator)
			if err == nil {
				err = use(rule, nodes)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *selector) barArcs() error {
	return s.eachArcRule("forbid", s.options.Forbid, func(_ string, nodes pairs.Block) error {
		single := len(nodes.A) == 1 && len(nodes.B) == 1
		from, to := s.inUse(nodes.A, !single), s.inUse(nodes.B, !single)
		if len(from) == 1 && len(to) == 1 {
			s.directions.fixed[graph.Edge{From: from[0], To: to[0]}] = false
			return nil
		}
		slices.Sort(from)
		slices.Sort(to)
		s.directions.barred = append(s.directions.barred, pairs.Block{A: from, B: to})
		return nil
	})
}

func (s *selector) requireArcs() error {
	return s.eachArcRule("require", s.options.Require, func(rule string, nodes pairs.Block) error {
		children := s.inUse(nodes.B, false)
		for _, from := range s.inUse(nodes.A, false) {
			for _, to := range children {
				if from == to {
					continue
				}
				if !s.mayPoint(from, to) {
					return &dataset.InputError{
						Problem: fmt.Sprintf("--require %q contradicts the tiers or another rule, by which %s cannot point at %s", rule, s.variables[from].Name, s.variables[to].Name),
						Remedy:  "remove one of the rules",
					}
				}
				s.directions.fixed[graph.Edge{From: from, To: to}], s.directions.fixed[graph.Edge{From: to, To: from}] = true, false
			}
		}
		return nil
	})
}

// checkRequiredArcs refuses rules that no acyclic network can obey.
func (j *Job) checkRequiredArcs() error {
	if len(j.rules.required) == 0 {
		return nil
	}
	links := make([]graph.Edge, len(j.rules.required))
	for i, p := range j.rules.required {
		links[i] = graph.Edge{From: p.A, To: p.B}
	}
	g := graph.NewUndirected(int(j.size()), links).Unoriented()
	for _, link := range links {
		if !j.mayPoint(link.From, link.To) {
			link = link.Reversed()
		}
		var problem string
		switch {
		case !j.mayPoint(link.From, link.To):
			problem = "the rules require a link between %s and %s, and forbid both of its directions"
		case !j.mayPoint(link.To, link.From) && !g.Orient(link.From, link.To):
			problem = "the required arcs form a cycle through %s and %s"
		default:
			continue
		}
		return &dataset.InputError{Problem: fmt.Sprintf(problem, j.variables[link.From].Name, j.variables[link.To].Name), Remedy: "remove one of the rules"}
	}
	return nil
}
