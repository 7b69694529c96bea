package average

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/plearn/plearn/internal/base/kernel"
)

// priors give a pair its odds: the rate of links in its class, times how usual its
// effect is among the links of its kind.
type priors struct {
	rates
	// These are logarithms: of rates.far, and of the factors for each class and effect.
	logFar    [2]float32
	densities []float32
	effects   [kinds][effectBins]float32
	// unshielded and linked are as much of the constants' odds as the fit calls for.
	unshielded, linked float32
	weight, occam      float32
}

// odds returns the logarithm of an option's.
func (p *priors) odds(c *option, nearness float64) float32 {
	if c.required {
		return requiredOdds
	}
	rate := p.logFar[c.sign()]
	if nearness > 0 {
		far, near := p.of(c.sign(), nearness)
		odds := [1]float64{far + near}
		kernel.Logs(odds[:])
		rate = float32(odds[0])
	}
	return rate + p.densities[c.class] + p.effects[c.kind][c.bin()] + p.linked - p.weight*c.excess - p.occam*float32(c.freedom)
}

func (c *option) sign() (positive int) {
	if c.root > 0 {
		positive = 1
	}
	return positive
}

// tally counts the links that a round found, in each way that the priors tell them apart.
type tally struct {
	links     rates
	classes   []float64
	effects   [kinds]effectCurve
	nearPairs float64
}

// count is the first half of a step of expectation-maximisation.
func (s *sampler) count(t *tally, chances []float32) {
	for v := range int32(len(s.Variables)) {
		for a, c := range s.of(v) {
			chance := float64(chances[s.starts[v]+a])
			if chance == 0 {
				continue
			}
			share := s.nearness(v, a)
			if far, near := s.priors.of(c.sign(), share); far+near > 0 {
				share = near / (far + near)
			}
			t.links.far[c.sign()] += chance * (1 - share)
			t.links.near[c.sign()] += chance * share
			t.classes[c.class] += chance
			t.effects[c.kind][c.bin()] += chance
		}
	}
	t.nearPairs = s.likely.nearPairs(s.quota(mostPaths))
}

func (t *tally) add(other *tally) {
	floats.Add(t.links.far[:], other.links.far[:])
	floats.Add(t.links.near[:], other.links.near[:])
	floats.Add(t.classes, other.classes)
	for kind := range t.effects {
		floats.Add(t.effects[kind][:], other.effects[kind][:])
	}
	t.nearPairs += other.nearPairs
}

func setLogs(dst []float32, values []float64) {
	for i, value := range values {
		dst[i] = float32(math.Log(value))
	}
}

// guessPriors sets those of the first round, from the edges that the tests found.
func (m *Model) guessPriors() {
	all, found := m.All(), make([]float64, len(m.Classes))
	for c, class := range m.Classes {
		found[c] = class.Edges
	}
	odds := (all.Edges + 1) / (max(all.Pairs-all.Edges, all.Edges) + leastUnlinked)
	m.priors = priors{densities: make([]float32, len(found)), weight: float32(m.slab() / (1 + m.slab()) / 2), occam: float32(math.Log1p(m.slab()) / 2)}
	setLogs(m.priors.logFar[:], []float64{odds, odds})
	setLogs(m.priors.densities, m.densities(found))
}

// learnPriors sets those of the next round, from the chances in the last.
func (m *Model) learnPriors() {
	p, all := &m.priors, tally{classes: make([]float64, len(m.Classes))}
	for i := range m.outcomes {
		all.add(&m.outcomes[i].tally)
	}
	m.learnRates(all.links, all.nearPairs)
	setLogs(p.logFar[:], p.far[:])
	p.densities = make([]float32, len(m.Classes)) // since the last round keeps its own
	setLogs(p.densities, m.densities(all.classes))
	for kind, factors := range learnEffects(&all.effects, m.slab()) {
		setLogs(p.effects[kind][:], factors[:])
	}
	misfit := float32(1 - m.fit)
	if p.unshielded = unshieldedOdds * misfit; !m.Whitened {
		p.linked = linkedOdds * misfit
	}
}

// densities returns what the odds of a link are multiplied by in each class, given
// the links found there. A class with far fewer than its even share has lower odds.
func (p *Problem) densities(links []float64) []float64 {
	// imagined links hold a class to its even share, of which as little as leastSeen
	// may show because the rest are weak.
	const imagined, leastSeen = 10, 0.5
	// Those links could be the chance that their own prior let in. So the odds also
	// fall, and steeply, where the tests found less than leastTested of an even share.
	const leastTested = 0.1
	var all, mean float64
	for _, count := range links {
		all += count
	}
	densities, whole := make([]float64, len(links)), p.All()
	for c, class := range p.Classes {
		share := class.Pairs / whole.Pairs
		tested := (class.Edges + 0.5) / (leastTested*share*whole.Edges + 0.5)
		densities[c] = min((links[c]+imagined)/(leastSeen*share*all+imagined), tested*tested, 1)
		mean += share * densities[c]
	}
	floats.Scale(1/mean, densities) // so that pairs with next to no chance do not dilute the others'
	return densities
}

// rates holds the odds of a link for four classes of pair: far, or near because
// they share a neighbour, each with a negative or a positive effect.
type rates struct{ far, near [2]float64 }

// of returns the two parts of a pair's odds, since it may be only likely to be near.
func (r *rates) of(sign int, nearness float64) (far, near float64) {
	return (1 - nearness) * r.far[sign], nearness * r.near[sign]
}

// learnRates takes the numbers of links, and of near pairs.
func (m *Model) learnRates(links rates, near float64) {
	// Unlinked pairs have either sign equally often. A class that is small beside
	// the number of variables stays at low odds until the data say otherwise.
	odds := func(links, pairs float64) float64 {
		return (links + 1) / (max(pairs/2-links, links) + max(float64(len(m.Widths))/4, leastUnlinked))
	}
	for sign := range 2 {
		m.priors.far[sign], m.priors.near[sign] = odds(links.far[sign], m.All().Pairs-near), odds(links.near[sign], near)
	}
}
