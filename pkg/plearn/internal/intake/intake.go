// Package intake prepares a study in stages, a part at a time, so that no process needs all
// of it. The driver gets only the variables' descriptions, from which it numbers them and
// reads the rules.
package intake

import (
	"slices"
	"sync"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// Wire holds a value of each type of stage and output here.
var Wire = []any{segmentStage{}, partStage{}, prepare.Segments{}, part{}}

// Study is the data as they were read. It is the Input of a job that has yet to be prepared.
type Study struct {
	*prepare.Outline
	// Read returns the variables of one part.
	Read func(part int) ([]*dataset.Variable, error)
	// Refs names the parts, and is nil unless they are in a Store.
	Refs  []blocks.Ref
	Store blocks.Store

	data   *prepare.Data // without its variables
	firsts []int         // the place of each part's first variable, and then their number

	once   sync.Once
	silent []bool
	table  *vars.Table
}

// Begin checks what can be checked without the variables. Its error is a *dataset.InputError.
func (s *Study) Begin(options prepare.Options) (err error) {
	s.firsts = []int{0}
	for i, part := range s.Parts {
		s.firsts = append(s.firsts, s.firsts[i]+part.Variables)
	}
	s.data, err = s.Outline.Begin(options)
	return err
}

// Prepared is what Prepare gives, and all that a worker needs besides the Study and the rules.
type Prepared struct {
	Segments prepare.Segments
	Refs     []blocks.Ref
	// Decoys has a way to shuffle each node past the inputs.
	Decoys []prepare.Shuffle
	Set    *vars.Set
}

// Prepare runs the stages. With a seed for them, each variable that predicts gets a decoy.
func (s *Study) Prepare(r *engine.Run, decoySeed *uint64) *Prepared {
	p := new(Prepared)
	if slices.ContainsFunc(s.Parts, func(part prepare.Part) bool { return part.CopyNumbers }) {
		p.Segments = engine.Execute(r, segmentStage{})[0]
	}
	outputs, data, count := engine.Execute(r, partStage{p.Segments}), *s.data, s.firsts[len(s.Parts)]
	data.Notes = slices.Clone(data.Notes)
	data.SetBurden(outputs[0].Burden)
	variables, traits, places := make([]prepare.Variable, count), make([]vars.Traits, count), make([]vars.Place, count)
	p.Refs = make([]blocks.Ref, len(s.Parts))
	parallel.Chunks(len(s.Parts), 1, func(block, _ int) {
		output, first := &outputs[1+block], s.firsts[block]
		copy(variables[first:], output.Variables)
		copy(traits[first:], output.Traits)
		for i := range output.Variables {
			places[first+i] = vars.Place{Block: int32(block), Index: int32(i)}
		}
		p.Refs[block], *output = output.Ref, part{}
	})
	for block := 1; block < len(s.Parts); block++ {
		if first := s.firsts[block]; variables[first-1].Name >= variables[first].Name {
			parallel.Fail(&dataset.InputError{Problem: "the parts of the data are not in the order of their names"})
		}
	}
	data.Finish(variables, p.Segments)
	inputs := len(data.Variables)
	for node := 0; node < inputs && decoySeed != nil; node++ {
		if decoy := data.Variables[node]; decoy.Predicts() {
			p.Decoys = append(p.Decoys, prepare.NewShuffle(*decoySeed, decoy.Name))
			decoy.Name, decoy.Original = "decoy:"+decoy.Name, node
			data.Variables = append(data.Variables, decoy)
		}
	}
	p.Set = vars.New(&data, inputs, traits, places, nil)
	return p
}

// Open returns the variables, with their values as they are needed.
func (s *Study) Open(p *Prepared) *vars.Set {
	set := *p.Set
	if set.Table = s.values(p.Segments); s.Store != nil {
		set.Table.Adopt(p.Refs)
	}
	if p.Decoys == nil {
		return &set
	}
	return set.Changed(func(v int32, values prepare.Values) prepare.Values {
		if node := set.NodeOf[v]; set.IsDecoy(node) {
			return values.Shuffled(p.Decoys[int(node)-set.Inputs].Places(set.Samples))
		}
		return values
	})
}

// Forget lets go of the data as they were read, once this process has prepared every part.
func (s *Study) Forget() {
	s.table.Seal()
	s.Read, s.Head = nil, dataset.Dataset{}
}

// values returns the table of prepared values, which has a block for each part.
func (s *Study) values(segments prepare.Segments) *vars.Table {
	s.once.Do(func() {
		s.silent = segments.Silent(s.firsts[len(s.Parts)])
		s.table = blocks.NewTable(len(s.Parts), s.Store, func(index int) *[]prepare.Values {
			_, values := s.prepare(index)
			return values
		})
	})
	return s.table
}

// prepare returns a part's variables, and apart from them the values of those that predict.
func (s *Study) prepare(index int) (part, *[]prepare.Values) {
	p := part{Variables: s.data.Prepare(s.read(index), s.firsts[index], s.silent)}
	values := make([]prepare.Values, len(p.Variables))
	p.Traits = make([]vars.Traits, len(values))
	for i := range p.Variables {
		if v := &p.Variables[i]; v.Predicts() {
			p.Traits[i], values[i] = vars.TraitsOf(v, s.data.Samples), v.Values
			v.Values = prepare.Values{}
		}
	}
	return p, &values
}

func (s *Study) read(index int) []*dataset.Variable {
	variables, err := s.Read(index)
	if err != nil {
		parallel.Fail(err)
	}
	return variables
}
