package scale

import (
	"slices"
	"time"

	"github.com/plearn/plearn/pkg/pairs"
)

// predict works out a job's time with no coordinator. Each tile goes to the worker that is free
// first, messages take no time, and between stages the driver takes what it took when it was recorded.
func (r *recording) predict(h hardware, workers int) *measurement {
	m := &measurement{recording: r, workers: workers, upload: seconds(float64(r.Upload) / h.link)}
	machines := make([]*machine, workers)
	for i := range machines {
		machines[i] = r.newMachine(h)
	}
	for index := range r.Steps {
		s := &r.Steps[index]
		var all cost
		free, last := make([]time.Duration, workers), make([]time.Duration, workers)
		for i := range s.Tiles {
			var c cost
			w := i
			if i < workers {
				c = machines[w].open(index)
			} else if w = slices.Index(free, slices.Min(free)); len(s.Tiles)-i <= workers {
				last[w] = 0 // since the scheduler no longer deals ahead
			}
			c.add(machines[w].run(s, &s.Tiles[i], last[w]))
			all.add(c)
			free[w], last[w] = free[w]+c.total(), c[computing]
		}
		for i := range all {
			all[i] /= time.Duration(workers)
		}
		all[idle], all[coordinated] = slices.Max(free)-all.total(), s.Driver
		m.rows = append(m.rows, all)
	}
	m.rows = append(m.rows, cost{coordinated: r.Finish})
	return m
}

// extrapolate returns what a recording of so many times as many variables is expected to be, without
// its outputs. Each block becomes so many. A step on a sample of the variables stays as it is, a pass
// over all pairs grows as the square, and any other step grows in proportion: in the number of
// its tiles if each has blocks of its own, and else in their length.
func (r *recording) extrapolate(times int) *recording {
	longer := func(d time.Duration) time.Duration { return d * time.Duration(times) }
	large := &recording{
		Samples: r.Samples, Variables: times * r.Variables, Upload: int64(times) * r.Upload, PerByte: r.PerByte,
		Blocks: slices.Repeat(r.Blocks, times), Steps: slices.Clone(r.Steps), Finish: longer(r.Finish),
	}
	// copies returns the places of some blocks in some of the copies.
	copies := func(places []int32, from, to int) (moved []int32) {
		for number := from; number < to; number++ {
			for _, place := range places {
				moved = append(moved, place+int32(number*len(r.Blocks)))
			}
		}
		return moved
	}
	for index := range large.Steps {
		s, before := &large.Steps[index], &r.Steps[max(index-1, 0)]
		if s.Whole || before.Whole {
			s.Driver = longer(s.Driver)
		}
		if s.Whole {
			s.Input, s.Open, s.Lasting, s.Brief, s.Reads = int64(times)*s.Input, longer(s.Open), longer(s.Lasting), copies(s.Brief, 0, times), copies(s.Reads, 0, times)
		}
		recorded := s.Tiles
		switch {
		case s.Sweeps:
			count := pairs.SpaceOf(r.Samples, 0, slices.Repeat([]int{1}, large.Variables), nil, nil).PanelTiles()
			s.Tiles = slices.Repeat([]tile{{Time: longer(longer(s.work())) / time.Duration(count)}}, count)
		case recorded[len(recorded)-1].Needs != nil && (s.Whole || before.Whole):
			s.Tiles = nil
			for n := range times {
				for _, t := range recorded {
					s.Tiles = append(s.Tiles, tile{Time: t.Time, Needs: copies(t.Needs, n, n+1), Gets: copies(t.Gets, n, n+1), Puts: copies(t.Puts, n, n+1)})
				}
			}
		case s.Whole:
			s.Tiles = nil
			for _, t := range recorded {
				s.Tiles = append(s.Tiles, tile{Time: longer(t.Time), Gets: copies(t.Gets, 0, times)})
			}
		}
	}
	return large
}
