package plearn

import (
	"math/rand/v2"
	"unsafe"

	"github.com/plearn/plearn/pkg/pairs"
)

// Sketch stands in for a stage that passes over all pairs, in benchmarks of jobs
// too large to run. It is for simulated data whose variables depend on each other
// only within known groups, which it takes by name. A tile tests the pairs within
// groups, and then adds random ones, as chance would, up to so many bytes.
//
// It returns nil for a stage of any other kind.
func (j *Job) Sketch(stage Stage, groups map[string]int) func(tile, bytes int) Output {
	var sketch func(s *sketcher, variables pairs.Range, bytes int) Output
	switch stage := stage.(type) {
	case variantStage:
		return j.derive(stage.Variant).Sketch(stage.Stage, groups)
	case marginalStage:
		if stage.Every > 1 {
			return nil
		}
		sketch = stage.sketch
	case screenStage:
		sketch = stage.sketch
	default:
		return nil
	}
	s := &sketcher{frame: j.frame(), group: make([]int, j.size()), members: map[int][]int32{}, random: rand.New(rand.NewPCG(1, 1))}
	for v, variable := range j.variables {
		s.group[v] = groups[variable.Name]
		s.members[s.group[v]] = append(s.members[s.group[v]], int32(v))
	}
	return func(tile, bytes int) Output { return sketch(s, s.space.TileVariables(tile), bytes) }
}

type sketcher struct {
	*frame
	group   []int
	members map[int][]int32
	random  *rand.Rand
}

// related returns the links of v within its group that reach the floor.
func (s *sketcher) related(v int32, floor float64) (links []link) {
	for _, w := range s.members[s.group[v]] {
		if z := s.space.Marginal(v, w).Score(0); w != v && z >= floor {
			links = append(links, link{w, float32(z), s.space.Correlation(v, w)})
		}
	}
	return links
}

// unrelated draws one of the variables, and any other from another group.
func (s *sketcher) unrelated(variables pairs.Range) (v, w int32) {
	for s.group[v] == s.group[w] {
		v, w = variables.From+s.random.Int32N(int32(variables.Len())), s.random.Int32N(s.size())
	}
	return v, w
}

func (stage marginalStage) sketch(s *sketcher, variables pairs.Range, bytes int) Output {
	lists := make(linkLists, variables.Len())
	for i := range lists {
		lists[i] = s.related(variables.From+int32(i), stage.Floor)
	}
	for range bytes/int(unsafe.Sizeof(link{})) - lists.count() {
		v, w := s.unrelated(variables)
		z := stage.Floor + s.random.ExpFloat64()/max(stage.Floor, 1) // the normal's tail
		lists[v-variables.From] = append(lists[v-variables.From], link{w, float32(z), s.space.Correlation(v, w)})
	}
	return lists
}

func (stage screenStage) sketch(s *sketcher, variables pairs.Range, bytes int) Output {
	var found survivorList
	for v := variables.From; v < variables.To; v++ {
		for _, member := range stage.Blankets[v] {
			found = append(found, surely(v, member))
		}
		for _, l := range s.related(v, stage.Floor) {
			if l.To < v {
				found = append(found, surely(v, l.To))
			}
		}
	}
	for range bytes/int(unsafe.Sizeof(survivor{})) - len(found) {
		v, w := s.unrelated(variables)
		found = append(found, survivor{v, w, [2]float32{float32(stage.Floor) + 1, float32(stage.Floor) + 1}})
	}
	return found
}
