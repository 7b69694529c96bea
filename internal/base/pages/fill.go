package pages

import (
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/plearn/plearn/internal/base/parallel"
)

// drafts holds the arrays that are filled on the heap on their way to a file.
var drafts = sync.Pool{New: func() any { return new([]float32) }}

// Filled returns so many values, which fill makes from zeros and must not keep.
// For a file, that is cheaper than writing to what Floats returns.
func (a *Arena) Filled(count int, fill func(values []float32)) []float32 {
	if a.fits(4 * count) {
		values := make([]float32, count)
		fill(values)
		return values
	}
	draft := drafts.Get().(*[]float32)
	defer drafts.Put(draft)
	*draft = slices.Grow((*draft)[:0], count)[:count]
	clear(*draft)
	fill(*draft)
	return a.moveFloats(*draft)
}

// Copy returns a copy of values, on the heap if it fits there.
func (a *Arena) Copy(values []float32) []float32 {
	if a.fits(4 * len(values)) {
		return slices.Clip(slices.Clone(values))
	}
	return a.moveFloats(values)
}

func (a *Arena) moveFloats(values []float32) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(&a.Move(bytesOf(values))[0])), len(values))
}

func bytesOf(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

// Arrays returns so many arrays of one length, which fill makes as for Filled, on all processors.
func (a *Arena) Arrays(count, length int, fill func(i int, values []float32)) [][]float32 {
	const valuesAtOnce = 64 << 10
	return a.Strips(count, length, 1+valuesAtOnce/max(length, 1), func(from, to int, strip []float32) {
		for i := from; i < to; i++ {
			Touch()
			fill(i, strip[(i-from)*length:][:length:length])
		}
	})
}

// Strips is Arrays for a fill that makes up to so many at once, one after another in a strip.
func (a *Arena) Strips(count, length, atOnce int, fill func(from, to int, strip []float32)) [][]float32 {
	arrays := make([][]float32, count)
	parallel.Chunks(count, atOnce, func(from, to int) {
		strip := a.Filled((to-from)*length, func(strip []float32) { fill(from, to, strip) })
		for i := from; i < to; i++ {
			arrays[i] = strip[(i-from)*length:][:length:length]
		}
	})
	return arrays
}

// Read returns the content of values, in a buffer as long if they lie in one of the arena's
// files. It maps no page, so it suits a loop that takes a little from each of many arrays.
func (a *Arena) Read(buffer, values []float32) []float32 {
	if a.read(bytesOf(buffer[:len(values)]), bytesOf(values)) {
		return buffer[:len(values)]
	}
	return values
}

// read reports whether content lies in a file, and if so copies it.
func (a *Arena) read(into, content []byte) bool {
	if Mapped() == 0 || len(content) == 0 {
		return false
	}
	a.mu.Lock()
	files := a.files
	a.mu.Unlock()
	for _, f := range files {
		if offset := uintptr(unsafe.Pointer(&content[0])) - uintptr(unsafe.Pointer(&f.memory[0])); offset < uintptr(len(f.memory)) {
			if _, err := f.handle.ReadAt(into, int64(offset)); err != nil {
				parallel.Fail(fmt.Errorf("the data that were kept on the disk cannot be read back: %w", err))
			}
			return true
		}
	}
	return false
}

// Detach hands the arrays so far to a new arena, so that they can be freed before later ones.
func (a *Arena) Detach() *Arena {
	a.mu.Lock()
	defer a.mu.Unlock()
	earlier := &Arena{files: a.files}
	a.files = nil
	return earlier
}
