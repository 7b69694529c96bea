package flat

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// encoder only adds up the size while out is nil.
type encoder struct {
	Codec
	size int
	out  []byte
	last pointer
	err  error
}

func (e *encoder) bytes(content []byte) {
	if e.size += len(content); e.out != nil {
		e.out = append(e.out, content...)
	}
}

func (e *encoder) number(n int) {
	var buffer [binary.MaxVarintLen64]byte
	e.bytes(binary.AppendUvarint(buffer[:0], uint64(n)))
}

func (e *encoder) align(size int) {
	var zeros [64]byte
	e.bytes(zeros[:e.padding(e.size, size)])
}

func (e *encoder) value(s *shape, at unsafe.Pointer) {
	switch {
	case s.plain:
		e.bytes(memory(at, s.size))
	case s.kind == reflect.String:
		text := *(*string)(at)
		e.number(len(text))
		e.bytes(unsafe.Slice(unsafe.StringData(text), len(text)))
	case s.kind == reflect.Slice:
		e.slice(s.element, *(*header)(at))
	case s.kind == reflect.Struct:
		for _, f := range s.fields {
			e.value(f.shape, unsafe.Add(at, f.offset))
		}
	case s.kind == reflect.Pointer:
		e.pointer(pointer{s.element, *(*unsafe.Pointer)(at)})
	case s.kind == reflect.Interface:
		e.dynamic(s.at(at).Elem())
	case s.kind == reflect.Map && s.key.plain:
		e.entries(s, s.at(at))
	default:
		e.err = fmt.Errorf("cannot encode a %v", s.of)
	}
}

func (e *encoder) pointer(p pointer) {
	switch {
	case p.to == nil:
		e.number(nilPointer)
	case p == e.last:
		e.number(lastPointer)
	default:
		e.number(newPointer)
		e.value(p.shape, p.to)
		e.last = p
	}
}

// addressOf returns that of a copy.
func addressOf(v reflect.Value) unsafe.Pointer {
	held := reflect.New(v.Type())
	held.Elem().Set(v)
	return held.UnsafePointer()
}

func (e *encoder) dynamic(held reflect.Value) {
	if !held.IsValid() {
		e.number(0)
		return
	}
	place := slices.IndexFunc(e.shapes, func(s *shape) bool { return s.of == held.Type() })
	if place < 0 {
		e.err = fmt.Errorf("cannot encode a %v", held.Type())
		return
	}
	e.number(1 + place)
	e.value(e.shapes[place], addressOf(held))
}

// entries puts a map's in a fixed order, so that equal values have equal bytes.
func (e *encoder) entries(s *shape, m reflect.Value) {
	var entries [][2]unsafe.Pointer
	for key, value := range m.Seq2() {
		entries = append(entries, [2]unsafe.Pointer{addressOf(key), addressOf(value)})
	}
	slices.SortFunc(entries, func(a, b [2]unsafe.Pointer) int {
		return bytes.Compare(memory(a[0], s.key.size), memory(b[0], s.key.size))
	})
	e.number(len(entries))
	for _, entry := range entries {
		e.value(s.key, entry[0])
		e.value(s.element, entry[1])
	}
}

func (e *encoder) slice(element *shape, list header) {
	switch e.number(list.length); {
	case list.length == 0:
	case element.plain:
		e.align(list.length * element.size)
		e.bytes(memory(list.start, list.length*element.size))
	case element.plainSlice():
		lists, total := unsafe.Slice((*header)(list.start), list.length), 0
		for _, inner := range lists {
			e.number(inner.length)
			total += inner.length
		}
		e.align(total * element.element.size)
		for _, inner := range lists {
			e.bytes(memory(inner.start, inner.length*element.element.size))
		}
	default:
		for i := range list.length {
			e.value(element, unsafe.Add(list.start, i*element.size))
		}
	}
}
