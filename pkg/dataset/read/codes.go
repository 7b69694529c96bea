package read

import (
	"maps"
	"slices"
	"sync"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
)

// readCodes replaces what stands in a variable for something other than its value.
func (l *loader) readCodes() {
	for _, y := range l.layers {
		if y.name != layerMutations || y.matrix {
			l.readLayerCodes(y)
		}
	}
}

func (l *loader) readLayerCodes(y *layer) {
	finder := codeFinder{assay: isAssay(y.name), few: !y.matrix && len(y.features) <= fewVariables, kept: l.keptNumbers}
	var mutex sync.Mutex
	found, withZeros := map[float32][]string{}, []*feature(nil)
	each := func(find func(*feature) []float32) {
		parallel.Ranges(len(y.features), func(from, to int) {
			for i := from; i < to; i++ {
				f := &y.features[i]
				if f.Dropped != "" || f.fault != nil {
					continue
				}
				pages.Touch()
				// The numbers of batches and sites are labels.
				if codes := find(f); len(codes) > 0 && (finder.assay || f.Kind != dataset.Continuous || !groupHeader.MatchString(f.Name)) {
					if f.Kind == dataset.Continuous {
						makeMissing(f.Values, codes)
					}
					mutex.Lock()
					for _, code := range codes {
						found[code] = append(found[code], f.Name)
					}
					mutex.Unlock()
				}
			}
		})
	}
	negatives := false
	each(func(f *feature) []float32 {
		if f.Kind != dataset.Continuous {
			return finder.codesAmongWords(f)
		}
		least, most := extremes(f.Values)
		if least == -infinity || most == infinity {
			least, most = placeBeyondLimits(f.Values)
		}
		codes := finder.codesAtEnds(f.Values, least, most)
		if least <= 0 && len(codes) == 0 {
			mutex.Lock()
			defer mutex.Unlock()
			if negatives = negatives || least < 0; least == 0 {
				withZeros = append(withZeros, f)
			}
		}
		return codes
	})
	codes := slices.Sorted(maps.Keys(found))
	if len(codes) > 0 {
		each(func(f *feature) []float32 {
			return slices.DeleteFunc(slices.Clone(codes), func(code float32) bool {
				return f.Kind != dataset.Continuous || !finder.isCodeHereToo(code, f.Values, codes)
			})
		})
	}
	for _, code := range codes[:min(len(codes), 2*mostCodes)] {
		slices.Sort(found[code])
		l.notef("In %s, %[2]s stands apart from the values of %s, so it is read as missing there; --not-missing %[2]s keeps it.", y.described(), formatNumber(code), some(found[code], 6))
	}
	if !negatives && !slices.Contains(l.keptNumbers, 0) {
		l.readZeros(y, withZeros)
	}
	if finder.few && !finder.assay {
		l.noteFloors(y)
	}
}

// noteFloors tells of a 0 or -1 that many samples have, far below a measurement's other
// values. It may be a code, as in a blood pressure, or true, as in a dose.
func (l *loader) noteFloors(y *layer) {
	for _, floor := range []float32{0, -1} {
		var names []string
		for i := range y.features {
			f := &y.features[i]
			if least, _ := extremes(f.Values); least != floor || f.Dropped != "" || f.Kind != dataset.Continuous || slices.Contains(l.keptNumbers, floor) {
				continue
			}
			b := bulkOf(between(f.Values, floor, infinity))
			ranges, _ := b.gap(floor)
			if b.distinct == manyDistinct && (4*ranges >= 1 || floor < 0 && b.least >= 0) && countOf(f.Values, func(v float32) bool { return v == floor }) >= 5 {
				names = append(names, f.Name)
			}
		}
		if slices.Sort(names); names != nil {
			l.notef("In %s, %[2]s stands apart from the other values of %s. It is taken as a value; if it means not measured, empty those cells or give --missing %[2]s.", y.described(), formatNumber(floor), some(names, 6))
		}
	}
}

// readZeros makes zeros missing where they mean that nothing was detected: then
// most features have no value anywhere near them, as counts and scores do.
func (l *loader) readZeros(y *layer, features []*feature) {
	const leastIntensity, leastProtein, fewestFeatures = 1000, 50, 10
	isProtein := y.name == layerProtein
	if len(features) == 0 || !isProtein && (len(features) < fewestFeatures || y.name != layerTable) {
		return
	}
	votes := 0
	for _, f := range features {
		pages.Touch()
		// Counts have a small value at once, which spares most of their cells a look.
		if !isProtein && slices.ContainsFunc(f.Values, func(v float32) bool { return v > 0 && v < leastIntensity }) {
			votes--
		} else if seen := slices.Sorted(slices.Values(between(f.Values, 0, infinity))); len(seen) > 0 {
			least := seen[0] // 1 is a count of one, or its log2(x+1)
			votes += 2*boolToInt(least >= leastProtein || least != 1 && 2*least > seen[len(seen)/4] && hasFractionalValue(seen)) - 1
		}
	}
	if votes <= 0 {
		if isProtein {
			l.notef("The zeros of the protein layer are taken as values; give --missing 0 if they mean not detected.")
		}
		return
	}
	for _, f := range features {
		pages.Touch()
		makeMissing(f.Values, []float32{0})
	}
	l.notef("In %s zero lies far below the other values, so it means not detected and is read as missing; --not-missing 0 keeps it.", y.described())
}
