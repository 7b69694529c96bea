package scale

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/bench"
)

func TestMain(m *testing.M) {
	blocks.MostColumns = 256
	if len(os.Args) > 1 && os.Args[1] == "coordinator" {
		bench.Main(Command())
		return
	}
	m.Run()
}

func tiny(variables int) settings {
	return settings{samples: 100, variables: variables, timed: 4, gigabits: 10, megabytes: 1000, gibibytes: 8}
}

// A replay fails unless the coordinator comes to the recording's edges.
func TestATinyJobIsRecordedAndReplayed(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a coordinator")
	}
	s := tiny(1000)
	s.recording, s.workers = filepath.Join(t.TempDir(), "recording"), []int{5}
	var out strings.Builder
	if err := s.measure(t.Context(), &out); err != nil || !strings.Contains(out.String(), "an efficiency of") {
		t.Fatalf("%v\n%s", err, &out)
	}
	r, err := load(s.recording)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(r.Steps, func(s step) bool { return s.Sketched > 0 }) || len(r.Edges) == 0 {
		t.Errorf("no tile was sketched, or only %d edges found", len(r.Edges))
	}
	// The screen's null models come from prepared values and adjusted ones, and all its tiles read them.
	nulls := slices.IndexFunc(r.Steps, func(s step) bool { return s.Name == "nulls" })
	for _, tile := range r.Steps[nulls].Tiles {
		if len(tile.Puts) == 0 || len(tile.Needs) == 0 || !slices.Contains(r.Steps[nulls+1].Reads, tile.Puts[0]) {
			t.Errorf("a tile of null models needs %v and writes %v, and the screen reads %v", tile.Needs, tile.Puts, r.Steps[nulls+1].Reads)
		}
	}
	// The prune stage reads discrete responses as they were prepared, and does not say so.
	prune := slices.IndexFunc(r.Steps, func(s step) bool { return s.Name == "prune" })
	if last := r.Steps[prune].Tiles[len(r.Steps[prune].Tiles)-1]; len(last.Gets)+len(last.Needs) == 0 {
		t.Error("the last tile of the prune stage reads no block of its own")
	}
}

// Each block takes a second on the link, and half a second on the processor.
func TestWorkersPayForEachBlockOnce(t *testing.T) {
	const size = 1000
	r := &recording{Upload: 2 * size, PerByte: 0.5 / size, Blocks: slices.Repeat([]block{{Ref: blocks.Ref{Size: size}}}, 4), Finish: time.Second, Steps: []step{
		{Whole: true, Tiles: []tile{{Time: 3 * time.Second, Needs: []int32{0}, Puts: []int32{2}}, {Time: 3 * time.Second, Needs: []int32{1}, Puts: []int32{3}}}},
		{Whole: true, Reads: []int32{2, 3}, Lasting: 2 * time.Second, Tiles: slices.Repeat([]tile{{Time: 10 * time.Second}}, 4)},
	}}
	h := hardware{link: size, disk: size / 4, memory: 100 * size}
	for workers, want := range map[int]float64{
		1: 5 + 5 + 2 + 40 + 1,     // it has all that it wrote
		2: 5 + 0.5 + 2 + 20 + 1,   // each takes in the other's block while it sets up
		8: 5 + 2*0.5 + 2 + 10 + 1, // those that wrote none take in both
	} {
		if got := r.predict(h, workers).sum().total().Seconds(); got < want-1e-6 || got > want+1e-6 {
			t.Errorf("%d workers take %g s, want %g", workers, got, want)
		}
	}
	h.memory = 0
	if got, want := r.predict(h, 2).sum().total(), (4+3+4+4+20+1)*time.Second; got != want {
		t.Errorf("with every block on a slow disk, two workers take %v, want %v", got, want)
	}
}

// Times are too noisy to compare here, so this holds the tiles and the bytes against a real recording.
func TestAnExtrapolationHasTheShapeOfTheLargerJob(t *testing.T) {
	small, err := record(t.Context(), tiny(1024))
	if err != nil {
		t.Fatal(err)
	}
	large, err := record(t.Context(), tiny(3*1024))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"prepare", "adjust", "marginal", "nulls", "screen"} {
		shape := func(r *recording) (tiles int, bytes int64) {
			s := r.Steps[slices.IndexFunc(r.Steps, func(s step) bool { return s.Name == name })]
			for _, tile := range s.Tiles {
				bytes += r.size(tile.Needs) + r.size(tile.Puts)
			}
			return len(s.Tiles), bytes + r.size(s.Reads)
		}
		tiles, bytes := shape(small.extrapolate(3))
		wantTiles, wantBytes := shape(large)
		if tiles < wantTiles || tiles > wantTiles+2 || 10*bytes < 9*wantBytes || 10*bytes > 11*wantBytes {
			t.Errorf("%s is expected to have %d tiles and %d bytes of blocks, and has %d and %d", name, tiles, bytes, wantTiles, wantBytes)
		}
	}
}
