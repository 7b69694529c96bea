package averaged

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plearn/plearn/pkg/bayesnet/average"
	"github.com/plearn/plearn/pkg/bayesnet/orient"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/graph"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
)

const (
	// mostInPart bounds the samples of either part. Among many thousands, any small
	// misfit of the model repeats, and would pass for a direction.
	mostInPart = 1000
	// mostRepeated bounds the variables that are learnt again. In real cohorts, so
	// many give one or two hundred directions to compare.
	mostRepeated = 1500
)

// repeatDirections learns the network afresh from two parts of the samples that have
// none in common, adjustment and all, and counts the links that both point the same
// way and opposite ways. Parts that shared the whole run's adjustment and candidates
// agreed on 95% of directions in cohorts whose halves agree on 80%.
func repeatDirections(r *engine.Run, posterior *average.Posterior) (repeats average.Repeats) {
	size := min(r.Samples/2, mostInPart)
	if size < prepare.MinSamples+len(r.View().Covariates) {
		return repeats
	}
	nodes, random := linkedNodes(r.Job, posterior), rand.New(rand.NewPCG(r.Options.Seed, 0))
	if len(nodes) < 3 {
		return repeats
	}
	splits := splitsFor(len(nodes))
	repeats.Against = map[graph.Edge]float64{}
	for split := range splits {
		var arrows [2]map[graph.Edge]bool
		order, against := random.Perm(r.Samples), map[graph.Edge]float64{}
		for part := range arrows {
			again := r.Subset(slices.Sorted(slices.Values(order[part*size:][:size])), nodes, r.Meter.Within(engine.Trust, 2*split+part, 2*splits))
			arrows[part] = directions(r.Job, again, random.Uint64(), against)
		}
		for arrow := range arrows[0] {
			// Where the model misfits, directions change with the number of samples.
			whole := posterior.Find(graph.Edge{From: min(arrow.From, arrow.To), To: max(arrow.From, arrow.To)})
			if overturned := whole.Direct() > 0.5 && whole.Direction(arrow.To) >= orient.Decisive; arrows[1][arrow] && !overturned {
				repeats.Same++
			} else if arrows[1][arrow] || arrows[1][arrow.Reversed()] {
				repeats.Opposite++
			}
		}
		for arc, lean := range against {
			repeats.Against[arc] += lean / float64(splits)
		}
	}
	r.Meter.Lap(engine.Trust)
	return repeats
}

// splitsFor is more than 1 for a few variables, which give too few directions for one split to tell, and cost little.
func splitsFor(variables int) int { return min(max(100/variables, 1), 8) }

// directions learns a part, and returns its decisive arcs in the whole job's numbers.
// It raises against to how much likelier it finds each arc's reverse. Each part needs a
// seed of its own, or chains that start alike would agree where the data say little.
func directions(whole *engine.Job, part *engine.Run, seed uint64, against map[graph.Edge]float64) map[graph.Edge]bool {
	arrows := map[graph.Edge]bool{}
	for _, c := range averageOver(part, chains{Seed: seed, Brief: true}).Pairs {
		arc := c.Likelier()
		own := graph.Edge{From: whole.VariableOf[part.NodeOf[arc.From]], To: whole.VariableOf[part.NodeOf[arc.To]]}
		if c.Direct() > 0.5 && c.Direction(arc.From) >= orient.Decisive {
			arrows[own] = true
		}
		against[own.Reversed()] = max(against[own.Reversed()], math.Abs(c.Forward-c.Backward))
	}
	return arrows
}

// linkedNodes returns all nodes in use, if they are few. Otherwise it takes whole
// neighbourhoods, in which a direction has the v-structures that decide it.
func linkedNodes(j *engine.Job, posterior *average.Posterior) (nodes []int32) {
	if j.Size() <= mostRepeated {
		return j.NodeOf
	}
	links := packBy(j.Size(), func(yield func(graph.Edge) bool) {
		for _, c := range posterior.Pairs {
			if c.Direct() > 0.5 && (!yield(c.Edge) || !yield(c.Reversed())) {
				return
			}
		}
	}, func(e graph.Edge) int32 { return e.From })
	var queue []graph.Edge // of links to the variables that come next
	taken := make([]bool, j.Size())
	for _, start := range rand.New(rand.NewPCG(j.Options.Seed, math.MaxUint64)).Perm(len(taken)) {
		if len(nodes) == mostRepeated {
			break
		} else if len(links.of(int32(start))) > 1 {
			queue = append(queue[:0], graph.Edge{To: int32(start)})
		}
		for ; len(queue) > 0 && len(nodes) < mostRepeated; queue = queue[1:] {
			if v := queue[0].To; !taken[v] {
				taken[v], nodes, queue = true, append(nodes, j.NodeOf[v]), append(queue, links.of(v)...)
			}
		}
	}
	return nodes
}
