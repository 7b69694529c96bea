package prepare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/glm"
)

// MinSamples is the fewest samples that can be analysed.
const MinSamples = 10

// Options says how to prepare variables.
type Options struct {
	NormalScores     bool // for continuous variables
	SplitMethylation bool // by 2-means, where a probe has two modes
	MinCarriers      int
	MaxMissing       float64
	// MaxClasses, unless 0, merges the smaller levels of a response to so many.
	// A multinomial fit costs the fourth power of its classes.
	MaxClasses int
	// Segments makes one variable of the genes whose copy number changes together.
	Segments bool
}

// Variable is an input variable and what became of it.
type Variable struct {
	Name, Layer string
	Kind        dataset.Kind
	Dropped     string // why it is not used; the fields below are then unset
	Missing     int
	Values
	// Minority is the size of a discrete response's smallest class, or an outcome's events.
	Minority int
	// Levels are those of a discrete or ordered variable. The first is the reference.
	Levels []Level

	// Genes, Aliases and Locus are the input's.
	Genes, Aliases []string
	Locus          *dataset.Locus
	// Members names the inputs that a group stands for. It has the values of the first.
	Members []string
	// Correlation is a member's with its group.
	Correlation float64
	Outcome     *dataset.Outcome

	// Input is the place, in name order, of the input whose values it has.
	Input int
	// Original is the index of the variable that a decoy copies.
	Original int

	Scale *Scale

	regrouped, scored, cut bool
	print                  fingerprint
}

// Values are a variable's, as its tests take them. Response differs from Predictor for a
// number with many ties, which as a response is cut in two, and for a factor of more than
// MaxClasses levels. An outcome has no Predictor.
type Values struct{ Response, Predictor *glm.Variable }

// Data is a prepared dataset.
type Data struct {
	Samples    int
	Order      []int      // each sample's index in the dataset, once its replicates are merged
	Variables  []Variable // all of the input's and their groups, in name order
	Covariates []Variable
	// Burden is log(1 + the number of mutated genes), or nil.
	Burden *glm.Variable
	// NormalScores is that of the Options.
	NormalScores bool
	Notes        []string
	// Cohorts are the groups of samples to compare, which are levels of the covariate By.
	Cohorts []Cohort
	By      string
	// Strata names the covariates that also stratify the outcomes.
	Strata     []string
	strata     []float32 // each sample's
	hasOutcome bool
	// burdenNotes is where those go among the Notes.
	burdenNotes int
	options     Options
}

// All prepares a whole dataset. Faults of the input are *dataset.InputError.
//
// It takes the steps that a cluster can take apart, each on some parts of the data.
func All(d *dataset.Dataset, options Options) (*Data, error) {
	data, inputs, err := begin(d, options)
	if err != nil {
		return nil, err
	}
	found := data.FindSegments(slices.All(inputs))
	data.Finish(data.Prepare(inputs, 0, found.Silent(len(inputs))), found)
	return data, nil
}

// Prepare takes a run of the inputs, from the place of the first on. silent is that of the Segments.
func (d *Data) Prepare(inputs []*dataset.Variable, first int, silent []bool) []Variable {
	variables := make([]Variable, len(inputs))
	parallel.Ranges(len(inputs), func(from, to int) {
		p := d.newPreparer(d.options)
		for i := from; i < to; i++ {
			v := &variables[i]
			if silent[first+i] {
				*v = described(inputs[i], InTheSegment)
			} else {
				*v = p.variable(inputs[i])
			}
			if v.Input = first + i; v.Predicts() {
				v.cut, v.print = v.Response != v.Predictor && !v.Predictor.Discrete, fingerprintOf(v.Predictor, p.values)
			}
		}
	})
	return variables
}

// Finish gives the data all its variables, and groups them. It reads none of their Values.
func (d *Data) Finish(variables []Variable, found Segments) {
	groups := newGrouping(variables, found)
	findIdentical(variables, groups.addTwin)
	d.Variables = groups.join()
	d.describeGroups()
	d.noteOutcomes()
	d.describe()
}

// Named prepares only the named variables, in the order given, for one test.
// It drops no variable for being rare, incomplete or identical to another.
func Named(d *dataset.Dataset, options Options, names []string) (*Data, error) {
	data, inputs, err := begin(d, options)
	if err != nil {
		return nil, err
	}
	// A group's name is known only once all variables are prepared, which few tests need.
	groups := sync.OnceValues(func() (*Data, error) { return All(d, options) })
	lenient := options
	lenient.MinCarriers, lenient.MaxMissing, lenient.MaxClasses = 1, 1, 0
	p := data.newPreparer(lenient)
	for _, name := range names {
		input, err := find(inputs, name)
		if err != nil {
			if all, _ := groups(); all != nil {
				input, err = find(inputs, all.measured(name))
			}
		}
		if err != nil {
			return nil, err
		}
		data.Variables = append(data.Variables, p.variable(input))
	}
	return data, nil
}

// begin does what does not depend on any one variable. It returns the
// variables in name order.
func begin(d *dataset.Dataset, options Options) (data *Data, inputs []*dataset.Variable, err error) {
	outline, parts, err := Split(d)
	if err != nil {
		return nil, nil, err
	}
	if data, err = outline.Begin(options); err != nil {
		return nil, nil, err
	}
	inputs = slices.Concat(parts...)
	data.SetBurden(data.FindBurden(slices.All(inputs)))
	return data, inputs, nil
}

// Begin returns the data without its variables and its burden.
func (o *Outline) Begin(options Options) (_ *Data, err error) {
	if err := o.Head.Validate(); err != nil {
		return nil, err
	}
	data, covariates := &Data{Notes: slices.Clone(o.Notes), NormalScores: options.NormalScores, options: options}, byName(o.Head.Covariates)
	order := data.withCovariates(dataset.SampleOrder(o.Head.Samples, nil), covariates)
	if order, err = data.splitCohorts(order, covariates); err != nil {
		return nil, err
	}
	if data.Samples = len(order); data.Samples < MinSamples {
		return nil, &dataset.InputError{
			Problem: strings.Join(append(data.Notes, fmt.Sprintf("too few samples: there are %d, and at least %d are needed", len(order), MinSamples)), " "),
			Remedy:  "add samples, leave out the layer that has fewest, or give --variables-in-rows if the table's columns are its samples",
		}
	}
	data.Order, data.burdenNotes = order, len(data.Notes)
	data.hasOutcome = slices.ContainsFunc(o.Parts, func(part Part) bool { return part.Outcomes })
	data.stratify(covariates, order)
	return data, data.addCovariates(covariates)
}

func byName(variables []dataset.Variable) []*dataset.Variable {
	sorted := make([]*dataset.Variable, len(variables))
	for i := range variables {
		sorted[i] = &variables[i]
	}
	slices.SortFunc(sorted, func(a, b *dataset.Variable) int { return cmp.Compare(a.Name, b.Name) })
	return sorted
}

func (d *Data) note(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

func (d *Data) describe() {
	var incomplete, cut, regrouped int
	layerUsed := map[string]bool{}
	for i := range d.Variables {
		v := &d.Variables[i]
		if before := &d.Variables[max(i-1, 0)]; i == 0 || v.Layer != before.Layer || before.Dropped != "" {
			layerUsed[v.Layer] = layerUsed[v.Layer] || v.Dropped == ""
		}
		if !v.Predicts() {
			continue
		}
		if v.Missing > 0 {
			incomplete++
		}
		if v.cut {
			cut++
		}
		if v.regrouped {
			regrouped++
		}
	}
	for _, layer := range slices.Sorted(maps.Keys(layerUsed)) {
		if !layerUsed[layer] && layer != "" {
			d.note("No variable of the %s layer can be used; nodes.tsv gives the reasons.", layer)
		}
	}
	for _, note := range []struct {
		count int
		text  string
	}{
		{incomplete, "Variables with missing values: %d. Each test uses the samples that are complete in its own variables."},
		{cut, "Variables with one value in over 30%% of samples: %d. As responses they are cut in two, and fitted by logistic regression."},
		{regrouped, "Categorical variables whose rarest levels were merged: %d."},
	} {
		if note.count > 0 {
			d.note(note.text, note.count)
		}
	}
}
