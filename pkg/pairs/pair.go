package pairs

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// Pair is two variables, with A < B.
type Pair struct{ A, B int32 }

// Of returns the pair of two different variables.
func Of(v, w int32) Pair { return Pair{min(v, w), max(v, w)} }

// Compare is the total order of pairs.
func Compare(x, y Pair) int { return cmp.Compare(x.key(), y.key()) }

func (p Pair) key() int64 { return int64(p.A)<<32 | int64(p.B) }

// Count returns the number of pairs among so many variables.
func Count(variables int32) int64 { return int64(variables) * int64(variables-1) / 2 }

// Class numbers the pairs of groups, a group with itself among them, from 0 up.
func Class(a, b int32) int { return int(Count(max(a, b)+1)) + int(min(a, b)) }

// Unique sorts the pairs and removes repeats, in place.
func Unique(list []Pair) []Pair {
	slices.SortFunc(list, Compare)
	return slices.Compact(list)
}

// unrank returns the pair at a place in the order (0,1), (0,2), (1,2), (0,3), ...
func unrank(place int64) Pair {
	b := int32((1 + math.Sqrt(1+8*float64(place))) / 2)
	for Count(b) > place {
		b--
	}
	for Count(b+1) <= place {
		b++
	}
	return Pair{int32(place - Count(b)), b}
}

// maxDraws bounds the search for a sample where nearly all pairs are forbidden.
const maxDraws = 50_000_000

// Sample returns about size different pairs that the mask allows, or all if
// there are no more: it draws one from each of many equal stretches of the
// pairs. It depends on nothing else, so with variables in name order it follows
// from their names.
func (m *Mask) Sample(size int) []Pair {
	total := Count(m.Variables())
	draws := int64(min(math.Ceil(float64(size)*(float64(total)/float64(max(m.allowed, 1)))), float64(total), maxDraws))
	random := rand.NewPCG(uint64(m.Variables()), uint64(size))
	edge := func(i int64) int64 { return i*(total/draws) + i*(total%draws)/draws }
	sample := slices.Grow([]Pair(nil), int(min(draws, int64(size))))
	for i := range draws {
		if p := unrank(edge(i) + int64(random.Uint64()%uint64(edge(i+1)-edge(i)))); m.Allows(p.A, p.B) {
			sample = append(sample, p)
		}
	}
	return sample
}

// Squares cuts the allowed pairs into square tiles.
type Squares struct {
	mask            *Mask
	variables, side int32
}

// Squares returns at most a few thousand tiles, of at least 32 × 32 pairs.
func (m *Mask) Squares() Squares { return Squares{m, m.Variables(), max(32, (m.Variables()+63)/64)} }

// Tiles returns their number.
func (b Squares) Tiles() int { return int(Count((b.variables+b.side-1)/b.side + 1)) }

// Pairs returns those of one tile.
func (b Squares) Pairs(tile int) []Pair {
	corner := unrank(int64(tile))
	var list []Pair
	for v := corner.A * b.side; v < (corner.A+1)*b.side; v++ {
		for w := max((corner.B-1)*b.side, v+1); w < min(corner.B*b.side, b.variables); w++ {
			if b.mask.Allows(v, w) {
				list = append(list, Pair{v, w})
			}
		}
	}
	return list
}
