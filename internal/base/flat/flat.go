// Package flat serialises values for programs of one version and architecture.
// It copies memory that holds no pointers as it is, which on long lists of
// numbers and small structs is some twenty times faster than gob.
package flat

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"reflect"
	"unsafe"
)

// ErrMalformed means that bytes did not come from Encode.
var ErrMalformed = errors.New("the encoded value is malformed")

// ErrLayout means that bytes came from a codec whose types differ.
var ErrLayout = errors.New("the value was encoded by another build of plearn")

// Codec lists the types that an interface may hold. They may be made of numbers,
// strings, slices, maps, pointers, interfaces and structs. A field tagged flat:"-" is
// left out, and two pointers in a row that are equal come back equal.
type Codec struct {
	root    *shape // that of an interface
	shapes  []*shape
	layout  []byte
	inPlace bool
}

// NewCodec returns the Codec for the types of these values.
func NewCodec(values ...any) Codec {
	hash, known := fnv.New32a(), map[reflect.Type]*shape{}
	c := Codec{root: shapeOf(reflect.TypeFor[any](), known, io.Discard)}
	for _, value := range values {
		c.shapes = append(c.shapes, shapeOf(reflect.TypeOf(value), known, hash))
	}
	c.layout = hash.Sum(nil)
	return c
}

// With returns a codec that has more types.
func (c Codec) With(values ...any) Codec {
	for _, s := range c.shapes {
		values = append(values, reflect.Zero(s.of).Interface())
	}
	return NewCodec(values...)
}

// InPlace returns a codec that aligns lists of numbers, and decodes them where they lie.
// A value then lasts only as long as its bytes, which must begin at a multiple of eight.
func (c Codec) InPlace() Codec {
	c.inPlace = true
	return c
}

// Layout returns a hash of the names, sizes and places of all that the types hold.
// Memory that was copied under one layout would be nonsense under another, so every
// encoded value begins with it.
func (c Codec) Layout() string { return hex.EncodeToString(c.layout) }

// Encode serialises a value of one of the codec's types.
func (c Codec) Encode(value any) ([]byte, error) {
	measured := c.encode(value, nil)
	if measured.err != nil {
		return nil, measured.err
	}
	return c.encode(value, make([]byte, 0, measured.size)).out, nil
}

// Size returns the length of what Encode would give, without copying anything.
func (c Codec) Size(value any) int { return c.encode(value, nil).size }

func (c Codec) encode(value any, out []byte) *encoder {
	e := &encoder{Codec: c, out: out}
	e.bytes(c.layout)
	e.value(c.root, unsafe.Pointer(&value))
	return e
}

// Decode reverses Encode, but that empty slices and maps become nil. Unless the codec is
// InPlace, the value shares no memory with the bytes. It takes at most a small multiple of theirs.
func (c Codec) Decode(encoded []byte) (value any, err error) {
	body, ours := bytes.CutPrefix(encoded, c.layout)
	if !ours && len(encoded) > len(c.layout) {
		return nil, ErrLayout
	}
	d := decoder{Codec: c, unread: body, size: len(encoded)}
	if d.value(c.root, unsafe.Pointer(&value)); !ours || d.failed || len(d.unread) > 0 {
		return nil, ErrMalformed
	}
	return value, nil
}

// shape is what coding needs to know of a type. Asking reflection for each of a million
// values would take longer than copying them does.
type shape struct {
	of           reflect.Type
	kind         reflect.Kind
	size         int
	plain        bool // it holds no pointers
	key, element *shape
	fields       []field
}

type field struct {
	*shape
	offset uintptr
}

// shapeOf also describes the type, for the layout.
func shapeOf(t reflect.Type, known map[reflect.Type]*shape, description io.Writer) *shape {
	if fmt.Fprintln(description, t, t.Kind(), t.Size()); known[t] != nil {
		return known[t]
	}
	s := &shape{of: t, kind: t.Kind(), size: int(t.Size()), plain: t.Kind() <= reflect.Complex128}
	switch known[t] = s; s.kind {
	case reflect.Map:
		s.key, s.element = shapeOf(t.Key(), known, description), shapeOf(t.Elem(), known, description)
	case reflect.Array, reflect.Slice, reflect.Pointer:
		s.element = shapeOf(t.Elem(), known, description)
		s.plain = s.kind == reflect.Array && s.element.plain
	case reflect.Struct:
		plain := true
		for f := range t.Fields() {
			if fmt.Fprintln(description, f.Name, f.Offset); f.Tag.Get("flat") == "-" {
				plain = false
				continue
			}
			own := shapeOf(f.Type, known, description)
			s.fields, plain = append(s.fields, field{own, f.Offset}), plain && own.plain
		}
		s.plain = plain
	}
	return s
}

func (s *shape) plainSlice() bool { return s.kind == reflect.Slice && s.element.plain }

// at returns the value that lies there, which can be set even if it is an unexported field.
func (s *shape) at(place unsafe.Pointer) reflect.Value { return reflect.NewAt(s.of, place).Elem() }

// header is a slice of any type.
type header struct {
	start            unsafe.Pointer
	length, capacity int
}

func memory(start unsafe.Pointer, size int) []byte { return unsafe.Slice((*byte)(start), size) }

// pointer is the last one that was coded.
type pointer struct {
	*shape
	to unsafe.Pointer
}

// How a pointer is encoded. Only a new one is followed by its value.
const (
	nilPointer = iota
	newPointer
	lastPointer
)

// padding returns the bytes to skip before a list of this size. A long one begins a cache line.
func (c Codec) padding(offset, size int) int {
	switch {
	case !c.inPlace:
		return 0
	case size >= 256:
		return -offset & 63
	}
	return -offset & 7
}
