package glm

import "github.com/plearn/plearn/internal/base/kernel"

// scorer holds a logistic null fit in float32, which is precise enough to screen by.
type scorer struct {
	made bool
	// vectors are the weights, the residuals, and the weights times each column of a
	// basis of the design that is orthonormal under them.
	vectors  [][]float32
	weighted []float32
	sums     []float32
}

// Score returns Rao's score statistic for adding one column to a logistic null model.
// It needs no further fit, and is near the deviance unless a class is rare. It reports
// false for any other test, if the null model separates, if x lacks some of its
// samples, or if the given variables nearly span x.
func (m *Model) Score(x *Variable) (statistic float64, ok bool) {
	const leastLeft = 1e-3 // of the information, for which float32 still has some digits
	f, discrete := m.fit.(*discreteFit)
	if !discrete || f.classes() != 1 || len(x.Columns) != 1 || m.design.uses(x.Missing) {
		return 0, false
	}
	null, separated := f.null(false)
	if separated {
		return 0, false
	}
	s, column := &f.scorer, x.Columns[0]
	if !s.made {
		s.load(f.design, null)
	}
	kernel.Product32(s.weighted, s.vectors[0], column)
	kernel.Cross32(s.sums, column, s.vectors[1:])
	whole := float64(kernel.Dot32(s.weighted, column))
	left := whole
	for _, along := range s.sums[1:] {
		left -= float64(along) * float64(along)
	}
	if !(left > leastLeft*whole) {
		return 0, false
	}
	return float64(s.sums[0]) * float64(s.sums[0]) / left, true
}

func (s *scorer) load(d *design, null *nullFit) {
	s.made, s.vectors = true, resize(s.vectors, 2+d.columns(), len(d.mask))
	s.weighted, s.sums = append(s.weighted[:0], d.ones...), append(s.sums[:0], make([]float32, 1+d.columns())...)
	kernel.Narrow(s.vectors[0], null.weight[0])
	kernel.Narrow(s.vectors[1], null.residual[0])
	for c, dst := range s.vectors[2:] {
		kernel.Advance(d.loaded, d.zero, null.factor.rows[c], d.x[:c+1])
		kernel.Product(d.loaded, d.loaded, null.weight[0])
		kernel.Narrow(dst, d.loaded)
	}
}
