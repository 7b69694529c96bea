package pairs_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
)

// A screen finds the one dependent pair among 500 variables, tile by tile, without
// holding their correlations. Variable 400 follows variable 7.
func Example() {
	const samples, variables = 100, 500
	random, values, widths := rand.New(rand.NewPCG(1, 1)), make([][]float32, variables), make([]int, variables)
	for v := range values {
		widths[v] = 1
		for range samples {
			values[v] = append(values[v], float32(random.NormFloat64()))
		}
	}
	for i, value := range values[7] {
		values[400][i] += value
	}

	mask, err := pairs.NewMask(variables) // which forbids no pair
	if err != nil {
		log.Fatal(err)
	}
	space, model := pairs.NewSpace(samples, 0, widths, mask), glm.NewModel(samples)
	for v := range values {
		space.Set(int32(v), model.Residualise(glm.Numeric(values[v])))
	}

	// Keep each variable's three best partners with a z-score of at least 6.
	none := pairs.Margins{Pair: func(_, _ int32) float64 { return 0 }, Most: func(int32) float64 { return 0 }}
	for tile := range space.PanelTiles() {
		lists, err := space.Strongest(context.Background(), tile, 3, 6, none)
		if err != nil {
			log.Fatal(err)
		}
		for i, partners := range lists {
			for _, partner := range partners {
				fmt.Println(space.TileVariables(tile).From+int32(i), "goes with", partner.Variable)
			}
		}
	}
	// Output:
	// 7 goes with 400
	// 400 goes with 7
}
