package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/plearn/plearn/pkg/dataset"
)

// maxQuotedBreak is how far past a line break a quoted cell may run on.
const maxQuotedBreak = 64 << 10

// A line is one record of the file, without its ending.
type line struct {
	number int
	text   []byte
}

// lineReader cuts a stream into records. A line break inside a quoted cell
// does not end one.
type lineReader struct {
	name    string
	input   *fullReader
	scanner *bufio.Scanner
	ending  byte // '\n', or '\r' in files from old Macs; 0 until the first is seen
	number  int  // of the next line
	breaks  int  // in the record last cut
}

func newLineReader(name string, r io.Reader) *lineReader {
	l := &lineReader{name: name, input: &fullReader{r: r}, number: 1}
	l.scanner = bufio.NewScanner(l.input)
	l.scanner.Buffer(make([]byte, 256<<10), MaxLineBytes)
	l.scanner.Split(l.split)
	return l
}

// next returns a record that is valid until the following call, or io.EOF.
func (l *lineReader) next() (line, error) {
	if l.scanner.Scan() {
		record := line{l.number, l.scanner.Bytes()}
		l.number += 1 + l.breaks
		return record, nil
	}
	switch err := l.scanner.Err(); {
	case err == nil:
		return line{}, io.EOF
	case errors.Is(err, bufio.ErrTooLong):
		return line{}, &dataset.InputError{
			File: l.name, Line: l.number,
			Problem: fmt.Sprintf("the line is longer than the limit of %d MiB", MaxLineBytes>>20),
			Remedy:  "check that this is a text table, and save a very wide one with variables in rows",
		}
	default:
		return line{}, err
	}
}

func (l *lineReader) split(data []byte, atEOF bool) (int, []byte, error) {
	if l.input.failure != nil {
		// The last line is cut short, and its faults would hide the cause.
		return 0, nil, l.input.failure
	}
	if l.ending == 0 {
		l.ending = firstEnding(data, atEOF)
	}
	if l.ending == 0 || len(data) == 0 {
		return 0, nil, nil
	}
	for end := 0; ; {
		start := end
		length := bytes.IndexByte(data[start:], l.ending)
		if length < 0 && !atEOF {
			return 0, nil, nil
		}
		if end += length; length < 0 {
			end = len(data)
		}
		if endsInsideQuotes(data[start:end]) {
			if len(data)-end < maxQuotedBreak && !atEOF {
				return 0, nil, nil
			}
			if closed := closingQuote(data[end:min(len(data), end+maxQuotedBreak)], anySeparator); closed >= 0 {
				end += closed + 1
				continue
			}
		}
		if l.breaks = 0; start > 0 {
			l.breaks = bytes.Count(data[:end], []byte{l.ending})
		}
		return min(end+1, len(data)), bytes.TrimRight(data[:end], "\r \x1a"), nil
	}
}

// firstEnding returns the byte that ends lines, or 0 if data does not tell yet.
func firstEnding(data []byte, atEOF bool) byte {
	if at := bytes.IndexAny(data, "\r\n"); at >= 0 {
		switch rest := bytes.TrimLeft(data[at:], "\r"); {
		case len(rest) > 0 && rest[0] == '\n':
			return '\n'
		case len(rest) > 0 || atEOF:
			return '\r'
		}
	}
	if atEOF {
		return '\n'
	}
	return 0
}

// endsInsideQuotes reports whether text opens a quoted cell and leaves it open.
func endsInsideQuotes(text []byte) bool {
	if bytes.Count(text, []byte{'"'})%2 == 0 {
		return false
	}
	for at := 0; ; {
		open := bytes.IndexByte(text[at:], '"')
		if open < 0 {
			return false
		}
		at += open + 1
		if at > 1 && !anySeparator(text[at-2]) {
			continue
		}
		closed := loneQuote(text[at:])
		if closed < 0 {
			return true
		}
		at += closed + 1
	}
}

func anySeparator(c byte) bool { return c == '\t' || c == ',' || c == ';' || c == '|' }

// loneQuote returns the index of the first quote that is not doubled, or -1.
func loneQuote(text []byte) int {
	for at := 0; ; at += 2 {
		next := bytes.IndexByte(text[at:], '"')
		if next < 0 {
			return -1
		}
		if at += next; at+1 == len(text) || text[at+1] != '"' {
			return at
		}
	}
}

// closingQuote is loneQuote for a quote that also ends its cell.
func closingQuote(text []byte, isSeparator func(byte) bool) int {
	at := loneQuote(text)
	if at < 0 {
		return -1
	}
	for _, c := range text[at+1:] {
		if isSeparator(c) || c == '\n' || c == '\r' {
			break
		}
		if c != ' ' {
			return -1
		}
	}
	return at
}

// fullReader fills each buffer, because a Scanner searches a long line again
// from its start after every short read.
type fullReader struct {
	r       io.Reader
	failure error
}

func (f *fullReader) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var got int
		got, err = f.r.Read(p[n:])
		n += got
	}
	if !errors.Is(err, io.EOF) {
		f.failure = err
	}
	return n, err
}
