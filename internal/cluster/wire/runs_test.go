package wire

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/plearn/plearn/pkg/plearn"
)

func TestALargeResultComesBackFromItsRuns(t *testing.T) {
	want := &plearn.Result{Nodes: make([]plearn.Node, mostWhole+5), Edges: []plearn.Edge{{From: 1, To: 2}}}
	for k := range 2 {
		want.Factors = append(want.Factors, plearn.Factor{GoesWith: []plearn.Loading{}, Loadings: make([]float64, len(want.Nodes))})
		for i := range want.Nodes {
			want.Nodes[i].Name, want.Factors[k].Loadings[i] = fmt.Sprint(i), float64(i+k)
		}
	}
	want.Options.Method = "refined"
	content, err := EncodeResult(want)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := DecodeResult(content); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("another result came back, with error %v", err)
	}
	if _, err := DecodeResult(content[:len(content)-20]); err == nil {
		t.Error("a result without the end of its last run was read")
	}
}
