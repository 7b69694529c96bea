package replicates

import (
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/dataset"
)

const (
	// Rows of calls, of small counts or of zeros are equal by nature. Those with
	// leastDistinct different numbers are not.
	leastDistinct = 10
	// mostScanned bounds the numeric variables in which those numbers are sought.
	mostScanned = 200
)

// exactCopies groups the samples that are equal in every variable. Unlike find, it needs
// few variables and allows a group of any size, since no subtype is that alike.
// Most groups have one sample. Groups and their samples keep the given order.
func exactCopies(variables []*dataset.Variable, samples []int) (groups Groups) {
	var numeric []*dataset.Variable
	for i := 0; i < len(variables) && len(numeric) < mostScanned; i++ {
		if !isCoarse(variables[i]) {
			numeric = append(numeric, variables[i])
		}
	}
	// first gives each sample the first that it has been equal to so far, and copies lists those for which that is another.
	first, byNumbers, copies := make([]int, len(samples)), map[[leastDistinct]float32]int{}, []int(nil)
	for _, sample := range samples {
		first[sample] = sample
		if key, enough := firstDistinct(numeric, sample); enough {
			if first[sample] = firstWith(byNumbers, key, sample); first[sample] != sample {
				copies = append(copies, sample)
			}
		}
	}
	for i := 0; i < len(variables) && len(copies) > 0; i++ {
		if values := variables[i].Values; len(values) > 0 {
			pages.Touch()
			copies = separate(copies, first, values)
		}
	}
	places := map[int]int{}
	for _, sample := range samples {
		at := firstWith(places, first[sample], len(groups))
		if at == len(groups) {
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], sample)
	}
	return groups
}

// firstWith returns the number that a key was first given.
func firstWith[K comparable](seen map[K]int, key K, number int) int {
	if first, ok := seen[key]; ok {
		return first
	}
	seen[key] = number
	return number
}

// separate parts the copies that differ in a variable from their first, and returns those that still repeat a sample.
func separate(copies, first []int, values []float32) []int {
	type part struct {
		from  int
		value float32
	}
	value := func(sample int) float32 {
		if present(values[sample]) {
			return values[sample]
		}
		return float32(math.Inf(1))
	}
	parts := map[part]int{}
	for _, sample := range copies {
		if value(sample) != value(first[sample]) {
			first[sample] = firstWith(parts, part{first[sample], value(sample)}, sample)
		}
	}
	return slices.DeleteFunc(copies, func(sample int) bool { return first[sample] == sample })
}

// firstDistinct returns the first different numbers of a sample, if it has enough.
func firstDistinct(variables []*dataset.Variable, sample int) (numbers [leastDistinct]float32, enough bool) {
	count := 0
	for i := 0; i < len(variables) && count < leastDistinct; i++ {
		if value := variables[i].Values[sample]; present(value) && !slices.Contains(numbers[:count], value) {
			numbers[count] = value
			count++
		}
	}
	return numbers, count == leastDistinct
}
