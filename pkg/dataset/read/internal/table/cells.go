package table

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
)

// Use says how Rows treats a column.
type Use byte

// The uses of a column.
const (
	Value  Use = iota // a number, a missing value or a word, in Row.Cells
	Label             // text as it stands, in Row.Labels
	Ignore            // passed over
)

const (
	batchBytes = 512 << 10
	missingNaN = 0x7fc00000
	wordMask   = 1<<22 - 1 // a batch has fewer cells than this
)

// Row is one parsed row.
type Row struct {
	Line   int
	Labels []string
	// Cells holds numbers, and NaN for the rest. A word's NaN carries its index
	// in the row's words, so a table of any content takes four bytes a cell.
	Cells []float32
	// HasWords is whether any cell is a word.
	HasWords bool
	words    *[]string
}

// IsWord reports whether a cell is neither a number nor missing.
func IsWord(cell float32) bool { return cell != cell && math.Float32bits(cell)&wordMask != 0 }

// Word returns the text of one of the row's cells for which IsWord holds.
func (r *Row) Word(cell float32) string { return (*r.words)[math.Float32bits(cell)&wordMask-1] }

// Take copies a cell from another row.
func (r *Row) Take(from *Row, at int) {
	cell := from.Cells[at]
	if IsWord(cell) && r.words != from.words {
		*r.words = append(*r.words, from.Word(cell))
		cell = math.Float32frombits(missingNaN | uint32(len(*r.words)))
	}
	r.Cells[at], r.HasWords = cell, r.HasWords || IsWord(cell)
}

// A batch is some consecutive lines, parsed by one goroutine.
type batch struct {
	text  []byte
	lines []line
	rows  []Row
	err   error
}

// Rows parses the rest of the table, given one Use for each column, and keeps the cells
// in an arena. Of several faults it reports the first in the file.
func (r *Reader) Rows(ctx context.Context, uses []Use, arena *pages.Arena) ([]Row, error) {
	workers := runtime.GOMAXPROCS(0)
	todo, spare := make(chan *batch, workers), make(chan []byte, 2*workers+1)
	for range cap(spare) {
		spare <- nil
	}
	var failed atomic.Bool
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			parser := newParser(r, uses, arena)
			for b := range todo {
				if b.rows, b.err = parser.parse(b.lines); b.err != nil {
					failed.Store(true)
				}
				spare <- b.text
				b.text, b.lines = nil, nil
			}
		})
	}
	var batches []*batch
	var err error
	count, values, labels := 0, countUse(uses, Value), max(0, countUse(uses, Label)-2)
	for err == nil && !failed.Load() {
		b := &batch{text: (<-spare)[:0]}
		err = r.fill(b)
		count += len(b.lines)
		batches = append(batches, b)
		todo <- b
		// A label stays in memory, and takes the room of four values.
		if tooLarge := cmp.Or(CheckShape(r.Name, count, values), CheckSize(r.Name, count, 4*labels)); tooLarge != nil {
			err = tooLarge
		} else if ctx.Err() != nil {
			err = ctx.Err()
		}
	}
	close(todo)
	group.Wait()

	if at := slices.IndexFunc(batches, func(b *batch) bool { return b.err != nil }); at >= 0 {
		return nil, batches[at].err
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	rows := make([]Row, 0, count)
	for _, b := range batches {
		rows = append(rows, b.rows...)
	}
	return rows, nil
}

// fill copies the next lines into b.
func (r *Reader) fill(b *batch) error {
	for len(b.text) < batchBytes {
		row, err := r.nextRow()
		if err != nil {
			return err
		}
		// A row too short for the header is refused before room is made for its cells.
		if len(row.text) < len(r.Header)-1 {
			return r.ragged(row)
		}
		start := len(b.text)
		b.text = append(b.text, row.text...)
		b.lines = append(b.lines, line{row.number, b.text[start:]})
	}
	return nil
}

func countUse(uses []Use, use Use) (n int) {
	for _, u := range uses {
		if u == use {
			n++
		}
	}
	return n
}

// A parser turns lines into rows, on one goroutine.
type parser struct {
	*Reader
	uses           []Use
	arena          *pages.Arena
	values, labels int
	known          map[string]float32 // the cell for each text met in this batch
	words          *[]string
}

func newParser(r *Reader, uses []Use, arena *pages.Arena) *parser {
	return &parser{Reader: r, uses: uses, arena: arena, values: countUse(uses, Value), labels: countUse(uses, Label), known: map[string]float32{}}
}

func (p *parser) parse(lines []line) (rows []Row, err error) {
	defer parallel.Recover(&err)
	rows = make([]Row, len(lines))
	cells := p.arena.Filled(len(lines)*p.values, func(cells []float32) { err = p.parseInto(rows, cells, lines) })
	for i := range rows {
		rows[i].Cells = cells[i*p.values:][:p.values:p.values]
	}
	return rows, err
}

func (p *parser) parseInto(rows []Row, cells []float32, lines []line) error {
	clear(p.known)
	p.words = new([]string)
	labels := make([]string, len(lines)*p.labels)
	for i, l := range lines {
		rows[i] = Row{Line: l.number, Cells: cells[:p.values], Labels: labels[:0:p.labels], words: p.words}
		cells, labels = cells[p.values:], labels[p.labels:]
		if !p.parseRow(l.text, &rows[i]) {
			return p.ragged(l)
		}
		for _, code := range p.missingNumbers {
			for j, cell := range rows[i].Cells {
				if cell == code {
					rows[i].Cells[j] = math.Float32frombits(missingNaN)
				}
			}
		}
	}
	return nil
}

// parseRow returns false if text has too few or too many cells.
func (p *parser) parseRow(text []byte, row *Row) bool {
	text, more := p.skipMargin(text)
	if !more {
		return false
	}
	cells, mark, separator := row.Cells, p.numbers.mark, byte(p.separator)
	if mark == separator {
		mark = '\n' // such numbers are in quotes, and take the slow way
	}
	at, filled := 0, 0
	for _, use := range p.uses {
		if at > len(text) {
			return false
		}
		if use == Value {
			if value, end := scanNumber(text, at, mark); end == len(text) || end >= 0 && text[end] == separator {
				cells[filled] = value
				at, filled = end+1, filled+1
				continue
			}
		}
		cell, rest, more := p.separator.cut(text[at:])
		if at = len(text) - len(rest); !more {
			at++
		}
		switch use {
		case Value:
			cells[filled] = p.value(cell)
			row.HasWords = row.HasWords || IsWord(cells[filled])
			filled++
		case Label:
			row.Labels = append(row.Labels, string(cell))
		case Ignore:
		}
	}
	return at > len(text) || p.separator.blank(text[at:])
}

// value interprets a cell that is not a bare number.
func (p *parser) value(cell []byte) float32 {
	if value, ok := p.known[string(cell)]; ok {
		return value
	}
	if value, ok := p.numbers.parse(cell); ok {
		return value
	}
	word, bits := string(cell), uint32(missingNaN)
	if !p.Missing(word) {
		*p.words = append(*p.words, word)
		bits |= uint32(len(*p.words))
	}
	p.known[word] = math.Float32frombits(bits)
	return math.Float32frombits(bits)
}

// Cell parses text as Rows would a Value. For a word it returns a NaN that
// passes IsWord, but belongs to no row.
func (r *Reader) Cell(text []byte) float32 {
	value, ok := r.numbers.parse(text)
	switch {
	case ok && !slices.Contains(r.missingNumbers, value):
		return value
	case ok || string(text) == "NA" || r.Missing(string(text)):
		return math.Float32frombits(missingNaN)
	}
	return math.Float32frombits(missingNaN | 1)
}
