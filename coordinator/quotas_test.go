package coordinator

import (
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/cluster/wire"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/plearn"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

func TestOnlyASilentSenderIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pauses := make(chan time.Duration, 3)
		receive := promptly(func() (int, error) { time.Sleep(<-pauses); return 7, nil })
		for _, pause := range []time.Duration{time.Minute, 90 * time.Second} {
			pauses <- pause
			if got, err := receive(); got != 7 || err != nil {
				t.Errorf("after %s: got %d and %v", pause, got, err)
			}
		}
		if _, err := receive(); status.Code(err) != codes.Unavailable {
			t.Errorf("got %v", err)
		}
		close(pauses)
	})
}

func TestWhichUploadsAreKept(t *testing.T) {
	type sent struct {
		owner        string
		bytes        int64
		minutes      int // since its last use
		calls        int
		spent, stays bool
	}
	for name, uploads := range map[string][]sent{
		"for an hour":          {{"ada", 1, 59, 0, false, true}, {"ada", 1, 61, 0, false, false}, {"bob", 1, 999, 1, false, true}},
		"an owner's last two":  {{"ada", 1, 1, 0, false, true}, {"ada", 1, 2, 0, false, true}, {"ada", 1, 3, 0, false, false}, {"bob", 1, 4, 0, false, true}},
		"within the quota":     {{"ada", 60, 1, 0, false, true}, {"ada", 60, 2, 0, false, false}, {"bob", 60, 3, 0, false, true}},
		"beside one under way": {{"ada", 60, 1, 0, false, false}, {"ada", 60, 2, 1, false, true}},
		"until a job has it":   {{"ada", 1, 1, 0, true, false}, {"ada", 1, 2, 1, true, true}},
	} {
		l := &leader{coordinator: &coordinator{}, unfinished: map[string]*upload{}}
		l.Limits.UserStorage = 100
		want := map[*upload]bool{}
		for _, s := range uploads {
			storage := storageName(1)
			record := &pb.Record{Job: &pb.Job{User: s.owner}, Blocks: []*pb.StoredBlock{{Storage: storage, Size: s.bytes}}}
			u := &upload{record: record, calls: s.calls, used: time.Now().Add(-time.Duration(s.minutes) * time.Minute), spent: s.spent}
			l.unfinished[storage], want[u] = u, s.stays
		}
		for u, stays := range want {
			if l.worthKeeping(u) != stays {
				t.Errorf("%s: %+v should stay: %v", name, u, stays)
			}
		}
	}
}

func TestUploadsUnderWayCountTowardsTheQuota(t *testing.T) {
	record := func(owner, storage string) *pb.Record {
		return &pb.Record{Job: &pb.Job{User: owner}, Blocks: []*pb.StoredBlock{{Storage: storage, Size: 60}}}
	}
	l := &leader{coordinator: &coordinator{Config: DefaultConfig()}, unfinished: map[string]*upload{
		"1.a": {record: record("ada", "1.a"), calls: 1}, "1.b": {record: record("bob", "1.b")},
	}}
	l.Limits.UserStorage = 100
	for draft, want := range map[*pb.Record]codes.Code{
		record("ada", "1.a"): codes.OK, record("ada", "1.c"): codes.ResourceExhausted, record("bob", "1.c"): codes.OK,
	} {
		if err := l.checkRoom(draft); status.Code(err) != want {
			t.Errorf("%v: got %v", draft, err)
		}
	}
}

func TestWholeDataMustFitInTheCoordinator(t *testing.T) {
	l := &leader{coordinator: &coordinator{Config: DefaultConfig()}}
	for _, c := range []struct{ memory, most int64 }{{2 << 30, 512 << 20}, {64 << 30, 4 << 30}} {
		if l.Limits.Memory = c.memory; l.checkWhole(c.most) != nil || l.checkWhole(c.most+1) == nil {
			t.Errorf("with %d bytes of memory, the bound is not %d", c.memory, c.most)
		}
	}
}

// The sizes are those of the Helm chart's defaults, which are below the programs' own.
func TestDefaultsAdmitAllOfTCGA(t *testing.T) {
	const samples, variables = 9000, 500_000
	outline := wire.Outline{Outline: prepare.Outline{Head: dataset.Dataset{Samples: dataset.Numbered(samples)}}}
	for left, most := variables, blocks.Columns(samples); left > 0; left -= most {
		outline.Parts = append(outline.Parts, prepare.Part{Variables: min(left, most), Columns: min(left, most)})
		outline.Blocks = append(outline.Blocks, blocks.Ref{Size: 1})
	}
	job, err := outline.Open(plearn.DefaultOptions(), nil)
	if err != nil {
		t.Fatal(err)
	}
	needs := job.Demand()
	t.Logf("%d blocks: %+v", len(outline.Blocks), needs)
	if outline.Size() > DefaultConfig().Limits.Data || len(outline.Blocks) > wire.MaxBlocks ||
		needs.Memory > 2867<<20 || needs.Least(8) > 8<<30 || needs.Room > 128<<30 || needs.Store > 100<<30 {
		t.Error("it does not fit")
	}
}
