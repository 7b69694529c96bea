package read

import (
	"math"

	"github.com/plearn/plearn/internal/base/pages"
)

const (
	bandFeatures = 64
	// An entry takes three floats: the bits of its place and of its line, and its value.
	entryFloats, chunkFloats = 3, 3 * 336
)

// scattered gathers a matrix whose values come in any order. It files them by bands of
// features, so that the matrix is then made one band at a time, and only once the whole
// file has been seen to be sound.
type scattered struct {
	arena *pages.Arena
	bands []band
	count int
}

// A band holds the entries of some consecutive features, in the order of the file.
type band struct {
	chunks [][]float32
	last   []float32
}

// add takes a sample below table.MaxRows.
func (s *scattered) add(feature, sample, line int, value float32) {
	for len(s.bands) <= feature/bandFeatures {
		s.bands = append(s.bands, band{})
	}
	if line > math.MaxUint32 {
		line = 0 // unknown
	}
	b, place := &s.bands[feature/bandFeatures], sample*bandFeatures+feature%bandFeatures
	b.last = append(b.last, math.Float32frombits(uint32(place)), math.Float32frombits(uint32(line)), value)
	if s.count++; len(b.last) == chunkFloats {
		b.chunks, b.last = append(b.chunks, s.arena.Copy(b.last)), b.last[:0]
	}
}

// matrix returns each feature's values, and frees the entries. Every cell starts as
// empty, and is given to put with each of its entries. Bands are made side by side.
func (s *scattered) matrix(to *pages.Arena, features, samples int, empty float32, put func(cell *float32, feature, sample, line int, value float32)) [][]float32 {
	defer s.arena.Free()
	return to.Strips(features, samples, bandFeatures, func(first, _ int, strip []float32) {
		for i := 0; i < len(strip) && empty != 0; i++ {
			strip[i] = empty
		}
		if first/bandFeatures >= len(s.bands) {
			return
		}
		b, buffer := &s.bands[first/bandFeatures], make([]float32, chunkFloats)
		for _, chunk := range append(b.chunks, b.last) {
			for entries := s.arena.Read(buffer, chunk); len(entries) > 0; entries = entries[entryFloats:] {
				place := int(math.Float32bits(entries[0]))
				feature, sample := place%bandFeatures, place/bandFeatures
				put(&strip[feature*samples+sample], first+feature, sample, int(math.Float32bits(entries[1])), entries[2])
			}
		}
		*b = band{}
	})
}
