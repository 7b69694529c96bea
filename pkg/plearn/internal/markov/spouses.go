package markov

import (
	"context"
	"sync"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/tails"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/citest"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
)

// Spouses is step (b). It lists each variable's neighbours and then its spouses,
// which are cut to a limit by their tests given the neighbour that they share. A
// method embeds it in a stage of its own, whose Open calls Find.
type Spouses struct{ Neighbours [][]Link }

func (Spouses) Name() string            { return engine.Spouses }
func (Spouses) Tiles(j *engine.Job) int { return byPanel(j).Tiles() }

func (Spouses) Valid(j *engine.Job, tile int, lists engine.Lists) bool {
	return engine.ValidLists(j, byPanel(j).Of(tile), lists, engine.Itself)
}

// byPanel makes tiles of whole panels, which a pairs.Correlator may multiply at once.
func byPanel(j *engine.Job) engine.Tiling {
	tiling := engine.Cut(j.Size())
	tiling.PerTile += -tiling.PerTile & (kernel.PanelWidth - 1)
	return tiling
}

// Find returns the stage's tiles. beyond lists the candidates that each neighbour
// brings, and exact is as in pairs.Correlator. Where there are too many
// candidates, each is scored by its largest share, and rescore may improve on that.
//
// A share is the part of the variable's variance, given a shared neighbour, that
// the candidate explains.
func (s Spouses) Find(j *engine.Job, beyond [][]Link, exact bool, rescore func(f *Finder, v int32)) engine.TileFunc {
	finders := sync.Pool{New: func() any {
		t := j.NewTester()
		return &Finder{
			Tester: t, neighbours: s.Neighbours, beyond: beyond, rescore: rescore, limit: j.ListLimit(j.Options.C2),
			places: make([]int32, j.Size()), correlator: pairs.Correlator{Space: t.Space, Exact: exact},
		}
	}}
	return func(ctx context.Context, tile int) (any, error) {
		f, variables := finders.Get().(*Finder), byPanel(j).Of(tile)
		f.correlator.Begin(variables.To)
		lists, err := engine.Map(ctx, variables, f.superBlanket)
		finders.Put(f)
		return lists, err
	}
}

// taken marks a variable that cannot be a spouse.
const taken = -1

// Finder is the working memory of a tile.
type Finder struct {
	*citest.Tester
	Candidates []pairs.Candidate

	neighbours, beyond [][]Link
	rescore            func(*Finder, int32)
	limit              int
	places             []int32 // 1 + a variable's place in Candidates, or 0, or taken
	correlator         pairs.Correlator
	correlations       []float32 // of the candidates
	shortlist          pairs.Shortlist
}

func (f *Finder) superBlanket(v int32) (blanket []int32) {
	f.places[v], f.Candidates = taken, f.Candidates[:0]
	for _, l := range f.neighbours[v] {
		blanket, f.places[l.To] = append(blanket, l.To), taken
	}
	for _, shared := range f.neighbours[v] {
		for _, l := range f.beyond[shared.To] {
			if f.places[l.To] == 0 {
				f.Candidates = append(f.Candidates, pairs.Candidate{Variable: l.To, Score: tails.MinZ})
				f.places[l.To] = int32(len(f.Candidates))
			}
		}
	}
	spouses := f.Candidates
	if len(spouses) > f.limit {
		f.score(v)
		spouses = f.Best()
	}
	for _, c := range spouses {
		blanket = append(blanket, c.Variable)
	}
	f.places[v] = 0
	for _, member := range blanket {
		f.places[member] = 0
	}
	for _, c := range f.Candidates {
		f.places[c.Variable] = 0
	}
	return blanket
}

// score does not go through Routes, since a call for each route would cost more than its share does.
func (f *Finder) score(v int32) {
	// A shared neighbour that leaves less than this of the two variances magnifies a coarse product's error.
	const nearCopies = 0.1
	f.correlations = f.correlator.Correlations(f.correlations, v, f.Candidates)
	coarse := f.correlator.Coarse(v)
	for _, shared := range f.neighbours[v] {
		for _, l := range f.beyond[shared.To] {
			if place := f.places[l.To] - 1; place >= 0 {
				if coarse && (1-shared.R*shared.R)*(1-l.R*l.R) < nearCopies {
					f.correlations[place] = f.Space.Correlation(v, l.To)
				}
				c := &f.Candidates[place]
				if share := f.Space.Given(v, l.To, shared.To, f.correlations[place], shared.R, l.R); share > c.Score {
					c.Score = share
				}
			}
		}
	}
	f.rescore(f, v)
}

// Routes visits each candidate, by its place, with each neighbour that it shares with v.
func (f *Finder) Routes(v int32, visit func(place, neighbour int32, share float32)) {
	for _, shared := range f.neighbours[v] {
		for _, l := range f.beyond[shared.To] {
			if place := f.places[l.To] - 1; place >= 0 {
				visit(place, shared.To, f.Space.Given(v, l.To, shared.To, f.correlations[place], shared.R, l.R))
			}
		}
	}
}

// Best returns the candidates that their present scores would keep, the best first.
func (f *Finder) Best() []pairs.Candidate {
	f.shortlist.Reset(f.limit, tails.MinZ)
	for _, c := range f.Candidates {
		f.shortlist.Add(c)
	}
	return f.shortlist.Sorted()
}
