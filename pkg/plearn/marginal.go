package plearn

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/tails"
	"github.com/plearn/plearn/pkg/empbayes"
	"github.com/plearn/plearn/pkg/pairs"
)

// leastSampleHits is the fewest sampled tests that must pass for a sample's own
// threshold to be believed.
const leastSampleHits = 50

// link is a marginal test that a variable keeps.
type link struct {
	To int32
	Z  float32
	R  float32 // the pair's correlation, for the spouse stage
}

func (l link) candidate() pairs.Candidate { return pairs.Candidate{Variable: l.To, Score: l.Z} }

type linkLists [][]link

// marginalStage finds each variable's strongest marginal tests above a floor.
type marginalStage struct {
	Floor float64
	Every int // only one tile in so many is done; the others give empty lists
}

func (marginalStage) Name() string     { return stageMarginal }
func (marginalStage) Tiles(j *Job) int { return j.frame().space.PanelTiles() }

func (s marginalStage) Open(j *Job) TileFunc {
	f, limit := j.frame(), j.listLimit(j.options.C1)
	return func(ctx context.Context, tile int) (Output, error) {
		variables, t := f.space.TileVariables(tile), f.newTester()
		lists := make(linkLists, variables.Len())
		if tile%s.Every != 0 {
			return lists, nil
		}
		var shortlists []pairs.Shortlist
		if !j.options.Exact {
			var err error
			if shortlists, err = f.space.Strongest(ctx, tile, 2*limit, s.Floor, t.marginalMargins(variables)); err != nil {
				return nil, err
			}
		}
		for i := range lists {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			v := variables.From + int32(i)
			if j.options.Exact {
				lists[i] = t.strongest(v, j.everyPartner(v), limit, s.Floor)
			} else {
				lists[i] = t.strongest(v, shortlists[i].Sorted(), limit, s.Floor)
			}
		}
		return lists, nil
	}
}

func (j *Job) everyPartner(v int32) []pairs.Candidate {
	partners := make([]pairs.Candidate, 0, j.size())
	for partner := range j.size() {
		if j.rules.mask.Allows(v, partner) {
			partners = append(partners, pairs.Candidate{Variable: partner, Score: float32(math.Inf(1))})
		}
	}
	return partners
}

// strongest tests candidates, in the order of their upper bounds, until none
// that is left could make the list.
func (t *tester) strongest(v int32, candidates []pairs.Candidate, limit int, floor float64) []link {
	links := make([]link, 0, min(limit, len(candidates))+1)
	for _, c := range candidates {
		if len(links) == limit && c.Score < links[limit-1].Z {
			break
		}
		l := link{To: c.Variable, Z: marginalScore(t.marginal(v, c.Variable))}
		place := len(links)
		for place > 0 && pairs.Stronger(l.candidate(), links[place-1].candidate()) < 0 {
			place--
		}
		if float64(l.Z) >= floor && place < limit {
			l.R = t.space.Correlation(v, l.To)
			links = slices.Insert(links, place, l)
			links = links[:min(len(links), limit)]
		}
	}
	return links
}

// marginalScore rounds to the precision of a link, so that a sampled test and
// a listed one compare alike with a threshold.
func marginalScore(logP float64) float32 { return float32(tails.Z(logP)) }

// neighbours is step (a): the marginal tests, and a multiple test at α1.
//
// Lists are cut short, so they count all discoveries only where those are few.
// Where they are many, a sample of the tests gives the threshold.
func (r *run) neighbours(every int) (linkLists, error) {
	sample, err := r.test(stageMarginal, r.rules.mask.Sample(leastSample), nil)
	if err != nil {
		return nil, err
	}
	record := Threshold{Stage: stageMarginal, Level: r.options.ScreenFDR, Tests: 2 * r.pairCount()}
	var sampled []float64
	for _, e := range sample {
		for _, logP := range e.LogP {
			sampled = append(sampled, float64(marginalScore(logP)))
			record.Histogram.Add(sampled[len(sampled)-1])
		}
	}
	// Where most pairs are dependent, as in real tumours, a fitted null can
	// wander anywhere. So only the paper's method uses one, within Bonferroni.
	method := empbayes.StepUp
	if r.paper() {
		method = empbayes.Method(r.options.MultipleTest)
	}
	procedure := record.begin(method)
	record.Z = empbayes.New(empbayes.StepUp, record.Level, nil).Cut(1, record.Tests)
	if cut, passed := lowestPassing(procedure, sampled, int64(len(sampled))); passed >= leastSampleHits || int64(len(sampled)) == record.Tests {
		record.Z = min(record.Z, cut)
		record.Passed = int64(float64(passed) * (float64(record.Tests) / float64(len(sampled))))
	}

	most := int64(r.size()) * int64(r.listLimit(r.options.C1))
	lists, err := concatenated[linkLists](r, marginalStage{Floor: min(record.Z, procedure.Cut(most, record.Tests)), Every: every})
	if err != nil {
		return nil, err
	}
	var listed []float64
	for _, list := range lists {
		for _, l := range list {
			if float64(l.Z) < record.Z {
				listed = append(listed, float64(l.Z))
			}
		}
	}
	record.Z = min(record.Z, lowestBelow(procedure, listed, lists.count()-len(listed), record.Tests/int64(every)))
	for v, list := range lists {
		lists[v] = slices.DeleteFunc(list, func(l link) bool { return float64(l.Z) < record.Z })
	}
	record.Passed = max(record.Passed, int64(lists.count()))
	r.result.Thresholds = []Threshold{record}
	r.addRequired(lists)
	r.meter.stop(stageMarginal)
	return lists, nil
}

func (lists linkLists) count() (links int) {
	for _, list := range lists {
		links += len(list)
	}
	return links
}

func descending(a, b float64) int { return cmp.Compare(b, a) }

// lowestPassing sorts the scores, and returns the lowest that passes, or
// infinity, and how many do.
func lowestPassing(procedure empbayes.Procedure, scores []float64, tests int64) (float64, int) {
	slices.SortFunc(scores, descending)
	if _, passed := procedure.Decide(scores, tests); passed > 0 {
		return scores[passed-1], passed
	}
	return math.Inf(1), 0
}

// lowestBelow is lowestPassing for scores that lie below so many others.
func lowestBelow(procedure empbayes.Procedure, scores []float64, above int, tests int64) float64 {
	if len(scores) == 0 {
		return math.Inf(1)
	}
	const aboveAll = 1e3
	cut, _ := lowestPassing(procedure, append(slices.Repeat([]float64{aboveAll}, above), scores...), tests)
	return cut
}
