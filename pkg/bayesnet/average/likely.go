package average

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/plearn/plearn/internal/base/buckets"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/graph"
)

const (
	// unlikely is the chance below which a link makes no two variables near.
	unlikely = 0.1
	// smallDegree is the most neighbours that a variable makes fully near each
	// other. A hub's many children are seldom linked.
	smallDegree = 8
	// mostPaths is the size of the sample from which near pairs are counted.
	mostPaths = 20_000
)

// byPair holds items in the order of their pairs, so that each variable's are adjacent.
type byPair[T any] struct {
	all    []T
	starts []int
}

// sortByPair is stable. A counting sort by From leaves only short lists to compare.
func sortByPair[T any](variables int, items iter.Seq[T], ends func(T) graph.Edge) (l byPair[T]) {
	l.all, l.starts = buckets.Sort(items, variables, func(item T) int32 { return ends(item).From })
	parallel.Each(variables, func(v int) {
		if own := l.of(int32(v)); len(own) > 1 {
			slices.SortStableFunc(own, func(a, b T) int { return int(ends(a).To - ends(b).To) })
		}
	})
	return l
}

func (l *byPair[T]) of(v int32) []T { return l.all[l.starts[v]:l.starts[v+1]] }

type arc struct {
	graph.Edge
	chance float32
}

func (a arc) ends() graph.Edge { return a.Edge }

// likelyLinks has an arc from each variable to each of its neighbours.
type likelyLinks struct{ byPair[arc] }

func (l *likelyLinks) collect(variables int, pairs []pair) {
	l.byPair = sortByPair(variables, func(yield func(arc) bool) {
		for i := range pairs {
			if p := &pairs[i]; !yield(arc{p.Edge, p.direct()}) || !yield(arc{p.Reversed(), p.direct()}) {
				return
			}
		}
	}, arc.ends)
}

func (l *likelyLinks) chance(a, b int32) float32 { return chanceOf(l.of(a), b) }

func chanceOf(neighbours []arc, b int32) float32 {
	for len(neighbours) > smallDegree {
		if half := len(neighbours) / 2; neighbours[half].To > b {
			neighbours = neighbours[:half]
		} else {
			neighbours = neighbours[half:]
		}
	}
	for i := range neighbours {
		if neighbours[i].To == b {
			return neighbours[i].chance
		}
	}
	return 0
}

// nearness returns about the chance that two variables share a neighbour, and
// how many they may share. It reads nothing of b's, unless a is a hub.
func (l *likelyLinks) nearness(a, b int32) (nearness float64, shared int) {
	own := l.of(a)
	if len(own) > smallDegree && len(own) > len(l.of(b)) {
		own, b = l.of(b), a
	}
	for _, via := range own {
		theirs := l.of(via.To)
		if onward := chanceOf(theirs, b); onward > 0 {
			crowding := max(float64(len(theirs))/smallDegree, 1)
			nearness += float64(via.chance*onward) / (crowding * crowding)
			shared++
		}
	}
	return min(nearness, 1), shared
}

// nearPairs sums nearness over all pairs. A hub makes too many to list, so it
// takes a sample of the paths of two links.
func (l *likelyLinks) nearPairs(sample int) (sum float64) {
	through := func(degree int) int { return degree * (degree - 1) / 2 }
	paths := 0
	variables := int32(len(l.starts) - 1)
	for v := range variables {
		paths += through(len(l.of(v)))
	}
	// Steps vary, or they could keep time with a regular network.
	step, next, random := paths/sample+1, 0, rand.NewPCG(1, 1)
	for v := range variables {
		list := l.of(v)
		for i := range list {
			for ; next < i; next += 1 + int(random.Uint64()%uint64(2*step-1)) {
				nearness, shared := l.nearness(list[i].To, list[next].To)
				sum += nearness / float64(shared)
			}
			next -= i
		}
	}
	return sum * float64(step)
}
