package pairs

import (
	"context"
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
	members := blocks.NewStreamed(space.Parts(), func(part int) *kernel.Matrix {
		var columns, made [][]float32
		for variables, v := space.PartVariables(part), space.PartVariables(part).From; v < variables.To; v++ {
			if models.memberRow[v] >= 0 {
				columns, made = append(columns, space.Own(v)...), space.appendCoarse(made, v)
			}
		}
		return kernel.CoarseWith(columns, made, space.samples)
	})
	responses := blocks.NewStreamed(space.Parts(), func(part int) *kernel.Matrix {
		var columns, made [][]float32
		nodes := models.Table.At(part).nodes
		for i := range nodes {
			if !nodes[i].ownRows {
				continue
			}
			if columns = models.appendResponse(columns, &nodes[i]); nodes[i].residuals == nil {
				made = space.appendCoarse(made, nodes[i].variable)
			}
			made = append(made, make([][]float32, len(nodes[i].residuals))...)
		}
		return kernel.CoarseWith(columns, made, space.samples)
	})
	return &Screen{models, members, responses}
}

// Hit receives a test that a sweep reports.
type Hit = func(response, predictor int32, e Estimate)

// Sweep reports each test that could reach the floor, of any response with a
// predictor among the tile's variables. Its estimates come from coarse products, and
// err upward. gram is working memory, which the caller may pass again.
func (s *Screen) Sweep(ctx context.Context, tile int, gram *[]kernel.Row, hit Hit) error {
	// Rows that lie in files are worth reading for several panels at once.
	rows, panels := len(s.members)+2*rowBlock+kernel.RowGroup, s.space.panelsOf(tile)
	atOnce := min(max(int(pages.Working())/(4*kernel.PanelWidth*(rows+s.space.samples)), 1), len(panels))
	if len(*gram) < atOnce*rows {
		*gram = make([]kernel.Row, atOnce*rows)
	}
	sweeps := make([]screenSweep, atOnce)
	for some := range slices.Chunk(panels, atOnce) {
		for i, predictors := range some {
			sweeps[i].begin(s, predictors, (*gram)[i*rows:][:rows], hit)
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
				sweeps[i].Multiply(sweeps[i].gram[done+from:done+min(from+rowBlock, rows.Rows)], rows, from)
			}
		}
		done += rows.Rows
		pages.Check()
	}
	for part := 0; part < s.space.Parts() && ctx.Err() == nil; part++ {
		models, rows := s.Table.At(part), s.responseRows.At(part)
		for _, b := range models.batches {
			for i := range sweeps {
				sweeps[i].batch(models, rows, b)
			}
		}
		pages.Check()
	}
	return ctx.Err()
}

// screenSweep is the state of one panel as the rows stream past it.
type screenSweep struct {
	panel
	*Screen
	gram   []kernel.Row
	shares []kernel.Row // of a batch, each in the unit of its node
	masks  [rowBlock]uint64
	bounds kernel.Row // if a predictor's shares add up to a unit, the square of one passes this
	hit    Hit

	estimator Estimator
}

func (s *screenSweep) begin(screen *Screen, predictors Range, memory []kernel.Row, hit Hit) {
	s.pack(screen.space, predictors)
	s.Screen, s.shares, s.gram, s.hit = screen, memory[:rowBlock], memory[rowBlock:], hit
	s.estimator.NullModels = screen.NullModels
	for c, place := range s.places {
		s.bounds[c] = 1 / float32(place.Len()*place.Len())
	}
}

func (s *screenSweep) open(nodes []screenNode) bool {
	for i := range nodes {
		if !s.shut[s.space.mask.class[nodes[i].variable]] {
			return true
		}
	}
	return false
}

func (s *screenSweep) batch(part *NullPart, responses *kernel.Matrix, b batch) {
	nodes, shares := part.nodes[b.nodes.From:b.nodes.To], s.shares[:b.regressions.Len()]
	if !s.open(nodes) {
		return
	}
	s.Multiply(s.gram[len(s.members):][:b.rows.Len()], responses, int(b.rows.From))
	part.regressions.Apply(shares, s.gram, b.regressions.From)
	owners := part.firstOf[b.regressions.From:b.regressions.To]
	for i := len(owners) - 1; b.wide && i > 0; i-- {
		if owners[i] < 0 {
			shares[i-1].Add(&shares[i])
		}
	}
	kernel.Exceeds(s.masks[:], shares, &s.bounds)
	for i, mask := range s.masks[:len(shares)] {
		if mask != 0 && owners[i] >= 0 {
			s.report(&part.nodes[owners[i]], &shares[i], mask)
		}
	}
}

func (s *screenSweep) report(node *screenNode, shares *kernel.Row, mask uint64) {
	for predictor, place := range s.marked(mask) {
		var share float32
		for _, more := range shares[place.From:place.To] {
			share += more * node.unit
		}
		if share > node.bounds[min(place.Len(), len(node.bounds))-1] && s.space.mask.Allows(node.variable, predictor) {
			if node.lost == 0 && !s.node(predictor).hasGaps {
				s.hit(node.variable, predictor, s.estimate(node, share, predictor))
			} else {
				s.hit(node.variable, predictor, s.withGaps(node, predictor, place, shares))
			}
		}
	}
}

// withGaps is an Estimator's estimate, from the products that the sweep has already.
func (s *screenSweep) withGaps(node *screenNode, predictor int32, place Range, shares *kernel.Row) Estimate {
	regression, e := s.regression(node, 0), &s.estimator
	e.columns = s.appendResponse(e.columns[:0], node)
	hasGaps := s.node(predictor).hasGaps
	var share, explained float32
	for c := place.From; c < place.To; c++ {
		e.dots = e.dots[:0]
		for _, row := range regression.Rows() {
			e.dots = append(e.dots, s.gram[row][c])
		}
		_, left := regression.One(e.dots)
		variance := e.sharedVariance(node, e.columns, s.space.Column(predictor, int(c-place.From)), hasGaps)
		share, explained = share+shares[c]*node.unit/variance, max(explained, 1-left)
	}
	estimate := s.estimate(node, share, predictor)
	estimate.Explained = explained
	return estimate
}
