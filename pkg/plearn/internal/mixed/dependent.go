package mixed

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// dependent reports whether the leading components of some of a group's variables
// predict the others given their blankets. A hub makes a component too, but the
// blankets hold the hub. The data are first whitened by the model.
func (d Data) dependent(group Group, model *Model) bool {
	const mostMembers, mostProbes, mostComponents = 4096, 512, 16
	// Fewer discrete variables measure a factor too poorly to tell it from what linear
	// blankets miss of their network.
	const leastDiscrete = 100
	members, _ := Spaced(group.Columns, mostMembers)
	count := min(mostComponents, d.free()/5, len(members)/10)
	if count == 0 || group.Discrete && len(members) < leastDiscrete {
		return false
	}
	p := d.newProbes([]Group{{Columns: members}}, model, count, mostProbes)
	b := p.blankets(model)
	fits := b.withSpouses()
	return p.predicted(fits, 1-model.Shared(d.Samples)) || b.outdone(fits) > 1.0/3
}

// outdone returns the share of the probes that the components alone explain better
// than their blankets do. A few variables can stand in so well for a strong factor
// that it adds little to them, and among few samples some do so by chance.
// Simulated networks stay under a fifth from 60 samples on, and real cohorts pass a third from 24.
func (b blankets) outdone(fits []fit) (share float64) {
	n := float64(b.free())
	b.measure(b.columns(len(fits)), func(v int, _ []float32, rest float64) {
		left, size := rest*float64(b.lengths[v]*b.lengths[v])*(n-float64(b.count))/n, float64(b.sizes[v])
		// Each is penalised for what chance gains: a chosen member 2 log p, and a component 2.
		if b.lengths[v] > 0 && n*math.Log(left)+2*float64(b.count) < n*math.Log(size*size)+b.needed()*float64(fits[v].members) {
			share += 1 / float64(len(fits))
		}
	})
	return share
}

// predicted looks at each component's mean deviance, which is 1 by chance. One that
// stands out is a strong factor, and a high mean of all is many weak ones. Whitening
// makes the directions that it leaves stand out, by one over the untouched share.
func (p *probes) predicted(fits []fit, untouched float64) bool {
	const mostDeviance = 12 // or a few hubs could make their component look hidden
	means, probes := make([]float64, p.count), float64(len(fits))
	for _, fit := range fits {
		for k, deviance := range fit.deviances {
			means[k] += untouched * min(deviance, mostDeviance) / probes
		}
	}
	// Blankets always miss a little, and more samples show more of it. With no factor at
	// all, simulated hubs reach 1.3 at 300 samples and 2 at 3,000, and a mean of 1.1 and
	// 1.5. The mean of m deviances has the standard error √(2/m).
	missed := float64(p.Samples) / 5000
	return slices.Max(means) > 1.55+missed+3*math.Sqrt(2/probes) ||
		stat.Mean(means, nil) > 1.15+missed+3*math.Sqrt(2/probes/float64(p.count))
}
