package compare

import (
	"cmp"
	"slices"
)

// Scored is a pair with the evidence for it: the higher, the stronger.
type Scored struct {
	Pair  [2]string
	Score float64
}

// Point counts the pairs that pass one threshold.
type Point struct{ True, False int }

// Curve has one point for each distinct score, from the strictest threshold
// down. The last point counts every pair.
type Curve []Point

// NewCurve ranks distinct pairs against the true edges. There are total pairs
// in all: those with no score, such as the pairs of a dropped variable, tie
// for last place.
func NewCurve(pairs []Scored, truth [][2]string, total int) Curve {
	isTrue := setOf(truth)
	pairs = slices.Clone(pairs)
	slices.SortFunc(pairs, func(a, b Scored) int { return cmp.Compare(b.Score, a.Score) })
	var curve Curve
	var passed Point
	for i, pair := range pairs {
		if isTrue[key(pair.Pair)] {
			passed.True++
		} else {
			passed.False++
		}
		if i+1 == len(pairs) || cmp.Compare(pairs[i+1].Score, pair.Score) != 0 {
			curve = append(curve, passed)
		}
	}
	if all := (Point{len(isTrue), max(passed.False, total-len(isTrue))}); all != passed {
		curve = append(curve, all)
	}
	return curve
}

// Areas returns the area under the ROC curve, by trapezoids, and that under
// the precision-recall curve, as average precision. They exist, and ok is
// true, if some pairs are true and some false.
func (c Curve) Areas() (roc, precisionRecall float64, ok bool) {
	var last Point
	for _, point := range c {
		roc += float64(point.False-last.False) * float64(point.True+last.True) / 2
		precisionRecall += float64(point.True-last.True) * share(point.True, point.True+point.False)
		last = point
	}
	if last.True == 0 || last.False == 0 {
		return 0, 0, false
	}
	return roc / float64(last.True) / float64(last.False), precisionRecall / float64(last.True), true
}
