package plearn

import (
	"context"
	"math"
	"slices"

	"github.com/plearn/plearn/pkg/bayesnet/orient"
	"github.com/plearn/plearn/pkg/graph"
	"github.com/plearn/plearn/pkg/pairs"
)

const (
	// independentAbove is the p-value above which the paper's route takes two
	// variables to be independent. Both orders must exceed it.
	independentAbove = 0.05
	// mostColliderTests bounds the search at one edge. It is complete wherever
	// one end has at most eight edges.
	mostColliderTests = 128
)

// endsOf returns an edge's ends as variables in use, the lower first.
func (j *Job) endsOf(e *Edge) graph.Edge {
	a, b := j.variableOf[e.From], j.variableOf[e.To]
	return graph.Edge{From: min(a, b), To: max(a, b)}
}

// links sorts the edges, and returns the ends of those that are direct.
func (r *run) links() (links []graph.Edge) {
	slices.SortFunc(r.result.Edges, stronger)
	for i := range r.result.Edges {
		if e := &r.result.Edges[i]; e.Kind == KindDirect {
			links = append(links, r.endsOf(e))
		}
	}
	return links
}

// joined numbers, in their order, only the variables that have an edge. Among a
// million, those are few.
type joined struct {
	variables, place []int32
	mayPoint         orient.Rules
}

func (r *run) joined() *joined {
	j := &joined{place: make([]int32, r.size())}
	for i := range r.result.Edges {
		ends := r.endsOf(&r.result.Edges[i])
		j.place[ends.From], j.place[ends.To] = 1, 1
	}
	for v, marked := range j.place {
		if marked == 1 {
			j.place[v], j.variables = int32(len(j.variables)), append(j.variables, int32(v))
		}
	}
	j.mayPoint = func(from, to int32) bool { return r.mayPoint(j.variables[from], j.variables[to]) }
	return j
}

func (j *joined) edge(e graph.Edge) graph.Edge {
	return graph.Edge{From: j.place[e.From], To: j.place[e.To]}
}

// addArcs gives the result an arc for each edge that is in the network, of
// the joined variables. describe may add to it, knowing the edge's ends and
// which is the parent.
func (r *run) addArcs(joined *joined, network orient.Network, describe func(arc *Arc, link graph.Edge, from int32)) {
	has := func(hasArc func(from, to int32) bool, e graph.Edge) bool {
		return hasArc(joined.place[e.From], joined.place[e.To])
	}
	for i := range r.result.Edges {
		link := r.endsOf(&r.result.Edges[i])
		pointed := link
		if !has(network.DAG.HasArc, link) {
			pointed = link.Reversed()
		}
		if !has(network.DAG.HasArc, pointed) {
			r.result.Edges[i].Kind = KindCoParents // the rules allow nothing else
			continue
		}
		arc := Arc{
			From: r.nodeOf[pointed.From], To: r.nodeOf[pointed.To],
			Directed: has(network.Claims.HasArc, pointed), ByRule: !r.mayPoint(pointed.To, pointed.From),
		}
		if describe != nil {
			describe(&arc, link, pointed.From)
		}
		r.result.Arcs = append(r.result.Arcs, arc)
	}
}

// colliderStage finds the edges of a moral graph that only join co-parents. It
// lists the shared children of each edge.
type colliderStage struct{ Edges []graph.Edge }

func (colliderStage) Name() string     { return stageColliders }
func (s colliderStage) Tiles(*Job) int { return s.byEdge().tiles() }

func (s colliderStage) byEdge() byVariable { return cutInTiles(int32(len(s.Edges))) }

func (s colliderStage) Open(j *Job) TileFunc {
	moral, n := graph.NewUndirected(int(j.size()), s.Edges), float64(j.data.Samples)
	return func(ctx context.Context, tile int) (Output, error) {
		return s.byEdge().each(func(pairs.Range) func(int32) []int32 {
			t := j.frame().newTester()
			independent := func(a, b int32, given []int32) bool {
				// Given too many variables, any pair would seem independent.
				return ctx.Err() == nil && float64(len(given)) <= n/math.Log(n) &&
					t.test(a, b, given).LogP > math.Log(independentAbove) && t.test(b, a, given).LogP > math.Log(independentAbove)
			}
			return func(i int32) []int32 { return orient.SharedChildren(moral, s.Edges[i], independent, mostColliderTests) }
		})(ctx, tile)
	}
}

// pointByColliders is the paper's route from the moral graph to a network.
func (r *run) pointByColliders() error {
	if !r.paper() {
		return nil
	}
	edges := r.result.Edges
	slices.SortFunc(edges, stronger)
	moral := make([]graph.Edge, len(edges))
	for i := range edges {
		moral[i] = r.endsOf(&edges[i])
	}
	r.meter.stop(stageThreshold)
	shared, err := concatenated[variableLists](r, colliderStage{Edges: moral})
	if err != nil {
		return err
	}
	joined := r.joined()
	var colliders []orient.Collider
	for i, children := range shared {
		e := &edges[i]
		if e.Kind = KindDirect; e.Rule == RuleMarried || len(children) > 0 && e.Rule != RuleRequired {
			e.Kind = KindCoParents
			for _, child := range children {
				colliders = append(colliders, orient.Collider{A: joined.place[moral[i].From], B: joined.place[moral[i].To], Child: joined.place[child]})
			}
		}
	}
	links := r.links()
	for i, link := range links {
		links[i] = joined.edge(link)
	}
	r.addArcs(joined, orient.FromColliders(len(joined.variables), links, colliders, joined.mayPoint), nil)
	return nil
}
