package intake

import (
	"context"
	"slices"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/dataset/segments"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

func studyOf(j *engine.Job) *Study { return j.Input.(*Study) }

// needs lists the parts that are wanted.
func (s *Study) needs(wanted func(index int, part prepare.Part) bool) (needs []blocks.Need) {
	for index, ref := range s.Refs {
		if wanted(index, s.Parts[index]) {
			needs = append(needs, blocks.Need{Ref: ref})
		}
	}
	return needs
}

// whole passes on the variables of the parts that are wanted, for a step that needs all of a
// layer at once. Those that were fetched, and do not fit on the heap, move to the arena.
func (s *Study) whole(wanted func(index int, part prepare.Part) bool, arena *pages.Arena) prepare.Inputs {
	return func(yield func(int, *dataset.Variable) bool) {
		for index, part := range s.Parts {
			if !wanted(index, part) {
				continue
			}
			move := s.Store != nil && !pages.Fits(4*part.Variables*len(s.Head.Samples))
			for i, v := range s.read(index) {
				if move {
					v.Values = arena.Copy(v.Values)
				}
				if !yield(s.firsts[index]+i, v) {
					return
				}
			}
		}
	}
}

func hasCopyNumbers(_ int, part prepare.Part) bool { return part.CopyNumbers }
func hasMutations(_ int, part prepare.Part) bool   { return part.Mutations }

// segmentStage finds the segments of copy number, in one tile.
type segmentStage struct{}

func (segmentStage) Name() string          { return engine.Prepare }
func (segmentStage) Tiles(*engine.Job) int { return 1 }

func (segmentStage) Needs(j *engine.Job, _ int) []blocks.Need {
	return studyOf(j).needs(hasCopyNumbers)
}

func (segmentStage) Valid(j *engine.Job, _ int, found prepare.Segments) bool {
	seen := make([]bool, studyOf(j).Variables())
	for _, members := range found {
		for _, m := range members {
			if m.Gene < 0 || m.Gene >= len(seen) || seen[m.Gene] {
				return false
			}
			seen[m.Gene] = true
		}
	}
	return !slices.ContainsFunc(found, func(members []segments.Member) bool { return len(members) < 2 })
}

func (segmentStage) Open(j *engine.Job) engine.TileFunc {
	s := studyOf(j)
	return func(context.Context, int) (any, error) {
		var arena pages.Arena
		defer arena.Free()
		return s.data.FindSegments(s.whole(hasCopyNumbers, &arena)), nil
	}
}

// partStage finds the burden in its first tile, and prepares one part in each other.
type partStage struct{ Segments prepare.Segments }

// part is what a tile gives: variables without their values, or else the burden.
type part struct {
	Variables []prepare.Variable
	Traits    []vars.Traits
	Ref       blocks.Ref // of the values
	Burden    prepare.FoundBurden
}

func (partStage) Name() string            { return engine.Prepare }
func (partStage) Tiles(j *engine.Job) int { return 1 + len(studyOf(j).Parts) }

func (partStage) Needs(j *engine.Job, tile int) []blocks.Need {
	if tile == 0 {
		return studyOf(j).needs(hasMutations)
	}
	return []blocks.Need{{Ref: studyOf(j).Refs[tile-1]}}
}

func (partStage) Valid(j *engine.Job, tile int, p part) bool {
	s := studyOf(j)
	if tile == 0 {
		burden := p.Burden.Values
		return burden == nil || len(burden.Columns) == 1 && len(burden.Columns[0]) == kernel.Padded(s.data.Samples) && burden.Missing == nil
	}
	if len(p.Variables) != s.Parts[tile-1].Variables || len(p.Traits) != len(p.Variables) || !engine.ValidRef(j, p.Ref) {
		return false
	}
	for i := range p.Variables {
		v := &p.Variables[i]
		if v.Input != s.firsts[tile-1]+i || v.Predicts() && !p.Traits[i].Possible() || v.IsOutcome() && (v.Response == nil || v.Outcome == nil) {
			return false
		}
	}
	return true
}

func (stage partStage) Open(j *engine.Job) engine.TileFunc {
	s := studyOf(j)
	table := s.values(stage.Segments)
	return func(_ context.Context, tile int) (any, error) {
		if tile == 0 {
			var arena pages.Arena
			defer arena.Free()
			return part{Burden: s.data.FindBurden(s.whole(hasMutations, &arena))}, nil
		}
		p, values := s.prepare(tile - 1)
		p.Ref = table.Share(tile-1, values)
		return p, nil
	}
}
