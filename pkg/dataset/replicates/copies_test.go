package replicates

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plearn/plearn/pkg/dataset"
)

// Samples that agree in their first numbers are parted by any later variable.
func TestExactCopiesAreEqualInEveryVariable(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 0))
	const samples, late = 200, 3
	var variables []*dataset.Variable
	rows := make([][]float32, samples)
	for j := range 2*leastDistinct + late {
		v := &dataset.Variable{Kind: dataset.Continuous}
		for s := range rows {
			value := float32(100*j + s%7)
			if j >= 2*leastDistinct {
				value = []float32{0, 1, float32(math.NaN())}[rng.IntN(3)]
			}
			v.Values, rows[s] = append(v.Values, value), append(rows[s], value)
		}
		variables = append(variables, v)
	}
	var want Groups
	order := rng.Perm(samples)
	for _, s := range order {
		if at := slices.IndexFunc(want, func(g []int) bool { return fmt.Sprint(rows[g[0]]) == fmt.Sprint(rows[s]) }); at >= 0 {
			want[at] = append(want[at], s)
		} else {
			want = append(want, []int{s})
		}
	}
	if got := exactCopies(variables, order); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
