package glm

// secantSteps is the number of past steps that correct the next.
const secantSteps = 5

// secantMemory holds the latest steps and the falls in the gradient that they caused.
type secantMemory struct {
	steps, falls [secantSteps][]float64
	remembered   int
	gradient     []float64 // before the last step; empty if there was none
}

func (m *secantMemory) forget() { m.remembered, m.gradient = 0, m.gradient[:0] }

func (m *secantMemory) remember(step, gradient []float64) {
	fall := m.gradient
	for i := range fall {
		fall[i] -= gradient[i]
	}
	if dot(fall, step) > 0 { // Firth's penalty is not concave everywhere
		slot := m.remembered % secantSteps
		m.steps[slot] = append(m.steps[slot][:0], step...)
		m.falls[slot] = append(m.falls[slot][:0], fall...)
		m.remembered++
	}
	m.gradient = append(m.gradient[:0], gradient...)
}

// secantStep sets the step by limited-memory BFGS on top of the solver's factor.
// That supplies what the factor lacks: the change since it was computed, and the
// curvature of Firth's penalty, without which a separated fit takes hundreds of steps.
func (s *solver) secantStep() {
	m := &s.secant
	m.remember(s.step, s.gradient)
	s.step = room(s.step, len(s.gradient))
	copy(s.step, s.gradient)
	var shares [secantSteps]float64
	oldest := max(m.remembered-secantSteps, 0)
	for i := m.remembered - 1; i >= oldest; i-- {
		step, fall := m.steps[i%secantSteps], m.falls[i%secantSteps]
		shares[i-oldest] = dot(step, s.step) / dot(step, fall)
		addScaled(s.step, -shares[i-oldest], fall)
	}
	s.factor.solve(s.step)
	for i := oldest; i < m.remembered; i++ {
		step, fall := m.steps[i%secantSteps], m.falls[i%secantSteps]
		addScaled(s.step, shares[i-oldest]-dot(fall, s.step)/dot(step, fall), step)
	}
}
