package read

import (
	"cmp"
	"slices"
	"sync"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read/internal/table"
)

// absent marks the cells of a long table that have no row. No cell is read as that.
var absent = infinity

// A longTable has one row for each sample and feature.
type longTable struct {
	*layer
	r       *table.Reader
	plan    *longPlan
	entries scattered
	// words holds the values that are words, by line, and wordLines the line of each such cell.
	words     map[int]string
	wordLines map[[2]int]int
}

func (l *loader) readLong(r *table.Reader, plan *longPlan, name string) (*layer, error) {
	y := &layer{layout: layoutLong, oriented: true, matrix: isAssay(name), arena: l.newArena()}
	l.headers = append(l.headers, r.Header...)
	t := longTable{y, r, plan, scattered{arena: l.newArena()}, map[int]string{}, map[[2]int]int{}}
	if err := t.readRows(); err != nil {
		return nil, err
	}
	if err := t.placeValues(); err != nil {
		return nil, err
	}
	gaps, filler := 0, nan
	if y.matrix && listsCountsFromOne(y.features) {
		filler = 0
	}
	for i := range y.features {
		pages.Touch()
		f := &y.features[i]
		for j, value := range f.Values {
			if value == absent {
				f.Values[j], gaps = filler, gaps+1
			}
		}
		if slices.ContainsFunc(f.Values, table.IsWord) {
			column := l.textColumn(r, name, func(j int, remedy, problem string) error {
				return r.Errorf(t.wordLines[[2]int{i, j}], plan.value, remedy, "%s", problem)
			})
			column.values, column.word = f.Values, func(j int) string { return t.word(i, j) }
			if err := column.read(f); err != nil {
				return nil, err
			}
		}
	}
	l.notef("%s is a long table: its column %s holds a value for each %s and %s, and no other is read.", r.Name, r.Header[plan.value], r.Header[plan.sample], r.Header[plan.feature])
	if gaps > 0 && filler == 0 {
		l.notef("%s lists counts and no zero, so its %d absent values are zeros.", r.Name, gaps)
	}
	return y, nil
}

func (t *longTable) word(feature, sample int) string {
	return t.words[t.wordLines[[2]int{feature, sample}]]
}

// readRows finds the samples and the features, and gathers the entries.
func (t *longTable) readRows() error {
	r, plan := t.r, t.plan
	samples, features := map[string]int{}, map[string]int{}
	i, j := 0, 0
	return r.RawRecords(func(line int, cells [][]byte) error {
		// Most rows repeat the sample of the row before, or its feature.
		knownSample, knownFeature := j < len(t.samples) && t.samples[j] == string(cells[plan.sample]), i < len(t.features) && t.features[i].Name == string(cells[plan.feature])
		if !knownSample {
			j, knownSample = samples[string(cells[plan.sample])]
		}
		if !knownFeature {
			i, knownFeature = features[string(cells[plan.feature])]
		}
		if len(cells[plan.sample]) == 0 || len(cells[plan.feature]) == 0 {
			return r.Errorf(line, -1, "fill it in or remove the row", "the row lacks its %s or its %s", r.Header[plan.sample], r.Header[plan.feature])
		}
		if !knownSample {
			j, t.samples = len(samples), append(t.samples, string(cells[plan.sample]))
			samples[t.samples[j]] = j
		}
		if !knownFeature {
			i, t.features = len(features), append(t.features, feature{Variable: dataset.Variable{Name: string(cells[plan.feature]), Kind: dataset.Continuous}})
			if features[t.features[i].Name] = i; plan.symbol >= 0 {
				t.features[i].symbols = string(cells[plan.symbol])
			}
		}
		value := r.Cell(cells[plan.value])
		if table.IsWord(value) {
			t.words[line] = string(cells[plan.value])
		}
		if t.entries.add(i, j, line, value); knownSample && knownFeature && t.entries.count <= table.MaxCells {
			return nil
		}
		return cmp.Or(table.CheckShape(r.Name, max(len(features), len(samples)), min(len(features), len(samples))), table.CheckShape(r.Name, 1, t.entries.count))
	})
}

// placeValues gives the features their values, or refuses the first row that contradicts an earlier one.
func (t *longTable) placeValues() (err error) {
	if err := table.CheckSparse(t.r.Name, len(t.features), len(t.samples), t.entries.count); err != nil {
		return err
	}
	var mutex sync.Mutex
	faultLine := 0
	values := t.entries.matrix(t.arena, len(t.features), len(t.samples), absent, func(cell *float32, i, j, line int, value float32) {
		empty := *cell == absent || isNaN(*cell) && !table.IsWord(*cell)
		if empty && !table.IsWord(value) {
			*cell = value
			return
		}
		mutex.Lock()
		defer mutex.Unlock()
		switch {
		case empty:
			*cell, t.wordLines[[2]int{i, j}] = value, line
		case err != nil && faultLine < line:
		case *cell != value && !isNaN(value) || table.IsWord(value) && (!table.IsWord(*cell) || t.word(i, j) != t.words[line]):
			faultLine, err = line, t.r.Errorf(line, t.plan.value, "keep one, average them, or give each visit its own id",
				"this long table has a second value of %s for sample %q", table.Clip(t.features[i].Name), table.Clip(t.samples[j]))
		}
	})
	for i := range values {
		t.features[i].Values = values[i]
	}
	return err
}

// listsCountsFromOne recognises counts that are listed only where they are not zero.
func listsCountsFromOne(features []feature) bool {
	ones := 0
	for _, f := range features {
		pages.Touch()
		least, _ := extremes(f.Values)
		if ones += boolToInt(least == 1); least < 1 || hasFractionalValue(f.Values) || slices.ContainsFunc(f.Values, table.IsWord) {
			return false
		}
	}
	return 2*ones > len(features)
}
