package average

// choices are the candidates that have a chance in a round. The lists hold the entries
// of one of a part's variables after another.
type choices struct {
	Variables []int32
	Counts    []uint8
	Parents   []int32 // as in option
	Widths    []uint8 // of the candidates, then of the variable
	// Odds holds the log prior odds of each candidate and of each two together, in
	// the order of triangle.
	Odds         []float32
	Correlations []float32 // as in Family
}

// triangle returns the place of candidates b ≤ a, in Odds and visits.
func triangle(a, b int) int { return a*(a+1)>>1 + b }

// choose returns the choices, and each variable's set of them.
func (s *sampler) choose() (chosen *choices, kept []Set) {
	chosen = &choices{
		Variables: s.Variables, Counts: make([]uint8, 0, len(s.Variables)), Parents: make([]int32, 0, len(s.options)),
		Widths: make([]uint8, 0, len(s.options)+len(s.Variables)),
	}
	kept = make([]Set, len(s.Variables))
	var columns []int // of those that are kept, in the whole family
	correlations := s.Correlations
	for v := range int32(len(kept)) {
		first, column := len(chosen.Parents), 0
		columns = columns[:0]
		take := func(width uint8) {
			for own := range int(width) {
				columns = append(columns, column+own)
			}
			chosen.Widths = append(chosen.Widths, width)
		}
		for a, c := range s.of(v) {
			if odds := s.priors.odds(&c, s.priorNearness(v, a)); !(odds+s.priors.weight*c.best < hopeless) {
				for _, other := range chosen.Parents[first:] {
					chosen.Odds = append(chosen.Odds, s.priors.unshielded*(1-s.linked(c.parent, other)))
				}
				kept[v], chosen.Parents, chosen.Odds = kept[v]|1<<a, append(chosen.Parents, c.parent), append(chosen.Odds, odds)
				take(c.width)
			}
			column += int(c.width)
		}
		take(s.Widths[v])
		for k, row := range columns {
			for _, other := range columns[:k] {
				chosen.Correlations = append(chosen.Correlations, correlations[below(row, other)])
			}
		}
		chosen.Counts, correlations = append(chosen.Counts, uint8(kept[v].size())), correlations[below(column+int(s.Widths[v]), 0):]
	}
	return chosen, kept
}
