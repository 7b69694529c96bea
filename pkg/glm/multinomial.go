package glm

import (
	"github.com/plearn/plearn/internal/base/kernel"
)

// evaluateMultinomial is evaluate for several classes, where
// μₐ = exp(ηₐ) / (1 + Σ exp(η)).
func (f *discreteFit) evaluateMultinomial(p *point) {
	d := f.design
	f.solver.scratch = d.vectors(f.solver.scratch, 2)
	top, total := f.solver.scratch[0], f.solver.scratch[1]
	mean := p.residual // until the last loop
	// Taking out each sample's largest predictor keeps the exponentials finite.
	kernel.Maximum(top, d.zero, p.eta[0])
	for _, eta := range p.eta[1:] {
		kernel.Maximum(top, top, eta)
	}
	kernel.Scale(total, -1, top)
	kernel.Exp(total, total)
	for a, eta := range p.eta {
		kernel.AddScaled(mean[a], eta, -1, top)
		kernel.Exp(mean[a], mean[a])
		kernel.AddScaled(total, total, 1, mean[a])
	}
	kernel.Product(total, total, d.mask)
	kernel.Maximum(total, total, d.one) // which changes only the unused samples
	p.logLikelihood = -kernel.Dot(top, d.mask) - kernel.SumOfLogs(total, len(mean)+1)
	kernel.Quotient(total, d.mask, total)

	for a := range mean {
		kernel.Product(mean[a], mean[a], total)
		for b := range a {
			kernel.SubtractProducts(p.weight[triangle(a, b)], d.zero, mean[a], mean[b])
		}
		kernel.SubtractProducts(p.weight[triangle(a, a)], mean[a], mean[a], mean[a])
	}
	if f.frequency != nil {
		f.weigh(p, top, total)
	}
	for a, y := range f.y {
		p.logLikelihood += kernel.Dot(y, p.eta[a])
		kernel.AddScaled(p.residual[a], y, -1, mean[a])
	}
}

// adjustMultinomial adds to each residual the penalty's derivative in its
// linear predictor, ½ μₐ (Hₐₐ - 2(Hμ)ₐ - Σ μ_b (H_bb - 2(Hμ)_b)), where H holds
// the sample's leverages.
func (f *discreteFit) adjustMultinomial(p *point) {
	m, d, scratch := &f.solver.firth, f.design, f.solver.scratch[0]
	m.mean = d.vectors(m.mean, f.classes())
	mean, spread, total := m.mean, m.adjusted, scratch
	for a, y := range f.y {
		kernel.AddScaled(mean[a], y, -1, p.residual[a])
	}
	clear(total)
	for a := range mean {
		kernel.Scale(spread[a], 0.5, m.leverage[triangle(a, a)])
		for b := range mean {
			kernel.SubtractProducts(spread[a], spread[a], m.leverage[triangle(max(a, b), min(a, b))], mean[b])
		}
		kernel.Product(spread[a], spread[a], mean[a])
		kernel.AddScaled(total, total, 1, spread[a])
	}
	for a := range mean {
		kernel.SubtractProducts(spread[a], spread[a], mean[a], total)
		kernel.AddScaled(m.adjusted[a], p.residual[a], 1, spread[a])
	}
}
