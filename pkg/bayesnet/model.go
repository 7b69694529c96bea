package bayesnet

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/naming"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/graph"
)

// The values of Node.Role, which is empty for a variable of the network.
const (
	RoleCovariate = "covariate"
	RoleBurden    = "burden"
	RoleFactor    = "factor"
)

// The values of Node.Family.
const (
	FamilyTable       = "table"
	FamilyLinear      = "linear"
	FamilyLogistic    = "logistic"
	FamilyMultinomial = "multinomial"
)

const (
	// MaxTable is the most entries that one node's table may have.
	MaxTable = 1 << 24
	// rowTolerance is how far from one a row may sum, as published tables are rounded.
	rowTolerance = 1e-6 + 1e-12
)

// Node is a variable and its distribution given its parents.
type Node struct {
	Name  string `json:"name"`
	Layer string `json:"layer,omitempty"`
	Role  string `json:"role,omitempty"`
	// Members names the variables that a group stands for, the most like it first. Recoded
	// are those of them whose values are not the node's, such as a mirror image.
	Members []string `json:"members,omitempty"`
	Recoded []string `json:"recoded,omitempty"`
	prepare.Coding
	Parents []int32 `json:"parents,omitempty"`
	// Undecided is true if an arc at this node could as well point the other way.
	Undecided bool `json:"undecided,omitempty"`

	// Table has a row of probabilities for each combination of the parents'
	// states, with the last parent changing fastest.
	Table []float64 `json:"table,omitempty"`
	// Weights, where there is no table, is an intercept and then a coefficient
	// for each continuous parent and for each state but the first of a discrete
	// one. They give a number's mean, or the log odds of the second state
	// against the first. Those of further states follow.
	Weights []float64 `json:"weights,omitempty"`
	// SD is a number's standard deviation about its mean.
	SD float64 `json:"sd,omitempty"`
}

// Family names the node's kind of distribution.
func (n *Node) Family() string {
	switch {
	case len(n.States) == 0:
		return FamilyLinear
	case n.Table != nil:
		return FamilyTable
	case len(n.States) == 2:
		return FamilyLogistic
	}
	return FamilyMultinomial
}

// Model is a Bayesian network. Only its nodes' parameters may be changed.
type Model struct {
	Nodes    []Node
	Graph    *graph.DAG
	Outcomes []Outcome
	// Hashed is true if the model was read from a file that holds its hash, and Altered if it does not match that.
	Hashed, Altered bool

	order, rank []int32
	states      []int32 // apart from Nodes, to stay in the cache
	names       *naming.Index
}

// Structure returns a model whose parameters are yet to be set. Its error is a
// *dataset.InputError.
func Structure(nodes []Node) (*Model, error) {
	m := &Model{Nodes: nodes, rank: make([]int32, len(nodes)), states: make([]int32, len(nodes))}
	var arcs []graph.Edge
	m.names = naming.New(len(nodes), func(v int32) (string, string) { return nodes[v].Name, nodes[v].Layer })
	m.names.Members = func(v int32) []string { return nodes[v].Members }
	named := make(map[string]bool, len(nodes))
	for v := range nodes {
		node := &nodes[v]
		if named[node.Name] {
			return nil, &dataset.InputError{Problem: fmt.Sprintf("two nodes are named %q", node.Name), Remedy: "rename one"}
		}
		named[node.Name], m.states[v] = true, int32(len(node.States))
		for i, parent := range node.Parents {
			if parent < 0 || int(parent) >= len(nodes) || int(parent) == v || slices.Contains(node.Parents[:i], parent) {
				return nil, &dataset.InputError{Problem: node.Name + " has a parent that is unknown, repeated or itself, which is a cycle"}
			}
			arcs = append(arcs, graph.Edge{From: parent, To: int32(v)})
		}
	}
	var err error
	if m.Graph, err = graph.NewDAG(len(nodes), arcs); err != nil {
		return nil, &dataset.InputError{Problem: "the arcs form a cycle through " + nodes[onCycle(nodes)].Name, Remedy: "remove or reverse one of them"}
	}
	m.order = m.Graph.Order()
	for rank, v := range m.order {
		m.rank[v] = int32(rank)
	}
	return m, nil
}

// onCycle returns a node that is its own ancestor.
func onCycle(nodes []Node) (found int32) {
	open, closed := make([]bool, len(nodes)), make([]bool, len(nodes))
	var search func(v int32) bool
	search = func(v int32) bool {
		if open[v] {
			found = v
			return !closed[v]
		}
		open[v] = true
		closed[v] = !slices.ContainsFunc(nodes[v].Parents, search)
		return !closed[v]
	}
	for v := int32(0); !search(v); v++ {
	}
	return found
}

// New checks the nodes, and makes each row of their tables sum to exactly one.
// Its error is a *dataset.InputError.
func New(nodes []Node) (*Model, error) {
	m, err := Structure(nodes)
	if err != nil {
		return nil, err
	}
	for v := range nodes {
		if err := m.check(int32(v)); err != nil {
			return nil, &dataset.InputError{Problem: nodes[v].Name + ": " + err.Error()}
		}
	}
	return m, nil
}

func (m *Model) check(v int32) error {
	node, states := &m.Nodes[v], m.States(v)
	if node.Family() != FamilyTable {
		if len(node.Weights) != m.Columns(v)*m.Predictors(v) || node.Table != nil || states == 0 && !(node.SD > 0) {
			return fmt.Errorf("it lacks the parameters of a %s distribution", node.Family())
		}
		return cmp.Or(node.checkSizes(), node.Check())
	}
	if len(node.Table) == 0 || len(node.Table) != states*m.Rows(v) {
		return fmt.Errorf("its table has %d entries, which does not fit its states and parents", len(node.Table))
	}
	for i := range m.Rows(v) {
		row := node.Table[i*states:][:states]
		if err := checkRow(row); err != nil {
			return err
		}
		floats.Scale(1/floats.Sum(row), row)
	}
	return node.Check()
}

// checkSizes refuses parameters from which an answer would overflow. Weights and
// deviations are in standard scores, so that a fit's are many orders within these bounds.
func (n *Node) checkSizes() error {
	const mostScore, leastSD, mostValue = 1e12, 1e-30, 1e100
	for _, value := range append([]float64{n.SD}, n.Weights...) {
		if !(math.Abs(value) <= mostScore) {
			return fmt.Errorf("it has the parameter %g, and none may be beyond ±%g", value, mostScore)
		}
	}
	if n.SD > 0 && n.SD < leastSD {
		return fmt.Errorf("its sd is %g, and may not be under %g", n.SD, leastSD)
	}
	if value := max(math.Abs(n.Centre), n.Spread); !(value <= mostValue) {
		return fmt.Errorf("its centre or spread is %g, and may not be beyond ±%g", value, mostValue)
	}
	return nil
}

func checkRow(row []float64) error {
	if floats.Min(row) < 0 {
		return fmt.Errorf("its table has the negative probability %g", floats.Min(row))
	}
	if sum := floats.Sum(row); !(math.Abs(sum-1) <= rowTolerance) {
		return fmt.Errorf("a row of its table sums to %.8g, and must sum to one", sum)
	}
	return nil
}

// Order lists the nodes, each after its parents. Callers must not change it.
func (m *Model) Order() []int32 { return m.order }

// Rank is a node's place in Order.
func (m *Model) Rank(v int32) int { return int(m.rank[v]) }

// SortByRank puts some nodes in Order.
func (m *Model) SortByRank(nodes []int32) {
	for i, v := range nodes {
		nodes[i] = m.rank[v]
	}
	slices.Sort(nodes)
	for i, rank := range nodes {
		nodes[i] = m.order[rank]
	}
}

// States counts a node's states, of which a number has none.
func (m *Model) States(v int32) int { return int(m.states[v]) }

// Predictors counts the linear predictors of a node that has Weights.
func (m *Model) Predictors(v int32) int {
	if m.states[v] == 0 {
		return 1
	}
	return m.States(v) - 1
}

// Columns counts the weights of one of a node's predictors.
func (m *Model) Columns(v int32) int {
	columns := 1
	for _, parent := range m.Nodes[v].Parents {
		columns += m.Predictors(parent)
	}
	return columns
}

// Rows counts the rows of a node's table, or is 0 if it can have none: it or a
// parent is a number, or the table would be larger than MaxTable.
func (m *Model) Rows(v int32) int {
	rows := min(m.States(v), 1)
	for _, parent := range m.Nodes[v].Parents {
		if rows *= m.States(parent); rows*m.States(v) > MaxTable {
			return 0
		}
	}
	return rows
}

// Row returns the row of a node's table that its parents' values select.
func (m *Model) Row(v int32, values []float64) (row int) {
	for _, parent := range m.Nodes[v].Parents {
		row = row*m.States(parent) + int(values[parent])
	}
	return row
}

// Unknown returns a list of values in which nothing is known.
func (m *Model) Unknown() []float64 { return slices.Repeat([]float64{math.NaN()}, len(m.Nodes)) }

// Mean returns a number's mean given its parents' values.
func (m *Model) Mean(v int32, values []float64) float64 {
	return m.predictor(m.Nodes[v].Weights, m.Nodes[v].Parents, values)
}

func (m *Model) predictor(weights []float64, parents []int32, values []float64) float64 {
	sum, at := weights[0], 1
	for _, parent := range parents {
		states := int(m.states[parent])
		if states == 0 {
			sum += weights[at] * values[parent]
			at++
			continue
		}
		if state := int(values[parent]); state > 0 {
			sum += weights[at+state-1]
		}
		at += states - 1
	}
	return sum
}

// Probabilities returns those of a node's states given its parents' values, in
// the memory of the model or of room.
func (m *Model) Probabilities(v int32, values, room []float64) []float64 {
	node, states := &m.Nodes[v], m.States(v)
	if node.Table != nil {
		return node.Table[m.Row(v, values)*states:][:states]
	}
	room = append(room[:0], 0)
	var top, total float64
	for state := range states - 1 {
		odds := m.predictor(node.Weights[state*len(node.Weights)/(states-1):], node.Parents, values)
		room, top = append(room, odds), max(top, odds)
	}
	for state, odds := range room {
		room[state] = math.Exp(max(odds-top, -700))
		total += room[state]
	}
	for state := range room {
		room[state] /= total
	}
	return room
}

// LogDensity returns that of a node's value given its parents' values.
func (m *Model) LogDensity(v int32, values []float64) float64 {
	if m.states[v] == 0 {
		sd := m.Nodes[v].SD
		z := (values[v] - m.Mean(v, values)) / sd
		return -z*z/2 - math.Log(sd*math.Sqrt2*math.SqrtPi)
	}
	if node := &m.Nodes[v]; m.states[v] == 2 && node.Table == nil {
		odds := (2*values[v] - 1) * m.predictor(node.Weights, node.Parents, values)
		return min(odds, 0) - math.Log(1+math.Exp(-math.Abs(odds)))
	}
	var room [prepare.MaxLevels]float64
	return math.Log(m.Probabilities(v, values, room[:])[int(values[v])])
}

// Draw sets a node's value at random, given its parents' values.
func (m *Model) Draw(v int32, values []float64, rng *rand.Rand) {
	if m.states[v] == 0 {
		values[v] = m.Mean(v, values) + m.Nodes[v].SD*rng.NormFloat64()
		return
	}
	var room [prepare.MaxLevels]float64
	values[v] = float64(Choose(m.Probabilities(v, values, room[:]), rng))
}

// Choose draws an index with these probabilities.
func Choose(probabilities []float64, rng *rand.Rand) (chosen int) {
	left := rng.Float64()
	for i, probability := range probabilities {
		if probability > 0 {
			if chosen, left = i, left-probability; left < 0 {
				break
			}
		}
	}
	return chosen
}

// Cut returns the model in which these nodes have lost their parents. Evidence
// on them is then an intervention.
func (m *Model) Cut(nodes []int32) (*Model, error) {
	if len(nodes) == 0 {
		return m, nil
	}
	cut := slices.Clone(m.Nodes)
	for _, v := range nodes {
		node := &cut[v]
		node.Parents, node.Table, node.Weights, node.SD = nil, nil, make([]float64, m.Predictors(v)), 1
	}
	return Structure(cut)
}
