package read

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read/internal/table"
)

// orientMatrix turns a layer's matrix if its own names show that its rows are
// the samples. If they only suggest it, it leaves a doubt for orientLayers.
func (l *loader) orientMatrix(y *layer, name, corner string) {
	rows := y.featureNames()
	switch {
	case y.oriented || mostly(y.samples, isSampleID):
	case l.SamplesInRows:
		y.transpose()
	case mostly(rows, isSampleID) || mostly(rows, numberedSample.MatchString) && !mostly(y.samples, numberedSample.MatchString) ||
		looksLikeFeatures(y.samples) && !looksLikeFeatures(rows):
		l.turn(y, name)
	case !looksLikeFeatures(rows):
		if !l.VariablesInRows {
			y.doubt = signOfSamplesInRows(y, corner)
		}
		return
	}
	y.oriented = true
}

func (l *loader) turn(y *layer, name string) {
	y.transpose()
	l.notef("The rows of the %s layer name samples, so each column is read as a feature.", name)
}

// mostSamples is beyond the size of a cohort, and below that of a transcriptome.
const mostSamples = 15_000

// catalogued matches the ids of features in common databases. Unlike featureID it
// proves nothing, since a sample can be called P00001 too.
var catalogued = regexp.MustCompile(`^([OPQ]\d[A-Z\d]{3}\d|[NX][MRP]_\d{6,}.*|(MIMAT|FBgn|WBGene|rs)\d+|AT\dG\d{5}|(?i:(\w{3}-)?(mir|let)-.+|(otu|asv)[-_.]?\d+))$`)

// signOfSamplesInRows returns a reason to doubt that the rows are features, if
// nothing speaks for the usual layout.
func signOfSamplesInRows(y *layer, corner string) string {
	rows, columns, folded := y.featureNames(), y.samples, table.Fold(corner)
	likeSamples := func(ids []string) bool {
		return mostly(ids, numberedSample.MatchString) || mostly(ids, isNumberedID) || mostly(ids, briefSample.MatchString) && stems(ids) <= 2
	}
	rowsHaveLevels, columnsHaveLevels := y.sideWithLevels()
	switch {
	case len(rows) < 2 || featureHeaders[folded] || symbolHeaders[folded] || likeSamples(columns):
		return ""
	case len(columns) > max(mostSamples, len(rows)):
		return "it has more columns than a cohort has samples"
	case len(rows) > mostSamples || rowsHaveLevels || mostly(rows, briefFeature.MatchString):
		return ""
	case columnsHaveLevels:
		return "its columns differ in level, as genes do, and its rows do not"
	case (looksLikeSymbols(rows) || mostly(rows, catalogued.MatchString)) && !looksLikeSymbols(columns):
		return ""
	case namesSamples(corner) && folded != "id" && !strings.Contains(folded, "row") && !strings.Contains(folded, "index"):
		return "its first column is headed " + corner
	case likeSamples(rows):
		return "its rows have names like " + table.Clip(rows[0])
	case mostly(columns, briefFeature.MatchString) || looksLikeSymbols(columns) && stems(rows) == 1:
		return "its header has names like " + table.Clip(columns[0])
	}
	return ""
}

// sideWithLevels finds the genes by their values, unless those are centred. One
// gene is above another in nearly all samples, which is not so the other way.
func (y *layer) sideWithLevels() (rows, columns bool) {
	const least, most, clearly = 20, 200, 0.7
	height, width := min(len(y.features), most), min(len(y.samples), most)
	across := steadiness(width, height, func(column, row int) float32 { return y.features[row].Values[column] })
	down := steadiness(height, width, func(row, column int) float32 { return y.features[row].Values[column] })
	enough := min(height, width) >= least
	return enough && down > max(clearly, 2*across), enough && across > max(clearly, 2*down)
}

// steadiness is 1 if each of some lines is above the next at all places, or
// below it at all, and near 0 if that is left to chance.
func steadiness(lines, places int, value func(line, place int) float32) float64 {
	var steady, compared float64
	for line := 1; line < lines; line++ {
		var balance float64
		for place := range places {
			if step := value(line, place) - value(line-1, place); step != 0 && !isNaN(step) {
				balance, compared = balance+math.Copysign(1, float64(step)), compared+1
			}
		}
		steady += math.Abs(balance)
	}
	return steady / max(compared, 1)
}

// orientLayers settles the matrices that did not show their own orientation, by
// the names that they share with other layers. A doubt that remains is an error.
func (l *loader) orientLayers() error {
	for slices.ContainsFunc(l.layers, l.orientByKnownSamples) || slices.ContainsFunc(l.layers, l.orientByOtherMatrices) {
	}
	for _, y := range l.layers {
		if !y.oriented && y.doubt != "" && !l.Reread {
			return &dataset.InputError{
				File: y.file, Problem: "the " + y.name + " matrix seems to have one row a sample, because " + y.doubt,
				Remedy: "give --samples-in-rows if each row is a sample, or --variables-in-rows if each is a gene or other feature",
			}
		}
	}
	return nil
}

// orientByKnownSamples finds the side that names the samples of the oriented
// layers, and reports whether it settled anything.
func (l *loader) orientByKnownSamples(y *layer) bool {
	if y.oriented {
		return false
	}
	known := l.namesBeside(y, true, (*layer).sampleNames)
	rows, columns := l.shareIn(known, y.featureNames()), l.shareIn(known, y.samples)
	if rows > 10*columns { // numbered genes may share some ids with numbered samples
		l.turn(y, y.name)
	}
	y.oriented = rows+columns > 0
	return y.oriented
}

// orientByOtherMatrices is the same where those may be turned too. Layers that
// share their rows alone could also be two cohorts, so turning needs a doubt.
func (l *loader) orientByOtherMatrices(y *layer) bool {
	if y.oriented {
		return false
	}
	columns, rows := l.namesBeside(y, false, (*layer).sampleNames), l.namesBeside(y, false, (*layer).featureNames)
	shared := func(names []string) bool { return l.shareIn(columns, names)+l.shareIn(rows, names) > 0 }
	onlyFitsTurned := l.shareIn(columns, y.featureNames()) > 0 && l.shareIn(rows, y.samples) == 0
	switch {
	case !shared(y.featureNames()):
		y.oriented = shared(y.samples)
	case (onlyFitsTurned || y.doubt != "") && l.shareIn(columns, y.samples) == 0:
		l.turn(y, y.name)
		y.oriented = true
	}
	return y.oriented
}

func (y *layer) sampleNames() []string { return y.samples }

// namesBeside collects one side's names, as patients, from the other layers
// that are oriented or from those that are not.
func (l *loader) namesBeside(y *layer, oriented bool, side func(*layer) []string) map[string]bool {
	names := map[string]bool{}
	for _, other := range l.layers {
		if other != y && other.oriented == oriented {
			for _, id := range side(other) {
				names[l.identify(id).patient] = id != ""
			}
		}
	}
	return names
}

func (l *loader) shareIn(patients map[string]bool, ids []string) float64 {
	var count float64
	for _, id := range ids {
		if patients[l.identify(id).patient] {
			count++
		}
	}
	return count / float64(max(len(ids), 1))
}
