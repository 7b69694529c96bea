// Package progress shows how far a run has come: a bar with the time left on
// a terminal, and plain lines anywhere else.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/plearn/plearn/pkg/plearn"
)

const (
	barWidth     = 24
	redrawEvery  = 100 * time.Millisecond
	logLineEvery = 10 * time.Second
)

// Display shows one run. Its methods may be called from any goroutine.
type Display struct {
	out  io.Writer
	now  func() time.Time
	stop func()
	// columns returns the terminal's width; it is nil for a log.
	columns func() int

	mu      sync.Mutex
	started time.Time
	current plearn.Progress
	// first is where the run stood when it was first seen, at firstSeen. The
	// time left comes from the pace since then, so it also holds for a job
	// that was joined halfway.
	first     plearn.Progress
	firstSeen time.Time
	// begun is where the present tiles stood when they were first seen, at begunSeen.
	begun     plearn.Progress
	begunSeen time.Time
	drawn     int // the length of the line on the terminal
	closed    bool
}

// New starts a display on w. Close it before writing anything else there.
func New(w io.Writer) *Display {
	d := &Display{out: w, now: time.Now, started: time.Now()}
	interval := logLineEvery
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		interval = redrawEvery
		d.columns = func() int {
			if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
				return width
			}
			return 80
		}
	}
	ticker, done := time.NewTicker(interval), make(chan struct{})
	d.stop = sync.OnceFunc(func() { close(done) })
	go func() {
		for {
			select {
			case <-ticker.C:
				d.mu.Lock()
				d.draw()
				d.mu.Unlock()
			case <-done:
				return
			}
		}
	}()
	return d
}

// Step announces work of unknown length, such as reading. The pace of what
// came before it says nothing of what follows.
func (d *Display) Step(name string) {
	d.mu.Lock()
	d.firstSeen = time.Time{}
	d.mu.Unlock()
	d.Update(plearn.Progress{Stage: name})
}

// Notice prints a message on a line of its own.
func (d *Display) Notice(message string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.erase()
	fmt.Fprintln(d.out, message)
}

// Update records the engine's progress.
func (d *Display) Update(p plearn.Progress) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if p.Tiles > 0 && d.firstSeen.IsZero() {
		d.first, d.firstSeen = p, d.now()
	}
	newStage := p.Stage != d.current.Stage
	if newStage || p.Tiles != d.current.Tiles || p.Done < d.current.Done || p.Fraction < d.current.Fraction {
		d.begun, d.begunSeen = p, d.now()
	}
	d.current = p
	if newStage {
		d.draw()
	}
}

// Close erases the bar. It may be called more than once.
func (d *Display) Close() {
	d.stop()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.erase()
	d.closed = true
}

func (d *Display) erase() {
	if d.drawn > 0 {
		fmt.Fprintf(d.out, "\r%*s\r", d.drawn, "")
	}
	d.drawn = 0
}

func (d *Display) draw() {
	p := d.current
	if d.closed || p.Stage == "" {
		return
	}
	line := clock(d.now().Sub(d.started)) + " " + p.Stage
	if p.Tiles > 0 {
		fraction := min(max(p.Fraction, 0), 1)
		line = clock(d.now().Sub(d.started))
		if d.columns != nil {
			filled := int(fraction * barWidth)
			line += " [" + strings.Repeat("=", filled) + strings.Repeat(" ", barWidth-filled) + "]"
		}
		line += fmt.Sprintf(" %d%% %s %d/%d%s", int(100*fraction), p.Stage, p.Done, p.Tiles, d.timeLeft())
	}
	if d.columns == nil {
		fmt.Fprintln(d.out, line)
		return
	}
	// A line that wraps could not be drawn over.
	room := d.columns() - 1
	line = line[:min(len(line), room)]
	fmt.Fprintf(d.out, "\r%-*s", min(d.drawn, room), line)
	d.drawn = len(line)
}

// timeLeft is empty until enough has been seen to judge the pace. The present tiles
// are taken to end at their own, so that a stage which is far slower than was
// expected raises the time left once, and not for as long as it lasts.
func (d *Display) timeLeft() string {
	p := d.current
	gained, elapsed := p.Fraction-d.first.Fraction, d.now().Sub(d.firstSeen)
	var ownShare float64
	var own time.Duration
	if done, spent := p.Done-d.begun.Done, d.now().Sub(d.begunSeen); done > 0 && spent >= time.Second {
		toCome := float64(p.Tiles-p.Done) / float64(done)
		ownShare, own = toCome*(p.Fraction-d.begun.Fraction), time.Duration(toCome*float64(spent))
	}
	if gained+ownShare < 0.005 || elapsed < time.Second {
		return ""
	}
	later := float64(elapsed+own) * max(0, 1-p.Fraction-ownShare) / (gained + ownShare)
	return ", about " + clock(own+time.Duration(later)) + " left"
}

func clock(d time.Duration) string {
	seconds := int(d.Round(time.Second).Seconds())
	if seconds >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}
