package plearn

import "slices"

// isDecoy tells of an index into the nodes, where decoys come last.
func (j *Job) isDecoy(node int32) bool { return int(node) >= j.inputs }

// removeDecoys counts the edges that touch a decoy, and leaves the result with
// the user's variables alone.
func (r *run) removeDecoys() {
	if !r.options.Decoys {
		return
	}
	result, touches := r.result, func(e Edge) bool { return r.isDecoy(e.To) }
	all := len(result.Edges)
	result.Edges, result.Pairs = slices.DeleteFunc(result.Edges, touches), slices.DeleteFunc(result.Pairs, touches)
	result.Arcs = slices.DeleteFunc(result.Arcs, func(a Arc) bool { return r.isDecoy(max(a.From, a.To)) })
	result.Nodes = result.Nodes[:r.inputs]
	for i := range result.Nodes {
		result.Nodes[i].Blanket = slices.DeleteFunc(result.Nodes[i].Blanket, r.isDecoy)
	}
	// For each pair of real variables there are three with a decoy, all null.
	touching := all - len(result.Edges)
	result.Decoys = &Decoys{
		Variables: r.used(), Edges: touching,
		ShareTouching: float64(touching) / float64(max(all, 1)),
		ChanceShare:   min(float64(touching)/3/float64(max(len(result.Edges), 1)), 1),
	}
}
