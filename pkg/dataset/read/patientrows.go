package read

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/dataset/read/internal/table"
)

// eventHeader matches the columns that describe one of a patient's treatments or diagnoses.
var eventHeader = regexp.MustCompile(`(?i)treatment|therap|drug|regimen|dose|^diagnoses[._]`)

// A cellPlace finds one column of a table in its parsed rows.
type cellPlace struct {
	isLabel bool
	at      int
}

func placesOf(uses []table.Use) []cellPlace {
	places, counts := make([]cellPlace, len(uses)), map[table.Use]int{}
	for j, use := range uses {
		places[j] = cellPlace{use == table.Label, counts[use]}
		counts[use]++
	}
	return places
}

// text spells a cell, and is empty if it is missing.
func (p cellPlace) text(r *table.Reader, row *table.Row) string {
	switch {
	case p.isLabel && !r.Missing(row.Labels[p.at]):
		return row.Labels[p.at]
	case p.isLabel:
	case table.IsWord(row.Cells[p.at]):
		return row.Word(row.Cells[p.at])
	case !isNaN(row.Cells[p.at]):
		return formatNumber(row.Cells[p.at])
	}
	return ""
}

// agreed returns the first of a patient's rows that has the cell, or nil, and whether the others agree with it.
func (p cellPlace) agreed(r *table.Reader, rows []*table.Row) (from *table.Row, agree bool) {
	first := ""
	for _, row := range rows {
		if text := p.text(r, row); first == "" && text != "" {
			first, from = text, row
		} else if text != "" && text != first && !sameLevel(text, first) {
			return nil, false
		}
	}
	return from, true
}

// mergePatientRows makes one row of those that repeat a patient for each treatment, as
// GDC's clinical table does. It returns the column that names the patients, or -1 if
// the rows stay as they are, and the columns whose values are not the patient's.
func (l *loader) mergePatientRows(r *table.Reader, rows []table.Row, uses []table.Use, id int) (merged []table.Row, column int, varying map[int]bool) {
	places := placesOf(uses)
	if column = patientColumn(r, uses, id); column < 0 {
		return rows, -1, nil
	}
	patients, repeated := groupRows(r, rows, places[column])
	isGDC := slices.ContainsFunc(r.Header, func(header string) bool { return strings.HasSuffix(table.Fold(header), "submitter_id") }) && slices.ContainsFunc(r.Header, eventHeader.MatchString)
	isCovariate := slices.ContainsFunc(l.AdjustFor, func(name string) bool {
		return strings.HasSuffix(strings.ToLower(name), strings.ToLower(r.Header[column]))
	})
	if repeated == 0 || isCovariate || len(patients) < 2 || !isGDC && repeated < 3 {
		return rows, -1, nil
	}
	keepPrimaryDisease(r, patients, places)
	varying, balance := map[int]bool{}, 0
	for j, t := range tallies(r, patients, places) {
		place, conflicts, values := places[j], t.conflicts, t.values
		varying[j] = conflicts > 0 && 20*conflicts >= len(patients)
		switch {
		case isGDC || place.isLabel || len(values) < 2 || eventHeader.MatchString(r.Header[j]):
		case conflicts == 0:
			balance++
		case len(values) > 10 && !isDateHeader(r.Header[j]) && slices.ContainsFunc(rows, func(row table.Row) bool { return !isNaN(row.Cells[place.at]) }):
			return rows, -1, nil // visits, each with measurements of its own
		default:
			balance--
		}
	}
	if !isGDC && balance <= 0 {
		return rows, -1, nil
	}
	for _, own := range patients {
		pages.Touch()
		row := *own[0] // each cell is overwritten only once it is settled
		for _, place := range places {
			switch from, _ := place.agreed(r, own); {
			case from == nil && place.isLabel:
				row.Labels[place.at] = ""
			case from == nil:
				row.Cells[place.at] = nan
			case place.isLabel:
				row.Labels[place.at] = from.Labels[place.at]
			default:
				row.Take(from, place.at)
			}
		}
		merged = append(merged, row)
	}
	l.notef("%s has %d rows for %d patients. Each patient's rows are merged, and a value that differs between them is left out; --adjust-for %s keeps them apart.", r.Name, len(rows), len(merged), r.Header[column])
	return merged, column, varying
}

// A tally holds a column's first few values, and the number of patients whose rows disagree in it.
type tally struct {
	conflicts int
	values    map[string]bool
}

// tallies yields each column's. It takes several columns in one pass over the rows, which may lie in a file.
func tallies(r *table.Reader, patients [][]*table.Row, places []cellPlace) iter.Seq2[int, tally] {
	const atOnce = 256
	return func(yield func(int, tally) bool) {
		for first := 0; first < len(places); first += atOnce {
			some := make([]tally, min(atOnce, len(places)-first))
			for k := range some {
				some[k].values = map[string]bool{}
			}
			for _, own := range patients {
				pages.Touch()
				for k := range some {
					some[k].add(r, places[first+k], own)
				}
			}
			for k, t := range some {
				if !yield(first+k, t) {
					return
				}
			}
		}
	}
}

func (t *tally) add(r *table.Reader, place cellPlace, own []*table.Row) {
	from, agree := own[0], true
	if len(own) > 1 {
		if from, agree = place.agreed(r, own); !agree {
			from, t.conflicts = own[0], t.conflicts+1
		}
	}
	if from != nil && len(t.values) <= manyDistinct {
		if text := place.text(r, from); text != "" || !agree {
			t.values[text] = true
		}
	}
}

// patientColumn returns the column that names the patients, which is the one of
// ids unless those only number the rows.
func patientColumn(r *table.Reader, uses []table.Use, id int) int {
	if id >= 0 && !numbersRows(r, id) && !eventHeader.MatchString(r.Header[id]) {
		return id
	}
	best, bestRank := id, 1
	for j, use := range uses {
		if use != table.Label {
			continue
		}
		if rank := idRank(r, j, columnOf(r.Head, j)); rank > bestRank {
			best, bestRank = j, rank
		}
	}
	if best < 0 && uses[0] == table.Label && slices.ContainsFunc(r.Header[1:], eventHeader.MatchString) && len(slices.Compact(slices.Sorted(slices.Values(columnOf(r.Head, 0))))) > 10 {
		return 0 // whatever it is called
	}
	return best
}

// groupRows returns each id's rows, and how many ids have several. It returns nothing if a row has no id.
func groupRows(r *table.Reader, rows []table.Row, ids cellPlace) (groups [][]*table.Row, repeated int) {
	index := make(map[string]int, len(rows))
	for i := range rows {
		id := ids.text(r, &rows[i])
		if id == "" {
			return nil, 0
		}
		at, seen := index[id]
		if !seen {
			at, index[id], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], &rows[i])
		repeated += boolToInt(len(groups[at]) == 2)
	}
	return groups, repeated
}

// keepPrimaryDisease forgets the rows that GDC gives to a patient's earlier and later cancers.
func keepPrimaryDisease(r *table.Reader, patients [][]*table.Row, places []cellPlace) {
	j := r.Column("diagnoses.diagnosis_is_primary_disease", "diagnosis_is_primary_disease")
	for i := 0; j >= 0 && i < len(patients); i++ {
		primary := slices.DeleteFunc(slices.Clone(patients[i]), func(row *table.Row) bool { return !strings.EqualFold(places[j].text(r, row), "true") })
		if len(primary) > 0 {
			patients[i] = primary
		}
	}
}
