package read

import (
	"path"
	"slices"
	"strings"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read/internal/table"
)

// sampleFiles gathers a matrix from one file a sample.
type sampleFiles struct {
	layer
	column string
	rows   map[string]int
	// columns holds each sample's values of the features that were known by then.
	columns [][]float32
	listed  int // values in all the files
}

// read adds one sample. Features are matched by id, since platforms differ.
func (m *sampleFiles) read(r *table.Reader, sample, starColumn string) (layout string, err error) {
	if len(r.Header) == 2 && !isWord(r)(r.Header[1]) { // SeSAMe and HTSeq write no header
		value := "beta_value"
		if m.name == layerExpression {
			if value = "read_count"; strings.Contains(strings.ToUpper(path.Base(r.Name)), "FPKM") {
				value = "fpkm"
			}
		}
		r.UseHeader("id", value)
	}
	id, symbol := max(0, r.Column("peptide_target")), r.Column("gene_name", "gene_symbol")
	value := r.Column(starColumn, "beta_value", "read_count", "fpkm", "copy_number", "protein_expression")
	if value <= id {
		return "", r.Errorf(r.HeaderLine, -1, "check that the download finished, or leave the layer out with --layers", "this is not one of GDC's %s files", m.name)
	}
	column := table.Fold(r.Header[value])
	if m.column != "" && column != m.column {
		return "", r.Errorf(0, -1, "download the files of one workflow", "it holds %s where other files hold %s", column, m.column)
	}
	values := slices.Repeat([]float32{nan}, len(m.features))
	place := locusColumns(r)
	next := 0 // files of one platform list their features in one order
	err = r.RawRecords(func(line int, cells [][]byte) error {
		if next >= len(m.features) || m.features[next].Name != string(cells[id]) {
			name := string(cells[id])
			if isSummaryRow(name) {
				return nil
			}
			var seen bool
			if next, seen = m.rows[name]; !seen {
				next, values = len(m.features), append(values, nan)
				m.rows[name] = next
				m.features = append(m.features, feature{Variable: dataset.Variable{Name: name, Kind: dataset.Continuous}})
				if symbol >= 0 {
					m.features[next].symbols = string(cells[symbol])
				}
				m.features[next].Locus = locusIn(place, func(j int) string { return string(cells[j]) })
			}
		}
		if values[next] = r.Cell(cells[value]); table.IsWord(values[next]) {
			return r.Errorf(line, value, "download the file again", "%q is not a number", table.Clip(string(cells[value])))
		}
		next, m.listed = next+1, m.listed+1
		return table.CheckSize(r.Name, len(m.features), 1)
	})
	if err != nil {
		return "", err
	}
	m.column, m.samples, m.columns = column, append(m.samples, sample), append(m.columns, m.arena.Copy(values))
	return "GDC " + column, table.CheckSparse(m.file, len(m.features), len(m.samples), m.listed)
}

func (m *sampleFiles) finish() *layer {
	samples := rowSet{m.columns, len(m.features), m.arena.Detach()}
	defer samples.arena.Free()
	m.columns = nil
	for i, values := range samples.columns(m.arena) {
		m.features[i].Values = values
	}
	if m.scale = scaleCounts; strings.Contains(m.column, "pkm") || strings.HasPrefix(m.column, "tpm") {
		m.scale = scaleLinear
	}
	y := m.layer
	return &y
}
