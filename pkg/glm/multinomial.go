package glm

import (
	"math"

	"github.com/plearn/plearn/internal/kernel"
)

// evaluateMultinomial is evaluate for several classes, where
// μₐ = exp(ηₐ) / (1 + Σ exp(η)).
func (f *discreteFit) evaluateMultinomial(p *point) {
	d := f.design
	f.solver.scratch = d.vectors(f.solver.scratch, 2)
	top, total := f.solver.scratch[0], f.solver.scratch[1]
	mean := p.residual // until the last loop
	// Taking out each sample's largest predictor keeps the exponentials finite.
	clear(top)
	for _, eta := range p.eta {
		kernel.Maximum(top, top, eta)
	}
	d.scale(total, -1, top)
	kernel.Exp(total, total)
	for a, eta := range p.eta {
		kernel.AddScaled(mean[a], eta, -1, top)
		kernel.Exp(mean[a], mean[a])
		kernel.AddScaled(total, total, 1, mean[a])
	}
	p.logLikelihood = -kernel.Dot(top, d.mask)
	product := 1.0
	for sample, used := range d.mask {
		if used != 0 {
			product *= total[sample]
		}
		if total[sample] = used / total[sample]; product > 1e200 {
			p.logLikelihood -= math.Log(product)
			product = 1
		}
	}
	p.logLikelihood -= math.Log(product)

	for a := range mean {
		kernel.Product(mean[a], mean[a], total)
		for b := range a + 1 {
			weight, diagonal := p.weight[triangle(a, b)], d.zero
			if a == b {
				diagonal = mean[a]
			}
			kernel.Product(weight, mean[a], mean[b])
			kernel.AddScaled(weight, diagonal, -1, weight)
		}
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
	mean, spread := m.along, m.adjusted
	for a, y := range f.y {
		kernel.AddScaled(mean[a], y, -1, p.residual[a])
	}
	for a := range mean {
		copy(spread[a], m.leverage[triangle(a, a)])
		for b := range mean {
			kernel.Product(scratch, m.leverage[triangle(max(a, b), min(a, b))], mean[b])
			kernel.AddScaled(spread[a], spread[a], -2, scratch)
		}
		kernel.Product(spread[a], spread[a], mean[a])
	}
	total := scratch
	copy(total, d.zero)
	for a := range mean {
		kernel.AddScaled(total, total, 1, spread[a])
	}
	for a := range mean {
		kernel.Product(mean[a], mean[a], total)
		kernel.AddScaled(spread[a], spread[a], -1, mean[a])
		kernel.AddScaled(m.adjusted[a], p.residual[a], 0.5, spread[a])
	}
}
