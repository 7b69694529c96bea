package plearn

import (
	"bytes"
	"encoding/gob"
	"sync"

	"github.com/plearn/plearn/pkg/bayesnet/average"
)

// EngineVersion changes whenever a result, a tiling or an encoding below does.
// Stages and outputs pass only between programs of one EngineVersion.
const EngineVersion = 1

var registerTypes = sync.OnceFunc(func() {
	for _, value := range []any{
		variantStage{}, marginalStage{}, spouseStage{}, pruneStage{}, testStage{}, screenStage{}, exhaustiveStage{},
		linkLists{}, variableLists{}, testOutput{}, pairList{}, evidenceList{},
		familyStage{}, chainStage{}, colliderStage{}, familyList{}, average.Visits{},
	} {
		gob.Register(value)
	}
})

// EncodeStage serialises a stage for another process.
func EncodeStage(stage Stage) ([]byte, error) { return encode(stage) }

// DecodeStage reverses EncodeStage.
func DecodeStage(encoded []byte) (Stage, error) { return decode[Stage](encoded) }

// EncodeOutput serialises a tile's output for another process.
func EncodeOutput(output Output) ([]byte, error) { return encode(output) }

// DecodeOutput reverses EncodeOutput.
func DecodeOutput(encoded []byte) (Output, error) { return decode[Output](encoded) }

func encode[T any](value T) ([]byte, error) {
	registerTypes()
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(&value)
	return buffer.Bytes(), err
}

func decode[T any](encoded []byte) (value T, err error) {
	registerTypes()
	err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&value)
	return value, err
}
