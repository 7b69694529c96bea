package pages

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/plearn/plearn/internal/base/parallel"
)

// ErrNoRoom is in the error of an arena that cannot write its files.
var ErrNoRoom = errors.New("the data do not fit in memory")

// Arena holds arrays that are freed together. Its zero value is ready, and it is safe
// for concurrent use. A disk that fails ends the work by parallel.Fail.
type Arena struct {
	// Streamed says that its arrays are read from end to end, and not a column at a time.
	Streamed bool

	mu      sync.Mutex
	files   []*file
	allowed int // bytes that may still go on the heap before Fits is asked again
}

// Floats returns so many zeros, on the heap if they fit there.
func (a *Arena) Floats(count int) []float32 {
	if a.fits(4 * count) {
		return make([]float32, count)
	}
	return unsafe.Slice((*float32)(unsafe.Pointer(&a.add(4*count, nil)[0])), count)
}

func (a *Arena) fits(size int) bool {
	const atOnce = 1 << 20
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.allowed < size && Fits(size+atOnce) {
		a.allowed = size + atOnce
	}
	if a.allowed < size {
		return false
	}
	a.allowed -= size
	return true
}

// Move returns a copy of content in a file.
func (a *Arena) Move(content []byte) []byte { return a.add(len(content), content) }

func (a *Arena) add(size int, content []byte) []byte {
	folder := os.TempDir()
	if l := current.Load(); l != nil {
		folder = l.folder()
	}
	f, offset, err := a.reserve(folder, size)
	if err == nil && a.Streamed {
		err = f.write(offset, size, streamedPiece, content)
	} else if err == nil {
		err = f.write(offset, size, piece, content)
	}
	if err != nil {
		parallel.Fail(fmt.Errorf("%w, and cannot be kept in %s: %w; make room there, or name another folder with --scratch", ErrNoRoom, folder, err))
	}
	return f.slice(offset, size)
}

// reserve makes each file larger than the last, since every one costs a trim a call.
func (a *Arena) reserve(folder string, size int) (f *file, offset int, err error) {
	const least, mostDoublings, cacheLine = 32 << 20, 5, 64
	size += -size & (cacheLine - 1)
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.files) > 0 {
		f = a.files[len(a.files)-1]
	}
	if f == nil || f.used+size > len(f.memory) {
		if f, err = newFile(folder, max(size, least<<min(len(a.files), mostDoublings))); err != nil {
			return nil, 0, err
		}
		a.files = append(a.files, f)
	}
	f.used += size
	mapped.bytes.Add(int64(size))
	return f, f.used - size, nil
}

// Free gives the files up, once the holds that have begun have ended.
func (a *Arena) Free() {
	a.mu.Lock()
	files := a.files
	a.files = nil
	a.mu.Unlock()
	changeHolds(func() {
		for _, f := range files {
			holds.waiting = append(holds.waiting, waiting{f, holds.begun})
		}
	})
}

// OwnedBy returns an arena that is freed once nothing refers to its owner.
func OwnedBy[T any](owner *T) *Arena {
	a := new(Arena)
	runtime.AddCleanup(owner, (*Arena).Free, a)
	return a
}

var holds struct {
	sync.Mutex
	begun   int
	open    []int // their numbers, rising
	waiting []waiting
}

// waiting is a file that was given up once so many holds had begun.
type waiting struct {
	*file
	after int
}

// Hold keeps every array that can be reached now, or is made later, until release is called.
func Hold() (release func()) {
	holds.Lock()
	defer holds.Unlock()
	number := holds.begun
	holds.begun, holds.open = number+1, append(holds.open, number)
	return func() {
		changeHolds(func() { holds.open = slices.DeleteFunc(holds.open, func(other int) bool { return other == number }) })
	}
}

// changeHolds frees the files that no hold can reach after the change.
func changeHolds(change func()) {
	var unreachable []waiting
	holds.Lock()
	change()
	for len(holds.waiting) > 0 && (len(holds.open) == 0 || holds.open[0] >= holds.waiting[0].after) {
		unreachable, holds.waiting = append(unreachable, holds.waiting[0]), holds.waiting[1:]
	}
	holds.Unlock()
	for _, w := range unreachable {
		w.free()
	}
}
