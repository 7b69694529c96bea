package read

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read/internal/source"
	"github.com/plearn/plearn/pkg/dataset/read/internal/table"
)

// maxListBytes bounds a list of genes or samples, a GMT file or a meta file.
const maxListBytes = 64 << 20

// Rows returns the cells of a small table, header first, from any kind of file
// that Load reads. Every row is as wide as the header.
func Rows(ctx context.Context, path string) ([][]string, error) {
	f, err := source.Open(ctx, path, "")
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r, err := table.Open(f.Name, f, table.Options{})
	if err != nil {
		return nil, err
	}
	rows, columns := [][]string{r.Header}, make([]int, len(r.Header))
	for j := range columns {
		columns[j] = j
	}
	err = r.Records(columns, func(_ int, cells []string) error {
		rows = append(rows, append([]string(nil), cells...))
		return table.CheckSize(f.Name, len(rows), len(cells))
	})
	return rows, err
}

// Text returns the content of a file, which may be compressed, in UTF-8.
func Text(ctx context.Context, path string) ([]byte, error) {
	f, err := source.Open(ctx, path, "")
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(f)
}

// readLines returns the lines of a small file, without empty ones and comments.
func readLines(f *source.File) (lines []string, err error) {
	text, err := io.ReadAll(io.LimitReader(f, maxListBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxListBytes {
		return nil, &dataset.InputError{File: f.Name, Problem: fmt.Sprintf("it passes the limit of %d MiB for a list", maxListBytes>>20), Remedy: "check that it is the right file"}
	}
	for line := range strings.FieldsFuncSeq(string(text), func(c rune) bool { return c == '\n' || c == '\r' }) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines, nil
}

// readList returns the lines of the file at path, and records it.
func (l *loader) readList(ctx context.Context, path, layout string) ([]string, error) {
	f, err := source.Open(ctx, path, l.Sheet)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	lines, err := readLines(f)
	if err != nil {
		return nil, err
	}
	if len(lines) == 0 {
		return nil, &dataset.InputError{File: f.Name, Problem: "the " + layout + " is empty"}
	}
	return lines, l.record(f, path, "", layout)
}

// listItems splits a line of a list at any of the usual separators.
func listItems(line string) (items []string) {
	for item := range strings.FieldsFuncSeq(line, func(c rune) bool { return c == '\t' || c == ',' || c == ';' }) {
		if item = strings.Trim(item, "\"' \u00a0"); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// keyValues reads the "key: value" lines of cBioPortal's meta files and case lists.
func keyValues(lines []string) map[string]string {
	values := map[string]string{}
	for _, line := range lines {
		if key, value, ok := strings.Cut(line, ":"); ok {
			values[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
		}
	}
	return values
}

// sampleIDs returns the ids in a case list, in a single line, or in the first
// column of a table, whose header it passes over.
func sampleIDs(lines []string) (ids []string) {
	if cases, ok := keyValues(lines)["case_list_ids"]; ok {
		lines = []string{cases}
	}
	if len(lines) == 1 {
		for _, item := range listItems(lines[0]) {
			ids = append(ids, strings.Fields(item)...)
		}
		return ids
	}
	column := 0
	for i, line := range lines {
		items := listItems(line)
		switch {
		case i == 0 && strings.HasPrefix(line, `"",`): // R's row numbers
			column = 1
		case len(items) <= column || i == 0 && (namesSamples(items[0]) || items[0] == "x"):
		case mostly(items, isBarcode):
			ids = append(ids, items...)
		default:
			ids = append(ids, items[column])
		}
	}
	return ids
}

// readSampleList returns nil if path is empty.
func (l *loader) readSampleList(ctx context.Context, path, layout string) (roster, error) {
	ids, err := l.readSampleIDs(ctx, path, layout)
	if path == "" || err != nil {
		return nil, err
	}
	return l.rosterOf(ids), nil
}

func (l *loader) readSampleIDs(ctx context.Context, path, layout string) ([]string, error) {
	if ids, ok := l.lists[path]; ok || path == "" {
		return ids, nil
	}
	lines, err := l.readList(ctx, path, layout)
	l.lists[path] = sampleIDs(lines)
	return l.lists[path], err
}

// rosterOf indexes ids by patient, once for each sample.
func (l *loader) rosterOf(ids []string) roster {
	r, seen := roster{}, map[[2]string]bool{}
	for i, id := range ids {
		if s := l.identify(id); !seen[[2]string{s.patient, s.sample}] {
			seen[[2]string{s.patient, s.sample}] = true
			r[s.patient] = append(r[s.patient], entry{s, i})
		}
	}
	return r
}
