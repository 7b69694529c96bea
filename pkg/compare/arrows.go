package compare

import "github.com/plearn/plearn/pkg/graph"

// Arc is a direct link, whose direction counts only if it is Directed.
type Arc struct {
	From, To string
	Directed bool
}

// AllDirected returns the arcs of a known network, from parent to child.
func AllDirected(pairs [][2]string) []Arc {
	arcs := make([]Arc, len(pairs))
	for i, pair := range pairs {
		arcs[i] = Arc{pair[0], pair[1], true}
	}
	return arcs
}

// Directions tells how the arrows claimed match those of a reference.
type Directions struct {
	Claimed  int     `json:"claimed"`
	Right    int     `json:"right"`
	Reversed int     `json:"reversed"`
	F1       float64 `json:"f1"`
	// SHD is the structural Hamming distance: the number of pairs that the two
	// do not join in the same way. It is nil if the arrows of either have a cycle.
	SHD *int `json:"shd,omitempty"`
}

// Arrows compares two lists of arcs, taking each as it stands.
func Arrows(found, reference []Arc) Directions {
	claimed, known := arrowsOf(found), arrowsOf(reference)
	d := Directions{Claimed: len(claimed)}
	for arrow := range claimed {
		if known[arrow] {
			d.Right++
		} else if known[[2]string{arrow[1], arrow[0]}] {
			d.Reversed++
		}
	}
	d.F1 = share(2*d.Right, len(claimed)+len(known))

	var numbers numbering
	arcs, lines := numbers.edges(found)
	referenceArcs, referenceLines := numbers.edges(reference)
	if a, err := graph.NewPDAG(len(numbers.names), arcs, lines); err == nil {
		if b, err := graph.NewPDAG(len(numbers.names), referenceArcs, referenceLines); err == nil {
			d.SHD = new(graph.Distance(a, b))
		}
	}
	return d
}

// Essential returns a whole network with only those arcs Directed that data
// could decide. Any other list, with lines or with a cycle, is returned as it is.
func Essential(network []Arc) []Arc {
	var numbers numbering
	arcs, lines := numbers.edges(network)
	dag, err := graph.NewDAG(len(numbers.names), arcs)
	if err != nil || len(lines) > 0 {
		return network
	}
	essential, marked := dag.Essential(), make([]Arc, len(network))
	for i, arc := range arcs {
		marked[i] = Arc{network[i].From, network[i].To, essential.HasArc(arc.From, arc.To)}
	}
	return marked
}

func arrowsOf(arcs []Arc) edgeSet {
	arrows := edgeSet{}
	for _, arc := range arcs {
		if arc.Directed {
			arrows[[2]string{arc.From, arc.To}] = true
		}
	}
	return arrows
}

// numbering gives names the numbers that package graph needs.
type numbering struct{ names map[string]int32 }

func (n *numbering) of(name string) int32 {
	if n.names == nil {
		n.names = map[string]int32{}
	}
	if _, known := n.names[name]; !known {
		n.names[name] = int32(len(n.names))
	}
	return n.names[name]
}

func (n *numbering) edges(network []Arc) (arcs, lines []graph.Edge) {
	for _, arc := range network {
		if edge := (graph.Edge{From: n.of(arc.From), To: n.of(arc.To)}); arc.Directed {
			arcs = append(arcs, edge)
		} else {
			lines = append(lines, edge)
		}
	}
	return arcs, lines
}
