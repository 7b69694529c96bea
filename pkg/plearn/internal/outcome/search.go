package outcome

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

const (
	mostMembers = 25
	// eventsPerColumn is the fewest that each of a blanket's columns must have.
	eventsPerColumn = 5
	// listed is how many of each layer and type are kept from a screen, for exact tests.
	listed = 12
	// negligible is the logarithm of the odds against which a rival no longer counts.
	negligible = 6
	mostRounds = 5
)

// effectSizes are the prior's standard deviations, equally likely, of a log hazard
// ratio for one standard deviation of a parent.
var effectSizes = [...]float64{0.2, 0.6}

// search looks for the likeliest set of parents by adding, swapping and removing one.
type search struct {
	*engine.Job
	ctx        context.Context
	response   *glm.Variable
	events     float64
	predictors predictors
	covariates []*glm.Variable
	required   []int32
	barred     []bool
	sizes      []int // of the groups
	model      *glm.Model
}

// rival is a candidate for one place among the parents, with its odds against leaving that empty.
type rival struct {
	variable int32
	logOdds  float64
}

func newSearch(ctx context.Context, j *engine.Job, node int32, response *glm.Variable, predictors predictors) *search {
	_, events, _ := response.FollowUp()
	s := &search{
		Job: j, ctx: ctx, response: response, events: float64(kernel.Dot32(events, events)), predictors: predictors,
		required: j.Rules.OfOutcome[node].Required, barred: make([]bool, j.Size()), sizes: groupSizes(j), model: glm.NewRoughModel(j.Samples),
	}
	s.covariates, _ = adjust.Covariates(j.Data)
	for _, v := range j.Rules.OfOutcome[node].Forbidden {
		s.barred[v] = true
	}
	return s
}

func groupSizes(j *engine.Job) []int {
	sizes := make([]int, len(j.Groups))
	for _, v := range j.Originals {
		sizes[j.GroupOf[v]]++
	}
	return sizes
}

// grow adds the best candidate for as long as it is likelier than none.
func (s *search) grow(set []int32) []int32 {
	for len(set) < mostMembers && s.ctx.Err() == nil {
		best := s.bestVariable(s.rivals(set, -1, 0))
		if best.logOdds <= 0 {
			break
		}
		set = append(set, best.variable)
	}
	return set
}

func (s *search) bestVariable(rivals []rival) rival {
	if i := slices.IndexFunc(rivals, func(r rival) bool { return s.Has(r.variable) }); i >= 0 {
		return rivals[i]
	}
	return rival{-1, math.Inf(-1)}
}

// settle returns a set in which no one change is an improvement.
func (s *search) settle() (members []Member) {
	set := slices.Clone(s.required)
	for round, changed := 1, true; changed && s.ctx.Err() == nil; round++ {
		set, members, changed = s.grow(set), nil, false
		for place := 0; place < len(set); place++ {
			v := set[place]
			if place < len(s.required) {
				members = append(members, Member{v, 1, -1})
				continue
			}
			rest := vars.Without(nil, set, v)
			rivals := s.rivals(rest, v, negligible)
			switch best := s.bestVariable(rivals); {
			case round == mostRounds || best.variable == v && best.logOdds > 0:
				members = append(members, memberAmong(v, rivals))
			case best.logOdds > 0:
				set[place], changed = best.variable, true
			default:
				set, place, changed = rest, place-1, true
			}
		}
	}
	return members
}

func memberAmong(v int32, rivals []rival) Member {
	m, logOdds, own := Member{Variable: v, StandIn: -1}, []float64{0}, 0.0
	for _, r := range rivals {
		if logOdds = append(logOdds, r.logOdds); r.variable == v {
			own = r.logOdds
		} else if m.StandIn < 0 && r.logOdds > 0 {
			m.StandIn = r.variable
		}
	}
	m.Probability = min(math.Exp(own-floats.LogSumExp(logOdds)), 1)
	return m
}

// risks returns each sample's log hazard in the model that grow finds.
func (s *search) risks() []float64 {
	given := s.given(s.grow(slices.Clone(s.required)))
	s.model.Condition(s.response, given...)
	coefficients, _ := s.model.Coefficients(false)
	risks := make([]float64, kernel.Padded(s.Samples))
	for i, v := range given {
		for c := range v.Columns {
			kernel.Advance(risks, risks, []float64{coefficients[i][c].Value}, v.Columns[c:c+1])
		}
	}
	return risks
}

func (s *search) given(set []int32) []*glm.Variable {
	given := slices.Clone(s.covariates)
	for _, v := range set {
		given = append(given, s.predictors.at(v))
	}
	return given
}

// rivals returns the candidates that could join a set, best first. It has the holder
// of the place, if there is one, and those whose log odds may be within slack of the best.
func (s *search) rivals(set []int32, holder int32, slack float64) (rivals []rival) {
	given := s.given(set)
	s.model.Condition(s.response, given...)
	priors, best := s.logPriors(set), 0.0
	weigh := func(v int32, logPrior float64) {
		logOdds := math.Inf(-1)
		if r := s.model.Test(s.predictors.at(v), false); r.DF != 0 {
			logOdds = logPrior + s.logBayesFactor(r.Statistic, r.DF)
		}
		if s.Has(v) {
			best = max(best, logOdds)
		}
		rivals = append(rivals, rival{v, logOdds})
	}
	if holder >= 0 {
		weigh(holder, priors[s.GroupOf[holder]])
	}
	scores := newScorer(s.model.Null(), given, s.Samples)
	// A score test can fall this far short of the likelihood ratio.
	mayMatter := func(v int32, logPrior float64) bool {
		return logPrior+s.logBayesFactor(1.5*scores.statistic(s.predictors.at(v))+2, len(s.predictors.at(v).Columns)) > best-slack
	}
	for _, c := range s.screen(scores, set, priors) {
		if v := c.Variable; v != holder && mayMatter(v, priors[s.GroupOf[v]]) && s.leavesSamples(set, v) {
			weigh(v, priors[s.GroupOf[v]])
		}
	}
	factors := len(s.predictors.factors)
	for v := s.Size(); holder >= 0 && v < s.Size()+int32(factors); v++ {
		if logPrior := -math.Log(float64(factors)); mayMatter(v, logPrior) {
			weigh(v, logPrior)
		}
	}
	slices.SortStableFunc(rivals, func(a, b rival) int { return cmp.Compare(b.logOdds, a.logOdds) })
	return rivals
}

// screen returns the best few of each group by their score tests, best first.
func (s *search) screen(scores *scorer, set []int32, priors []float64) (candidates []pairs.Candidate) {
	room := max(int(s.events)/eventsPerColumn, 1) - adjust.Columns(s.given(set)[len(s.covariates):])
	lists := make([]pairs.Shortlist, len(s.Groups))
	for g := range lists {
		lists[g].Reset(listed, 0)
	}
	// Each further column costs about so much of the statistic.
	perColumn := math.Log1p(s.events * effectSizes[0] * effectSizes[0])
	for _, v := range s.Originals {
		if x := s.predictors.at(v); !s.barred[v] && len(x.Columns) <= room && !slices.Contains(set, v) {
			lists[s.GroupOf[v]].Add(pairs.Candidate{Variable: v, Score: float32(scores.statistic(x) - perColumn*float64(len(x.Columns)-1))})
		}
	}
	for g := range lists {
		for _, c := range lists[g].Sorted() {
			candidates = append(candidates, pairs.Candidate{Variable: c.Variable, Score: c.Score + float32(2*priors[g])})
		}
	}
	slices.SortFunc(candidates, pairs.Stronger)
	return candidates
}

// leavesSamples reports whether half of the outcome's samples have all of a set and v.
// The reported model takes only those.
func (s *search) leavesSamples(set []int32, v int32) bool {
	if s.Traits[v].Missing == 0 {
		return true
	}
	missing := slices.Concat(s.response.Missing, s.Values(v).Predictor.Missing)
	for _, member := range set {
		missing = append(missing, s.Values(member).Predictor.Missing...)
	}
	slices.Sort(missing)
	return 2*(s.Samples-len(slices.Compact(missing))) >= s.Samples-len(s.response.Missing)
}

// logPriors returns the prior odds that one more variable of each group is a parent. One
// parent is expected at first, in any group alike, so that a few clinical columns need
// not pay for thousands of genes. Each that is found makes more in its group likely.
func (s *search) logPriors(set []int32) []float64 {
	priors := make([]float64, len(s.Groups))
	for _, v := range set {
		priors[s.GroupOf[v]]++
	}
	for g, found := range priors {
		priors[g] = math.Log((found + 1/float64(len(priors))) / (float64(s.sizes[g]) - found + 1))
	}
	return priors
}

// logBayesFactor is that of a likelihood-ratio statistic under Zellner's prior (Johnson, 2008).
func (s *search) logBayesFactor(statistic float64, df int) float64 {
	var terms [len(effectSizes)]float64
	for i, size := range effectSizes {
		g := s.events * size * size
		terms[i] = (statistic*g/(1+g) - float64(df)*math.Log1p(g)) / 2
	}
	return floats.LogSumExp(terms[:]) - math.Log(float64(len(terms)))
}
