package read

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/suggest"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read/internal/table"
)

var (
	sampleHeader = regexp.MustCompile(`^((bcr_|tumor_|cases_)?(sample|patient|case|subject|participant|donor|specimen|aliquot|individual)s?([_-]?(id|ids|name|barcode|number|no|identifier|submitter_id))?|i?id|u?subjid|barcode|submitter_id|geo_accession|row_?names?|_+index_level_\d_+)$`)
	idHeader     = regexp.MustCompile(`(?i:[_. -](id|uuid|barcode)|^uuid|^mrn)$|[a-z](Id|ID)$`)
	// rowNumberHeaders head the row numbers that R and pandas add, among other things.
	rowNumberHeaders = wordSet(`x ___1 unnamed:_0 index row no no_ nr n obs`)
)

// namesSamples reports whether a header is one that sample ids usually have.
func namesSamples(header string) bool {
	return len(header) > 1 && sampleHeader.MatchString(table.Fold(header))
}

// readSampleRows reads a table with one row a sample.
func (l *loader) readSampleRows(ctx context.Context, r *table.Reader) (*layer, error) {
	if len(r.Head) == 0 {
		return nil, r.Errorf(r.HeaderLine, -1, "check that the download or export finished", "the table has a header and no rows")
	}
	uses, err := l.planSampleRows(r)
	if err != nil {
		return nil, err
	}
	parsed := l.newArena()
	defer parsed.Free()
	rows, err := r.Rows(ctx, uses, parsed)
	if err != nil {
		return nil, err
	}
	for len(rows) > 1 && isFooter(&rows[len(rows)-1]) {
		rows = rows[:len(rows)-1]
		l.notef("A row at the foot of %s is a note or a total, and is left out.", r.Name)
	}
	labels := labelColumns(rows, uses)
	id := l.chooseIDColumn(r, labels)
	rows, patients, varying := l.mergePatientRows(r, rows, uses, id)
	if patients >= 0 {
		labels, id = labelColumns(rows, uses), patients
	}
	y := &layer{layout: "table", samples: make([]string, len(rows)), features: make([]feature, 0, len(uses)), oriented: true, arena: l.newArena()}
	for i, cell := range labels[id] {
		if y.samples[i] = cell; cell == "" {
			return nil, r.Errorf(rows[i].Line, id, "fill it in or remove the row", "the row has no sample id")
		}
	}
	if err := requireDistinctIDs(r, rows, y.samples, id); err != nil {
		return nil, err
	}
	cells := rowSet{make([][]float32, len(rows)), len(rows[0].Cells), parsed}
	for i := range rows {
		cells.rows[i], rows[i].Cells = rows[i].Cells, nil
	}
	columns := cells.columns(y.arena)
	parsed.Free()
	anyWords := slices.ContainsFunc(rows, func(row table.Row) bool { return row.HasWords })
	noneIsMissing := anyWords && hasNoneAmongNumbers(rows, columns)
	for j, use := range uses {
		pages.Touch()
		text := func() textColumn {
			column := l.textColumn(r, layerTable, func(i int, remedy, problem string) error { return r.Errorf(rows[i].Line, j, remedy, "%s", problem) })
			column.noneIsMissing = noneIsMissing
			return column
		}
		f := feature{Variable: dataset.Variable{Name: r.Header[j], Kind: dataset.Continuous}}
		switch {
		case use == table.Value:
			f.Values, columns = columns[0], columns[1:]
			if values := f.Values; anyWords && slices.ContainsFunc(values, table.IsWord) {
				column := text()
				column.values, column.word, column.declared = values, func(i int) string { return rows[i].Word(values[i]) }, declaredType(r, j)
				column.fill(&f)
			}
		case j == id:
			continue
		default:
			if f = featureOfText(r, f.Name, labels[j], text()); isIDColumn(r, j, labels[j]) || idHeader.MatchString(f.Name) && mostlyDistinct(labels[j]) {
				f.Dropped, f.fault = droppedID, nil
			}
		}
		if patients >= 0 && numbersRows(r, j) {
			f.Dropped = droppedID
		}
		if f.Name == "" {
			if f.Dropped == "" && slices.ContainsFunc(f.Values, func(v float32) bool { return !isNaN(v) }) {
				return nil, r.Errorf(r.HeaderLine, j, "name it or remove it", "the column has values and no header")
			}
			continue
		}
		if isDateHeader(f.Name) {
			f.Dropped = droppedDate
		} else if varying[j] {
			f.Dropped = "differs between the rows of one patient"
		}
		y.features = append(y.features, f)
	}
	return y, nil
}

func hasNoneAmongNumbers(rows []table.Row, columns [][]float32) bool {
	for _, values := range columns {
		pages.Touch()
		for i, value := range values {
			if table.IsWord(value) && rows[i].Word(value) == "None" {
				if slices.ContainsFunc(values, func(v float32) bool { return !isNaN(v) }) {
					return true
				}
				break
			}
		}
	}
	return false
}

// planSampleRows keeps as text the columns that could be ids, so that 01005 stays whole.
func (l *loader) planSampleRows(r *table.Reader) ([]table.Use, error) {
	if err := requireHeader(r); err != nil {
		return nil, err
	}
	l.headers = append(l.headers, r.Header...)
	uses, first := make([]table.Use, len(r.Header)), make(map[string]int, len(r.Header))
	for j, name := range r.Header {
		if earlier, seen := first[name]; seen && name != "" {
			return nil, r.Errorf(r.HeaderLine, j, "rename or remove one of them", "the header repeats the name of column %d", earlier+1)
		}
		first[name] = j
		mayBeID := j == 0 || name == "" || isSampleID(r.Head[0][j]) || !endsInDigit(name) && (namesSamples(name) || idHeader.MatchString(name))
		if mayBeID && !l.Variables[name] && !mostly(columnOf(r.Head, j), isFraction(r)) {
			uses[j] = table.Label
		}
	}
	if j := r.Column(l.IDColumn); l.IDColumn != "" && j >= 0 {
		uses[j] = table.Label
	}
	return uses, nil
}

func endsInDigit(name string) bool { return name != "" && isDigits(name[len(name)-1:]) }

func labelColumns(rows []table.Row, uses []table.Use) map[int][]string {
	labels := map[int][]string{}
	for j, use := range uses {
		if use == table.Label {
			column := make([]string, len(rows))
			for i := range rows {
				column[i] = rows[i].Labels[len(labels)]
			}
			labels[j] = column
		}
	}
	return labels
}

// chooseIDColumn returns the column that names the samples, or -1: the longest
// barcodes, else a header that says sample, else one like it, else the first column.
func (l *loader) chooseIDColumn(r *table.Reader, labels map[int][]string) int {
	if j := r.Column(l.IDColumn); l.IDColumn != "" && j >= 0 {
		return j
	}
	best, bestRank := -1, 0
	for j := range r.Header {
		if cells := labels[j]; cells != nil && isIDColumn(r, j, cells) && idRank(r, j, cells) > bestRank {
			best, bestRank = j, idRank(r, j, cells)
		}
	}
	return best
}

// idRank is higher the more surely a column holds the ids that other layers use, and 0 if nothing says so.
func idRank(r *table.Reader, j int, cells []string) int {
	switch header := table.Fold(r.Header[j]); {
	case mostly(cells, isSampleID):
		return 10 + len(slices.Max(cells))
	case namesSamples(header): // GDC's own ids are UUIDs, and the submitter's are in its other files
		return 3 + 2*boolToInt(strings.Contains(header, "sample")) + boolToInt(strings.HasSuffix(header, "submitter_id"))
	}
	return boolToInt(j == 0)
}

// isIDColumn reports whether a column that was kept as text names the rows.
func isIDColumn(r *table.Reader, j int, cells []string) bool {
	header := r.Header[j]
	switch {
	case !mostlyDistinct(cells):
		return mostly(cells, isSampleID)
	case namesSamples(header) || mostly(cells, isSampleID):
		return true
	case j > 0:
		return false
	case header == "" || idHeader.MatchString(header):
		return true
	case rowNumberHeaders[table.Fold(header)] && isNumbering(cells), mostly(cells, hasLeadingZero):
		return true
	}
	distinct := len(slices.Compact(slices.Sorted(slices.Values(cells))))
	return mostly(cells, isWord(r)) && !mostly(cells, isDate) && !mostly(cells, isDecoratedNumber) && 10*distinct >= 9*len(cells)
}

func hasLeadingZero(cell string) bool { return len(cell) > 2 && cell[0] == '0' && isDigits(cell) }

// isNumbering reports whether cells count from 0 or 1, in any order.
func isNumbering(cells []string) bool {
	seen := make([]bool, len(cells)+1)
	for _, cell := range cells {
		n, err := strconv.Atoi(cell)
		if err != nil || n < 0 || n > len(cells) || seen[n] {
			return false
		}
		seen[n] = true
	}
	return true
}

// requireDistinctIDs leaves repeated barcodes to the rule for aliquots.
func requireDistinctIDs(r *table.Reader, rows []table.Row, ids []string, column int) error {
	lines := map[string]int{}
	for i, id := range ids {
		if line, seen := lines[id]; seen && column >= 0 && !isBarcode(id) {
			return r.Errorf(rows[i].Line, column, "keep one row, or give each its own id if they are independent samples", "sample %q is also on line %d", table.Clip(id), line)
		}
		lines[id] = rows[i].Line
	}
	return nil
}

// isFooter recognises a last row that is a total, or a remark with no values.
func isFooter(row *table.Row) bool {
	first, cells := "", row.Cells
	if len(row.Labels) > 0 {
		first = row.Labels[0]
	}
	if first == "" && len(cells) > 0 && table.IsWord(cells[0]) {
		first, cells = row.Word(cells[0]), cells[1:]
	}
	if label := strings.ToLower(strings.TrimSuffix(first, ":")); len(row.Labels) > 0 && slices.Contains([]string{"total", "totals", "grand total", "sum", "mean", "average"}, label) {
		return true
	}
	hasValue := func(cell float32) bool { return !isNaN(cell) || table.IsWord(cell) }
	return strings.Contains(first, " ") && len(cells) > 1 && !slices.ContainsFunc(cells, hasValue)
}

// declaredType returns STRING, NUMBER or BOOLEAN for a column of a cBioPortal clinical table.
func declaredType(r *table.Reader, column int) string {
	const typeRow = 2
	if len(r.Preamble) > typeRow && r.Preamble[typeRow][0] == "#STRING" && column < len(r.Preamble[typeRow]) {
		return r.Preamble[typeRow][column]
	}
	return ""
}

// checkIDColumn refuses an --id-column that no table of samples had.
func (l *loader) checkIDColumn() error {
	if l.IDColumn == "" || slices.ContainsFunc(l.headers, func(header string) bool { return table.Fold(header) == table.Fold(l.IDColumn) }) {
		return nil
	}
	return badOption("id-column", l.IDColumn, suggest.Remedy(l.IDColumn, l.headers, "no table of samples has such a column"))
}

// numbersRows reports whether a column's header is one that row numbers have.
func numbersRows(r *table.Reader, j int) bool {
	return r.Header[j] == "" || j == 0 && rowNumberHeaders[table.Fold(r.Header[j])]
}
