package average

import (
	"math"
	"math/bits"
	"slices"
)

// MaxCandidates bounds a family, whose table has an entry for each subset.
const MaxCandidates = 8

// Candidate is a variable that may be a parent.
type Candidate struct {
	Parent int32
	// Excess is by how much the pair's Gaussian deviance overstates its exact one.
	Excess float32
	// Best is the most Gaussian deviance that it adds to any set of the others.
	Best float32
	// Root is the signed square root of its deviance given the blanket.
	Root float32
	// Required makes the pair a link, whatever the data say.
	Required bool
}

// Family is a variable's candidates, and all that the chains need of their data.
type Family struct {
	Candidates []Candidate
	// Correlations are those of the candidates' columns and then the variable's:
	// the rows of their matrix, each up to its diagonal.
	Correlations []float32
}

// below returns the place of columns j < i in Correlations.
func below(i, j int) int { return i*(i-1)/2 + j }

// Fits reports whether the family has the lengths that one of v could have, and does not hold v.
func (f Family) Fits(v int32, width func(int32) int) bool {
	columns := width(v)
	for _, c := range f.Candidates {
		if columns += width(c.Parent); c.Parent == v {
			return false
		}
	}
	return len(f.Candidates) <= MaxCandidates && len(f.Correlations) == below(columns, 0)
}

// Set has a bit for each candidate of a Family.
type Set uint8

func (s Set) first() int { return bits.TrailingZeros8(uint8(s)) }
func (s Set) size() int  { return bits.OnesCount8(uint8(s)) }

// Members appends the set's candidates to dst.
func (f Family) Members(dst []int32, set Set) []int32 {
	for ; set != 0; set &= set - 1 {
		dst = append(dst, f.Candidates[set.first()].Parent)
	}
	return dst
}

// Scorer computes Gaussian deviances. It is not safe for concurrent use.
type Scorer struct {
	Columns Columns
	// Free is the number of samples less the columns that all were adjusted for.
	Free float64

	gram       gram
	covariance covariance
	precision  covariance
	subsets    subsets
	variables  []int32
	widths     []uint8
}

// Score returns v's family of these candidates, with each one's Best, and the sets that
// give those. Until its next call, Root and Correlation take v, the parents and the others.
func (s *Scorer) Score(v int32, parents, others []int32) (family Family, sets [MaxCandidates]Set) {
	s.variables, s.widths = append(append(s.variables[:0], parents...), v), s.widths[:0]
	for _, member := range s.variables {
		s.widths = append(s.widths, uint8(s.Columns.Width(member)))
	}
	for _, other := range others {
		if !slices.Contains(s.variables, other) {
			s.variables = append(s.variables, other)
		}
	}
	s.gram.load(s.Columns, s.variables)
	columns := s.gram.starts[len(s.widths)]
	family = Family{make([]Candidate, len(parents)), make([]float32, 0, below(columns, 0))}
	for i := range columns {
		family.Correlations = append(family.Correlations, s.gram.products[triangle(i, 0):][:i]...)
	}
	deviances := s.subsets.deviances(s.widths, family.Correlations, s.Free)
	for a, parent := range parents {
		best, bit := 0.0, 1<<a
		for set := bit; set < len(deviances); set = (set + 1) | bit {
			if gain := deviances[set] - deviances[set^bit]; gain > best {
				best, sets[a] = gain, Set(set^bit)
			}
		}
		family.Candidates[a] = Candidate{Parent: parent, Best: float32(best)}
	}
	return family, sets
}

// Root returns the signed square root of the deviance that x adds to the
// regression of v on the given variables, which must hold neither.
func (s *Scorer) Root(v, x int32, given []int32) float64 {
	s.covariance.pick(&s.gram, given, x, v)
	gain, positive := s.covariance.gain()
	root := math.Sqrt(gain * max(s.Free-float64(s.covariance.starts[len(given)]), 0))
	if positive {
		return root
	}
	return -root
}

// Correlation returns that of the first columns of two candidates, by their places in
// the family. The variable itself comes after the last.
func (s *Scorer) Correlation(a, b int) float64 {
	return float64(s.gram.at(s.gram.starts[a], s.gram.starts[b]))
}
