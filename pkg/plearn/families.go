package plearn

import (
	"context"
	"math"
	"slices"

	"github.com/plearn/plearn/pkg/bayesnet/average"
	"github.com/plearn/plearn/pkg/pairs"
)

const (
	// conditionalPerMarginal is how many candidates are chosen for their
	// conditional scores, for each one chosen for its marginal score.
	conditionalPerMarginal = 3
	// marginalStart is what a marginal score gains for each unit of fame.
	marginalStart = 3
)

type familyList []average.Family

// familyStage chooses each variable's candidates for parents, and scores them.
// They come from its pool and its partners, so no further pass over all pairs is needed.
type familyStage struct {
	Blankets, Pools variableLists
	// Partners are those whose conditional tests passed or nearly did, with their scores.
	Partners [][]pairs.Candidate
}

func (familyStage) Name() string     { return stageFamilies }
func (familyStage) Tiles(j *Job) int { return j.byVariable().tiles() }

func (s familyStage) Open(j *Job) TileFunc {
	f, fame := j.frame(), make([]float64, j.size())
	for _, blanket := range s.Blankets {
		for _, member := range blanket {
			fame[member]++
		}
	}
	for v, blankets := range fame {
		fame[v] = math.Log1p(blankets)
	}
	return func(ctx context.Context, tile int) (Output, error) {
		c := &chooser{familyStage: s, fame: fame, poolTester: f.newPoolTester(), scorer: average.Scorer{Columns: f.space, Free: f.free()}}
		variables := j.byVariable().of(tile)
		families := make(familyList, 0, variables.Len())
		for v := variables.From; v < variables.To; v++ {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			families = append(families, c.family(v))
		}
		return families, nil
	}
}

// free returns the residual degrees of freedom of a marginal test.
func (f *frame) free() float64 { return float64(max(f.data.Samples-2-columnsOf(f.covariates...), 1)) }

// chanceBest returns about the highest score that one of p variables gets by chance.
func (j *Job) chanceBest() float64 { return math.Sqrt(2 * math.Log(float64(j.size()))) }

type chooser struct {
	familyStage
	*poolTester
	fame          []float64 // the log of 1 + the number of blankets that hold each variable
	scorer        average.Scorer
	contenders    []contender
	members, rest []int32
}

type contender struct {
	variable                    int32
	conditional, marginal, rank float64
}

func (c *chooser) family(v int32) average.Family {
	parents := c.choose(v)
	family := make(average.Family, len(parents))
	for i, parent := range parents {
		family[i] = average.Candidate{Parent: parent, Required: c.rules.requires(v, parent)}
	}
	bestSets := c.scorer.Score(v, family)
	blanket := c.Blankets[v]
	for i := range family {
		x := &family[i]
		c.rest = without(c.rest, blanket, x.Parent)
		root := c.scorer.Root(v, x.Parent, c.rest)
		excess := c.excess(v, x.Parent, blanket, root)
		x.Root, x.Excess = float32(math.Copysign(math.Sqrt(root*root-excess), root)), float32(excess)
	}
	// The charge fades out for a link that its exact test puts beyond doubt,
	// which would otherwise lose its place to a weaker one with a smaller charge.
	doubt := func(x *average.Candidate) float64 { return min(max(c.chanceBest()+2-math.Abs(float64(x.Root)), 0), 1) }
	for i := range family {
		if x := &family[i]; len(blanket) > 0 && doubt(x) > 0 && !c.reversed(v, x.Parent) {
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
		if doubt(x) > 0 && c.discrete(v) && c.discrete(x.Parent) && bestSets[i] != 0 && x.Best-x.Excess > x.Root*x.Root+2 {
			c.rest = family.Members(c.rest[:0], bestSets[i])
			x.Excess = max(x.Excess, float32(c.excess(v, x.Parent, c.rest, math.Sqrt(float64(x.Best)))))
		}
		x.Excess *= float32(doubt(x))
	}
	return family
}

// excess returns by how much a Gaussian deviance, given as its root, exceeds
// that of the exact test. Rare values, ties and gaps can make it far too large.
func (c *chooser) excess(v, x int32, given []int32, root float64) float64 {
	if c.leastSquares(v, given) && c.traits[x].missing == 0 {
		return 0
	}
	return max(root*root-c.test(v, x, given).Statistic*c.free()/float64(c.data.Samples), 0)
}

// choose returns v's candidates, in memory that its next call reuses.
func (c *chooser) choose(v int32) []int32 {
	c.members = append(c.members[:0], c.Pools[v]...)
	for _, partner := range c.Partners[v] {
		if !slices.Contains(c.Pools[v], partner.Variable) {
			c.members = append(c.members, partner.Variable)
		}
	}
	barred := func(parent int32) bool { return !c.rules.mask.Allows(v, parent) || !c.mayPoint(parent, v) }
	if len(c.members) <= average.MaxCandidates {
		return slices.DeleteFunc(c.members, barred)
	}
	all := slices.DeleteFunc(c.contend(v), func(x contender) bool { return barred(x.variable) })
	// A hub's other children can outscore it, and would stand in for it if it
	// were left out. So a variable in many blankets gets a start.
	for i := range all {
		all[i].marginal += marginalStart * c.fame[all[i].variable]
	}
	// Only the best few by either score can be chosen.
	for i := range all {
		if all[i].rank = math.Inf(1); c.rules.requires(v, all[i].variable) {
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
	blanket := c.Blankets[v]
	c.begin(v, c.members, blanket)
	c.estimates, c.contenders = c.pool.Marginals(c.estimates[:0]), c.contenders[:0]
	for i, e := range c.estimates {
		z := e.Score(0)
		c.contenders = append(c.contenders, contender{variable: c.members[i], marginal: z, conditional: z})
	}
	c.estimate(v, blanket)
	for i, e := range c.estimates {
		if c.contenders[i].conditional = e.Score(0); slices.Contains(blanket, c.members[i]) {
			c.contenders[i].conditional = c.chanceBest() // which it must have passed
		}
	}
	// Members past the pool are the partners that it lacks, in their order.
	beyond := len(c.Pools[v])
	for _, partner := range c.Partners[v] {
		i := slices.Index(c.Pools[v], partner.Variable)
		if i < 0 {
			i, beyond = beyond, beyond+1
		}
		c.contenders[i].conditional = float64(partner.Score)
	}
	return c.contenders
}
