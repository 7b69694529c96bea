package infer

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

var (
	errImpossible = errors.New("the evidence is impossible: the model gives it a probability of zero")
	errImproper   = errors.New("a belief has no finite variance")
)

// beliefs is the state of message passing on a region graph. The product of the
// regions' beliefs, over that of the separators', is always the posterior up to
// a constant. All are canonical.
type beliefs struct {
	*regionGraph
	ofRegion, ofLink []*factor
	moments          []*factor // of each region, until its belief changes
}

func (p *problem) newBeliefs(g *regionGraph) *beliefs {
	b := &beliefs{regionGraph: g, moments: make([]*factor, len(g.regions))}
	for _, s := range g.regions {
		b.ofRegion = append(b.ofRegion, newFactor(s))
	}
	for _, l := range g.links {
		b.ofLink = append(b.ofLink, newFactor(l.separator))
	}
	for i, f := range p.factors {
		b.ofRegion[g.homes[i]].multiply(f)
	}
	return b
}

// pass moves a separator's belief this share of the way to a marginal of one
// end, and has the other end absorb the change. It uses the marginal up.
func (b *beliefs) pass(link, to int, marginal *factor, share float64) {
	marginal.divide(b.ofLink[link], share)
	floats.Add(b.ofLink[link].entries, marginal.entries)
	b.ofRegion[to].multiply(marginal)
	b.moments[to] = nil
}

// of returns a region's belief in some of its variables, in moment form, and
// the logarithm of the mass that it had before it was normalised.
func (b *beliefs) of(region int, s scope) (*factor, float64, error) {
	if b.moments[region] == nil {
		if b.moments[region] = b.ofRegion[region].moments(); b.moments[region] == nil {
			return nil, 0, errImproper
		}
	}
	marginal := b.moments[region].project(s)
	mass := marginal.normalise()
	if mass == logZero {
		return nil, mass, errImpossible
	}
	return marginal, mass, nil
}

// send passes a region's marginal along one of its links.
func (b *beliefs) send(link, from int, share float64) error {
	l := b.links[link]
	marginal, _, err := b.of(from, l.separator)
	if err != nil {
		return err
	}
	if !marginal.toCanonical() {
		return errImproper
	}
	b.pass(link, l.from+l.to-from, marginal, share)
	return nil
}

// calibrate makes a junction tree's beliefs exact, and returns the logarithm of
// the evidence's probability.
func (b *beliefs) calibrate() (logEvidence float64, err error) {
	root := 0
	// On the way up, beliefs are conditional densities, which have no moments.
	for i, l := range b.links {
		marginal := b.ofRegion[l.from].marginal(l.separator)
		if marginal == nil {
			return 0, errImproper
		}
		root = l.to
		b.pass(i, root, marginal, 1)
	}
	_, logEvidence, err = b.of(root, nil)
	for i := len(b.links) - 1; i >= 0 && err == nil; i-- {
		err = b.send(i, b.links[i].to, 1)
	}
	return logEvidence, err
}

// propagate passes messages round a graph with loops until the marginals settle.
func (p *problem) propagate(b *beliefs) (Convergence, error) {
	const undampedRounds = 20
	firstShare := 1.0
	around := make([][]int, len(b.regions))
	for i, l := range b.links {
		around[l.from], around[l.to] = append(around[l.from], i), append(around[l.to], i)
		// Vague first messages give every region moments, and damping lets them fade.
		vague := vagueFactor(l.separator, 0.01)
		b.ofRegion[l.from].multiply(vague)
		b.ofRegion[l.to].multiply(vague)
		if floats.AddScaled(b.ofLink[i].entries, 2, vague.entries); vague.side > 1 {
			firstShare = 0.8
		}
	}
	var state Convergence
	var watch watcher
	for !state.done() {
		share, skipped := firstShare, false
		if state.Iterations >= undampedRounds {
			share = 0.5
		}
		for step := range 2 * len(around) {
			region := min(step, 2*len(around)-1-step) // there and back
			for _, link := range around[region] {
				if err := b.send(link, region, share); errors.Is(err, errImproper) {
					skipped = true
				} else if err != nil {
					return state, err
				}
			}
		}
		for i, v := range p.unknown {
			marginal, _, err := b.of(b.seats[i], scope{p.variable(v)})
			if errors.Is(err, errImpossible) {
				return state, err
			} else if skipped = skipped || err != nil; err == nil {
				watch.see(marginal)
			}
		}
		state.record(watch.change())
		state.Converged = state.Converged && !skipped
	}
	return state, nil
}

// vagueFactor is flat in the states, and has this precision about zero in the numbers.
func vagueFactor(s scope, precision float64) *factor {
	f := newFactor(s)
	for i := range f.cells() {
		for row := 1; row < f.side; row++ {
			f.cell(i)[row*f.side+row] = -precision / 2
		}
	}
	return f
}

const (
	maxIterations = 300
	tolerance     = 1e-9
)

// Convergence tells how an iteration ended.
type Convergence struct {
	Converged  bool `json:"converged"`
	Iterations int  `json:"iterations"`
	// Change is the last one's largest, in a probability or in a score's moments.
	Change float64 `json:"change"`
}

func (c *Convergence) done() bool { return c.Converged || c.Iterations >= maxIterations }

func (c *Convergence) record(change float64) {
	c.Iterations, c.Change, c.Converged = c.Iterations+1, change, change < tolerance
}

// watcher compares the marginals of one iteration with those of the last.
type watcher struct{ last, now []float64 }

func (w *watcher) see(marginal *factor) {
	for i := range marginal.cells() {
		w.now = append(append(w.now, math.Exp(marginal.cell(i)[0])), marginal.cell(i)[1:]...)
	}
}

func (w *watcher) change() float64 {
	change := 1.0
	if len(w.now) == len(w.last) {
		change = floats.Distance(w.now, w.last, math.Inf(1))
	}
	w.last, w.now = slices.Clone(w.now), w.now[:0]
	return change
}
