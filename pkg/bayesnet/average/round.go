package average

import "github.com/plearn/plearn/internal/base/parallel"

// Round is all that a set of chains needs. It holds no sample's values.
type Round struct {
	Parts []Part
	Free  float64 // as in Scorer
	// Weight turns a deviance into a log Bayes factor, less its Occam factor.
	Weight float64
	// Each of so many Batches of eight chains anneals for some sweeps and keeps the rest.
	Batches, Anneal, Keep int
	Seed                  uint64
}

// Part is some variables whose orders are sampled apart from the others'. Its other lists
// hold the entries of one variable after another.
type Part struct {
	Variables []int32
	Counts    []uint8 // of each one's candidates that have a chance
	// Parents are those candidates: their places in Variables, or for one in another
	// part, the complement of its own number.
	Parents []int32
	Widths  []uint8 // of the candidates, then of the variable
	// Odds holds the log prior odds of each candidate and of each two together, in the
	// order of triangle. The part's Visits have the same order and length.
	Odds         []float32
	Correlations []float32 // as in Family
}

// triangle returns the place of candidates b ≤ a, in Odds and Visits.
func triangle(a, b int) int { return a*(a+1)>>1 + b }

// describe returns the parts that hold these variables.
func (m *Model) describe(variables [][]int32) []Part {
	parts, homes := make([]Part, len(variables)), make([]struct{ part, place int32 }, len(m.Families))
	for i, list := range variables {
		for place, v := range list {
			homes[v].part, homes[v].place = int32(i), int32(place)
		}
	}
	parallel.Go(len(parts), func(i int) {
		part := m.emptyPart(variables[i])
		var columns []int
		for _, v := range part.Variables {
			family, kept, first := &m.Families[v], m.kept[v], len(part.Parents)
			part.Counts, part.Parents = append(part.Counts, uint8(kept.size())), family.Members(part.Parents, kept)
			parents := part.Parents[first:]
			for a, set := 0, kept; set != 0; a, set = a+1, set&(set-1) {
				for _, other := range parents[:a] {
					part.Odds = append(part.Odds, m.priors.unshielded*(1-m.likely.chance(parents[a], other)))
				}
				part.Odds = append(part.Odds, m.ownOdds(v, &family.Candidates[set.first()]))
			}
			for a, parent := range parents {
				if part.Widths, parents[a] = append(part.Widths, m.Widths[parent]), homes[parent].place; homes[parent].part != int32(i) {
					parents[a] = ^parent
				}
			}
			part.Widths, columns = append(part.Widths, m.Widths[v]), m.keptColumns(columns[:0], v)
			for k, row := range columns {
				for _, column := range columns[:k] {
					part.Correlations = append(part.Correlations, family.Correlations[below(row, column)])
				}
			}
		}
		parts[i] = part
	})
	return parts
}

// emptyPart returns one with room for these variables, if each has one column.
func (m *Model) emptyPart(variables []int32) Part {
	var parents, odds int
	for _, v := range variables {
		parents, odds = parents+m.kept[v].size(), odds+triangle(m.kept[v].size(), 0)
	}
	return Part{
		Variables: variables, Counts: make([]uint8, 0, len(variables)), Parents: make([]int32, 0, parents),
		Widths: make([]uint8, 0, parents+len(variables)), Odds: make([]float32, 0, odds), Correlations: make([]float32, 0, odds),
	}
}

// keptColumns appends the places in v's family of its kept candidates' columns and its own.
func (m *Model) keptColumns(columns []int, v int32) []int {
	column := 0
	for a, c := range m.Families[v].Candidates {
		for range m.Widths[c.Parent] {
			if m.kept[v]>>a&1 == 1 {
				columns = append(columns, column)
			}
			column++
		}
	}
	for own := range int(m.Widths[v]) {
		columns = append(columns, column+own)
	}
	return columns
}
