package read

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
)

// writeNumbers saves a table of random four-digit fractions, with a few
// missing, and returns its path and size.
func writeNumbers(b *testing.B, header []string, rows int, rowName func(int) string) (string, int64) {
	random, bodies := seeded(3), make([][]byte, min(rows, 997))
	for i := range bodies {
		for range header[1:] {
			if bodies[i] = append(bodies[i], '\t'); random.IntN(100) == 0 {
				bodies[i] = append(bodies[i], "NA"...)
			} else {
				bodies[i] = strconv.AppendFloat(bodies[i], random.Float64(), 'g', 4, 64)
			}
		}
	}
	file, err := os.Create(filepath.Join(b.TempDir(), "table.tsv"))
	must(b, err)
	w := bufio.NewWriterSize(file, 1<<20)
	for _, name := range header {
		fmt.Fprint(w, name, "\t")
	}
	for i := range rows {
		fmt.Fprintf(w, "\n%s%s", rowName(i), bodies[i%len(bodies)])
	}
	must(b, w.Flush())
	info, err := file.Stat()
	must(b, err)
	must(b, file.Close())
	return file.Name(), info.Size()
}

// BenchmarkMethylation reads a whole 450K cohort, from a file of 3 GB. Its
// memory is all that the process took from the system, so run it alone and once.
func BenchmarkMethylation(b *testing.B) {
	const probes, samples = 485_000, 900
	header := []string{"probe"}
	for _, j := range seeded(4).Perm(samples) {
		header = append(header, fmt.Sprintf("TCGA-AA-%04d-01A-11D-A001-05", j))
	}
	path, size := writeNumbers(b, header, probes, func(i int) string { return fmt.Sprintf("cg%08d", i) })
	b.SetBytes(size)
	for b.Loop() {
		load(b, Inputs{Methylation: path})
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/(4*probes*samples), "memory/float32")
}

// BenchmarkWideTable reads a genome-scale table with one row a sample.
func BenchmarkWideTable(b *testing.B) {
	header := []string{"sample"}
	for j := range 62_198 {
		header = append(header, fmt.Sprint("V", j))
	}
	path, size := writeNumbers(b, header, 287, func(i int) string { return fmt.Sprint("s", i) })
	b.SetBytes(size)
	for b.Loop() {
		load(b, Inputs{Table: path})
	}
}
