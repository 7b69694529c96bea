package read

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/dataset"
)

var kindNames = []string{string(dataset.Continuous), string(dataset.Binary), string(dataset.Categorical), string(dataset.Ordinal), string(dataset.Count)}

// typeLayers types the numbers that are calls or labels.
func (l *loader) typeLayers(context.Context) error {
	for _, y := range l.layers {
		switch {
		case y.name == layerMutations && y.matrix:
			if err := y.typeMutations(); err != nil {
				return err
			}
		case y.name == layerCopyNumber && y.profile().fractions == 0:
			for i := range y.features {
				y.features[i].Kind = dataset.Ordinal
			}
		case !y.matrix && y.name != layerMutations:
			y.typeGroups()
		}
	}
	return nil
}

// groupHeader matches the names of columns whose whole numbers are labels, not amounts.
var groupHeader = regexp.MustCompile(`(?i)(^|[:_. -])(batch|plate|cohort|site|cent(er|re)|cluster|subtype|id)$`)

func (y *layer) typeGroups() {
	for i := range y.features {
		f := &y.features[i]
		if f.Kind != dataset.Continuous || f.Dropped != "" || endsInDigit(f.Name) || !groupHeader.MatchString(f.Name) || hasFractionalValue(f.Values) {
			continue
		}
		if (textColumn{values: f.Values}).encode(f); len(f.Levels) > maxLevels {
			f.Dropped = droppedText
		}
	}
}

func hasFractionalValue(values []float32) bool {
	return slices.ContainsFunc(values, func(v float32) bool { return !isNaN(v) && !isWhole(v) })
}

// typeMutations takes any count of variants as a mutation.
func (y *layer) typeMutations() error {
	for i := range y.features {
		f := &y.features[i]
		pages.Touch()
		f.Kind, f.Levels = dataset.Binary, []string{"0", "1"}
		for k, value := range f.Values {
			if value < 0 || !isNaN(value) && !isWhole(value) {
				return &dataset.InputError{File: y.file, Problem: fmt.Sprintf("%s has the value %v", f.bareName(), value), Remedy: "--mutations takes a MAF or a matrix of 0 and 1"}
			}
			if value > 1 {
				f.Values[k] = 1
			}
		}
	}
	return nil
}

func splitType(entry string) (pattern string, kind dataset.Kind) {
	at := strings.LastIndexByte(entry, '=')
	if at < 0 {
		return entry, ""
	}
	return strings.TrimSpace(entry[:at]), dataset.Kind(strings.ToLower(strings.TrimSpace(entry[at+1:])))
}

// overrideTypes applies --type. Where entries overlap, the last one holds.
func (l *loader) overrideTypes(context.Context) error {
	done := map[*feature]bool{}
	for _, entry := range slices.Backward(l.Types) {
		pattern, kind := splitType(entry)
		matches, err := l.match("type", pattern)
		if err != nil {
			return err
		}
		for _, f := range matches {
			// Only a name, not a glob, brings back a column that was left out.
			if len(matches) == 1 && slices.Contains([]string{droppedID, droppedDate, droppedText}, f.Dropped) {
				f.Dropped = ""
			}
			if !done[f] && f.Dropped == "" {
				if problem := l.retype(f, kind); problem != "" {
					return &dataset.InputError{Problem: fmt.Sprintf("%s cannot be %s: %s", f.Name, kind, problem), Remedy: "correct --type " + entry}
				}
			}
			done[f] = true
		}
	}
	return nil
}

// retype changes a feature's kind, or says why it cannot.
func (l *loader) retype(f *feature, kind dataset.Kind) (problem string) {
	pages.Touch()
	switch f.typed = true; {
	case f.Layer == layerMutations && kind != dataset.Binary:
		return "mutations are binary"
	case kind == dataset.Binary || kind == dataset.Categorical:
		if f.fault = nil; f.Levels == nil {
			textColumn{values: f.Values}.encode(f)
		} else if f.Ordered() {
			f.Kind = dataset.Categorical
		}
		if kind == dataset.Binary && len(f.Levels) > 2 || len(f.Levels) > 4*maxLevels {
			return fmt.Sprintf("it has %d distinct values", len(f.Levels))
		}
		return ""
	case f.fault != nil:
		return "" // the stray cell is reported in its place
	case !f.levelsToNumbers():
		if kind == dataset.Ordinal {
			return l.orderAsTyped(f)
		}
		return "it holds words, not numbers"
	case kind == dataset.Count && (hasFractionalValue(f.Values) || slices.ContainsFunc(f.Values, func(v float32) bool { return v < 0 })):
		return "it has negative or fractional values"
	}
	f.Kind = kind
	return ""
}
