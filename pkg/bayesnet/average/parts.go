package average

import (
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/graph"
	"github.com/plearn/plearn/pkg/pairs"
)

// traits is what a variable's options, and those that name it, need of it.
type traits struct {
	part, place int32 // the first counts from 1
	group       uint16
	width       uint8
	discrete    uint8
}

func newOption(c *Candidate, child, parent *traits) option {
	o := option{
		parent: parent.place, excess: c.Excess, best: c.Best, root: c.Root, required: c.Required, width: parent.width, kind: child.discrete + parent.discrete,
		class: uint16(pairs.Class(int32(child.group), int32(parent.group))), freedom: uint16(child.width) * uint16(parent.width),
	}
	if parent.part != child.part {
		o.parent = ^c.Parent
	}
	if o.freedom > 1 {
		o.kind = wide
	}
	return o
}

// traits returns each variable's, as if all were in one part.
func (m *Model) traits() (all []traits, options int) {
	all = make([]traits, len(m.Families))
	for v := range all {
		if all[v].place, all[v].group, all[v].width = int32(v), uint16(m.Groups[v]), m.Widths[v]; m.Discrete[v] {
			all[v].discrete = 1
		}
		options += len(m.Families[v].Candidates)
	}
	return all, options
}

// makeParts divides the variables by the odds that their candidates now have.
func (m *Model) makeParts(nearness func(v int32, a int) float64) {
	all, options := m.traits()
	bonds := make([]bond, 0, options)
	for v := range int32(len(all)) {
		for a := range m.Families[v].Candidates {
			c := &m.Families[v].Candidates[a]
			o := newOption(c, &all[v], &all[c.Parent])
			if odds := m.priors.odds(&o, nearness(v, a)) + m.priors.weight*o.best; !(odds < remote) {
				bonds = append(bonds, bond{graph.Edge{From: c.Parent, To: v}, odds})
			}
		}
	}
	var lists [][]int32
	lists, m.unsettled = divide(len(all), bonds)
	for i, variables := range lists {
		for place, v := range variables {
			all[v].part, all[v].place = int32(i+1), int32(place)
		}
	}
	parts, taken := make([]Part, len(lists)), 0
	parallel.Go(len(parts), func(i int) { parts[i] = m.makePart(lists[i], all) })
	for _, part := range parts {
		taken += len(part.options)
	}
	for i := range parts {
		parts[i].share = float64(len(parts[i].options)) / float64(taken)
	}
	m.parts = parts
}

// remakeParts divides them anew, and carries their chances over. A part cannot see that
// a link to another has gained a shared neighbour, and so should no longer be cut.
func (m *Model) remakeParts() {
	if m.whole == nil {
		all, _ := m.traits()
		variables := make([]int32, len(all))
		for v := range variables {
			variables[v] = int32(v)
		}
		m.whole = newSampler(new(m.makePart(variables, all)), &m.priors)
	}
	starts := m.whole.starts
	chances, near := make([]float32, len(m.whole.options)), make([]float32, len(m.whole.options))
	for i, rest := range m.chances {
		for _, v := range m.parts[i].Variables {
			rest = rest[copy(chances[starts[v]:starts[v+1]], rest):]
		}
	}
	m.whole.believe(chances)
	parallel.Each(len(m.Families), func(v int) {
		for a := range starts[v+1] - starts[v] {
			near[starts[v]+a] = float32(m.whole.nearness(int32(v), a))
		}
	})
	m.makeParts(func(v int32, a int) float64 { return float64(near[starts[v]+a]) })
	m.chances = make([][]float32, len(m.parts))
	parallel.Go(len(m.parts), func(i int) {
		part := &m.parts[i]
		for _, v := range part.Variables {
			m.chances[i], part.near = append(m.chances[i], chances[starts[v]:starts[v+1]]...), append(part.near, near[starts[v]:starts[v+1]]...)
		}
	})
	m.unsettled = true // or near would go stale
}

func (m *Model) makePart(variables []int32, all []traits) Part {
	var options, correlations int
	for _, v := range variables {
		options, correlations = options+len(m.Families[v].Candidates), correlations+len(m.Families[v].Correlations)
	}
	part := Part{
		Variables: variables, Widths: make([]uint8, len(variables)), Correlations: make([]float32, 0, correlations),
		counts: make([]uint8, len(variables)), options: make([]option, 0, options),
	}
	for place, v := range variables {
		family := &m.Families[v]
		for a := range family.Candidates {
			part.options = append(part.options, newOption(&family.Candidates[a], &all[v], &all[family.Candidates[a].Parent]))
		}
		part.Widths[place], part.counts[place] = all[v].width, uint8(len(family.Candidates))
		part.Correlations = append(part.Correlations, family.Correlations...)
	}
	return part
}
