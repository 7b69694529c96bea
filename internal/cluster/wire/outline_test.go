package wire

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"reflect"
	"testing"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/simulate"
)

func format1Outline() *Outline {
	return &Outline{
		Outline: prepare.Outline{
			Head:  dataset.Dataset{Samples: []string{"2", "1"}, Covariates: format1Dataset.Covariates, Distinct: true},
			Notes: []string{"note"},
			Parts: []prepare.Part{{Variables: 3, Columns: 4, Mutations: true, Outcomes: true}, {Variables: 1, Columns: 1, CopyNumbers: true}},
		},
		Blocks: []blocks.Ref{blocks.RefOf([]byte("first")), blocks.RefOf([]byte("the second"))},
	}
}

func encodeOutline(t testing.TB, o *Outline) []byte {
	var content bytes.Buffer
	if err := outlineFormat.encoder(&content).Encode(o); err != nil {
		t.Fatal(err)
	}
	return content.Bytes()
}

// The file is never written again.
func TestOutlineOfFormat1StillOpens(t *testing.T) {
	content, _ := os.ReadFile("testdata/outline1")
	got, err := DecodeOutline(content)
	if err != nil || !IsOutline(content) || !reflect.DeepEqual(got, format1Outline()) {
		t.Fatalf("got %+v and %v", got, err)
	}
	if want := int64(3*2*4 + len("the second")); got.Size() != want {
		t.Errorf("its size is %d, and not %d", got.Size(), want)
	}
	for cut := range content {
		if _, err := DecodeOutline(content[:cut]); err == nil {
			t.Fatalf("the first %d of %d bytes were taken for the whole", cut, len(content))
		}
	}
}

func TestUnsoundOutlinesAreRefused(t *testing.T) {
	repeat := func(count, variables int) func(*Outline) {
		return func(o *Outline) {
			for range count {
				o.Parts, o.Blocks = append(o.Parts, prepare.Part{Variables: variables, Columns: variables}), append(o.Blocks, o.Blocks[0])
			}
		}
	}
	for name, spoil := range map[string]func(*Outline){
		"no block":           func(o *Outline) { o.Parts, o.Blocks = nil, nil },
		"a block too few":    func(o *Outline) { o.Blocks = o.Blocks[:1] },
		"an empty block":     func(o *Outline) { o.Blocks[1].Size = 0 },
		"a vast block":       func(o *Outline) { o.Blocks[1].Size = 1 << 40 },
		"vast once unpacked": func(o *Outline) { o.Head.Samples = make([]string, 1000); repeat(1, 1_000_000)(o) },
		"a negative count":   func(o *Outline) { o.Parts[1].Variables = -1 },
		"too few columns":    func(o *Outline) { o.Parts[0].Columns = 2 },
		"too many columns":   func(o *Outline) { o.Parts[0].Columns = 1 << 40 },
		"loose variables":    func(o *Outline) { o.Head.Variables = format1Dataset.Variables[1:] },
		"too many blocks":    repeat(MaxBlocks, 1),
		"too many variables": repeat(2, MaxVariables/2),
	} {
		o := format1Outline()
		spoil(o)
		if _, err := DecodeOutline(encodeOutline(t, o)); err == nil {
			t.Errorf("%s: it was accepted", name)
		}
	}
}

// inBlocks returns a study of 150 variables, cut into three blocks.
func inBlocks(t testing.TB) (*dataset.Dataset, *Encoded) {
	defer func(most int) { blocks.MostColumns = most }(blocks.MostColumns)
	blocks.MostColumns = 64
	study, err := simulate.Generate(simulate.Design{Kind: simulate.AR2, Samples: 30, Variables: 150, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	for i := range study.Data.Samples {
		study.Data.Samples[i] = fmt.Sprint("PATIENT-", i)
	}
	encoded, err := Encode(study.Data)
	if err != nil || len(encoded.Blocks) != 3 {
		t.Fatalf("got %+v and %v", encoded, err)
	}
	return study.Data, encoded
}

func TestBlocksHoldEveryValueAndNoSampleID(t *testing.T) {
	data, encoded := inBlocks(t)
	head := bytes.Join(encoded.Head, nil)
	outline, err := DecodeOutline(head)
	if err != nil || bytes.Contains(head, []byte("PATIENT")) {
		t.Fatalf("got %+v and %v", outline, err)
	}
	got, want := map[string][]float32{}, map[string][]float32{}
	for _, v := range data.Variables {
		want[v.Name] = v.Values
	}
	for i, pieces := range encoded.Blocks {
		content := bytes.Join(pieces, nil)
		variables, err := outline.decodeBlock(content, outline.Parts[i])
		if err != nil || blocks.RefOf(content) != outline.Blocks[i] || bytes.Contains(content, []byte("PATIENT")) {
			t.Errorf("block %d is not as the outline says, or names a patient: %v", i, err)
		}
		for _, v := range variables {
			got[v.Name] = v.Values
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Error("the blocks do not hold the study's values")
	}
}

func TestBlocksUnlikeTheirOutlineAreRefused(t *testing.T) {
	_, encoded := inBlocks(t)
	outline, _ := DecodeOutline(encoded.Head[0])
	for name, spoil := range map[string]func(*dataset.Dataset){
		"a variable too few": func(d *dataset.Dataset) { d.Variables = d.Variables[1:] },
		"out of order":       func(d *dataset.Dataset) { d.Variables[0].Name = "z" },
		"ragged":             func(d *dataset.Dataset) { d.Variables[5].Values = d.Variables[5].Values[1:] },
		"vast once unpacked": func(d *dataset.Dataset) { d.Variables[5].Values = make([]float32, 1<<20) },
	} {
		block, _ := DecodeDataset(bytes.Join(encoded.Blocks[0], nil))
		spoil(block)
		content, _ := EncodeDataset(block)
		if _, err := outline.decodeBlock(content, outline.Parts[0]); err == nil {
			t.Errorf("%s: it was accepted", name)
		}
	}
}

func FuzzDecodeOutline(f *testing.F) {
	_, encoded := inBlocks(f)
	f.Add(encoded.Head[0])
	f.Add(encodeOutline(f, format1Outline()))
	f.Fuzz(func(t *testing.T, content []byte) {
		job, _, err := DecodeJob(content, []byte("{}"), nil)
		if errors.Is(err, parallel.ErrPanic) {
			t.Fatal(err)
		}
		if err == nil && IsOutline(content) && min(job.Demand().Memory, job.Demand().Room) <= 0 {
			t.Errorf("it would need %+v", job.Demand())
		}
	})
}
