package averaged

import (
	"context"
	"math"
	"slices"

	"github.com/plearn/plearn/pkg/bayesnet/average"
	"github.com/plearn/plearn/pkg/plearn/internal/citest"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/rules"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

const (
	// conditionalPerMarginal is how many candidates are chosen for their conditional
	// scores, for each one chosen for its marginal score. Given a blanket that holds
	// their shared child, a true parent can look weak.
	conditionalPerMarginal = 3
	// hubBonus is what a marginal score gains for each unit of log(1 + the number
	// of blankets that hold the candidate). A hub's other children can outscore it,
	// and would take its place if it were left out.
	hubBonus = 3
)

// familyStage chooses each variable's candidates for parents, and scores them.
// They come from its pool and its partners, so no further pass over all pairs is needed.
type familyStage struct {
	Blankets, Pools packed[int32]
	// Partners are those whose conditional tests passed or nearly did, with their scores.
	Partners packed[partner]
	// Barren marks the classes of pairs that give no candidates.
	Barren []bool
}

func (familyStage) Name() string            { return engine.Families }
func (familyStage) Tiles(j *engine.Job) int { return engine.Cut(j.Size()).Tiles() }

// families is a tile's output. Lists of lists are encoded many times faster than a list of structs.
type families struct {
	Candidates   [][]average.Candidate
	Correlations [][]float32
}

func (f families) of(i int) average.Family {
	return average.Family{Candidates: f.Candidates[i], Correlations: f.Correlations[i]}
}

func (familyStage) Valid(j *engine.Job, tile int, output families) bool {
	own, width := engine.Cut(j.Size()).Of(tile), j.View().Space.Width
	if !engine.ValidLists(j, own, output.Candidates, func(c average.Candidate) int32 { return c.Parent }) || len(output.Correlations) != own.Len() {
		return false
	}
	for i := range own.Len() {
		if !output.of(i).Fits(own.From+int32(i), width) {
			return false
		}
	}
	return true
}

// run returns every variable's family.
func (s familyStage) run(r *engine.Run) []average.Family {
	all := make([]average.Family, 0, r.Size())
	for _, output := range engine.Execute(r, s) {
		for i := range output.Candidates {
			all = append(all, output.of(i))
		}
	}
	return all
}

func (s familyStage) Open(j *engine.Job) engine.TileFunc {
	view, logDegree := j.View(), make([]float32, j.Size())
	for _, member := range s.Blankets.All {
		logDegree[member]++
	}
	for v, blankets := range logDegree {
		if blankets > 0 {
			logDegree[v] = float32(math.Log(1 + float64(blankets)))
		}
	}
	return func(ctx context.Context, tile int) (any, error) {
		c := &chooser{
			familyStage: s, Pool: citest.Pool{Tester: j.NewRoughTester()}, rules: j.Rules, logDegree: logDegree,
			chanceBest: math.Sqrt(2 * math.Log(float64(j.Size()))), scorer: average.Scorer{Columns: view.Space, Free: view.Free()},
		}
		var output families
		for own := engine.Cut(j.Size()).Of(tile); own.From < own.To && ctx.Err() == nil; own.From++ {
			f := c.family(own.From)
			output.Candidates, output.Correlations = append(output.Candidates, f.Candidates), append(output.Correlations, f.Correlations)
		}
		return output, ctx.Err()
	}
}

type chooser struct {
	familyStage
	citest.Pool
	rules         *rules.Rules
	logDegree     []float32 // log(1 + the number of blankets that hold each variable)
	chanceBest    float64   // √(2 log p), about the highest score that one of p variables gets by chance
	scorer        average.Scorer
	contenders    []contender
	members, rest []int32
}

type contender struct {
	variable                    int32
	conditional, marginal, rank float64
}

// family scores v's candidates. The chains use Gaussian likelihoods, so each
// candidate also gets a correction: the Excess of its Gaussian deviance over its
// exact one. Without that, independent rare mutations would give thousands of edges.
func (c *chooser) family(v int32) average.Family {
	blanket := c.Blankets.of(v)
	scored, bestSets := c.scorer.Score(v, c.choose(v), blanket)
	family := scored.Candidates
	for i := range family {
		x := &family[i]
		x.Required = c.rules.Requires(v, x.Parent)
		c.rest = vars.Without(c.rest, blanket, x.Parent)
		root := c.scorer.Root(v, x.Parent, c.rest)
		excess := c.excess(v, x.Parent, blanket, root)
		x.Root, x.Excess = float32(math.Copysign(math.Sqrt(root*root-excess), root)), float32(excess)
	}
	// The correction fades out for a link that its exact test puts beyond doubt,
	// which would otherwise lose its place to a weaker one with a smaller correction.
	doubt := func(x *average.Candidate) float64 { return min(max(c.chanceBest+2-math.Abs(float64(x.Root)), 0), 1) }
	for i := range family {
		if x := &family[i]; len(blanket) > 0 && doubt(x) > 0 && !c.Reversed(v, x.Parent) {
			// A deviance cannot be too high by more than itself.
			if root := c.scorer.Root(v, x.Parent, nil); root*root > float64(x.Excess) {
				x.Excess = max(x.Excess, float32(c.excess(v, x.Parent, nil, root)))
			}
		}
	}
	// Rare mutations that share a few tumours can fit each other almost
	// perfectly in some sets, so their best set gets an exact test too.
	for i := range family {
		x := &family[i]
		if doubt(x) > 0 && c.Discrete(v) && c.Discrete(x.Parent) && bestSets[i] != 0 && x.Best-x.Excess > x.Root*x.Root+2 {
			c.rest = scored.Members(c.rest[:0], bestSets[i])
			x.Excess = max(x.Excess, float32(c.excess(v, x.Parent, c.rest, math.Sqrt(float64(x.Best)))))
		}
		x.Excess = x.Excess*float32(doubt(x)) + float32(c.leaked(i, family)+c.blurred(i, family)+c.unsupported(v, x))
	}
	return scored
}

// excess returns by how much a Gaussian deviance, given as its root, exceeds
// that of the exact test. Rare values, ties and missing values can make it far too large.
func (c *chooser) excess(v, x int32, given []int32, root float64) float64 {
	if c.LeastSquares(v, given) && c.Traits[x].Missing == 0 {
		return 0
	}
	return max(root*root-c.Test(v, x, given).Statistic*c.Free()/c.Effective, 0)
}

// choose returns v's candidates, in memory that its next call reuses.
func (c *chooser) choose(v int32) []int32 {
	c.members = append(c.members[:0], c.Pools.of(v)...)
	for _, partner := range c.Partners.of(v) {
		if !slices.Contains(c.Pools.of(v), partner.Variable) {
			c.members = append(c.members, partner.Variable)
		}
	}
	barred := func(parent int32) bool {
		return c.Barren[c.Class(v, parent)] || !c.rules.Tested.Allows(v, parent) || !c.rules.MayPoint(parent, v)
	}
	if len(c.members) <= average.MaxCandidates {
		return slices.DeleteFunc(c.members, barred)
	}
	all := slices.DeleteFunc(c.contend(v), func(x contender) bool { return barred(x.variable) })
	// Only the best few by either score can be chosen.
	for i := range all {
		if all[i].rank = math.Inf(1); c.rules.Requires(v, all[i].variable) {
			all[i].rank = -1
		}
	}
	count := min(len(all), average.MaxCandidates)
	for i, x := range highest(all, count, func(x *contender) float64 { return x.conditional }) {
		all[i].rank = min(x.rank, float64(i))
	}
	for i, x := range highest(all, min(count, 1+count/conditionalPerMarginal), func(x *contender) float64 { return x.marginal }) {
		all[i].rank = min(x.rank, conditionalPerMarginal*float64(i)+0.5)
	}
	c.members = c.members[:0]
	for _, x := range highest(all, count, func(x *contender) float64 { return -x.rank }) {
		c.members = append(c.members, x.variable)
	}
	return c.members
}

// highest moves so many contenders with the highest keys to the front, in order, and returns them.
func highest(all []contender, count int, key func(*contender) float64) []contender {
	for i := range count {
		best, most := i, key(&all[i])
		for j := i + 1; j < len(all); j++ {
			if value := key(&all[j]); value > most {
				best, most = j, value
			}
		}
		all[i], all[best] = all[best], all[i]
	}
	return all[:count]
}

// contend scores the members: by their tests as partners, or else by estimates.
func (c *chooser) contend(v int32) []contender {
	blanket := c.Blankets.of(v)
	c.Begin(v, c.members, blanket)
	c.Estimates, c.contenders = c.Linear.Marginals(c.Estimates[:0]), c.contenders[:0]
	for i, e := range c.Estimates {
		z := e.Score(0)
		c.contenders = append(c.contenders, contender{variable: c.members[i], marginal: z + hubBonus*float64(c.logDegree[c.members[i]]), conditional: z})
	}
	c.Estimate(v, blanket)
	for i, e := range c.Estimates {
		if c.contenders[i].conditional = e.Score(0); slices.Contains(blanket, c.members[i]) {
			c.contenders[i].conditional = c.chanceBest // which it must have passed
		}
	}
	// Members past the pool are the partners that it lacks, in their order.
	beyond := len(c.Pools.of(v))
	for _, partner := range c.Partners.of(v) {
		i := slices.Index(c.Pools.of(v), partner.Variable)
		if i < 0 {
			i, beyond = beyond, beyond+1
		}
		c.contenders[i].conditional = float64(partner.Score)
	}
	return c.contenders
}
