package infer

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plearn/plearn/pkg/bayesnet"
)

// largestFactor bounds the entries of one regression's factor.
const largestFactor = 1 << 20

// problem is a set of unknown nodes that the evidence separates from all others.
type problem struct {
	model *bayesnet.Model
	// values is shared. Whatever sets an unknown one must make it NaN again.
	values []float64
	// unknown and families have parents first. The latter are the nodes whose
	// distributions mention an unknown one.
	unknown, families []int32

	// Set by build. A family is in one factor, or else it is soft: a logistic
	// node with an unknown continuous parent, or too large a regression.
	factors  []*factor
	factorOf []int // by family; -1 if it is soft
}

func isUnknown(value float64) bool { return math.IsNaN(value) }

// split prunes the unknown nodes that are neither wanted nor ancestors of a
// known or a wanted one, since they sum to one, and divides the rest. Each
// problem is valid until the next.
func split(m *bayesnet.Model, values []float64, wanted []int32) iter.Seq[*problem] {
	needed, starts := make([]bool, len(values)), []int32(nil)
	for _, v := range wanted {
		needed[v] = isUnknown(values[v])
	}
	examined := slices.Clone(needed)
	var matters func(v int32) bool
	matters = func(v int32) bool {
		if !isUnknown(values[v]) {
			return true
		} else if !examined[v] {
			examined[v], needed[v] = true, slices.ContainsFunc(m.Graph.Children(v), matters)
		}
		return needed[v]
	}
	for v, value := range values {
		if isUnknown(value) && matters(int32(v)) {
			starts = append(starts, int32(v))
		}
	}
	p, taken := &problem{}, make([]bool, len(values))
	take := func(v int32) {
		if !taken[v] && (needed[v] || !isUnknown(values[v])) {
			taken[v], p.families = true, append(p.families, v)
		}
	}
	return func(yield func(*problem) bool) {
		for _, start := range starts {
			if taken[start] {
				continue
			}
			*p = problem{model: m, values: values, families: p.families[:0], unknown: p.unknown[:0]}
			take(start)
			for i := 0; i < len(p.families); i++ {
				v := p.families[i]
				for _, parent := range m.Graph.Parents(v) {
					if needed[parent] {
						take(parent)
					}
				}
				if needed[v] {
					for _, child := range m.Graph.Children(v) {
						take(child)
					}
				}
			}
			m.SortByRank(p.families)
			p.unknown = slices.DeleteFunc(append(p.unknown, p.families...), func(v int32) bool { return !needed[v] })
			if !yield(p) {
				return
			}
		}
	}
}

func (p *problem) variable(v int32) variable { return variable{v, int32(p.model.States(v))} }

// place returns an unknown node's index in p.unknown.
func (p *problem) place(v int32) int {
	const few = 16
	from, to := 0, len(p.unknown)
	for to-from > few {
		if middle := (from + to) / 2; p.model.Rank(p.unknown[middle]) > p.model.Rank(v) {
			to = middle
		} else {
			from = middle
		}
	}
	return from + slices.Index(p.unknown[from:to], v)
}

func (p *problem) index(v variable) int { return p.place(v.node) }

func (p *problem) forget() {
	for _, v := range p.unknown {
		p.values[v] = math.NaN()
	}
}

// scopeOf returns the unknown among a node and its parents.
func (p *problem) scopeOf(family int32) (s scope) {
	for _, v := range p.model.Nodes[family].Parents {
		if isUnknown(p.values[v]) {
			s = append(s, p.variable(v))
		}
	}
	if isUnknown(p.values[family]) {
		s = append(s, p.variable(family))
	}
	slices.SortFunc(s, compareVariables)
	return s
}

func (p *problem) isSoft(family int32) bool {
	node, side, cells := &p.model.Nodes[family], 1.0, 1.0
	count := func(v int32) {
		if states := p.model.States(v); isUnknown(p.values[v]) && states == 0 {
			side++
		} else if isUnknown(p.values[v]) {
			cells *= float64(states)
		}
	}
	for _, parent := range node.Parents {
		count(parent)
	}
	count(family)
	return p.model.States(family) > 0 && side > 1 || node.Table == nil && cells*side*side > largestFactor
}

// firstSoft returns a family that no factor can hold, if there is one.
func (p *problem) firstSoft() (int32, bool) {
	for _, v := range p.families {
		if p.model.Nodes[v].Table == nil && p.isSoft(v) {
			return v, true
		}
	}
	return 0, false
}

// hasZeros reports whether anything at all is impossible.
func (p *problem) hasZeros() bool {
	return slices.ContainsFunc(p.families, func(v int32) bool { return slices.Contains(p.model.Nodes[v].Table, 0) })
}

// build enters the evidence. Families of one scope share a factor, so the
// thousands of known children of the hidden factors become one.
func (p *problem) build() {
	if p.factorOf != nil {
		return
	}
	byScope := map[string]int{}
	var key []byte
	for _, v := range p.families {
		if p.isSoft(v) {
			p.factorOf = append(p.factorOf, -1)
			continue
		}
		s := p.scopeOf(v)
		key = key[:0]
		for _, member := range s {
			key = binary.AppendVarint(key, int64(member.node))
		}
		i, shared := byScope[string(key)]
		if !shared {
			i, p.factors = len(p.factors), append(p.factors, newFactor(s))
			byScope[string(key)] = i
		}
		p.factorOf = append(p.factorOf, i)
		p.enter(v, p.factors[i])
	}
}

// enter multiplies a factor by a node's distribution.
func (p *problem) enter(v int32, f *factor) {
	m, node, numbers := p.model, &p.model.Nodes[v], f.scope.numbers()
	// A linear node's residual is residual·z.
	residual := make([]float64, f.side)
	for i, member := range numbers {
		if p.values[member.node] = 0; member.node == v {
			residual[i+1] = 1
		}
	}
	column := 1
	for _, parent := range node.Parents {
		if i, unknown := numbers.find(variable{node: parent}); unknown {
			residual[i+1] = -node.Weights[column]
		}
		column += m.Predictors(parent)
	}
	for i := range f.cells() {
		f.scope.assign(p.values, i)
		cell := f.cell(i)
		constant := cell[0] + m.LogDensity(v, p.values)
		if f.side > 1 {
			residual[0] = p.values[v] - m.Mean(v, p.values)
			for a, entry := range residual {
				floats.AddScaled(cell[a*f.side:][:f.side], -entry/(2*node.SD*node.SD), residual)
			}
		}
		cell[0] = constant
	}
	for _, member := range f.scope {
		p.values[member.node] = math.NaN()
	}
}
