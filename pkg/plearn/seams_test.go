package plearn_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/simulate"
)

// faultyStage calls its faults on opening, and in each tile.
type faultyStage struct {
	plearn.Stage
	open, tile func()
}

func (s faultyStage) Open(job *plearn.Job) plearn.TileFunc {
	s.open()
	run := s.Stage.Open(job)
	return func(ctx context.Context, tile int) (plearn.Output, error) {
		s.tile()
		return run(ctx, tile)
	}
}

func TestPanicFailsOnlyItsRun(t *testing.T) {
	job := jobFor(t, mixedStudy(t, 60), plearn.DefaultOptions())
	sound, fault := func() {}, func() { panic("out of cheese") }
	spread := func() { parallel.Each(1000, func(int) { fault() }) }
	for name, c := range map[string]struct{ open, tile, gather, driver func() }{
		"Open":              {fault, sound, sound, sound},
		"a loop in Open":    {spread, sound, sound, sound},
		"a tile":            {sound, fault, sound, sound},
		"a loop in a tile":  {sound, spread, sound, sound},
		"gathering":         {sound, sound, fault, sound},
		"the driver":        {sound, sound, sound, fault},
		"the driver's loop": {sound, sound, sound, spread},
	} {
		result, err := job.Learn(t.Context(), executorFunc(func(ctx context.Context, job *plearn.Job, stage plearn.Stage, gather func(int, plearn.Output)) error {
			defer c.driver()
			return plearn.Local{Threads: 3}.Execute(ctx, job, faultyStage{stage, c.open, c.tile}, func(tile int, output plearn.Output) {
				c.gather()
				gather(tile, output)
			})
		}), nil)
		if result != nil || !errors.Is(err, parallel.ErrPanic) || !strings.Contains(err.Error(), "out of cheese") {
			t.Errorf("a panic in %s gave the error %v", name, err)
		}
	}
	if result, err := job.Learn(t.Context(), plearn.Local{}, nil); err != nil || len(result.Edges) == 0 {
		t.Errorf("afterwards, the job gave no edge, or the error %v", err)
	}
}

// setIndex changes the first integer in an output, which in every stage is an index.
func setIndex(v reflect.Value, index int64) bool {
	switch v.Kind() {
	case reflect.Int, reflect.Int32:
		v.SetInt(index)
		return true
	case reflect.Struct:
		return setIndex(v.Field(0), index)
	case reflect.Slice:
		for i := range v.Len() {
			if setIndex(v.Index(i), index) {
				return true
			}
		}
	}
	return false
}

// Each output of a sound run is replayed, until one stage's is spoilt.
func TestImpossibleOutputsAreNotMerged(t *testing.T) {
	type spoiler func(output reflect.Value) (spoilt plearn.Output, applies bool)
	spoilers := map[string]spoiler{
		"another type":     func(reflect.Value) (plearn.Output, bool) { return "text", true },
		"a negative index": func(v reflect.Value) (plearn.Output, bool) { return v.Interface(), setIndex(v, -1) },
		"a large index":    func(v reflect.Value) (plearn.Output, bool) { return v.Interface(), setIndex(v, 1<<30) },
		"a short list": func(v reflect.Value) (plearn.Output, bool) {
			if v.Kind() == reflect.Struct { // of lists
				if v.Field(0).Len() == 0 {
					return nil, false
				}
				short := reflect.New(v.Type()).Elem()
				short.Set(v)
				short.Field(0).SetLen(v.Field(0).Len() - 1)
				return short.Interface(), true
			}
			anyLength := slices.Contains([]string{"[]screen.Survivor", "[]conditional.Evidence", "[]traits.Link"}, v.Type().String())
			return v.Slice(0, max(v.Len()-1, 0)).Interface(), v.Len() > 0 && !anyLength
		},
	}
	exact, paper := optionsFor(plearn.MethodRefined), optionsFor(plearn.MethodPaper)
	exact.Exact, paper.C1, paper.C2 = true, 8, 8
	data, spoiltTypes := simulated(t, simulate.Design{Kind: simulate.Random, Samples: 100, Variables: 210, Seed: 1}), map[string]bool{}
	for _, options := range []plearn.Options{plearn.DefaultOptions(), exact, paper} {
		job := jobFor(t, data, options)
		var recorded [][]plearn.Output
		learntBy(t, data, options, executorFunc(func(ctx context.Context, job *plearn.Job, stage plearn.Stage, gather func(int, plearn.Output)) error {
			outputs := make([]plearn.Output, stage.Tiles(job))
			recorded = append(recorded, outputs)
			return plearn.Local{}.Execute(ctx, job, stage, func(tile int, output plearn.Output) {
				outputs[tile] = copied(t, output)
				gather(tile, output)
			})
		}))
		for target := range recorded {
			for name, spoil := range spoilers {
				spoilt, applies := spoil(reflect.ValueOf(copied(t, recorded[target][0])))
				if !applies {
					continue
				}
				step, want := -1, ""
				_, err := job.Learn(t.Context(), executorFunc(func(_ context.Context, _ *plearn.Job, stage plearn.Stage, gather func(int, plearn.Output)) error {
					step++
					for tile, output := range recorded[step] {
						if output = copied(t, output); step == target && tile == 0 {
							output, want = spoilt, fmt.Sprintf("tile 0 of the %s stage", stage.Name())
						}
						gather(tile, output)
					}
					return nil
				}), nil)
				if spoiltTypes[fmt.Sprintf("%T", spoilt)] = true; err == nil || step != target || !strings.HasPrefix(err.Error(), want) {
					t.Errorf("%s: %s in stage %d gave the error %v in stage %d", options.Method, name, target, err, step)
				}
			}
		}
	}
	if len(spoiltTypes) != 1+12 {
		t.Errorf("want text and each of the twelve types of output, but tried %v", spoiltTypes)
	}
}

func copied(t *testing.T, output plearn.Output) plearn.Output {
	output, err := recoded(output, plearn.EncodeOutput, plearn.DecodeOutput)
	if err != nil {
		t.Error(err)
	}
	return output
}

func TestRepeatedOrUnknownTileIsAnError(t *testing.T) {
	job := jobFor(t, mixedStudy(t, 60), plearn.DefaultOptions())
	for _, extra := range []int{0, -1, 1000} {
		_, err := job.Learn(t.Context(), executorFunc(func(ctx context.Context, job *plearn.Job, stage plearn.Stage, gather func(int, plearn.Output)) error {
			return plearn.Local{Threads: 1}.Execute(ctx, job, stage, func(tile int, output plearn.Output) {
				gather(tile, output)
				gather(extra, output)
			})
		}), nil)
		if err == nil || !strings.HasPrefix(err.Error(), fmt.Sprintf("tile %d of the factors stage", extra)) {
			t.Errorf("a further output for tile %d gave the error %v", extra, err)
		}
	}
}
