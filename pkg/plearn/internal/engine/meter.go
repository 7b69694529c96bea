package engine

import (
	"math"
	"slices"
	"time"
)

// StageTime is the seconds that a stage took, or is expected to.
type StageTime struct {
	Name    string
	Seconds float64
}

// Progress becomes a plearn.Progress, which describes its fields.
type Progress struct {
	Stage       string
	Done, Tiles int
	Fraction    float64
}

// step is the part of a stage's work that its present tiles make up.
type step struct {
	stage    string
	from, to float64
}

// Meter reports a run's progress and times its stages.
type Meter struct {
	Times []StageTime

	report   func(Progress)
	work     []StageTime // expected, in the order of the stages
	fraction float64
	step     step
	last     time.Time
}

func newMeter(work []StageTime, report func(Progress)) Meter {
	return Meter{report: report, work: work, last: time.Now()}
}

// Advance reports that so many of a stage's tiles are done.
func (m *Meter) Advance(stage string, done, tiles int) {
	if m.report == nil {
		return
	}
	if i := find(m.work, stage); i >= 0 {
		share := float64(done) / float64(tiles)
		if m.step.stage == stage {
			share = m.step.from + share*(m.step.to-m.step.from)
		}
		m.fraction = max(m.fraction, min((Total(m.work[:i])+m.work[i].Seconds*share)/Total(m.work), 1))
	}
	m.report(Progress{Stage: stage, Done: done, Tiles: tiles, Fraction: m.fraction})
}

// Step is for several stages that share a name. The tiles that come next take that
// name's work from one share of it to another.
func (m *Meter) Step(stage string, from, to float64) { m.step = step{stage, from, to} }

// Within returns the progress function of one of so many runs that make up a stage.
func (m *Meter) Within(stage string, run, runs int) func(Progress) {
	const steps = 100
	return func(p Progress) { m.Advance(stage, steps*run+int(steps*p.Fraction), steps*runs) }
}

// Revise replaces what a stage to come is expected to take, unless that is too near
// to be noticed. The fraction may then fall.
func (m *Meter) Revise(stage string, seconds float64) {
	const noticed = 1 // second
	if i := find(m.work, stage); i >= 0 && math.Abs(seconds-m.work[i].Seconds) > noticed {
		m.work[i].Seconds, m.fraction = seconds, 0
	}
}

// Lap adds the time since the last lap to a stage's.
func (m *Meter) Lap(stage string) {
	if find(m.Times, stage) < 0 {
		m.Times = append(m.Times, StageTime{Name: stage})
	}
	now := time.Now()
	m.Times[find(m.Times, stage)].Seconds += now.Sub(m.last).Seconds()
	m.last = now
}

func find(stages []StageTime, name string) int {
	return slices.IndexFunc(stages, func(s StageTime) bool { return s.Name == name })
}

// Total returns the seconds of all the stages.
func Total(stages []StageTime) (seconds float64) {
	for _, stage := range stages {
		seconds += stage.Seconds
	}
	return seconds
}
