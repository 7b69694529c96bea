package wire

import (
	"bytes"
	"errors"
	"fmt"
	"unsafe"

	"github.com/plearn/plearn/pkg/dataset"
)

// MaxVariables is the most variables that an uploaded dataset may have.
const MaxVariables = 5_000_000

// A stored dataset is a storedHead, a storedVariable for each variable, zeros
// up to a multiple of four bytes, and then all their values as little-endian
// float32s. That is how every supported machine holds them, so they are read
// in place.
var datasetFormat = format{"dataset", 1}

type storedHead struct {
	Dataset   dataset.Dataset // without its Variables
	Variables int
}

type storedVariable struct {
	Variable dataset.Variable // without its Values
	Values   uint32           // how many it has
}

// EncodeDataset returns a dataset in its stored format.
func EncodeDataset(data *dataset.Dataset) ([]byte, error) {
	pieces, err := DatasetPieces(data)
	return bytes.Join(pieces, nil), err
}

// DatasetPieces is EncodeDataset in pieces, which share the dataset's memory.
func DatasetPieces(data *dataset.Dataset) ([][]byte, error) {
	var buffer bytes.Buffer
	encoder := datasetFormat.encoder(&buffer)
	head := storedHead{*data, len(data.Variables)}
	head.Dataset.Variables = nil
	if err := encoder.Encode(&head); err != nil {
		return nil, err
	}
	pieces := make([][]byte, 1, 1+len(data.Variables))
	var stored storedVariable
	for _, variable := range data.Variables {
		stored = storedVariable{variable, uint32(len(variable.Values))}
		stored.Variable.Values = nil
		if err := encoder.Encode(&stored); err != nil {
			return nil, err
		}
		pieces = append(pieces, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(variable.Values))), 4*len(variable.Values)))
	}
	pieces[0] = append(buffer.Bytes(), make([]byte, padding(buffer.Len()))...)
	return pieces, nil
}

// DecodeDataset reads what EncodeDataset wrote; the Values share content's
// memory. It leaves the checking of the dataset's shape to the engine.
func DecodeDataset(content []byte) (*dataset.Dataset, error) {
	decoder, unread, err := datasetFormat.decoder(content)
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
	var counts []int
	var total int
	for i := range head.Variables {
		stored = storedVariable{}
		if err := decoder.Decode(&stored); err != nil {
			return nil, fmt.Errorf("variable %d of the dataset is malformed: %w", i+1, err)
		}
		data.Variables = append(data.Variables, stored.Variable)
		counts, total = append(counts, int(stored.Values)), total+int(stored.Values)
	}
	if unread.Len() != padding(len(content)-unread.Len())+4*total {
		return nil, errors.New("the dataset is malformed: it does not have as many values as it says")
	}
	values := floatsIn(content[len(content)-4*total:])
	for i, count := range counts {
		if count > 0 {
			data.Variables[i].Values, values = values[:count:count], values[count:]
		}
	}
	return data, nil
}

func padding(offset int) int { return -offset & 3 }

func floatsIn(content []byte) []float32 {
	if len(content) == 0 {
		return nil
	}
	return unsafe.Slice((*float32)(unsafe.Pointer(&content[0])), len(content)/4)
}
