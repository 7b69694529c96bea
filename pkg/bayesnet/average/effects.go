package average

import "math"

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

func (c *option) bin() int { return int(min(magnitude(c.root)*binsPerUnit, effectBins-1)) }

// learnEffects returns what a pair's odds are multiplied by, for each kind and z, given the links there.
func learnEffects(counts *[kinds]effectCurve, slab float64) (factors [kinds]effectCurve) {
	components := effectComponents(slab)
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
