package averaged

import (
	"iter"

	"github.com/plearn/plearn/internal/base/buckets"
)

// packed holds a list for each variable in one array. For a million short lists, that takes a
// third of the memory of a list of lists, and a worker need not unpack it.
type packed[T any] struct {
	All    []T
	Starts []int32
}

func (p *packed[T]) of(v int32) []T { return p.All[p.Starts[v]:p.Starts[v+1]] }

func pack[T any](lists [][]T) packed[T] {
	p := packed[T]{Starts: make([]int32, len(lists)+1)}
	for v, list := range lists {
		p.Starts[v+1] = p.Starts[v] + int32(len(list))
	}
	p.All = make([]T, 0, p.Starts[len(lists)])
	for _, list := range lists {
		p.All = append(p.All, list...)
	}
	return p
}

// packBy puts each item in its owner's list, in their order.
func packBy[T any](variables int32, items iter.Seq[T], owner func(T) int32) packed[T] {
	all, starts := buckets.Sort(items, int(variables), owner)
	p := packed[T]{all, make([]int32, len(starts))}
	for v, start := range starts {
		p.Starts[v] = int32(start)
	}
	return p
}
