package prepare

import (
	"math"
	"slices"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"github.com/plearn/plearn/pkg/glm"
)

// fingerprint is the same for variables that are the same once prepared, and for mirror
// images but that one of those rises. Among a million others, two share a hash in one
// study of forty million.
type fingerprint struct {
	hash   uint64
	rising bool
}

// fingerprintOf overwrites form, which has a place for each sample.
func fingerprintOf(v *glm.Variable, form []float32) fingerprint {
	var rising bool
	for sample, value := range v.Columns[0][:len(form)] {
		if _, lacks := slices.BinarySearch(v.Missing, int32(sample)); !lacks && (v.Discrete || value != 0) {
			rising = value > 0
			break
		}
	}
	canonical(form, v)
	hash := xxhash.Sum64(unsafe.Slice((*byte)(unsafe.Pointer(&form[0])), 4*len(form)))
	if v.Discrete {
		hash = ^hash
	}
	return fingerprint{hash, rising && len(v.Columns) == 1}
}

// findIdentical reports each variable that is the same as an earlier one once prepared,
// or its mirror image. Twins would enter each other's blankets, and so hide every
// other edge of both.
func findIdentical(variables []Variable, found func(first, twin int, sign float64)) {
	kept := make(map[uint64]int32, len(variables))
	for i := range variables {
		v := &variables[i]
		if !v.Predicts() {
			continue
		}
		switch first, taken := kept[v.print.hash]; {
		case !taken:
			kept[v.print.hash] = int32(i)
		case variables[first].print == v.print:
			found(int(first), i, 1)
		default:
			found(int(first), i, -1)
		}
	}
}

// canonical sets form to values that do not change when a number is negated or a
// factor's levels are renamed.
func canonical(form []float32, v *glm.Variable) {
	copy(form, v.Columns[0])
	for c, column := range v.Columns[1:] {
		for sample := range form {
			form[sample] += float32(c+2) * column[sample]
		}
	}
	missing := float32(math.Inf(1))
	for _, sample := range v.Missing {
		form[sample] = missing
	}
	var sign, seen float32
	var renamed [MaxLevels]float32
	for sample, value := range form {
		switch {
		case value == missing:
		case v.Discrete:
			if renamed[int(value)] == 0 {
				seen++
				renamed[int(value)] = seen
			}
			form[sample] = renamed[int(value)]
		case value == 0:
			form[sample] = 0
		default:
			if sign == 0 {
				sign = float32(math.Copysign(1, float64(value)))
			}
			form[sample] *= sign
		}
	}
}
