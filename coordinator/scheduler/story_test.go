package scheduler

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A story is a file of events, one a line, each followed by the orders that it
// must lead to, indented. A task is written as WORKER JOB/TILE.
func TestStories(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("no stories")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			story, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var told strings.Builder
			teller := teller{ids: map[string]uint64{}}
			for line := range strings.Lines(string(story)) {
				if strings.HasPrefix(line, "  ") {
					continue
				}
				told.WriteString(line)
				if words := strings.Fields(line); len(words) > 0 && words[0] != "#" {
					for _, order := range teller.tell(t, words) {
						fmt.Fprintln(&told, " ", order)
					}
				}
			}
			if told.String() != string(story) {
				t.Errorf("the scheduler tells it otherwise:\n%s", told.String())
			}
		})
	}
}

type teller struct {
	Scheduler
	now     time.Time
	holders [][]string        // of the next stage's tiles
	ids     map[string]uint64 // of the latest task of each name
}

func nameOf(task Task) string { return fmt.Sprintf("%s %s/%d", task.Worker, task.Job, task.Tile) }

func count(n int) (tiles []int) {
	for tile := range n {
		tiles = append(tiles, tile)
	}
	return tiles
}

func (s *teller) tell(t *testing.T, words []string) (trace []string) {
	subject, open := words[1], true
	var numbers [4]int64
	for i, word := range words[2:min(len(words), 2+len(numbers))] {
		numbers[i], _ = strconv.ParseInt(word, 10, 64)
	}
	task := s.ids[strings.Join(words[1:], " ")]
	switch words[0] {
	case "join":
		s.Join(subject, int(numbers[0]), numbers[1], numbers[2])
	case "drain":
		s.Drain(subject)
	case "leave":
		s.Leave(subject)
	case "open":
		user := subject[:strings.Index(subject, ".")+1]
		s.Open(Job{subject, user, numbers[1], numbers[2], numbers[3]}, count(int(numbers[0])), s.holders)
		s.holders = nil
	case "holders":
		for _, workers := range words[1:] {
			s.holders = append(s.holders, strings.Split(workers, "+"))
		}
	case "close":
		s.Close(subject)
	case "hold", "release":
		s.Hold(subject, words[0] == "hold")
	case "finish":
		_, open = s.Finish(subject, task, s.now)
	case "fail":
		_, open = s.Fail(subject, task, "boom")
	case "wait":
		pause, err := time.ParseDuration(subject)
		if err != nil {
			t.Fatal(err)
		}
		s.now = s.now.Add(pause)
	default:
		t.Fatalf("no such event: %s", words)
	}
	if !open {
		trace = append(trace, "ignored")
	}
	orders := s.Plan(s.now)
	for _, task := range orders.Withdraw {
		trace = append(trace, "withdraw "+nameOf(task))
	}
	for _, task := range orders.Start {
		s.ids[nameOf(task)] = task.ID
		trace = append(trace, "start "+nameOf(task)+map[bool]string{true: " at once"}[task.Extra])
	}
	for _, abort := range orders.Abort {
		trace = append(trace, fmt.Sprintf("abort %s/%d: %s", abort.Job, abort.Tile, abort.Cause))
	}
	return trace
}
