package orient

import (
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/plearn/plearn/pkg/graph"
)

// Independent reports whether two nodes are independent given others.
type Independent func(a, b int32, given []int32) bool

// SharedChildren decides one edge of a moral graph by the collider-set algorithm
// (Pellet and Elisseeff, 2008). If its ends are only co-parents it returns their
// common children, and otherwise nil.
//
// Co-parents are separated by the smaller of their blankets, less their common
// children and whatever descends from those. Each such child makes a triangle
// with the edge. The search leaves out ever larger sets that hold a corner of
// some triangle, and gives up after so many tests.
func SharedChildren(moral *graph.Undirected, edge graph.Edge, independent Independent, mostTests int) []int32 {
	a, b := edge.From, edge.To
	if len(moral.Neighbours(b)) < len(moral.Neighbours(a)) {
		a, b = b, a
	}
	corners := moral.Common(a, b)
	if len(corners) == 0 {
		return nil
	}
	blanket := slices.Clone(corners)
	for _, v := range moral.Neighbours(a) {
		if v != b && !moral.Adjacent(b, v) {
			blanket = append(blanket, v)
		}
	}
	var given, children []int32
	for size := 1; size <= len(blanket); size++ {
		left := make([]int, size)
		// Sets come in lexical order, so those with a corner come first.
		for sets := combin.NewCombinationGenerator(len(blanket), size); sets.Next() && sets.Combination(left)[0] < len(corners); {
			if mostTests--; mostTests < 0 {
				return nil
			}
			given, children = given[:0], children[:0]
			for i, v := range blanket {
				if !slices.Contains(left, i) {
					given = append(given, v)
				} else if i < len(corners) {
					children = append(children, v)
				}
			}
			if independent(a, b, given) {
				return children
			}
		}
	}
	return nil
}
