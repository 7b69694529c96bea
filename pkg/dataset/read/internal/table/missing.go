package table

import "strings"

// missingWords are the spellings of a missing value, in lower case.
var missingWords = map[string]bool{
	"": true, "na": true, "n/a": true, "n.a.": true, "#n/a": true, "#na": true, "<na>": true,
	"nan": true, "-nan": true, "null": true, `\n`: true, ".": true, "?": true, "--": true, "'--": true,
	"---": true, "—": true, "missing": true, "unknown": true, "not reported": true, "not available": true,
	"[not available]": true, "[not applicable]": true, "[not evaluated]": true, "[not reported]": true,
	"[unknown]": true, "[discrepancy]": true, "[pending]": true, "[completed]": true,
}

// Missing reports whether a cell stands for no value, in any column.
func (r *Reader) Missing(cell string) bool {
	cell = strings.ToLower(cell)
	return missingWords[cell] || r.missingWords[cell]
}

// MissingNumber reports whether a word stands for no value among numbers,
// although among other words it could be a level.
func MissingNumber(word string) bool {
	switch strings.ToLower(word) {
	case "none", "-", "–", "nd", "n.d.", "nil":
		return true
	}
	return false
}
