package scan

import (
	"context"
	"slices"

	"github.com/plearn/plearn/pkg/plearn/internal/engine"
)

// Wire holds a value of each type of stage and output here.
var Wire = []any{stage{}, []Row{}}

// Target returns a row for each other input in use, strongest first.
func Target(r *engine.Run, node int32) []Row { return engine.Concat(r, stage{Node: node}) }

// stage scans one target in one tile, which uses all of its machine's processors.
type stage struct {
	engine.OfValues
	Node int32
}

func (stage) Name() string          { return engine.Scan }
func (stage) Tiles(*engine.Job) int { return 1 }

func (stage) Valid(j *engine.Job, _ int, rows []Row) bool {
	return !slices.ContainsFunc(rows, func(row Row) bool { return row.Variable < 0 || j.IsDecoy(row.Variable) })
}

func (s stage) Open(j *engine.Job) engine.TileFunc {
	set := j.Set
	if len(j.Originals) < int(j.Size()) {
		set = j.Only(j.Nodes(j.Originals))
		set.Outcomes = j.Outcomes
	}
	return func(ctx context.Context, _ int) (any, error) { return target(ctx, set, s.Node, j.Options.Factors) }
}
