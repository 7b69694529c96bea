package plearn

import (
	"slices"

	"github.com/plearn/plearn/pkg/plearn/internal/engine"
)

// decoys tells what chance gave in a finished run that had them. With several
// layers, it also learns the network again with each one's patients shuffled. A
// decoy has lost its links within its layer, and so cannot show what those do.
func decoys(r *engine.Run, result *Result) {
	if !result.Options.Decoys {
		return
	}
	// For each pair of real variables there are three with a decoy, all null.
	touching := 0
	for _, e := range r.Edges {
		if r.IsDecoy(e.To) {
			touching++
		}
	}
	result.Decoys = &Decoys{
		Variables: result.Variables, Edges: touching,
		ShareTouching: float64(touching) / float64(max(touching+len(result.Edges), 1)),
		ChanceShare:   min(float64(touching)/3/float64(max(len(result.Edges), 1)), 1),
	}
	if !layered(r.Job) {
		return
	}
	between := func(from, to int32) int {
		if a, b := &r.Data.Variables[from], &r.Data.Variables[to]; a.Layer != b.Layer && !a.IsOutcome() && !b.IsOutcome() {
			return 1
		}
		return 0
	}
	again := r.On(engine.Selection{Nodes: r.Nodes(r.Originals), Shuffled: true}, r.Meter.Within(engine.Shuffled, 0, 1))
	r.Method.Learn(again)
	result.Decoys.BetweenLayers = new(BetweenLayers)
	for _, e := range result.Edges {
		result.Decoys.BetweenLayers.Real += between(e.From, e.To)
	}
	for _, e := range again.Edges {
		result.Decoys.BetweenLayers.Shuffled += between(e.From, e.To)
	}
	r.Meter.Lap(engine.Shuffled)
}

func layered(j *engine.Job) bool {
	return slices.ContainsFunc(j.Originals, func(v int32) bool { return j.Layer(v) != j.Layer(j.Originals[0]) })
}
