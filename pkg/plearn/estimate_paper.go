package plearn

import (
	"math"

	"github.com/plearn/plearn/internal/parallel"
	"github.com/plearn/plearn/internal/tails"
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
	found, scores := make([]witness, (p+step-1)/step), make([][]float64, (p+step-1)/step)
	parallel.Each(len(found), func(i int) {
		v := int32(i) * step
		for partner := int32(i) % stride; partner < p; partner += stride {
			if e := space.Marginal(v, partner); e.Root > 2.5 && j.rules.mask.Allows(v, partner) {
				scores[i] = append(scores[i], e.Score(0))
			}
		}
		found[i].variable = v
	})
	// The threshold is that for a few discoveries a variable.
	strong := tails.Z(math.Log(j.options.ScreenFDR * 5 / float64(p)))
	var all, squares float64
	for i := range found {
		for _, z := range scores[i] {
			if z > strong {
				found[i].neighbours += float64(stride)
			}
		}
		found[i].neighbours = min(found[i].neighbours, limit)
		all, squares = all+found[i].neighbours, squares+found[i].neighbours*found[i].neighbours
	}
	// A neighbour has more neighbours than the average variable has. Half are shared.
	for i, w := range found {
		found[i].blanket = min(w.neighbours+min(w.neighbours*squares/max(all, 1)/2, spouses), float64(p-1))
	}
	return found
}

// paperWork returns the seconds that each stage of the paper's method takes.
func (j *Job) paperWork() []StageTime {
	witnesses, p, tested := j.witnesses(), float64(j.size()), float64(j.pairCount())
	each := 1 / float64(len(witnesses))
	var marginal, spouses, discoveries, squares float64
	for _, w := range witnesses {
		marginal += each * p * (4*w.neighbours + 10) * j.fitCost(w.variable, 0, false).test
		if w.blanket-w.neighbours >= float64(j.listLimit(j.options.C2)) {
			// Routes lead through hubs, which gain listers as variables are added.
			routes := w.neighbours * w.neighbours * math.Sqrt(p) / 16
			spouses += each * p * routes * (60e-9 + 0.1*j.fitCost(w.variable, 1, false).test)
		}
		discoveries += each * p * min(w.blanket, paperEdges)
		squares += each * w.blanket * w.blanket
	}
	floor := math.Log(j.options.FDR * max(discoveries, 100) / (2 * tested))
	var pair, survivor, edges float64
	for _, a := range witnesses {
		for _, b := range witnesses {
			given := min(a.blanket, b.blanket)
			columns := given * float64(j.columns()) / p
			cost := j.fitCost(a.variable, columns, j.crowds(a.variable, int(columns)) || j.variables[a.variable].Minority < 20 && columns > 4)
			// Only the owner of the blanket has its null model fitted already.
			order := each * each * cost.of(0.5, 1)
			margin := j.paperMargin(a.variable, int(given)) + (given+2)*j.missingMargin(a.variable)
			pair += 2 * order
			survivor += 2 * order * min(2*math.Exp(tails.Normal(tails.Z(floor-math.Ln2)-margin)), 1)
			edges += order * p * min(given, paperEdges)
		}
	}
	gram := j.gramSeconds()
	work := j.testingWork(pair, 2*gram+2*tested*squares/referenceRate, tested*survivor+edges)
	work = append([]StageTime{{stageMarginal, 1.2*gram + marginal}, {stageSpouses, spouses}}, work...)
	return append(work, StageTime{stageColliders, discoveries * 10 * j.fitCost(witnesses[0].variable, 3, false).of(1, 1)})
}
