package conditional

import (
	"slices"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/fdr"
	"github.com/plearn/plearn/pkg/plearn/internal/screen"
)

// leastOwnNull is the fewest sampled scores from which a class of pairs gets a null
// of its own. Fewer would show nothing of its tail, so it takes that of all pairs.
const leastOwnNull = 2000

// class is the multiple test of the pairs between two groups, and a guess at how many will pass.
type class struct {
	*fdr.Test
	guess int64
}

// newClasses sets up the classes from the sample that set up the test of all pairs.
// It returns none if there is only one group.
func newClasses(r *engine.Run, all *fdr.Test, sampled []Evidence, reach int64) []class {
	if len(r.Groups) == 1 {
		return nil
	}
	scores, counts := byClass(r.Job, sampled), r.Rules.Tested.AllowedByClass(r.GroupOf, r.Classes())
	classes, names := make([]class, r.Classes()), r.ClassNames()
	// Chance puts a variable in another's blanket, but seldom each in the other's.
	for v, blanket := range r.Blankets {
		for _, member := range blanket {
			if slices.Contains(r.Blankets[member], int32(v)) {
				classes[r.Class(int32(v), member)].guess += 2
			}
		}
	}
	parallel.Go(len(classes), func(i int) {
		c := &classes[i]
		if c.Test = all.Of(counts[i]); len(scores[i]) >= leastOwnNull {
			c.Test = fdr.New(engine.Conditional, r.Options.MultipleTest, all.Level, counts[i], scores[i])
		}
		c.Between, c.guess = names[i][:], reach*max(c.guess, leastGuess)
	})
	return classes
}

// floors returns the lowest scores that could pass if the guesses were right.
func (s *Search) floors() screen.Floors {
	floors := screen.Floors{Floor: s.Floor()}
	for _, c := range s.classes {
		own := floors.Floor
		if c.guess < c.Tests {
			own = max(own, c.Floor(c.guess))
		}
		floors.ByClass = append(floors.ByClass, own)
	}
	return floors
}

// reviseClasses raises the guesses that kept out pairs and proved too low, and reports whether any did.
func (s *Search) reviseClasses(tested []Evidence) (revised bool) {
	if s.classes == nil {
		return false
	}
	floors := s.floors()
	for i, scores := range byClass(s.Job, tested) {
		if c, found := &s.classes[i], int64(len(scores)); found >= c.guess && floors.ByClass[i] > floors.Floor {
			c.guess, revised = 4*found, true
		}
	}
	return revised
}

func byClass(j *engine.Job, tested []Evidence) [][]float64 {
	all, classes, sizes := make([]float64, len(tested)), make([]int32, len(tested)), make([]int, j.Classes())
	parallel.Each(len(tested), func(i int) {
		all[i], classes[i] = tested[i].Score(j), int32(j.Class(tested[i].Pair.A, tested[i].Pair.B))
	})
	for _, class := range classes {
		sizes[class]++
	}
	scores := make([][]float64, len(sizes))
	for i, class := range classes {
		scores[class] = append(slices.Grow(scores[class], sizes[class]-len(scores[class])), all[i])
	}
	return scores
}

// verdict is a multiple test's on a pair.
type verdict func(e *Evidence) (logQ float64, passes bool)

type judgement struct {
	logQ   float64
	passes bool
}

func (v verdict) onEach(tested []Evidence) []judgement {
	judged := make([]judgement, len(tested))
	parallel.Each(len(tested), func(i int) { judged[i].logQ, judged[i].passes = v(&tested[i]) })
	return judged
}

// judge returns the verdict under which a pair must pass the test of all pairs and
// that of its class, and its q is the larger of the two. A pair that fails one is no
// discovery for the other, so both are repeated on those that pass until all do.
func (s *Search) judge(tested []Evidence) verdict {
	var rounds []verdict
	for {
		round := s.round(tested)
		if rounds = append(rounds, round); s.classes == nil {
			break
		}
		passed := make([]Evidence, 0, len(tested))
		for i, judged := range round.onEach(tested) {
			if judged.passes {
				passed = append(passed, tested[i])
			}
		}
		if len(passed) == len(tested) {
			break
		}
		tested = passed
	}
	return func(e *Evidence) (logQ float64, passes bool) {
		for _, round := range rounds {
			if logQ, passes = round(e); !passes {
				break
			}
		}
		return logQ, passes
	}
}

func (s *Search) round(tested []Evidence) verdict {
	all := s.test.Decide(ScoresAbove(s.Job, tested, tails.MinZ))
	if s.classes == nil {
		return func(e *Evidence) (float64, bool) { return all(e.Score(s.Job)) }
	}
	own := make([]func(z float64) (float64, bool), len(s.classes))
	for i, scores := range byClass(s.Job, tested) {
		if s.classes[i].Tests > 0 {
			own[i] = s.classes[i].Decide(scores)
		}
	}
	return func(e *Evidence) (float64, bool) {
		z := e.Score(s.Job)
		logQ, passes := all(z)
		if inClass := own[s.Class(e.Pair.A, e.Pair.B)]; inClass != nil {
			ownLogQ, alsoPasses := inClass(z)
			return max(logQ, ownLogQ), passes && alsoPasses
		}
		return logQ, passes
	}
}
