package plearn_test

import (
	"reflect"
	"testing"

	"github.com/plearn/plearn/pkg/compare"
	"github.com/plearn/plearn/pkg/plearn"
)

// In ar2 nearly all false edges are due to chance. A decoy has no blanket, so
// its two orders agree more than a real variable's do, and their mean passes up
// to twice as often.
func TestDecoysMeasureTheShareOfChanceEdges(t *testing.T) {
	study := drawn(t, "ar2", 500, 400, 31)
	change := func(o *plearn.Options) { o.Decoys, o.FDR = true, 0.5 }
	result := learnt(t, study.Data, change)
	truth := 1 - compare.Sets(result.EdgeNames(), study.Names(study.Moral())).Precision
	if got := result.Decoys.ChanceShare; truth < 0.03 || got < 0.8*truth || got > 2.5*truth {
		t.Errorf("the decoys measure %.3f, and the true false share is %.3f", got, truth)
	}
	if len(result.Nodes) != 400 || result.Variables != 400 || result.Decoys.Variables != 400 {
		t.Errorf("%d nodes, %d variables and %d decoys, want 400 of each", len(result.Nodes), result.Variables, result.Decoys.Variables)
	}
	for _, node := range result.Nodes {
		if len(node.Blanket) > 0 && int(node.Blanket[len(node.Blanket)-1]) >= len(result.Nodes) {
			t.Fatalf("a decoy is left in the blanket of %s", node.Name)
		}
	}
}

func TestDecoysFollowTheSeed(t *testing.T) {
	data := drawn(t, "ar2", 100, 60, 32).Data
	histogram := func(seed uint64) any {
		return learnt(t, data, func(o *plearn.Options) { o.Decoys, o.Seed = true, seed }).Thresholds[0].Histogram
	}
	if first := histogram(1); !reflect.DeepEqual(first, histogram(1)) || reflect.DeepEqual(first, histogram(2)) {
		t.Error("want the same decoys from one seed, and others from another")
	}
}
