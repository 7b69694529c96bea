package admission

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plearn/plearn/coordinator/scheduler"
)

// jobs reads words such as "ada:30" or "ada:30+5": a user, memory and room. A "!" marks a job that is in its turn.
func jobs(line string) (list []*Job) {
	for word := range strings.FieldsSeq(line) {
		user, memory, _ := strings.Cut(strings.TrimSuffix(word, "!"), ":")
		j := &Job{Name: word, User: user, InTurn: strings.HasSuffix(word, "!")}
		_, _ = fmt.Sscanf(memory, "%d+%d", &j.Memory, &j.Room)
		list = append(list, j)
	}
	return list
}

func names(list []*Job) string {
	var words []string
	for _, j := range list {
		words = append(words, j.Name)
	}
	return strings.Join(words, " ")
}

func TestDecisions(t *testing.T) {
	limits := Limits{Running: 3, Memory: 100, UserMemory: 95, Workers: []scheduler.Size{{Memory: 120, Room: 50}, {Memory: 10, Room: 500}}}
	for name, c := range map[string]struct{ running, queued, start, pause string }{
		"one user takes an idle cluster":        {"", "ada:1 ada:2 ada:3 ada:4", "ada:1 ada:2 ada:3", ""},
		"users take turns":                      {"", "ada:1 ada:2 ada:3 bob:4", "ada:1 bob:4 ada:2", ""},
		"the newest job makes way":              {"ada:1 ada:2 ada:3", "ada:4 bob:5", "", "ada:3"},
		"an uneven split stays":                 {"ada:1 ada:2 bob:3", "bob:4", "", ""},
		"a large job makes way":                 {"ada:90", "bob:20", "", "ada:90"},
		"but not in its turn":                   {"ada:90!", "bob:20", "", ""},
		"nor for a second job":                  {"ada:70 bob:20", "bob:15", "", ""},
		"a small job stays for a large":         {"bob:20", "ada:90", "", ""},
		"room is saved for the large one":       {"bob:20", "ada:90 bob:5", "", ""},
		"but a newcomer may use it":             {"bob:20", "ada:90 cy:5", "cy:5", ""},
		"a quota holds back only its user":      {"ada:90", "ada:6 bob:7", "bob:7", ""},
		"a job that fits nowhere blocks none":   {"", "ada:130 ada:1", "ada:1", ""},
		"blocks must fit together":              {"", "ada:20+30 ada:21+30", "ada:20+30", ""},
		"in any one worker":                     {"", "ada:2+200 ada:3+200", "ada:2+200 ada:3+200", ""},
		"and not in parts of two":               {"", "ada:20+200 ada:1", "ada:1", ""},
		"its worker with a disk has left":       {"ada:20+200", "", "", "ada:20+200"},
		"its large worker has left":             {"ada:130", "", "", "ada:130"},
		"a job from before lower limits, alone": {"", "ada:110 bob:1", "ada:110", ""},
	} {
		start, pause := Decide(limits, jobs(c.running), jobs(c.queued))
		if names(start) != c.start || names(pause) != c.pause {
			t.Errorf("%s: it starts %q and pauses %q", name, names(start), names(pause))
		}
	}
}

// Whatever arrives and ends, the limits hold, and the pausing soon comes to rest.
func TestRandomHistoriesSettle(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		worker := scheduler.Size{Memory: 80 + random.Int64N(40), Room: 100}
		limits := Limits{Running: 1 + random.IntN(8), Memory: 100, UserMemory: 60 + random.Int64N(41), Workers: []scheduler.Size{worker}}
		var running, queued []*Job
		for step := 0; step < 60 || len(running) > 0; step++ {
			if step < 60 && random.IntN(3) > 0 {
				queued = append(queued, &Job{Name: fmt.Sprintf("%03d", step), User: fmt.Sprint(random.IntN(4)), Memory: 1 + random.Int64N(1+random.Int64N(60)), Room: random.Int64N(60)})
			} else if len(running) > 0 {
				i := random.IntN(len(running))
				running = slices.Delete(running, i, i+1)
			}
			for round := 0; ; round++ {
				start, pause := Decide(limits, running, queued)
				if len(start)+len(pause) == 0 {
					break
				}
				if round == 20 {
					t.Fatalf("seed %d: it goes on pausing %s", seed, names(pause))
				}
				running = append(running, start...)
				var all, room int64
				for _, j := range running {
					if _, own := (load{jobs: running}).of(j.User); own > limits.UserMemory {
						t.Fatalf("seed %d: a user has %d", seed, own)
					}
					all, room = all+j.Memory, room+j.Room
				}
				if len(running) > limits.Running || all > min(limits.Memory, worker.Memory) || room > worker.Room {
					t.Fatalf("seed %d: %d jobs run, in %d", seed, len(running), all)
				}
				running = slices.DeleteFunc(running, func(j *Job) bool { return slices.Contains(pause, j) })
				queued = append(slices.DeleteFunc(queued, func(j *Job) bool { return slices.Contains(start, j) }), pause...)
				slices.SortFunc(queued, func(a, b *Job) int { return strings.Compare(a.Name, b.Name) })
			}
		}
		if len(queued) > 0 {
			t.Fatalf("seed %d: %s never ran", seed, names(queued))
		}
	}
}
