package pages

import (
	"slices"
	"unsafe"
)

// Glances reads columns that are wanted briefly and out of turn. Once most of the files must be out
// of memory, copying such a column costs half of mapping it and giving it back. The zero value is ready.
type Glances struct{ copies []float32 }

// Reset ends the life of what Of has returned.
func (g *Glances) Reset() { g.copies = g.copies[:0] }

// Of returns the values, or a copy.
func (g *Glances) Of(values []float32) []float32 {
	if Mapped() == 0 {
		return values
	}
	return g.read(values)
}

func (g *Glances) read(values []float32) []float32 {
	const mostValues = 2 << 20
	l, used := current.Load(), len(g.copies)
	if l == nil || Mapped() < l.bytes || len(values) == 0 || used+len(values) > mostValues {
		return values
	}
	mapped.RLock()
	defer mapped.RUnlock()
	for _, f := range mapped.files {
		if offset := uintptr(unsafe.Pointer(&values[0])) - uintptr(unsafe.Pointer(&f.memory[0])); offset < uintptr(len(f.memory)) {
			g.copies = slices.Grow(g.copies, len(values))[:used+len(values)]
			if _, err := f.handle.ReadAt(unsafe.Slice((*byte)(unsafe.Pointer(&g.copies[used])), 4*len(values)), int64(offset)); err == nil {
				return slices.Clip(g.copies[used:])
			}
		}
	}
	return values
}
