package read

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/naming"
)

const (
	layerTable       = "" // a plain table, whose variables have no prefix
	layerExpression  = dataset.LayerExpression
	layerMethylation = dataset.LayerMethylation
	layerMutations   = dataset.LayerMutations
	layerCopyNumber  = dataset.LayerCopyNumber
	layerProtein     = dataset.LayerProtein
	layerMiRNA       = dataset.LayerMiRNA
	layerClinical    = dataset.LayerClinical
	layerCovariates  = "covariates"
)

var layerNames = []string{layerExpression, layerMethylation, layerMutations, layerCopyNumber, layerProtein, layerMiRNA, layerClinical}

func layerOrder(name string) int {
	if name == layerCovariates {
		return len(layerNames)
	}
	return slices.Index(layerNames, name)
}

// isAssay is true for the layers whose values are all numbers of one kind.
func isAssay(name string) bool { return slices.Contains(layerNames, name) && name != layerClinical }

var nan = float32(math.NaN())

func isNaN(value float32) bool { return value != value }

func isWhole(value float32) bool { return float64(value) == math.Trunc(float64(value)) }

// A layer is the content of one file, or of one kind of file in a download.
type layer struct {
	name   string
	part   string // tells apart two layers of one name
	file   string
	layout string
	// samples are as the file spells them, and empty if it names none.
	samples  []string
	features []feature
	// arena holds the features' values, and those of no other layer.
	arena *pages.Arena
	// matrix is whether features are rows of an assay, not columns named by a person.
	matrix bool
	// oriented is whether the file itself showed which side the samples are on.
	oriented bool
	// chosen is whether --columns said which columns are samples.
	chosen bool
	// doubt is a sign, short of proof, that the rows of a matrix are samples.
	doubt string
	// scale is what the file says of its values, if anything.
	scale string
}

// A feature is a variable on its way to the dataset. Until nameFeatures, its
// Name is the id in the file.
type feature struct {
	dataset.Variable
	// id is the file's name for a row of a matrix, where Name is a gene symbol.
	id string
	// symbols holds the feature's genes, as a file or a probe map lists them.
	symbols string
	// fault is an error that counts only if the feature is selected.
	fault     error
	covariate bool
	// typed is whether --type gave its kind, and spared whether it is kept however little it varies.
	typed, spared bool
	// wanted is true for an outcome that --survival names, which --select need not.
	wanted bool
}

// title is the layer's name in reports.
func (y *layer) title() string {
	switch {
	case y.name == layerTable:
		return "table"
	case y.part != "":
		return y.name + " (" + y.part + ")"
	}
	return y.name
}

// keepColumns cuts a layer down to some of its samples, before the join.
func (y *layer) keepColumns(columns []int) {
	if len(columns) < len(y.samples) {
		y.keepSamples(columns)
		y.samples = pick(y.samples, columns)
	}
}

// remake gives each feature that has values new ones of a length, and frees the old.
func (y *layer) remake(length int, fill func(values, old []float32)) {
	var features []*feature
	for i := range y.features {
		if y.features[i].Values != nil {
			features = append(features, &y.features[i])
		}
	}
	defer y.arena.Detach().Free()
	for i, values := range y.arena.Arrays(len(features), length, func(i int, values []float32) { fill(values, features[i].Values) }) {
		features[i].Values = values
	}
}

func layerTitle(name string) string { return cmp.Or(name, "table") }

// described is the layer's name in a sentence.
func (y *layer) described() string {
	if y.name == layerTable {
		return "the table"
	}
	return "the " + y.title() + " layer"
}

// bareName is a named feature's name without its layer.
func (f *feature) bareName() string { return naming.Bare(f.Name, f.Layer) }

// moments returns the mean and variance of the values that are present, or
// minus infinity for both if there are none.
func moments(values []float32) (mean, variance float32) {
	pages.Touch()
	var n, sum, squares float64
	for _, v := range values {
		if !isNaN(v) {
			n, sum = n+1, sum+float64(v)
		}
	}
	if n == 0 {
		return float32(math.Inf(-1)), float32(math.Inf(-1))
	}
	for _, v := range values {
		if !isNaN(v) {
			squares += (float64(v) - sum/n) * (float64(v) - sum/n)
		}
	}
	return float32(sum / n), float32(squares / max(1, n-1))
}

// mostly reports whether more than half of cells pass test, judging a long
// list by a few hundred of them.
func mostly(cells []string, test func(string) bool) bool {
	tried, passed := 0, 0
	for i := 0; i < len(cells); i += 1 + len(cells)/500 {
		if tried++; test(cells[i]) {
			passed++
		}
	}
	return 2*passed > tried
}

// columnOf returns one column of some rows.
func columnOf(rows [][]string, j int) []string {
	column := make([]string, len(rows))
	for i, row := range rows {
		column[i] = row[j]
	}
	return column
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func pick[T any](all []T, places []int) []T {
	picked := make([]T, len(places))
	for i, index := range places {
		picked[i] = all[index]
	}
	return picked
}

// indexes returns 0 to n-1.
func indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func countOf[T any](values []T, test func(T) bool) (n int) {
	for _, v := range values {
		n += boolToInt(test(v))
	}
	return n
}
