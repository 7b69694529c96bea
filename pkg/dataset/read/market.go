package read

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read/internal/source"
	"github.com/plearn/plearn/pkg/dataset/read/internal/table"
)

const marketBanner = "%%matrixmarket"

var (
	marketName = regexp.MustCompile(`(?i)\.mtx(\.gz|\.zst)?$`)
	// The lists of a matrix have these words in their names, after a prefix that they share with it.
	featureList = regexp.MustCompile(`(?i)^(.*?)(features|genes|gene_?names|row_?names|rows)(\.(tsv|txt|csv))?(\.gz|\.zst)?$`)
	sampleList  = regexp.MustCompile(`(?i)^(.*?)(barcodes|cells|samples|cell_?names|col_?names|cols|columns)(\.(tsv|txt|csv))?(\.gz|\.zst)?$`)
	// marketTypes gives the kind of feature that a layer takes from Cell Ranger's list.
	marketTypes = map[string]string{layerExpression: "Gene Expression", layerProtein: "Antibody Capture"}
)

// readMarketFile reads a Matrix Market file, with the lists in its folder.
func (l *loader) readMarketFile(ctx context.Context, f *source.File, file, name string) error {
	b, err := source.OpenSiblings(filepath.Dir(file))
	if err != nil {
		return err
	}
	lists, err := l.readMarketLists(ctx, b, filepath.Base(file))
	if err != nil {
		return err
	}
	return l.readMarket(f, file, lists, name)
}

// readMarketMember is readMarketFile for a folder or an archive.
func (l *loader) readMarketMember(ctx context.Context, b *source.Bundle, matrices []string, name string) error {
	if len(matrices) > 1 {
		return &dataset.InputError{File: b.Path, Problem: "it holds several Matrix Market files: " + some(matrices, 3), Remedy: "name one of them"}
	}
	lists, err := l.readMarketLists(ctx, b, matrices[0])
	if err != nil {
		return err
	}
	return b.Each(ctx, matrices, "", func(_ string, f *source.File) error { return l.readMarket(f, f.Name, lists, name) })
}

// readMarketLists returns the lines that name a matrix's features, and those that name its samples.
func (l *loader) readMarketLists(ctx context.Context, b *source.Bundle, matrix string) (lists [2][]string, err error) {
	for side, pattern := range []*regexp.Regexp{featureList, sampleList} {
		var found []string
		for _, member := range b.Members {
			parts := pattern.FindStringSubmatch(path.Base(member))
			if parts != nil && path.Dir(member) == path.Dir(matrix) && strings.HasPrefix(path.Base(matrix), strings.TrimRight(parts[1], "._-")) {
				found = append(found, member)
			}
		}
		if len(found) == 0 {
			return lists, &dataset.InputError{
				File: b.Name(matrix), Problem: "this Matrix Market file has no list of its " + []string{"features", "samples"}[side] + " beside it",
				Remedy: "put features.tsv and barcodes.tsv in its folder, with one name a line",
			}
		}
		prefix := func(member string) int { return len(pattern.FindStringSubmatch(path.Base(member))[1]) }
		closest := slices.MaxFunc(found, func(a, b string) int { return cmp.Compare(prefix(a), prefix(b)) })
		err = b.Each(ctx, []string{closest}, "", func(_ string, f *source.File) (err error) {
			if lists[side], err = readLines(f); err != nil {
				return err
			}
			return l.record(f, f.Name, "", "Matrix Market list")
		})
		if err != nil {
			return lists, err
		}
	}
	return lists, nil
}

// readMarket adds the layer of a Matrix Market file, which on its own is one of expression.
func (l *loader) readMarket(f *source.File, file string, lists [2][]string, name string) error {
	if name = cmp.Or(name, layerExpression); !isAssay(name) {
		return &dataset.InputError{File: f.Name, Problem: "a Matrix Market file cannot be the " + name + " layer", Remedy: "give it as --expression"}
	}
	m := marketReader{name: f.Name, lines: bufio.NewScanner(f)}
	if err := m.readHeader(); err != nil {
		return err
	}
	fit := func(features, samples, headers int) bool {
		return uint(len(lists[0])-features) <= uint(headers) && uint(len(lists[1])-samples) <= uint(headers)
	}
	turned := !fit(m.rows, m.columns, 0) && (fit(m.columns, m.rows, 0) || !fit(m.rows, m.columns, 1)) || m.rows == m.columns && l.SamplesInRows
	features, samples := m.rows, m.columns
	if turned {
		features, samples = samples, features
	}
	if !fit(features, samples, 1) {
		return m.fault("use the lists that were saved with it", "the matrix is %d by %d, but its lists name %d features and %d samples", m.rows, m.columns, len(lists[0]), len(lists[1]))
	}
	entries := scattered{arena: l.newArena()}
	if err := m.readEntries(&entries, turned); err != nil {
		return err
	}
	y := &layer{name: name, file: f.Name, matrix: true, oriented: true, arena: l.newArena()}
	// Repeated entries add up.
	values := entries.matrix(y.arena, features, samples, 0, func(cell *float32, _, _, _ int, value float32) { *cell += value })
	for _, line := range lists[1][len(lists[1])-samples:] {
		y.samples = append(y.samples, append(listItems(line), "")[0])
	}
	names := lists[0][len(lists[0])-features:]
	isWanted := func(line string) bool {
		return slices.ContainsFunc(strings.Split(line, "\t")[1:], func(cell string) bool { return sameLevel(cell, marketTypes[name]) })
	}
	typed := marketTypes[name] != "" && slices.ContainsFunc(names, isWanted)
	for i, line := range names {
		if items := append(listItems(line), "", ""); !typed || isWanted(line) {
			y.features = append(y.features, feature{Variable: dataset.Variable{Name: items[0], Kind: dataset.Continuous, Values: values[i]}, symbols: items[1]})
		}
	}
	if len(y.features) < features {
		l.notef("Of the features of %s, only those of the type %s are read.", f.Name, marketTypes[name])
	}
	l.layers = append(l.layers, y)
	return l.record(f, file, name, "Matrix Market")
}

// A marketReader parses the Matrix Market exchange format (Boisvert, Pozo and Remington, 1996).
type marketReader struct {
	name  string
	lines *bufio.Scanner
	line  int
	// dense is whether the file lists every value, column by column, and no places.
	dense                  bool
	rows, columns, entries int
}

func (m *marketReader) fault(remedy, format string, args ...any) error {
	return cmp.Or[error](m.lines.Err(), &dataset.InputError{File: m.name, Line: m.line, Problem: fmt.Sprintf(format, args...), Remedy: remedy})
}

// next appends the numbers of the next line that has any. A word gives an infinite one.
func (m *marketReader) next(numbers []float64) []float64 {
	for len(numbers) == 0 && m.lines.Scan() {
		if m.line++; bytes.HasPrefix(m.lines.Bytes(), []byte("%")) {
			continue
		}
		for field := range bytes.FieldsSeq(m.lines.Bytes()) {
			number, err := strconv.ParseFloat(string(field), 64)
			if err != nil && string(field) != "NA" {
				number = math.Inf(1)
			} else if err != nil {
				number = math.NaN()
			}
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func (m *marketReader) readHeader() error {
	m.lines.Scan()
	m.line++
	banner := strings.Fields(strings.ToLower(m.lines.Text()))
	if len(banner) != 5 || banner[0] != marketBanner || banner[3] == "complex" || banner[4] != "general" {
		return m.fault("save it as a general matrix of real or whole numbers", "this is no Matrix Market file of features by samples")
	}
	m.dense = banner[2] == "array"
	sizes := m.next(nil)
	if len(sizes) != 3-boolToInt(m.dense) || !(slices.Min(sizes[:2]) >= 1 && slices.Max(sizes) <= table.MaxCells && slices.Max(sizes[:2]) <= table.MaxRows) {
		return m.fault("check that the export finished", "the line must give the numbers of rows, columns and entries, within the limits of a table")
	}
	m.rows, m.columns = int(sizes[0]), int(sizes[1])
	if m.entries = m.rows * m.columns; !m.dense {
		m.entries = int(sizes[2])
	}
	return table.CheckSparse(m.name, m.rows, m.columns, m.entries)
}

// readEntries takes the rows as features, or the columns if the matrix is turned.
func (m *marketReader) readEntries(entries *scattered, turned bool) error {
	read := 0
	for entry := m.next(nil); len(entry) > 0; entry = m.next(entry[:0]) {
		if m.dense {
			entry = slices.Insert(entry, 0, float64(read%m.rows+1), float64(read/m.rows+1))
		} else if len(entry) == 2 { // a pattern
			entry = append(entry, 1)
		}
		if len(entry) != 3 || !(entry[0] >= 1 && entry[0] <= float64(m.rows) && entry[1] >= 1 && entry[1] <= float64(m.columns)) || math.IsInf(float64(float32(entry[2])), 0) {
			return m.fault("save the file again", "this is no entry of a matrix of %d by %d", m.rows, m.columns)
		}
		feature, sample := int(entry[0])-1, int(entry[1])-1
		if turned {
			feature, sample = sample, feature
		}
		if read++; entry[2] != 0 && read <= m.entries {
			entries.add(feature, sample, m.line, float32(entry[2]))
		}
	}
	if read != m.entries || m.lines.Err() != nil {
		return m.fault("check that the file is whole", "the file promises %d entries and has %d", m.entries, read)
	}
	return nil
}
