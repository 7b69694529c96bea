package average

import (
	"math"

	"github.com/plearn/plearn/pkg/pairs"
)

// The tables take every link's z-score to come from one wide normal slab. But a
// link between two binary variables is seldom strong, and one between two
// continuous ones seldom weak, so the same z means more for the first. The
// distribution of z is therefore learnt for each kind of pair, as a mixture of
// the slab and a fixed ladder of bumps.
const (
	// kinds are pairs with 0, 1 or 2 discrete ends, then those of several coefficients.
	kinds, wide = 4, 3

	binsPerUnit = 4
	effectBins  = 15 * binsPerUnit

	bumps, lowestBump, bumpRatio = 7, 2, 1.35
	// slabLinks is how many imagined links hold a kind to the slab.
	slabLinks = 20
)

type effectCurve [effectBins]float64

// category is all that a pair's prior depends on, besides its neighbours.
type category struct {
	class, freedom uint16 // the second is the number of coefficients in its link
	kind           uint8
	signedBin      uint8 // twice the bin of its effect, plus 1 if that is positive
}

func (c category) bin() uint8  { return c.signedBin / 2 }
func (c category) sign() uint8 { return c.signedBin % 2 }

func (m *Model) classify(v int32, c *Candidate) category {
	own := category{
		class: uint16(pairs.Class(m.Groups[v], m.Groups[c.Parent])), freedom: uint16(m.Widths[v]) * uint16(m.Widths[c.Parent]),
		signedBin: 2 * uint8(min(magnitude(c.Root)*binsPerUnit, effectBins-1)),
	}
	if c.Root > 0 {
		own.signedBin++
	}
	for _, end := range [2]int32{v, c.Parent} {
		if m.Discrete[end] {
			own.kind++
		}
	}
	if own.freedom > 1 {
		own.kind = wide
	}
	return own
}

// learnEffects returns what a pair's odds are multiplied by, for each kind and z.
func (m *Model) learnEffects() (factors [kinds]effectCurve) {
	var counts [kinds]effectCurve
	for i := range m.pairs {
		p := &m.pairs[i]
		counts[p.kind][p.bin()] += float64(p.direct())
	}
	components := effectComponents(m.slab())
	for kind := range wide {
		for bin, density := range fitMixture(&counts[kind], components) {
			factors[kind][bin] = density / components[0][bin]
		}
	}
	for bin := range effectBins {
		factors[wide][bin] = 1
	}
	return factors
}

// effectComponents returns the densities of |z| under the slab and each bump.
func effectComponents(slab float64) []effectCurve {
	components := make([]effectCurve, 1+bumps)
	for k := range components {
		mean, deviation := 0.0, math.Sqrt(1+slab)
		if k > 0 {
			mean = lowestBump * math.Pow(bumpRatio, float64(k-1))
			deviation = math.Hypot(1, mean/5)
		}
		for bin := range effectBins {
			z := (float64(bin) + 0.5) / binsPerUnit
			above, below := (z-mean)/deviation, (z+mean)/deviation
			components[k][bin] = (math.Exp(-above*above/2) + math.Exp(-below*below/2)) / deviation
		}
	}
	return components
}

// fitMixture finds the weights by expectation-maximisation, and returns the density.
func fitMixture(counts *effectCurve, components []effectCurve) (density effectCurve) {
	const steps, leastLinks = 40, 0.1
	links := make([]float64, len(components)) // that each component explains
	for range steps {
		links[0] += slabLinks
		var total float64
		for k := range links {
			links[k] += leastLinks
			total += links[k]
		}
		density = effectCurve{}
		for k, component := range components {
			for bin := range density {
				density[bin] += links[k] / total * component[bin]
			}
		}
		for k, component := range components {
			var explained float64
			for bin, count := range counts {
				explained += count * component[bin] / density[bin]
			}
			links[k] *= explained / total
		}
	}
	return density
}
