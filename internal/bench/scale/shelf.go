package scale

import (
	"slices"

	"github.com/plearn/plearn/internal/base/blocks"
)

// shelf is the store while a job is recorded. It lists every block in the recording.
type shelf struct {
	*recording
	places   map[blocks.Ref]int32
	contents [][]byte
}

func (s *shelf) Get(ref blocks.Ref) ([]byte, error) { return s.contents[s.places[ref]], nil }

func (s *shelf) Put(ref blocks.Ref, content []byte) error {
	if _, known := s.places[ref]; !known {
		s.places[ref] = int32(len(s.Blocks))
		s.Blocks, s.contents = append(s.Blocks, block{Ref: ref}), append(s.contents, content)
	}
	return nil
}

// tracer is the shelf as the recorded worker sees it, on one processor. It notes what that gets and puts.
type tracer struct {
	*shelf
	gets, puts []int32
	recalls    []recall
}

type recall struct {
	place int32
	do    func()
}

func (t *tracer) Get(ref blocks.Ref) ([]byte, error) {
	t.gets = append(t.gets, t.places[ref])
	return t.shelf.Get(ref)
}

func (t *tracer) Put(ref blocks.Ref, content []byte) error {
	err := t.shelf.Put(ref, content)
	t.puts = append(t.puts, t.places[ref])
	return err
}

// Lent implements blocks.Lender.
func (t *tracer) Lent(ref blocks.Ref, do func()) {
	t.recalls = append(t.recalls, recall{t.places[ref], do})
}

// take returns what has been got and put since its last call. It recalls those blocks, so that the next reader shows too.
func (t *tracer) take() (gets, puts []int32) {
	for _, r := range t.recalls {
		r.do()
	}
	gets, puts = t.gets, t.puts
	t.gets, t.puts, t.recalls = nil, nil, nil
	return gets, puts
}

// fetch times the decoding of some blocks, and returns their places.
func (t *tracer) fetch(needs []blocks.Need) (places []int32) {
	for _, need := range needs {
		place := t.places[need.Ref]
		if places = append(places, place); need.Fetch == nil {
			continue
		}
		if took, b := timed(need.Fetch), &t.Blocks[place]; slices.Contains(t.gets, place) && (b.Decode == 0 || took < b.Decode) {
			b.Decode = took
		}
		t.gets = nil
	}
	return places
}
