package scheduler

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// One tile kills every worker that starts it. The job beside it must survive.
func TestTileThatKillsWorkersFailsOnlyItsJob(t *testing.T) {
	var s Scheduler
	s.Open(Job{Name: "deadly"}, count(1), nil)
	s.Open(Job{Name: "innocent"}, count(3), nil)
	var aborts []Abort
	deaths, finished := 0, 0
	for round := range 2 * MaxLosses {
		worker := fmt.Sprint("w", round)
		s.Join(worker, 4, 0, 0)
		for alive := true; alive; {
			orders := s.Plan(time.Time{})
			aborts = append(aborts, orders.Abort...)
			deadly := slices.ContainsFunc(orders.Start, func(task Task) bool { return task.Job == "deadly" })
			if alive = !deadly && len(orders.Start) > 0; deadly {
				deaths++
				break
			}
			for _, task := range orders.Start {
				s.Finish(worker, task.ID, time.Time{})
				finished++
			}
		}
		s.Leave(worker)
	}
	if deaths != MaxLosses || finished != 3 || len(aborts) != 1 || aborts[0].Job != "deadly" || !strings.Contains(aborts[0].Cause, "memory") {
		t.Errorf("%d workers died, %d tiles finished, and the aborts were %v", deaths, finished, aborts)
	}
}

func TestDrainingIsNotHeldAgainstATile(t *testing.T) {
	var s Scheduler
	s.Open(Job{Name: "a"}, count(1), nil)
	for range 2 * MaxLosses {
		s.Join("w", 1, 0, 0)
		if orders := s.Plan(time.Time{}); len(orders.Start) != 1 || len(orders.Abort) > 0 {
			t.Fatalf("got %+v", orders)
		}
		s.Drain("w")
		s.Leave("w")
	}
}

// Whatever happens, each tile of a job that is not aborted counts once, and no
// worker holds more than two tasks a thread, or three with two users.
func TestRandomHistories(t *testing.T) {
	const jobs, tiles, threads, stormy = 3, 20, 2, 150
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		users := 1 + random.IntN(2)
		var s Scheduler
		var now time.Time
		var workers []string
		held, counted, aborted := map[uint64]Task{}, map[string]int{}, map[string]bool{}
		for job := range jobs {
			s.Open(Job{Name: fmt.Sprint(job), User: fmt.Sprint(job % users)}, count(tiles), nil)
		}
		for step := 0; step < stormy || len(held) > 0 || len(workers) == 0; step++ {
			now = now.Add(time.Duration(random.IntN(700)) * time.Millisecond)
			ids, event := slices.Sorted(maps.Keys(held)), random.IntN(10)
			switch {
			case len(workers) == 0 || step < stormy && event < 2:
				workers = append(workers, fmt.Sprint("w", step))
				s.Join(workers[len(workers)-1], threads, 0, 0)
			case step < stormy && event < 4:
				i := random.IntN(len(workers))
				for _, task := range s.Leave(workers[i]) {
					delete(held, task.ID)
				}
				workers = slices.Delete(workers, i, i+1)
			case len(ids) > 0:
				task := held[ids[random.IntN(len(ids))]]
				delete(held, task.ID)
				if step < stormy && event < 5 {
					s.Fail(task.Worker, task.ID, "boom")
				} else if _, first := s.Finish(task.Worker, task.ID, now); first {
					counted[fmt.Sprint(task.Job, "/", task.Tile)]++
				}
			}
			orders := s.Plan(now)
			for _, task := range orders.Withdraw {
				delete(held, task.ID)
			}
			for _, task := range orders.Start {
				held[task.ID] = task
			}
			for _, abort := range orders.Abort {
				aborted[abort.Job] = true
			}
			for _, load := range s.Workers() {
				if load.Tasks > (1+users)*threads {
					t.Fatalf("seed %d: %+v", seed, load)
				}
			}
		}
		for job := range jobs {
			for tile := range tiles {
				if n := counted[fmt.Sprint(job, "/", tile)]; n > 1 || n == 0 && !aborted[fmt.Sprint(job)] {
					t.Fatalf("seed %d: tile %d/%d counted %d times", seed, job, tile, n)
				}
			}
		}
	}
}

func BenchmarkFinishAndPlanWithAThousandWorkers(b *testing.B) {
	var s Scheduler
	for w := range 1000 {
		s.Join(fmt.Sprint(w), 8, 0, 0)
	}
	var running []Task
	for b.Loop() {
		if len(running) == 0 {
			s.Open(Job{Name: "a"}, count(100_000), nil)
		} else {
			s.Finish(running[0].Worker, running[0].ID, time.Time{})
			running = running[1:]
		}
		running = append(running, s.Plan(time.Time{}).Start...)
	}
}
