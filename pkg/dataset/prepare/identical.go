package prepare

import (
	"math"
	"slices"

	"github.com/plearn/plearn/internal/parallel"
	"github.com/plearn/plearn/pkg/glm"
)

// dropIdentical keeps the first of variables that are the same once prepared,
// or each other's mirror image. Twins would enter each other's blankets, and
// so hide every other edge of both.
func dropIdentical(variables []Variable, samples int) {
	hashes := make([]uint64, len(variables))
	parallel.Ranges(len(variables), func(from, to int) {
		var form []float32
		for i := from; i < to; i++ {
			if variables[i].Dropped == "" {
				form = canonical(form, variables[i].Predictor, samples)
				for _, value := range form {
					hashes[i] = (hashes[i] ^ hashes[i]>>29 ^ uint64(math.Float32bits(value))) * 0x9e3779b97f4a7c15
				}
			}
		}
	})
	kept := make(map[uint64][]*Variable, len(variables))
	for i := range variables {
		v := &variables[i]
		if v.Dropped != "" {
			continue
		}
		twin := slices.IndexFunc(kept[hashes[i]], func(other *Variable) bool {
			return slices.Equal(canonical(nil, v.Predictor, samples), canonical(nil, other.Predictor, samples))
		})
		if twin < 0 {
			kept[hashes[i]] = append(kept[hashes[i]], v)
		} else {
			v.Dropped, v.Response, v.Predictor = "identical to "+kept[hashes[i]][twin].Name, nil, nil
		}
	}
}

// canonical returns values that do not change when a number is negated or a
// factor's levels are renamed.
func canonical(form []float32, v *glm.Variable, samples int) []float32 {
	form = append(form[:0], v.Columns[0][:samples]...)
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
	return form
}
