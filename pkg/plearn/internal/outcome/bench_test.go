package outcome

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/rules"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// BenchmarkGenome runs all tiles of an outcome with four parents, on one thread.
func BenchmarkGenome(b *testing.B) {
	const samples, genes, parents = 287, 62_198, 4
	random, risks := rand.New(rand.NewPCG(1, 1)), make([]float64, samples)
	data := &dataset.Dataset{Samples: make([]string, samples), Distinct: true}
	for g := range genes {
		gene := dataset.Variable{Name: fmt.Sprint("gene", g), Kind: dataset.Continuous, Values: make([]float32, samples)}
		for i := range gene.Values {
			if gene.Values[i] = float32(random.NormFloat64()); g < parents {
				risks[i] += 0.7 * float64(gene.Values[i])
			}
		}
		data.Variables = append(data.Variables, gene)
	}
	died := dataset.Variable{Name: "died", Kind: dataset.Survival}
	for _, risk := range risks {
		event, censoring := random.ExpFloat64()*math.Exp(-risk), 2*random.ExpFloat64()
		died.Values = append(died.Values, dataset.FollowUp(float32(min(event, censoring)), event < censoring))
	}
	data.Variables = append(data.Variables, died)
	prepared, err := prepare.All(data, prepare.Options{NormalScores: true, MinCarriers: 5})
	if err != nil {
		b.Fatal(err)
	}
	count := len(prepared.Variables)
	traits, places, values := make([]vars.Traits, count), make([]vars.Place, count), make([]prepare.Values, count)
	for i := range prepared.Variables {
		if v := &prepared.Variables[i]; v.Predicts() {
			traits[v.Input], places[v.Input].Index, values[v.Input] = vars.TraitsOf(v, prepared.Samples), int32(v.Input), v.Values
		}
	}
	set := vars.New(prepared, count, traits, places, blocks.NewTable(1, nil, func(int) *[]prepare.Values { return &values }))
	j := engine.NewJob(set, rules.None(set), &engine.Method{}, engine.Options{}, nil)
	s := stage{Outcomes: Nodes(j.Set), Folds: Folds}
	for b.Loop() {
		run := s.Open(j)
		for tile := range s.Tiles(j) {
			if output, err := run(b.Context(), tile); err != nil || tile == 0 && len(output.(choice).Members) < parents {
				b.Fatal(output, err)
			}
		}
	}
}
