package read

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/naming"
	"github.com/plearn/plearn/pkg/dataset/read/internal/source"
	"github.com/plearn/plearn/pkg/dataset/read/internal/table"
)

// studyFile is the usual name of a study's settings.
const studyFile = "study.yaml"

// A loader is the state of one Load.
type loader struct {
	Inputs
	settings
	layers []*layer
	// known holds what a sample sheet or a study says of ids that are not barcodes.
	known map[string]specimen
	// lists holds the lists of samples by path, since a pipe can be read only once.
	lists map[string][]string
	// panels holds the genes of each sequencing panel, in upper case.
	panels map[string]map[string]bool
	// headers holds the columns of the tables with one row a sample.
	headers []string
	// columnHeaders holds the headers that --columns chose among, and matchedColumns its entries that matched any.
	columnHeaders  []string
	matchedColumns map[string]columnChoice
	// loci and aliases hold what the gene maps and --aliases say. probesMapped is whether a map named a feature.
	loci         geneMap
	aliases      aliases
	probesMapped bool
	// names indexes named, which is every feature, once a flag asks for one.
	names  *naming.Index
	named  []*feature
	report Report
	arenas []*pages.Arena
}

// Load reads a study. A fault in the inputs is a *dataset.InputError.
func Load(ctx context.Context, in Inputs) (_ *Study, err error) {
	l := &loader{Inputs: in.withDefaults(), loci: geneMap{}, known: map[string]specimen{}, lists: map[string][]string{}, panels: map[string]map[string]bool{}, matchedColumns: map[string]columnChoice{}}
	defer func() {
		if err != nil {
			free(l.arenas)
		}
	}()
	defer parallel.Recover(&err)
	if l.settings, err = l.parse(); err != nil {
		return nil, err
	}
	if err := l.readLayers(ctx); err != nil {
		return nil, err
	}
	if err := l.orientLayers(); err != nil {
		return nil, err
	}
	l.readCodes()
	l.leaveOutStrangers()
	samples, err := l.join(ctx)
	if err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{l.nameFeatures, l.tieGenes, l.placeFeatures, l.typeLayers, l.overrideTypes, l.pairSurvival, l.scaleLayers, l.markCompared, l.markCovariates, l.markStrata, l.orderStages, l.selectFeatures} {
		if err := cmp.Or(step(ctx), ctx.Err()); err != nil {
			return nil, err
		}
	}
	data, err := l.assemble(samples)
	if err != nil {
		return nil, err
	}
	l.hideComparedPatients(data)
	slices.SortStableFunc(l.report.Files, func(a, b File) int {
		return cmp.Or(cmp.Compare(layerOrder(a.Layer), layerOrder(b.Layer)), cmp.Compare(a.Path, b.Path))
	})
	return &Study{Data: data, Report: l.report, Columns: l.columnsWithoutIDs(), arenas: l.arenas}, nil
}

// newArena returns one that is freed with the study, if not before.
func (l *loader) newArena() *pages.Arena {
	l.arenas = append(l.arenas, new(pages.Arena))
	return l.arenas[len(l.arenas)-1]
}

func free(arenas []*pages.Arena) {
	for _, arena := range arenas {
		arena.Free()
	}
}

func (l *loader) readLayers(ctx context.Context) error {
	if err := l.readPanelFiles(ctx); err != nil {
		return err
	}
	if l.Table != "" {
		if err := l.readPath(ctx, l.Table, layerTable); err != nil {
			return err
		}
	}
	for _, name := range layerNames {
		if path := l.path(name); path != "" {
			if err := l.readPath(ctx, path, name); err != nil {
				return err
			}
		}
	}
	if len(l.layers) == 0 {
		return &dataset.InputError{Problem: "there is nothing to read", Remedy: "give a table, a study, or layers such as --expression FILE"}
	}
	if l.covariateFile != "" {
		if err := l.readPath(ctx, l.covariateFile, layerCovariates); err != nil {
			return err
		}
	}
	slices.SortStableFunc(l.layers, func(a, b *layer) int { return cmp.Compare(layerOrder(a.name), layerOrder(b.name)) })
	return cmp.Or(l.checkIDColumn(), l.checkColumns(), l.checkSplit())
}

// readPath reads a file, a folder or an archive as the named layer.
func (l *loader) readPath(ctx context.Context, path, name string) error {
	bundle, err := source.OpenBundle(ctx, path, isIndexFile)
	if err != nil {
		return err
	}
	if bundle != nil {
		defer bundle.Close()
		return l.readBundle(ctx, bundle, name)
	}
	f, err := source.Open(ctx, path, l.Sheet)
	if err != nil {
		return err
	}
	defer f.Close()
	if f.StartsWith(marketBanner) && path != source.Stdin {
		return l.readMarketFile(ctx, f, path, name)
	}
	return l.useTable(f, path, name, func(r *table.Reader) (string, error) { return l.readLayer(ctx, r, name) })
}

// readBundle reads a study or a download: all its layers for layerTable, or else the named one.
func (l *loader) readBundle(ctx context.Context, b *source.Bundle, name string) error {
	wanted := []string{name}
	if name == layerTable {
		wanted = slices.DeleteFunc(slices.Clone(layerNames), func(name string) bool {
			return l.path(name) != "" || len(l.Layers) > 0 && !slices.Contains(l.Layers, name)
		})
	}
	before := len(l.layers)
	var err error
	switch sheets := l.sampleSheets(b); {
	case slices.ContainsFunc(b.Members, isMetaFile):
		err = l.readCBioPortal(ctx, b, wanted)
	case len(sheets) > 0:
		err = l.readGDC(ctx, b, sheets, wanted)
	default:
		return l.readLooseFiles(ctx, b, name)
	}
	if err != nil {
		return err
	}
	for _, want := range wanted {
		if (name != layerTable || len(l.Layers) > 0) && !slices.ContainsFunc(l.layers[before:], func(y *layer) bool { return y.name == want }) {
			return &dataset.InputError{File: b.Path, Problem: "it has no " + want + " layer"}
		}
	}
	if len(l.layers) == before {
		return &dataset.InputError{File: b.Path, Problem: "it has no layer that plearn reads", Remedy: "the layers are " + strings.Join(layerNames, ", ")}
	}
	return nil
}

// readLooseFiles reads a bundle that has no index: MAFs, a Matrix Market file with its lists, or a single table.
func (l *loader) readLooseFiles(ctx context.Context, b *source.Bundle, name string) error {
	data := slices.DeleteFunc(slices.Clone(b.Members), isPackingNote)
	mafs := slices.DeleteFunc(slices.Clone(data), func(member string) bool { return !isMAFName(member) })
	matrices := slices.DeleteFunc(slices.Clone(data), func(member string) bool { return !marketName.MatchString(member) })
	switch {
	case len(mafs) > 0 && (name == layerMutations || name == layerTable && len(mafs) == len(data)):
		variants := l.newVariants(b.Path)
		if err := l.withMembers(ctx, b, mafs, layerMutations, func(_ string, r *table.Reader) (string, error) { return variants.read(r) }); err != nil {
			return err
		}
		return l.addMutations(ctx, variants)
	case name == layerTable && slices.Contains(data, studyFile):
		return &dataset.InputError{File: b.Path, Problem: "it holds a " + studyFile, Remedy: "name that file, not what holds it"}
	case len(matrices) > 0:
		return l.readMarketMember(ctx, b, matrices, name)
	case len(data) == 1:
		return l.withMembers(ctx, b, data, name, func(_ string, r *table.Reader) (string, error) { return l.readLayer(ctx, r, name) })
	case slices.ContainsFunc(data, isGDCName):
		return &dataset.InputError{
			File: b.Path, Problem: "this GDC download has no sample sheet, and its files do not name their samples",
			Remedy: "download the cart's sample sheet (the manifest will not do), and put it in the folder or give --sample-sheet",
		}
	}
	if err := refuseKnownBundle(b); err != nil {
		return err
	}
	return &dataset.InputError{
		File: b.Path, Problem: fmt.Sprintf("it holds %d files, with no cBioPortal meta file or GDC sample sheet", len(data)),
		Remedy: "name the file of each layer, as in --expression FILE",
	}
}

// readLayer tells a file's layout and adds its layer.
func (l *loader) readLayer(ctx context.Context, r *table.Reader, name string) (layout string, err error) {
	if err := refuseNonData(r); err != nil {
		return "", err
	}
	if isVariantTable(r) {
		if name != layerMutations && name != layerTable {
			return "", r.Errorf(0, -1, "give it as --mutations", "this is a table of variants, not the %s layer", name)
		}
		variants := l.newVariants(r.Name)
		if layout, err = variants.read(r); err != nil {
			return "", err
		}
		return layout, l.addMutations(ctx, variants)
	}
	if name == layerMutations && isChangeTable(r) {
		variants := l.newVariants(r.Name)
		if layout, err = l.readChanges(r, variants); err != nil {
			return "", err
		}
		return layout, l.addMutations(ctx, variants)
	}
	y, err := l.readValues(ctx, r, name)
	if err != nil {
		return "", err
	}
	y.name, y.file = name, r.Name
	l.layers = append(l.layers, y)
	return y.layout, nil
}

// readValues reads a table with one row a value, a feature or a sample.
func (l *loader) readValues(ctx context.Context, r *table.Reader, name string) (*layer, error) {
	switch long, err := l.planLong(r, name); {
	case err != nil:
		return nil, err
	case long != nil:
		return l.readLong(r, long, name)
	case isAssay(name):
		return l.readMatrix(ctx, r, name)
	case name != layerTable && isSeriesMatrix(r):
		return l.readSeriesSamples(r)
	}
	switch byRow, err := l.variablesInRows(r, name); {
	case err != nil:
		return nil, err
	case byRow:
		return l.readMatrix(ctx, r, name)
	}
	return l.readSampleRows(ctx, r)
}

// withFile gives use the table at path, and records the file with the layout that use returns.
func (l *loader) withFile(ctx context.Context, path, layer string, use func(*table.Reader) (string, error)) error {
	f, err := source.Open(ctx, path, l.Sheet)
	if err != nil {
		return err
	}
	defer f.Close()
	return l.useTable(f, path, layer, use)
}

// withMembers is withFile for some members of a bundle.
func (l *loader) withMembers(ctx context.Context, b *source.Bundle, members []string, layer string, use func(string, *table.Reader) (string, error)) error {
	return b.Each(ctx, members, l.Sheet, func(member string, f *source.File) error {
		return l.useTable(f, f.Name, layer, func(r *table.Reader) (string, error) { return use(member, r) })
	})
}

func (l *loader) useTable(f *source.File, path, layer string, use func(*table.Reader) (string, error)) error {
	if err := f.RequireTable(); err != nil {
		return err
	}
	options := table.Options{Decimal: l.decimalMark, Missing: l.Missing, Kept: l.NotMissing}
	r, err := table.Open(f.Name, f, options)
	if err != nil {
		return err
	}
	layout, err := use(r)
	if err != nil {
		return err
	}
	return l.record(f, path, layer, layout)
}

func (l *loader) record(f *source.File, path, layer, layout string) error {
	size, sum, err := f.Digest()
	if f.Container != "" {
		layout += " (" + f.Container + ")"
	}
	l.report.Files = append(l.report.Files, File{Path: path, Layer: layer, Layout: layout, Bytes: size, SHA256: sum})
	return err
}

// notef adds a sentence to the report. It must not name a sample.
func (l *loader) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(l.report.Notes, note) {
		l.report.Notes = append(l.report.Notes, note)
	}
}

// assemble moves the layers' features into a dataset.
func (l *loader) assemble(samples []string) (*dataset.Dataset, error) {
	total := 0
	for _, y := range l.layers {
		total += len(y.features)
	}
	data := &dataset.Dataset{Samples: samples, Variables: make([]dataset.Variable, 0, total), Distinct: l.Distinct}
	for i, y := range l.layers {
		summary := &l.report.Layers[i]
		for _, f := range y.features {
			if f.fault != nil && f.Dropped == "" {
				return nil, f.fault
			}
			summary.Variables++
			if f.Dropped == "" {
				summary.Selected++
			} else if y.name != layerMutations {
				f.Values, f.Levels = nil, nil
			}
			if f.covariate {
				data.Covariates = append(data.Covariates, f.Variable)
			} else if y.name != layerCovariates {
				data.Variables = append(data.Variables, f.Variable)
			}
		}
		if summary.Selected == 0 {
			l.notef("No variable of the %s layer is left.", summary.Name)
		}
	}
	return data, nil
}
