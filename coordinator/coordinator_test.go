package coordinator

import (
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/cluster/store"
	"github.com/plearn/plearn/internal/cluster/wire"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// Package clustertest tests the coordinator as a whole. Here are the cases that
// it cannot bring about at will.

func TestSweepTakesOnlyLitter(t *testing.T) {
	result := wire.Describe([]byte("result"))
	l := &leader{pinned: map[string]int{"7.uploading": 1}, jobs: map[string]*job{
		"running":   newJob(&pb.Record{Storage: "5.running", Job: &pb.Job{}}),
		"succeeded": newJob(&pb.Record{Storage: "5.succeeded", Job: &pb.Job{Ended: timestamppb.Now()}, Result: result}),
		"failed":    newJob(&pb.Record{Storage: "5.failed", Job: &pb.Job{Ended: timestamppb.Now()}}),
		"sharing":   newJob(&pb.Record{Storage: "6.sharing", Job: &pb.Job{}, Blocks: []*pb.StoredBlock{{Storage: "5.failed", Sha256: []byte{1}}}}),
	}, unfinished: map[string]*upload{
		"6.broken": {record: &pb.Record{Blocks: []*pb.StoredBlock{{Storage: "6.broken", Sha256: []byte{2}}}}},
	}}
	for name, litter := range map[string]bool{
		"marker":                              false,
		"5.running-data":                      false,
		"5.running-checkpoint-1":              false,
		"5.succeeded-study":                   false,
		"5.succeeded-" + resultObject(result): false,
		"7.uploading-data":                    false,
		"10.ofanewerleader-data":              false,
		"5.running-work-03":                   false,
		"5.failed-block-01":                   false,
		"6.broken-block-02":                   false,
		"6.broken-block-02.123.tmp":           false,
		"5.failed-block-02":                   true,
		"5.succeeded-work-03":                 true,
		"5.succeeded-data":                    true,
		"5.succeeded-checkpoint-1":            true,
		"5.succeeded-result-ofastaleleader":   true,
		"5.failed-study":                      true,
		"5.deleted-data":                      true,
		"7.refused-data.123.tmp":              true,
	} {
		if got := l.litter(7, "", []store.Object{{Name: name}}); slices.Contains(got, name) != litter {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestUnsavedOutputsHoldAJobBack(t *testing.T) {
	objects, err := store.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	c := &checkpoints{objects: objects.Within(strings.Repeat("too long a name", 99)), log: slog.New(slog.DiscardHandler)}
	first, second := place{0, "a", 2}, place{1, "a", 2}
	c.add(first, 0, []byte("x"))
	if c.save(t.Context()) == nil || c.behind(time.Now()) || !c.behind(time.Now().Add(15*time.Second)) {
		t.Error("the failed save went unnoticed")
	}
	c.add(first, 1, []byte("y"))
	c.add(second, 1, []byte("z"))
	c.objects = objects
	if c.save(t.Context()) != nil || c.behind(time.Now().Add(time.Hour)) {
		t.Error("outputs are still unsaved")
	}

	for at, want := range map[place]map[int]string{first: {0: "x", 1: "y"}, second: {1: "z"}, {1, "b", 2}: {}, {1, "a", 1}: {}} {
		if _, err := c.find(t.Context()); err != nil {
			t.Fatal(err)
		}
		saved, err := c.replay(t.Context(), at)
		got := map[int]string{}
		for _, output := range saved {
			got[output.Tile] = string(output.Encoded)
		}
		if err != nil || !maps.Equal(got, want) {
			t.Errorf("%v: got %v and %v", at, got, err)
		}
	}
}

func TestRecordStaysSmall(t *testing.T) {
	record := &pb.Record{}
	for range 5000 {
		addEvent(record, "a"+strings.Repeat("é", 1000))
	}
	content, err := proto.Marshal(record)
	if err != nil || len(content) > 100_000 {
		t.Errorf("got %d bytes and %v", len(content), err)
	}
	for range wire.MaxBlocks {
		record.Blocks = append(record.Blocks, &pb.StoredBlock{Sha256: make([]byte, 32), Size: blocks.Largest, Storage: storageName(1 << 40)})
	}
	if size := proto.Size(record); size > 1400<<10 {
		t.Errorf("with its blocks it takes %d bytes, and etcd takes 1.5 MiB", size)
	}
	for i, event := range record.Events[1:] {
		if !event.GetTime().AsTime().After(record.Events[i].GetTime().AsTime()) {
			t.Fatal("two events have one time, so a follower would miss one")
		}
	}
}
