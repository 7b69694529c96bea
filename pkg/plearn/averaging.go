package plearn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/plearn/plearn/pkg/bayesnet/average"
	"github.com/plearn/plearn/pkg/bayesnet/orient"
	"github.com/plearn/plearn/pkg/graph"
	"github.com/plearn/plearn/pkg/pairs"
)

const (
	// candidateFDR is the level of the tests that the averaged method starts
	// from. It is fixed so that no probability depends on Options.FDR.
	candidateFDR = 0.05
	// nearMisses is how many times as many pairs as usual get exact tests, so
	// that those just short of the threshold can be candidates.
	nearMisses = 3
	// grain is the step in which probabilities are given. Chains resolve no finer.
	grain = 1e-4
)

func (j *Job) averaged() bool { return j.options.Method == MethodAveraged }

// testFDR returns the level of the conditional tests.
func (j *Job) testFDR() float64 {
	if j.averaged() {
		return candidateFDR
	}
	return j.options.FDR
}

// keepPartners notes the pairs whose tests reach the floor, for averaging.
func (r *run) keepPartners(tested evidenceList, floor float64) {
	if !r.averaged() {
		return
	}
	r.partners = make([][]pairs.Candidate, r.size())
	for i := range tested {
		if z, _ := r.scores(&tested[i]); z[0] >= floor {
			p := tested[i].Pair
			r.partners[p.A] = append(r.partners[p.A], pairs.Candidate{Variable: p.B, Score: float32(z[0])})
			r.partners[p.B] = append(r.partners[p.B], pairs.Candidate{Variable: p.A, Score: float32(z[0])})
		}
	}
	for _, list := range r.partners { // whose order would depend on the screen
		slices.SortFunc(list, pairs.Stronger)
	}
}

// chainStage runs one round's chains.
type chainStage struct{ Round *average.Round }

func (chainStage) Name() string     { return stageChains }
func (s chainStage) Tiles(*Job) int { return len(s.Round.Tiles) }

func (s chainStage) Open(j *Job) TileFunc {
	run := s.Round.Open(j.frame().space, j.frame().free())
	return func(ctx context.Context, tile int) (Output, error) { return run(ctx, tile) }
}

// average replaces the edges that the tests found with those of the average
// over networks, and adds the arcs.
func (r *run) average(blankets variableLists) error {
	if !r.averaged() {
		return nil
	}
	posterior, err := r.posterior(blankets)
	if err != nil {
		return err
	}
	trust := rounded(posterior.Trust)
	r.result.Trust = &trust
	if len(r.result.Edges) > 0 {
		r.result.WhyEmpty = fmt.Sprintf("Some conditional tests pass, but no edge is probable enough for a false discovery rate of %g. "+
			"More samples or a higher --fdr would give more power; --method refined lists the tests.", r.options.FDR)
	}
	if err := r.chooseEdges(posterior, blankets); err != nil {
		return err
	}
	for i := range r.result.Pairs {
		e := &r.result.Pairs[i]
		e.Probability = probability(posterior, posterior.Find(r.endsOf(e)), e)
	}
	r.rankPairs()
	r.pointByChances(posterior)
	return nil
}

// posterior runs the rounds. If no test passed it does not, and is empty.
func (r *run) posterior(blankets variableLists) (*average.Posterior, error) {
	if len(r.result.Edges) == 0 {
		return new(average.Posterior), nil
	}
	r.meter.stop(stageThreshold)
	families, err := concatenated[familyList](r, familyStage{Blankets: blankets, Pools: r.pools, Partners: r.partners})
	if err != nil {
		return nil, err
	}
	problem := average.Problem{
		Columns: r.frame().space, Free: r.frame().free(), Families: families,
		Edges: len(r.result.Edges), Seed: r.options.Seed,
	}
	problem.Discrete, problem.Pairs = r.kindsOfPair()
	model := average.NewModel(problem)
	for round := model.Next(); round != nil; round = model.Next() {
		chains, err := execute[average.Visits](r, chainStage{round})
		if err != nil {
			return nil, err
		}
		model.Observe(chains)
	}
	defer r.meter.stop(stageChains)
	return model.Posterior(), nil
}

// kindsOfPair estimates how many tested pairs have 0, 1 and 2 discrete ends.
func (j *Job) kindsOfPair() (discrete []bool, counts [3]float64) {
	discrete, ends := make([]bool, j.size()), make([]int, j.size())
	for v := range j.size() {
		if discrete[v] = j.discrete(v); discrete[v] {
			ends[v] = 1
		}
	}
	sample := j.rules.mask.Sample(leastSample)
	for _, p := range sample {
		counts[ends[p.A]+ends[p.B]] += float64(j.pairCount()) / float64(len(sample))
	}
	return discrete, counts
}

func rounded(chance float64) float64 { return math.Round(chance*(1/grain)) / (1 / grain) }

// probability returns a pair's chance of being an edge. test is nil, or holds the
// q of its conditional tests.
func probability(posterior *average.Posterior, c average.Chances, test *Edge) float64 {
	var confirmed float64
	if test != nil {
		confirmed = max(1-math.Exp(test.LogQ)/candidateFDR, 0)
	}
	return min(rounded(posterior.Moral(c, confirmed)), 1-grain)
}

// chooseEdges keeps the longest list of pairs, each more likely than not, whose
// mean chance of being false is within the false discovery rate.
func (r *run) chooseEdges(posterior *average.Posterior, blankets variableLists) error {
	tested := make(map[graph.Edge]*Edge, len(r.result.Edges))
	var edges, required []Edge
	for i := range r.result.Edges {
		e := &r.result.Edges[i]
		if tested[r.endsOf(e)] = e; e.Rule == RuleRequired {
			e.Probability, e.Kind = 1, KindDirect
			required = append(required, *e)
		}
	}
	var likely []average.Chances
	var unknown []pairs.Pair
	for _, c := range posterior.Pairs {
		if probability(posterior, c, tested[c.Edge]) > 0.5 && r.rules.edges.Allows(c.From, c.To) && !r.rules.requires(c.From, c.To) {
			if likely = append(likely, c); tested[c.Edge] == nil {
				unknown = append(unknown, pairs.Of(c.From, c.To))
			}
		}
	}
	fresh, err := r.test(testStage{Label: stageLinks, Pairs: unknown, Blankets: blankets})
	if err != nil {
		return err
	}
	for _, c := range likely {
		var e Edge
		if known := tested[c.Edge]; known != nil {
			e = *known
		} else {
			z, _ := r.scores(&fresh[0])
			e, fresh = r.edge(&fresh[0], z[0], 0), fresh[1:]
		}
		if e.Probability, e.Kind = probability(posterior, c, tested[c.Edge]), KindDirect; 2*c.Direct() <= e.Probability {
			e.Kind = KindCoParents
		}
		edges = append(edges, e)
	}
	rankByProbability(edges)
	level := math.Log(r.options.FDR)
	r.result.Edges = append(required, slices.DeleteFunc(edges, func(e Edge) bool { return e.LogQ > level })...)
	return nil
}

// rankByProbability sorts the list, and gives each edge as its q the mean chance
// of being false among those at least as probable. Among the surest, whose
// chances are beyond the chains, the test's own q stands if it is smaller.
func rankByProbability(list []Edge) {
	slices.SortFunc(list, stronger)
	var expectedFalse float64
	for from, to := 0, 0; from < len(list); from = to {
		for to < len(list) && list[to].Probability == list[from].Probability {
			expectedFalse += 1 - list[to].Probability
			to++
		}
		logQ := math.Log(expectedFalse / float64(to))
		for i := from; i < to; i++ {
			if list[i].Probability < 1-grain || list[i].LogQ > logQ {
				list[i].LogQ = logQ
			}
		}
	}
}

// rankPairs ranks all pairs, and lets the edges among them keep their q.
func (r *run) rankPairs() {
	rankByProbability(r.result.Pairs)
	if len(r.result.Pairs) == 0 {
		return
	}
	logQ := make(map[graph.Edge]float64, len(r.result.Edges))
	for _, e := range r.result.Edges {
		logQ[graph.Edge{From: e.From, To: e.To}] = e.LogQ
	}
	for i, e := range r.result.Pairs {
		if known, ok := logQ[graph.Edge{From: e.From, To: e.To}]; ok {
			r.result.Pairs[i].LogQ = known
		}
	}
}

// stronger is the order of a result's edges.
func stronger(a, b Edge) int {
	if a.Probability != b.Probability {
		return cmp.Compare(b.Probability, a.Probability)
	}
	return cmp.Or(cmp.Compare(a.LogP, b.LogP), int(a.From-b.From), int(a.To-b.To))
}

func (r *run) pointByChances(posterior *average.Posterior) {
	joined := r.joined()
	var leanings []orient.Leaning
	for _, link := range r.links() {
		c := posterior.Find(link)
		arc := c.Likelier()
		leanings = append(leanings, orient.Leaning{Edge: joined.edge(arc), Chance: c.Direction(arc.From), Believed: posterior.Believed(c.Direction(arc.From))})
	}
	var coParents []graph.Edge
	for _, e := range r.result.Edges {
		if e.Kind == KindCoParents {
			coParents = append(coParents, joined.edge(graph.Edge{From: r.variableOf[e.From], To: r.variableOf[e.To]}))
		}
	}
	network := orient.FromChances(len(joined.variables), leanings, coParents, joined.mayPoint)
	r.addArcs(joined, network, func(arc *Arc, link graph.Edge, from int32) {
		c := posterior.Find(link)
		arc.Probability, arc.Direction = min(rounded(c.Direct()), 1-grain), rounded(posterior.Believed(c.Direction(from)))
		if r.rules.requires(link.From, link.To) {
			arc.Probability = 1
		}
		if arc.ByRule {
			arc.Direction = 1
		}
	})
}
