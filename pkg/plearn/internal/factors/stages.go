package factors

import (
	"context"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/mixed"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Wire holds a value of each type of stage and output here.
var Wire = []any{estimateStage{}, leadingStage{}, hubStage{}, loadingStage{}, adjust.Model{}, [][]float32{}, [][]pairs.Candidate{}, []float32{}}

// Estimate is Of for an unadjusted run. The estimate rests on some thousands of variables,
// however many there are, so one tile makes it from a sample of them.
func Estimate(r *engine.Run, count int) adjust.Model {
	if count == 0 {
		return adjust.Model{}
	}
	stage := estimateStage{Count: count, Categories: mostlyCategorical(r.Set)}
	nodes := nodesOf(r.Set, forComponents(r.Set))
	if count == engine.AutoFactors {
		nodes = sample(r.Set, stage.Categories, mixed.MostMembers, mixed.MostPooled)
	}
	if count == engine.AutoFactors && len(nodes) < len(r.Originals) {
		stage.Hubs = slices.DeleteFunc(hubs(r, stage.Categories), func(node int32) bool {
			_, sampled := slices.BinarySearch(nodes, node)
			return sampled
		})
		nodes = append(nodes, stage.Hubs...)
	}
	r.Meter.Step(engine.Factors, beforeEstimate, afterEstimate)
	return engine.Execute(among(r, nodes), stage)[0]
}

// among returns a run on only these nodes, which is the same one if it has no others but decoys.
func among(r *engine.Run, nodes []int32) *engine.Run {
	if len(nodes) == len(r.Originals) {
		return r
	}
	selection := r.Version.Selection
	selection.Nodes = nodes
	return r.On(selection, nil)
}

func nodesOf(set *vars.Set, variables []int32) []int32 {
	nodes := set.Nodes(variables)
	slices.Sort(nodes)
	return nodes
}

// sample returns the nodes of at most so many of each group's variables, and so many of those that show no factors.
func sample(set *vars.Set, categories bool, ofGroup, ofOthers int) []int32 {
	groups, others := make([][]int32, len(set.Groups)), []int32{}
	for _, v := range set.Originals {
		if showsFactors(set, v, categories) {
			groups[set.GroupOf[v]] = append(groups[set.GroupOf[v]], v)
		} else {
			others = append(others, v)
		}
	}
	chosen, _ := mixed.Spaced(others, ofOthers)
	for _, group := range groups {
		some, _ := mixed.Spaced(group, ofGroup)
		chosen = append(chosen, some...)
	}
	return nodesOf(set, chosen)
}

// hubs returns the nodes, among all, that are closest to each group's leading components.
func hubs(r *engine.Run, categories bool) []int32 {
	const members = 2048 // which show those well enough
	nodes := sample(r.Set, categories, members, 0)
	if len(nodes) == 0 {
		return nil
	}
	stage := hubStage{projection{engine.Concat(among(r, nodes), leadingStage{})}}
	lists := make([]pairs.Shortlist, len(stage.Vectors))
	for k := range lists {
		lists[k].Reset(mixed.HubsEach, 0)
	}
	for _, closest := range engine.Execute(r, stage) {
		for k, candidates := range closest {
			for _, c := range candidates {
				lists[k].Add(c)
			}
		}
	}
	var variables []int32
	for k := range lists {
		for _, c := range lists[k].Sorted() {
			variables = append(variables, c.Variable)
		}
	}
	return slices.DeleteFunc(slices.Compact(nodesOf(r.Set, variables)), r.IsDecoy)
}

func validVectors(vectors [][]float32, length int) bool {
	return !slices.ContainsFunc(vectors, func(vector []float32) bool { return len(vector) != length })
}

// estimateStage estimates the adjustment, in one tile.
type estimateStage struct {
	engine.OfValues
	Count      int
	Categories bool    // as mostlyCategorical says of all variables
	Hubs       []int32 // nodes that are there only for blankets to draw on
}

func (estimateStage) Name() string          { return engine.Factors }
func (estimateStage) Tiles(*engine.Job) int { return 1 }

func (s estimateStage) Valid(j *engine.Job, _ int, model adjust.Model) bool {
	return Possible(model, j.Samples, s.Count)
}

// Possible reports whether Of could have given a model, for so many samples and that count.
func Possible(model adjust.Model, samples, count int) bool {
	m := model.Mixed
	if m == nil {
		return len(model.Factors) <= max(count, 0) && validVectors(model.Factors, samples)
	}
	return model.Factors == nil && validVectors(m.Directions, kernel.Padded(samples)) && len(m.Shrinks) == len(m.Directions) &&
		len(m.Weights) == samples && m.Broad >= 0 && m.Broad <= len(m.Directions)
}

func (s estimateStage) Open(j *engine.Job) engine.TileFunc {
	return func(context.Context, int) (any, error) { return s.of(j.View()), nil }
}

// leadingStage gives the leading components of one group in each tile.
type leadingStage struct{ engine.OfValues }

func (leadingStage) Name() string            { return engine.Factors }
func (leadingStage) Tiles(j *engine.Job) int { return len(j.Groups) }

func (leadingStage) Valid(j *engine.Job, _ int, components [][]float32) bool {
	return len(components) <= mixed.Leading && validVectors(components, kernel.Padded(j.Samples))
}

func (leadingStage) Open(j *engine.Job) engine.TileFunc {
	const passes = 3
	return func(_ context.Context, group int) (any, error) {
		var columns [][]float32
		for v := range j.Size() {
			if int(j.GroupOf[v]) == group {
				columns = append(columns, j.View().Space.Own(v)...)
			}
		}
		return pairs.Components(columns, j.Samples, mixed.Leading, passes), nil
	}
}

// projection is for a stage to embed that multiplies every variable by some vectors, a part in each tile.
type projection struct{ Vectors [][]float32 }

func (projection) Name() string                                { return engine.Factors }
func (projection) Tiles(j *engine.Job) int                     { return j.View().Space.Parts() }
func (projection) Needs(j *engine.Job, tile int) []blocks.Need { return j.View().PartNeeds(tile) }

// each passes on a part's products, variable by variable. One of several columns gets the root of their squares.
func (s projection) each(j *engine.Job, use func(variables pairs.Range, products []float32) any) engine.TileFunc {
	view, packed, count := j.View(), kernel.MatrixOf(s.Vectors, j.Samples).Packed(), len(s.Vectors)
	return func(_ context.Context, tile int) (any, error) {
		part, variables := view.Parts.Glance(tile), view.Space.PartVariables(tile)
		var columns [][]float32
		for v := variables.From; v < variables.To; v++ {
			columns = append(columns, part.Own(v)...)
		}
		rows, products := packed.Of(columns, j.Samples).Vectors(), make([]float32, 0, variables.Len()*count)
		for v := variables.From; v < variables.To; v++ {
			products = append(products, rows[0][:count]...)
			own := products[len(products)-count:]
			for _, row := range rows[1:view.Space.Width(v)] {
				for k := range own {
					own[k] = float32(math.Hypot(float64(own[k]), float64(row[k])))
				}
			}
			rows = rows[view.Space.Width(v):]
		}
		return use(variables, products), nil
	}
}

// hubStage lists the variables of each part that are closest to each vector.
type hubStage struct{ projection }

func (s hubStage) Valid(j *engine.Job, _ int, closest [][]pairs.Candidate) bool {
	return engine.ValidLists(j, pairs.Range{To: int32(len(s.Vectors))}, closest, func(c pairs.Candidate) int32 { return c.Variable })
}

func (s hubStage) Open(j *engine.Job) engine.TileFunc {
	return s.each(j, func(variables pairs.Range, products []float32) any {
		closest := mixed.Closest(products, len(s.Vectors))
		for _, list := range closest {
			for i := range list {
				list[i].Variable += variables.From
			}
		}
		return closest
	})
}

// loadingStage gives all the products.
type loadingStage struct{ projection }

func (s loadingStage) Valid(j *engine.Job, tile int, products []float32) bool {
	return len(products) == len(s.Vectors)*j.View().Space.PartVariables(tile).Len()
}

func (s loadingStage) Open(j *engine.Job) engine.TileFunc {
	return s.each(j, func(_ pairs.Range, products []float32) any { return products })
}
