package read

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read/internal/table"
)

const notSequenced = "not in the list of sequenced samples"

// The headers of a variant table's columns, best first.
var (
	variantSampleHeaders = []string{"Tumor_Sample_Barcode", "sample", "Sample_ID", "sampleID"}
	variantGeneHeaders   = []string{"Hugo_Symbol", "gene", "gene_symbol", "symbol"}
	variantClassHeaders  = []string{"Variant_Classification", "effect", "Consequence"}
)

func isVariantTable(r *table.Reader) bool {
	return r.Column("Tumor_Sample_Barcode", "Variant_Classification") >= 0 && r.Column(variantGeneHeaders...) >= 0 ||
		r.Column("Tumor_Sample_Barcode") >= 0 && r.Column("Variant_Classification") >= 0 ||
		r.Column(variantClassHeaders...) >= 0 && r.Column(variantSampleHeaders...) >= 0 && r.Column(variantGeneHeaders...) >= 0
}

func isMAFName(member string) bool {
	return strings.Contains(strings.ToLower(path.Base(member)), ".maf")
}

// variants gathers the rows of one or more variant tables.
type variants struct {
	file     string
	extra    map[string]bool // classes that the user counts too
	samples  map[string]int
	carriers map[string][]int // of each gene, as values of samples
	unknown  map[string]int
	counted  int
	refuted  int
	// declared lists samples that a file says were sequenced. The others of
	// its samples were too, unless the list is complete.
	declared []string
	complete bool
	// rename, if set, replaces the id of every row.
	rename string
	// panels gives the gene panel of the samples that were not sequenced whole.
	panels map[string]string
	// unsequenced lists the samples in which a table says that a gene was not looked at.
	unsequenced map[string][]int

	// calls holds each gene's variants, and partOf each class's part, only if genes are to be split.
	split      splitting
	calls      map[string][]call
	partOf     map[string]string
	hasChanges bool
}

func (l *loader) newVariants(file string) *variants {
	v := &variants{file: file, extra: map[string]bool{}, samples: map[string]int{}, carriers: map[string][]int{}, unknown: map[string]int{}, panels: map[string]string{}}
	v.unsequenced, v.split, v.calls, v.partOf = map[string][]int{}, l.splitting(), map[string][]call{}, map[string]string{}
	for _, class := range l.VariantClasses {
		v.extra[table.Fold(class)] = true
	}
	return v
}

func (v *variants) read(r *table.Reader) (layout string, err error) {
	return v.readCalls(r, isTargeted(path.Base(r.Name)))
}

func (v *variants) readCalls(r *table.Reader, targeted bool) (layout string, err error) {
	var columns []int
	for _, headers := range [][]string{variantSampleHeaders, variantGeneHeaders, variantClassHeaders} {
		if columns = append(columns, r.Column(headers...)); r.Column(headers...) < 0 {
			return "", r.Errorf(r.HeaderLine, -1, "a table of variants needs a sample, a gene and a class", "there is no %s column", headers[0])
		}
	}
	// Xena adds its own id, which its matrices share, and leaves the barcode blank where there is no variant.
	spareID := r.Column(variantSampleHeaders[1:]...)
	isMAF := r.Column("Tumor_Sample_Barcode") >= 0 && (spareID < 0 || r.Column("Variant_Classification") >= 0)
	if !isMAF {
		columns[0], spareID = spareID, columns[0]
	}
	columns = append(columns, spareID, r.Column("Mutation_Status"), r.Column("Validation_Status"), -1)
	if change := r.Column(proteinChangeHeaders...); change >= 0 && v.split.wanted() {
		columns[len(columns)-1], v.hasChanges = change, true
	}
	for _, cells := range r.Preamble {
		words := strings.FieldsFunc(strings.Join(cells, " "), func(c rune) bool { return c == ' ' || c == ',' })
		if len(words) > 1 && (words[0] == "#tumor.aliquots.submitter_id" || words[0] == "#sequenced_samples:") {
			v.declared = append(v.declared, words[1:]...)
		}
	}
	verdicts := map[string]verdict{}
	err = r.Records(columns, func(line int, cells []string) error {
		id, gene, class := cells[0], cells[1], cells[2]
		if v.rename != "" {
			id = v.rename
		} else if _, seen := v.samples[id]; !seen && r.Missing(id) {
			id = cells[3]
		}
		sample, ok := v.samples[id]
		if !ok {
			if r.Missing(id) {
				return r.Errorf(line, columns[0], "fill it in or remove the row", "the variant has no sample")
			}
			sample = len(v.samples)
			if v.samples[id] = sample; targeted {
				v.panels[id] = targetedPanel
			}
		} else if !targeted && v.panels[id] == targetedPanel {
			delete(v.panels, id) // it has an exome too
		}
		if _, ok := verdicts[class]; !ok {
			verdicts[class] = v.judge(class)
		}
		switch hasGene := v.carriers[gene] != nil || !r.Missing(gene); {
		case !hasGene: // "Unknown", or Xena's row for a sample with no variant
		case refutedCalls[strings.ToLower(cells[4])] || refutedCalls[strings.ToLower(cells[5])]:
			v.refuted++
		case verdicts[class] == unknownClass:
			v.unknown[table.Clip(class)]++
		case verdicts[class] == nonSilent:
			v.addCall(gene, sample, class, cells[6])
		}
		return table.CheckSize(r.Name, max(len(v.carriers), len(v.samples), len(verdicts)), 1)
	})
	if !isMAF {
		return "mutation table", err
	}
	return "MAF", err
}

// addMutations makes the layer: one 0/1 feature a gene, over the samples known
// to have been sequenced.
func (l *loader) addMutations(ctx context.Context, v *variants) error {
	if l.Sequenced != "" {
		ids, err := l.readSampleIDs(ctx, l.Sequenced, "sequenced list")
		if err != nil {
			return err
		}
		v.declared, v.complete = ids, false // the join holds every layer of mutations to this list
	}
	y := &layer{name: layerMutations, file: v.file, oriented: true, arena: l.newArena()}
	columns := l.sequencedSamples(y, v)
	if len(y.samples) == 0 {
		return &dataset.InputError{File: v.file, Problem: "it has no variants, so it does not show who was sequenced", Remedy: "check the download, or list the sequenced samples with --sequenced"}
	}
	if err := table.CheckSparse(v.file, len(v.carriers), len(y.samples), v.counted); err != nil {
		return err
	}
	genes := slices.Sorted(maps.Keys(v.carriers))
	mutated := y.arena.Arrays(len(genes), len(y.samples), func(i int, values []float32) {
		set := func(samples []int, value float32) {
			for _, sample := range samples {
				if column := columns[sample]; column >= 0 {
					values[column] = value
				}
			}
		}
		set(v.unsequenced[genes[i]], nan)
		set(v.carriers[genes[i]], 1)
	})
	for i, gene := range genes {
		y.features = append(y.features, feature{Variable: dataset.Variable{Name: gene, Kind: dataset.Binary, Levels: []string{"0", "1"}, Values: mutated[i]}})
	}
	l.applyPanels(y, v.panels)
	if err := l.splitMutations(y, v, columns); err != nil {
		return err
	}
	l.layers = append(l.layers, y)
	if v.refuted > 0 {
		l.notef("%d variants are not counted as mutations, since their status is wild type, LOH, invalid or redacted.", v.refuted)
	}
	return l.reportUnknownClasses(v)
}

// sequencedSamples fills y.samples, and returns the column, or -1, of each of v.samples.
func (l *loader) sequencedSamples(y *layer, v *variants) []int {
	declared, columns := l.rosterOf(v.declared), make([]int, len(v.samples))
	// Two spellings of one barcode are one sample, not two aliquots.
	byAliquot := map[string]int{}
	for _, id := range slices.Sorted(maps.Keys(v.samples)) {
		s := l.identify(id)
		column, seen := byAliquot[s.aliquot]
		switch {
		case v.complete && len(declared.find(s)) == 0:
			column = -1
			l.report.DroppedSamples = append(l.report.DroppedSamples, DroppedSample{ID: id, Layer: layerMutations, Reason: notSequenced})
		case !seen:
			column, y.samples = len(y.samples), append(y.samples, id)
			byAliquot[s.aliquot] = column
		}
		columns[v.samples[id]] = column
	}
	called, withVariants := l.rosterOf(y.samples), len(y.samples)
	for _, patient := range slices.Sorted(maps.Keys(declared)) {
		for _, e := range declared[patient] {
			if len(called.find(e.specimen)) == 0 {
				y.samples = append(y.samples, v.declared[e.column])
			}
		}
	}
	if n := len(y.samples) - withVariants; n > 0 {
		l.notef("%d samples are listed as sequenced and have no variant, so they are wild type.", n)
	}
	return columns
}

func (l *loader) reportUnknownClasses(v *variants) error {
	if len(v.unknown) == 0 {
		return nil
	}
	l.report.UnknownVariantClasses = v.unknown
	total := 0
	for _, n := range v.unknown {
		total += n
	}
	classes := some(slices.Sorted(maps.Keys(v.unknown)), 6)
	if total > v.counted && total > 10 && len(v.extra) == 0 {
		return &dataset.InputError{File: v.file, Problem: "most variants are of unknown classes: " + classes, Remedy: "name the classes that change the protein with --variant-classes"}
	}
	l.notef("%d variants of unknown classes (%s) are not counted as mutations; --variant-classes counts them.", total, classes)
	return nil
}
