package read

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/dataset/read/internal/table"
)

// pageAll sets a limit that leaves the heap no share of the data.
func pageAll(folder string) (lift func()) { return pages.Limit(512<<20, folder) }

// A grid is a known matrix of features by samples, larger than a band, a strip or a slab.
type grid [][]float32

func newGrid(features, samples int) grid {
	g, random := make(grid, features), seeded(8)
	for i := range g {
		for range samples {
			g[i] = append(g[i], float32(1+random.IntN(4000))/4096)
		}
	}
	return g
}

func probeName(i int) string  { return fmt.Sprintf("cg%08d", i) }
func sampleName(j int) string { return fmt.Sprintf("GSM%05d", j) }

// gridText writes a table whose lines come in a random order.
func gridText(corner string, rows, columns int, rowName, columnName func(int) string, value func(row, column int) float32) string {
	text := []byte(corner)
	for j := range columns {
		text = append(text, "\t"+columnName(j)...)
	}
	for _, i := range seeded(9).Perm(rows) {
		text = append(text, "\n"+rowName(i)...)
		for j := range columns {
			text = append(text, "\t"+formatNumber(value(i, j))...)
		}
	}
	return string(text)
}

// list writes a line for each cell, in a random order.
func (g grid) list(header string, name func(i, j int) string) string {
	lines := []string{header}
	for _, at := range seeded(10).Perm(len(g) * len(g[0])) {
		i, j := at%len(g), at/len(g)
		lines = append(lines, name(i, j)+"\t"+formatNumber(g[i][j]))
	}
	return strings.Join(lines, "\n")
}

func (g grid) parquet(t *testing.T) string {
	fields := parquet.Group{"barcode": parquet.String()}
	for i := range g {
		fields[probeName(i)] = parquet.Leaf(parquet.FloatType)
	}
	var out bytes.Buffer
	w := parquet.NewWriter(&out, parquet.NewSchema("", fields), parquet.MaxRowsPerRowGroup(20))
	for j := range g[0] {
		row := parquet.Row{parquet.ValueOf(sampleName(j)).Level(0, 0, 0)}
		for i := range g {
			row = append(row, parquet.ValueOf(g[i][j]).Level(0, 0, i+1))
		}
		_, err := w.WriteRows([]parquet.Row{row})
		must(t, err)
	}
	must(t, w.Close())
	return out.String()
}

func names(count int, name func(int) string) string {
	var lines strings.Builder
	for i := range count {
		lines.WriteString(name(i) + "\n")
	}
	return lines.String()
}

func TestEveryLayoutIsReadIntoFiles(t *testing.T) {
	const features, samples = 4300, 37
	g := newGrid(features, samples)
	byRow := gridText("sample", samples, features, sampleName, probeName, func(j, i int) float32 { return g[i][j] })
	market := folder(t, map[string]string{
		"features.tsv": names(features, probeName), "barcodes.tsv": names(samples, sampleName),
		"matrix.mtx": g.list(fmt.Sprintf("%%%%MatrixMarket matrix coordinate real general\n%d %d %d", features, samples, features*samples),
			func(i, j int) string { return fmt.Sprint(i+1, j+1) }),
	})
	for layout, in := range map[string]Inputs{
		"matrix":        {Methylation: write(t, "m.gz", gzipped(t, gridText("probe", features, samples, probeName, sampleName, func(i, j int) float32 { return g[i][j] })))},
		"turned":        {Methylation: write(t, "m", byRow)},
		"table":         {Table: write(t, "t", byRow)},
		"long":          {Methylation: write(t, "l", g.list("sample\tprobe\tvalue", func(i, j int) string { return sampleName(j) + "\t" + probeName(i) }))},
		"Matrix Market": {Methylation: market},
		"Parquet":       {Table: write(t, "t.parquet", g.parquet(t))},
	} {
		t.Run(layout, func(t *testing.T) {
			defer pages.Limit(80<<20, t.TempDir())()
			study, err := Load(t.Context(), in)
			must(t, err)
			equal(t, strings.Join(study.Data.Samples, "\n")+"\n", names(samples, sampleName))
			equal(t, len(study.Data.Variables), features)
			for _, v := range study.Data.Variables {
				var i int
				_, err := fmt.Sscanf(strings.TrimPrefix(v.Name, "methylation:"), "cg%d", &i)
				if must(t, err); !slices.Equal(v.Values, g[i]) {
					t.Fatalf("%s is %v, want %v", v.Name, v.Values, g[i])
				}
			}
			if held := pages.Mapped(); held < 4*features*samples || held > 5*features*samples {
				t.Errorf("the files hold %d bytes, want one copy of %d values", held, features*samples)
			}
			study.Free()
			equal(t, pages.Mapped(), 0)

			defer pageAll(filepath.Join(write(t, "file", ""), "folder"))()
			if _, err := Load(t.Context(), in); !errors.Is(err, pages.ErrNoRoom) {
				t.Errorf("with no folder for its files: got %v", err)
			}
		})
	}
}

func TestASmallFileCannotFillTheDisk(t *testing.T) {
	const side = 20_000
	defer pageAll(t.TempDir())()
	market := func(entries int) Inputs {
		return Inputs{Expression: folder(t, map[string]string{
			"features.tsv": names(side, probeName), "barcodes.tsv": names(side, sampleName),
			"matrix.mtx": fmt.Sprintf("%%%%MatrixMarket matrix coordinate real general\n%d %d %d\n1 1 1\n", side, side, entries),
		})}
	}
	refused(t, market(1), "MiB of memory")
	refused(t, market(side*side), "has 1")
	refused(t, Inputs{Mutations: write(t, "m", tsv(mafHeader, names(side, func(i int) string { return fmt.Sprintf("G%d Missense_Mutation s%d", i, i) })))}, "MiB of memory")
	dense := newGrid(230, 230).list("sample\tprobe\tvalue", func(i, j int) string { return sampleName(j) + "\t" + probeName(i) })
	refused(t, Inputs{Methylation: write(t, "l", dense+"\n"+names(side, func(i int) string { return sampleName(230+i) + "\t" + probeName(230+i) + "\t0.5" }))}, "MiB of memory")
	equal(t, pages.Mapped(), 0)
}

func TestAPanCancerStudyIsWithinTheLimits(t *testing.T) {
	defer pageAll(t.TempDir())()
	must(t, table.CheckShape("methylation", 500_000, 9000))
	must(t, table.CheckSparse("mutations", 20_000, 10_000, 1_500_000))
}
