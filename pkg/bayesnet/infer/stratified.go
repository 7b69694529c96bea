package infer

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/pkg/bayesnet"
)

const (
	stratifiedSampling = "stratified importance sampling"

	// A problem with more configurations or numbers than these is sampled at random.
	mostStratifiedCells, mostStratifiedNumbers = 64, 8
)

// hypercube is a Latin hypercube, as is each of its batches.
type hypercube struct {
	count int
	// levels are uniform, and scores are standard normal: a list for each number.
	levels []float64
	scores [][]float64
	batch  *bayesnet.Batch
}

// dimension draws a value in each of count equal parts of the unit interval.
func (h *hypercube) dimension(rng *rand.Rand, shuffled bool) []float64 {
	strata, levels := h.count/batches, make([]float64, h.count)
	for stratum := range strata {
		for batch, part := range rng.Perm(batches) {
			levels[batch*strata+stratum] = (float64(stratum*batches+part) + max(rng.Float64(), 1e-9)) / float64(h.count)
		}
	}
	for from := 0; from < h.count && shuffled; from += strata {
		batch := levels[from:]
		rng.Shuffle(strata, func(i, j int) { batch[i], batch[j] = batch[j], batch[i] })
	}
	return levels
}

func (h *hypercube) extend(numbers int, rng *rand.Rand) {
	if h.levels == nil {
		h.levels = h.dimension(rng, true)
	}
	for len(h.scores) < numbers {
		scores := h.dimension(rng, len(h.scores) > 0)
		for i, level := range scores {
			scores[i] = distuv.UnitNormal.Quantile(level)
		}
		h.scores = append(h.scores, scores)
	}
}

// stratifier answers small problems from evenly spread draws of their mixture,
// weighted by the soft families. A few of those are worth many random draws from the prior.
// It serves one query.
type stratifier struct {
	mixture
	cubes  [2]hypercube
	drawn  []float32
	draws  draws
	cells  []uint8 // of each draw
	reason string
}

func newStratifier() *stratifier { return &stratifier{cubes: [2]hypercube{{count: 160}, {count: 960}}} }

// solve is the problem's own for one that is small, and reports false if it cannot answer.
func (s *stratifier) solve(p *problem, wanted []int32, found map[int32]Marginal, o Options, rng *rand.Rand) (Report, bool) {
	defer p.forget()
	if !s.set(p, mostStratifiedCells, mostStratifiedNumbers) || !s.mixture.solve() {
		return Report{}, false
	}
	if len(s.logistic) == 0 {
		for _, v := range wanted {
			found[v] = s.marginal(v, !o.NoQuantiles)
		}
		return Report{Algorithm: Exact, Nodes: len(p.unknown)}, true
	}
	p.forget()
	if s.reason == "" {
		s.reason = p.whySoft(p.families[s.logistic[0]]).Error()
	}
	count := s.sample(wanted, found, o, rng)
	return Report{Algorithm: Sampling, Reason: s.reason, Nodes: len(p.unknown), Sampler: stratifiedSampling, Draws: count}, count > 0
}

// sample adds the wanted marginals to found and counts the draws. It gives 0 if their
// errors would be larger than those of o.Draws independent draws from the posterior.
func (s *stratifier) sample(wanted []int32, found map[int32]Marginal, o Options, rng *rand.Rand) (count int) {
	cubes := s.cubes[:]
	if !o.NoQuantiles {
		cubes = cubes[1:] // the smaller has too few draws in the tails
	}
	for i := range cubes {
		cube := &cubes[i]
		cube.extend(len(s.numbers), rng)
		s.spread(cube)
		s.weighSoft(wanted, cube)
		precise := s.draws.effective() >= float64(cube.count)/4
		for k := 0; k < len(wanted) && precise; k++ {
			m := s.draws.marginal(&s.model.Nodes[wanted[k]], k, !o.NoQuantiles)
			spread := m.SD
			if m.Probabilities != nil {
				spread = 0.5
			}
			found[wanted[k]], precise = m, m.Error <= spread/math.Sqrt(float64(o.Draws))
		}
		if precise {
			return cube.count
		}
	}
	return 0
}

// column returns a node's draws, or nil if it is known.
func (s *stratifier) column(v int32) []float32 {
	if !isUnknown(s.values[v]) {
		return nil
	}
	i := s.place(v)
	count := len(s.drawn) / len(s.unknown)
	return s.drawn[i*count:][:count]
}

// spread places the hypercube's points in the mixture.
func (s *stratifier) spread(cube *hypercube) {
	s.drawn = append(s.drawn[:0], make([]float32, cube.count*len(s.unknown))...)
	s.cells = append(s.cells[:0], make([]uint8, cube.count)...)
	cells := s.cells
	for cell, below := 1, 0.0; cell < len(s.shares); cell++ {
		below += s.shares[cell-1]
		for i, level := range cube.levels {
			if level >= below && s.shares[cell] > 0 {
				cells[i] = uint8(cell)
			}
		}
	}
	stride := uint8(1)
	for _, v := range s.states {
		column := s.column(v.node)
		for i, cell := range cells {
			column[i] = float32(cell / stride % uint8(v.states))
		}
		stride *= uint8(v.states)
	}
	k := len(s.numbers)
	for j, v := range s.numbers {
		column := s.column(v)
		for i, cell := range cells {
			column[i] = float32(s.means[int(cell)*k+j])
		}
		var room [mostStratifiedNumbers]float64
		axis := room[:k]
		axis[j] = 1
		s.deviate(axis)
		for moved, step := range axis[:j+1] {
			column := s.column(s.numbers[moved])
			for i, score := range cube.scores[j] {
				column[i] += float32(step * score)
			}
		}
	}
}

// weighSoft makes draws those of the wanted nodes, weighted by the soft families.
func (s *stratifier) weighSoft(wanted []int32, cube *hypercube) {
	if cube.batch == nil {
		cube.batch = s.model.NewBatch(cube.count, s.column, s.values)
	}
	d, batch, count := &s.draws, cube.batch, cube.count
	d.weights = zeroed(d.weights, count)
	for i := range d.weights {
		d.weights[i] = 1
	}
	for _, f := range s.logistic {
		v := s.families[f]
		chances := batch.Probabilities(v)
		if column := s.column(v); column == nil {
			kernel.Product(d.weights, d.weights, chances[int(s.values[v])])
		} else {
			for i, state := range column {
				d.weights[i] *= chances[int(state)][i]
			}
		}
		kernel.Scale(d.weights, 1/kernel.MaxAbs(d.weights), d.weights)
	}
	for k, v := range wanted {
		if k == len(d.values) {
			d.values = append(d.values, nil)
		}
		d.values[k] = zeroed(d.values[k], count)
		kernel.Widen(d.values[k], s.column(v))
	}
}
