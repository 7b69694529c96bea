package pairs

import "slices"

// Candidate is a variable and its score as the partner of another.
type Candidate struct {
	Variable int32
	Score    float32
}

// Stronger is the total order of candidates: by score, then by variable.
func Stronger(a, b Candidate) int {
	switch {
	case a.beats(b):
		return -1
	case b.beats(a):
		return 1
	}
	return 0
}

func (a Candidate) beats(b Candidate) bool {
	return a.Score > b.Score || a.Score == b.Score && a.Variable < b.Variable
}

// Shortlist keeps the strongest candidates, whatever order they come in.
type Shortlist struct {
	size  int
	floor float32
	items []Candidate
}

// Reset empties the list, which will keep size candidates that reach the floor.
func (l *Shortlist) Reset(size int, floor float32) {
	l.size, l.floor, l.items = size, floor, slices.Grow(l.items[:0], 2*size)
}

// Floor returns a score below which no candidate can make the list any more.
func (l *Shortlist) Floor() float32 { return l.floor }

// Add offers a candidate, and reports whether that raised the floor.
func (l *Shortlist) Add(c Candidate) bool {
	if c.Score < l.floor {
		return false
	}
	if l.items = append(l.items, c); len(l.items) < 2*l.size {
		return false
	}
	l.trim()
	return true
}

// Sorted returns the list, strongest first. It is valid until the next change.
func (l *Shortlist) Sorted() []Candidate {
	l.trim()
	slices.SortFunc(l.items, Stronger)
	return l.items
}

// trim is Hoare's selection; sorting here would cost a tenth of a whole run.
func (l *Shortlist) trim() {
	if len(l.items) <= l.size {
		return
	}
	items, last := l.items, l.size-1
	for low, high := 0, len(items)-1; low < high; {
		pivot, i, j := items[last], low, high
		for i <= j {
			for items[i].beats(pivot) {
				i++
			}
			for pivot.beats(items[j]) {
				j--
			}
			if i <= j {
				items[i], items[j] = items[j], items[i]
				i, j = i+1, j-1
			}
		}
		if j < last {
			low = i
		}
		if last < i {
			high = j
		}
	}
	l.items, l.floor = items[:l.size], items[last].Score
}
