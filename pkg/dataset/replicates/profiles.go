package replicates

import (
	"cmp"
	"hash/crc32"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
)

const (
	// Comparing all samples costs n² for each variable, so a large cohort is
	// compared on fewer. With 400, chance correlations are about 0.05.
	mostVariables, mostInLargeCohort, largeCohort = 1000, 400, 2000
	// leastVariables is the fewest over which a likeness means anything, and
	// leastCoarse the same for coarse variables.
	leastVariables, leastCoarse = 50, 200
	// fewValues is as many as calls of copy number have.
	fewValues = 5
	// A variable, or a sample, with one value in more than this share of its
	// entries is equal to many others by nature: a rare mutation, or a tumour
	// with a flat copy number.
	mostTied = 0.8
	// outlier bounds the standard scores, so that no few variables decide.
	outlier = 3
)

// profiles holds each sample's standard scores on a fixed choice of variables.
type profiles struct {
	variables int
	coarse    bool
	// scores has a row of unit length for each sample, with 0 where a value is
	// missing. The row of a sample that cannot be judged is all 0.
	scores [][]float32
	length []float64   // what each row was divided by
	known  [][]float32 // 1 where a row has a value; nil for a row that has all
}

// inFixedOrder sorts the variables in use by a hash of their names, so that the
// first few are a sample of all layers, whatever the order of the input.
func inFixedOrder(variables []dataset.Variable) []*dataset.Variable {
	type hashed struct {
		hash uint32
		*dataset.Variable
	}
	var used []hashed
	for i := range variables {
		if v := &variables[i]; v.Dropped == "" && v.Kind != dataset.Survival {
			used = append(used, hashed{crc32.ChecksumIEEE([]byte(v.Name)), v})
		}
	}
	slices.SortFunc(used, func(a, b hashed) int {
		if a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		}
		return cmp.Compare(a.Name, b.Name)
	})
	sorted := make([]*dataset.Variable, len(used))
	for i, v := range used {
		sorted[i] = v.Variable
	}
	return sorted
}

// isCoarse reports whether unrelated samples often agree in a variable: it has few
// values, or it is a copy number, which changes by whole chromosome arms.
func isCoarse(v *dataset.Variable) bool {
	pages.Touch()
	if v.Kind.Discrete() || v.Layer == dataset.LayerCopyNumber {
		return true
	}
	seen := make([]float32, 0, fewValues)
	for _, value := range v.Values {
		if present(value) && !slices.Contains(seen, value) {
			if len(seen) == fewValues {
				return false
			}
			seen = append(seen, value)
		}
	}
	return true
}

// choose returns the units' values of the first variables that are, or are not, coarse.
func choose(variables []*dataset.Variable, units Groups, coarse bool) (columns [][]float32) {
	most := mostVariables
	if len(units) > largeCohort {
		most = mostInLargeCohort
	}
	for i := 0; i < len(variables) && len(columns) < most; i++ {
		if isCoarse(variables[i]) != coarse {
			continue
		}
		if column := units.merge(make([]float32, len(units)), variables[i]); !mostlyTied(column) {
			columns = append(columns, column)
		}
	}
	return columns
}

// newProfiles gives each unit a row. The rows have no variables if too few can tell samples apart.
func newProfiles(variables []*dataset.Variable, units Groups) *profiles {
	n := len(units)
	p := &profiles{scores: make([][]float32, n), length: make([]float64, n), known: make([][]float32, n)}
	columns := choose(variables, units, false)
	if p.coarse = len(columns) < leastVariables; p.coarse {
		if columns = choose(variables, units, true); len(columns) < leastCoarse {
			return p
		}
	}
	p.variables = len(columns)
	means, deviations := make([]float64, len(columns)), make([]float64, len(columns))
	parallel.Each(len(columns), func(j int) { means[j], deviations[j] = meanAndDeviation(columns[j]) })
	parallel.Each(n, func(i int) {
		row := make([]float32, kernel.Padded(len(columns)))
		for j, column := range columns {
			row[j] = column[i]
		}
		p.scores[i] = row
		p.standardise(i, means, deviations)
	})
	return p
}

// standardise turns a row's values into scores.
func (p *profiles) standardise(i int, means, deviations []float64) {
	row := p.scores[i][:p.variables]
	if mostlyTied(row) {
		clear(row)
		return
	}
	for j, value := range row {
		if present(value) {
			row[j] = float32(max(-outlier, min(outlier, (float64(value)-means[j])/deviations[j])))
			continue
		}
		if p.known[i] == nil {
			p.known[i] = slices.Repeat([]float32{1}, len(p.scores[i]))
			clear(p.known[i][p.variables:])
		}
		row[j], p.known[i][j] = 0, 0
	}
	if p.length[i] = math.Sqrt(float64(kernel.Dot32(p.scores[i], p.scores[i]))); p.length[i] > 0 {
		for j := range row {
			row[j] /= float32(p.length[i])
		}
	}
}

// mostlyTied finds the only value that could be in the majority by Boyer and
// Moore's vote, and then counts it.
func mostlyTied(values []float32) bool {
	var leader float32
	var lead, ties, count int
	for _, value := range values {
		switch {
		case !present(value):
			continue
		case lead == 0:
			leader, lead = value, 1
		case value == leader:
			lead++
		default:
			lead--
		}
		count++
	}
	for _, value := range values {
		if value == leader {
			ties++
		}
	}
	return count == 0 || float64(ties) > mostTied*float64(count)
}

func meanAndDeviation(values []float32) (mean, deviation float64) {
	var count, squares float64
	for _, value := range values {
		if present(value) {
			mean, count = mean+float64(value), count+1
		}
	}
	mean /= count
	for _, value := range values {
		if present(value) {
			squares += (float64(value) - mean) * (float64(value) - mean)
		}
	}
	return mean, math.Sqrt(squares / count)
}
