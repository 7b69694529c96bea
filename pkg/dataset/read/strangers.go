package read

import (
	"hash/crc32"
	"math"
	"slices"
	"strconv"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
)

const (
	// comparedFeatures is about how many features a column is judged by, and fewestCompared how many it needs.
	comparedFeatures, fewestCompared = 256, 20
	fewestColumns                    = 6
	// outlying is the number of robust standard deviations from which a column is apart from the rest.
	outlying = 6
)

// A portrait describes one column of a matrix.
type portrait struct {
	// ranks holds the column's ranks among the compared features, with NaN where it has no value.
	ranks                    []float32
	centre, spread, negative float64
	whole                    bool
	// likeness is Fisher's z of its rank correlation with the median sample.
	likeness float64
}

func portraitOf(values []float32) portrait {
	p := portrait{ranks: slices.Clone(values), centre: math.NaN(), spread: math.NaN()}
	sorted := between(values, -infinity, infinity)
	if len(sorted) < fewestCompared {
		return portrait{centre: math.NaN(), spread: math.NaN(), negative: math.NaN()}
	}
	slices.Sort(sorted)
	for i, value := range values {
		if !isNaN(value) {
			at, _ := slices.BinarySearch(sorted, value)
			p.ranks[i] = float32(at)
		}
	}
	n := len(sorted)
	negatives, _ := slices.BinarySearch(sorted, 0)
	p.centre, p.spread = float64(sorted[n/2]), float64(sorted[n-1-n/10]-sorted[n/10])
	p.negative, p.whole = float64(negatives)/float64(n), !hasFractionalValue(sorted)
	return p
}

// correlation is over the features that both columns have. It is NaN if either is constant.
func (p portrait) correlation(q portrait) float64 {
	var n, x, y, xx, yy, xy float64
	for i := range min(len(p.ranks), len(q.ranks)) {
		if a, b := float64(p.ranks[i]), float64(q.ranks[i]); !math.IsNaN(a + b) {
			n, x, y, xx, yy, xy = n+1, x+a, y+b, xx+a*a, yy+b*b, xy+a*b
		}
	}
	return (n*xy - x*y) / math.Sqrt((n*xx-x*x)*(n*yy-y*y))
}

// median passes over NaN, and is NaN if nothing else is left. It reorders values.
func median(values []float64) float64 {
	if values = slices.DeleteFunc(values, math.IsNaN); len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// A habit is the median of something over the samples, and its robust standard deviation.
type habit struct{ usual, deviation float64 }

func habitOf(portraits []portrait, of func(portrait) float64) (n habit) {
	values, distances := make([]float64, len(portraits)), make([]float64, len(portraits))
	for j, p := range portraits {
		values[j] = of(p)
	}
	n.usual = median(slices.Clone(values))
	for j, value := range values {
		distances[j] = math.Abs(value - n.usual)
	}
	n.deviation = 1.4826 * median(distances)
	return n
}

// apart reports whether a value is an outlier, and at least so far from the usual one.
func (n habit) apart(value, least float64) bool {
	return math.Abs(value-n.usual) > max(least, outlying*n.deviation)
}

// portraits describes each column by some features, which are chosen by name so
// that their order does not matter. The samples among the columns make the median sample.
func (y *layer) portraits(samples []int) []portrait {
	var rows [][]float32
	stride := uint32(1 + len(y.features)/comparedFeatures)
	for i := range y.features {
		if f := &y.features[i]; f.Kind == dataset.Continuous && f.fault == nil && crc32.ChecksumIEEE([]byte(f.Name))%stride == 0 {
			rows = append(rows, f.Values)
		}
	}
	medians, portraits := make([]float32, len(rows)), make([]portrait, len(y.samples))
	parallel.Ranges(len(rows), func(from, to int) {
		for i := from; i < to; i++ {
			pages.Touch()
			values := make([]float64, len(samples))
			for k, j := range samples {
				values[k] = float64(rows[i][j])
			}
			medians[i] = float32(median(values))
		}
	})
	typical := portraitOf(medians)
	parallel.Ranges(len(portraits), func(from, to int) {
		column := make([]float32, len(rows))
		for j := from; j < to; j++ {
			for i, row := range rows {
				column[i] = row[j]
			}
			portraits[j] = portraitOf(column)
			portraits[j].likeness = math.Atanh(min(0.9999, portraits[j].correlation(typical)))
		}
	})
	return portraits
}

// A cohort is what the samples of a matrix are usually like.
type cohort struct {
	likeness, centre, logSpread, negative habit
	// whole is the share of samples that have only whole numbers.
	whole float64
	// levels is the usual correlation with the median sample. Unless the features
	// are centred it is high, since all samples have much the same ones high and low.
	levels float64
	// calls is whether the values are mutations or copy numbers, of which a quiet genome has none.
	calls bool
}

func cohortOf(samples []portrait, calls bool) cohort {
	c := cohort{
		likeness: habitOf(samples, func(p portrait) float64 { return p.likeness }), centre: habitOf(samples, func(p portrait) float64 { return p.centre }),
		logSpread: habitOf(samples, func(p portrait) float64 { return math.Log(p.spread) }), negative: habitOf(samples, func(p portrait) float64 { return p.negative }),
		whole: float64(countOf(samples, func(p portrait) bool { return p.whole })) / float64(len(samples)), calls: calls,
	}
	c.levels = math.Tanh(c.likeness.usual)
	return c
}

// rescaled reports whether a column's spread differs from the samples' by more than a factor.
func (c cohort) rescaled(p portrait, factor float64) bool {
	return !c.calls && p.spread > 0 && c.logSpread.apart(math.Log(p.spread), math.Log(factor))
}

// otherKind reports whether a column's numbers differ from the samples' in size, in sign or in being whole.
func (c cohort) otherKind(p portrait) bool {
	const largestCall = 3
	if c.whole == 1 && !p.whole || c.centre.apart(p.centre, max(2*math.Exp(c.logSpread.usual), largestCall*float64(boolToInt(c.calls)))) {
		return true
	}
	return c.rescaled(p, 8) || !c.calls && (c.whole < 0.1 && p.whole || c.negative.usual == 0 && p.negative > 0.1 || c.negative.usual > 0.25 && p.negative == 0)
}

// unrelated reports whether a column has other features high and low than the samples have.
func (c cohort) unrelated(p portrait) bool {
	return !c.calls && c.levels > 0.5 && 2*math.Tanh(p.likeness) < c.levels && c.likeness.apart(p.likeness, 0)
}

// isAverage reports whether a column is far closer to the median sample than samples are.
func (c cohort) isAverage(p portrait) bool {
	return !c.calls && 3*(1-math.Tanh(p.likeness)) < 1-c.levels && c.likeness.apart(p.likeness, 0)
}

// strangers returns the columns that are no samples, and the samples that are unlike all others.
// One sign in its values condemns a column whose name stands out too, and any other needs two.
func (y *layer) strangers() (strange, doubtful []int) {
	series := inSeries(y.samples)
	numbered := 2*countOf(series, func(in bool) bool { return in }) > len(series)
	var samples []int
	for j := range y.samples {
		if series[j] || !numbered {
			samples = append(samples, j)
		}
	}
	portraits := y.portraits(samples)
	c := cohortOf(pick(portraits, samples), y.name == layerMutations || y.name == layerCopyNumber)
	for j, p := range portraits {
		// A sample of another tissue has kin.
		hasKin := func(q portrait) bool { return len(q.ranks) > 0 && &q.ranks[0] != &p.ranks[0] && p.correlation(q) > 0.5 }
		switch {
		case p.ranks == nil:
		case numbered && !series[j]:
			if c.otherKind(p) || c.unrelated(p) || c.isAverage(p) {
				strange = append(strange, j)
			}
		case !series[j] && c.isAverage(p) && math.Tanh(p.likeness) > 0.99:
			strange = append(strange, j)
		case c.unrelated(p) && c.levels > 0.7:
			if lone := !slices.ContainsFunc(portraits, hasKin); c.otherKind(p) && (lone || !series[j]) {
				strange = append(strange, j)
			} else if lone {
				doubtful = append(doubtful, j)
			}
		case !(c.levels > 0.5) && math.Log(p.spread) > c.logSpread.usual && c.rescaled(p, 100):
			strange = append(strange, j)
		case c.levels > 0.7 && c.rescaled(p, 30):
			doubtful = append(doubtful, j)
		}
	}
	return strange, doubtful
}

// leaveOutStrangers is the last guard against columns of a matrix that are not samples.
func (l *loader) leaveOutStrangers() {
	for _, y := range l.layers {
		if l.trimChosenNames(y); !y.matrix || y.chosen {
			continue
		}
		if kept := l.withoutStatistics(y.file, y.title(), y.samples); len(kept) > 0 {
			y.keepColumns(kept)
		}
		if len(y.samples) < fewestColumns || len(y.features) < fewestCompared {
			continue
		}
		strange, doubtful := y.strangers()
		for _, j := range strange {
			l.drop(y, j, "its values are nothing like the samples'")
		}
		var places []string
		for _, j := range doubtful {
			places = append(places, strconv.Itoa(j+1))
		}
		if len(strange) > 0 {
			l.notef("Columns of %s that are nothing like its samples, and are left out: %d. inspect names them, and --columns '*' keeps them.", y.described(), len(strange))
		}
		if len(doubtful) > 0 {
			l.notef("Samples of %s that are nothing like the others in the size or order of their values, by their place in it: %s of %d. They are used, so check them; --columns '!NAME' leaves one out.",
				y.file, some(places, 8), len(y.samples))
		}
		y.keepColumns(without(indexes(len(y.samples)), strange))
	}
}
