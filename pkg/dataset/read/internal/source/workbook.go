package source

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/plearn/plearn/pkg/dataset"
)

const (
	// maxWorkbookBytes bounds a workbook's unpacked XML, which is held in memory.
	maxWorkbookBytes = 2 << 30
	// surveyRows is how many rows show a sheet's width and its formats.
	surveyRows = 50
)

// shownAsText matches the formats that change a number's meaning: dates, and ids with leading zeros.
var shownAsText = regexp.MustCompile(`^(\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}( .*)?|\d+-[A-Za-z]{3}|[A-Za-z]{3}-\d+|0\d+)$`)

func openWorkbook(name string, content io.Reader, sheet string) (renderer, error) {
	stored, err := readWhole(name, content, maxWorkbookBytes)
	if err != nil {
		return nil, err
	}
	if err := checkWorkbook(name, stored); err != nil {
		return nil, err
	}
	// With both limits equal, nothing is unpacked to a temporary file.
	book, err := excelize.OpenReader(stored, excelize.Options{UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes})
	if err != nil {
		return nil, damaged(name, "xlsx", err)
	}
	if sheet, err = chooseSheet(name, book, sheet); err != nil {
		return nil, err
	}
	return func(w io.Writer) error {
		if err := writeSheet(w, book, sheet); err != nil {
			return damaged(name, "xlsx", err)
		}
		return nil
	}, nil
}

func chooseSheet(name string, book *excelize.File, wanted string) (string, error) {
	var filled, tables []string // a sheet of one column is taken for notes, if another is wider
	for _, sheet := range book.GetSheetList() {
		if strings.EqualFold(sheet, wanted) {
			return sheet, nil
		}
		width := 0
		for _, row := range survey(book, sheet) {
			width = max(width, len(row))
		}
		if visible, _ := book.GetSheetVisible(sheet); visible && width > 0 {
			if filled = append(filled, sheet); width > 1 {
				tables = append(tables, sheet)
			}
		}
	}
	problem := fmt.Sprintf("the workbook has %d sheets with data", len(filled))
	switch {
	case wanted != "":
		problem = fmt.Sprintf("the workbook has no sheet %q", wanted)
	case len(tables) == 1:
		return tables[0], nil
	case len(filled) == 1:
		return filled[0], nil
	case len(filled) == 0:
		return "", &dataset.InputError{File: name, Problem: "the workbook is empty"}
	}
	return "", &dataset.InputError{File: name, Problem: problem, Remedy: "choose with --sheet from: " + strings.Join(filled, ", ")}
}

// survey returns the first rows of a sheet as Excel shows them. Faults are
// left for writeSheet to meet.
func survey(book *excelize.File, sheet string) (shown [][]string) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil
	}
	for cells := 0; len(shown) < surveyRows && (len(shown) < 8 || cells < 5000) && rows.Next(); {
		row, _ := rows.Columns()
		shown, cells = append(shown, row), cells+len(row)
	}
	return shown
}

// writeSheet writes stored values, not the rounded ones that Excel shows. Each
// row stays on its own line number.
func writeSheet(w io.Writer, book *excelize.File, sheet string) error {
	width, asShown := 0, map[int]bool{}
	for _, row := range survey(book, sheet) {
		width = max(width, len(row))
		for j, cell := range row {
			if shownAsText.MatchString(cell) {
				asShown[j] = true
			}
		}
	}
	rows, err := book.Rows(sheet)
	if err != nil {
		return err
	}
	shownRows, err := book.Rows(sheet)
	if err != nil {
		return err
	}
	out := csv.NewWriter(w)
	out.Comma = '\t'
	for rows.Next() {
		row, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return err
		}
		if len(asShown) > 0 && shownRows.Next() {
			shown, _ := shownRows.Columns()
			for j := range min(len(row), len(shown)) {
				if asShown[j] && shownAsText.MatchString(shown[j]) {
					row[j] = shown[j]
				}
			}
		}
		for j := range row {
			row[j] = strings.ReplaceAll(row[j], "\n", " ")
		}
		if len(row) > 0 {
			row = append(row, make([]string, max(0, width-len(row)))...)
		}
		if err := out.Write(row); err != nil {
			return err
		}
	}
	out.Flush()
	if err := out.Error(); err != nil {
		return err
	}
	return rows.Error()
}
