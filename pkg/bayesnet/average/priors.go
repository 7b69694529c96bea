package average

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/parallel"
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

// ownOdds returns the log prior odds of one of v's candidates.
func (m *Model) ownOdds(v int32, c *Candidate) float32 {
	if c.Required {
		return requiredOdds
	}
	p := &m.priors
	rate := p.logFar[c.sign()]
	if nearness, _ := m.likely.nearness(v, c.Parent); nearness > 0 {
		far, near := p.rates.of(c.sign(), nearness)
		odds := [1]float64{far + near}
		kernel.Logs(odds[:])
		rate = float32(odds[0])
	}
	return rate + p.densities[c.class] + p.effects[c.kind][c.bin()] + p.linked - p.weight*c.Excess - p.occam*float32(c.freedom)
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
	m.priors = priors{densities: make([]float32, len(found)), weight: float32(m.weight()), occam: float32(math.Log1p(m.slab()) / 2)}
	setLogs(m.priors.logFar[:], []float64{odds, odds})
	setLogs(m.priors.densities, m.densities(found))
}

// learnPriors sets those of the next round, from the chances in the last.
func (m *Model) learnPriors() {
	p, links := &m.priors, make([]float64, len(m.Classes))
	for i := range m.pairs {
		links[m.pairs[i].class] += float64(m.pairs[i].direct())
	}
	m.learnRates()
	setLogs(p.logFar[:], p.far[:])
	setLogs(p.densities, m.densities(links))
	for kind, factors := range m.learnEffects() {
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
func (r *rates) of(sign uint8, nearness float64) (far, near float64) {
	return (1 - nearness) * r.far[sign], nearness * r.near[sign]
}

// learnRates is one step of expectation-maximisation.
func (m *Model) learnRates() {
	nearness := make([]float32, len(m.pairs))
	parallel.Each(len(m.pairs), func(i int) {
		own, _ := m.likely.nearness(m.pairs[i].From, m.pairs[i].To)
		nearness[i] = float32(own)
	})
	var links rates
	for i := range m.pairs {
		p, share := &m.pairs[i], float64(nearness[i])
		if far, near := m.priors.of(p.sign(), share); far+near > 0 {
			share = near / (far + near)
		}
		links.far[p.sign()] += float64(p.direct()) * (1 - share)
		links.near[p.sign()] += float64(p.direct()) * share
	}
	// Unlinked pairs have either sign equally often. A class that is small beside
	// the number of variables stays at low odds until the data say otherwise.
	odds := func(links, pairs float64) float64 {
		return (links + 1) / (max(pairs/2-links, links) + max(float64(len(m.Families))/4, leastUnlinked))
	}
	near := m.likely.nearPairs()
	for sign := range 2 {
		m.priors.far[sign], m.priors.near[sign] = odds(links.far[sign], m.All().Pairs-near), odds(links.near[sign], near)
	}
}
