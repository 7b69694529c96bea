package engine

import (
	"context"
	"slices"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Wire holds a value of each type of stage and output here.
var Wire = []any{gatherStage{}, subsetStage{}, viewStage{}, valuesStage{}, costStage{}, []blocks.Ref{}, counted{}, adjust.Refs{}, []prepare.Values{}, Prediction{}}

// Filling is for a stage to embed whose tiles each compute some blocks of a table, and share them.
type Filling struct{ Blocks int32 }

// Tiling gives a tile several blocks where those are very many.
func (f Filling) Tiling() Tiling { return Tiling{f.Blocks, f.Blocks/4096 + 1} }

func (f Filling) Tiles(*Job) int { return f.Tiling().Tiles() }

func (f Filling) Valid(j *Job, tile int, refs []blocks.Ref) bool {
	return len(refs) == f.Tiling().Of(tile).Len() && !slices.ContainsFunc(refs, func(ref blocks.Ref) bool { return !ValidRef(j, ref) })
}

// ValidRef reports whether sharing a block could have given it.
func ValidRef(j *Job, ref blocks.Ref) bool {
	return ref == blocks.Ref{} || ref.Size > 0 && ref.Size <= blocks.Largest && j.Store != nil
}

// Fill returns the tiles of such a stage.
func Fill[T any](f Filling, table *blocks.Table[T]) TileFunc {
	return func(ctx context.Context, tile int) (any, error) {
		return Map(ctx, f.Tiling().Of(tile), func(block int32) blocks.Ref { return table.Share(int(block), nil) })
	}
}

// Each joins what the blocks of one tile need.
func (f Filling) Each(tile int, of func(block int) []blocks.Need) (needs []blocks.Need) {
	for some, block := f.Tiling().Of(tile), f.Tiling().Of(tile).From; block < some.To; block++ {
		needs = append(needs, of(int(block))...)
	}
	return needs
}

// gatherStage copies a version's few variables out of the blocks that they lie in.
type gatherStage struct{ Filling }

func (gatherStage) Name() string           { return Gather }
func (s gatherStage) Open(j *Job) TileFunc { return Fill(s.Filling, j.chosen.Table) }

func (s gatherStage) Needs(j *Job, tile int) []blocks.Need {
	return s.Each(tile, func(block int) []blocks.Need { return j.chosen.Needs(j.chosen.Members(block)[:1]) })
}

// subsetStage picks a version's samples, and counts what they leave of each variable.
type subsetStage struct{}

type counted struct {
	Traits []vars.Traits
	Ref    blocks.Ref
}

func (subsetStage) Name() string                         { return Gather }
func (subsetStage) Tiles(j *Job) int                     { return j.Table.Len() }
func (subsetStage) Needs(j *Job, tile int) []blocks.Need { return j.Needs(j.Members(tile)) }

func (subsetStage) Valid(j *Job, tile int, c counted) bool {
	return ValidRef(j, c.Ref) && slices.EqualFunc(c.Traits, j.Members(tile), func(t vars.Traits, v int32) bool {
		whole := j.Traits[v]
		whole.Missing, whole.Minority = t.Missing, t.Minority
		return t == whole && t.Possible()
	})
}

func (subsetStage) Open(j *Job) TileFunc {
	return func(_ context.Context, tile int) (any, error) {
		ref := j.Table.Share(tile, nil)
		return counted{j.Count(tile), ref}, nil
	}
}

// viewStage adjusts every variable, a part in each tile.
type viewStage struct{}

func (viewStage) Name() string                         { return Adjust }
func (viewStage) Tiles(j *Job) int                     { return j.View().Parts.Len() }
func (viewStage) Needs(j *Job, tile int) []blocks.Need { return j.View().PartNeeds(tile) }

func (viewStage) Valid(j *Job, _ int, refs adjust.Refs) bool {
	return ValidRef(j, refs.Part) && ValidRef(j, refs.Predictions)
}

func (viewStage) Open(j *Job) TileFunc {
	return func(_ context.Context, tile int) (any, error) { return j.View().Share(tile), nil }
}

// valuesStage brings a few variables to the driver.
type valuesStage struct{ Variables []int32 }

func (valuesStage) Name() string                           { return Gather }
func (s valuesStage) Tiles(*Job) int                       { return len(s.Variables) }
func (s valuesStage) Needs(j *Job, tile int) []blocks.Need { return j.Needs(s.Variables[tile:][:1]) }

func (s valuesStage) Valid(j *Job, tile int, values []prepare.Values) bool {
	if len(values) != 1 || values[0].Predictor == nil {
		return false
	}
	x := values[0].Predictor
	return len(x.Columns) == int(j.Traits[s.Variables[tile]].Width) &&
		!slices.ContainsFunc(x.Columns, func(column []float32) bool { return len(column) != kernel.Padded(j.Samples) }) &&
		!slices.ContainsFunc(x.Missing, func(sample int32) bool { return sample < 0 || int(sample) >= j.Samples })
}

func (s valuesStage) Open(j *Job) TileFunc {
	return func(_ context.Context, tile int) (any, error) {
		// An output can outlast the block, which may lie in a file.
		x := *j.Values(s.Variables[tile]).Predictor
		x.Columns, x.Missing = slices.Clone(x.Columns), slices.Clone(x.Missing)
		for c := range x.Columns {
			x.Columns[c] = slices.Clone(x.Columns[c])
		}
		return []prepare.Values{{Predictor: &x}}, nil
	}
}

// Predictors returns some variables with copies of their values as predictors. It is for
// the few that the driver itself must read.
func (r *Run) Predictors(variables []int32) map[int32]*prepare.Variable {
	stage, fetched := valuesStage{slices.Compact(slices.Sorted(slices.Values(variables)))}, map[int32]*prepare.Variable{}
	for i, values := range Concat(r, stage) {
		fetched[stage.Variables[i]] = r.Set.With(stage.Variables[i], values)
	}
	return fetched
}

// costStage predicts the time of a method that rehearses.
type costStage struct{}

func (costStage) Name() string   { return Prepare }
func (costStage) Tiles(*Job) int { return 1 }

func (costStage) Valid(_ *Job, _ int, p Prediction) bool { return Total(p.Stages) > 0 }

func (costStage) Open(j *Job) TileFunc {
	return func(context.Context, int) (any, error) { return j.predict(), nil }
}

// Predict makes sure that the job's Cost reads no data here, if that lies in a store.
func (r *Run) Predict() {
	if r.Method.Rehearses && r.Store != nil {
		prediction := Execute(r, costStage{})[0]
		r.shared.Lock()
		defer r.shared.Unlock()
		r.shared.cost = func() Prediction { return prediction }
	}
}
