package pairs

import (
	"context"
	"math/bits"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/pages"
)

// rowBlock is the number of rows multiplied at a time: their products stay in
// the first-level cache until they are read.
const rowBlock = 16 * kernel.RowGroup

// Margins bound how far an exact test's root may exceed its Estimate's.
type Margins struct {
	// Pair gives the margin of one ordered pair.
	Pair func(variable, partner int32) float64
	// Most gives at least the margin of any of the variable's pairs.
	Most func(variable int32) float64
}

// NoMargins takes estimates as they are.
var NoMargins = Margins{func(_, _ int32) float64 { return 0 }, func(int32) float64 { return 0 }}

// Strongest screens the marginal tests of a tile's variables against all
// others. It returns for each the size partners whose scores could be highest,
// with those upper bounds, leaving out any that cannot reach the floor.
func (s *Space) Strongest(ctx context.Context, tile, size int, floor float64, margins Margins) ([]Shortlist, error) {
	variables := s.TileVariables(tile)
	lists := make([]Shortlist, variables.Len())
	sweeps := make([]marginalSweep, len(s.panelsOf(tile)))
	for i, panel := range s.panelsOf(tile) {
		sweep := &sweeps[i]
		sweep.Space, sweep.margins, sweep.variables = s, margins, panel
		sweep.lists = lists[panel.From-variables.From : panel.To-variables.From]
		sweep.begin(size, floor)
	}
	gram, masks := make([]kernel.Row, rowBlock), make([]uint64, rowBlock)
	for partners := (Range{}); partners.To < s.Variables(); {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		partners = s.nextBlock(partners.To)
		rows := s.columns(partners)
		coarse, first := s.coarseOf(partners.From)
		pages.Check()
		for i := range sweeps {
			if !slices.ContainsFunc(s.mask.class[partners.From:partners.To], sweeps[i].open) {
				continue
			}
			sweeps[i].panel.Multiply(gram[:rows.Len()], coarse, first)
			kernel.Exceeds(masks, gram[:rows.Len()], &sweeps[i].bounds)
			sweeps[i].collect(partners, gram, masks)
		}
	}
	return lists, nil
}

// nextBlock returns the variables from one on whose columns fit in a rowBlock, within one part.
func (s *Space) nextBlock(from int32) Range {
	to := min(from+rowBlock, s.PartVariables(s.PartOf(from)).To)
	for s.first[to]-s.first[from] > rowBlock {
		to--
	}
	return Range{from, to}
}

// marginalSweep is the state of one panel as the rows stream past it.
type marginalSweep struct {
	*Space
	margins   Margins
	variables Range
	lists     []Shortlist
	panel     kernel.Panel
	owner     [kernel.PanelWidth]int32 // the variable of each column
	bounds    kernel.Row
	shut      []bool
}

func (m *marginalSweep) open(class int32) bool { return !m.shut[class] }

func (m *marginalSweep) begin(size int, floor float64) {
	m.pack(&m.panel, m.variables)
	m.shut = m.mask.shut(m.variables)
	for c := range m.bounds {
		m.bounds[c] = 2 // no product reaches this in an unused column
	}
	for v := m.variables.From; v < m.variables.To; v++ {
		m.lists[v-m.variables.From].Reset(size, float32(floor))
		m.raise(v)
	}
}

func (m *marginalSweep) place(v int32) Range {
	start := m.first[m.variables.From]
	return Range{m.first[v] - start, m.first[v+1] - start}
}

// raise sets the bounds of v's columns from its list's floor. If a sum of
// squares reaches a bound, one of its terms reaches its share.
func (m *marginalSweep) raise(v int32) {
	bound := m.bound(float64(m.lists[v-m.variables.From].Floor()), m.margins.Most(v), 0)
	place := m.place(v)
	for c := place.From; c < place.To; c++ {
		m.bounds[c], m.owner[c] = bound/float32(place.Len()), v
	}
}

func (m *marginalSweep) collect(partners Range, gram []kernel.Row, masks []uint64) {
	everyColumn := uint64(1)<<m.columns(m.variables).Len() - 1
	start := m.first[partners.From]
	for partner := partners.From; partner < partners.To; partner++ {
		rows := gram[m.first[partner]-start : m.first[partner+1]-start]
		mask := masks[m.first[partner]-start]
		if len(rows) > 1 {
			mask = everyColumn
		}
		for mask != 0 {
			v := m.owner[bits.TrailingZeros64(mask)]
			place := m.place(v)
			mask &^= 1<<place.To - 1
			var share float32
			for i := range rows {
				for _, r := range rows[i][place.From:place.To] {
					share += r * r
				}
			}
			if share <= m.bounds[place.From]*float32(place.Len()) || !m.mask.Allows(v, partner) {
				continue
			}
			score := m.estimate(share, 0, v, partner, place.Len()).Score(m.margins.Pair(v, partner))
			if m.lists[v-m.variables.From].Add(Candidate{partner, float32(score)}) {
				m.raise(v)
			}
		}
	}
}
