package simulate

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
)

// WriteTable writes the data as CSV, with samples in rows and covariates last.
// Every value reads back to the same float32.
func (s *Study) WriteTable(w io.Writer) error {
	out := bufio.NewWriter(w)
	columns := slices.Concat(s.Data.Variables, s.Data.Covariates)
	names := make([]string, len(columns))
	for j, v := range columns {
		names[j] = v.Name
	}
	if err := csv.NewWriter(out).WriteAll([][]string{names}); err != nil {
		return err
	}
	// A column's values lie together, so several lines are made in one pass.
	const linesAtOnce, mostThreads = 16, 8
	room := make([][]byte, linesAtOnce*min(runtime.GOMAXPROCS(0), mostThreads))
	for first := 0; first < len(s.Data.Samples); first += len(room) {
		lines := room[:min(len(room), len(s.Data.Samples)-first)]
		parallel.Chunks(len(lines), linesAtOnce, func(from, to int) {
			own := slices.Clone(lines[from:to]) // which shares no cache line with another thread's
			for j := range columns {
				for i := range own {
					own[i] = append(appendCell(own[i], &columns[j], first+from+i), ',')
				}
			}
			copy(lines[from:], own)
		})
		for i, line := range lines {
			line[len(line)-1], lines[i] = '\n', line[:0]
			if _, err := out.Write(line); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// WriteMatrix writes one layer of the TCGA design, with genes in rows.
func (s *Study) WriteMatrix(w io.Writer, layer string) error {
	out := bufio.NewWriter(w)
	fmt.Fprint(out, "gene")
	for _, patient := range s.Data.Samples {
		fmt.Fprintf(out, "\t%s-01A", patient)
	}
	fmt.Fprintln(out)
	for _, v := range s.genes(layer) {
		line := []byte(v.Name)
		for _, value := range v.Values {
			line = appendValue(append(line, '\t'), value)
		}
		if _, err := out.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return out.Flush()
}

// WriteMAF writes the TCGA design's mutations, one row a variant. Every
// patient has a silent one too, so that all count as sequenced.
func (s *Study) WriteMAF(w io.Writer) error {
	classes := []string{"Missense_Mutation", "Nonsense_Mutation", "Missense_Mutation", "Frame_Shift_Del", "Splice_Site"}
	genes := s.genes(dataset.LayerMutations)
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "Hugo_Symbol\tVariant_Classification\tTumor_Sample_Barcode")
	for i, patient := range s.Data.Samples {
		const row = "%s\t%s\t%s-01A-11D-0000-09\n"
		fmt.Fprintf(out, row, passengers[i%len(passengers)], "Silent", patient)
		for j, gene := range genes {
			if gene.Values[i] == 1 {
				fmt.Fprintf(out, row, gene.Name, classes[(i+j)%len(classes)], patient)
			}
		}
	}
	return out.Flush()
}

// genes returns a layer's variables under their bare symbols, in order.
func (s *Study) genes(layer string) []dataset.Variable {
	var genes []dataset.Variable
	for _, v := range s.Data.Variables {
		if v.Layer == layer {
			v.Name = strings.TrimPrefix(v.Name, layer+":")
			genes = append(genes, v)
		}
	}
	slices.SortFunc(genes, func(a, b dataset.Variable) int { return cmp.Compare(a.Name, b.Name) })
	return genes
}

func appendCell(line []byte, v *dataset.Variable, sample int) []byte {
	switch value := v.Values[sample]; {
	case math.IsNaN(float64(value)):
		return append(line, "NA"...)
	case v.Kind == dataset.Categorical:
		return append(line, v.Levels[int(value)]...)
	default:
		return appendValue(line, value)
	}
}

func appendValue(line []byte, value float32) []byte {
	if value == 0 || value == 1 {
		return append(line, '0'+byte(value))
	}
	return strconv.AppendFloat(line, float64(value), 'g', -1, 32)
}
