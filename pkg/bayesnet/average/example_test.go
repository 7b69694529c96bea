package average_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/plearn/plearn/pkg/bayesnet/average"
)

// numbers holds each variable as one column of unit length.
type numbers [][]float32

func (n numbers) Width(int32) int                    { return 1 }
func (n numbers) Column(v int32, _ int) []float32    { return n[v] }
func (n numbers) Tabled(int32, int) (int, []float32) { return 0, nil }

// Variables 0 and 1 are independent causes of variable 2.
func Example() {
	const samples = 256
	random := rand.New(rand.NewPCG(1, 1))
	data := numbers{nil, nil, nil}
	for range samples {
		a, b := float32(random.NormFloat64()), float32(random.NormFloat64())
		data[0], data[1], data[2] = append(data[0], a), append(data[1], b), append(data[2], a+b+float32(random.NormFloat64()))
	}
	for _, column := range data {
		vector := blas32.Vector{N: samples, Inc: 1, Data: column}
		blas32.Scal(1/blas32.Nrm2(vector), vector)
	}

	families, scorer := make([]average.Family, 3), average.Scorer{Columns: data, Free: samples}
	for v, candidates := range [][]int32{{1, 2}, {0, 2}, {0, 1}} {
		families[v], _ = scorer.Score(int32(v), candidates, nil)
	}
	model := average.NewModel(average.Problem{
		Free: samples, Families: families, Widths: []uint8{1, 1, 1}, Discrete: make([]bool, 3),
		Groups: make([]int32, 3), Classes: []average.Class{{Pairs: 3, Edges: 2}}, Seed: 1,
	})
	for round := model.Next(); round != nil; round = model.Next() {
		outcomes := make([]average.Outcome, len(round.Parts))
		for part := range outcomes {
			var err error
			if outcomes[part], err = round.Run(context.Background(), part); err != nil {
				log.Fatal(err)
			}
		}
		var results []average.Agreement
		for _, check := range model.Observe(outcomes) {
			results = append(results, scorer.Check(check))
		}
		model.Judge(results)
	}
	for _, pair := range model.Posterior().Pairs {
		if arc := pair.Likelier(); pair.Direct() > 0.5 {
			fmt.Println(arc.From, "->", arc.To)
		}
	}
	// Output:
	// 0 -> 2
	// 1 -> 2
}
