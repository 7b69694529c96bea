package rules

import (
	"slices"
	"strings"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/graph"
	"github.com/plearn/plearn/pkg/pairs"
)

// NoTiers, as the only tier, lifts the default ones.
const NoTiers = "none"

// defaultTiers says that what a tumour makes of its DNA does not change its sequence.
var defaultTiers = map[string]int{
	dataset.LayerMutations: 1, dataset.LayerCopyNumber: 1,
	dataset.LayerMethylation: 2, dataset.LayerExpression: 2, dataset.LayerMiRNA: 2, dataset.LayerProtein: 2,
}

// MayPoint reports whether the rules allow an arc.
func (r *Rules) MayPoint(from, to int32) bool {
	if allowed, fixed := r.fixed[graph.Edge{From: from, To: to}]; fixed {
		return allowed
	}
	if r.tier[to] > 0 && r.tier[from] > r.tier[to] || r.Regulator(to) {
		return false
	}
	return !slices.ContainsFunc(r.barred, func(b pairs.Block) bool {
		_, starts := slices.BinarySearch(b.A, from)
		_, ends := slices.BinarySearch(b.B, to)
		return starts && ends
	})
}

func (s *parser) readTiers() error {
	tiers := s.spec.Tiers
	if len(tiers) == 1 && strings.EqualFold(tiers[0], NoTiers) {
		return nil
	}
	if len(tiers) == 1 {
		return fault("list two or more, causes first, such as mutations,methylation,expression+protein", "--tiers %q names one tier, which orders nothing", tiers[0])
	}
	for i, tier := range tiers {
		sides := []string{tier}
		if s.names.Select(strings.TrimSpace(tier)) == nil {
			sides = strings.Split(tier, "+")
		}
		for _, side := range sides {
			nodes := s.names.Select(strings.TrimSpace(side))
			if nodes == nil {
				return s.unknown("tiers", tier, strings.TrimSpace(side))
			}
			// The first tier that names a variable has it, so * can stand for the rest.
			named := s.inUse(nodes, true)
			untaken := slices.DeleteFunc(slices.Clone(named), func(v int32) bool { return s.tier[v] > 0 && s.tier[v] <= i })
			if len(untaken) == 0 && len(named) > 0 {
				return fault("give each variable one tier", "--tiers: %q is already in the earlier tier %q", side, tiers[s.tier[named[0]]-1])
			}
			for _, v := range untaken {
				s.tier[v] = i + 1
			}
		}
	}
	return nil
}

func (s *parser) forbidArcs(block pairs.Block) {
	if len(block.A) == 1 && len(block.B) == 1 {
		s.fixed[graph.Edge{From: block.A[0], To: block.B[0]}] = false
		return
	}
	slices.Sort(block.A)
	slices.Sort(block.B)
	s.barred = append(s.barred, block)
}

// checkRequiredArcs refuses rules that no acyclic network can obey.
func (s *parser) checkRequiredArcs() error {
	if len(s.Required) == 0 {
		return nil
	}
	links := make([]graph.Edge, len(s.Required))
	for i, p := range s.Required {
		links[i] = graph.Edge{From: p.A, To: p.B}
	}
	g := graph.NewUndirected(int(s.Size()), links).Unoriented()
	for _, link := range links {
		if !s.MayPoint(link.From, link.To) {
			link = link.Reversed()
		}
		var problem string
		switch {
		case !s.MayPoint(link.From, link.To):
			problem = "the rules require a link between %s and %s, and forbid both of its directions"
		case !s.MayPoint(link.To, link.From) && !g.Orient(link.From, link.To):
			problem = "the required arcs form a cycle through %s and %s"
		default:
			continue
		}
		return fault("remove one of the rules", problem, s.Described(link.From).Name, s.Described(link.To).Name)
	}
	return nil
}
