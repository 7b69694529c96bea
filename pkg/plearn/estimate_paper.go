package plearn

import (
	"math"
	"math/rand/v2"

	"github.com/plearn/plearn/internal/parallel"
	"github.com/plearn/plearn/internal/tails"
	"github.com/plearn/plearn/pkg/empbayes"
)

// witness is a variable whose paper blanket has been predicted.
type witness struct {
	variable            int32
	neighbours, blanket float64
}

// witnesses counts the neighbours of a few variables, among some of the others.
// The paper's cost follows the sizes of its blankets, which only the data can tell.
func (j *Job) witnesses() []witness {
	const count, mostValues = 128, 3e6
	p, space := j.size(), j.frame().space
	step, stride := p/count+1, int32(float64(p)*float64(j.data.Samples)/mostValues)+1
	limit, spouses := float64(j.listLimit(j.options.C1)), float64(j.listLimit(j.options.C2))
	// Unless a fitted null is wide, the lists lower the sample's threshold to that for a few discoveries a variable.
	record, procedure := j.sampledThreshold(j.estimatedMarginals())
	strong := min(record.Z, procedure.Cut(3*int64(p), record.Tests))
	found := make([]witness, (p+step-1)/step)
	parallel.Each(len(found), func(i int) {
		w := witness{variable: int32(i) * step}
		for partner := int32(i) % stride; partner < p && w.neighbours < limit; partner += stride {
			if space.Marginal(w.variable, partner).Score(0) >= strong && j.rules.mask.Allows(w.variable, partner) {
				w.neighbours = min(w.neighbours+float64(stride), limit)
			}
		}
		found[i] = w
	})
	var all, squares float64
	for _, w := range found {
		all, squares = all+w.neighbours, squares+w.neighbours*w.neighbours
	}
	// A neighbour has more neighbours than the average variable has, but most are shared.
	for i, w := range found {
		found[i].blanket = min(w.neighbours+min(w.neighbours*squares/max(all, 1)/4, spouses), float64(p-1))
	}
	return found
}

// paperFloor predicts the floor of the conditional screen. Pairs with small
// blankets keep their marginal dependence, which widens the fitted null.
func (j *Job) paperFloor(witnesses []witness, discoveries float64) float64 {
	record, space, random := Threshold{Level: j.options.FDR}, j.frame().space, rand.New(rand.NewPCG(1, 1))
	for i, a := range witnesses {
		for _, b := range witnesses[:i] {
			z := random.NormFloat64()
			if min(a.blanket, b.blanket) < paperEdges {
				z = space.Marginal(a.variable, b.variable).Score(0)
			}
			record.Histogram.Add(z)
		}
	}
	return record.begin(empbayes.Method(j.options.MultipleTest)).Cut(max(int64(discoveries), 100), 2*j.pairCount())
}

// paperWork returns the seconds that each stage of the paper's method takes.
func (j *Job) paperWork() []StageTime {
	witnesses, p, tested := j.witnesses(), float64(j.size()), float64(j.pairCount())
	each := 1 / float64(len(witnesses))
	var marginal, spouses, discoveries, squares float64
	for _, w := range witnesses {
		marginal += each * p * (4*w.neighbours + 100) * j.fitCost(w.variable, 0, j.traits[w.variable].mutation).test
		if w.blanket-w.neighbours >= float64(j.listLimit(j.options.C2)) {
			// Routes lead through hubs, which gain listers as variables are added.
			routes := w.neighbours * w.neighbours * math.Sqrt(p) / 5
			spouses += each * p * routes * (60e-9 + 0.1*j.fitCost(w.variable, 1, false).test)
		}
		discoveries += each * p * min(w.blanket, paperEdges)
		squares += each * w.blanket * w.blanket
	}
	root := tails.Z(tails.Normal(j.paperFloor(witnesses, discoveries)) - math.Ln2)
	var pair, survivor, edges float64
	for _, a := range witnesses {
		for _, b := range witnesses {
			given := min(a.blanket, b.blanket)
			columns := given * float64(j.columns()) / p
			cost := j.fitCost(a.variable, columns, j.crowds(a.variable, int(columns)) || j.variables[a.variable].Minority < fewCarriers && columns > 4)
			// Only the owner of the blanket has its null model fitted already.
			order := each * each * cost.of(0.5, 1)
			margin := j.paperMargin(a.variable, int(given)) + (given+2)*j.missingMargin(a.variable)
			pair += 2 * order
			survivor += 2 * order * min(2*math.Exp(tails.Normal(root-margin)), 1)
			edges += order * p * min(given, paperEdges)
		}
	}
	gram := j.gramSeconds()
	work := j.testingWork(pair, 2*gram+6*tested*squares/referenceRate, tested*survivor+edges)
	work = append([]StageTime{{stageMarginal, 1.2*gram + marginal}, {stageSpouses, spouses}}, work...)
	return append(work, StageTime{stageColliders, discoveries * 10 * j.fitCost(witnesses[0].variable, 3, false).of(1, 1)})
}
