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

// Sample returns size different pairs, or all if there are no more: one from
// each of size equal stretches of the pairs. It depends on nothing but its
// arguments, so with variables in name order it follows from their names.
func Sample(variables int32, size int) []Pair {
	total := Count(variables)
	sample := make([]Pair, min(int64(size), total))
	random := rand.NewPCG(uint64(variables), uint64(size))
	whole, rest := total/int64(len(sample)), total%int64(len(sample))
	edge := func(i int) int64 { return int64(i)*whole + int64(i)*rest/int64(len(sample)) }
	for i := range sample {
		sample[i] = unrank(edge(i) + int64(random.Uint64()%uint64(edge(i+1)-edge(i))))
	}
	return sample
}

// Blocks cuts all pairs into square tiles.
type Blocks struct{ variables, side int32 }

// NewBlocks returns at most a few thousand tiles, of at least 32 × 32 pairs.
func NewBlocks(variables int32) Blocks { return Blocks{variables, max(32, (variables+63)/64)} }

// Tiles returns their number.
func (b Blocks) Tiles() int { return int(Count((b.variables+b.side-1)/b.side + 1)) }

// Pairs returns those of one tile.
func (b Blocks) Pairs(tile int) []Pair {
	corner := unrank(int64(tile))
	var list []Pair
	for v := corner.A * b.side; v < (corner.A+1)*b.side; v++ {
		for w := max((corner.B-1)*b.side, v+1); w < min(corner.B*b.side, b.variables); w++ {
			list = append(list, Pair{v, w})
		}
	}
	return list
}
