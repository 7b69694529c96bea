package glm

import "math"

// use makes the solver's factor the first rows of this one.
func (s *solver) use(factor *factor, rows int) {
	s.factor, factor.size, s.drift = factor, rows, math.Inf(1)
}

// factorise computes the Fisher information at the present point and its
// factor, of which so many rows are known. It reports false if the information
// is singular to working precision.
func (f *discreteFit) factorise(factor *factor, known int) bool {
	d, s, classes := f.design, &f.solver, f.classes()
	s.use(factor, known)
	s.information = room(s.information, triangle(f.unknowns(), 0))
	if classes == 1 {
		d.grams.Rows(s.information[triangle(known, 0):], s.at.weight, d.x, known)
		return s.decompose(f.unknowns())
	}
	s.byClasses = room(s.byClasses, triangle(d.columns(), 0)*len(s.at.weight))
	d.grams.Rows(s.byClasses, s.at.weight, d.x, known/classes)
	sums := s.byClasses
	for c := known / classes; c < d.columns(); c, sums = c+1, sums[(c+1)*len(s.at.weight):] {
		for a := range classes {
			row := s.information[triangle(c*classes+a, 0):][:c*classes+a+1]
			for b := range classes {
				for i, from := b, triangle(max(a, b), min(a, b)); i < len(row); i, from = i+classes, from+len(s.at.weight) {
					row[i] = sums[from]
				}
			}
		}
	}
	return s.decompose(f.unknowns())
}

// decompose extends the factor to so many rows of the information.
func (s *solver) decompose(rows int) bool {
	for i := s.factor.size; i < rows; i++ {
		if row := s.information[triangle(i, 0):][:i+1]; !s.factor.extend(row, 1e-13*row[i]) {
			return false
		}
	}
	s.drift = 0
	return true
}
