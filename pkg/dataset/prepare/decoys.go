package prepare

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"github.com/plearn/plearn/pkg/glm"
)

// Shuffle is a way to shuffle samples, which follows from a seed and a name.
type Shuffle struct{ seed, name uint64 }

// NewShuffle returns that of a variable or a layer.
func NewShuffle(seed uint64, name string) Shuffle {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return Shuffle{seed, hash.Sum64()}
}

// Places returns where each of so many samples goes.
func (s Shuffle) Places(samples int) []int {
	return rand.New(rand.NewPCG(s.seed, s.name)).Perm(samples)
}

// Changed returns the values with a change made to each distinct one.
func (v Values) Changed(change func(*glm.Variable) *glm.Variable) (changed Values) {
	if v.Predictor != nil {
		changed.Predictor = change(v.Predictor)
	}
	if changed.Response = changed.Predictor; v.Response != v.Predictor && v.Response != nil {
		changed.Response = change(v.Response)
	}
	return changed
}

// Shuffled returns the values with each sample moved to its place.
func (v Values) Shuffled(places []int) Values {
	return v.Changed(func(v *glm.Variable) *glm.Variable {
		moved := &glm.Variable{Discrete: v.Discrete}
		for _, column := range v.Columns {
			values := make([]float32, len(column))
			for sample, place := range places {
				values[place] = column[sample]
			}
			moved.Columns = append(moved.Columns, values)
		}
		for _, sample := range v.Missing {
			moved.Missing = append(moved.Missing, int32(places[sample]))
		}
		slices.Sort(moved.Missing)
		return moved
	})
}
