package read

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read/internal/source"
	"github.com/plearn/plearn/pkg/dataset/read/internal/table"
)

var starColumns = []string{"tpm_unstranded", "unstranded", "stranded_first", "stranded_second", "fpkm_unstranded", "fpkm_uq_unstranded"}

// gdcLayers gives the layer of each Data Type in a sample sheet.
var gdcLayers = map[string]string{
	"gene expression quantification": layerExpression, "methylation beta value": layerMethylation,
	"masked somatic mutation": layerMutations, "mirna expression quantification": layerMiRNA,
	"gene level copy number": layerCopyNumber, "protein expression quantification": layerProtein,
}

func isSampleSheet(member string) bool {
	name := strings.ToLower(path.Base(member))
	return strings.Contains(name, "sample_sheet") || strings.Contains(name, "samplesheet") || strings.Contains(name, "sample-sheet")
}

func isGDCName(member string) bool {
	return strings.Contains(member, "star_gene_counts") || strings.Contains(member, "level3betas") || strings.Contains(member, ".htseq.")
}

// isPackingNote is true for the files that come along with data in an archive.
func isPackingNote(member string) bool {
	name := strings.ToLower(path.Base(member))
	return name == "manifest.txt" || name == "annotations.txt" || strings.HasPrefix(name, "readme") || strings.HasPrefix(name, "license") || path.Base(path.Dir(member)) == "logs"
}

// A sheetSource is a sample sheet: a member of the download, or a file elsewhere.
type sheetSource struct{ member, path string }

// sampleSheets finds the sheets of a download. The portal saves the sheet beside the archive, not in it.
func (l *loader) sampleSheets(b *source.Bundle) (sheets []sheetSource) {
	if l.SampleSheet != "" {
		return []sheetSource{{path: l.SampleSheet}}
	}
	for _, member := range b.Members {
		if isSampleSheet(member) {
			sheets = append(sheets, sheetSource{member: member})
		}
	}
	if len(sheets) > 0 || !slices.ContainsFunc(b.Members, isGDCName) {
		return sheets
	}
	parent := filepath.Join(b.Path, "..")
	siblings, _ := os.ReadDir(parent) // with no sheet found, the caller asks for one
	for _, sibling := range siblings {
		if strings.HasPrefix(sibling.Name(), "gdc_sample_sheet") {
			sheets = append(sheets, sheetSource{path: filepath.Join(parent, sibling.Name())})
		}
	}
	return sheets
}

// A gdcFile is one row of a sample sheet.
type gdcFile struct {
	id, name, layer, sample string
}

// readGDC reads a download of one file a sample, in one pass over it.
func (l *loader) readGDC(ctx context.Context, b *source.Bundle, sheets []sheetSource, wanted []string) error {
	listed := map[string]gdcFile{}
	for _, sheet := range sheets {
		use := func(r *table.Reader) (string, error) { return "GDC sample sheet", l.readSampleSheet(r, listed) }
		var err error
		if sheet.member == "" {
			err = l.withFile(ctx, sheet.path, "", use)
		} else {
			err = l.withMembers(ctx, b, []string{sheet.member}, "", func(_ string, r *table.Reader) (string, error) { return use(r) })
		}
		if err != nil {
			return err
		}
	}
	files, err := l.locateFiles(b, listed, wanted)
	if err != nil {
		return err
	}
	variants, matrices := l.newVariants(b.Path), map[string]*sampleFiles{}
	err = b.Each(ctx, slices.Sorted(maps.Keys(files)), "", func(member string, f *source.File) error {
		file := files[member]
		return l.useTable(f, f.Name, file.layer, func(r *table.Reader) (string, error) {
			if file.layer == layerMutations {
				return "GDC MAF", variants.readAliquot(r, file.sample)
			}
			if matrices[file.layer] == nil {
				matrices[file.layer] = &sampleFiles{layer: layer{name: file.layer, file: b.Path, matrix: true, oriented: true}, rows: map[string]int{}}
			}
			return matrices[file.layer].read(ctx, r, file.sample, l.STARColumn)
		})
	})
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(matrices)) {
		l.notef("The %s layer takes the column %s of %d GDC files.", name, matrices[name].column, len(matrices[name].samples))
		l.layers = append(l.layers, matrices[name].finish())
	}
	if len(variants.samples)+len(variants.declared) == 0 {
		return nil
	}
	return l.addMutations(ctx, variants)
}

// readAliquot reads the MAF of one tumour, which was sequenced even if it has no rows.
func (v *variants) readAliquot(r *table.Reader, sample string) error {
	if v.rename = sample; isBarcode(sample) {
		v.rename = "" // the rows have the whole barcode, which tells repeats apart
	}
	if sample != "" {
		v.declared = append(v.declared, sample)
	}
	_, err := v.read(r)
	return err
}

// readSampleSheet adds a sheet's rows to files, by File ID.
func (l *loader) readSampleSheet(r *table.Reader, files map[string]gdcFile) error {
	var columns []int
	for _, name := range []string{"File ID", "File Name", "Data Type", "Case ID", "Sample ID"} {
		if columns = append(columns, r.Column(name)); r.Column(name) < 0 {
			return r.Errorf(r.HeaderLine, -1, "use the cart's sample sheet; the manifest does not name samples", "this is not a GDC sample sheet: it has no %s column", name)
		}
	}
	columns = append(columns, r.Column("Sample Type"), r.Column("Tissue Type"), r.Column("Tumor Descriptor"))
	return r.Records(columns, func(_ int, cells []string) error {
		file := gdcFile{id: cells[0], name: cells[1], layer: gdcLayers[strings.ToLower(cells[2])]}
		// A tumour and its normal share a cell, in either order.
		nth := func(cell string, i int) string {
			items := strings.Split(cell, ",")
			return strings.TrimSpace(items[min(i, len(items)-1)])
		}
		var best specimen
		for i := range strings.Count(cells[4], ",") + 1 {
			id := nth(cells[4], i)
			s, ok := parseBarcode(id)
			if !ok && id != "" {
				code := sampleTypeCode(nth(cells[5], i) + nth(cells[6], i) + nth(cells[7], i))
				s = specimen{patient: nth(cells[3], i), sample: code, code: code, aliquot: id, repeatable: true}
				l.known[id] = s
			}
			if i == 0 || s.code < best.code {
				file.sample, best = id, s
			}
		}
		// A project's MAF covers many patients, and names them itself.
		if file.layer == layerMutations && nth(cells[3], 0) != nth(cells[3], 2) && strings.Count(cells[4], ",") > 1 {
			file.sample = ""
		}
		if file.layer != "" && (file.sample != "" || file.layer == layerMutations) {
			files[file.id] = file
		}
		return nil
	})
}

// locateFiles returns the sheet's files of the wanted layers, by their place in the download.
func (l *loader) locateFiles(b *source.Bundle, listed map[string]gdcFile, wanted []string) (map[string]gdcFile, error) {
	members := map[string]string{}
	for _, member := range b.Members {
		name := strings.TrimSuffix(path.Base(member), ".gz")
		members[name], members[path.Base(path.Dir(member))+"/"+name] = member, member
	}
	files, absent, sharing := map[string]gdcFile{}, 0, map[string]int{}
	for _, file := range listed {
		sharing[file.name]++
	}
	example := ""
	for _, id := range slices.Sorted(maps.Keys(listed)) {
		file := listed[id]
		name := strings.TrimSuffix(file.name, ".gz")
		member := members[id+"/"+name]
		if member == "" && sharing[file.name] == 1 {
			member = members[name] // the files were moved into one folder
		}
		switch {
		case !slices.Contains(wanted, file.layer):
		case member == "":
			absent, example = absent+1, cmp.Or(example, id+"/"+file.name)
			l.report.DroppedSamples = append(l.report.DroppedSamples, DroppedSample{ID: file.sample, Layer: file.layer, Reason: "its file is not in the download"})
		default:
			files[member] = file
		}
	}
	if len(files) == 0 && absent > 0 {
		return nil, &dataset.InputError{File: b.Path, Problem: "it has none of the files in the sample sheet, such as " + example, Remedy: "use the sample sheet of the same cart, and check that the download finished"}
	}
	if absent > 0 {
		l.notef("%d files in the sample sheet are not in the download.", absent)
	}
	return files, nil
}

// sampleFiles gathers a matrix from one file a sample.
type sampleFiles struct {
	layer
	column  string
	rows    map[string]int
	columns [][]float32
}

// read adds one sample. Features are matched by id, since platforms differ.
func (m *sampleFiles) read(ctx context.Context, r *table.Reader, sample, starColumn string) (layout string, err error) {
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
	plan := matrixPlan{uses: slices.Repeat([]table.Use{table.Ignore}, len(r.Header)), id: id, symbol: symbol}
	if plan.uses[id], plan.uses[value] = table.Label, table.Value; symbol >= 0 {
		plan.uses[symbol] = table.Label
	}
	rows, err := r.Rows(ctx, plan.uses)
	if err != nil {
		return "", err
	}
	values := slices.Repeat([]float32{nan}, len(m.features))
	next := 0 // files of one platform list their features in one order
	for i := range rows {
		row := &rows[i]
		name := plan.label(row, id)
		if isSummaryRow(name) {
			continue
		}
		if row.HasWords {
			return "", r.Errorf(row.Line, value, "download the file again", "%q is not a number", table.Clip(row.Word(row.Cells[0])))
		}
		if next >= len(m.features) || m.features[next].Name != name {
			var seen bool
			if next, seen = m.rows[name]; !seen {
				next, values = len(m.features), append(values, nan)
				m.rows[name] = next
				m.features = append(m.features, feature{Variable: dataset.Variable{Name: name, Kind: dataset.Continuous}, symbols: plan.label(row, symbol)})
			}
		}
		values[next] = row.Cells[0]
		next++
	}
	m.column, m.samples, m.columns = column, append(m.samples, sample), append(m.columns, values)
	return "GDC " + column, table.CheckSize(m.file, len(m.features), len(m.samples))
}

func (m *sampleFiles) finish() *layer {
	for j, column := range m.columns {
		m.columns[j] = append(column, slices.Repeat([]float32{nan}, len(m.features)-len(column))...)
	}
	for i, values := range transposed(len(m.samples), len(m.features), func(j int) []float32 { return m.columns[j] }) {
		m.features[i].Values = values
	}
	if m.scale = scaleCounts; strings.Contains(m.column, "pkm") || strings.HasPrefix(m.column, "tpm") {
		m.scale = scaleLinear
	}
	y := m.layer
	return &y
}
