package prepare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/words"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/glm"
)

// MaxCohorts bounds the groups of samples that a run compares.
const MaxCohorts = 50

// Cohort is one of the groups of samples that a run compares.
type Cohort struct {
	Name    string
	Samples []int // in ascending order
}

// splitCohorts finds the groups, if a covariate is Compared. It returns the samples of
// those that are large enough.
func (d *Data) splitCohorts(order []int, covariates []*dataset.Variable) ([]int, error) {
	i := slices.IndexFunc(covariates, func(v *dataset.Variable) bool { return v.Compared })
	if i < 0 {
		return order, nil
	}
	by := covariates[i]
	refuse := func(remedy, format string, args ...any) ([]int, error) {
		return nil, &dataset.InputError{Problem: fmt.Sprintf("--by %s %s", by.Name, fmt.Sprintf(format, args...)), Remedy: remedy}
	}
	if !by.Kind.Discrete() {
		return refuse("name a column of labels, such as a subtype or a mutation", "is a %s variable, and has no groups", by.Kind)
	}
	sizes := make([]int, len(by.Levels))
	for _, sample := range order {
		sizes[int(by.Values[sample])]++
	}
	order = slices.DeleteFunc(order, func(sample int) bool { return sizes[int(by.Values[sample])] < MinSamples })
	small, smallSamples, cohortOf := 0, 0, make([]int, len(sizes))
	for level, size := range sizes {
		if size >= MinSamples {
			cohortOf[level], d.Cohorts = len(d.Cohorts), append(d.Cohorts, Cohort{Name: by.Levels[level]})
		} else if size > 0 {
			small, smallSamples = small+1, smallSamples+size
		}
	}
	if count := len(d.Cohorts); count < 2 || count > MaxCohorts {
		return refuse("name another column, or merge its levels", "has %s of at least %d samples, and from 2 to %d can be compared", words.Counted(count, "group"), MinSamples, MaxCohorts)
	}
	if small > 0 {
		d.note("Samples left out because their group of %s has fewer than %d: %d, in %s.", by.Name, MinSamples, smallSamples, words.Counted(small, "group"))
	}
	for place, sample := range order {
		cohort := &d.Cohorts[cohortOf[int(by.Values[sample])]]
		cohort.Samples = append(cohort.Samples, place)
	}
	d.By = by.Name
	return order, nil
}

// OfCohort is Subset for one of the Cohorts, without the columns of covariates that are constant in it.
func (d *Data) OfCohort(cohort int) *Data {
	own := d.Subset(d.Cohorts[cohort].Samples)
	for _, covariate := range own.Covariates {
		covariate.Predictor.Columns = slices.DeleteFunc(covariate.Predictor.Columns, func(column []float32) bool {
			return slices.Min(column[:own.Samples]) == slices.Max(column[:own.Samples])
		})
	}
	own.Covariates = slices.DeleteFunc(own.Covariates, func(v Variable) bool { return len(v.Predictor.Columns) == 0 })
	return own
}

// cohortValues is one cohort's part of the current variable.
type cohortValues struct {
	Cohort
	values []float32
	ranks  ranking
}

func newCohortValues(cohorts []Cohort) (parts []cohortValues) {
	for _, cohort := range cohorts {
		parts = append(parts, cohortValues{Cohort: cohort, values: make([]float32, len(cohort.Samples))})
	}
	return parts
}

// inEachCohort lets change rewrite each cohort's part of the current values.
func (p *preparer) inEachCohort(change func(c *cohortValues)) {
	for i := range p.cohorts {
		c := &p.cohorts[i]
		for k, sample := range c.Samples {
			c.values[k] = p.values[sample]
		}
		change(c)
		for k, sample := range c.Samples {
			p.values[sample] = c.values[k]
		}
	}
}

// standardise gives a cohort's values a mean of 0 and a variance of 1.
func (c *cohortValues) standardise() {
	var count, mean, squares float64
	for _, value := range c.values {
		if !isMissing(value) {
			count++
			gap := float64(value) - mean
			mean += gap / count
			squares += gap * (float64(value) - mean)
		}
	}
	spread := cmp.Or(math.Sqrt(squares/max(count, 1)), 1)
	for k, value := range c.values {
		c.values[k] = float32((float64(value) - mean) / spread)
	}
}

// scoreCohorts is the end of numeric, with each cohort ranked on its own, so that its
// mean and its scale are lost. Ties are cut at the commonest value of all samples, or
// at a cohort's own if it does not share that one.
func (p *preparer) scoreCohorts(v *Variable) {
	bySize := func(a, b run) int { return cmp.Compare(a.size(), b.size()) }
	shared := slices.MaxFunc(p.ranks.runs, bySize).value
	commonest := func(c *cohortValues) run {
		if i := slices.IndexFunc(c.ranks.runs, func(r run) bool { return r.value == shared }); i >= 0 && c.ranks.runs[i].size() > 1 {
			return c.ranks.runs[i]
		}
		return slices.MaxFunc(c.ranks.runs, bySize)
	}
	var tied, below, above int
	p.inEachCohort(func(c *cohortValues) {
		if c.ranks.sort(c.values); c.ranks.present > 0 {
			r := commonest(c)
			tied, below, above = tied+r.size(), below+r.from, above+c.ranks.present-r.to
			c.ranks.normalScores(c.values)
		}
	})
	v.Predictor, v.scored = glm.Numeric(p.values), true
	if v.Response = v.Predictor; float64(tied) <= maxTies*float64(p.ranks.present) {
		return
	}
	low := 0
	p.inEachCohort(func(c *cohortValues) {
		if c.ranks.present == 0 {
			return
		}
		cut := commonest(c).to
		if below > above {
			cut = commonest(c).from
		}
		c.ranks.assign(c.values, run{from: 0, to: cut}, 0)
		c.ranks.assign(c.values, run{from: cut, to: c.ranks.present}, 1)
		low += cut
	})
	v.Response, v.Minority = glm.Factor(p.values, 2), min(low, p.ranks.present-low)
	if v.Minority < p.MinCarriers {
		v.Response, v.Predictor, v.Dropped = nil, nil, p.tooRare()+" within the groups"
	}
}

// rankOneCohort leaves the ranks of the cohort with the most distinct values, since each
// cohort's predictor has a scale of its own.
func (p *preparer) rankOneCohort(input *dataset.Variable) {
	p.gather(input.Values)
	p.inEachCohort(func(c *cohortValues) { c.ranks.sort(c.values) })
	widest := slices.MaxFunc(p.cohorts, func(a, b cohortValues) int { return len(a.ranks.runs) - len(b.ranks.runs) })
	if len(widest.ranks.runs) < 2 {
		return
	}
	for i := range p.values {
		p.values[i] = float32(math.NaN())
	}
	for k, sample := range widest.Samples {
		p.values[sample] = widest.values[k]
	}
	p.ranks.sort(p.values)
}
