package read

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/naming"
)

func (l *loader) indexNames() {
	if l.names == nil {
		l.named = l.featuresWhere(func(*feature) bool { return true })
		l.names = naming.New(len(l.named), func(v int32) (string, string) { return l.named[v].Name, l.named[v].Layer })
	}
}

// match returns the features that a name, a layer or a glob stands for.
func (l *loader) match(flag, pattern string) (matches []*feature, err error) {
	l.indexNames()
	pattern = strings.TrimSpace(pattern)
	for _, v := range l.names.Select(pattern) {
		matches = append(matches, l.named[v])
	}
	if matches != nil {
		return matches, nil
	}
	names := make([]string, len(l.named))
	for v, f := range l.named {
		names[v] = f.Name
	}
	return nil, &dataset.InputError{
		Problem: fmt.Sprintf("--%s names %q, and there is no such variable", flag, pattern),
		Remedy:  l.names.Remedy(pattern, "the variables are "+some(names, 8)),
	}
}

func (l *loader) featuresWhere(test func(*feature) bool) (features []*feature) {
	for _, y := range l.layers {
		for i := range y.features {
			if test(&y.features[i]) {
				features = append(features, &y.features[i])
			}
		}
	}
	return features
}

// markCovariates finds the covariates: the columns that are named, and all
// those of a --covariates file none of whose columns is.
func (l *loader) markCovariates(context.Context) error {
	inFile := func(f *feature) bool { return f.Layer == layerCovariates }
	for _, f := range l.featuresWhere(inFile) {
		f.keepIfGroups()
	}
	named := false
	for i, name := range slices.Concat(l.covariateColumns, l.AdjustFor) {
		flag := "covariates"
		if i >= len(l.covariateColumns) {
			flag = "adjust-for"
		}
		matches, err := l.match(flag, name)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(matches, inFile) {
			matches, named = slices.DeleteFunc(matches, func(f *feature) bool { return !inFile(f) }), true
		}
		for _, f := range matches {
			if f.keepIfGroups(); f.Dropped != "" && len(matches) == 1 {
				return &dataset.InputError{Problem: fmt.Sprintf("%s cannot be a covariate: it is %s", f.Name, f.Dropped), Remedy: fmt.Sprintf("give --type %q if it holds labels", f.Name+"=categorical")}
			}
			f.covariate = f.Dropped == ""
		}
	}
	used, why := 0, ""
	for _, f := range l.featuresWhere(inFile) {
		switch {
		case named && !f.covariate:
			f.Dropped = "not named as a covariate"
		case f.Dropped != "":
			l.notef("The column %s of %s is no covariate: it is %s.", f.bareName(), l.covariateFile, f.Dropped)
			why = cmp.Or(why, fmt.Sprintf(" (%s is %s)", f.bareName(), f.Dropped))
		default:
			f.covariate = true
			used++
		}
	}
	if l.covariateFile != "" && used == 0 {
		return &dataset.InputError{File: l.covariateFile, Problem: "no column can be a covariate" + why, Remedy: "give a table with sample ids and at least one column of numbers or labels"}
	}
	return nil
}

// keepIfGroups brings back labels that are too many for a node, such as a large
// cohort's plates. Left out as a covariate, they would go unadjusted.
func (f *feature) keepIfGroups() {
	if f.Dropped != droppedText && f.Dropped != droppedID || f.Levels == nil {
		return
	}
	present := len(slices.DeleteFunc(slices.Clone(f.Values), isNaN))
	if f.Dropped == droppedText && 2*len(f.Levels) <= present || groupHeader.MatchString(f.Name) && !idHeader.MatchString(f.Name) && !namesSamples(f.bareName()) {
		f.Dropped = ""
	}
}

// selectFeatures drops features by name, then by level, then by variance.
func (l *loader) selectFeatures(ctx context.Context) error {
	if err := cmp.Or(l.selectGenes(ctx), l.selectByName()); err != nil {
		return err
	}
	l.spareWanted()
	for _, y := range l.layers {
		if l.MinExpression != 0 && (y.name == layerExpression || y.name == layerMiRNA || y.name == layerTable) {
			for _, f := range y.candidates() {
				if mean, _ := moments(f.Values); float64(mean) < l.MinExpression {
					f.Dropped = "mean below --min-expression"
				}
			}
		}
		if most := l.mostVariable(y); most > 0 {
			y.keepMostVariable(most)
		}
		y.releaseDropped()
	}
	return nil
}

// mostVariable returns a layer's --top-variance, or 0.
func (l *loader) mostVariable(y *layer) int {
	if y.name == layerClinical || y.name == layerMutations {
		return l.topVariance[y.title()]
	}
	return cmp.Or(l.topVariance[y.title()], l.topVariance[anyLayer])
}

// spareWanted marks the features that a target or a rule names. A layer or a pattern
// spares nothing, and a name that is unknown is for the rule to refuse.
func (l *loader) spareWanted() {
	if len(l.topVariance) == 0 {
		return
	}
	for _, name := range slices.Concat(l.Wanted, l.Earlier.Spared) {
		l.indexNames()
		for _, v := range l.names.Named(name) {
			if f := l.named[v]; !slices.Contains(l.report.Spared, f.Name) {
				f.spared, l.report.Spared = true, append(l.report.Spared, f.Name)
			}
		}
	}
}

// deselect drops a feature that is still a variable.
func (f *feature) deselect(reason string) {
	if f.Dropped == "" && !f.covariate {
		f.Dropped = reason
	}
}

func (l *loader) selectByName() error {
	selected, touched := map[*feature]bool{}, map[string]bool{}
	for _, pattern := range l.Select {
		matches, err := l.match("select", pattern)
		if err != nil {
			return err
		}
		for _, f := range matches {
			selected[f], touched[f.Layer] = true, true
		}
	}
	for _, f := range l.featuresWhere(func(f *feature) bool { return touched[f.Layer] && !selected[f] && !f.wanted }) {
		f.deselect("not in --select")
	}
	for _, pattern := range l.Exclude {
		matches, err := l.match("exclude", pattern)
		if err != nil {
			return err
		}
		for _, f := range matches {
			f.deselect("in --exclude")
		}
	}
	return nil
}

// candidates returns the numeric features that are still variables.
func (y *layer) candidates() (features []*feature) {
	for i := range y.features {
		if f := &y.features[i]; f.Dropped == "" && !f.covariate && f.fault == nil && f.Kind != dataset.Survival && (f.Levels == nil || y.name == layerMutations) {
			features = append(features, f)
		}
	}
	return features
}

func (y *layer) keepMostVariable(most int) {
	type ranked struct {
		*feature
		variance float32
	}
	candidates := y.candidates()
	features := make([]ranked, len(candidates))
	parallel.Ranges(len(features), func(from, to int) {
		for i := from; i < to; i++ {
			features[i].feature = candidates[i]
			_, features[i].variance = moments(candidates[i].Values)
		}
	})
	slices.SortFunc(features, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.variance, a.variance), cmp.Compare(a.Name, b.Name)) })
	for _, f := range features[min(most, len(features)):] {
		if !f.spared {
			f.Dropped = "not among the most variable"
		}
	}
}

// releaseDropped lets a mostly dropped layer's memory go: features share
// blocks of it, which one survivor would hold.
func (y *layer) releaseDropped() {
	kept := y.candidates()
	if y.name == layerMutations || len(kept) == 0 || 4*len(kept) >= len(y.features) {
		return
	}
	for i := range y.features {
		if y.features[i].Dropped != "" {
			y.features[i].Values = nil
		}
	}
	y.remake(len(kept[0].Values), func(values, old []float32) { copy(values, old) })
}
