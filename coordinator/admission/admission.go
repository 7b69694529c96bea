// Package admission decides which jobs run. Like the scheduler, it does no I/O
// and reads no clock.
//
// A user's share is the larger of their parts of the running jobs and of the
// memory. The user with the least share goes next, with their oldest job. One user
// may take a whole idle cluster, since a job can be paused and resumed: when
// another user's job finds no room, jobs are paused whose user holds more than the
// newcomer then would.
package admission

import (
	"cmp"
	"slices"

	"github.com/plearn/plearn/coordinator/scheduler"
)

// Limits bounds the jobs that run at once.
type Limits struct {
	Running    int
	Memory     int64 // of all together
	UserMemory int64 // of one user's together
	// The running jobs must fit together in one of the Workers, so that none waits
	// for ever for room beside the others.
	Workers []scheduler.Size
}

func (l Limits) fits(memory, room int64) bool {
	return slices.ContainsFunc(l.Workers, func(w scheduler.Size) bool { return memory <= w.Memory && room <= w.Room })
}

// Largest returns the most memory of any worker, and the most room of those that have so much memory.
func (l Limits) Largest(withMemory int64) (memory, room int64) {
	for _, w := range l.Workers {
		if memory = max(memory, w.Memory); w.Memory >= withMemory {
			room = max(room, w.Room)
		}
	}
	return memory, room
}

// Wait is why a job is not running.
type Wait int

// The reasons to wait.
const (
	ForTurn Wait = iota
	ForQuota
	ForLargerWorker
)

// Job is a job that has not ended, or has yet to give back what it held.
type Job struct {
	Name, User   string
	Memory, Room int64
	// Leaving is set while a running job stops.
	Leaving bool
	// InTurn keeps a user's only running job from being paused. Without it, a
	// stream of small jobs could keep a large one from ever finishing.
	InTurn bool

	// Decide sets these two in a job that stays queued.
	Wait     Wait
	promised bool // jobs were paused for it
}

// Decide returns the jobs to start and to pause. The running jobs are given in the
// order of their start, and the queued ones oldest first. Call it after each change.
func Decide(limits Limits, running, queued []*Job) (start, pause []*Job) {
	largest, _ := limits.Largest(0)
	limits.Memory = min(limits.Memory, largest)
	for _, j := range running {
		if !limits.fits(j.Memory, j.Room) && !j.Leaving {
			pause = append(pause, j)
		}
	}
	leaving := len(pause) > 0 || slices.ContainsFunc(running, func(j *Job) bool { return j.Leaving })
	held := load{limits, slices.Clone(running)}
	lines := linesOf(queued, limits)
	for blocked := false; len(lines) > 0; {
		line := slices.MinFunc(lines, func(a, b *line) int { return held.order(a.jobs[0], b.jobs[0]) })
		next := line.jobs[0]
		jobs, memory := held.of(next.User)
		switch {
		case jobs > 0 && memory+next.Memory > limits.UserMemory:
			for _, j := range line.jobs {
				j.Wait = ForQuota
			}
		case blocked && jobs > 0: // what falls free is saved for the job that found no room
		case held.hasRoom(next):
			start, held.jobs, next.promised = append(start, next), append(held.jobs, next), false
			if line.jobs = line.jobs[1:]; len(line.jobs) > 0 {
				continue
			}
		case leaving:
			return start, pause
		default:
			if pause = held.victims(next, start); len(pause) > 0 {
				next.promised = true
				return start, pause
			}
			blocked, next.promised = true, false
		}
		lines = slices.DeleteFunc(lines, line.is)
	}
	return start, pause
}

// line is one user's queued jobs.
type line struct{ jobs []*Job }

func (l *line) is(other *line) bool { return l == other }

// linesOf leaves out the jobs that fit on no worker. The line with the oldest job comes first.
func linesOf(queued []*Job, limits Limits) (lines []*line) {
	byUser := map[string]*line{}
	for _, j := range queued {
		if j.Wait = ForTurn; !limits.fits(j.Memory, j.Room) {
			j.Wait = ForLargerWorker
			continue
		}
		if byUser[j.User] == nil {
			byUser[j.User] = &line{}
			lines = append(lines, byUser[j.User])
		}
		byUser[j.User].jobs = append(byUser[j.User].jobs, j)
	}
	return lines
}

// load is some jobs that run together.
type load struct {
	Limits
	jobs []*Job
}

func (l load) of(user string) (jobs int, memory int64) {
	for _, j := range l.jobs {
		if j.User == user {
			jobs, memory = jobs+1, memory+j.Memory
		}
	}
	return jobs, memory
}

func (l load) share(jobs int, memory int64) float64 {
	return max(float64(jobs)/float64(l.Running), float64(memory)/float64(l.Memory))
}

func (l load) order(a, b *Job) int {
	rank := func(j *Job) float64 {
		if j.promised {
			return -1
		}
		return l.share(l.of(j.User))
	}
	return cmp.Compare(rank(a), rank(b))
}

// hasRoom lets any job run alone, since the limits may be lower than when it was accepted.
func (l load) hasRoom(next *Job) bool {
	memory, room := next.Memory, next.Room
	for _, j := range l.jobs {
		memory, room = memory+j.Memory, room+j.Room
	}
	return len(l.jobs) == 0 || len(l.jobs) < l.Running && memory <= l.Memory && l.fits(memory, room)
}

// victims returns the jobs to pause for the next one, or none if that would be
// unfair or not enough. Each is the newest of the user who then holds most.
func (l load) victims(next *Job, starting []*Job) (pause []*Job) {
	own, ownMemory := l.of(next.User)
	for l.jobs = slices.Clone(l.jobs); !l.hasRoom(next); {
		victim, most := -1, l.share(own+1, ownMemory+next.Memory)
		for i, j := range slices.Backward(l.jobs) {
			jobs, memory := l.of(j.User)
			spared := slices.Contains(starting, j) || jobs == 1 && (j.InTurn || own > 0)
			if share := l.share(jobs, memory); share > most && !spared {
				victim, most = i, share
			}
		}
		if victim < 0 {
			return nil
		}
		pause = append(pause, l.jobs[victim])
		l.jobs = slices.Delete(l.jobs, victim, victim+1)
	}
	return pause
}
