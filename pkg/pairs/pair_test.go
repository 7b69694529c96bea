package pairs

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomMask forbids some blocks and single pairs, and lists the pairs left.
func randomMask(t *testing.T, r *rand.Rand, variables int32, blocks int) (*Mask, []Pair) {
	t.Helper()
	side := func(size int) (set []int32) {
		from := r.Int32N(variables)
		for v := from; v < variables && len(set) < size; v += 1 + r.Int32N(40)/39 {
			set = append(set, v)
		}
		return set
	}
	var list []Block
	forbidden := map[Pair]bool{}
	for range blocks {
		size := []int{1, 5, int(variables)}[r.IntN(3)]
		block := Block{side(size), side(size)}
		for _, a := range block.A {
			for _, b := range block.B {
				forbidden[Of(a, b)] = true
			}
		}
		list = append(list, block)
	}
	mask, err := NewMask(variables, list...)
	if err != nil {
		t.Fatal(err)
	}
	var allowed []Pair
	for a := range variables {
		for b := a + 1; b < variables; b++ {
			if !forbidden[Pair{a, b}] {
				allowed = append(allowed, Pair{a, b})
			}
		}
	}
	return mask, allowed
}

func TestSquaresAndAWholeSampleHoldEachAllowedPairOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for _, variables := range []int32{2, 3, 31, 32, 33, 64, 65, 150} {
		for blocks := range 8 {
			mask, want := randomMask(t, r, variables, blocks)
			var squares []Pair
			for tile := range mask.Squares().Tiles() {
				squares = append(squares, mask.Squares().Pairs(tile)...)
			}
			for name, got := range map[string][]Pair{"squares": squares, "sample": mask.Sample(len(want))} {
				if slices.SortFunc(got, Compare); !slices.Equal(got, want) || mask.Allowed() != int64(len(want)) {
					t.Errorf("%d variables, %d blocks: %d pairs in the %s and %d counted, want %d", variables, blocks, len(got), name, mask.Allowed(), len(want))
				}
			}
		}
	}
}

func TestSampleIsEven(t *testing.T) {
	const size = 20000
	for _, variables := range []int32{300, 62198, 2_000_000} {
		mask, err := NewMask(variables)
		if err != nil {
			t.Fatal(err)
		}
		sample := mask.Sample(size)
		var ends [10]float64
		for _, p := range sample {
			if p.A < 0 || p.A >= p.B || p.B >= variables {
				t.Fatalf("%v is no pair of %d variables", p, variables)
			}
			ends[p.A*10/variables]++
			ends[p.B*10/variables]++
		}
		if len(sample) != size || len(Unique(sample)) != size || slices.ContainsFunc(ends[:], func(count float64) bool { return math.Abs(count-size/5) > 250 }) {
			t.Errorf("%d variables: %d pairs, whose ends fall by tenths as %v", variables, len(sample), ends)
		}
	}
}

func TestShortlistKeepsTheStrongest(t *testing.T) {
	var list Shortlist
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 1))
		size, floor, ties := 1+r.IntN(20), float32(r.IntN(3)), 1+r.IntN(50)
		list.Reset(size, floor)
		var want []Candidate
		for _, v := range r.Perm(r.IntN(200)) {
			c := Candidate{int32(v), float32(r.IntN(ties))}
			if list.Add(c); c.Score >= floor {
				want = append(want, c)
			}
		}
		slices.SortFunc(want, func(a, b Candidate) int { return 1000*int(b.Score-a.Score) + int(a.Variable-b.Variable) })
		if want = want[:min(size, len(want))]; !slices.Equal(list.Sorted(), want) {
			t.Fatalf("seed %d: got %v, want %v", seed, list.Sorted(), want)
		}
	}
}
