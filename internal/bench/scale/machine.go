package scale

import (
	"time"

	"github.com/plearn/plearn/internal/base/pages"
)

// hardware is what each worker has besides its one core.
type hardware struct {
	link, disk float64 // bytes a second
	memory     int64
}

// cause is what a worker spends time on.
type cause int

const (
	computing cause = iota
	streaming       // a pass's rows from the disk
	setUp
	transfer    // of blocks, inputs and outputs, with the processor's part in it
	idle        // while others finish a stage, or for want of a task
	coordinated // while no stage is open
	causes
)

// cost is a time for each cause.
type cost [causes]time.Duration

func (c *cost) add(other cost) {
	for i := range c {
		c[i] += other[i]
	}
}

func (c cost) total() (sum time.Duration) {
	for _, part := range c {
		sum += part
	}
	return sum
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// machine tells what a recording's steps and tiles cost one worker, given all that it has done before.
type machine struct {
	*recording
	hardware
	has     []bool // each block
	held    int64  // bytes
	opened  int    // steps, with those that it had no part in
	fetched []int32
}

func (r *recording) newMachine(h hardware) *machine {
	return &machine{recording: r, hardware: h, has: make([]bool, len(r.Blocks))}
}

// hold returns how many of so many more bytes must go to the disk.
func (m *machine) hold(bytes int64) (written int64) {
	m.held += bytes
	return min(max(m.held-m.memory, 0), bytes)
}

// move returns how long some bytes take on the link or the disk, whichever is slower, and on the processor.
func (m *machine) move(bytes, written int64) (wait, busy time.Duration) {
	return seconds(max(float64(bytes)/m.link, float64(written)/m.disk)), seconds(float64(bytes) * m.PerByte)
}

// fetch is move for those of some blocks that it lacks, which it adds to fetched.
func (m *machine) fetch(places []int32) (wait, busy time.Duration) {
	var bytes, written int64
	var decoding time.Duration
	for _, place := range places {
		if b := &m.Blocks[place]; !m.has[place] {
			bytes, decoding, m.fetched = bytes+b.Size, decoding+b.Decode, append(m.fetched, place)
			if m.has[place] = !b.Raw; !b.Raw {
				written += m.hold(b.Size)
			}
		}
	}
	wait, busy = m.move(bytes, written)
	return wait, busy + decoding
}

// open is all that comes before a step's first tile. The blocks that all tiles read
// arrive while the processor takes in the earlier ones and sets up.
func (m *machine) open(index int) (c cost) {
	s := &m.Steps[index]
	c[setUp], c[transfer] = s.Open, max(m.move(s.Input, 0))
	for ; m.opened <= index; m.opened++ {
		if earlier := &m.Steps[m.opened]; earlier.Whole || !s.Whole {
			c[setUp] += earlier.Lasting
			c[transfer] += max(m.fetch(earlier.Brief))
		}
	}
	wait, busy := m.fetch(s.Reads)
	c[transfer] += max(wait-c[setUp], busy)
	if rows := m.rows(s); m.hold(rows) > 0 { // so it reads their originals back, and writes them
		c[streaming] = seconds(float64(5*rows) / m.disk)
	}
	return c
}

// rows returns the bytes of the coarse copies that every tile of a step streams. It leaves
// out that the screen has a second copy of some blankets' members.
func (m *machine) rows(s *step) int64 {
	if !s.Sweeps {
		return 0
	}
	return int64(m.Samples) * int64(m.Variables)
}

// run is one tile, whose own blocks could arrive for so long while another ran.
func (m *machine) run(s *step, t *tile, ahead time.Duration) (c cost) {
	wait, busy := m.fetch(t.Needs)
	c[computing], c[transfer] = t.Time, max(wait-ahead, busy)+max(m.fetch(t.Gets))
	var written int64
	for _, place := range t.Puts {
		m.has[place], written = true, written+m.hold(m.Blocks[place].Size)
	}
	c[transfer] += max(m.move(m.size(t.Puts), written))
	if rows := m.rows(s); m.held > m.memory && rows > m.memory-pages.HeapShare(m.memory) {
		c[streaming] = seconds(float64(rows) / m.disk)
	}
	return c
}
