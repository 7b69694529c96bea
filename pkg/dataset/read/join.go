package read

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
)

// An entry is one sample of one layer.
type entry struct {
	specimen
	column int
}

// A roster holds a layer's usable samples by patient.
type roster map[string][]entry

// find returns the entries that can stand for one sample of a patient.
func (r roster) find(wanted specimen) []entry {
	return slices.DeleteFunc(slices.Clone(r[wanted.patient]), func(e entry) bool { return !e.covers(wanted) })
}

// join chooses one sample for each patient, and cuts every layer down to those
// samples, in order of their ids, which it returns.
func (l *loader) join(ctx context.Context) ([]string, error) {
	for _, y := range l.layers {
		l.report.Layers = append(l.report.Layers, Layer{Name: y.title(), Samples: len(y.samples), Patients: len(y.samples)})
		if slices.Contains(y.samples, "") {
			if y.matrix {
				return nil, &dataset.InputError{File: y.file, Problem: "a row has no sample id", Remedy: "fill it in or remove the row"}
			}
			if len(l.layers) > 1 || l.Samples != "" {
				return nil, &dataset.InputError{File: y.file, Problem: "no column names the samples, so they cannot be matched", Remedy: "add a first column of ids, or name it with --id-column"}
			}
			return l.dropEmptyRows(y), nil
		}
	}
	rosters, ranking, err := l.rosters(ctx)
	if err != nil {
		return nil, err
	}
	patients := map[string]bool{}
	orders := make([]contentOrder, len(rosters))
	for i, r := range rosters {
		l.report.Layers[i].Patients, orders[i] = len(r), contentOrder{layer: l.layers[i], roster: r}
		for patient := range r {
			patients[patient] = true
		}
	}
	var ids []string
	columns, codes := make([][]int, len(l.layers)), map[string]int{}
	for _, patient := range slices.Sorted(maps.Keys(patients)) {
		chosen, lacking := l.chooseSample(patient, rosters, ranking)
		if len(lacking) > 0 {
			l.dropPatient(patient, rosters, lacking)
			continue
		}
		ids = append(ids, patient)
		codes[chosen.code]++
		for i, y := range l.layers {
			columns[i] = append(columns[i], l.chooseRepeat(y, rosters[i], chosen, &orders[i]))
		}
	}
	if len(ids) == 0 {
		return nil, l.nothingInCommon()
	}
	for i, y := range l.layers {
		y.keepSamples(columns[i])
	}
	l.noteJoin(codes)
	return ids, nil
}

// dropEmptyRows is the whole join of a single table that names no samples.
func (l *loader) dropEmptyRows(y *layer) []string {
	var rows []int
	for i, hasValues := range y.measured() {
		if hasValues {
			rows = append(rows, i)
		} else {
			l.report.DroppedSamples = append(l.report.DroppedSamples, DroppedSample{ID: fmt.Sprintf("row %d", i+1), Layer: y.title(), Reason: noValues})
		}
	}
	y.keepSamples(rows)
	l.report.Layers[0].Patients = len(rows)
	return y.samples[:len(rows)]
}

// rosters sorts out each layer's samples, and ranks the sample types, best first.
func (l *loader) rosters(ctx context.Context) (rosters []roster, ranking []string, err error) {
	listed, err := l.readSampleList(ctx, l.Samples, "sample list")
	if err != nil {
		return nil, nil, err
	}
	sequenced, err := l.readSampleList(ctx, l.Sequenced, "sequenced list")
	if err != nil {
		return nil, nil, err
	}
	if sequenced != nil && !slices.ContainsFunc(l.layers, func(y *layer) bool { return y.name == layerMutations }) {
		return nil, nil, &dataset.InputError{Problem: "--sequenced needs a layer of mutations", Remedy: "give --mutations FILE"}
	}
	ranking = l.rankSampleTypes()
	for _, y := range l.layers {
		r, hasValues := roster{}, y.measured()
		for j, id := range y.samples {
			s := l.identify(id)
			switch {
			case s.code != "" && !slices.Contains(ranking, s.code):
				l.drop(y, j, "sample type "+s.code+" is not used")
			case listed != nil && len(listed.find(s)) == 0:
				l.drop(y, j, "not in the list of samples")
			case y.name == layerMutations && sequenced != nil && len(sequenced.find(s)) == 0:
				l.drop(y, j, notSequenced)
			case !hasValues[j]:
				l.drop(y, j, noValues)
			case !s.repeatable && slices.ContainsFunc(r[s.patient], func(e entry) bool { return e.aliquot == s.aliquot }):
				return nil, nil, &dataset.InputError{File: y.file, Problem: fmt.Sprintf("sample %q appears twice", id), Remedy: "keep one, or give each its own id if they are independent"}
			case len(r[s.patient]) >= maxRepeats:
				return nil, nil, &dataset.InputError{File: y.file, Problem: fmt.Sprintf("patient %s passes the limit of %d samples", s.patient, maxRepeats), Remedy: "give one row or column for each sample"}
			default:
				r[s.patient] = append(r[s.patient], entry{s, j})
			}
		}
		rosters = append(rosters, r)
	}
	return rosters, ranking, nil
}

const (
	maxRepeats = 200
	noValues   = "has no values"
)

// rankSampleTypes orders the tumour types by how common they are, which suits
// leukaemia (03) and melanoma (06) as well as solid primaries (01). A study
// with no tumour at all uses its other samples.
func (l *loader) rankSampleTypes() []string {
	if len(l.sampleTypes) > 0 {
		return l.sampleTypes
	}
	counts := map[string]int{}
	for _, y := range l.layers {
		for _, id := range y.samples {
			if code := l.identify(id).code; code != "" {
				counts[code]++
			}
		}
	}
	codes := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	if slices.ContainsFunc(codes, isTumour) {
		return slices.DeleteFunc(codes, func(code string) bool { return !isTumour(code) })
	}
	return codes
}

// chooseSample returns the patient's best sample among those in most layers,
// and the required layers that lack it.
func (l *loader) chooseSample(patient string, rosters []roster, ranking []string) (chosen specimen, lacking []int) {
	var candidates []specimen
	for _, r := range rosters {
		for _, e := range r[patient] {
			if e.sample != "" {
				candidates = append(candidates, specimen{patient: patient, sample: e.sample, code: e.code})
			}
		}
	}
	if len(candidates) == 0 {
		candidates = []specimen{{patient: patient}}
	}
	slices.SortFunc(candidates, func(a, b specimen) int {
		return cmp.Or(slices.Index(ranking, a.code)-slices.Index(ranking, b.code), cmp.Compare(a.sample, b.sample))
	})
	fewestAbsent := 0
	for c, candidate := range slices.Compact(candidates) {
		var required []int
		absent := 0
		for i, r := range rosters {
			if len(r.find(candidate)) == 0 {
				absent++
				// With no mutation calls there is no burden, and no wild type.
				if name := l.layers[i].name; l.Join == joinAll || name == layerMutations || name == layerCovariates {
					required = append(required, i)
				}
			}
		}
		if c == 0 || cmp.Or(len(required)-len(lacking), absent-fewestAbsent) < 0 {
			chosen, lacking, fewestAbsent = candidate, required, absent
		}
	}
	return chosen, lacking
}

// chooseRepeat returns the layer's column for a sample, or -1, and drops the patient's others.
func (l *loader) chooseRepeat(y *layer, r roster, chosen specimen, byContent *contentOrder) int {
	column := -1
	if repeats := r.find(chosen); len(repeats) > 0 {
		column = slices.MinFunc(repeats, func(a, b entry) int {
			if order := compareRepeats(a.specimen, b.specimen); order != 0 {
				return order
			}
			return byContent.compare(a.column, b.column)
		}).column
	}
	for _, e := range r[chosen.patient] {
		switch {
		case e.column == column:
		case e.covers(chosen):
			l.drop(y, e.column, "another aliquot of the sample is used")
		default:
			l.drop(y, e.column, "another sample of the patient is used")
		}
	}
	return column
}

func (l *loader) dropPatient(patient string, rosters []roster, lacking []int) {
	if len(lacking) == 1 {
		l.report.Layers[lacking[0]].Cost++
	}
	// Naming only the smallest layer that lacks the patient keeps the reasons few.
	smallest := slices.MinFunc(lacking, func(a, b int) int { return len(rosters[a]) - len(rosters[b]) })
	reason := "not in " + l.layers[smallest].title()
	if len(rosters[smallest][patient]) > 0 {
		reason = "the patient's layers come from different samples"
	}
	for i, y := range l.layers {
		for _, e := range rosters[i][patient] {
			l.drop(y, e.column, reason)
		}
	}
}

func (l *loader) drop(y *layer, column int, reason string) {
	l.report.DroppedSamples = append(l.report.DroppedSamples, DroppedSample{ID: y.samples[column], Layer: y.title(), Reason: reason})
}

func (l *loader) noteJoin(codes map[string]int) {
	slices.SortFunc(l.report.DroppedSamples, func(a, b DroppedSample) int {
		return cmp.Or(cmp.Compare(a.Layer, b.Layer), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Reason, b.Reason))
	})
	delete(codes, "")
	if len(codes) > 1 || len(codes) == 1 && codes["01"] == 0 {
		var counts []string
		for _, code := range slices.Sorted(maps.Keys(codes)) {
			counts = append(counts, fmt.Sprintf("%d of type %s", codes[code], code))
		}
		l.notef("The samples are %s; --sample-types chooses others.", strings.Join(counts, ", "))
	}
}

func (l *loader) nothingInCommon() error {
	if len(l.layers) == 1 && len(l.report.DroppedSamples) > 0 {
		first := l.report.DroppedSamples[0]
		return &dataset.InputError{File: l.layers[0].file, Problem: fmt.Sprintf("no sample is left (%s: %s)", first.ID, first.Reason), Remedy: "check --sample-types and --samples"}
	}
	var examples, files []string
	for i, y := range l.layers {
		files = append(files, y.file)
		examples = append(examples, fmt.Sprintf("%s has %d usable of %d (%s)", y.title(), l.report.Layers[i].Patients, len(y.samples), some(slices.Sorted(slices.Values(y.samples)), 2)))
	}
	return &dataset.InputError{
		File:    strings.Join(slices.Compact(files), ", "),
		Problem: "the layers have no samples in common: " + strings.Join(examples, "; "),
		Remedy:  "check that they are of one cohort and spell its ids alike; if the matrices have one row a sample, give --samples-in-rows",
	}
}

// measured is false for each sample that an assay lists but has no value of.
func (y *layer) measured() []bool {
	has := slices.Repeat([]bool{true}, len(y.samples))
	if y.name == layerClinical || y.name == layerCovariates || !slices.ContainsFunc(y.features, func(f feature) bool { return f.Values != nil }) {
		return has
	}
	empty := indexes(len(y.samples))
	for i := 0; i < len(y.features) && len(empty) > 0; i++ {
		if values := y.features[i].Values; values != nil {
			pages.Touch()
			empty = slices.DeleteFunc(empty, func(j int) bool { return !isNaN(values[j]) })
		}
	}
	for _, j := range empty {
		has[j] = false
	}
	return has
}

// keepSamples rearranges every feature to the given columns, with -1 for a missing sample.
func (y *layer) keepSamples(columns []int) {
	gather := func(kept, values []float32) {
		for k, column := range columns {
			if kept[k] = nan; column >= 0 {
				kept[k] = values[column]
			}
		}
	}
	grows := len(columns) > len(y.samples)
	if grows {
		y.remake(len(columns), gather)
	}
	inPlace := !grows && !slices.Equal(columns, indexes(len(y.samples)))
	parallel.Ranges(len(y.features), func(from, to int) {
		kept := make([]float32, len(columns))
		for i := from; i < to; i++ {
			pages.Touch()
			f := &y.features[i]
			if f.Values != nil && inPlace {
				gather(kept, f.Values)
				f.Values = slices.Clip(f.Values[:copy(f.Values, kept)])
			}
			if y.name != layerMutations {
				f.dropUnusedLevels()
			}
		}
	})
}
