package table

import "bytes"

// A separator divides a line into cells. A space stands for any run of spaces.
type separator byte

// cut returns the first cell of text, trimmed and unquoted, and whether
// another follows. A quote that does not enclose a whole cell is plain text.
func (s separator) cut(text []byte) (cell, rest []byte, more bool) {
	for len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	if len(text) > 1 && text[0] == '=' && text[1] == '"' {
		text = text[1:] // ="01005" is how spreadsheets are made to keep zeros
	}
	if len(text) > 0 && text[0] == '"' {
		if end := closingQuote(text[1:], func(c byte) bool { return c == byte(s) }); end >= 0 {
			cell = text[1 : 1+end]
			if bytes.IndexByte(cell, '"') >= 0 {
				cell = bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
			}
			_, rest, more = s.cutPlain(text[end+2:])
			return bytes.TrimSpace(cell), rest, more
		}
	}
	cell, rest, more = s.cutPlain(text)
	return bytes.TrimSpace(cell), rest, more
}

func (s separator) cutPlain(text []byte) (cell, rest []byte, more bool) {
	if at := bytes.IndexByte(text, byte(s)); at >= 0 {
		return text[:at], text[at+1:], true
	}
	return text, nil, false
}

// split returns the cells of text, stopping one past the limit on columns.
func (s separator) split(text []byte) []string {
	cells := make([]string, 0, min(bytes.Count(text, []byte{byte(s)}), MaxColumns)+1)
	for more := true; more && len(cells) <= MaxColumns; {
		var cell []byte
		cell, text, more = s.cut(text)
		cells = append(cells, string(cell))
	}
	return cells
}

// count returns the number of cells in text.
func (s separator) count(text []byte) int {
	if s != ' ' && bytes.IndexByte(text, '"') < 0 {
		return bytes.Count(text, []byte{byte(s)}) + 1
	}
	n := 0
	for more := true; more; n++ {
		_, text, more = s.cut(text)
	}
	return n
}

// blank reports whether text holds empty cells only.
func (s separator) blank(text []byte) bool {
	for more := true; more; {
		var cell []byte
		if cell, text, more = s.cut(text); len(cell) > 0 {
			return false
		}
	}
	return true
}

// sniffSeparator picks the separator that gives most lines one width. Ties go
// to the one less likely to occur inside a cell.
func sniffSeparator(lines []line) separator {
	best, bestVotes := separator('\t'), (len(lines)-1)/2
	for _, s := range []separator{'\t', ';', ',', '|', ' '} {
		if bestVotes == len(lines) {
			break
		}
		widths := map[int]int{}
		for _, l := range lines {
			widths[s.count(l.text)]++
		}
		votes := 0
		for width, n := range widths {
			if width > 1 {
				votes = max(votes, n+min(widths[width-1], 1)) // R's header is one short
			}
		}
		// A tab is never part of a cell, so tabs throughout decide even a ragged file.
		if s == '\t' && widths[1]*2 < len(lines) {
			return s
		}
		if s != ' ' && widths[1] == 0 {
			votes = max(votes, len(lines)-1)
		}
		if votes > bestVotes {
			best, bestVotes = s, votes
		}
	}
	return best
}
