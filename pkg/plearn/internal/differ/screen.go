package differ

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"sort"
	"unsafe"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
)

const (
	// leastCarriers is the fewest that a discrete variable needs, in two cohorts, to be
	// screened. With fewer, no difference could stand out among all pairs.
	leastCarriers = 10
	// reach is the share of the needed z that an estimate must have.
	reach = 0.8
	// mostPartners bounds the survivors among a variable's pairs with those before it.
	mostPartners = 8
	// blockRows of products, and their sums, stay in the first-level cache.
	blockRows = 4 * kernel.RowGroup
)

// screenStage finds, among all pairs, those that may differ. A link of opposite signs in
// two cohorts is in no blanket, so only this can find it. In each cohort it correlates
// the variables' residuals on their parents, and takes Cochran's Q of those.
type screenStage struct {
	engine.OfValues
	Cohorts cohorts
	Parents engine.Lists
	// LogP is what a test needs, once its statistic is divided by the Inflation.
	LogP, Inflation float64
}

func (screenStage) Name() string            { return engine.Contrasts }
func (screenStage) Tiles(j *engine.Job) int { return screenTiling(j).Tiles() }

func screenTiling(j *engine.Job) engine.Tiling {
	return engine.Tiling{Items: j.Size(), PerTile: kernel.PanelWidth * min(max(j.Size()/4096, 1), 4)}
}

func (screenStage) Valid(j *engine.Job, _ int, found []pairs.Pair) bool {
	return !slices.ContainsFunc(found, func(p pairs.Pair) bool { return !j.Has(p.A) || !j.Has(p.B) || p.A >= p.B })
}

func (s screenStage) Open(j *engine.Job) engine.TileFunc {
	if j.Options.Exact {
		return func(_ context.Context, tile int) (any, error) { return everyPair(j, screenTiling(j).Of(tile)), nil }
	}
	views := s.Cohorts.views(j)
	sweep := &sweep{Job: j, bound: s.Inflation * criticalValue(tails.Normal(reach*tails.Z(s.LogP)), len(views)-1)}
	for v := range j.Size() {
		if screened(j, views, v) {
			sweep.owners = append(sweep.owners, slices.Repeat([]int32{v}, views[0].Space.Width(v))...)
		}
	}
	for _, view := range views {
		sweep.residuals = append(sweep.residuals, residualsOf(view, s.Parents, sweep.owners))
		sweep.weights, sweep.total = append(sweep.weights, view.Free()), sweep.total+view.Free()
	}
	return func(ctx context.Context, tile int) (any, error) { return sweep.run(ctx, screenTiling(j).Of(tile)) }
}

func everyPair(j *engine.Job, variables pairs.Range) (list []pairs.Pair) {
	for b := variables.From; b < variables.To; b++ {
		for a := range b {
			if j.Rules.Tested.Allows(a, b) && !j.IsDecoy(max(j.NodeOf[a], j.NodeOf[b])) {
				list = append(list, pairs.Of(a, b))
			}
		}
	}
	return list
}

func screened(j *engine.Job, views []*adjust.View, v int32) bool {
	informative := 0
	for _, view := range views {
		if variable := view.Traits[v]; !variable.Discrete || variable.Classes > 1 || variable.Minority >= leastCarriers {
			informative++
		}
	}
	return informative >= 2 && !j.IsDecoy(j.NodeOf[v])
}

// criticalValue returns the chi-squared statistic that has this log p-value.
func criticalValue(logP float64, df int) float64 {
	const step, most = 1e-3, 1e7
	return step * float64(sort.Search(most, func(i int) bool { return tails.ChiSquared(step*float64(i), df) <= logP }))
}

// residualsOf returns a row of unit length for each column of the owners, which lists a
// variable once for each of its columns.
func residualsOf(view *adjust.View, parents engine.Lists, owners []int32) *kernel.Matrix {
	variables, rows := make([]glm.Variable, view.Size()), make([][]float32, len(owners))
	for v := range view.Size() {
		variables[v].Columns = view.Space.Own(v)
	}
	parallel.Ranges(len(owners), func(from, to int) {
		model := glm.NewModel(view.Samples)
		var given []*glm.Variable
		var unit pairs.Residuals
		for row := from; row < to; row++ {
			v := owners[row]
			if row > 0 && owners[row-1] == v {
				continue
			}
			given = given[:0]
			for _, member := range parents[v][:min(len(parents[v]), view.Samples/4)] {
				given = append(given, &variables[member])
			}
			if len(given) == 0 {
				copy(rows[row:], variables[v].Columns)
			} else {
				copy(rows[row:], unit.Keep(model.Residualise(&variables[v], given...)))
			}
		}
	})
	return kernel.Coarse(rows, view.Samples)
}

// sweep is what the screen's tiles share.
type sweep struct {
	*engine.Job
	owners    []int32          // the variable of each row
	residuals []*kernel.Matrix // of each cohort
	weights   []float64        // one over the variance of a cohort's correlations
	total     float64
	bound     float64
}

// run screens the pairs of some variables with those before them.
func (s *sweep) run(ctx context.Context, variables pairs.Range) ([]pairs.Pair, error) {
	first, _ := slices.BinarySearch(s.owners, variables.From)
	end, _ := slices.BinarySearch(s.owners, variables.To)
	lists := make([]pairs.Shortlist, variables.Len())
	for i := range lists {
		lists[i].Reset(mostPartners, 0)
	}
	panels := make([][]kernel.Panel, (end-first+kernel.PanelWidth-1)/kernel.PanelWidth)
	for p := range panels {
		panels[p] = make([]kernel.Panel, len(s.residuals))
		for cohort, residuals := range s.residuals {
			from := first + p*kernel.PanelWidth
			panels[p][cohort].Pack(residuals, from, min(kernel.PanelWidth, end-from))
		}
	}
	b := s.newBlock()
	for top := 0; top < end && len(panels) > 0; top += blockRows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for p := range panels {
			for i, mask := range b.fill(s, panels[p], top, min(blockRows, end-top)) {
				for ; mask != 0; mask &= mask - 1 {
					c := bits.TrailingZeros64(mask)
					if v, partner := s.owners[first+p*kernel.PanelWidth+c], s.owners[top+i]; partner < v && s.Rules.Tested.Allows(v, partner) {
						lists[v-variables.From].Add(pairs.Candidate{Variable: partner, Score: -b.products[i][c]})
					}
				}
			}
		}
	}
	var found []pairs.Pair
	for i := range lists {
		for _, c := range lists[i].Sorted() {
			found = append(found, pairs.Of(variables.From+int32(i), c.Variable))
		}
	}
	return found, nil
}

// block is the working memory for some rows' products with one panel.
type block struct {
	products       []kernel.Row
	flat           []float32 // the same memory
	roots          [][]float64
	z, mean, minus []float64
	bounds         kernel.Row
	masks          []uint64
}

func (s *sweep) newBlock() *block {
	const size = blockRows * kernel.PanelWidth
	b := &block{products: make([]kernel.Row, blockRows), masks: make([]uint64, blockRows)}
	b.flat, b.z, b.mean, b.minus = unsafe.Slice(&b.products[0][0], size), make([]float64, size), make([]float64, size), make([]float64, size)
	for _, weight := range s.weights {
		b.roots = append(b.roots, slices.Repeat([]float64{math.Sqrt(weight)}, size))
	}
	for c := range b.bounds {
		b.bounds[c] = float32(s.bound * s.bound)
	}
	return b
}

// fill leaves minus Q = Σwr² - (Σwr)²/Σw in the products, and marks those beyond the bound.
func (b *block) fill(s *sweep, panels []kernel.Panel, top, rows int) (masks []uint64) {
	clear(b.mean)
	clear(b.minus)
	for cohort := range panels {
		panels[cohort].Multiply(b.products[:rows], s.residuals[cohort], top)
		kernel.Weigh(b.z, b.roots[cohort], b.flat)
		kernel.AddScaled(b.mean, b.mean, math.Sqrt(s.weights[cohort]/s.total), b.z)
		kernel.SubtractProducts(b.minus, b.minus, b.z, b.z)
	}
	kernel.Product(b.mean, b.mean, b.mean)
	kernel.AddScaled(b.minus, b.minus, 1, b.mean)
	kernel.Narrow(b.flat, b.minus)
	kernel.Exceeds(b.masks, b.products[:rows], &b.bounds)
	return b.masks[:rows]
}
