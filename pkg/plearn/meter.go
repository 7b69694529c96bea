package plearn

import (
	"cmp"
	"slices"
	"time"
)

// meter reports a run's progress and times its stages.
type meter struct {
	report   func(Progress)
	work     []StageTime // expected, in the order of the stages
	fraction float64
	// rehearsal names what is charged while stages run on a few variables only.
	rehearsal string
	last      time.Time
	times     []StageTime
}

func (m *meter) advance(stage string, done, tiles int) {
	if m.report == nil {
		return
	}
	if m.rehearsal != "" {
		m.report(Progress{Stage: m.rehearsal, Tiles: tiles, Fraction: m.fraction})
		return
	}
	var total, finished float64
	for _, w := range m.work {
		if w.Name == stage {
			finished = total + w.Seconds*float64(done)/float64(tiles)
		}
		total += w.Seconds
	}
	m.fraction = max(m.fraction, finished/total)
	m.report(Progress{Stage: stage, Done: done, Tiles: tiles, Fraction: m.fraction})
}

// revise replaces what a stage to come is expected to take. The fraction may then fall.
func (m *meter) revise(stage string, seconds float64) {
	if i := slices.IndexFunc(m.work, func(w StageTime) bool { return w.Name == stage }); i >= 0 {
		m.work[i].Seconds, m.fraction = seconds, 0
	}
}

// stop charges the time since the last stop to the stage.
func (m *meter) stop(stage string) {
	stage = cmp.Or(m.rehearsal, stage)
	i := slices.IndexFunc(m.times, func(t StageTime) bool { return t.Name == stage })
	if i < 0 {
		i, m.times = len(m.times), append(m.times, StageTime{Name: stage})
	}
	now := time.Now()
	m.times[i].Seconds += now.Sub(m.last).Seconds()
	m.last = now
}
