package glm

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// For two binary variables alone, Rao's statistic is Pearson's chi-squared.
func TestScoreOfATableIsPearsons(t *testing.T) {
	table := [2][2]float64{{30, 10}, {15, 25}}
	var rows, columns []float32
	for r := range table {
		for c, count := range table[r] {
			for range int(count) {
				rows, columns = append(rows, float32(r)), append(columns, float32(c))
			}
		}
	}
	const want = 80.0 * (30*25 - 10*15) * (30*25 - 10*15) / (40 * 40 * 45 * 35)
	m, pair := NewModel(len(rows)), [2]*Variable{Factor(rows, 2), Factor(columns, 2)}
	for i, response := range pair {
		m.Condition(response)
		if got, ok := m.Score(pair[1-i]); !ok || math.Abs(got/want-1) > 1e-6 {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

// The statistic is UᵀI⁻¹U, with the score and the information of the whole model at the null fit.
func TestScoreIsRaos(t *testing.T) {
	const n = 200
	m := NewModel(n)
	for seed := range uint64(20) {
		s := newStudy(seed, n)
		formula := []string{"b ~ x | z f3", "c ~ rare | y", "b ~ y | z c noise"}[rand.New(rand.NewPCG(seed, 8)).IntN(3)]
		columns := s.columns(formula)
		all := variables(columns)
		m.Condition(all[0], all[2:]...)
		null, rows := m.Null(), modelMatrix(n, columns[1:])
		score, information := mat.NewVecDense(len(rows[0]), nil), mat.NewSymDense(len(rows[0]), nil)
		for i, row := range rows {
			x := mat.NewVecDense(len(row), row)
			score.AddScaledVec(score, null.Residuals[0][i], x)
			information.SymRankOne(information, null.Weights[0][i], x)
		}
		var step mat.VecDense
		if err := step.SolveVec(information, score); err != nil {
			t.Fatal(err)
		}
		if got, ok := m.Score(all[1]); !ok || math.Abs(math.Sqrt(got)-math.Sqrt(mat.Dot(score, &step))) > 2e-3 {
			t.Errorf("seed %d, %s: got %v, want %v", seed, formula, got, mat.Dot(score, &step))
		}
		if _, ok := m.Score(all[2]); ok {
			t.Errorf("seed %d, %s: a given variable has a score", seed, formula)
		}
	}
}
