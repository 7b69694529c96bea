// Package testnet makes networks for tests, and answers questions about them
// by brute force.
package testnet

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/plearn/plearn/pkg/bayesnet"
)

// Published names the networks that Load finds.
var Published = []string{"asia", "sachs", "child", "insurance", "alarm"}

// Load reads a published network, or skips the test if there is no test data.
func Load(t testing.TB, name string) *bayesnet.Model {
	t.Helper()
	dir := os.Getenv("PLEARN_TESTDATA")
	if dir == "" {
		t.Skip("PLEARN_TESTDATA is not set")
	}
	text, err := os.ReadFile(filepath.Join(dir, "networks", name+".bif"))
	if err != nil {
		t.Fatal(err)
	}
	m, err := bayesnet.Parse(name, text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// Shape describes a random network.
type Shape struct {
	Discrete, Numbers, Parents int
	// Tree leaves out every arc that would close a loop.
	Tree bool
	// Soft lets numbers be parents of discrete nodes.
	Soft bool
	// Zeros is the share of the tables' entries that are zero.
	Zeros float64
}

// Random returns a network whose nodes are in no particular order.
func Random(rng *rand.Rand, shape Shape) *bayesnet.Model {
	nodes := make([]bayesnet.Node, shape.Discrete+shape.Numbers)
	order, part := rng.Perm(len(nodes)), rng.Perm(len(nodes))
	for _, v := range order[:shape.Discrete] {
		nodes[v].States = []string{"a", "b", "c"}[:2+rng.IntN(2)]
	}
	if shape.Soft {
		order = rng.Perm(len(nodes))
	}
	for i, v := range order {
		nodes[v].Name = fmt.Sprint("x", v)
		for _, j := range rng.Perm(i)[:min(i, 1+rng.IntN(shape.Parents))] {
			if other := part[order[j]]; !shape.Tree || other != part[v] {
				nodes[v].Parents = append(nodes[v].Parents, int32(order[j]))
				for w := range part {
					if part[w] == other {
						part[w] = part[v]
					}
				}
			}
		}
	}
	m, err := bayesnet.Structure(nodes)
	if err != nil {
		panic(err)
	}
	for v := range int32(len(nodes)) {
		node := &nodes[v]
		for range m.Rows(v) {
			row := make([]float64, m.States(v))
			for k, kept := range rng.Perm(len(row)) {
				if kept == 0 || rng.Float64() >= shape.Zeros {
					row[k] = 0.1 + rng.ExpFloat64()
				}
			}
			floats.Scale(1/floats.Sum(row), row)
			node.Table = append(node.Table, row...)
		}
		for i := 0; node.Table == nil && i < m.Columns(v)*m.Predictors(v); i++ {
			node.Weights, node.SD = append(node.Weights, 2*rng.Float64()-1), 0.5+rng.Float64()/2
		}
	}
	return m
}

// Sample draws one sample, and hides this share of its values.
func Sample(rng *rand.Rand, m *bayesnet.Model, hidden float64) []float64 {
	values := m.Unknown()
	for _, v := range m.Order() {
		m.Draw(v, values, rng)
	}
	for v := range values {
		if rng.Float64() < hidden {
			values[v] = math.NaN()
		}
	}
	return values
}

// Data draws samples, and hides this share of their values.
func Data(rng *rand.Rand, m *bayesnet.Model, samples int, hidden float64) *bayesnet.Data {
	data := &bayesnet.Data{Samples: make([]string, samples), Columns: make([][]float32, len(m.Nodes))}
	for range samples {
		for v, value := range Sample(rng, m, hidden) {
			data.Columns[v] = append(data.Columns[v], float32(value))
		}
	}
	return data
}

// Posterior holds, for each node, its states' probabilities or its mean and
// standard deviation.
type Posterior struct {
	Marginals [][]float64
	Evidence  float64 // its probability or density
}

// Enumerate visits every configuration of the discrete nodes, none of which may
// have a number as a parent. In each, it conditions the numbers' joint
// covariance on one known value after another.
func Enumerate(m *bayesnet.Model, known []float64) (p Posterior) {
	p.Marginals = make([][]float64, len(known))
	for v := range known {
		p.Marginals[v] = make([]float64, max(2, m.States(int32(v))))
	}
	values := make([]float64, len(known))
	var visit func(rest []int32, weight float64)
	visit = func(rest []int32, weight float64) {
		if len(rest) == 0 {
			p.add(m, known, slices.Clone(values), weight)
			return
		}
		v := rest[0]
		for state := range m.States(v) {
			if values[v] = float64(state); math.IsNaN(known[v]) || known[v] == values[v] {
				visit(rest[1:], weight*m.Probabilities(v, values, nil)[state])
			}
		}
	}
	visit(slices.DeleteFunc(slices.Clone(m.Order()), func(v int32) bool { return m.States(v) == 0 }), 1)
	for v, marginal := range p.Marginals {
		if floats.Scale(1/p.Evidence, marginal); m.States(int32(v)) == 0 {
			marginal[1] = math.Sqrt(max(marginal[1]-marginal[0]*marginal[0], 0))
		}
		if !math.IsNaN(known[v]) && m.States(int32(v)) == 0 {
			marginal[1] = 0 // not the root of a rounding error
		}
	}
	return p
}

func (p *Posterior) add(m *bayesnet.Model, known, means []float64, weight float64) {
	numbers := slices.DeleteFunc(slices.Clone(m.Order()), func(v int32) bool { return m.States(v) > 0 })
	covariance := map[[2]int32]float64{}
	for i, v := range numbers {
		means[v] = m.Mean(v, means)
		for _, u := range numbers[:i+1] {
			sum, column := 0.0, 1
			for _, parent := range m.Nodes[v].Parents {
				if m.States(parent) == 0 {
					sum += m.Nodes[v].Weights[column] * covariance[[2]int32{parent, u}]
				}
				column += m.Predictors(parent)
			}
			covariance[[2]int32{u, v}], covariance[[2]int32{v, u}] = sum, sum
		}
		covariance[[2]int32{v, v}] += m.Nodes[v].SD * m.Nodes[v].SD
	}
	for _, v := range numbers {
		if math.IsNaN(known[v]) {
			continue
		}
		before, gap, variance := maps.Clone(covariance), known[v]-means[v], covariance[[2]int32{v, v}]
		weight *= math.Exp(-gap*gap/variance/2) / math.Sqrt(2*math.Pi*variance)
		for _, a := range numbers {
			means[a] += gap * before[[2]int32{a, v}] / variance
			for _, b := range numbers {
				covariance[[2]int32{a, b}] -= before[[2]int32{a, v}] * before[[2]int32{b, v}] / variance
			}
		}
	}
	p.Evidence += weight
	for v, mean := range means {
		if m.States(int32(v)) > 0 {
			p.Marginals[v][int(mean)] += weight
		} else {
			floats.AddScaled(p.Marginals[v], weight, []float64{mean, mean*mean + covariance[[2]int32{int32(v), int32(v)}]})
		}
	}
}
