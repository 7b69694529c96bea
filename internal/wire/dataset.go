package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/plearn/plearn/pkg/dataset"
)

// MaxVariables is the most variables that an uploaded dataset may have.
const MaxVariables = 5_000_000

// A stored dataset is a storedHead, and then a storedVariable for each.
var datasetFormat = format{"dataset", 1}

type storedHead struct {
	Dataset   dataset.Dataset // without its Variables
	Variables int
}

type storedVariable struct {
	Variable dataset.Variable // without its Values
	// Values holds little-endian float32s, which are smaller and quicker
	// than gob's floats.
	Values []byte
}

// EncodeDataset returns a dataset in its stored format.
func EncodeDataset(data *dataset.Dataset) ([]byte, error) {
	const roomForNames = 64
	var buffer bytes.Buffer
	buffer.Grow(len(data.Variables) * (4*len(data.Samples) + roomForNames))
	encoder := datasetFormat.encoder(&buffer)
	head := storedHead{*data, len(data.Variables)}
	head.Dataset.Variables = nil
	if err := encoder.Encode(&head); err != nil {
		return nil, err
	}
	var stored storedVariable
	for _, variable := range data.Variables {
		stored.Variable, stored.Values = variable, stored.Values[:0]
		stored.Variable.Values = nil
		for _, value := range variable.Values {
			stored.Values = binary.LittleEndian.AppendUint32(stored.Values, math.Float32bits(value))
		}
		if err := encoder.Encode(&stored); err != nil {
			return nil, err
		}
	}
	return buffer.Bytes(), nil
}

// DecodeDataset reads what EncodeDataset wrote. It does not check the
// dataset's shape, which is the engine's to do.
func DecodeDataset(content []byte) (*dataset.Dataset, error) {
	decoder, err := datasetFormat.decoder(content)
	if err != nil {
		return nil, err
	}
	var head storedHead
	if err := decoder.Decode(&head); err != nil {
		return nil, fmt.Errorf("the dataset is malformed: %w", err)
	}
	if head.Variables > MaxVariables {
		return nil, fmt.Errorf("the dataset has %d variables, and a cluster takes at most %d", head.Variables, MaxVariables)
	}
	data := &head.Dataset
	data.Variables = make([]dataset.Variable, 0, max(0, min(head.Variables, len(content))))
	var stored storedVariable
	for i := range head.Variables {
		stored = storedVariable{Values: stored.Values[:0]}
		if err := decoder.Decode(&stored); err != nil {
			return nil, fmt.Errorf("variable %d of the dataset is malformed: %w", i+1, err)
		}
		if len(stored.Values) > 0 {
			values := make([]float32, len(stored.Values)/4)
			for j := range values {
				values[j] = math.Float32frombits(binary.LittleEndian.Uint32(stored.Values[4*j:]))
			}
			stored.Variable.Values = values
		}
		data.Variables = append(data.Variables, stored.Variable)
	}
	return data, nil
}
