package read

import (
	"maps"
	"slices"
	"strings"

	"github.com/plearn/plearn/pkg/dataset/read/internal/table"
)

func isSeriesMatrix(r *table.Reader) bool {
	return len(r.Preamble) > 0 && r.Preamble[len(r.Preamble)-1][0] == "!series_matrix_table_begin"
}

// readSeriesSamples makes a layer of a series matrix's sample characteristics.
// Each cell is "key: value", and one row may mix several keys.
func (l *loader) readSeriesSamples(r *table.Reader) (*layer, error) {
	y := &layer{layout: "GEO sample characteristics", samples: r.Header[1:], oriented: true, arena: l.newArena()}
	columns := map[string][]string{}
	for _, row := range r.Preamble {
		if !strings.HasPrefix(row[0], "!Sample_characteristics_ch1") {
			continue
		}
		for i, cell := range row[1:min(len(row), len(r.Header))] {
			if key, value, ok := strings.Cut(cell, ":"); ok {
				if key = strings.TrimSpace(key); columns[key] == nil {
					if err := table.CheckSize(r.Name, len(columns)*1024, len(y.samples)); err != nil {
						return nil, err
					}
					columns[key] = make([]string, len(y.samples))
				}
				columns[key][i] = strings.TrimSpace(value)
			}
		}
	}
	if len(columns) == 0 {
		return nil, r.Errorf(0, -1, "give the clinical table itself", "the series matrix has no sample characteristics")
	}
	for _, key := range slices.Sorted(maps.Keys(columns)) {
		y.features = append(y.features, featureOfText(r, key, columns[key], l.textColumn(r, layerClinical, func(i int, remedy, problem string) error {
			return r.Errorf(0, i+1, remedy, "%s: %s", key, problem)
		})))
	}
	return y, nil
}
