package plearn

// EdgeNames returns the ends of each edge by name, as package compare takes them.
func (r *Result) EdgeNames() [][2]string {
	names := make([][2]string, len(r.Edges))
	for i, edge := range r.Edges {
		names[i] = [2]string{r.Nodes[edge.From].Name, r.Nodes[edge.To].Name}
	}
	return names
}
