package scheduler

import (
	"cmp"
	"slices"
	"time"
)

// byNeed returns the stages that take tiles: first those of the user with the fewest
// running, then the one with the fewest, and of equals the one that has had the least time.
func (s *Scheduler) byNeed() []*stage {
	stages := slices.DeleteFunc(slices.Clone(s.stages), func(open *stage) bool { return open.held })
	slices.SortStableFunc(stages, func(a, b *stage) int {
		return cmp.Or(cmp.Compare(s.running(a.User), s.running(b.User)), cmp.Compare(len(a.tasks), len(b.tasks)), cmp.Compare(a.served(), b.served()))
	})
	return stages
}

func (s *Scheduler) running(user string) (tasks int) {
	for _, open := range s.stages {
		if open.User == user {
			tasks += len(open.tasks)
		}
	}
	return tasks
}

// dealExtra keeps one user's long tiles from delaying every stage of another's job.
// The tiles that were running when a stage opened are matched, one for one, by
// extra tiles that share their threads, and a user with no tile at all gets one.
func (s *Scheduler) dealExtra(now time.Time) {
	for _, open := range s.byNeed() {
		rival := func(other *stage) bool {
			return other.User != open.User && len(other.tasks) > 0 && (other.tasks[0].ID <= open.openedAt || s.running(open.User) == 0)
		}
		if len(open.waiting) == 0 || !slices.ContainsFunc(s.stages, rival) {
			continue
		}
		wants := func(w *worker) bool { return w.owes(open) || s.running(open.User) == 0 }
		deal(slices.DeleteFunc(slices.Clone(s.workers), func(w *worker) bool { return !wants(w) }), wants, func(w *worker) bool {
			next := find(open.waiting, func(t *tile) bool { return !t.suspect() && s.suits(w, open, t) })
			if next == nil || !w.hasRoom(open) {
				return false
			}
			open.take(next)
			s.start(w, open, next, now)
			s.orders.Start[len(s.orders.Start)-1].Extra = true
			return true
		})
	}
}

// owes reports whether another user holds more of the worker's threads, with tasks
// that are older than the stage, than the stage's user holds.
func (w *worker) owes(open *stage) bool {
	own, most, older := 0, 0, map[string]int{}
	for _, t := range w.tasks {
		if user := t.stage.User; user == open.User {
			own++
		} else if t.ID <= open.openedAt {
			older[user]++
			most = max(most, older[user])
		}
	}
	return own < min(most, w.threads)
}

// hasRoom reports whether one more tile of a stage fits in the worker's memory, and its blocks in the worker's room.
func (w *worker) hasRoom(open *stage) bool {
	needed, room, counted := open.Memory, open.Room, append(make([]*stage, 0, 8), open)
	for _, t := range w.tasks {
		if slices.Contains(counted, t.stage) {
			needed += t.stage.TileMemory
		} else {
			needed, room, counted = needed+t.stage.Memory, room+t.stage.Room, append(counted, t.stage)
		}
	}
	return needed <= w.memory && room <= w.room
}
