package pages

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/plearn/plearn/internal/base/parallel"
)

func TestArraysStayOnTheHeapWellBelowTheLimit(t *testing.T) {
	defer Limit(64<<30, t.TempDir())()
	if values := new(Arena).Floats(1 << 20); len(values) != 1<<20 || Mapped() != 0 {
		t.Errorf("%d values, and %d bytes mapped", len(values), Mapped())
	}
}

func TestValuesSurviveBeingGivenBackAndLeaveNoFile(t *testing.T) {
	const limit, each, count = 64 << 20, 1<<20 + 3, 40
	folder := t.TempDir()
	defer Limit(limit, folder)()
	var arena Arena
	defer arena.Free()
	var arrays [][]float32
	for a := range count {
		arrays = append(arrays, arena.Floats(each))
		for i := range each {
			arrays[a][i] += float32(a + i%1000)
		}
		Check()
	}
	for a, array := range arrays {
		for i, value := range array {
			if value != float32(a+i%1000) {
				t.Fatalf("value %d of array %d is %v", i, a, value)
			}
		}
		Check()
		if _, ofFiles := resident(); ofFiles > 4*each*count*3/4 {
			t.Fatalf("%d bytes of files are in memory", ofFiles)
		}
	}
	if names, _ := os.ReadDir(folder); Mapped() < 4*each*count || len(names) > 0 && runtime.GOOS != "windows" {
		t.Errorf("%d bytes are mapped, and the folder has %v", Mapped(), names)
	}
}

func TestAGlanceCopiesOnlyWhatLiesInAFile(t *testing.T) {
	defer Limit(1<<20, t.TempDir())()
	for _, arena := range []*Arena{{}, {Streamed: true}} {
		arena.Floats(1<<14 + 1)
		inFile, onHeap := arena.Floats(1<<20), []float32{1, 2}
		for i := range inFile {
			inFile[i] = float32(i)
		}
		var glances Glances
		if got := glances.Of(onHeap); &got[0] != &onHeap[0] {
			t.Error("values on the heap were copied")
		}
		first, second := glances.Of(inFile[700_001:][:3]), glances.Of(inFile[5:][:1<<10])
		if !slices.Equal(first, []float32{700_001, 700_002, 700_003}) || second[0] != 5 || &second[0] == &inFile[5] {
			t.Errorf("got %v, and then %v", first, second[0])
		}
		arena.Free()
	}
}

func TestOnlyEarlierHoldsKeepAFreedArena(t *testing.T) {
	defer Limit(1<<20, t.TempDir())()
	var arena Arena
	content := arena.Move([]byte("kept"))
	earlier := Hold()
	arena.Free()
	defer Hold()()
	if Mapped() == 0 || string(content) != "kept" {
		t.Fatal("the arena went under a hold")
	}
	if earlier(); Mapped() != 0 {
		t.Errorf("%d bytes are still mapped", Mapped())
	}
}

func TestAFolderThatCannotBeUsedIsNamed(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(folder, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	defer Limit(1<<20, folder)()
	err := func() (err error) {
		defer parallel.Recover(&err)
		parallel.Go(2, func(int) { new(Arena).Floats(1 << 20) })
		return nil
	}()
	if err == nil || !strings.HasPrefix(err.Error(), "the data do not fit in memory, and cannot be kept in "+folder) {
		t.Errorf("got %v", err)
	}
}

func TestTheDefaultFolderIsTheCacheOnlyIfThatCanBeWrittenTo(t *testing.T) {
	home, file := t.TempDir(), filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for cache, want := range map[string]string{home: home, file: filepath.Join(os.TempDir(), "plearn-")} {
		for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
			t.Setenv(name, cache)
		}
		lift := Limit(1<<20, "")
		var arena Arena
		arena.Move([]byte("kept"))
		if path := arena.files[0].handle.Name(); !strings.HasPrefix(path, want) {
			t.Errorf("with the cache in %s, the file is %s", cache, path)
		}
		arena.Free()
		lift()
	}
}
