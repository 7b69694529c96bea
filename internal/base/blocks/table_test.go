package blocks

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
)

type mapStore struct {
	held map[Ref][]byte
	err  error
}

func (s mapStore) Put(ref Ref, content []byte) error { s.held[ref] = content; return nil }

func (s mapStore) Get(ref Ref) ([]byte, error) {
	if s.held[ref] == nil {
		return nil, ErrLost
	}
	return s.held[ref], s.err
}

func blockOf(block int) []int32 { return slices.Repeat([]int32{int32(block)}, 1<<14) }

func counting(store Store, computed *atomic.Int32) *Table[[]int32] {
	return NewTable(4, store, func(block int) *[]int32 {
		computed.Add(1)
		return new(blockOf(block))
	})
}

func TestOnlyBlocksThatNoStoreHasAreComputed(t *testing.T) {
	for _, limit := range []int64{1 << 40, 1 << 28} {
		lift := pages.Limit(limit, t.TempDir())
		var computed atomic.Int32
		store := mapStore{held: map[Ref][]byte{}}
		first, second := counting(store, &computed), counting(store, &computed)
		second.Adopt([]Ref{first.Share(0, nil), first.Share(1, nil), first.Share(2, new(blockOf(2))), {}})
		delete(store.held, second.Ref(1))
		parallel.Go(16, func(i int) {
			if !slices.Equal(*second.At(i % 4), blockOf(i%4)) {
				t.Errorf("block %d is wrong", i%4)
			}
		})
		if computed.Load() != 4 || len(second.Needs(0, 4)) != 3 || second.paged.Load() != (limit == 1<<28) {
			t.Errorf("under %d bytes: %d were computed, %d are needed, and paged is %v", limit, computed.Load(), len(second.Needs(0, 4)), second.paged.Load())
		}
		lift()
	}
}

func TestAFailingStoreEndsTheWorkAndCanBeTriedAgain(t *testing.T) {
	var computed atomic.Int32
	store := &mapStore{map[Ref][]byte{}, errors.New("away")}
	table := counting(store, &computed)
	table.Adopt([]Ref{counting(store, &computed).Share(0, nil), {}, {}, {}})
	read := func() (err error) {
		defer parallel.Recover(&err)
		table.At(0)
		return nil
	}
	if err := read(); !errors.Is(err, store.err) {
		t.Fatalf("got %v", err)
	}
	if store.err = nil; read() != nil || computed.Load() != 1 {
		t.Errorf("%d were computed", computed.Load())
	}
}

func TestBlocksAreAFewMegabytes(t *testing.T) {
	for samples, want := range map[int]int{10: 16384, 287: 4096, 3000: 512, 9000: 256, 30_000: 128, 1_000_000: 64} {
		if got := Columns(samples); got != want {
			t.Errorf("%d samples: got %d columns", samples, got)
		}
	}
}
