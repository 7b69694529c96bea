package mixed

import (
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/pairs"
)

// Data is what a Model is estimated from.
type Data struct {
	Samples int
	// Covariates counts the columns that all others were made orthogonal to, besides the intercept.
	Covariates int
	Groups     []Group
	// Others are the columns that only blankets draw on, such as those of mutations.
	Others []Column
}

// Group is the columns of one layer and type, each of unit length.
type Group struct {
	Columns  []Column
	Discrete bool
}

func (d Data) free() int { return d.Samples - 1 - d.Covariates }

// Estimate returns the model of the groups whose samples are not independent, or
// nil if there is none. A group that has no part in the covariance would dilute it.
//
// Discrete groups say less of the factors, so they count only for what is left once
// the data are whitened for the continuous ones.
func Estimate(d Data) *Model {
	model := new(Model)
	var dependent []Group
	for _, discrete := range []bool{false, true} {
		before := len(dependent)
		for _, group := range d.Groups {
			if group.Discrete == discrete && d.dependent(group, model) {
				dependent = append(dependent, group)
			}
		}
		if len(dependent) > before {
			model = d.fit(dependent)
		}
	}
	if len(dependent) == 0 {
		return nil
	}
	return model
}

const (
	// MostMembers is how many variables the directions are computed from. More would
	// resolve only factors too weak to matter.
	MostMembers = 8192
	// mostDirections, with the spare ones of pairs.Components, fills three panels of
	// the kernel. In real cohorts the last are within a fifth of the rest.
	mostDirections = 184
	// mostProbes gives each variance to within 5%.
	mostProbes = 1024
	// passes of subspace iteration suffice, since directions of like variance may mix freely.
	passes = 3
	// leastShrink leaves float32 values enough digits.
	leastShrink = 1e-3
	// After three rounds the variances no longer change. lastPower is as in shrink.
	rounds, lastPower = 3, 1.13
)

// Products estimates the multiply-adds of a model of n samples of p variables, and of
// whitening them all.
func Products(n, p float64) float64 {
	members, directions := min(p, MostMembers), min(n, p/3, mostDirections)
	return n * (directions*((4*passes+4*rounds)*members+2*p) + (rounds+2)*min(p, mostProbes)*min(p, MostPooled))
}

// fit takes the directions from the groups' principal components. Their own
// variances would count the network's hubs and modules as hidden, so it takes those
// of the residuals given blankets. Blankets are better in whitened data, so the two
// are estimated in turn, from a start that flattens every component above the noise.
func (d Data) fit(groups []Group) *Model {
	groups = balanced(groups, MostMembers)
	members := columnsOf(groups)
	// Some directions must be left, to show the variance that is not shared.
	count := min(mostDirections, d.free()*9/10, len(members)/3)
	probes := d.newProbes(groups, new(Model), count, mostProbes)
	m := d.flattening(members, count)
	components, aspect := m.Directions, float64(d.free())/float64(len(members))
	strong := 3 + 1.5*aspect // more variance than a module gives its own component
	var variances []float64
	var arena pages.Arena
	defer arena.Free() // if a round fails, as on a full disk
	for round := range rounds {
		power := 1.0
		if round == rounds-1 {
			power = lastPower
		}
		residuals := m.inverse().whiten(probes.residuals(m), d.Samples, &arena)
		var ordinary float64
		variances, ordinary = probes.variances(residuals)
		// With more samples than variables, components mix the factors with the network's
		// own modules. If only a few stand out, they are turned toward the factors.
		const few = 10
		if leading := slices.IndexFunc(variances, func(d float64) bool { return d < strong }); aspect > 1 && leading > 0 && leading <= few {
			var along []float64
			m.Directions, along = probes.refine(m.Directions, components, leading, residuals)
			for k, variance := range along {
				variances[k] = max(variance/ordinary-aspect, 1)
			}
		}
		m.shrink(variances, aspect, power)
		m.limit(m.loadings(members, d.Samples))
		arena.Free()
	}

	m.Unadjusted = effective(d.Samples, variances)
	for k, variance := range variances {
		if k == 0 || variance > strong {
			m.Broad++
		}
		variances[k] = min(variance*float64(m.Shrinks[k]*m.Shrinks[k]), 1)
	}
	m.Effective, m.Weights = effective(d.Samples, variances), m.weights(members, d.Samples)
	return m
}

// flattening returns the model that brings so many of the members' principal components
// down to the Marchenko-Pastur edge, the most that independent variables would give.
func (d Data) flattening(members []Column, count int) *Model {
	m := &Model{Directions: pairs.Components(valuesOf(members), d.Samples, count, passes), Shrinks: make([]float32, count)}
	aspect := float64(d.free()) / float64(len(members))
	eigenvalues := make([]float64, count)
	for _, row := range m.loadings(members, d.Samples) {
		for k := range eigenvalues {
			eigenvalues[k] += aspect * float64(row[k]*row[k])
		}
	}
	// Strong factors leave the noise a small part of the variance, and its edge as low.
	// The noise is what remains once they are flattened, so a few steps find it.
	noise, edge := 1.0, (1+math.Sqrt(aspect))*(1+math.Sqrt(aspect))
	for range passes {
		var flattened float64
		for _, eigenvalue := range eigenvalues {
			flattened += max(eigenvalue-noise*edge, 0) / float64(d.free())
		}
		noise = max(1-flattened, leastShrink*leastShrink)
	}
	// Only the first goes all the way down. A real spectrum has no gap, and would lose its signal.
	power := 1 - math.Log(noise)/math.Log(max(eigenvalues[0]/edge, 2))
	for k, eigenvalue := range eigenvalues {
		m.Shrinks[k] = float32(min(max(math.Pow(edge/eigenvalue, power/2), leastShrink), 1))
	}
	return m
}

func (m *Model) loadings(columns []Column, samples int) [][]float32 {
	return kernel.MatrixOf(m.Directions, samples).Packed().Of(valuesOf(columns), samples).Vectors()
}

// shrink sets w² = (own + d^(1-power)) / (own + d) for a direction of variance d.
//
// With own = 0 and a power of 1, that is the mixed model's 1/d. But a blanket's
// members are noisy along the same directions as the response, so they explain less
// of it there, and a higher power discounts that. own stands for what the variables
// add to a direction that was computed from them, which is their signal and must stay.
func (m *Model) shrink(variances []float64, own, power float64) {
	for k, d := range variances {
		m.Shrinks[k] = float32(math.Sqrt((own + math.Pow(d, 1-power)) / (own + d)))
	}
}

// limit keeps the members' variance along each direction at or above that of
// independent variables. Below it they would all seem to oppose one another, and
// the adjustment would create edges.
func (m *Model) limit(loadings [][]float32) {
	squares, independent := make([]float64, len(m.Shrinks)), make([]float64, len(m.Shrinks))
	for _, row := range loadings {
		left := 1.0 // of the member's variance, once whitened
		for k, shrink := range m.Shrinks {
			left -= float64((1 - shrink*shrink) * row[k] * row[k])
		}
		for k := range m.Shrinks {
			square := float64(row[k] * row[k])
			squares[k], independent[k] = squares[k]+square, independent[k]+square*max(left, 0)
		}
	}
	for k := range m.Shrinks {
		least := math.Sqrt(independent[k]) / max(squares[k], math.SmallestNonzeroFloat32)
		m.Shrinks[k] = min(max(m.Shrinks[k], float32(least), leastShrink), 1)
	}
}

// effective returns (Σd)²/Σd² over all directions, of which those not listed have
// d = 1. The correlation of two independent variables has the variance 1/effective.
func effective(samples int, variances []float64) float64 {
	sum := float64(samples - len(variances))
	squares := sum
	for _, d := range variances {
		sum, squares = sum+d, squares+d*d
	}
	return sum * sum / squares
}

// weights returns one over each sample's root mean square once whitened, pulled toward 1 as far
// as chance explains their spread.
func (m *Model) weights(columns []Column, samples int) (weights []float32) {
	// One imagined column of ones keeps a sample with no value at 1.
	sums, counts := slices.Repeat([]float64{1}, samples), slices.Repeat([]float64{float64(len(columns) + 1)}, samples)
	for _, column := range m.whitener(samples).each(columns) {
		scale := float64(samples-len(column.Missing)) / max(float64(kernel.Dot32(column.Values, column.Values)), 1e-12)
		for sample, value := range column.Values[:samples] {
			sums[sample] += scale * float64(value*value)
		}
		for _, sample := range column.Missing {
			counts[sample]--
		}
	}
	var spread, chance float64
	for sample, count := range counts {
		sums[sample] = math.Log(sums[sample] / count)
		// The variance is 2/count for independent columns; linked ones have about twice that.
		spread, chance = spread+sums[sample]*sums[sample], chance+4/count
	}
	for _, logSquare := range sums {
		weights = append(weights, float32(math.Exp(-max(1-chance/spread, 0)*logSquare/2)))
	}
	return weights
}

// Spaced returns at most so many of the items, evenly spaced, and the rest.
func Spaced[T any](items []T, most int) (chosen, rest []T) {
	rest = slices.Grow(rest, max(len(items)-most, 0))
	owed := 0
	for _, item := range items {
		if owed += most; owed >= len(items) {
			chosen, owed = append(chosen, item), owed-len(items)
		} else {
			rest = append(rest, item)
		}
	}
	return chosen, rest
}

// balanced keeps at most so many columns, shared as evenly as the groups' sizes
// allow, so that a small layer's factors are seen beside a large one's.
func balanced(groups []Group, most int) []Group {
	groups = slices.Clone(groups)
	slices.SortStableFunc(groups, func(a, b Group) int { return len(a.Columns) - len(b.Columns) })
	for g := range groups {
		groups[g].Columns, _ = Spaced(groups[g].Columns, most/(len(groups)-g))
		most -= len(groups[g].Columns)
	}
	return groups
}

func columnsOf(groups []Group) (columns []Column) {
	for _, group := range groups {
		columns = append(columns, group.Columns...)
	}
	return columns
}
