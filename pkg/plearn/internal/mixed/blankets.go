package mixed

import (
	"context"
	"math"
	"runtime"
	"slices"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/pairs"
)

// partners is how many of a probe's strongest a blanket is chosen from.
const partners = 32

// blankets fits the probes on blankets from forward selection, as in the prune stage
// but linear, in data whitened by a model.
type blankets struct {
	*probes
	// space holds the pool, and lengths what each column's was before it was scaled to 1.
	space   *pairs.Space
	lengths []float32
}

func (p *probes) blankets(m *Model) blankets {
	b, whitener := blankets{probes: p, lengths: make([]float32, len(p.pool))}, m.whitener(p.Samples)
	var parts *blocks.Table[pairs.Part]
	everyPair, _ := pairs.NewMask(int32(len(p.pool)))
	b.space = pairs.SpaceOf(p.Samples, p.Covariates, slices.Repeat([]int{1}, len(p.pool)), everyPair, func(part int) *pairs.Part { return parts.At(part) })
	parts = blocks.NewTable(b.space.Parts(), nil, func(index int) *pairs.Part {
		part, variables := b.space.NewPart(index), b.space.PartVariables(index)
		parallel.Ranges(variables.Len(), func(from, to int) {
			wide, first := make([]float64, kernel.Padded(p.Samples)), int(variables.From)+from
			for i, column := range whitener.each(p.pool[first:][:to-from]) {
				kernel.Widen(wide, column.Values)
				b.lengths[first+i] = float32(math.Sqrt(kernel.Dot(wide, wide)))
				part.Set(int32(first+i), [][]float64{wide})
			}
		})
		return part
	})
	return b
}

// columns returns the first so many of the pool, of unit length.
func (b blankets) columns(count int) (columns []Column) {
	for v := range int32(count) {
		columns = append(columns, Column{Values: b.space.Column(v, 0)})
	}
	return columns
}

// needed is the deviance that a blanket's member must gain.
func (b blankets) needed() float64 { return 2 * math.Log(float64(len(b.pool))) }

// eachTile passes runs of probes, from the first, with each one's strongest partners.
func (b blankets) eachTile(use func(f *fitter, first int32, candidates [][]int32)) {
	tiles := 0
	for tiles < b.space.PanelTiles() && int(b.space.TileVariables(tiles).From) < len(b.groups) {
		tiles++
	}
	threads := make(chan struct{}, runtime.GOMAXPROCS(0)) // since each tile has memory of its own
	parallel.Go(tiles, func(tile int) {
		threads <- struct{}{}
		defer func() { <-threads }()
		first := b.space.TileVariables(tile).From
		lists, _ := b.space.Strongest(context.Background(), tile, partners, 1, pairs.NoMargins) // which only its context can fail
		candidates := make([][]int32, min(len(lists), len(b.groups)-int(first)))
		for i := range candidates {
			for _, partner := range lists[i] {
				candidates[i] = append(candidates[i], partner.Variable)
			}
		}
		use(&fitter{blankets: b, regression: glm.NewModel(b.Samples)}, first, candidates)
	})
}

// fitter fits one probe after another. It is not safe for concurrent use.
type fitter struct {
	blankets
	selection  pairs.Pool
	unit       pairs.Residuals
	regression *glm.Model
}

// fit returns a blanket of at most so many candidates, and the residual on it, of unit length.
func (f *fitter) fit(v int32, candidates []int32, most int) (blanket []int32, residual []float32) {
	// Gaps hold the mean. A residual on the complete samples alone would have lost its direction.
	variable := func(v int32) *glm.Variable { return &glm.Variable{Columns: f.space.Own(v)} }
	var given []*glm.Variable
	blanket = f.selection.Forward(f.space, v, candidates, f.needed(), min(most, f.Samples/10))
	for _, member := range blanket {
		given = append(given, variable(member))
	}
	wide := f.regression.Residualise(variable(v), given...)
	f.sizes[v] = float32(math.Sqrt(kernel.Dot(wide[0], wide[0]))) * f.lengths[v]
	return blanket, f.unit.Keep(wide)[0]
}

// mostGiven is as large as pruned blankets get.
const mostGiven = 12

// residuals returns each probe's, of unit length in the data that the model has whitened.
func (p *probes) residuals(m *Model) []Column {
	residuals := make([]Column, len(p.groups))
	p.blankets(m).eachTile(func(f *fitter, first int32, candidates [][]int32) {
		for i, own := range candidates {
			v := first + int32(i)
			_, residuals[v].Values = f.fit(v, own, mostGiven)
		}
	})
	return residuals
}

// fit is the size of a probe's blanket, and what each component gains given it.
type fit struct {
	members   int
	deviances []float64
}

// withSpouses fits each probe twice. A spouse is no strong partner, so the second
// selection also has the strongest partners of the first residual.
func (b blankets) withSpouses() []fit {
	fits := make([]fit, len(b.groups))
	pool := valuesOf(b.columns(len(b.pool)))
	b.eachTile(func(f *fitter, first int32, candidates [][]int32) {
		residuals := make([][]float32, len(candidates))
		for i, own := range candidates {
			_, residuals[i] = f.fit(first+int32(i), own, 2*mostGiven)
		}
		var spouses pairs.Shortlist
		for i, products := range kernel.MatrixOf(residuals, b.Samples).Packed().Of(pool, b.Samples).Transposed(len(residuals)).Vectors() {
			v := first + int32(i)
			spouses.Reset(partners/2, 0)
			for w, product := range products[:len(b.pool)] {
				if product *= b.lengths[w]; int32(w) != v {
					spouses.Add(pairs.Candidate{Variable: int32(w), Score: product * product})
				}
			}
			blanket, residual := f.fit(v, variablesOf(candidates[i], &spouses), 2*mostGiven)
			fits[v] = fit{len(blanket), make([]float64, b.count)}
			f.selection.Reset(f.space, v, blanket)
			f.selection.Deviances(fits[v].deviances, b.components[min(int(v)/b.firstFold, 1)], residual)
		}
	})
	return fits
}

// variablesOf appends those of the list that dst lacks.
func variablesOf(dst []int32, list *pairs.Shortlist) []int32 {
	for _, c := range list.Sorted() {
		if !slices.Contains(dst, c.Variable) {
			dst = append(dst, c.Variable)
		}
	}
	return dst
}
