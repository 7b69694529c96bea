package engine

import (
	"reflect"
	"slices"
	"sync"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/rules"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Version says how a job's data differ from those that were read. Workers hold
// only the latter, so a Version travels with each stage.
type Version struct {
	Selection
	// Traits are those of the variables in the Samples, once a stage has counted them.
	Traits     []vars.Traits
	Adjustment adjust.Model
}

// Selection is a Version's variables and samples.
type Selection struct {
	// Nodes, unless nil, are the only ones in use, and no rule then applies to them.
	Nodes []int32
	// Shuffled gives each layer an order of the samples of its own.
	Shuffled bool
	Samples  []int // in ascending order, or nil for all
}

// Stored names the blocks of a version that are in the store. It travels with each stage too.
type Stored struct {
	Gathered, Subset []blocks.Ref
	View             []adjust.Refs
}

// With returns another version of the job. That reads no data.
func (j *Job) With(version Version) *Job {
	s := j.shared
	s.Lock()
	defer s.Unlock()
	last := &s.latest
	if version.Nodes != nil && !version.Shuffled {
		last = &s.latestFew
	}
	for _, known := range []*Job{s.original, *last} {
		if reflect.DeepEqual(known.Version, version) {
			return known
		}
	}
	derived := *s.original
	if reflect.DeepEqual((*last).Version.Selection, version.Selection) {
		derived = **last
	} else {
		derived.choose(version.Selection, *last)
	}
	if len(version.Traits) == int(derived.Size()) {
		derived.Set = derived.Counted(version.Traits)
	}
	derived.Version, derived.view = version, sync.OnceValue(derived.newView)
	*last = &derived
	return *last
}

// choose changes a copy of the original job, and takes what it can from the last version.
func (j *Job) choose(selection Selection, last *Job) {
	whole := j.Set
	if selection.Nodes != nil {
		if j.chosen = last.chosen; !slices.Equal(selection.Nodes, last.Version.Nodes) {
			if j.chosen = whole.Only(selection.Nodes); j.gathers(selection) {
				j.chosen = j.chosen.Gathered(j.Store)
			}
		}
		j.Set, j.Rules, j.Options.Exact = j.chosen, rules.None(j.chosen), false
	}
	if selection.Shuffled {
		j.Set = j.WithLayersShuffled(whole, j.Options.Seed)
	}
	if selection.Samples != nil {
		// Picking samples is quicker than fetching them, unless they lie in many pieces.
		var store blocks.Store
		if j.gathers(selection) {
			store = j.Store
		}
		j.Set = j.Subset(j.Data.Subset(selection.Samples), selection.Samples, store)
	}
	if j.Set != whole {
		j.Options.AllPairs = false
	}
	if selection.Nodes != nil {
		j.Options.Factors = min(j.Options.Factors, j.Samples/4, int(j.Size())/2)
	}
}

// gathers reports whether the variables are so few that they are worth blocks of their own.
func (j *Job) gathers(selection Selection) bool {
	return j.Store != nil && selection.Nodes != nil && 4*len(selection.Nodes) <= int(j.shared.original.Size())
}

// Stored returns what the driver has learnt of the version's blocks.
func (j *Job) Stored() (stored Stored) {
	if j.gathers(j.Version.Selection) {
		stored.Gathered = j.chosen.Table.Refs()
	}
	if j.Version.Samples != nil {
		stored.Subset = j.Table.Refs()
	}
	if j.Set != nil && j.Store != nil {
		stored.View = j.View().Refs()
	}
	return stored
}

// Adopt passes that on to the same version in another process.
func (j *Job) Adopt(stored Stored) *Job {
	if stored.Gathered != nil {
		j.chosen.Table.Adopt(stored.Gathered)
	}
	if stored.Subset != nil {
		j.Table.Adopt(stored.Subset)
	}
	if stored.View != nil {
		j.View().Adopt(stored.View)
	}
	return j
}
