// Package scheduler decides which worker runs which tile. It does no I/O,
// reads no clock and starts no goroutine: the caller reports what happened,
// calls Plan, and carries out the orders that it returns.
//
// Users with tiles waiting get equal shares of the workers' threads, and a user's
// jobs equal parts of that. A tile goes only where its job fits, and first to a worker
// that has its blocks. One whose worker is lost is queued again, a slow one is
// duplicated, and the first result counts.
package scheduler

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	// MaxFailures is how many errors a tile may return before its job fails.
	MaxFailures = 3
	// MaxLosses is how many workers may vanish with a tile before its job
	// fails.
	MaxLosses = 8
	// After this many losses a tile may be what kills its workers. It then
	// runs alone, so that the tiles beside it are not blamed too.
	suspectLosses = 2
)

// Job is whose a stage is, and what it needs of a worker.
type Job struct {
	Name, User string
	// Memory is the bytes for one tile at a time, and TileMemory those for each more.
	Memory, TileMemory int64
	Room               int64 // for its blocks
}

// Task is one try at a tile, on one worker.
type Task struct {
	ID          uint64
	Job, Worker string
	Tile        int
	Extra       bool // it begins at once, beside those that fill the worker's threads
}

// Abort says that a job cannot finish. The scheduler has closed its stage.
type Abort struct {
	Job   string
	Tile  int
	Cause string
}

// Orders is what the caller must do: tell the workers of Withdraw and then of
// Start, and fail the jobs in Abort.
type Orders struct {
	Withdraw []Task
	Start    []Task
	Abort    []Abort
	// Duplicates counts the tasks in Start whose tile another worker holds.
	Duplicates int
}

type task struct {
	Task
	tile    *tile
	stage   *stage
	worker  *worker
	started time.Time
}

type tile struct {
	index    int
	tasks    []*task
	losses   int
	failedOn []string // a worker for each failure
	finished bool
}

func (t *tile) suspect() bool { return t.losses >= suspectLosses }

// stage is the one open stage of a job.
type stage struct {
	Job
	openedAt uint64 // the last task's id by then
	waiting  []*tile
	// near holds, for each worker, the tiles whose blocks it has. Some may wait no more.
	near     map[string][]*tile
	tasks    []*task // oldest first
	held     bool
	finished int
	spent    time.Duration // by the finished tasks
	handicap time.Duration // puts a new stage level with the least served
}

func (open *stage) served() time.Duration { return open.handicap + open.spent }

type worker struct {
	id           string
	threads      int
	memory, room int64
	tasks        []*task
	finished     int64
	draining     bool
}

// Scheduler holds the workers and the open stages. Its zero value is ready,
// and it is not safe for concurrent use.
type Scheduler struct {
	workers []*worker // in order of joining
	stages  []*stage  // in order of opening
	tasks   map[uint64]*task
	threads int // of the workers that take tiles
	lastID  uint64
	orders  Orders
}

// Join adds a worker that runs the given number of tiles at once, in so many
// bytes of memory and of room for blocks. With 0 bytes, any job fits.
func (s *Scheduler) Join(id string, threads int, memory, room int64) {
	s.workers = append(s.workers, &worker{id: id, threads: threads, memory: cmp.Or(memory, math.MaxInt64), room: cmp.Or(room, math.MaxInt64)})
	s.threads += threads
}

// Drain gives a worker no more tiles.
func (s *Scheduler) Drain(id string) {
	if w := s.worker(id); w != nil && !w.draining {
		w.draining, s.threads = true, s.threads-w.threads
	}
}

// Leave removes a worker, queues its tiles again, and returns its tasks.
func (s *Scheduler) Leave(id string) (lost []Task) {
	w := s.worker(id)
	if w == nil {
		return nil
	}
	if s.workers = without(s.workers, w); !w.draining {
		s.threads -= w.threads
	}
	for len(w.tasks) > 0 {
		t := w.tasks[len(w.tasks)-1]
		lost = append(lost, t.Task)
		s.requeue(t)
		if w.draining {
			continue
		}
		if t.tile.losses++; t.tile.losses == MaxLosses {
			s.abort(t, fmt.Sprintf("%d workers were lost while they held it, the last being %s; they may have too little memory", MaxLosses, id))
		}
	}
	return lost
}

// Open queues the given tiles as a job's stage, in place of any earlier one.
// holders, unless nil, lists for each the workers that have its blocks.
func (s *Scheduler) Open(job Job, tiles []int, holders [][]string) {
	s.Close(job.Name)
	opened := &stage{Job: job, openedAt: s.lastID, near: map[string][]*tile{}}
	if len(s.stages) > 0 {
		opened.handicap = slices.MinFunc(s.stages, func(a, b *stage) int { return cmp.Compare(a.served(), b.served()) }).served()
	}
	for _, index := range tiles {
		opened.waiting = append(opened.waiting, &tile{index: index})
	}
	for i, workers := range holders {
		for _, id := range workers {
			opened.near[id] = append(opened.near[id], opened.waiting[i])
		}
	}
	s.stages = append(s.stages, opened)
}

// Close forgets a job's stage and withdraws its tasks.
func (s *Scheduler) Close(job string) {
	closed := s.stage(job)
	if closed == nil {
		return
	}
	s.withdraw(closed.tasks)
	s.stages = without(s.stages, closed)
}

// Hold stops, or resumes, the handing out of a job's open stage.
func (s *Scheduler) Hold(job string, held bool) {
	if open := s.stage(job); open != nil {
		open.held = held
	}
}

// Task returns a task that is open, and is that worker's.
func (s *Scheduler) Task(worker string, id uint64) (Task, bool) {
	if t := s.tasks[id]; t != nil && t.Worker == worker {
		return t.Task, true
	}
	return Task{}, false
}

// Finish records a task's success. It returns true once for each tile, and
// false for a task that is withdrawn or is not that worker's.
func (s *Scheduler) Finish(worker string, id uint64, now time.Time) (Task, bool) {
	t := s.tasks[id]
	if t == nil || t.Worker != worker {
		return Task{}, false
	}
	t.tile.finished = true
	t.worker.finished++
	t.stage.finished++
	t.stage.spent += now.Sub(t.started)
	s.remove(t)
	s.withdraw(t.tile.tasks)
	return t.Task, true
}

// Fail records a task's error. Like Finish, it ignores a task that is not open.
func (s *Scheduler) Fail(worker string, id uint64, cause string) (Task, bool) {
	t := s.tasks[id]
	if t == nil || t.Worker != worker {
		return Task{}, false
	}
	s.requeue(t)
	if t.tile.failedOn = append(t.tile.failedOn, worker); len(t.tile.failedOn) == MaxFailures {
		s.abort(t, fmt.Sprintf("it failed %d times, last on %s: %s", MaxFailures, worker, cause))
	}
	return t.Task, true
}

// Load describes a worker.
type Load struct {
	ID             string
	Threads, Tasks int
	Finished       int64
	Draining       bool
}

// Workers describes the workers, in order of joining.
func (s *Scheduler) Workers() []Load {
	loads := make([]Load, len(s.workers))
	for i, w := range s.workers {
		loads[i] = Load{w.id, w.threads, len(w.tasks), w.finished, w.draining}
	}
	return loads
}

// Threads counts the threads of the workers that take tiles.
func (s *Scheduler) Threads() int { return s.threads }

// Size is a worker's bytes of memory, and of room for blocks.
type Size struct{ Memory, Room int64 }

// Sizes lists those of the workers that take tiles, each size once. With none, any job might fit the next to join.
func (s *Scheduler) Sizes() (sizes []Size) {
	for _, w := range s.workers {
		if size := (Size{w.memory, w.room}); !w.draining && !slices.Contains(sizes, size) {
			sizes = append(sizes, size)
		}
	}
	if sizes == nil {
		return []Size{{math.MaxInt64, math.MaxInt64}}
	}
	return sizes
}

// Waiting counts the tiles that no worker holds.
func (s *Scheduler) Waiting() (tiles int) {
	for _, open := range s.stages {
		tiles += len(open.waiting)
	}
	return tiles
}

func (s *Scheduler) abort(t *task, cause string) {
	s.orders.Abort = append(s.orders.Abort, Abort{t.Job, t.Tile, cause})
	s.Close(t.Job)
}

// requeue ends a task without a result. Its tile goes first, so that one that
// can never succeed is found out soon.
func (s *Scheduler) requeue(t *task) {
	s.remove(t)
	if len(t.tile.tasks) == 0 {
		t.stage.waiting = slices.Insert(t.stage.waiting, 0, t.tile)
	}
}

func (s *Scheduler) withdraw(tasks []*task) {
	for _, t := range slices.Clone(tasks) {
		s.remove(t)
		s.orders.Withdraw = append(s.orders.Withdraw, t.Task)
	}
}

func (s *Scheduler) remove(t *task) {
	delete(s.tasks, t.ID)
	t.tile.tasks = without(t.tile.tasks, t)
	t.stage.tasks = without(t.stage.tasks, t)
	t.worker.tasks = without(t.worker.tasks, t)
}

func (s *Scheduler) worker(id string) *worker {
	return find(s.workers, func(w *worker) bool { return w.id == id })
}

func (s *Scheduler) stage(job string) *stage {
	return find(s.stages, func(open *stage) bool { return open.Name == job })
}

func find[T any](items []*T, wanted func(*T) bool) *T {
	if i := slices.IndexFunc(items, wanted); i >= 0 {
		return items[i]
	}
	return nil
}

func without[T comparable](items []T, item T) []T {
	if i := slices.Index(items, item); i >= 0 {
		return slices.Delete(items, i, i+1)
	}
	return items
}
