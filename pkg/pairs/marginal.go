package pairs

import (
	"context"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/pages"
)

// Margins bound how far an exact test's root may exceed its Estimate's.
type Margins struct {
	// Pair gives the margin of one ordered pair.
	Pair func(variable, partner int32) float64
	// Most gives at least the margin of any of the variable's pairs.
	Most func(variable int32) float64
}

// NoMargins takes estimates as they are.
var NoMargins = Margins{func(_, _ int32) float64 { return 0 }, func(int32) float64 { return 0 }}

// Partner is a Candidate with its Correlation.
type Partner struct {
	Candidate
	R float32
}

// Strongest screens the marginal tests of a tile's variables against all others. It
// returns for each the size partners whose scores could be highest, strongest first and
// with those upper bounds, leaving out any that cannot reach the floor.
//
// Coarse products only rule partners out. The scores are those of Marginal.
func (s *Space) Strongest(ctx context.Context, tile, size int, floor float64, margins Margins) ([][]Partner, error) {
	sweeps := make([]marginalSweep, len(s.panelsOf(tile)))
	for i, variables := range s.panelsOf(tile) {
		sweeps[i].begin(s, variables, size, floor, margins)
	}
	gram, masks := make([]kernel.Row, rowBlock), make([]uint64, rowBlock)
	for partners := (Range{}); partners.To < s.Variables(); {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		partners = s.nextBlock(partners.To)
		rows := s.columns(partners).Len()
		coarse, first := s.coarseOf(partners.From)
		pages.Check()
		for i := range sweeps {
			if sweep := &sweeps[i]; rows > 0 && slices.ContainsFunc(s.mask.class[partners.From:partners.To], sweep.open) {
				sweep.expect(s.Width(partners.From))
				sweep.Multiply(gram[:rows], coarse, first)
				kernel.Exceeds(masks, gram[:rows], &sweep.bounds)
				sweep.collect(partners.From, gram, masks[:rows])
			}
		}
	}
	lists := make([][]Partner, 0, s.TileVariables(tile).Len())
	for i := range sweeps {
		for v := sweeps[i].variables.From; v < sweeps[i].variables.To; v++ {
			lists = append(lists, sweeps[i].finish(v, size))
		}
		pages.Check()
	}
	return lists, nil
}

// nextBlock returns the variables from one on that have its width and its part, and fit in a rowBlock.
func (s *Space) nextBlock(from int32) Range {
	width, to := s.Width(from), from+1
	for end := min(from+int32(rowBlock/max(width, 1)), s.PartVariables(s.PartOf(from)).To); to < end && s.Width(to) == width; {
		to++
	}
	return Range{from, to}
}

// marginalSweep is the state of one panel as the rows stream past it.
type marginalSweep struct {
	panel
	space   *Space
	margins Margins
	floor   float64
	races   []race     // of each variable
	width   int        // of the partners at hand
	noise   float32    // what a coarse product may be off by
	bounds  kernel.Row // one of a pair's squared products must pass this
}

// race finds one variable's strongest partners from a low and a high bound on each one's rank.
type race struct {
	lows  Shortlist
	highs []Candidate // of every partner that reached the floor of the lows
}

func (r *race) dropBeaten() {
	r.highs = slices.DeleteFunc(r.highs, func(c Candidate) bool { return c.Score < r.lows.Floor() })
}

func (m *marginalSweep) begin(s *Space, variables Range, size int, floor float64, margins Margins) {
	m.pack(s, variables)
	m.space, m.margins, m.floor, m.noise = s, margins, floor, float32(kernel.CoarseError(s.samples))
	m.races = make([]race, variables.Len())
	least := s.bound(floor, 0, 0, 1, 1)
	for i := range m.races {
		m.races[i].lows.Reset(size, least)
		m.races[i].highs = make([]Candidate, 0, 3*size)
	}
}

func (m *marginalSweep) open(class int32) bool { return !m.shut[class] }

func (m *marginalSweep) race(v int32) *race { return &m.races[v-m.variables.From] }

// expect sets the bounds for partners of this width.
func (m *marginalSweep) expect(width int) {
	if width != m.width {
		m.width = width
		for v := m.variables.From; v < m.variables.To; v++ {
			m.raise(v)
		}
	}
}

// raise sets the bounds of v's columns from its floor. If a sum of squares reaches a
// bound, one of its terms reaches its share.
func (m *marginalSweep) raise(v int32) {
	place := m.space.place(m.variables, v)
	share := min(m.race(v).lows.Floor(), 1-1e-6) // nearer to 1, a rank is too rough to give a score
	if margin := m.margins.Most(v); share > 0 && (margin != 0 || place.Len()*m.width != 1) {
		share = m.space.bound(m.space.linear(share, 0, 1, 1).Score(0), margin, 0, place.Len(), m.width)
	}
	root := sqrt32(max(share, 0)/float32(place.Len()*m.width)) - m.noise
	for c := place.From; c < place.To; c++ {
		m.bounds[c] = root * max(root, -root)
	}
}

func sqrt32(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// collect takes the products and masks of the partners from one on.
func (m *marginalSweep) collect(first int32, gram []kernel.Row, masks []uint64) {
	for row := 0; row < len(masks); row++ {
		if masks[row] == 0 {
			continue
		}
		partner := row / m.width
		var mask uint64
		for _, more := range masks[partner*m.width:][:m.width] {
			mask |= more
		}
		rows := gram[partner*m.width:][:m.width]
		for v, place := range m.marked(mask) {
			var share float32
			for i := range rows {
				for _, r := range rows[i][place.From:place.To] {
					share += r * r
				}
			}
			if terms := float32(place.Len() * m.width); share > m.bounds[place.From]*terms {
				m.offer(v, first+int32(partner), sqrt32(share), m.noise*sqrt32(terms))
			}
		}
		row = (partner+1)*m.width - 1
	}
}

// offer takes the root of a pair's share, and how far that may be off.
func (m *marginalSweep) offer(v, partner int32, root, noise float32) {
	if !m.space.mask.Allows(v, partner) {
		return
	}
	r, high, low, margin := m.race(v), root+noise, max(root-noise, 0), m.margins.Pair(v, partner)
	ratio, _ := m.space.ratio(v, partner)
	if rank := m.rank(v, high*high, margin, ratio); rank >= r.lows.Floor() {
		r.highs = append(r.highs, Candidate{partner, rank})
		if r.lows.Add(Candidate{partner, m.rank(v, low*low, margin, ratio)}) {
			r.dropBeaten()
			m.raise(v)
		}
	}
}

// rank orders pairs as their scores do. It is the share that gives a pair's score to two
// single columns with no margin, so for most pairs it costs nothing. ratio is zero unless both have patterns.
func (m *marginalSweep) rank(v int32, share float32, margin, ratio float64) float32 {
	s := m.space
	switch single := m.width == 1 && s.Width(v) == 1; {
	case ratio != 0:
		return s.shareOf(s.tabled(share, ratio).Root+margin, 0, 1)
	case single && margin == 0:
		return share
	case single:
		return s.shareOf(s.linear(share, 0, 1, 1).Root+margin, 0, 1)
	}
	return s.bound(s.linear(share, 0, s.Width(v), m.width).Score(margin), 0, 0, 1, 1)
}

// finish scores the partners that are still in v's race from their float32 columns.
func (m *marginalSweep) finish(v int32, size int) []Partner {
	r := m.race(v)
	r.lows.trim()
	r.dropBeaten()
	partners := make([]Partner, len(r.highs))
	for i, c := range r.highs {
		share, correlation := m.space.marginalShare(v, c.Variable)
		score := m.space.estimate(share, 0, v, c.Variable, m.space.Width(v)).Score(m.margins.Pair(v, c.Variable))
		partners[i] = Partner{Candidate{c.Variable, float32(score)}, correlation}
	}
	partners = slices.DeleteFunc(partners, func(p Partner) bool { return p.Score < float32(m.floor) })
	slices.SortFunc(partners, func(a, b Partner) int { return Stronger(a.Candidate, b.Candidate) })
	return partners[:min(len(partners), size)]
}
