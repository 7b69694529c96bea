package table

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/plearn/plearn/internal/base/pages"
)

// The standard library writes the file, which spans many buffers and batches.
func TestRowsReadWhatEncodingCSVWrites(t *testing.T) {
	words := []string{"plain", `say "hi"`, "a,b", "a;b", "two\nlines", "tab\there", "5' end", `"`, "#x"}
	for _, separator := range ",;\t" {
		random := rand.New(rand.NewPCG(2, uint64(separator)))
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma = separator
		records, lines := [][]string{{"id", "x", "word"}}, []int{1}
		for i := range 60_000 {
			lines = append(lines, lines[i]+1+strings.Count(records[i][2], "\n"))
			records = append(records, []string{fmt.Sprint("0", i), fmt.Sprint(float32(random.NormFloat64())), words[random.IntN(len(words))]})
		}
		if err := w.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		r, err := Open("t", iotest.HalfReader(strings.NewReader(text.String())), Options{})
		if err != nil {
			t.Fatal(err)
		}
		rows, err := r.Rows(t.Context(), []Use{Label, Value, Value}, new(pages.Arena))
		if err != nil || len(rows) != len(records)-1 {
			t.Fatalf("%d rows, %v", len(rows), err)
		}
		for i, row := range rows {
			want := records[i+1]
			x, _ := strconv.ParseFloat(want[1], 64)
			if row.Line != lines[i+1] || row.Labels[0] != want[0] || row.Cells[0] != float32(x) || row.Word(row.Cells[1]) != want[2] {
				t.Fatalf("line %d: got %+v, want %q", lines[i+1], row, want)
			}
		}
	}
}
