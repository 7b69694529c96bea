package scheduler

import (
	"cmp"
	"slices"
	"time"
)

const (
	// A task straggles once it has taken this many times its stage's mean,
	// and at least minPatience; or firstPatience, if there is no mean yet.
	stragglerFactor = 3
	minPatience     = time.Second
	firstPatience   = 10 * time.Second
	maxCopies       = 3
)

// Plan hands out tiles, and returns all the orders since it was last called.
// Call it after every event, and a few times a second for the stragglers.
func (s *Scheduler) Plan(now time.Time) Orders {
	if s.Waiting() > 0 || slices.ContainsFunc(s.stages, func(open *stage) bool { return open.straggles(now) }) {
		if len(s.stages) == 1 && len(s.stages[0].near) > 0 { // or else others would take those tiles first
			s.fill(1, func(w *worker) bool { return s.stages[0].nearTo(w) != nil && s.startWaiting(w, now) })
		}
		s.fill(1, func(w *worker) bool { return s.startWaiting(w, now) || s.startDuplicate(w, now) })
		s.dealExtra(now)
	}
	// A second tile for each thread hides the round trip. It would delay
	// another job's turn, and unbalance the end of a stage.
	if spare := func() bool { return s.Waiting() > s.Threads() }; len(s.stages) == 1 && spare() {
		s.fill(2, func(w *worker) bool { return spare() && s.startWaiting(w, now) })
	}
	orders := s.orders
	s.orders = Orders{}
	return orders
}

// fill deals to the workers that hold under depth tasks a thread.
func (s *Scheduler) fill(depth int, start func(*worker) bool) {
	wants := func(w *worker) bool { return len(w.tasks) < depth*w.threads }
	var free []*worker
	for _, w := range s.workers {
		if wants(w) {
			free = append(free, w)
		}
	}
	deal(free, wants, start)
}

// deal goes round some workers, least busy first, until each wants no more or
// start has nothing for it. It uses up the list.
func deal(free []*worker, wants, start func(*worker) bool) {
	slices.SortStableFunc(free, func(a, b *worker) int { return cmp.Compare(len(a.tasks)*b.threads, len(b.tasks)*a.threads) })
	for len(free) > 0 {
		free = slices.DeleteFunc(free, func(w *worker) bool {
			return !wants(w) || w.draining || len(w.tasks) > 0 && w.tasks[0].tile.suspect() || !start(w)
		})
	}
}

func (s *Scheduler) startWaiting(w *worker, now time.Time) bool {
	for _, open := range s.byNeed() {
		if !w.hasRoom(open) {
			continue
		}
		next := open.nearTo(w)
		if next == nil {
			next = find(open.waiting, func(t *tile) bool { return s.suits(w, open, t) })
		}
		if next == nil {
			continue
		}
		if next.suspect() && len(w.tasks) > 0 {
			return false // let the worker run dry
		}
		open.take(next)
		s.start(w, open, next, now)
		return true
	}
	return false
}

// nearTo returns a tile that has yet to be tried, and whose blocks the worker has. It takes
// the last, since workers with none of their own take the first of all.
func (open *stage) nearTo(w *worker) *tile {
	own := open.near[w.id]
	for ; len(own) > 0; own = own[:len(own)-1] {
		if t := own[len(own)-1]; !t.finished && len(t.tasks)+len(t.failedOn)+t.losses == 0 {
			open.near[w.id] = own
			return t
		}
	}
	delete(open.near, w.id)
	return nil
}

func (open *stage) take(next *tile) {
	if next == open.waiting[0] {
		open.waiting = open.waiting[1:]
	} else {
		open.waiting = without(open.waiting, next)
	}
}

// suits keeps a tile from a worker that has failed it while another could try.
func (s *Scheduler) suits(w *worker, open *stage, t *tile) bool {
	untried := func(other *worker) bool {
		return !other.draining && other.memory >= open.Memory && other.room >= open.Room && !slices.Contains(t.failedOn, other.id)
	}
	return untried(w) || !slices.ContainsFunc(s.workers, untried)
}

func (s *Scheduler) startDuplicate(w *worker, now time.Time) bool {
	for _, open := range s.byNeed() {
		if !w.hasRoom(open) {
			continue
		}
		deadline := now.Add(-open.patience())
		for _, slow := range open.tasks {
			if slow.started.After(deadline) {
				break
			}
			t := slow.tile
			covered := slices.ContainsFunc(t.tasks, func(other *task) bool { return other.worker == w || other.started.After(deadline) })
			if covered || len(t.tasks) == maxCopies || slices.Contains(t.failedOn, w.id) || t.suspect() && len(w.tasks) > 0 {
				continue
			}
			s.start(w, open, t, now)
			s.orders.Duplicates++
			return true
		}
	}
	return false
}

// straggles reports whether some tile is slow in all its tasks, and may have another.
func (open *stage) straggles(now time.Time) bool {
	deadline := now.Add(-open.patience())
	for _, slow := range open.tasks {
		if slow.started.After(deadline) {
			break
		}
		if copies := slow.tile.tasks; len(copies) < maxCopies && !copies[len(copies)-1].started.After(deadline) {
			return true
		}
	}
	return false
}

func (open *stage) patience() time.Duration {
	if open.finished == 0 {
		return firstPatience
	}
	return max(minPatience, stragglerFactor*open.spent/time.Duration(open.finished))
}

func (s *Scheduler) start(w *worker, open *stage, next *tile, now time.Time) {
	s.lastID++
	t := &task{Task{ID: s.lastID, Job: open.Name, Worker: w.id, Tile: next.index}, next, open, w, now}
	if s.tasks == nil {
		s.tasks = map[uint64]*task{}
	}
	s.tasks[t.ID] = t
	next.tasks = append(next.tasks, t)
	open.tasks = append(open.tasks, t)
	w.tasks = append(w.tasks, t)
	s.orders.Start = append(s.orders.Start, t.Task)
}
