package source

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
)

// A parquetColumn is one column of the rendered table.
type parquetColumn struct {
	name   string
	index  int
	format func([]byte, parquet.Value) []byte
}

// openParquet copies the content to stored, since the format is read from its end.
func openParquet(name string, content io.Reader, stored *pages.Spool) (write renderer, err error) {
	if _, err := io.Copy(stored, content); err != nil {
		return nil, err
	}
	defer recoverParquet(name, &err)
	file, err := parquet.OpenFile(stored, stored.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(512))
	if err != nil {
		return nil, damaged(name, "Parquet", err)
	}
	var unpacked int64
	for _, group := range file.Metadata().RowGroups {
		unpacked += min(max(group.TotalByteSize, 0), maxBytes+1)
	}
	if err := checkGrowth(name, stored.Size(), unpacked); err != nil {
		return nil, err
	}
	columns, err := parquetColumns(name, file)
	if err != nil {
		return nil, err
	}
	return func(w io.Writer) (err error) {
		defer recoverParquet(name, &err)
		if err := writeParquet(w, file, columns); err != nil {
			return damaged(name, "Parquet", err)
		}
		return nil
	}, nil
}

// recoverParquet reports as damage the panics that the decoders raise on it.
func recoverParquet(name string, err *error) {
	if cause := recover(); parallel.IsFailure(cause) {
		panic(cause)
	} else if cause != nil {
		*err = damaged(name, "Parquet", fmt.Errorf("%v", cause))
	}
}

// parquetColumns lists the columns, with pandas' index, which is stored last, put first.
func parquetColumns(name string, file *parquet.File) ([]parquetColumn, error) {
	var pandas struct {
		Index []any `json:"index_columns"`
	}
	if text, ok := file.Lookup("pandas"); ok {
		_ = json.Unmarshal([]byte(text), &pandas) // without it, columns keep their stored order
	}
	var index, others []parquetColumn
	for _, c := range file.Root().Columns() {
		if !c.Leaf() || c.Repeated() {
			return nil, &dataset.InputError{File: name, Column: c.Name(), Problem: "the column holds lists or records", Remedy: "save a flat table"}
		}
		column := parquetColumn{c.Name(), c.Index(), parquetFormat(c.Type())}
		if strings.HasPrefix(column.name, "__index_level_") {
			column.name = ""
		}
		if slices.Contains(pandas.Index, any(c.Name())) {
			index = append(index, column)
		} else {
			others = append(others, column)
		}
	}
	return append(index, others...), nil
}

func writeParquet(w io.Writer, file *parquet.File, columns []parquetColumn) error {
	out := bufio.NewWriterSize(w, bufferBytes)
	var header []byte
	for _, c := range columns {
		header = append(appendQuoted(header, []byte(c.name)), '\t')
	}
	if _, err := out.Write(append(header, '\n')); err != nil {
		return err
	}
	for i, group := range file.RowGroups() {
		if err := writeSlabs(out, group, slabsOf(columns, &file.Metadata().RowGroups[i])); err != nil {
			return err
		}
	}
	return out.Flush()
}

// slabsOf divides the columns into as few parts as can each be decoded in memory.
func slabsOf(columns []parquetColumn, group *format.RowGroup) (slabs [][]parquetColumn) {
	const readerBytes, leastSlabBytes = 16 << 10, 8 << 20
	sizes, total := make([]int64, len(columns)), int64(0)
	for j, c := range columns {
		chunk := &group.Columns[c.index].MetaData
		sizes[j] = readerBytes + 2*min(max(chunk.TotalUncompressedSize, 0), maxBytes) + 8*min(max(chunk.NumValues, 0), maxBytes)
		total += sizes[j]
	}
	if pages.Fits(int(total)) {
		return [][]parquetColumn{columns}
	}
	first, size := 0, int64(0)
	for j := range columns {
		if size += sizes[j]; size >= max(pages.Working(), leastSlabBytes) || j == len(columns)-1 {
			slabs, first, size = append(slabs, columns[first:j+1]), j+1, 0
		}
	}
	return slabs
}

// writeSlabs writes a group's rows. If there are several slabs, it renders one after
// another, and then joins their lines.
func writeSlabs(out *bufio.Writer, group parquet.RowGroup, slabs [][]parquetColumn) error {
	if len(slabs) == 1 {
		return writeRows(out, group, slabs[0])
	}
	var text pages.Spool
	defer text.Free()
	parts := make([]*bufio.Reader, len(slabs))
	for i, columns := range slabs {
		start := text.Size()
		if err := writeRows(&text, group, columns); err != nil {
			return err
		}
		parts[i] = bufio.NewReaderSize(io.NewSectionReader(&text, start, text.Size()-start), bufferBytes/8)
	}
	for {
		if _, err := parts[0].Peek(1); err != nil {
			return nil
		}
		for _, part := range parts {
			if err := copyLine(out, part); err != nil {
				return err
			}
		}
		if err := out.WriteByte('\n'); err != nil {
			return err
		}
	}
}

// copyLine leaves out the line's ending.
func copyLine(out io.Writer, lines *bufio.Reader) error {
	for {
		some, err := lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return errors.New("its columns differ in length")
		}
		if _, failed := out.Write(bytes.TrimSuffix(some, []byte{'\n'})); failed != nil || err == nil {
			return failed
		}
	}
}

// writeRows writes a line for each row, with a tab after each cell.
func writeRows(out io.Writer, group parquet.RowGroup, columns []parquetColumn) (err error) {
	chunks := make([]parquet.ColumnChunk, len(columns))
	for j, c := range columns {
		chunks[j] = group.ColumnChunks()[c.index]
	}
	rows := parquet.NewColumnChunkRowReader(chunks)
	defer func() { err = cmp.Or(err, rows.Close()) }()
	buffer := make([]parquet.Row, 1+(256<<10)/(1+len(columns)))
	var line []byte
	for done := false; !done; {
		n, err := rows.ReadRows(buffer)
		if done = errors.Is(err, io.EOF); err != nil && !done {
			return err
		}
		for _, row := range buffer[:n] {
			line = line[:0]
			for j, c := range columns {
				if !row[j].IsNull() {
					line = c.format(line, row[j])
				}
				line = append(line, '\t')
			}
			if _, err := out.Write(append(line, '\n')); err != nil {
				return err
			}
		}
	}
	return nil
}

func parquetFormat(t parquet.Type) func([]byte, parquet.Value) []byte {
	isTime := t.Kind() == parquet.Int96
	if logical := t.LogicalType(); logical != nil {
		switch l := logical.Value.(type) {
		case *format.DateType, *format.TimestampType, *format.TimeType:
			isTime = true
		case *format.DecimalType:
			return func(text []byte, v parquet.Value) []byte {
				return fmt.Appendf(text, "%ve%d", unscaled(v), -l.Scale)
			}
		}
	}
	if isTime {
		// Dates are never analysed, so any date will do to mark the column.
		return func(text []byte, _ parquet.Value) []byte { return append(text, "1970-01-01"...) }
	}
	return appendValue
}

func appendValue(text []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(text, v.Boolean())
	case parquet.Int32:
		return strconv.AppendInt(text, int64(v.Int32()), 10)
	case parquet.Int64:
		return strconv.AppendInt(text, v.Int64(), 10)
	case parquet.Float:
		return appendFloat(text, float64(v.Float()))
	case parquet.Double:
		return appendFloat(text, v.Double())
	default:
		return appendQuoted(text, v.ByteArray())
	}
}

// appendFloat writes whole numbers in full, since they may be ids, and others
// with the nine or ten digits that fix a float32, which is faster than finding the fewest.
func appendFloat(text []byte, value float64) []byte {
	if size := math.Abs(value); value == math.Trunc(value) || !(size > 1e-25 && size < 1e8) {
		return strconv.AppendFloat(text, value, 'f', -1, 64)
	}
	rounded := float64(float32(value))
	_, exponent := math.Frexp(rounded)
	shift := 9 - int(math.Floor(float64(exponent)*(math.Ln2/math.Ln10)))
	text = strconv.AppendInt(text, int64(rounded*math.Pow10(shift)), 10)
	return strconv.AppendInt(append(text, 'e', '-'), int64(shift), 10)
}

// unscaled returns the digits of a decimal, stored as an integer or in two's complement.
func unscaled(v parquet.Value) any {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return string(appendValue(nil, v))
	}
	stored := v.ByteArray()
	digits := new(big.Int).SetBytes(stored)
	if len(stored) > 0 && stored[0] >= 0x80 {
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(stored))))
	}
	return digits
}

func appendQuoted(text, cell []byte) []byte {
	if !bytes.ContainsAny(cell, "\"\t\r\n") {
		return append(text, cell...)
	}
	cell = bytes.ReplaceAll(bytes.Join(bytes.Fields(cell), []byte(" ")), []byte(`"`), []byte(`""`))
	return append(append(append(text, '"'), cell...), '"')
}
