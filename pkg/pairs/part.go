package pairs

import (
	"math"
	"math/bits"

	"github.com/plearn/plearn/internal/base/kernel"
)

// Part is the columns of a run of a Space's variables.
type Part struct {
	from, start     int32   // its first variable, and first column, among all
	first           []int32 // as in Space
	samples, stride int
	unit            []float32
	// patterns holds the two-valued responses as bit sets, and carriers counts the bits of each.
	patterns []uint64
	carriers []int32
}

// Parts returns their number.
func (s *Space) Parts() int { return s.PartOf(s.Variables()-1) + 1 }

// PartOf returns the number of the part that has a variable.
func (s *Space) PartOf(v int32) int { return int(v >> (s.partBits & 31)) }

// PartVariables returns those of one part.
func (s *Space) PartVariables(part int) Range {
	return Range{int32(part) << s.partBits, min(int32(part+1)<<s.partBits, s.Variables())}
}

func (s *Space) partOf(v int32) *Part { return s.part(s.PartOf(v)) }

// NewPart returns one of zeros.
func (s *Space) NewPart(part int) *Part {
	variables := s.PartVariables(part)
	p := &Part{from: variables.From, start: s.first[variables.From], first: s.first[variables.From : variables.To+1], samples: s.samples, stride: s.stride}
	p.unit = make([]float32, s.columns(variables).Len()*s.stride)
	p.patterns, p.carriers = make([]uint64, variables.Len()*p.words()), make([]int32, variables.Len())
	return p
}

func (p *Part) column(c int) []float32 { return p.unit[c*p.stride:][:p.stride:p.stride] }

// Own returns all of a variable's columns.
func (p *Part) Own(v int32) [][]float32 {
	first := p.first[v-p.from]
	columns := make([][]float32, p.first[v-p.from+1]-first)
	for c := range columns {
		columns[c] = p.column(int(first-p.start) + c)
	}
	return columns
}

// Set gives variable v its columns, from their residuals on the covariates,
// which it overwrites. Different variables may be set concurrently.
func (p *Part) Set(v int32, residuals [][]float64) {
	orthonormalise(residuals)
	for c, residual := range residuals {
		kernel.Narrow(p.column(int(p.first[v-p.from]-p.start)+c), residual)
	}
}

func (p *Part) words() int { return (p.samples + 63) / 64 }

// pattern has no carriers unless it was set.
func (p *Part) pattern(v int32) (words []uint64, carriers int) {
	return p.patterns[int(v-p.from)*p.words():][:p.words()], int(p.carriers[v-p.from])
}

// Indicator returns a copy of the column that SetPattern was given.
func (p *Part) Indicator(v int32) []float32 {
	words, _ := p.pattern(v)
	indicator := make([]float32, p.stride)
	for i, word := range words {
		for ; word != 0; word &= word - 1 {
			indicator[64*i+bits.TrailingZeros64(word)] = 1
		}
	}
	return indicator
}

// SetPattern marks v as a logistic response, with this 0/1 column.
func (p *Part) SetPattern(v int32, indicator []float32) {
	words, _ := p.pattern(v)
	for i := range words {
		var word uint64
		for bit, value := range indicator[64*i : min(64*i+64, p.samples)] {
			word |= uint64(math.Float32bits(value)>>23&1) << (bit & 63) // 1 has an odd exponent
		}
		words[i] = word
		p.carriers[v-p.from] += int32(bits.OnesCount64(word))
	}
}
