package plearn_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/plearn"
)

func requireRefusal(t *testing.T, data *dataset.Dataset, change func(*plearn.Options), phrases ...string) {
	t.Helper()
	options := plearn.DefaultOptions()
	change(&options)
	_, err := plearn.NewJob(data, options)
	for _, phrase := range phrases {
		checkInputError(t, err, phrase)
	}
}

// gaussianAdder returns a function that adds to the data the sum of some parents
// and standard normal noise, and returns its values.
func gaussianAdder(data *dataset.Dataset, random *rand.Rand) func(layer, name string, parents ...[]float32) []float32 {
	return func(layer, name string, parents ...[]float32) []float32 {
		values := make([]float32, len(data.Samples))
		for i := range values {
			values[i] = float32(random.NormFloat64())
			for _, parent := range parents {
				values[i] += parent[i]
			}
		}
		data.Variables = append(data.Variables, dataset.Variable{Name: layer + ":" + name, Layer: layer, Kind: dataset.Continuous, Values: values})
		return values
	}
}

// regulated has the arcs m1 → g1 ← m2, g1 → g2 and m3 → m4, among 150 more
// genes and 150 more probes that are noise.
func regulated() *dataset.Dataset {
	const n = 400
	random := rand.New(rand.NewPCG(41, 1))
	data := &dataset.Dataset{Samples: make([]string, n)}
	add := gaussianAdder(data, random)
	add("expression", "g2", add("expression", "g1", add("methylation", "m1"), add("methylation", "m2")))
	add("methylation", "m4", add("methylation", "m3"))
	for i := range 150 {
		add("expression", fmt.Sprint("x~", i))
		add("methylation", fmt.Sprint("y", i))
	}
	data.Variables = append(data.Variables, dataset.Variable{Name: "expression:flat", Layer: "expression", Kind: dataset.Continuous, Values: make([]float32, n)})
	return data
}

func TestRules(t *testing.T) {
	const genes, probes = 152, 154
	const all, amongProbes = (genes + probes) * (genes + probes - 1) / 2, probes * (probes - 1) / 2
	for _, c := range []struct {
		name   string
		change func(*plearn.Options)
		tests  int64
		want   string
	}{
		{"none", func(*plearn.Options) {}, all, "g1-g2 g1-m1 g1-m2 m1-m2 m3-m4"},
		{"by name", func(o *plearn.Options) { o.Forbid = []string{"G2 ~ expression:g1", "g1~g2", "flat~g1"} }, all - 1, "g1-m1 g1-m2 m1-m2 m3-m4"},
		{"by layer", func(o *plearn.Options) { o.Forbid = []string{"methylation~Methylation"} }, all - amongProbes, "g1-g2 g1-m1 g1-m2"},
		{"by pattern", func(o *plearn.Options) { o.Forbid = []string{"*:m*~m4"} }, all - 3, "g1-g2 g1-m1 g1-m2 m1-m2"},
		{"required", func(o *plearn.Options) { o.Require = []string{"x~7~y3", "m3~m4"} }, all, "g1-g2 g1-m1 g1-m2 m1-m2 m3-m4:required x~7-y3:required"},
		{"restricted", func(o *plearn.Options) { o.Restricted = true }, all - amongProbes, "g1-g2 g1-m1 g1-m2 m1-m2:married"},
		{"never married", func(o *plearn.Options) { o.Restricted, o.Forbid = true, []string{"m1~m2"} }, all - amongProbes, "g1-g2 g1-m1 g1-m2"},
	} {
		for _, method := range []string{plearn.MethodRefined, plearn.MethodPaper} {
			t.Run(c.name+"/"+method, func(t *testing.T) {
				result := learnt(t, regulated(), func(o *plearn.Options) { o.Method, o.FDR = method, 0.001; c.change(o) })
				got, want := map[string]bool{}, map[string]bool{}
				for i, names := range result.EdgeNames() {
					short := func(name string) string { return name[strings.Index(name, ":")+1:] }
					got[strings.TrimSuffix(short(names[0])+"-"+short(names[1])+":"+result.Edges[i].Rule, ":")] = true
				}
				for edge := range strings.FieldsSeq(c.want) {
					want[edge] = true
				}
				// Forbidding a true edge leaves g2 to its grandparents.
				if c.name == "by name" {
					delete(got, "g2-m1")
					delete(got, "g2-m2")
				}
				if !reflect.DeepEqual(got, want) {
					t.Errorf("got %v, want %v", got, want)
				}
				if tests := result.Thresholds[0].Tests; tests != 2*c.tests {
					t.Errorf("%d ordered tests, want %d", tests, 2*c.tests)
				}
			})
		}
	}
}

func TestScreenSkipsOnlyForbiddenBlocks(t *testing.T) {
	requireEdgesOfExact(t, drawn(t, "ar2+mutations", 200, 320, 42).Data, func(o *plearn.Options) { o.Restricted = true })
}

func TestBadRulesAreNamed(t *testing.T) {
	for _, c := range []struct {
		forbid, require string
		restricted      bool
		phrases         []string
	}{
		{forbid: "g1", phrases: []string{`--forbid "g1"`, "A~B"}},
		{forbid: "g1~methylaton", phrases: []string{`"methylaton"`, `did you mean "methylation"`}},
		{forbid: "*~*", phrases: []string{"no pair"}},
		{forbid: "methylation~expression", require: "g1~m1", phrases: []string{`--require "g1~m1"`, `--forbid "methylation~expression"`}},
		{restricted: true, require: "m1~m2", phrases: []string{"contradicts --restricted"}},
		{require: "g1~flat", phrases: []string{"expression:flat", "constant"}},
		{require: "g1~g1", phrases: []string{"itself"}},
		{require: "g1~methylation", phrases: []string{"more than 66 neighbours"}},
	} {
		requireRefusal(t, regulated(), func(o *plearn.Options) {
			o.Forbid, o.Require, o.Restricted = strings.Fields(c.forbid), strings.Fields(c.require), c.restricted
		}, c.phrases...)
	}
}
