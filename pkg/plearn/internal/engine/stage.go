package engine

import (
	"context"
	"reflect"
	"slices"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/pkg/pairs"
)

// The names of the stages, as progress and a result's times give them.
const (
	Prepare     = "prepare"
	Gather      = "gather"
	Factors     = "factors"
	Adjust      = "adjust"
	Pilot       = "pilot"
	Marginal    = "marginal"
	Spouses     = "spouses"
	Prune       = "prune"
	Sample      = "sample"
	Nulls       = "nulls"
	Screen      = "screen"
	Trial       = "trial"
	Conditional = "conditional"
	Confirm     = "confirm"
	Threshold   = "threshold"
	Families    = "families"
	Chains      = "chains"
	Trust       = "trust"
	Outcomes    = "outcomes"
	Links       = "links"
	Colliders   = "colliders"
	Traits      = "traits"
	Scan        = "scan"
	Cohorts     = "cohorts"
	Contrasts   = "contrasts"
	Differences = "differences"
	Shuffled    = "shuffled"
	Bootstrap   = "bootstrap"
)

// Stage is one step of a method, cut into tiles. Its exported fields hold all
// that its tiles need besides the Job, and travel to the workers.
type Stage interface {
	Name() string
	Tiles(*Job) int
	// Open builds what the tiles share. It is called once on each machine.
	Open(*Job) TileFunc
}

// A stage names the stored blocks that it expects to read, so that a tile can go to a worker
// that has them, and they can be fetched early. It may read others too. Unless it has one of
// these methods, every tile is taken to read the whole view.
type (
	needy interface {
		Needs(j *Job, tile int) []blocks.Need
	}
	reading interface{ Reads(j *Job) []blocks.Need }
)

// Needs lists the blocks that are one tile's own.
func Needs(j *Job, stage Stage, tile int) []blocks.Need {
	if own, ok := stage.(needy); ok && j.Store != nil {
		return own.Needs(j, tile)
	}
	return nil
}

// Reads lists the blocks that all tiles share.
func Reads(j *Job, stage Stage) []blocks.Need {
	if j.Store == nil {
		return nil
	}
	switch stage := stage.(type) {
	case reading:
		return stage.Reads(j)
	case needy:
		return nil
	}
	return j.View().Needs()
}

// OfValues is for a stage to embed whose tiles read all variables as they were prepared.
type OfValues struct{}

func (OfValues) Reads(j *Job) []blocks.Need { return j.Needs(j.Range(0, j.Size())) }

// TileFunc runs one tile. It is pure, is safe for concurrent use, and returns
// soon after its context ends.
type TileFunc = func(ctx context.Context, tile int) (output any, err error)

// StageOf is a stage whose tiles each give a T.
type StageOf[T any] interface {
	Stage
	// Valid reports whether an output, which may come from another machine, has
	// the lengths and indexes that the tile could have given.
	Valid(j *Job, tile int, output T) bool
}

// Possible is StageOf's Valid, for a stage and an output whose types are not known.
func Possible(j *Job, stage Stage, tile int, output any) bool {
	valid := reflect.ValueOf(stage).MethodByName("Valid")
	return reflect.TypeOf(output) == valid.Type().In(2) &&
		valid.Call([]reflect.Value{reflect.ValueOf(j), reflect.ValueOf(tile), reflect.ValueOf(output)})[0].Bool()
}

// Lists holds a list of variables for each variable, such as its blanket.
type Lists = [][]int32

// Tiling cuts some items, mostly the variables, into runs.
type Tiling struct{ Items, PerTile int32 }

// Cut returns at most 256 tiles, enough for a cluster, of 32 items or more, enough to be
// worth sending. A few items still make eight tiles, since a clinical table's are slow.
func Cut(items int32) Tiling { return Tiling{items, max(min(32, items/8+1), (items+255)/256)} }

// Tiles returns their number.
func (t Tiling) Tiles() int { return int((t.Items + t.PerTile - 1) / t.PerTile) }

// Of returns a tile's items.
func (t Tiling) Of(tile int) pairs.Range {
	return pairs.Range{From: int32(tile) * t.PerTile, To: min(int32(tile+1)*t.PerTile, t.Items)}
}

// Map returns the output of a tile that makes one value for each of its items.
func Map[T any](ctx context.Context, items pairs.Range, value func(item int32) T) (any, error) {
	values := make([]T, 0, items.Len())
	for item := items.From; item < items.To; item++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		values = append(values, value(item))
	}
	return values, nil
}

// ValidLists reports whether there is a list for each item, and each entry names a variable.
func ValidLists[L ~[]E, E any](j *Job, items pairs.Range, lists []L, variable func(E) int32) bool {
	return len(lists) == items.Len() && !slices.ContainsFunc(lists, func(list L) bool {
		return slices.ContainsFunc(list, func(entry E) bool { return !j.Has(variable(entry)) })
	})
}

// Itself is ValidLists' variable for Lists.
func Itself(v int32) int32 { return v }
