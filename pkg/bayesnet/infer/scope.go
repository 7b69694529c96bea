package infer

import (
	"cmp"
	"slices"
)

// variable is an unknown node. A number has no states.
type variable struct{ node, states int32 }

// scope is a set of variables: the discrete ones and then the numbers, each by
// node. Its configurations are those of the former, with the last changing
// fastest.
type scope []variable

func compareVariables(a, b variable) int {
	return cmp.Or(cmp.Compare(min(b.states, 1), min(a.states, 1)), cmp.Compare(a.node, b.node))
}

func (s scope) find(v variable) (int, bool) { return slices.BinarySearchFunc(s, v, compareVariables) }

func (s scope) has(v variable) bool {
	_, found := s.find(v)
	return found
}

func (s scope) union(other scope) scope {
	both := make(scope, 0, max(len(s), len(other))+1)
	for len(s) > 0 && len(other) > 0 {
		if compareVariables(s[0], other[0]) > 0 {
			s, other = other, s
		}
		if s[0] == other[0] {
			other = other[1:]
		}
		both, s = append(both, s[0]), s[1:]
	}
	return append(append(both, s...), other...)
}

func (s scope) without(other scope) scope { return slices.DeleteFunc(slices.Clone(s), other.has) }

func (s scope) discrete() scope {
	first, _ := s.find(variable{node: -1})
	return s[:first]
}

func (s scope) numbers() scope { return s[len(s.discrete()):] }

// side is that of a cell's matrix.
func (s scope) side() int { return 1 + len(s.numbers()) }

// size counts a factor's entries, in a type that cannot overflow.
func (s scope) size() float64 {
	size := float64(s.side() * s.side())
	for _, v := range s.discrete() {
		size *= float64(v.states)
	}
	return size
}

// configurationsIn gives, for each configuration, the one that it has in a part
// of the scope.
func (s scope) configurationsIn(part scope) []int32 {
	places := make([]int32, 1, int(s.discrete().size()))
	stride := int32(1)
	for _, v := range slices.Backward(s.discrete()) {
		var step int32
		if part.has(v) {
			step, stride = stride, stride*v.states
		}
		block := places
		for state := int32(1); state < v.states; state++ {
			for _, place := range block {
				places = append(places, place+state*step)
			}
		}
	}
	return places
}

// rowsOf gives the rows of a cell that belong to a part of the scope, from row 0.
func (s scope) rowsOf(part scope) []int {
	rows, numbers := make([]int, 1, part.side()), s.numbers()
	for _, v := range part.numbers() {
		row, _ := numbers.find(v)
		rows = append(rows, row+1)
	}
	return rows
}

// assign gives the values a configuration.
func (s scope) assign(values []float64, index int) {
	for _, v := range slices.Backward(s.discrete()) {
		values[v.node], index = float64(index%int(v.states)), index/int(v.states)
	}
}
