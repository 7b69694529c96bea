package bayesnet

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/plearn/plearn/internal/parallel"
	"github.com/plearn/plearn/internal/suggest"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
)

// Data is samples in a model's terms.
type Data struct {
	Samples []string
	// Columns holds each node's values, and is nil for one that was not measured.
	Columns [][]float32
}

// Row sets a list of values to one sample's.
func (d *Data) Row(sample int, values []float64) {
	for v, column := range d.Columns {
		if values[v] = math.NaN(); column != nil {
			values[v] = float64(column[sample])
		}
	}
}

// Where returns a copy with the samples that pass a test.
func (d *Data) Where(keep func(sample int) bool) *Data {
	var kept []int
	part := &Data{Columns: make([][]float32, len(d.Columns))}
	for sample, name := range d.Samples {
		if keep(sample) {
			kept, part.Samples = append(kept, sample), append(part.Samples, name)
		}
	}
	for v, column := range d.Columns {
		if column != nil {
			part.Columns[v] = make([]float32, len(kept))
			for i, sample := range kept {
				part.Columns[v][i] = column[sample]
			}
		}
	}
	return part
}

// Complete reports whether the values of a node and its parents are all known.
func (m *Model) Complete(v int32, values []float64) bool {
	return !math.IsNaN(values[v]) && !slices.ContainsFunc(m.Nodes[v].Parents, func(parent int32) bool { return math.IsNaN(values[parent]) })
}

// matches returns the node of this name or, failing that, those that have it in
// another letter case or after their layer.
func (m *Model) matches(name string) []int32 {
	if v, exact := m.named[name]; exact {
		return []int32{v}
	}
	m.spell.Do(func() {
		m.spelt = map[string][]int32{}
		for v, node := range m.Nodes {
			whole := strings.ToLower(node.Name)
			m.spelt[whole] = append(m.spelt[whole], int32(v))
			if bare, layered := strings.CutPrefix(whole, node.Layer+":"); layered {
				m.spelt[bare] = append(m.spelt[bare], int32(v))
			}
		}
	})
	return m.spelt[strings.ToLower(name)]
}

// Names returns those of some nodes.
func (m *Model) Names(nodes []int32) []string {
	names := make([]string, len(nodes))
	for i, v := range nodes {
		names[i] = m.Nodes[v].Name
	}
	return names
}

// Find returns the one node that a name stands for. Its error is a
// *dataset.InputError.
func (m *Model) Find(name string) (int32, error) {
	switch found := m.matches(name); len(found) {
	case 0:
		remedy := suggest.Remedy(name, m.Names(m.order), "a variable that the run did not use is not in it")
		return 0, &dataset.InputError{Problem: fmt.Sprintf("the model has no variable %q", name), Remedy: remedy}
	case 1:
		return found[0], nil
	default:
		return 0, &dataset.InputError{Problem: fmt.Sprintf("%q could be %s", name, strings.Join(m.Names(found), " or ")), Remedy: "give the whole name"}
	}
}

// Sources returns each node's variable in a dataset, or nil, and the names of
// the variables that stand for no one node.
func (m *Model) Sources(d *dataset.Dataset) (sources []*dataset.Variable, unused []string) {
	sources = make([]*dataset.Variable, len(m.Nodes))
	for _, variables := range [][]dataset.Variable{d.Variables, d.Covariates} {
		for i := range variables {
			v := &variables[i]
			found := m.matches(v.Name)
			if len(found) != 1 || len(v.Values) == 0 || sources[found[0]] != nil && v.Name != m.Nodes[found[0]].Name {
				unused = append(unused, v.Name)
			} else {
				sources[found[0]] = v
			}
		}
	}
	if v := slices.IndexFunc(m.Nodes, func(n Node) bool { return n.Role == RoleBurden }); v >= 0 && sources[v] == nil {
		sources[v] = prepare.Burden(d)
	}
	return sources, unused
}

// Encode translates the nodes' sources. A value that its node cannot take
// becomes missing, and faults tells of one such for each node that has any.
func (m *Model) Encode(samples []string, sources []*dataset.Variable) (data *Data, faults []error) {
	data, faults = &Data{Samples: samples, Columns: make([][]float32, len(m.Nodes))}, make([]error, len(m.Nodes))
	parallel.Ranges(len(m.Nodes), func(from, to int) {
		for v := from; v < to; v++ {
			if sources[v] != nil {
				data.Columns[v], faults[v] = m.Nodes[v].Encode(sources[v])
			}
		}
	})
	return data, faults
}

// SampleName is a sample's id or, if it has none, its row.
func (d *Data) SampleName(sample int) string {
	return cmp.Or(d.Samples[sample], fmt.Sprint("row ", sample+1))
}
