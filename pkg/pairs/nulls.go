package pairs

import (
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/parallel"
)

// NullModel is what a Screen needs to know of a variable's null model.
type NullModel struct {
	Given []int32
	// Residuals stand in for the variable's own columns if its model is not
	// least squares on all samples; the estimate is then a score test's.
	Residuals [][]float32
	// Length, unless zero, is that of a logistic model's residuals before they were scaled. Carried needs it.
	Length float32
	// Lost counts the samples that the model lacks, at which its Residuals are zero.
	Lost int
	// HasGaps is set if the variable itself lacks some, at which its columns are zero.
	HasGaps bool
	// Margin is at least that of any pair with the variable as response.
	Margin float64
	// WideMargin is added to it for a predictor of several columns, as far as the
	// further degrees of freedom make up for it.
	WideMargin float64
	// Floor is the lowest score of those pairs that matters.
	Floor float64
	// Leeway is only kept, for the caller.
	Leeway Leeway
}

// Leeway is what a null model adds to the margins of its tests.
type Leeway struct {
	Discrete, Continuous float32 // for such a predictor
	Lost                 float32 // the share of the samples that it lacks
}

// NullModels holds every variable's, in a table with a block for each part of the Space.
type NullModels struct {
	Table *blocks.Table[NullPart]

	space *Space
	// members lists the columns of all variables that are in some blanket. Their products
	// with a panel are the first rows of a Gram matrix, and one batch of responses follows.
	members   []column
	memberRow []int32 // each variable's first place among the members, or -1
}

type column struct{ variable, place int32 }

// NullPart is the null models of one part's variables.
type NullPart struct {
	nodes   []screenNode // in the order of the pass
	places  []int32      // of each variable in nodes
	batches []batch
	// regressions has one for each column of each response, and firstOf gives the node
	// whose first that is, or -1.
	regressions kernel.Regressions
	firstOf     []int32
}

type screenNode struct {
	variable    int32
	ownRows     bool        // the response is not among the members
	residuals   [][]float32 // as in NullModel
	length      float32     // as in NullModel
	regressions Range       // in its part
	given       int32       // the number of columns that they are given
	lost        int32       // as in NullModel
	hasGaps     bool
	// bounds are the shares that predictors of one column, two, and so on need. The last serves for any more.
	bounds [4]float32
	unit   float32 // the least of them, but positive
	leeway Leeway
}

// batch is some nodes, whose regressions fit in one rowBlock.
type batch struct {
	rows, nodes, regressions Range // the rows are those that are not members
	wide                     bool  // some node has several regressions
}

func (b batch) next() batch {
	after := func(r Range) Range { return Range{r.To, r.To} }
	return batch{rows: after(b.rows), nodes: after(b.nodes), regressions: after(b.regressions)}
}

// NewNullModels takes each variable's blanket, and a function that fits the models of some
// variables, given those. That is called for each part as it is needed. The store may be nil.
func NewNullModels(space *Space, blankets [][]int32, store blocks.Store, fit func(variables Range) []NullModel) *NullModels {
	s := &NullModels{space: space, memberRow: slices.Repeat([]int32{-1}, len(blankets))}
	for _, blanket := range blankets {
		for _, member := range blanket {
			s.memberRow[member] = 0
		}
	}
	for v := range space.Variables() {
		if s.memberRow[v] == 0 {
			s.memberRow[v] = int32(len(s.members))
			for c := range int32(space.Width(v)) {
				s.members = append(s.members, column{v, c})
			}
		}
	}
	s.Table = blocks.NewTable(space.Parts(), store, func(part int) *NullPart {
		variables := space.PartVariables(part)
		return s.newPart(variables.From, fit(variables))
	})
	return s
}

func (s *NullModels) newPart(first int32, models []NullModel) *NullPart {
	part := &NullPart{nodes: make([]screenNode, len(models)), places: make([]int32, len(models))}
	// A class's rows are skipped together, and equal sizes side by side make the
	// kernel's branches predictable.
	order := make([]uint64, len(models))
	for i, model := range models {
		order[i] = uint64(s.space.mask.class[int(first)+i])<<48 | uint64(uint16(len(model.Given)))<<32 | uint64(i)
	}
	slices.Sort(order)

	gramRows, open := make([]int32, len(models)), batch{}
	for i, key := range order {
		node, v := &part.nodes[i], first+int32(key)
		node.variable, node.residuals = v, models[v-first].Residuals
		part.places[v-first], gramRows[i] = int32(i), s.memberRow[v]
		width := int32(len(s.appendResponse(nil, node)))
		if open.regressions.Len()+int(width) > rowBlock {
			part.batches, open = append(part.batches, open), open.next()
		}
		if node.ownRows = node.residuals != nil || s.memberRow[v] < 0; node.ownRows {
			gramRows[i] = int32(len(s.members) + open.rows.Len())
			open.rows.To += width
		}
		node.regressions = Range{open.regressions.To, open.regressions.To + width}
		open.nodes.To, open.regressions.To, open.wide = open.nodes.To+1, node.regressions.To, open.wide || width > 1
	}
	part.batches = append(part.batches, open)
	regressions := make([]kernel.Regression, open.regressions.To)
	part.firstOf = slices.Repeat([]int32{-1}, len(regressions))
	parallel.Each(len(models), func(i int) {
		if node := &part.nodes[i]; copy(regressions[node.regressions.From:], s.regress(node, models[node.variable-first], gramRows[i])) > 0 {
			part.firstOf[node.regressions.From] = int32(i)
		}
	})
	part.regressions = kernel.Join(regressions)
	return part
}

// regression returns that of one of a node's columns.
func (s *NullModels) regression(node *screenNode, column int) kernel.Regression {
	return s.Table.At(s.space.PartOf(node.variable)).regressions.At(node.regressions.From + int32(column))
}

func (s *NullModels) node(v int32) *screenNode {
	index := s.space.PartOf(v)
	part := s.Table.At(index)
	return &part.nodes[part.places[v-s.space.PartVariables(index).From]]
}

// Leeway returns that of a variable's NullModel.
func (s *NullModels) Leeway(v int32) Leeway { return s.node(v).leeway }

func (s *NullModels) memberColumn(row int32) []float32 {
	return s.space.Column(s.members[row].variable, int(s.members[row].place))
}

// appendResponse appends the columns that stand for a node as the response.
func (s *NullModels) appendResponse(dst [][]float32, node *screenNode) [][]float32 {
	for c := 0; node.residuals == nil && c < s.space.Width(node.variable); c++ {
		dst = append(dst, s.space.Column(node.variable, c))
	}
	return append(dst, node.residuals...)
}

// regress orthonormalises the blanket's rows and then each response row, in
// terms of their coefficients.
func (s *NullModels) regress(node *screenNode, model NullModel, gramRow int32) (regressions []kernel.Regression) {
	var given []int32
	var weights []float32
	var inverse [][]float64
	extend := func(column []float32) (combination []float64, left float64) {
		dots := make([]float64, len(given))
		for i, other := range given {
			dots[i] = float64(kernel.Dot32(column, s.memberColumn(other)))
		}
		combination, left = make([]float64, len(given)+1), 1.0
		combination[len(given)] = 1
		for _, earlier := range inverse {
			var along float64
			for i, weight := range earlier {
				along += weight * dots[i]
			}
			for i, weight := range earlier {
				combination[i] -= along * weight
			}
			left -= along * along
		}
		return combination, left
	}
	scaled := func(weights []float32, combination []float64, left float64) []float32 {
		for i := range combination {
			combination[i] /= math.Sqrt(left)
			weights = append(weights, float32(combination[i]))
		}
		return weights
	}
	for _, member := range model.Given {
		for c := range int32(s.space.Width(member)) {
			if combination, left := extend(s.space.Column(member, int(c))); left > 1e-5 {
				weights = scaled(weights, combination, left)
				given, inverse = append(given, s.memberRow[member]+c), append(inverse, combination)
			}
		}
	}
	responses := s.appendResponse(nil, node)
	for c, column := range responses {
		// Understating what is left of the response can only raise its estimates.
		combination, left := extend(column)
		responses[c] = scaled(slices.Clone(weights), combination, max(left-2e-6*float64(len(given)), 1e-9))
	}
	node.lost, node.hasGaps, node.leeway, node.length = int32(model.Lost), model.HasGaps, model.Leeway, model.Length
	node.given = int32(len(given))
	s.setBounds(node, model)
	for c, all := range responses {
		unit := float64(node.unit)
		regressions = append(regressions, kernel.NewRegression(append(given, gramRow+int32(c)), all, s.space.samples, unit, unit/float64(len(responses))))
	}
	return regressions
}

func (s *NullModels) setBounds(node *screenNode, model NullModel) {
	const tiny = 1e-13 // which every share passes
	given, width := int(node.given), node.regressions.Len()
	plain, narrowing := s.space.bound(model.Floor, model.Margin, given, 1, 1), (&Estimator{NullModels: s}).narrowing(node)
	for i := range node.bounds {
		bound := plain
		if s.space.Columns() > int(s.space.Variables()) || width > 1 {
			bound = max(plain, s.space.bound(model.Floor, model.Margin+float64(min(i, 1))*model.WideMargin, given, width, i+1))
		}
		node.bounds[i] = bound * narrowing
	}
	node.unit = max(slices.Min(node.bounds[:]), tiny)
}

func (s *NullModels) estimate(node *screenNode, share float32, predictor int32) Estimate {
	if node.regressions.Len() == 0 {
		return Estimate{DF: 1}
	}
	return s.space.estimate(share, int(node.given), node.variable, predictor, node.regressions.Len())
}
