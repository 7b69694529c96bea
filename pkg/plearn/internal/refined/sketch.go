package refined

import (
	"math/rand/v2"
	"unsafe"

	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/markov"
	"github.com/plearn/plearn/pkg/plearn/internal/screen"
)

// Sketch stands in for a stage that passes over all pairs, in benchmarks of jobs
// too large to run. It is for simulated data whose variables depend on each other
// only within known groups, which it takes by name. A tile tests the pairs within
// groups, and then adds random ones, as chance would, up to so many bytes.
//
// It returns nil for a stage of any other kind.
func Sketch(j *engine.Job, stage engine.Stage, groups map[string]int) func(tile, bytes int) any {
	marginal, isMarginal := stage.(marginalStage)
	screening, screens := stage.(screen.Stage)
	if !screens && !isMarginal {
		return nil
	}
	s := &sketcher{View: j.View(), group: make([]int, j.Size()), members: map[int][]int32{}, random: rand.New(rand.NewPCG(1, 1))}
	for v := range j.Size() {
		s.group[v] = groups[j.Described(v).Name]
		s.members[s.group[v]] = append(s.members[s.group[v]], v)
	}
	if screens {
		return func(tile, bytes int) any { return s.survivors(screening, s.Space.TileVariables(tile), bytes) }
	}
	return func(tile, bytes int) any { return s.links(marginal.Floor, s.Space.TileVariables(tile), bytes) }
}

type sketcher struct {
	*adjust.View
	group   []int
	members map[int][]int32
	random  *rand.Rand
}

// related returns the links of v within its group that reach the floor.
func (s *sketcher) related(v int32, floor float64) (links []markov.Link) {
	for _, w := range s.members[s.group[v]] {
		if z := s.Space.Marginal(v, w).Score(0); w != v && z >= floor {
			links = append(links, markov.Link{To: w, Z: float32(z), R: s.Space.Correlation(v, w)})
		}
	}
	return links
}

// unrelated draws one of the variables, and any other from another group.
func (s *sketcher) unrelated(variables pairs.Range) (v, w int32) {
	for s.group[v] == s.group[w] {
		v, w = variables.From+s.random.Int32N(int32(variables.Len())), s.random.Int32N(s.Size())
	}
	return v, w
}

func (s *sketcher) links(floor float64, variables pairs.Range, bytes int) [][]markov.Link {
	lists := make([][]markov.Link, variables.Len())
	for i := range lists {
		lists[i] = s.related(variables.From+int32(i), floor)
	}
	for range bytes/int(unsafe.Sizeof(markov.Link{})) - markov.Count(lists) {
		v, w := s.unrelated(variables)
		z := floor + s.random.ExpFloat64()/max(floor, 1) // the normal's tail
		lists[v-variables.From] = append(lists[v-variables.From], markov.Link{To: w, Z: float32(z), R: s.Space.Correlation(v, w)})
	}
	return lists
}

func (s *sketcher) survivors(stage screen.Stage, variables pairs.Range, bytes int) (found []screen.Survivor) {
	for v := variables.From; v < variables.To; v++ {
		for _, member := range stage.Blankets[v] {
			found = append(found, screen.Unbounded(v, member))
		}
		for _, l := range s.related(v, stage.Floor) {
			if l.To < v {
				found = append(found, screen.Unbounded(v, l.To))
			}
		}
	}
	for range bytes/int(unsafe.Sizeof(screen.Survivor{})) - len(found) {
		v, w := s.unrelated(variables)
		found = append(found, screen.Survivor{Response: v, Predictor: w, Bounds: [2]float32{float32(stage.Floor) + 1, float32(stage.Floor) + 1}})
	}
	return found
}
