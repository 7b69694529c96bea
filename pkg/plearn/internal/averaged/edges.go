package averaged

import (
	"math"
	"slices"

	"github.com/plearn/plearn/pkg/bayesnet/average"
	"github.com/plearn/plearn/pkg/graph"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/conditional"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
)

// surest is the highest probability that the chains can vouch for.
const surest = 1 - engine.Grain

// weakestTest is the highest p-value at which a test counts as evidence at all.
const weakestTest = 0.05

func rounded(chance float64) float64 { return math.Round(chance*(1/engine.Grain)) / (1 / engine.Grain) }

// probability returns a pair's chance of being an edge. test is nil, or holds the
// q of its conditional tests.
func probability(posterior *average.Posterior, c average.Chances, test *engine.Edge) float64 {
	var confirmed float64
	if test != nil {
		confirmed = max(1-math.Exp(test.LogQ)/candidateFDR, 0)
	}
	return min(rounded(posterior.Moral(c, confirmed)), surest)
}

// chooseEdges replaces the edges that the tests found. For each two layers it keeps
// the longest list of pairs, each more likely than not and borne out by a test, whose
// mean chance of being false is within the false discovery rate.
func chooseEdges(r *engine.Run, posterior *average.Posterior) {
	var required []engine.Edge
	for _, e := range r.Edges {
		if e.Rule == engine.Required {
			e.Probability, e.Kind = 1, engine.Direct
			required = append(required, e)
		}
	}
	edges := withEvidence(r, posterior, likelyEdges(r, posterior), required)
	rankByProbability(edges, func(e *engine.Edge) [2]string {
		a, b := r.Data.Variables[e.From].Layer, r.Data.Variables[e.To].Layer
		return [2]string{min(a, b), max(a, b)}
	})
	engine.Sort(required)
	r.Edges = append(r.Edges[:0], required...)
	level, logTests := math.Log(r.Options.FDR), math.Log(float64(r.PairCount()))
	for _, e := range edges {
		// A few variables give the priors little to learn from, and they stay cautious.
		// So a probable edge may have the q of Bonferroni's test.
		const probable = 0.8
		if e.Probability >= probable && e.Via == "" {
			e.LogQ = min(e.LogQ, e.LogP+logTests)
		}
		if e.LogQ = max(e.LogQ, e.LogP); e.LogQ <= level {
			r.Edges = append(r.Edges, e)
		}
	}
}

// byPlace finds edges by the places of their pairs in a posterior.
type byPlace []*engine.Edge

func (b byPlace) add(r *engine.Run, posterior *average.Posterior, e *engine.Edge) {
	if i := posterior.Place(r.Ends(e)); i >= 0 {
		b[i] = e
	}
}

// likelyEdges returns the pairs that are more likely than not, with their own tests.
// Those whose tests did not pass have a q of 1.
func likelyEdges(r *engine.Run, posterior *average.Posterior) (edges []engine.Edge) {
	passed := make(byPlace, len(posterior.Pairs))
	for i := range r.Edges {
		passed.add(r, posterior, &r.Edges[i])
	}
	var likely []int
	var untested []pairs.Pair
	for i, c := range posterior.Pairs {
		if probability(posterior, c, passed[i]) > 0.5 && r.Rules.Edges.Allows(c.From, c.To) && !r.Rules.Requires(c.From, c.To) {
			if likely = append(likely, i); passed[i] == nil {
				untested = append(untested, pairs.Of(c.From, c.To))
			}
		}
	}
	fresh := conditional.Tests{Label: engine.Links, Pairs: untested, Blankets: r.Blankets}.Run(r)
	edges = make([]engine.Edge, len(likely))
	for k, i := range likely {
		c, e := posterior.Pairs[i], &edges[k]
		if passed[i] != nil {
			*e = *passed[i]
		} else {
			*e, fresh = fresh[0].Edge(r.Job, 0), fresh[1:]
		}
		if e.Probability, e.Kind = probability(posterior, c, passed[i]), engine.Direct; 2*c.Direct() <= e.Probability {
			e.Kind = engine.CoParents
		}
	}
	return edges
}

// withEvidence keeps the edges that some test bears out, and makes each report that
// test. A direct link rests on its own. Co-parents depend on each other so weakly
// that theirs seldom passes, and they then rest on their links to the child.
func withEvidence(r *engine.Run, posterior *average.Posterior, edges, required []engine.Edge) []engine.Edge {
	edges = slices.DeleteFunc(edges, func(e engine.Edge) bool { return e.Kind == engine.Direct && e.LogP > math.Log(weakestTest) })
	edges = withoutInteractions(r, edges)
	links := newDirectLinks(r, posterior, required, edges)
	for i := range edges {
		if e := &edges[i]; e.Kind != engine.Direct && !(e.LogQ < 0) && !links.restOnChild(e) {
			e.Probability = 0
		}
	}
	return slices.DeleteFunc(edges, func(e engine.Edge) bool { return e.Probability == 0 })
}

// side is a link as one of its ends sees it.
type side struct {
	own, other int32
	edge       *engine.Edge
}

// sidesOf lists each variable's direct links to the wanted ones.
func sidesOf(r *engine.Run, wanted func(other int32) bool, lists ...[]engine.Edge) packed[side] {
	return packBy(r.Size(), func(yield func(side) bool) {
		for _, edges := range lists {
			for i := range edges {
				e := &edges[i]
				if e.Kind != engine.Direct {
					continue
				}
				ends := r.Ends(e)
				if wanted(ends.To) && !yield(side{ends.From, ends.To, e}) || wanted(ends.From) && !yield(side{ends.To, ends.From, e}) {
					return
				}
			}
		}
	}, func(s side) int32 { return s.own })
}

type directLinks struct {
	*engine.Run
	posterior *average.Posterior
	byPlace   byPlace
	sides     packed[side]
}

func newDirectLinks(r *engine.Run, posterior *average.Posterior, lists ...[]engine.Edge) directLinks {
	l := directLinks{r, posterior, make(byPlace, len(posterior.Pairs)), sidesOf(r, func(int32) bool { return true }, lists...)}
	for _, s := range l.sides.All {
		if s.own < s.other {
			l.byPlace.add(r, posterior, s.edge)
		}
	}
	return l
}

// restOnChild gives two co-parents the evidence of their likeliest shared child. It
// reports false if there is no such child, or if the pair's own test says otherwise.
func (l directLinks) restOnChild(e *engine.Edge) bool {
	ends := l.Ends(e)
	a, b := ends.From, ends.To
	if len(l.sides.of(a)) > len(l.sides.of(b)) {
		a, b = b, a
	}
	link := func(v, w int32) graph.Edge { return graph.Edge{From: min(v, w), To: max(v, w)} }
	arcChance := func(from, to int32) float64 {
		c := l.posterior.Find(link(from, to))
		return c.Direct() * c.Direction(from)
	}
	var first, second *engine.Edge
	child, best := int32(-1), 0.0
	for _, s := range l.sides.of(a) {
		if i := l.posterior.Place(link(b, s.other)); i >= 0 && l.byPlace[i] != nil {
			// Of equally likely children, that of the stronger link wins.
			if chance := arcChance(a, s.other) * arcChance(b, s.other); chance > best || chance == best && first != nil && engine.Compare(s.edge, first) < 0 {
				child, best, first, second = s.other, chance, s.edge, l.byPlace[i]
			}
		}
	}
	if child < 0 {
		return false
	}
	through, width := conditional.Through(l.Job, child, *first, *second), l.View().Space.Width
	// True co-parents show the wrong sign one time in seven. Where directions are in
	// doubt, one that does is likelier false. In real cohorts, so is one whose own test
	// does not lean its way, and its sign seldom repeats if its implied z is under 1.
	const trusted, leaning = 0.85, 0.2
	doubted := l.posterior.Trust() < trusted
	if l.Mixed != nil && (doubted || through.Effect*through.Effect*l.View().Free() < 1) {
		if doubted = true; e.LogP > math.Log(leaning) {
			return false
		}
	}
	switch {
	case width(a)+width(b) > 2: // neither effect has a sign
	case width(child) > 1: // whose links have none
		through.Effect = math.Copysign(through.Effect, e.Effect)
	case through.Effect*e.Effect < 0 && (e.LogP < math.Log(weakestTest) || doubted):
		return false
	}
	e.Via, e.Effect, e.LogP = through.Via, through.Effect, through.LogP
	return true
}

// rankByProbability sorts the list, and gives each edge as its q the mean chance of being
// false among those of its class that are at least as probable (Newton et al., 2004). Among
// the surest, whose chances are beyond the chains, the test's own q stands if it is smaller.
func rankByProbability(list []engine.Edge, class func(*engine.Edge) [2]string) {
	engine.Sort(list)
	type tally struct{ edges, expectedFalse float64 }
	tallies, own := map[[2]string]*tally{}, make([]*tally, len(list))
	for from, to := 0, 0; from < len(list); from = to {
		for ; to < len(list) && list[to].Probability == list[from].Probability; to++ {
			key := class(&list[to])
			if own[to] = tallies[key]; own[to] == nil {
				own[to] = new(tally)
				tallies[key] = own[to]
			}
			own[to].edges++
			own[to].expectedFalse += 1 - list[to].Probability
		}
		for i := from; i < to; i++ {
			if logQ := math.Log(own[i].expectedFalse / own[i].edges); list[i].Probability < surest || list[i].LogQ > logQ {
				list[i].LogQ = logQ
			}
		}
	}
}

// rankPairs ranks the list of all pairs, if there is one. The edges among them keep their q.
func rankPairs(r *engine.Run, posterior *average.Posterior) {
	if len(r.Pairs) == 0 {
		return
	}
	for i := range r.Pairs {
		e := &r.Pairs[i]
		e.Probability = probability(posterior, posterior.Find(r.Ends(e)), e)
	}
	rankByProbability(r.Pairs, func(*engine.Edge) (same [2]string) { return same })
	logQ := make(map[graph.Edge]float64, len(r.Edges))
	for _, e := range r.Edges {
		logQ[r.Ends(&e)] = e.LogQ
	}
	for i := range r.Pairs {
		if known, ok := logQ[r.Ends(&r.Pairs[i])]; ok {
			r.Pairs[i].LogQ = known
		}
	}
}
