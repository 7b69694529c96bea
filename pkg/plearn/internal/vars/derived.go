package vars

import (
	"cmp"
	"maps"
	"slices"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
)

// The sets here follow from another. None reads a value until one of its own is read.

// origin is a set with the same variables, and those of each block that is computed from it.
type origin struct {
	*Set
	members [][]int32
}

// Nodes returns those of some variables.
func (s *Set) Nodes(variables []int32) []int32 { return pick(s.NodeOf, variables) }

// Only returns the set of some nodes, which are variables, without the outcomes.
func (s *Set) Only(nodes []int32) *Set {
	kept := make([]int32, len(nodes))
	for i, node := range nodes {
		kept[i] = s.VariableOf[node]
	}
	slices.Sort(kept)
	only := *s
	only.Traits, only.NodeOf, only.places, only.Outcomes = pick(s.Traits, kept), pick(s.NodeOf, kept), pick(s.places, kept), nil
	only.number(len(s.VariableOf), func(v int32) string { return s.Layer(kept[v]) })
	return &only
}

func pick[T any](all []T, places []int32) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = all[place]
	}
	return picked
}

// Gathered returns the set in blocks that hold nothing else, one for each that it lies in
// now. A worker that reads a few variables from all over a study then fetches little more.
func (s *Set) Gathered(store blocks.Store) *Set {
	byBlock := make([][]int32, s.Table.Len())
	for v, place := range s.places {
		byBlock[place.Block] = append(byBlock[place.Block], int32(v))
	}
	return s.derive(slices.DeleteFunc(byBlock, func(members []int32) bool { return members == nil }), store, func(_ int32, values prepare.Values) prepare.Values { return values })
}

// Changed returns the set with a change made to each variable's values.
func (s *Set) Changed(change func(v int32, values prepare.Values) prepare.Values) *Set {
	return s.derive(s.runs(s.Samples), nil, change)
}

// runs cuts the variables into blocks, in their order.
func (s *Set) runs(samples int) [][]int32 {
	return slices.Collect(slices.Chunk(s.Range(0, s.Size()), blocks.Columns(samples)))
}

// Range lists the variables in [from, to).
func (s *Set) Range(from, to int32) []int32 {
	variables := make([]int32, to-from)
	for i := range variables {
		variables[i] = from + int32(i)
	}
	return variables
}

func (s *Set) derive(members [][]int32, store blocks.Store, change func(v int32, values prepare.Values) prepare.Values) *Set {
	derived := *s
	derived.places, derived.from = make([]Place, s.Size()), &origin{s, members}
	for block, variables := range members {
		for i, v := range variables {
			derived.places[v] = Place{int32(block), int32(i)}
		}
	}
	derived.Table = blocks.NewTable(len(members), store, func(block int) *[]prepare.Values {
		values := make([]prepare.Values, len(members[block]))
		parallel.Each(len(values), func(i int) { values[i] = change(members[block][i], s.Values(members[block][i])) })
		return &values
	})
	return &derived
}

// Subset returns the set on some samples, given in ascending order, for which the data
// must be given too. Every variable stays in use. Its Traits are still those of all samples,
// until it is Counted. The store may be nil.
func (s *Set) Subset(data *prepare.Data, samples []int, store blocks.Store) *Set {
	subset := s.derive(s.runs(len(samples)), store, func(_ int32, values prepare.Values) prepare.Values { return values.Subset(samples) })
	subset.Data, subset.Samples, subset.Outcomes = data, len(samples), slices.Clone(s.Outcomes)
	for i := range subset.Outcomes {
		o := &subset.Outcomes[i]
		o.Values = o.Subset(samples)
		o.Missing, o.Minority = o.Counts(len(samples))
	}
	return subset
}

// Members returns the variables of one block of a Gathered set, or of a Subset.
func (s *Set) Members(block int) []int32 { return s.from.members[block] }

// Count returns the traits that the variables of one block have in a Subset.
func (s *Set) Count(block int) []Traits {
	traits := pick(s.Traits, s.Members(block))
	for i, v := range s.Members(block) {
		missing, minority := s.Values(v).Counts(s.Samples)
		traits[i].Missing, traits[i].Minority = float32(missing)/float32(s.Samples), int32(minority)
	}
	return traits
}

// Counted returns a Subset with what Count gave for all its blocks.
func (s *Set) Counted(traits []Traits) *Set {
	counted := *s
	counted.Traits = traits
	return &counted
}

// WithLayersShuffled returns the set with the samples of each layer in an order of its own,
// so that every link within a layer stays, and none between two is real. The layer that is
// largest in the whole study keeps its order, and with it the covariates. The burden goes
// with the mutations.
func (s *Set) WithLayersShuffled(whole *Set, seed uint64) *Set {
	sizes, places := map[string]int{}, map[string][]int{}
	for _, v := range whole.Originals {
		sizes[whole.Layer(v)]++
	}
	for _, layer := range slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(sizes[b]-sizes[a], cmp.Compare(a, b)) })[1:] {
		places[layer] = prepare.NewShuffle(seed, layer+":").Places(s.Samples)
	}
	moved := s.Changed(func(v int32, values prepare.Values) prepare.Values {
		if own := places[s.Layer(v)]; own != nil {
			return values.Shuffled(own)
		}
		return values
	})
	if own, data := places[dataset.LayerMutations], *s.Data; own != nil {
		data.Burden, moved.Data = prepare.Values{Predictor: data.Burden}.Shuffled(own).Predictor, &data
	}
	return moved
}

// Needs lists the stored blocks that the values of some variables are read or computed from.
func (s *Set) Needs(variables []int32) []blocks.Need {
	wanted := make([]bool, s.Table.Len())
	for _, v := range variables {
		wanted[s.places[v].Block] = true
	}
	var needs []blocks.Need
	var sources []int32
	for block := range wanted {
		if stored := s.Table.Refs() != nil; wanted[block] && stored {
			needs = append(needs, s.Table.Needs(block, block+1)...)
		} else if wanted[block] && s.from != nil {
			sources = append(sources, s.from.members[block]...)
		}
	}
	if sources != nil {
		return s.from.Needs(sources)
	}
	return needs
}
