package flat

import (
	"encoding/binary"
	"reflect"
	"unsafe"
)

// maxNesting bounds the interfaces inside one another.
const maxNesting = 16

type decoder struct {
	Codec
	unread  []byte
	size    int // of all the bytes
	last    pointer
	recent  [16]string // the last of each length, since a million variables repeat a few words
	nesting int
	failed  bool
}

func (d *decoder) fail() { d.unread, d.failed = nil, true }

// take returns the next bytes, or none if there are too few.
func (d *decoder) take(size int) (taken []byte) {
	if size > len(d.unread) {
		d.fail()
		return nil
	}
	taken, d.unread = d.unread[:size], d.unread[size:]
	return taken
}

// number reads one of at most so much, and gives 0 for any other.
func (d *decoder) number(most int) int {
	n, size := binary.Uvarint(d.unread)
	if size <= 0 || n > uint64(max(most, 0)) {
		d.fail()
		return 0
	}
	d.unread = d.unread[size:]
	return int(n)
}

// room returns how many values of a shape the unread bytes could hold.
func (d *decoder) room(s *shape) int {
	if s.plain {
		return len(d.unread) / max(s.size, 1)
	}
	return len(d.unread)
}

func (d *decoder) value(s *shape, at unsafe.Pointer) {
	switch {
	case s.plain:
		copy(memory(at, s.size), d.take(s.size))
	case s.kind == reflect.String:
		*(*string)(at) = d.string()
	case s.kind == reflect.Slice:
		*(*header)(at) = d.slice(s)
	case s.kind == reflect.Struct:
		for _, f := range s.fields {
			d.value(f.shape, unsafe.Add(at, f.offset))
		}
	case s.kind == reflect.Pointer:
		*(*unsafe.Pointer)(at) = d.pointer(s.element)
	case s.kind == reflect.Interface:
		d.dynamic(s.at(at))
	case s.kind == reflect.Map:
		d.entries(s, s.at(at))
	}
}

func (d *decoder) string() string {
	content := d.take(d.number(len(d.unread)))
	recent := &d.recent[len(content)%len(d.recent)]
	if *recent != string(content) {
		*recent = string(content)
	}
	return *recent
}

// fresh reads a value into new memory.
func (d *decoder) fresh(s *shape) reflect.Value {
	held := reflect.New(s.of)
	d.value(s, held.UnsafePointer())
	return held
}

func (d *decoder) pointer(to *shape) unsafe.Pointer {
	switch kind := d.number(lastPointer); {
	case kind == nilPointer:
		return nil
	case kind == newPointer:
		d.last = pointer{to, d.fresh(to).UnsafePointer()}
	case d.last.shape != to:
		d.fail()
		return nil
	}
	return d.last.to
}

func (d *decoder) dynamic(v reflect.Value) {
	number := d.number(len(d.shapes))
	if number == 0 {
		return
	}
	if d.nesting == maxNesting || !d.shapes[number-1].of.AssignableTo(v.Type()) {
		d.fail()
		return
	}
	d.nesting++
	v.Set(d.fresh(d.shapes[number-1]).Elem())
	d.nesting--
}

func (d *decoder) entries(s *shape, m reflect.Value) {
	for i := range d.number(d.room(s.key)) {
		if i == 0 {
			m.Set(reflect.MakeMap(s.of))
		}
		m.SetMapIndex(d.fresh(s.key).Elem(), d.fresh(s.element).Elem())
	}
}

func (d *decoder) slice(s *shape) header {
	count := d.number(d.room(s.element))
	switch {
	case count == 0:
		return header{}
	case s.element.plain:
		return d.numbers(s, count)
	}
	list := header{reflect.MakeSlice(s.of, count, count).UnsafePointer(), count, count}
	if s.element.plainSlice() {
		d.lists(unsafe.Slice((*header)(list.start), count), s.element)
		return list
	}
	for i := range count {
		d.value(s.element, unsafe.Add(list.start, i*s.element.size))
	}
	return list
}

// numbers reads a slice of so many plain values.
func (d *decoder) numbers(s *shape, count int) header {
	size := count * s.element.size
	d.take(d.padding(d.size-len(d.unread), size))
	content := d.take(size)
	switch {
	case d.failed || size == 0:
		return header{}
	case d.inPlace:
		return header{unsafe.Pointer(&content[0]), count, count}
	}
	list := header{reflect.MakeSlice(s.of, count, count).UnsafePointer(), count, count}
	copy(memory(list.start, size), content)
	return list
}

// lists reads slices of a plain type into one block of memory.
func (d *decoder) lists(lists []header, s *shape) {
	lengths, total, room := *d, 0, d.room(s.element)
	for range lists {
		total += d.number(room - total)
	}
	block, used := d.numbers(s, total), 0
	for i := 0; i < len(lists) && used < block.length; i++ {
		if length := lengths.number(total); length > 0 {
			lists[i], used = header{unsafe.Add(block.start, used*s.element.size), length, length}, used+length
		}
	}
}
