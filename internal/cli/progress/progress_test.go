package progress

import (
	"strings"
	"testing"
	"time"

	"github.com/plearn/plearn/pkg/plearn"
)

// play shows a run that was joined at 20% and then gains 20% in 30 seconds.
func play(columns func() int) string {
	var out strings.Builder
	now := time.Unix(0, 0)
	d := &Display{out: &out, now: func() time.Time { return now }, started: now, stop: func() {}, columns: columns}
	d.Step("reading")
	now = now.Add(5 * time.Second)
	d.Update(plearn.Progress{Stage: "marginal", Done: 1, Tiles: 4, Fraction: 0.2})
	d.Update(plearn.Progress{Stage: "marginal", Done: 2, Tiles: 4, Fraction: 0.3})
	now = now.Add(30 * time.Second)
	d.Update(plearn.Progress{Stage: "prune", Tiles: 8, Fraction: 0.4})
	d.Close()
	d.Step("too late")
	return out.String()
}

func TestLogGetsOnePlainLineAStage(t *testing.T) {
	const want = "0:00 reading\n0:05 20% marginal 1/4\n0:35 40% prune 0/8, about 1:30 left\n"
	if got := play(nil); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTimeLeftFallsInAStageThatIsFarSlowerThanExpected(t *testing.T) {
	now := time.Unix(0, 0)
	d := &Display{out: new(strings.Builder), now: func() time.Time { return now }, started: now}
	d.Update(plearn.Progress{Stage: "screen", Tiles: 1})
	// The last tenth of the work takes 200 seconds, and the rest took 9.
	now = now.Add(9 * time.Second)
	for done := range 100 {
		d.Update(plearn.Progress{Stage: "conditional", Done: done, Tiles: 100, Fraction: 0.9 + 0.001*float64(done)})
		if got, want := d.timeLeft(), ", about "+clock(time.Duration(200-2*done)*time.Second)+" left"; done > 0 && got != want {
			t.Fatalf("after %d tiles, got %q, want %q", done, got, want)
		}
		now = now.Add(2 * time.Second)
	}
}

func TestTerminalGetsABarThatFitsAndIsErased(t *testing.T) {
	for _, width := range []int{80, 40} {
		frames := strings.Split(play(func() int { return width }), "\r")
		line := []byte(strings.Repeat(" ", width-1))
		for _, frame := range frames {
			if copy(line, frame) < len(frame) || strings.Contains(frame, "\n") {
				t.Errorf("%q does not stay on a line of %d", frame, width)
			}
		}
		if !strings.HasPrefix(frames[3], "0:35 [=========               ] 40%") || strings.TrimSpace(string(line)) != "" {
			t.Errorf("drew %q and left %q", frames[3], line)
		}
	}
}
