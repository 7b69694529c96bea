package scan

import (
	"cmp"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/citest"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

const (
	// associated is the adjusted p-value up to which a variable gets a direct test.
	associated = 0.05
	// The target's blanket is chosen from so many variables, and then from as many more.
	targetPool = 48
	// A variable's own is chosen from its ownPool closest among the target's mostMediators.
	ownPool, mostMediators, mostGiven = 12, 2048, 8
)

// testDirectly judges a pair as the refined method does, by the mean of two tests: each
// end as the response, given its blanket. Parents of one child pass those too, so the
// direct p-value is never below the adjusted one, and most variables need no test.
func (s *scanner) testDirectly() {
	var candidates []int32
	for w := range s.Size() {
		if s.rows[w].Adjusted.LogP < math.Log(associated) {
			candidates = append(candidates, w)
		}
	}
	slices.SortStableFunc(candidates, func(a, b int32) int { return cmp.Compare(s.rows[a].Adjusted.LogP, s.rows[b].Adjusted.LogP) })
	blanket := s.targetBlanket(candidates[:min(len(candidates), targetPool)])
	var pools [][]int32
	if s.itself >= 0 {
		pools = s.closest(candidates, candidates[:min(len(candidates), mostMediators)])
	}
	parallel.Ranges(len(candidates), func(from, to int) {
		forward, reverse := s.newResponder(), reverser{scanner: s, tester: citest.NewTester(s.view, glm.NewModel(s.Samples), 0)}
		for i := from; i < to; i++ {
			w := candidates[i]
			test := forward.test(w, blanket)
			if s.itself >= 0 {
				other := reverse.test(w, pools[i], blanket)
				test.Effect, test.LogP = (test.Effect+other.Effect)/2, tails.Normal((tails.Z(test.LogP)+tails.Z(other.LogP))/2)
			}
			test.LogP = max(test.LogP, s.rows[w].Adjusted.LogP)
			s.rows[w].Direct = associationOf(test)
		}
	})
}

// needed is the deviance that a blanket's member must gain: about what the best of p
// unrelated variables gains by chance.
func (s *scanner) needed() float64 { return 2 * math.Log(float64(max(s.Size(), 2))) }

// room returns the most columns that the blanket of a response with this Minority may have.
func (s *scanner) room(minority int) int {
	if minority == 0 {
		return s.MostGiven()
	}
	return min(s.MostGiven(), (minority+vars.CarriersPerColumn-1)/vars.CarriersPerColumn)
}

// targetBlanket selects twice. A spouse need not go with the target, so the second
// selection also has the variables that are closest to the first one's residuals.
func (s *scanner) targetBlanket(pool []int32) []int32 {
	t := s.newResponder()
	blanket := s.stepwise(t, pool, nil)
	if len(blanket) == 0 {
		return nil
	}
	return s.stepwise(t, union(pool, s.closestToResiduals(t, blanket)), blanket)
}

// closestToResiduals returns the variables that go most with what a set leaves of the target.
func (s *scanner) closestToResiduals(t responder, set []int32) []int32 {
	residuals, everyVariable := new(pairs.Residuals).Keep(t.condition(set).Null().Residuals), make([]int32, s.Size())
	for w := range everyVariable {
		everyVariable[w] = int32(w)
	}
	var closest pairs.Shortlist
	closest.Reset(targetPool, 0)
	for w, products := range project(s.view, everyVariable, residuals) {
		if int32(w) != s.itself {
			closest.Add(pairs.Candidate{Variable: int32(w), Score: kernel.Dot32(products, products)})
		}
	}
	return variablesOf(&closest)
}

// stepwise adds the variable that gains most while one gains enough, and then drops
// those that no longer do.
func (s *scanner) stepwise(t responder, pool, blanket []int32) []int32 {
	needed, room := tails.ChiSquared(s.needed(), 1), s.room(s.target.Minority)
	for _, member := range blanket {
		room -= s.view.Space.Width(member)
	}
	for room > 0 {
		best, least := int32(-1), needed
		for _, w := range pool {
			if slices.Contains(blanket, w) {
				continue
			}
			if logP := t.test(w, blanket).LogP; logP < least {
				best, least = w, logP
			}
		}
		if best < 0 {
			break
		}
		blanket, room = append(blanket, best), room-s.view.Space.Width(best)
	}
	for {
		weakest, most := -1, needed
		for place, member := range blanket {
			if logP := t.test(member, blanket).LogP; logP >= most {
				weakest, most = place, logP
			}
		}
		if weakest < 0 {
			return blanket
		}
		blanket = slices.Delete(blanket, weakest, weakest+1)
	}
}

// closest returns, for each of the variables, those of the mediators that it correlates with most.
// Only what goes with the target can carry its association to another variable.
func (s *scanner) closest(variables, mediators []int32) [][]int32 {
	const block = 96
	var columns [][]float32
	for _, mediator := range mediators {
		columns = append(columns, s.view.Space.Own(mediator)...)
	}
	packed, lists := kernel.MatrixOf(columns, s.Samples).Packed(), make([][]int32, len(variables))
	parallel.Ranges(len(variables), func(from, to int) {
		var list pairs.Shortlist
		squares := make([]float32, len(columns))
		for first := from; first < to; first += block {
			some, own := variables[first:min(first+block, to)], [][]float32{}
			for _, v := range some {
				own = append(own, s.view.Space.Own(v)...)
			}
			products := packed.Products(kernel.MatrixOf(own, s.Samples)).Vectors()
			for i, v := range some {
				clear(squares)
				for _, row := range products[:s.view.Space.Width(v)] {
					for c, product := range row[:len(squares)] {
						squares[c] += product * product
					}
				}
				products = products[s.view.Space.Width(v):]
				list.Reset(ownPool, float32(s.needed()/2/float64(s.Samples)))
				rest := squares
				for _, mediator := range mediators {
					var sum float32
					for range s.view.Space.Width(mediator) {
						sum, rest = sum+rest[0], rest[1:]
					}
					if sum >= list.Floor() && mediator != v {
						list.Add(pairs.Candidate{Variable: mediator, Score: sum})
					}
				}
				lists[first+i] = variablesOf(&list)
			}
		}
	})
	return lists
}

// reverser tests the target as the predictor of one variable after another.
type reverser struct {
	*scanner
	tester *citest.Tester
	linear pairs.Pool
}

// test lets the target compete for the blanket, which keeps the variable's siblings out of it.
func (r *reverser) test(w int32, pool, targetBlanket []int32) glm.Result {
	pool = slices.DeleteFunc(union(pool, append([]int32{r.itself}, targetBlanket...)), func(v int32) bool { return v == w })
	blanket := r.linear.Forward(r.view.Space, w, pool, r.needed(), min(mostGiven, r.room(r.Minority(w))))
	return r.tester.Test(w, r.itself, blanket)
}

func union(list, more []int32) []int32 {
	list = slices.Clone(list)
	for _, v := range more {
		if !slices.Contains(list, v) {
			list = append(list, v)
		}
	}
	return list
}

func variablesOf(list *pairs.Shortlist) (variables []int32) {
	for _, c := range list.Sorted() {
		variables = append(variables, c.Variable)
	}
	return variables
}
