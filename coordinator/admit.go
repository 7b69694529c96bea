package coordinator

import (
	"fmt"
	"slices"
	"time"

	pb "github.com/plearn/plearn/proto/plearn/v1"

	"github.com/plearn/plearn/coordinator/admission"
	"github.com/plearn/plearn/internal/base/words"
)

// A job's turn, during which it is not paused if its owner runs no other, lasts as
// long as it waited for other users' jobs. After a pause, it is long enough to resume in.
const (
	leastResumedTurn = 30 * time.Second
	longestTurn      = 10 * time.Minute
)

// admit starts and pauses jobs as package admission decides. It needs mu.
func (l *leader) admit() {
	if l.ctx.Err() != nil {
		return
	}
	now := time.Now()
	claims := func(jobs []*job) (claims []*admission.Job) {
		for _, j := range jobs {
			j.claim.InTurn = now.Before(j.turnEnds)
			claims = append(claims, &j.claim)
		}
		return claims
	}
	start, pause := admission.Decide(l.admissionLimits(), claims(l.running), claims(l.queue))
	for _, claim := range pause {
		j := l.jobs[claim.Name]
		j.claim.Leaving, j.paused = true, true
		l.note(j, "paused until there is room for it; its finished tiles are kept")
		j.run.stop()
	}
	for _, claim := range start {
		j := l.jobs[claim.Name]
		turn := min(now.Sub(j.waitingSince), longestTurn)
		if j.paused {
			turn = max(turn, leastResumedTurn)
		}
		l.queue, l.running, j.turnEnds = without(l.queue, j), append(l.running, j), now.Add(turn)
		l.start(j)
	}
}

// admissionLimits needs mu.
func (l *leader) admissionLimits() admission.Limits {
	return admission.Limits{Running: l.Limits.Running, Memory: l.Limits.Memory, UserMemory: l.Limits.userMemory(), Workers: l.scheduler.Sizes()}
}

// release takes back what a job held, once its run has returned. It needs mu.
func (l *leader) release(j *job) {
	j.run, j.claim.Leaving, l.running = nil, false, without(l.running, j)
	if !j.final() {
		l.enqueue(j)
	}
	for _, worker := range l.workers {
		if j.claim.Room > 0 {
			worker.send(&pb.WorkResponse{Order: &pb.WorkResponse_Forget{Forget: j.name}})
		}
	}
	for _, queued := range l.queue {
		if queued.user() == j.user() {
			queued.waitingSince = time.Now()
		}
	}
	l.admit()
}

// enqueue keeps the queue in the order of submission. It needs mu.
func (l *leader) enqueue(j *job) {
	at, _ := slices.BinarySearchFunc(l.queue, j, func(a, b *job) int { return bySubmission(a.record.GetJob(), b.record.GetJob()) })
	l.queue, j.waitingSince = slices.Insert(l.queue, at, j), time.Now()
}

func without(jobs []*job, j *job) []*job {
	return slices.DeleteFunc(jobs, func(other *job) bool { return other == j })
}

// whyQueued says what a job waits for, and counts no other user's jobs. It needs mu.
func (l *leader) whyQueued(j *job) string {
	switch j.claim.Wait {
	case admission.ForLargerWorker:
		memory, room := l.admissionLimits().Largest(j.claim.Memory)
		if j.claim.Memory <= memory {
			return fmt.Sprintf("it needs a worker with room for %s of blocks, and the largest has %s: start one with a larger --disk, or keep fewer variables", words.Bytes(j.claim.Room), words.Bytes(room))
		}
		return fmt.Sprintf("it needs a worker with %s of memory, and the largest has %s: start one, or keep fewer variables", words.Bytes(j.claim.Memory), words.Bytes(memory))
	case admission.ForQuota:
		return fmt.Sprintf("its owner's running jobs leave too little of the %s that one user may have (the coordinator's --user-max-memory)", words.Bytes(l.Limits.userMemory()))
	}
	place := 1
	for _, earlier := range l.queue[:max(slices.Index(l.queue, j), 0)] {
		if earlier.user() == j.user() {
			place++
		}
	}
	return fmt.Sprintf("number %d in its owner's queue", place)
}
