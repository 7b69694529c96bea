package chain

// How a route came to a node. Under LWF a line keeps the state of its section,
// which is the run of lines that it is in.
const (
	fromChild  = iota // or from the start
	fromParent        // under LWF, into a section that has met no given node
	alongLine         // AMP only
	pastGiven         // LWF only: fromParent, in a section that has met one
	arrivalKinds
)

// Separated reports whether the given nodes separate two sets of others, so that
// every distribution with this graph makes the sets conditionally independent.
//
// It searches for an open route, which may repeat nodes. Under LWF, that is one
// whose sections hold a given node just when arcs point into both their ends
// (Studený, 1998). Under AMP, its nodes are given just when they are the middle
// of → ←, → — or — ← (Peña, 2014).
func (g *Graph) Separated(a, b, given []int32, reading Reading) bool {
	type arrival struct {
		node int32
		kind int
	}
	isGiven, seen := make([]bool, g.Len()), make([][arrivalKinds]bool, g.Len())
	for _, v := range given {
		isGiven[v] = true
	}
	var stack []arrival
	visit := func(open bool, nodes []int32, kind int) {
		for _, v := range nodes {
			if open && !seen[v][kind] {
				seen[v][kind], stack = true, append(stack, arrival{v, kind})
			}
		}
	}
	for visit(true, a, fromChild); len(stack) > 0; {
		v, kind := stack[len(stack)-1].node, stack[len(stack)-1].kind
		stack = stack[:len(stack)-1]
		if reading == AMP {
			visit(!isGiven[v], g.Children(v), fromParent)
			visit(isGiven[v] == (kind != fromChild), g.Parents(v), fromChild)
			visit(isGiven[v] == (kind == fromParent), g.Neighbours(v), alongLine)
			continue
		}
		if isGiven[v] && kind == fromChild {
			continue
		} else if isGiven[v] {
			kind = pastGiven
		}
		visit(kind != pastGiven, g.Children(v), fromParent)
		visit(kind != fromParent, g.Parents(v), fromChild)
		visit(true, g.Neighbours(v), kind)
	}
	for _, v := range b {
		if seen[v][fromChild] || seen[v][fromParent] || seen[v][alongLine] {
			return false
		}
	}
	return true
}
