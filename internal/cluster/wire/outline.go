package wire

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/plearn"
)

// MaxBlocks is the most that a study may be cut into. They hold 64 GiB or more, and a job's record lists them all.
const MaxBlocks = 16_384

// MostLocated is the most blocks whose addresses one call asks for.
const MostLocated = 256

// A study of several blocks is stored as an Outline, and each block as a dataset with no samples of its own.
var outlineFormat = format{"outline", 1}

// Outline is a study less its variables, and the names of the blocks that hold those.
type Outline struct {
	prepare.Outline
	Blocks []blocks.Ref
}

// Encoded is a study as a cluster takes it. Its pieces share the dataset's memory.
type Encoded struct {
	// Head is the whole dataset if there are no Blocks, and else its outline.
	Head   [][]byte
	Blocks [][][]byte
}

// Encode cuts a dataset into blocks, unless one would hold it. Neither way names a sample.
func Encode(data *dataset.Dataset) (_ *Encoded, err error) {
	defer parallel.Recover(&err)
	data = Anonymous(data)
	if len(data.Variables) <= blocks.Columns(len(data.Samples)) {
		head, err := DatasetPieces(data)
		return &Encoded{Head: head}, err
	}
	split, parts, err := prepare.Split(data)
	if err != nil {
		return nil, err
	}
	outline, encoded := Outline{*split, make([]blocks.Ref, len(parts))}, &Encoded{Blocks: make([][][]byte, len(parts))}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, part := range parts {
		group.Go(func() (err error) {
			defer parallel.Recover(&err)
			block := dataset.Dataset{Variables: make([]dataset.Variable, len(part))}
			for v := range part {
				block.Variables[v] = *part[v]
			}
			encoded.Blocks[i], err = DatasetPieces(&block)
			outline.Blocks[i], _ = RefOf(Describe(encoded.Blocks[i]...))
			pages.Check()
			return err
		})
	}
	var head bytes.Buffer
	if err = group.Wait(); err == nil {
		err = outlineFormat.encoder(&head).Encode(&outline)
	}
	encoded.Head = [][]byte{head.Bytes()}
	return encoded, err
}

// IsOutline tells one from a whole dataset.
func IsOutline(content []byte) bool {
	return bytes.HasPrefix(content, []byte("plearn "+outlineFormat.name+" "))
}

// DecodeOutline reads the Head of a study that has blocks.
func DecodeOutline(content []byte) (*Outline, error) {
	decoder, _, err := outlineFormat.decoder(content)
	if err != nil {
		return nil, err
	}
	var o Outline
	if err := decoder.Decode(&o); err != nil {
		return nil, fmt.Errorf("the outline is malformed: %w", err)
	}
	if len(o.Blocks) > MaxBlocks {
		return nil, fmt.Errorf("the data takes %d blocks, and a cluster takes at most %d", len(o.Blocks), MaxBlocks)
	}
	sound := len(o.Blocks) > 0 && len(o.Head.Variables) == 0 && slices.EqualFunc(o.Parts, o.Blocks, func(part prepare.Part, ref blocks.Ref) bool {
		return part.Variables > 0 && part.Variables <= MaxVariables && part.Columns >= part.Variables && part.Columns <= prepare.MaxLevels*part.Variables &&
			ref.Size > 0 && ref.Size <= blocks.Largest && o.unpacked(part) <= blocks.Largest
	})
	if !sound {
		return nil, errors.New("the outline is malformed: its parts and its blocks do not agree")
	}
	if o.Variables() > MaxVariables {
		return nil, tooManyVariables(o.Variables())
	}
	return &o, nil
}

func (o *Outline) unpacked(part prepare.Part) int64 {
	return 4 * int64(part.Variables) * int64(len(o.Head.Samples))
}

// Size returns the study's bytes as they are stored or at four for every value, whichever is more.
func (o *Outline) Size() (size int64) {
	for i, part := range o.Parts {
		size += max(o.unpacked(part), o.Blocks[i].Size)
	}
	return size
}

// Open returns the job, which reads its blocks from the store as it needs them.
func (o *Outline) Open(options plearn.Options, store blocks.Store) (*plearn.Job, error) {
	return plearn.OpenJob(plearn.Stored{Outline: &o.Outline, Parts: o.Blocks, Store: store, Read: func(part int) ([]*dataset.Variable, error) {
		content, err := store.Get(o.Blocks[part])
		var variables []*dataset.Variable
		if err == nil {
			variables, err = o.decodeBlock(content, o.Parts[part])
		}
		if err != nil {
			return nil, fmt.Errorf("block %d of its data: %w", part+1, err)
		}
		return variables, nil
	}}, options)
}

func (o *Outline) decodeBlock(content []byte, part prepare.Part) ([]*dataset.Variable, error) {
	errUnlike := errors.New("it is not what the outline describes")
	if UnpackedSize(content) > int64(len(content))+o.unpacked(part) {
		return nil, errUnlike
	}
	block, err := DecodeDataset(content)
	if err != nil {
		return nil, err
	}
	variables := make([]*dataset.Variable, len(block.Variables))
	for i := range variables {
		variables[i] = &block.Variables[i]
	}
	if len(variables) != part.Variables || !slices.IsSortedFunc(variables, func(a, b *dataset.Variable) int { return strings.Compare(a.Name, b.Name) }) {
		return nil, errUnlike
	}
	block.Samples = o.Head.Samples
	return variables, block.Validate()
}
