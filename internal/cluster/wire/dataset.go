package wire

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
)

// MaxVariables is the most variables that an uploaded dataset may have.
const MaxVariables = 5_000_000

func tooManyVariables(count int) error {
	return fmt.Errorf("the dataset has %d variables, and a cluster takes at most %d", count, MaxVariables)
}

// A stored dataset is a storedHead, a storedVariable for each variable, zeros
// up to a multiple of four bytes, and then each variable's values in words of
// four bytes. They are little-endian float32s, which is how every supported
// machine holds them, so they are read in place. From format 2, a variable of
// only zeros and ones has a bit for each.
var datasetFormat = format{"dataset", 2}

type storedHead struct {
	Dataset   dataset.Dataset // without its Variables
	Variables int
	Bits      uint64 // the number of values that are stored as bits
}

type storedVariable struct {
	Variable dataset.Variable // without its Values
	Values   uint32           // how many it has
	Packed   bool             // as bits
}

// EncodeDataset returns a dataset in its stored format.
func EncodeDataset(data *dataset.Dataset) ([]byte, error) {
	pieces, err := DatasetPieces(data)
	return bytes.Join(pieces, nil), err
}

// DatasetPieces is EncodeDataset in pieces, which share the dataset's memory.
func DatasetPieces(data *dataset.Dataset) ([][]byte, error) {
	pieces, packed := make([][]byte, 1+len(data.Variables)), make([]bool, len(data.Variables))
	parallel.Each(len(data.Variables), func(i int) { pieces[1+i], packed[i] = encodeValues(data.Variables[i].Values) })
	head := storedHead{Dataset: *data, Variables: len(data.Variables)}
	head.Dataset.Variables = nil
	for i := range packed {
		if packed[i] {
			head.Bits += uint64(len(data.Variables[i].Values))
		}
	}
	var buffer bytes.Buffer
	encoder := datasetFormat.encoder(&buffer)
	if err := encoder.Encode(&head); err != nil {
		return nil, err
	}
	var stored storedVariable
	for i, variable := range data.Variables {
		stored = storedVariable{variable, uint32(len(variable.Values)), packed[i]}
		stored.Variable.Values = nil
		if err := encoder.Encode(&stored); err != nil {
			return nil, err
		}
	}
	pieces[0] = append(buffer.Bytes(), make([]byte, padding(buffer.Len()))...)
	return pieces, nil
}

const one = 0x3f800000 // the bits of a float32

func encodeValues(values []float32) (content []byte, packed bool) {
	var bits []uint32
	for from := 0; from < len(values); from += 32 {
		var word, others uint32
		for i, value := range values[from:min(from+32, len(values))] {
			bit := math.Float32bits(value) >> 23 & 1
			word, others = word|bit<<(i&31), others|(math.Float32bits(value)^bit*one)
		}
		if others != 0 {
			return bytesOf(values), false
		}
		if bits == nil {
			bits = make([]uint32, packedWords(len(values)))
		}
		bits[from/32] = word
	}
	return bytesOf(bits), bits != nil
}

func packedWords(values int) int { return (values + 31) / 32 }

// UnpackedSize returns the bytes of a stored dataset at four for every value.
func UnpackedSize(content []byte) int64 {
	var head storedHead
	if decoder, _, err := datasetFormat.decoder(content); err == nil {
		_ = decoder.Decode(&head) // DecodeDataset reports it
	}
	bits := int64(min(head.Bits, 8*uint64(len(content))))
	return int64(len(content)) - bits/8 + 4*bits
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
		return nil, tooManyVariables(head.Variables)
	}
	data := &head.Dataset
	data.Variables = make([]dataset.Variable, max(0, min(head.Variables, len(content))))
	// A variable's values begin at a word of the content and, if they are packed,
	// at a bit among all that are.
	type start struct{ word, bit int }
	starts := make([]start, len(data.Variables)+1)
	var stored storedVariable
	for i := range data.Variables {
		stored = storedVariable{}
		if err := decoder.Decode(&stored); err != nil {
			return nil, fmt.Errorf("variable %d of the dataset is malformed: %w", i+1, err)
		}
		data.Variables[i] = stored.Variable
		if count := int(stored.Values); stored.Packed {
			starts[i+1] = start{starts[i].word + packedWords(count), starts[i].bit + count}
		} else {
			starts[i+1] = start{starts[i].word + count, starts[i].bit}
		}
	}
	end := starts[len(data.Variables)]
	if unread.Len() != padding(len(content)-unread.Len())+4*end.word || head.Bits != uint64(end.bit) {
		return nil, errors.New("the dataset is malformed: it does not have as many values as it says")
	}
	words, unpacked := floatsIn(content[len(content)-4*end.word:]), make([]float32, end.bit)
	parallel.Each(len(data.Variables), func(i int) {
		from, to := starts[i], starts[i+1]
		if to.bit > from.bit {
			data.Variables[i].Values = unpack(unpacked[from.bit:to.bit:to.bit], bytesOf(words[from.word:to.word]))
		} else if to.word > from.word {
			data.Variables[i].Values = words[from.word:to.word:to.word]
		}
	})
	return data, nil
}

// nibbles holds the values of each four bits.
var nibbles = [16][4]float32{
	{0, 0, 0, 0}, {1, 0, 0, 0}, {0, 1, 0, 0}, {1, 1, 0, 0}, {0, 0, 1, 0}, {1, 0, 1, 0}, {0, 1, 1, 0}, {1, 1, 1, 0},
	{0, 0, 0, 1}, {1, 0, 0, 1}, {0, 1, 0, 1}, {1, 1, 0, 1}, {0, 0, 1, 1}, {1, 0, 1, 1}, {0, 1, 1, 1}, {1, 1, 1, 1},
}

func unpack(values []float32, bits []byte) []float32 {
	for i, eight := range bits[:len(values)/8] {
		*(*[4]float32)(values[8*i:]), *(*[4]float32)(values[8*i+4:]) = nibbles[eight&15], nibbles[eight>>4]
	}
	for i := len(values) &^ 7; i < len(values); i++ {
		values[i] = float32(bits[i/8] >> (i % 8) & 1)
	}
	return values
}

func padding(offset int) int { return -offset & 3 }

func bytesOf[Word float32 | uint32](words []Word) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
}

func floatsIn(content []byte) []float32 {
	if len(content) == 0 {
		return nil
	}
	return unsafe.Slice((*float32)(unsafe.Pointer(&content[0])), len(content)/4)
}
