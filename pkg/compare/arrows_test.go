package compare_test

import (
	"testing"

	"github.com/plearn/plearn/pkg/compare"
)

func TestArrows(t *testing.T) {
	// The essential graph keeps a → c ← b and c → d, and has the line e — a.
	truth := compare.AllDirected([][2]string{{"a", "c"}, {"b", "c"}, {"c", "d"}, {"e", "a"}})
	found := []compare.Arc{{From: "a", To: "c", Directed: true}, {From: "c", To: "b", Directed: true}, {From: "a", To: "e", Directed: false}, {From: "d", To: "f", Directed: false}}
	if d := compare.Arrows(found, truth); d.Claimed != 2 || d.Right != 1 || d.Reversed != 1 || d.F1 != 2.0/6 || *d.SHD != 4 {
		t.Errorf("against the arcs: %+v, SHD %d", d, *d.SHD)
	}
	if d := compare.Arrows(found, compare.Essential(truth)); *d.SHD != 3 {
		t.Errorf("against the essential graph: SHD %d, want 3", *d.SHD)
	}
	loop := compare.AllDirected([][2]string{{"a", "c"}, {"c", "d"}, {"d", "a"}})
	if d := compare.Arrows(found, compare.Essential(loop)); d.SHD != nil || d.Right != 1 {
		t.Errorf("against a cycle: %+v", d)
	}
}
