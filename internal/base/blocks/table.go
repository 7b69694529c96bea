package blocks

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/plearn/plearn/internal/base/flat"
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
)

// Table is a list of blocks, each a T that package flat can encode. It is safe for
// concurrent use. A store or a disk that fails ends the work by parallel.Fail.
//
// What a block holds lasts as long as the table, or else until a pages.Hold ends.
type Table[T any] struct {
	slots   []slot[T]
	compute func(block int) *T
	store   Store // or nil
	refs    atomic.Pointer[[]Ref]
	arena   *pages.Arena
	codec   func() flat.Codec
	paged   atomic.Bool
}

type slot[T any] struct {
	loading sync.Mutex
	block   atomic.Pointer[T]
}

// Settler is a block that has more to work out once it is decoded.
type Settler interface{ Settle() }

// NewTable returns a table of so many blocks. The store may be nil.
func NewTable[T any](count int, store Store, compute func(block int) *T) *Table[T] {
	t := &Table[T]{slots: make([]slot[T], count), compute: compute, store: store}
	t.arena, t.codec = pages.OwnedBy(t), sync.OnceValue(func() flat.Codec { return flat.NewCodec(new(T)).InPlace() })
	return t
}

// NewStreamed returns a table for this process alone, whose blocks are read from end to end.
func NewStreamed[T any](count int, compute func(block int) *T) *Table[T] {
	t := NewTable(count, nil, compute)
	t.arena.Streamed = true
	return t
}

// Len returns the number of blocks.
func (t *Table[T]) Len() int { return len(t.slots) }

// At returns a block, which it first fetches or computes if it must.
func (t *Table[T]) At(block int) *T {
	if t.paged.Load() {
		pages.Touch()
	}
	if held := t.slots[block].block.Load(); held != nil {
		return held
	}
	return t.load(block)
}

// Glance is At for a block that is not worth keeping, unless it is here already.
func (t *Table[T]) Glance(block int) *T {
	if held := t.slots[block].block.Load(); held != nil {
		return held
	}
	return t.compute(block)
}

func (t *Table[T]) load(block int) *T {
	s := &t.slots[block]
	s.loading.Lock()
	defer s.loading.Unlock()
	if s.block.Load() == nil {
		held := t.fetch(t.Ref(block))
		if held == nil {
			held = t.keep(t.compute(block))
		}
		s.block.Store(held)
		t.lent(t.Ref(block), s)
	}
	return s.block.Load()
}

func (t *Table[T]) lent(ref Ref, s *slot[T]) {
	if lender, ok := t.store.(Lender); ok && ref != (Ref{}) {
		lender.Lent(ref, func() { s.block.Store(nil) })
	}
}

// fetch returns nil for a block that is in no store, and must be computed.
func (t *Table[T]) fetch(ref Ref) *T {
	if ref == (Ref{}) || t.store == nil {
		return nil
	}
	content, err := t.store.Get(ref)
	if errors.Is(err, ErrLost) {
		return nil
	}
	must(err)
	return t.decode(content, pages.Fits(len(content)))
}

func (t *Table[T]) keep(computed *T) *T {
	if pages.Fits(t.codec().Size(computed)) {
		return computed
	}
	return t.decode(t.encode(computed), false)
}

func (t *Table[T]) encode(held *T) []byte {
	content, err := t.codec().Encode(held)
	must(err)
	return content
}

func (t *Table[T]) decode(content []byte, onHeap bool) *T {
	if !onHeap {
		content = t.arena.Move(content)
		t.paged.Store(true)
	}
	value, err := t.codec().Decode(content)
	must(err)
	if settler, ok := value.(Settler); ok {
		settler.Settle()
	}
	return value.(*T)
}

func must(err error) {
	if err != nil {
		parallel.Fail(err)
	}
}

// Share makes sure that a block is here, and leaves it in the store if another process may
// want it. If not, the Ref is zero. A caller that has computed the block passes it, and any other passes nil.
func (t *Table[T]) Share(block int, computed *T) (ref Ref) {
	s := &t.slots[block]
	s.loading.Lock()
	defer s.loading.Unlock()
	held := s.block.Load()
	if held != nil {
		computed = held
	} else if computed == nil {
		computed = t.compute(block)
	}
	if sparing, ok := t.store.(Sparing); t.store == nil || ok && sparing.Alone() {
		if held == nil {
			s.block.Store(t.keep(computed))
		}
		return ref
	}
	content := t.encode(computed)
	if ref = RefOf(content); held == nil && pages.Fits(len(content)) {
		s.block.Store(computed)
	} else if held == nil {
		s.block.Store(t.decode(content, false))
	}
	must(t.store.Put(ref, content))
	t.lent(ref, s)
	return ref
}

// Adopt tells the table what Share gave for each block. It ignores a list of another length.
func (t *Table[T]) Adopt(refs []Ref) {
	if len(refs) == len(t.slots) {
		t.refs.Store(&refs)
	}
}

// Refs returns what the table has adopted, or nil.
func (t *Table[T]) Refs() []Ref {
	if refs := t.refs.Load(); refs != nil {
		return *refs
	}
	return nil
}

// Ref returns one of those, or the zero Ref.
func (t *Table[T]) Ref(block int) Ref {
	if refs := t.Refs(); refs != nil {
		return refs[block]
	}
	return Ref{}
}

// Needs lists those of the blocks in [from, to) that are in the store.
func (t *Table[T]) Needs(from, to int) (needs []Need) {
	for block := from; block < to; block++ {
		if ref := t.Ref(block); ref != (Ref{}) {
			needs = append(needs, Need{ref, func() { t.At(block) }})
		}
	}
	return needs
}

// Seal lets go of what the blocks are computed from. All must be here, and no other call under way.
func (t *Table[T]) Seal() { t.compute = nil }
