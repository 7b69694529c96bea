package plearn

import "github.com/plearn/plearn/pkg/compare"

// NamedArcs returns the arcs with their claims, as package compare takes them.
func (r *Result) NamedArcs() []compare.Arc {
	arcs := make([]compare.Arc, len(r.Arcs))
	for i, arc := range r.Arcs {
		arcs[i] = compare.Arc{From: r.Nodes[arc.From].Name, To: r.Nodes[arc.To].Name, Directed: arc.Directed}
	}
	return arcs
}

// ArcNames returns the ends of each arc by name.
func (r *Result) ArcNames() [][2]string {
	names := make([][2]string, len(r.Arcs))
	for i, arc := range r.Arcs {
		names[i] = [2]string{r.Nodes[arc.From].Name, r.Nodes[arc.To].Name}
	}
	return names
}

// EdgeNames returns the ends of each edge by name, as package compare takes them.
func (r *Result) EdgeNames() [][2]string {
	names := make([][2]string, len(r.Edges))
	for i, edge := range r.Edges {
		names[i] = [2]string{r.Nodes[edge.From].Name, r.Nodes[edge.To].Name}
	}
	return names
}
