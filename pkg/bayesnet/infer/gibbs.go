package infer

import (
	"math"
	"math/rand/v2"
	"slices"
)

// chain is a Gibbs sampler, whose state is the problem's values. It takes one problem
// after another in the same memory.
//
// An unknown number has a column, and any other unknown node an indicator for each state. The
// linear families add up to one quadratic form in those, however many they are, and a family
// with one unknown member that has states joins it. The others are computed at each step.
type chain struct {
	*problem
	rng     *rand.Rand
	sites   []site // of each unknown node
	columns []column
	z       []float64 // each column's value
	curves  []logistic
	work    float64 // of a sweep

	terms       []coefficient // working memory
	members     []int
	tried       []logistic
	likelihoods []product
	shares      []float64
}

// site is an unknown node, and the families outside the quadratic form that mention it.
type site struct {
	node           int32
	states, first  int // the latter is a column
	curves         []mention
	tables, others []int32
}

// mention is a node's coefficients in a logistic family, or nil in its own.
type mention struct {
	curve  int
	slopes []float64
}

// logistic is a binary family's log odds, and one over the chance of its state.
type logistic struct {
	family        int32
	odds, divisor float64
}

// column has z(pull - Σ couplings) - curvature z²/2 as its share of the log density.
type column struct {
	pull, curvature float64
	spread          float64 // one over the square root of the curvature
	couplings       []coefficient
}

type coefficient struct {
	column int
	weight float64
}

// extended returns the list with one more entry, which keeps the memory that it had before.
func extended[T any](list []T) ([]T, *T) {
	list = slices.Grow(list, 1)[:len(list)+1]
	return list, &list[len(list)-1]
}

func (c *chain) set(p *problem, rng *rand.Rand) {
	c.problem, c.rng, c.sites, c.columns, c.curves, c.work = p, rng, c.sites[:0], c.columns[:0], c.curves[:0], 0
	for _, v := range p.unknown {
		var s *site
		c.sites, s = extended(c.sites)
		*s = site{v, p.model.States(v), len(c.columns), s.curves[:0], s.tables[:0], s.others[:0]}
		for range max(s.states, 1) {
			var own *column
			c.columns, own = extended(c.columns)
			*own = column{couplings: own.couplings[:0]}
		}
	}
	for _, v := range p.families {
		c.enter(v)
	}
	c.z = zeroed(c.z, len(c.columns))
	for i := range c.columns {
		own := &c.columns[i]
		own.spread = 1 / math.Sqrt(own.curvature)
		c.work += float64(50 + 2*len(own.couplings))
	}
}

// enter takes in a family.
func (c *chain) enter(v int32) {
	m, node, at := c.model, &c.model.Nodes[v], 1
	c.members, c.terms = c.members[:0], c.terms[:0]
	for _, parent := range node.Parents {
		if isUnknown(c.values[parent]) {
			c.members, c.terms = append(c.members, c.place(parent)), append(c.terms, coefficient{column: at}) // for now, of the weights
		}
		at += m.Predictors(parent)
	}
	if isUnknown(c.values[v]) {
		c.members = append(c.members, c.place(v))
	}
	switch first := &c.sites[c.members[0]]; {
	case m.States(v) == 0:
		c.enterLinear(v)
	case m.States(v) == 1:
	case len(c.members) == 1 && first.states > 0:
		for state := range first.states {
			c.values[first.node] = float64(state)
			c.columns[first.first+state].pull += m.LogDensity(v, c.values)
		}
		c.values[first.node] = math.NaN()
	default:
		c.enterApart(v)
	}
}

func (c *chain) enterLinear(v int32) {
	// The residual is a constant less these terms, all in standard deviations.
	node, parents := &c.model.Nodes[v], len(c.terms)
	inverse := 1 / node.SD
	for k, i := range c.members {
		s := &c.sites[i]
		if c.values[s.node] = 0; k == parents {
			c.terms = append(c.terms, coefficient{s.first, -inverse})
			continue
		}
		for j, weight := range node.Weights[c.terms[k].column:][:c.model.Predictors(s.node)] {
			c.terms = append(c.terms, coefficient{s.first + min(s.states, 1) + j, weight * inverse})
		}
	}
	constant := (c.values[v] - c.model.Mean(v, c.values)) * inverse
	for _, i := range c.members {
		c.values[c.sites[i].node] = math.NaN()
	}
	for _, one := range c.terms[parents:] {
		own := &c.columns[one.column]
		own.pull, own.curvature = own.pull+constant*one.weight, own.curvature+one.weight*one.weight
		for _, other := range c.terms[parents:] {
			if other.column != one.column {
				own.couple(other.column, one.weight*other.weight)
			}
		}
	}
}

func (c *column) couple(other int, weight float64) {
	for i := range c.couplings {
		if c.couplings[i].column == other {
			c.couplings[i].weight += weight
			return
		}
	}
	c.couplings = append(c.couplings, coefficient{other, weight})
}

func (c *chain) enterApart(v int32) {
	node, isCurve := &c.model.Nodes[v], c.model.States(v) == 2 && c.model.Nodes[v].Table == nil
	for k, i := range c.members {
		c.work += 4 * c.workOf([]int32{v})
		switch s := &c.sites[i]; {
		case node.Table != nil:
			s.tables = append(s.tables, v)
		case !isCurve:
			s.others = append(s.others, v)
		case k < len(c.terms):
			s.curves = append(s.curves, mention{len(c.curves), node.Weights[c.terms[k].column:]})
		default:
			s.curves = append(s.curves, mention{curve: len(c.curves)})
		}
	}
	if isCurve {
		c.curves = append(c.curves, logistic{family: v})
	}
}

// begin must follow any change to the values but a sweep's.
func (c *chain) begin() {
	clear(c.z)
	for _, s := range c.sites {
		if value := c.values[s.node]; s.states == 0 {
			c.z[s.first] = value
		} else {
			c.z[s.first+int(value)] = 1
		}
	}
	for k, curve := range c.curves {
		c.curves[k] = c.curveAt(curve.family, c.model.Mean(curve.family, c.values))
	}
}

func (c *chain) curveAt(family int32, odds float64) logistic {
	return logistic{family, odds, divisor(c.values[family], odds)}
}

func (c *chain) sweep() {
	for i := range c.sites {
		if s := &c.sites[i]; s.states == 0 {
			c.stepNumber(s)
		} else {
			c.stepState(s)
		}
	}
}

// pullOn returns a column's slope at zero, given the others.
func (c *chain) pullOn(own *column) float64 {
	pull := own.pull
	for _, other := range own.couplings {
		pull -= other.weight * c.z[other.column]
	}
	return pull
}

func (c *chain) logOthers(s *site) (sum float64) {
	for _, family := range s.others {
		sum += c.model.LogDensity(family, c.values)
	}
	return sum
}

// stepNumber proposes from the quadratic form, and lets the other families accept or refuse.
func (c *chain) stepNumber(s *site) {
	own, old := &c.columns[s.first], c.z[s.first]
	value := (c.pullOn(own)*own.spread + c.rng.NormFloat64()) * own.spread
	if len(s.curves)+len(s.others) == 0 {
		c.values[s.node], c.z[s.first] = value, value
		return
	}
	before, after := product{1, -c.logOthers(s)}, product{part: 1} // each one over a likelihood
	c.values[s.node], c.tried = value, slices.Grow(c.tried[:0], len(s.curves))[:len(s.curves)]
	for j := range s.curves {
		m := &s.curves[j]
		curve := &c.curves[m.curve]
		c.tried[j] = c.curveAt(curve.family, curve.odds+m.slopes[0]*(value-old))
		before.times(curve.divisor)
		after.times(c.tried[j].divisor)
	}
	if before.over(after.logRest-c.logOthers(s)) < after.part*c.rng.Float64() {
		c.values[s.node] = old
		return
	}
	c.z[s.first] = value
	for j := range s.curves {
		c.curves[s.curves[j].curve] = c.tried[j]
	}
}

// of returns what a state adds to the log odds.
func (m *mention) of(state int) float64 {
	if state == 0 || m.slopes == nil {
		return 0
	}
	return m.slopes[state-1]
}

func (c *chain) stepState(s *site) {
	c.likelihoods, c.tried = c.likelihoods[:0], c.tried[:0]
	old := int(c.values[s.node])
	c.z[s.first+old] = 0
	for state := range s.states {
		c.values[s.node] = float64(state)
		own := &c.columns[s.first+state]
		all := product{1, c.pullOn(own) - own.curvature/2 + c.logOthers(s)}
		for _, family := range s.tables {
			all.times(tableChance(c.model, family, c.values))
		}
		for j := range s.curves {
			m := &s.curves[j]
			curve := c.curves[m.curve]
			if state != old {
				curve = c.curveAt(curve.family, curve.odds+m.of(state)-m.of(old))
			}
			c.tried = append(c.tried, curve)
			all.times(1 / curve.divisor)
		}
		c.likelihoods = append(c.likelihoods, all)
	}
	var total product
	c.shares, total = scaled(c.shares[:0], c.likelihoods)
	state, left := old, total.part*c.rng.Float64()
	for i, share := range c.shares {
		if share > 0 && left >= 0 {
			state = i
		}
		left -= share
	}
	c.values[s.node], c.z[s.first+state] = float64(state), 1
	for j, m := range s.curves {
		c.curves[m.curve] = c.tried[state*len(s.curves)+j]
	}
}
