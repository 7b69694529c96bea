package glm

import (
	"cmp"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
)

// Proportionality tests, for each given variable of a Cox model and then for all
// together, whether its hazard ratio is the same at all times. It is the score test
// of an effect that changes with one less the Kaplan-Meier curve (Grambsch and
// Therneau, 1994), as in R's cox.zph. Effect is positive if a ratio rises with time.
// It returns nothing for another family.
func (m *Model) Proportionality() (given []Result, all Result) {
	f, isCox := m.fit.(*coxFit)
	if !isCox {
		return nil, all
	}
	given = make([]Result, len(m.design.given))
	if _, ok := f.polish(false); !ok || len(f.work.beta) == 0 {
		return given, all
	}
	columns := f.columns[:len(f.work.beta)]
	test, from := f.drift(), 0
	for i, end := range m.ends {
		to, _ := slices.BinarySearch(columns, end)
		given[i], from = m.complete(test(span{from, to})), to
	}
	return given, m.complete(test(span{0, len(columns)}))
}

// drift returns the test that some coefficients of f.work do not change with time.
func (f *coxFit) drift() func(span) Result {
	p, clock := &f.work, f.clock()
	k := len(p.beta)
	// covariances returns the sum of the risk sets' covariances, each with a weight.
	covariances := func(weights []float64) (matrix [][]float64) {
		shared, weighted, means := f.perRow[1], f.perRow[2], f.perEvent[1]
		f.share(shared, p, weights)
		for a := range k {
			kernel.Product(weighted, shared, f.x[a])
			kernel.Product(means, weights, p.means[a])
			row := make([]float64, k)
			for b := range row {
				row[b] = kernel.Dot(weighted, f.x[b]) - kernel.Dot(means, p.means[b])
			}
			matrix = append(matrix, row)
		}
		return matrix
	}
	squared, timed := f.eventVector(nil), f.rowVector(nil)
	kernel.Product(squared, clock, clock)
	cross, own := covariances(clock), covariances(squared)
	event := 0
	for row, died := range f.died {
		if died > 0 {
			timed[row], event = clock[event], event+1
		}
	}
	return func(tested span) Result {
		information, scores := &p.information, zeros(nil, k) // those of the fitted coefficients are zero
		information.size = k
		var kept []int
		for a := tested.from; a < tested.to; a++ {
			row := slices.Clone(cross[a])
			for _, b := range kept {
				row = append(row, own[a][b])
			}
			if information.extend(append(row, own[a][a]), 1e-9*own[a][a]+1e-12) {
				kept, scores = append(kept, a), append(scores, kernel.Dot(timed, f.x[a])-kernel.Dot(clock, p.means[a]))
			}
		}
		whitened := information.whiten(scores)
		return chiSquaredResult(dot(whitened, whitened)/2, len(kept), scores[len(scores)-1], false)
	}
}

// clock returns, for each event and less their mean, the share of all samples that
// the Kaplan-Meier curve has lost before it.
func (f *coxFit) clock() []float64 {
	times, events, _ := f.response.FollowUp()
	samples := slices.DeleteFunc(slices.Clone(f.sorted), func(sample int32) bool { return f.mask[sample] == 0 })
	slices.SortStableFunc(samples, func(a, b int32) int {
		return cmp.Or(cmp.Compare(times[a], times[b]), cmp.Compare(events[b], events[a]))
	})
	lost, surviving := map[float32]float64{}, 1.0
	for i, sample := range samples {
		if _, seen := lost[times[sample]]; !seen {
			lost[times[sample]] = 1 - surviving
		}
		surviving *= 1 - float64(events[sample])/float64(len(samples)-i)
	}
	clock, sum := f.eventVector(nil)[:0], 0.0
	for _, sample := range f.samples {
		if events[sample] > 0 {
			clock, sum = append(clock, lost[times[sample]]), sum+lost[times[sample]]
		}
	}
	for event := range clock {
		clock[event] -= sum / float64(f.events)
	}
	return clock[:kernel.Padded(f.events)]
}
