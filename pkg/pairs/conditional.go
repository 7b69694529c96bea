package pairs

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/pages"
)

// Screen estimates each variable's test of every other, given its own blanket.
//
// For a panel of predictors it forms their products with every blanket member
// once. A variable's partial correlations with the whole panel then follow from
// its few rows of that Gram matrix, so the pass costs little more than X'X.
type Screen struct {
	*NullModels
	// These hold, for each part, the coarse rows of its members and those of its batches.
	memberRows, responseRows *blocks.Table[kernel.Matrix]
}

// NewScreen prepares to find the tests whose scores could reach their floors.
func NewScreen(models *NullModels) *Screen {
	space := models.space
	members := blocks.NewTable(space.Parts(), nil, func(part int) *kernel.Matrix {
		var columns [][]float32
		for variables, v := space.PartVariables(part), space.PartVariables(part).From; v < variables.To; v++ {
			if models.memberRow[v] >= 0 {
				columns = append(columns, space.Own(v)...)
			}
		}
		return kernel.Coarse(columns, space.samples)
	})
	responses := blocks.NewTable(space.Parts(), nil, func(part int) *kernel.Matrix {
		var columns [][]float32
		nodes := models.Table.At(part).nodes
		for i := range nodes {
			if nodes[i].ownRows {
				columns = models.appendResponse(columns, &nodes[i])
			}
		}
		return kernel.Coarse(columns, space.samples)
	})
	return &Screen{models, members, responses}
}

// Sweep reports each test that could reach the floor, of any response with a
// predictor among the tile's variables. gram is working memory, which the
// caller may pass again.
func (s *Screen) Sweep(ctx context.Context, tile int, gram *[]kernel.Row, hit func(response, predictor int32, e Estimate)) error {
	// Rows that lie in files are worth reading for several panels at once.
	rows, panels := len(s.members)+rowBlock+kernel.RowGroup, s.space.panelsOf(tile)
	atOnce := min(max(int(pages.Working())/(4*kernel.PanelWidth*(rows+s.space.samples)), 1), len(panels))
	if len(*gram) < atOnce*rows {
		*gram = make([]kernel.Row, atOnce*rows)
	}
	sweeps := make([]screenSweep, atOnce)
	for some := range slices.Chunk(panels, atOnce) {
		for i, predictors := range some {
			sweep := &sweeps[i]
			sweep.Screen, sweep.predictors, sweep.gram, sweep.hit = s, predictors, (*gram)[i*rows:][:rows], hit
			sweep.plain, sweep.shut = s.space.pack(&sweep.panel, predictors), s.space.mask.shut(predictors)
		}
		if err := s.pass(ctx, sweeps[:len(some)]); err != nil {
			return err
		}
	}
	return nil
}

// pass streams the members' rows past some panels, and then the responses'.
func (s *Screen) pass(ctx context.Context, sweeps []screenSweep) error {
	done := 0
	for part := 0; part < s.space.Parts() && ctx.Err() == nil; part++ {
		rows := s.memberRows.At(part)
		for from := 0; from < rows.Rows; from += rowBlock {
			for i := range sweeps {
				sweeps[i].panel.Multiply(sweeps[i].gram[done+from:done+min(from+rowBlock, rows.Rows)], rows, from)
			}
		}
		done += rows.Rows
		pages.Check()
	}
	for part := 0; part < s.space.Parts() && ctx.Err() == nil; part++ {
		models, rows := s.Table.At(part), s.responseRows.At(part)
		for _, b := range models.batches {
			for i := range sweeps {
				sweeps[i].batch(models.nodes[b.nodes.From:b.nodes.To], rows, b.rows)
			}
		}
		pages.Check()
	}
	return ctx.Err()
}

// screenSweep is the state of one panel as the rows stream past it.
type screenSweep struct {
	*Screen
	predictors   Range
	panel        kernel.Panel
	plain        bool // each predictor has one column
	shut         []bool
	gram         []kernel.Row
	shares, more kernel.Row
	hit          func(response, predictor int32, e Estimate)
}

func (s *screenSweep) open(nodes []screenNode) bool {
	for i := range nodes {
		if !s.shut[s.space.mask.class[nodes[i].variable]] {
			return true
		}
	}
	return false
}

func (s *screenSweep) batch(nodes []screenNode, responses *kernel.Matrix, rows Range) {
	if !s.open(nodes) {
		return
	}
	s.panel.Multiply(s.gram[len(s.members):][:rows.Len()], responses, int(rows.From))
	used := uint64(1)<<s.predictors.Len() - 1
	for i := range nodes {
		node := &nodes[i]
		if len(node.regressions) == 0 {
			continue
		}
		mask := node.regressions[0].Apply(&s.shares, s.gram)
		if !s.plain || len(node.regressions) > 1 {
			for r := 1; r < len(node.regressions); r++ {
				node.regressions[r].Apply(&s.more, s.gram)
				for c := range s.shares {
					s.shares[c] += s.more[c]
				}
			}
			mask = s.space.sumByVariable(&s.shares, s.predictors, node.bound)
		}
		for mask &= used; mask != 0; mask &= mask - 1 {
			c := bits.TrailingZeros64(mask)
			if predictor := s.predictors.From + int32(c); s.space.mask.Allows(node.variable, predictor) {
				root := float32(math.Sqrt(float64(s.shares[c]))) + node.noise
				s.hit(node.variable, predictor, s.estimate(node, root*root, predictor))
			}
		}
	}
}

// sumByVariable turns a value for each column of a panel into one for each
// variable, and marks those above the bound.
func (s *Space) sumByVariable(shares *kernel.Row, variables Range, bound float32) (mask uint64) {
	start := s.first[variables.From]
	for i := range int32(variables.Len()) {
		var sum float32
		for _, share := range shares[s.first[variables.From+i]-start : s.first[variables.From+i+1]-start] {
			sum += share
		}
		if shares[i] = sum; sum > bound {
			mask |= 1 << i
		}
	}
	return mask
}
