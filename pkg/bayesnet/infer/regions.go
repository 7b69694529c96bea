package infer

import (
	"math"
	"slices"

	"github.com/plearn/plearn/pkg/graph"
	"github.com/plearn/plearn/pkg/graph/chordal"
)

// regionGraph is a plan for passing messages: sets of variables, joined so that
// those which hold any one variable form a tree.
type regionGraph struct {
	regions []scope
	// links of a junction tree point to its root, each after those into its start.
	links []link
	homes []int // of each factor
	seats []int // a region that holds each unknown node
}

type link struct {
	from, to  int
	separator scope
}

func (g *regionGraph) add(s scope) int {
	g.regions = append(g.regions, s)
	return len(g.regions) - 1
}

// cost estimates the memory and the arithmetic that messages will take.
func (g *regionGraph) cost() (bytes, work float64) {
	for _, s := range g.regions {
		bytes, work = bytes+bytesPerEntry*s.size(), work+workOf(s)
	}
	return bytes, work
}

// bytesPerEntry allows for a belief, its moments, an index and the messages.
const bytesPerEntry = 32

// workOf counts a cell's inversion, and its exponentials.
func workOf(s scope) float64 {
	side := float64(s.side())
	return s.size() * (side + 100/(side*side))
}

// factorGraph has a region for each factor and for each variable. Messages on
// it are those of the sum-product algorithm.
func (p *problem) factorGraph() *regionGraph {
	g := &regionGraph{}
	for _, v := range p.unknown {
		g.seats = append(g.seats, g.add(scope{p.variable(v)}))
	}
	for _, f := range p.factors {
		home := p.index(f.scope[0])
		if len(f.scope) > 1 {
			home = g.add(f.scope)
			for _, v := range f.scope {
				g.links = append(g.links, link{home, p.index(v), scope{v}})
			}
		}
		g.homes = append(g.homes, home)
	}
	return g
}

// eliminationOrder moralises and triangulates. Numbers go first, since summing
// over a state that they depend on would leave a mixture. Covariates and hidden
// factors are joined to almost everything, so they go last unexamined.
func (p *problem) eliminationOrder() []int32 {
	if len(p.unknown) == 1 {
		return []int32{0}
	}
	phases := make([]int, len(p.unknown))
	for i, v := range p.unknown {
		if phases[i] = 2 * min(p.model.States(v), 1); p.model.Nodes[v].Role != "" {
			phases[i]++
		}
	}
	var edges []graph.Edge
	var members []int32
	for _, f := range p.factors {
		members = members[:0]
		for _, v := range f.scope {
			if p.model.Nodes[v.node].Role == "" {
				i := int32(p.index(v))
				for _, other := range members {
					edges = append(edges, graph.Edge{From: other, To: i})
				}
				members = append(members, i)
			}
		}
	}
	const effort = 3_000_000
	order, _ := chordal.Eliminate(graph.NewUndirected(len(p.unknown), edges), phases, effort)
	return order
}

// waiting is a factor, or a region's message, that has yet to enter a region.
type waiting struct {
	scope          scope
	factor, region int // one of them is -1
}

// joinGraph eliminates the variables in turn. What waits for one is gathered
// into regions of at most so many entries, which with no bound gives a junction
// tree, and otherwise Mateescu, Kask, Gogate and Dechter's (2010) join graph.
// It gives nil as soon as a region has over giveUp entries.
func (p *problem) joinGraph(bound, giveUp float64) *regionGraph {
	g := &regionGraph{homes: make([]int, len(p.factors)), seats: make([]int, len(p.unknown))}
	order := p.eliminationOrder()
	turns, buckets := make([]int, len(order)), make([][]waiting, len(order))
	for turn, i := range order {
		turns[i] = turn
	}
	wait := func(w waiting) {
		first := len(order)
		for _, v := range w.scope {
			first = min(first, turns[p.index(v)])
		}
		if first < len(order) {
			buckets[first] = append(buckets[first], w)
		}
	}
	for i, f := range p.factors {
		wait(waiting{f.scope, i, -1})
	}
	for turn, i := range order {
		leaving := scope{p.variable(p.unknown[i])}
		for k, group := range gather(buckets[turn], bound) {
			if group.scope.size() > giveUp {
				return nil
			}
			region := g.receive(group)
			if k > 0 {
				g.links = append(g.links, link{g.seats[i], region, leaving})
			}
			g.seats[i] = region
			wait(waiting{group.scope.without(leaving), -1, region})
		}
		buckets[turn] = nil
	}
	return g
}

type group struct {
	scope   scope
	members []waiting
}

// gather puts each of a bucket, the largest first, in the first group with room.
func gather(bucket []waiting, bound float64) (groups []group) {
	slices.SortStableFunc(bucket, func(a, b waiting) int { return len(b.scope) - len(a.scope) })
next:
	for _, w := range bucket {
		for i := range groups {
			g := &groups[i]
			if both := g.scope.union(w.scope); len(both) == len(g.scope) || both.size() <= bound {
				g.scope, g.members = both, append(g.members, w)
				continue next
			}
		}
		groups = append(groups, group{w.scope, []waiting{w}})
	}
	return groups
}

// receive returns the region that a group enters: a new one, unless one that
// sends to it already holds all of it.
func (g *regionGraph) receive(group group) int {
	region := group.members[0].region
	if region < 0 || len(group.members[0].scope) < len(group.scope) {
		region = g.add(group.scope)
	}
	for _, w := range group.members {
		if w.region < 0 {
			g.homes[w.factor] = region
		} else if w.region != region {
			g.links = append(g.links, link{w.region, region, w.scope})
		}
	}
	return region
}

// junctionTree is as joinGraph. A separator with a number in it also gets the
// discrete variables above it, so that no message has to approximate a mixture.
func (p *problem) junctionTree(giveUp float64) *regionGraph {
	g := p.joinGraph(math.Inf(1), giveUp)
	if g == nil {
		return nil
	}
	for i, l := range slices.Backward(g.links) {
		if above := g.regions[l.to].discrete(); l.separator.side() > 1 && len(above) > 0 {
			g.links[i].separator, g.regions[l.from] = l.separator.union(above), g.regions[l.from].union(above)
		}
	}
	return g
}
