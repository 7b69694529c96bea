package glm

// Score returns Rao's score statistic for adding x to a logistic or multinomial null
// model, and its degrees of freedom. It needs no further fit, and is near the deviance
// unless a class is rare. There are no degrees of freedom for another family, if the
// null model separates, or if x lacks some of its samples.
func (m *Model) Score(x *Variable) (statistic float64, df int) {
	f, discrete := m.fit.(*discreteFit)
	if !discrete || f.classes() == 0 || m.design.uses(x.Missing) {
		return 0, 0
	}
	d, s, known := f.design, &f.solver, f.unknowns()
	null, separated := f.null(false)
	defer d.truncate(d.columns())
	if d.add(x); separated || f.unknowns() == known {
		return 0, 0
	}
	if s.at = &null.point; !f.factorise(&null.factor, known) {
		return 0, 0
	}
	s.factor.hold(span{}, nil)
	f.score(null.residual, null.gradient)
	s.step = append(s.step[:0], s.gradient...)
	s.factor.solve(s.step)
	return dot(s.gradient, s.step), f.unknowns() - known
}
