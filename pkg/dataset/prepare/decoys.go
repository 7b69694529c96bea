package prepare

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"github.com/plearn/plearn/pkg/glm"
)

// AddDecoys appends to Variables a copy of each one in use, with its samples
// shuffled in a way that follows from the seed and its name.
func (d *Data) AddDecoys(seed uint64) {
	for i, original := range d.Variables {
		if original.Dropped != "" {
			continue
		}
		name := fnv.New64a()
		name.Write([]byte(original.Name))
		places := rand.New(rand.NewPCG(seed, name.Sum64())).Perm(d.Samples)

		decoy := original
		decoy.Name, decoy.Original = "decoy:"+original.Name, i
		decoy.Predictor = shuffled(original.Predictor, places)
		if decoy.Response = decoy.Predictor; original.Response != original.Predictor {
			decoy.Response = shuffled(original.Response, places)
		}
		d.Variables = append(d.Variables, decoy)
	}
}

func shuffled(v *glm.Variable, places []int) *glm.Variable {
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
}
