package read

import (
	"fmt"
	"runtime/debug"
	"strings"
	"testing"
)

// bomb returns a gzip file of start and then count copies of piece.
func bomb(t *testing.T, start, piece string, count int) Inputs {
	return Inputs{Table: write(t, "t.gz", gzipped(t, start)+strings.Repeat(gzipped(t, piece), count))}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	const mebibyte = 1 << 20
	t.Run("line length", func(t *testing.T) {
		refused(t, bomb(t, "a,b\n", strings.Repeat("x", mebibyte), 4000), "line 2", "limit of 64 MiB")
	})
	t.Run("columns", func(t *testing.T) {
		refused(t, bomb(t, "", strings.Repeat("a,", mebibyte), 2), "line 1", "limit of 2000000 columns")
	})
	t.Run("decompressed size", func(t *testing.T) {
		refused(t, bomb(t, "a,b\n"+strings.Repeat("1,2\n", 300), strings.Repeat(" ", 4*mebibyte)+"\n", 4000), "500 times its compressed size")
	})
	t.Run("comments", func(t *testing.T) {
		refused(t, bomb(t, "", strings.Repeat("#\n", mebibyte), 100), "comments above the table")
	})
	t.Run("memory", func(t *testing.T) {
		header := "gene"
		for j := range 1000 {
			header += fmt.Sprint(",s", j)
		}
		in := bomb(t, header+"\n", strings.Repeat("A"+strings.Repeat(",0", 1000)+"\n", 1000), 100)
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(100 * mebibyte))
		refused(t, Inputs{Protein: in.Table}, "100 MiB of memory", "--max-memory")
	})
	t.Run("mutation matrix", func(t *testing.T) {
		rows := []string{mafHeader}
		for i := range 70_000 {
			rows = append(rows, fmt.Sprintf("G%d Missense_Mutation s%d", i, i))
		}
		refused(t, Inputs{Mutations: write(t, "m", tsv(rows...))}, "4294967296 values")
	})
}
