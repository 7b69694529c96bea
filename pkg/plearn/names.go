package plearn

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
