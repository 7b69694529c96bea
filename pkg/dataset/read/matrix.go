package read

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read/internal/table"
)

const (
	layoutMatrix   = "matrix"
	layoutGCT12    = "GCT 1.2"
	layoutGCT13    = "GCT 1.3"
	layoutFirehose = "Firehose matrix"
	layoutGEO      = "GEO series matrix"
)

// matrixLayout names the layouts that always have one row a feature, and is otherwise empty.
func matrixLayout(r *table.Reader) string {
	switch {
	case len(r.Preamble) > 0 && r.Preamble[0][0] == "#1.2":
		return layoutGCT12
	case len(r.Preamble) > 0 && r.Preamble[0][0] == "#1.3":
		return layoutGCT13
	case isSeriesMatrix(r):
		return layoutGEO
	case table.Fold(r.Header[0]) == "hybridization_ref" && len(r.Head) > 0 && mostly(r.Head[0][1:], isWord(r)):
		return layoutFirehose
	}
	return ""
}

func isWord(r *table.Reader) func(string) bool {
	return func(cell string) bool {
		_, isNumber := r.Number(cell)
		return !isNumber && !r.Missing(cell) && !table.MissingNumber(cell)
	}
}

// readMatrix reads a table with one row a feature.
func (l *loader) readMatrix(ctx context.Context, r *table.Reader, name string) (*layer, error) {
	y := &layer{layout: cmp.Or(matrixLayout(r), layoutMatrix), matrix: true, arena: l.newArena()}
	plan, err := l.planMatrix(r, y.layout, name)
	if err != nil {
		return nil, err
	}
	rows, err := r.Rows(ctx, plan.uses, y.arena)
	if err != nil {
		return nil, err
	}
	// A GCT file may have fewer rows of sample annotations than it promises.
	if extra := len(rows) - plan.rows; plan.rows >= 0 && extra >= 0 && extra < min(plan.headerRows, len(r.Head)) && !r.Missing(r.Head[extra][1]) && !rows[extra].HasWords {
		plan.headerRows = extra
	}
	rows = rows[min(plan.headerRows, len(rows)):]
	if plan.rows >= 0 && plan.rows != len(rows) {
		return nil, r.Errorf(2, -1, "correct the count, or check that the file is whole", "the file promises %d rows and has %d", plan.rows, len(rows))
	}
	var columns []int
	for j, use := range plan.uses {
		if use == table.Value {
			columns, y.samples = append(columns, j), append(y.samples, r.Header[j])
		}
	}
	y.scale, y.oriented = plan.scale, y.layout != layoutMatrix || name == layerTable || name == layerClinical || name == layerCovariates
	if y.chosen = plan.chosen; plan.narrowed || plan.chosen {
		y.samples, y.oriented = sampleNames(y.samples), y.oriented || !l.SamplesInRows
	}
	flagged := 0
	y.features = make([]feature, 0, len(rows))
	for i := range rows {
		row := &rows[i]
		f := feature{Variable: dataset.Variable{Name: plan.label(row, plan.id), Kind: dataset.Continuous, Values: row.Cells, Locus: plan.locusOf(row)}, symbols: plan.label(row, plan.symbol)}
		if isSummaryRow(f.Name) || i == len(rows)-1 && isFooter(row) {
			continue
		}
		if plan.isFlagged(row) {
			flagged++
			continue
		}
		if row.HasWords {
			pages.Touch()
			column := l.textColumn(r, name, func(k int, remedy, problem string) error {
				return r.Errorf(row.Line, columns[k], remedy, "%s", problem)
			})
			column.values, column.word = row.Cells, func(k int) string { return row.Word(row.Cells[k]) }
			if err := column.read(&f); err != nil {
				return nil, err
			}
		}
		y.features = append(y.features, f)
	}
	if flagged > 0 {
		l.notef("Rows of %s that are flagged as decoys, as contaminants or as only identified by site, and are left out: %d.", r.Name, flagged)
	}
	if isAssay(name) {
		l.orientMatrix(y, name, r.Header[plan.id])
	}
	return y, nil
}

// isSummaryRow is true for the rows that counting programs add to the genes.
func isSummaryRow(id string) bool {
	return strings.HasPrefix(id, "__") || strings.HasPrefix(id, "N_") && slices.Contains([]string{"N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"}, id)
}
