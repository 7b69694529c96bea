package flat

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"
)

type point struct {
	X    int32
	Y    [2]float64
	Seen bool
}

type label string

func (l label) String() string { return string(l) }

type sample struct {
	Name   string
	Point  point
	Points []point
	Lists  [][]point
	Words  []string
	Next   *sample
	Held   fmt.Stringer
	Any    any
	counts map[int32][]int32
	A, B   *point
	Cache  func() `flat:"-"`
}

var (
	codec   = NewCodec(sample{}, label(""), []int32{})
	shared  = &point{X: 10}
	example = sample{
		Name: "ünï", Point: point{-1, [2]float64{2, 3}, true}, Points: []point{{X: 4}, {X: 5}},
		Lists: [][]point{nil, {{X: 6}}, nil, {{X: 7}, {X: 8, Seen: true}}, nil}, Words: []string{"", "a"},
		Next: &sample{Any: []int32{9}}, Held: label("b"),
		counts: map[int32][]int32{3: {1}, 1: nil, 2: {4, 5}}, A: shared, B: shared,
	}
)

func encoded(t testing.TB, value any) []byte {
	content, err := codec.Encode(value)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestValuesComeBackInMemoryOfTheirOwn(t *testing.T) {
	content := encoded(t, example)
	got, err := codec.Decode(content)
	clear(content)
	if err != nil {
		t.Fatal(err)
	}
	_ = append(got.(sample).Lists[1], point{X: 99}) // must not reach the next list
	if !reflect.DeepEqual(got, example) {
		t.Errorf("got %+v", got)
	}
}

func TestEqualValuesHaveEqualBytesAndEqualPointersStayEqual(t *testing.T) {
	content := encoded(t, example)
	for range 20 {
		if !bytes.Equal(encoded(t, example), content) {
			t.Fatal("the order of a map shows")
		}
	}
	if got, _ := codec.Decode(content); got.(sample).A != got.(sample).B || codec.Size(example) != len(content) {
		t.Errorf("got %+v, and a size of %d for %d bytes", got, codec.Size(example), len(content))
	}
}

func TestInPlaceListsLieAlignedInTheirBytes(t *testing.T) {
	long := example
	long.Points = make([]point, 1000)
	content, _ := codec.InPlace().Encode(long)
	got, err := codec.InPlace().Decode(content)
	if err != nil || !reflect.DeepEqual(got, long) {
		t.Fatal(got, err)
	}
	offset := reflect.ValueOf(got.(sample).Points).Pointer() - reflect.ValueOf(content).Pointer()
	if offset >= uintptr(len(content)) || offset%64 != 0 {
		t.Errorf("the list is at %d of %d bytes", offset, len(content))
	}
	for end := range content {
		if _, err := codec.InPlace().Decode(content[:end]); !errors.Is(err, ErrMalformed) {
			t.Fatalf("%d bytes gave %v", end, err)
		}
	}
}

func TestUnlistedTypesAreRefused(t *testing.T) {
	if _, err := codec.Encode(sample{Any: 1.5}); err == nil {
		t.Error("a float64 was encoded")
	}
}

func TestMalformedBytesAreRefused(t *testing.T) {
	content := encoded(t, example)
	deep := example
	for range maxNesting {
		deep = sample{Any: deep}
	}
	cases := [][]byte{append(bytes.Clone(content), 0), slices.Concat(codec.layout, []byte{3, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f}), slices.Concat(codec.layout, []byte{4}), encoded(t, deep)}
	for end := range content {
		cases = append(cases, content[:end])
	}
	for _, c := range cases {
		if _, err := codec.Decode(c); !errors.Is(err, ErrMalformed) {
			t.Errorf("%x gave %v", c, err)
		}
	}
}

// Each build has a type of one name and size, so that its bytes would pass for another's.
func TestAnotherLayoutIsRefused(t *testing.T) {
	builds := []func() any{
		func() any { type link struct{ To, Z int32 }; return [][]link{{{1, 2}}} },
		func() any { type link struct{ Z, To int32 }; return [][]link{{{1, 2}}} },
		func() any { type link struct{ To, Z float32 }; return [][]link{{{1, 2}}} },
	}
	for i, sender := range builds {
		content, err := NewCodec(sender()).Encode(sender())
		if err != nil {
			t.Fatal(err)
		}
		for k, receiver := range builds {
			if _, err := NewCodec(receiver()).Decode(content); errors.Is(err, ErrLayout) != (i != k) || i == k && err != nil {
				t.Errorf("from build %d to build %d: got %v", i, k, err)
			}
		}
	}
}

// Whatever decodes must encode to no more bytes than it came from.
func FuzzDecode(f *testing.F) {
	f.Add(encoded(f, example))
	f.Fuzz(func(t *testing.T, content []byte) {
		if value, err := codec.Decode(content); err == nil && len(encoded(t, value)) > len(content) {
			t.Errorf("%x grew to %+v", content, value)
		}
	})
}
