// Package vars numbers the variables that a run uses.
//
// There are two numberings. A node is an index into the prepared data, which
// holds every input variable in name order and then the decoys; results speak of
// nodes. A variable is an index among those in use, which are sorted by their
// number of columns so that the screens can take them in blocks; stages speak of
// variables. An outcome is a node but no variable, so no blanket can hold it.
//
// The variables' values lie in blocks, which only tiles may read. Their names and
// descriptions stay with the driver, and tiles know only their Traits.
package vars

import (
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/buckets"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/glm"
)

// FewCarriers is the size of its smallest class below which a discrete response
// counts as rare: one predictor can then nearly separate it.
const FewCarriers = 25

// Set is the variables in use, on some samples. It never changes.
type Set struct {
	// Data has the covariates. Its Variables have no Values, but for outcomes, and a worker has none.
	Data       *prepare.Data
	Samples    int
	Traits     []Traits
	NodeOf     []int32 // each variable's node
	VariableOf []int32 // the reverse, for nodes in use
	Inputs     int     // the number of nodes that are not decoys
	Originals  []int32 // the variables that are not decoys
	Groups     []Group
	GroupOf    []int32 // each variable's place in Groups
	Outcomes   []Outcome

	places []Place // of each variable's values
	// Table holds those, and from tells what it is computed from, unless that is the data as read.
	Table *Table  `flat:"-"`
	from  *origin `flat:"-"`
}

// Table is blocks of prepared values.
type Table = blocks.Table[[]prepare.Values]

// Place is where a Table has a variable's values.
type Place struct{ Block, Index int32 }

// Outcome is a time to an event that is in use.
type Outcome struct {
	Node int32
	prepare.Variable
}

// Traits is all that is known of a variable without reading its values. The screens ask
// for it with every pair that they report, so it is small enough to stay in the cache.
type Traits struct {
	Missing        float32 // the share of samples
	Minority       int32   // as in prepare.Variable
	Width, Classes uint8   // its columns as a predictor, and as a response
	Discrete       bool    // as a response
	Factor         bool    // it is discrete as a predictor too
	Merged         bool    // the response has fewer values than the predictor
	Mutation       bool
}

// TraitsOf returns those of a variable that predicts.
func TraitsOf(v *prepare.Variable, samples int) Traits {
	return Traits{
		Missing: float32(v.Missing) / float32(samples), Minority: int32(v.Minority), Width: uint8(len(v.Predictor.Columns)), Classes: uint8(len(v.Response.Columns)),
		Discrete: v.Response.Family() != glm.Gaussian, Factor: v.Predictor.Discrete, Merged: v.Response != v.Predictor, Mutation: v.Layer == dataset.LayerMutations,
	}
}

// Possible reports whether some variable could have them.
func (t Traits) Possible() bool {
	return t.Width >= 1 && t.Width < prepare.MaxLevels && t.Classes >= 1 && t.Classes <= t.Width && t.Missing >= 0 && t.Missing <= 1 && t.Minority >= 0
}

// New numbers the data's variables, of which those past the inputs are decoys. It takes the
// traits of each Input, and the place of its values in the table. A decoy has its
// original's, until the set is Changed.
func New(data *prepare.Data, inputs int, traits []Traits, places []Place, table *Table) *Set {
	s := &Set{Data: data, Samples: data.Samples, Inputs: inputs, Table: table}
	for node := range data.Variables {
		if v := &data.Variables[node]; v.IsOutcome() {
			s.Outcomes = append(s.Outcomes, Outcome{int32(node), *v})
		}
	}
	inputOf := make([]int32, len(data.Variables))
	s.NodeOf, _ = buckets.Sort(func(yield func(int32) bool) {
		for node := range data.Variables {
			if v := &data.Variables[node]; v.Predicts() {
				if inputOf[node] = int32(v.Input); !yield(int32(node)) {
					return
				}
			}
		}
	}, prepare.MaxLevels, func(node int32) int32 { return int32(traits[inputOf[node]].Width) })
	s.Traits, s.places = make([]Traits, len(s.NodeOf)), make([]Place, len(s.NodeOf))
	for v, node := range s.NodeOf {
		s.Traits[v], s.places[v] = traits[inputOf[node]], places[inputOf[node]]
	}
	s.number(len(data.Variables), func(v int32) string { return s.Described(v).Layer })
	return s
}

// number fills in what follows from NodeOf, among so many nodes.
func (s *Set) number(nodes int, layerOf func(v int32) string) {
	s.VariableOf, s.Originals, s.Groups, s.GroupOf = make([]int32, nodes), make([]int32, 0, s.Size()), nil, make([]int32, s.Size())
	for v := range s.Size() {
		if s.VariableOf[s.NodeOf[v]] = v; !s.IsDecoy(s.NodeOf[v]) {
			s.Originals = append(s.Originals, v)
		}
		s.GroupOf[v] = s.group(Group{layerOf(v), s.Discrete(v)})
	}
}

// Size returns p, the number of variables.
func (s *Set) Size() int32 { return int32(len(s.Traits)) }

// Described returns a variable without its values. Only the driver may ask.
func (s *Set) Described(v int32) *prepare.Variable { return &s.Data.Variables[s.NodeOf[v]] }

// Values returns those of a variable. Only a tile may ask.
func (s *Set) Values(v int32) prepare.Values {
	place := s.places[v]
	return (*s.Table.At(int(place.Block)))[place.Index]
}

// Layer returns a variable's.
func (s *Set) Layer(v int32) string { return s.Groups[s.GroupOf[v]].Layer }

// Minority returns the size of a discrete response's smallest class.
func (s *Set) Minority(v int32) int { return int(s.Traits[v].Minority) }

// BothMutations tells the pairs that always take Firth's penalty. Without it, the
// few tumours with very many mutations make all genes look linked.
func (s *Set) BothMutations(v, w int32) bool { return s.Traits[v].Mutation && s.Traits[w].Mutation }

// Outcome returns a node that is one, or else nil.
func (s *Set) Outcome(node int32) *prepare.Variable {
	for i := range s.Outcomes {
		if s.Outcomes[i].Node == node {
			return &s.Outcomes[i].Variable
		}
	}
	return nil
}

// Node returns an outcome or a variable, with its values.
func (s *Set) Node(node int32) *prepare.Variable {
	if outcome := s.Outcome(node); outcome != nil {
		return outcome
	}
	return s.With(s.VariableOf[node], s.Values(s.VariableOf[node]))
}

// With returns a variable with these values, and as much of its description as is here.
func (s *Set) With(v int32, values prepare.Values) *prepare.Variable {
	var whole prepare.Variable
	if s.Data.Variables != nil {
		whole = *s.Described(v)
	}
	whole.Values, whole.Layer, whole.Minority, whole.Missing = values, s.Layer(v), s.Minority(v), len(values.Predictor.Missing)
	return &whole
}

// Has reports whether v is the number of a variable.
func (s *Set) Has(v int32) bool { return v >= 0 && v < s.Size() }

// IsDecoy reports whether a node is a permuted copy of an input.
func (s *Set) IsDecoy(node int32) bool { return int(node) >= s.Inputs }

// Discrete reports whether v has any model but the Gaussian as a response.
func (s *Set) Discrete(v int32) bool { return s.Traits[v].Discrete }

// LeastSquares reports whether the model of a response given some variables is a
// linear regression on all samples. Its tests then follow from correlations.
func (s *Set) LeastSquares(response int32, given []int32) bool {
	return !s.Discrete(response) && s.Traits[response].Missing == 0 && !slices.ContainsFunc(given, func(v int32) bool { return s.Traits[v].Missing > 0 })
}

// Reversed reports whether only the partner is Gaussian, so that the pair's
// linear estimate is exact for the test in which the partner responds.
func (s *Set) Reversed(v, partner int32) bool { return s.Discrete(v) && !s.Discrete(partner) }

// CarriersPerColumn bounds a discrete response's blanket by its rarest class. With
// fewer samples a column, a selected blanket separates the response by chance.
const CarriersPerColumn = 4

// MostGiven returns n/log n, the most columns that the theory of sure screening
// lets a test be given (Fan and Lv, 2008).
func (s *Set) MostGiven() int { return int(float64(s.Samples) / math.Log(float64(s.Samples))) }

// Columns counts the columns of all variables, as predictors.
func (s *Set) Columns() (columns int) {
	for _, traits := range s.Traits {
		columns += int(traits.Width)
	}
	return columns
}

// Without appends to dst[:0] the list less one variable.
func Without(dst, list []int32, omitted int32) []int32 {
	return slices.DeleteFunc(append(dst[:0], list...), func(v int32) bool { return v == omitted })
}
