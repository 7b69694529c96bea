package screen

import (
	"context"
	"slices"
	"sync"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
)

// Wire holds a value of each type of stage and output here.
var Wire = []any{Stage{}, nullStage{}, []Survivor{}}

// Rule makes a method's Filter. It travels to the workers.
type Rule interface {
	Filter(*engine.Job, Pass) Filter
}

// Pass is one search for the pairs whose conditional tests could reach the floor.
type Pass struct {
	Blankets engine.Lists
	Floors
}

// Run fits every variable's null model, and returns the pairs that survive the rule.
func (p Pass) Run(r *engine.Run, rule Rule) []Survivor {
	defer engine.Forget[fitted](r.Job)
	stage := Stage{Pass: p, Rule: rule}
	if parts := r.View().Space.Parts(); parts > 1 { // or else the first tile fits them
		stage.Nulls = engine.Concat(r, nullStage{engine.Filling{Blocks: int32(parts)}, stage})
	}
	return Unique(engine.Concat(r, stage), r.Size())
}

// Stage sweeps all pairs.
type Stage struct {
	Pass
	Rule  Rule
	Nulls []blocks.Ref
}

func (Stage) Name() string            { return engine.Screen }
func (Stage) Tiles(j *engine.Job) int { return j.View().Space.PanelTiles() }

func (Stage) Valid(j *engine.Job, _ int, found []Survivor) bool {
	return !slices.ContainsFunc(found, func(s Survivor) bool { return !j.Has(s.Response) || !j.Has(s.Predictor) || s.Response == s.Predictor })
}

func (s Stage) Reads(j *engine.Job) []blocks.Need {
	return append(j.View().Needs(), s.fitted(j).Table.Needs(0, len(s.Nulls))...)
}

// fitted is a filter, and the null models that it describes.
type fitted struct {
	Filter
	*pairs.NullModels
}

// fitted keeps them from one stage to the next.
func (s Stage) fitted(j *engine.Job) fitted {
	f := engine.Kept(j, []any{j.Version, s.Pass, s.Rule}, func() fitted {
		filter := s.Rule.Filter(j, s.Pass)
		return fitted{filter, pairs.NewNullModels(j.View().Space, s.Blankets, j.Store, func(variables pairs.Range) []pairs.NullModel {
			models := make([]pairs.NullModel, variables.Len())
			parallel.Ranges(len(models), func(from, to int) {
				t := j.NewTester()
				for i := from; i < to; i++ {
					v := variables.From + int32(i)
					models[i] = filter.Describe(t, v)
					models[i].Floor, models[i].WideMargin = s.lowest(j.Set, v), wideMargin
				}
			})
			return models
		})}
	})
	f.Table.Adopt(s.Nulls)
	return f
}

func (s Stage) Open(j *engine.Job) engine.TileFunc {
	filter := s.fitted(j)
	space, screen := j.View().Space, pairs.NewScreen(filter.NullModels)
	grams := sync.Pool{New: func() any { return new([]kernel.Row) }}
	return func(ctx context.Context, tile int) (any, error) {
		gram := grams.Get().(*[]kernel.Row)
		defer grams.Put(gram)
		var found []Survivor
		variables := space.TileVariables(tile)
		estimator := &pairs.Estimator{NullModels: screen.NullModels, Often: variables}
		for v := variables.From; v < variables.To; v++ {
			for _, member := range s.Blankets[v] {
				if kept, ok := filter.KeepMember(estimator, v, member); ok && j.Rules.Tested.Allows(v, member) {
					found = append(found, kept)
				}
			}
		}
		judge := func(response, predictor int32, e pairs.Estimate) {
			if slices.Contains(s.Blankets[response], predictor) {
				return
			}
			// Most pairs fail even by the sweep's estimate, which spares reading their columns.
			if _, ok := filter.Keep(estimator, response, predictor, e); ok {
				if kept, ok := filter.Keep(estimator, response, predictor, estimator.Estimate(response, predictor)); ok {
					found = append(found, kept)
				}
			}
		}
		hit, flush := judge, func() {}
		if j.Samples >= longColumns {
			hit, flush = byPredictor(variables, judge)
		}
		err := screen.Sweep(ctx, tile, gram, hit)
		flush()
		return found, err
	}
}

// longColumns is the number of samples from which a tile's columns overflow the processor's cache.
const longColumns = 1000

// byPredictor passes hits on in runs of one predictor, whose blanket's columns then stay in that cache.
func byPredictor(predictors pairs.Range, judge pairs.Hit) (hit pairs.Hit, flush func()) {
	const run = 64
	type pending struct {
		response int32
		estimate pairs.Estimate
	}
	lists := make([][]pending, predictors.Len())
	pass := func(predictor int32) {
		list := &lists[predictor-predictors.From]
		for _, p := range *list {
			judge(p.response, predictor, p.estimate)
		}
		*list = (*list)[:0]
	}
	hit = func(response, predictor int32, e pairs.Estimate) {
		list := &lists[predictor-predictors.From]
		if *list = append(*list, pending{response, e}); len(*list) == run {
			pass(predictor)
		}
	}
	return hit, func() {
		for predictor := predictors.From; predictor < predictors.To; predictor++ {
			pass(predictor)
		}
	}
}

// nullStage fits the null models of a screen, a part at a time.
type nullStage struct {
	engine.Filling
	Screen Stage
}

func (nullStage) Name() string                      { return engine.Nulls }
func (nullStage) Reads(j *engine.Job) []blocks.Need { return j.View().Needs() }
func (s nullStage) Open(j *engine.Job) engine.TileFunc {
	return engine.Fill(s.Filling, s.Screen.fitted(j).Table)
}

// Needs lists the responses' own values.
func (s nullStage) Needs(j *engine.Job, tile int) []blocks.Need {
	return s.Each(tile, j.View().PartNeeds)
}
