package plearn

import (
	"maps"
	"slices"

	"github.com/plearn/plearn/internal/base/flat"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/adjust"
	"github.com/plearn/plearn/pkg/plearn/internal/conditional"
	"github.com/plearn/plearn/pkg/plearn/internal/differ"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/factors"
	"github.com/plearn/plearn/pkg/plearn/internal/intake"
	"github.com/plearn/plearn/pkg/plearn/internal/markov"
	"github.com/plearn/plearn/pkg/plearn/internal/outcome"
	"github.com/plearn/plearn/pkg/plearn/internal/scan"
	"github.com/plearn/plearn/pkg/plearn/internal/screen"
	"github.com/plearn/plearn/pkg/plearn/internal/traits"
)

// EngineVersion changes whenever a result, a tiling or an encoding below does.
// Stages and outputs pass only between programs of one EngineVersion and Layout.
const EngineVersion = 4

var codec = func() flat.Codec {
	values := slices.Concat([]any{&stage{}, engine.Lists{}}, engine.Wire, intake.Wire, factors.Wire, markov.Wire, screen.Wire, conditional.Wire,
		outcome.Wire, traits.Wire, scan.Wire, differ.Wire)
	for _, name := range slices.Sorted(maps.Keys(methods)) {
		values = append(values, methods[name].Wire...)
	}
	return flat.NewCodec(values...)
}()

// Layout is a hash of how stages and outputs lie in memory. It tells builds apart
// even if a change to those types left EngineVersion as it was.
func Layout() string { return layout }

// layout also covers the blocks, since workers read each other's.
var layout = codec.With(brief{}, []prepare.Values{}, adjust.Part{}, pairs.NullPart{}).Layout()

// EncodeStage serialises a stage for another process.
func EncodeStage(stage Stage) ([]byte, error) { return codec.InPlace().Encode(stage) }

// DecodeStage reverses EncodeStage. The stage keeps the bytes, which must not change.
func DecodeStage(encoded []byte) (Stage, error) {
	value, err := codec.InPlace().Decode(encoded)
	stage, ok := value.(Stage)
	if err == nil && !ok {
		err = flat.ErrMalformed
	}
	return stage, err
}

// EncodeOutput serialises a tile's output for another process.
func EncodeOutput(output Output) ([]byte, error) { return codec.Encode(output) }

// DecodeOutput reverses EncodeOutput.
func DecodeOutput(encoded []byte) (Output, error) { return codec.Decode(encoded) }
