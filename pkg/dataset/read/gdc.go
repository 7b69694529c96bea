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
	targeted                bool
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
	l.preferExomes(files)
	variants, matrices := l.newVariants(b.Path), map[string]*sampleFiles{}
	err = b.Each(ctx, slices.Sorted(maps.Keys(files)), "", func(member string, f *source.File) error {
		file := files[member]
		return l.useTable(f, f.Name, file.layer, func(r *table.Reader) (string, error) {
			if file.layer == layerMutations {
				return "GDC MAF", variants.readAliquot(r, file)
			}
			if matrices[file.layer] == nil {
				matrices[file.layer] = &sampleFiles{layer: layer{name: file.layer, file: b.Path, matrix: true, oriented: true, arena: l.newArena()}, rows: map[string]int{}}
			}
			return matrices[file.layer].read(r, file.sample, l.STARColumn)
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

// preferExomes passes over the targeted calls of a sample that has an exome too.
func (l *loader) preferExomes(files map[string]gdcFile) {
	var ids []string
	for _, file := range files {
		if file.layer == layerMutations && !file.targeted && file.sample != "" {
			ids = append(ids, file.sample)
		}
	}
	exomes, before := l.rosterOf(ids), len(files)
	maps.DeleteFunc(files, func(_ string, file gdcFile) bool {
		return file.layer == layerMutations && file.targeted && len(exomes.find(l.identify(file.sample))) > 0
	})
	if len(files) < before {
		l.notef("%d files of targeted sequencing are not read, since their samples have an exome.", before-len(files))
	}
}

// readAliquot reads the MAF of one tumour, which was sequenced even if it has no rows.
func (v *variants) readAliquot(r *table.Reader, file gdcFile) error {
	if v.rename = file.sample; isBarcode(file.sample) {
		v.rename = "" // the rows have the whole barcode, which tells repeats apart
	}
	if file.sample != "" {
		if v.declared = append(v.declared, file.sample); file.targeted {
			v.panels[file.sample] = targetedPanel
		}
	}
	_, err := v.readCalls(r, file.targeted)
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
	columns = append(columns, r.Column("Sample Type"), r.Column("Tissue Type"), r.Column("Tumor Descriptor"), r.Column("Specimen Type"), r.Column("Experimental Strategy"))
	skipped := map[string]bool{}
	defer func() {
		if len(skipped) > 0 {
			l.notef("The sample sheet's files of these types are not read: %s.", some(slices.Sorted(maps.Keys(skipped)), 8))
		}
	}()
	return r.Records(columns, func(_ int, cells []string) error {
		file := gdcFile{id: cells[0], name: cells[1], layer: gdcLayers[strings.ToLower(strings.Join(strings.Fields(cells[2]), " "))]}
		file.targeted = isTargeted(file.name) || isTargeted(cells[9])
		if file.layer == "" && len(skipped) < 100 {
			skipped[table.Clip(cells[2])] = true
		}
		// A tumour and its normal share a cell, in either order.
		nth := func(cell string, i int) string {
			items := strings.Split(strings.ReplaceAll(cell, ", Post-treatment", ""), ",") // two sample types hold a comma
			return strings.TrimSpace(items[min(i, len(items)-1)])
		}
		var best specimen
		for i := range strings.Count(cells[4], ",") + 1 {
			id := nth(cells[4], i)
			s, ok := parseBarcode(id)
			if !ok && id != "" {
				code := sampleTypeCode(nth(cells[5], i), nth(cells[6], i), nth(cells[7], i), nth(cells[8], i))
				s = specimen{patient: nth(cells[3], i), sample: code, code: code, aliquot: id, repeatable: true}
				l.known[id] = s
			}
			if i == 0 || cmp.Or(boolToInt(isNormal(s.code))-boolToInt(isNormal(best.code)), cmp.Compare(s.code, best.code)) < 0 {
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
