package mixed

import (
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/pairs"
)

// probes are a sample of the variables, whose residuals given their blankets show
// what the network does not explain. A variable would agree with a component that
// it helped to make, so they are dealt into two folds, and each is measured along
// the components of the other half of the variables.
type probes struct {
	Data
	// pool holds the probes, and then the other variables that blankets may draw on.
	pool       []Column
	groups     []int          // of each probe
	sizes      []float32      // of each probe's latest residual, before it was scaled to unit length
	firstFold  int            // its number of probes
	components [2][][]float32 // for each fold, those of the other
	count      int            // of either fold's components
}

// MostPooled bounds the variables that blankets draw on.
const MostPooled = 4096

// newProbes takes the components from data whitened by the model.
func (d Data) newProbes(groups []Group, m *Model, count, most int) *probes {
	p := &probes{Data: d, count: count}
	var halves [2][]Group
	for _, group := range groups {
		even, odd := Spaced(group.Columns, len(group.Columns)/2)
		halves[0], halves[1] = append(halves[0], Group{Columns: even}), append(halves[1], Group{Columns: odd})
	}
	parallel.Go(2, func(fold int) {
		var arena pages.Arena
		defer arena.Free()
		p.components[fold] = pairs.Components(valuesOf(m.whiten(columnsOf(halves[1-fold]), d.Samples, &arena)), d.Samples, count, passes)
	})
	taken := map[*float32]bool{}
	for _, half := range halves {
		p.firstFold = len(p.pool)
		for g, group := range balanced(half, most/2) {
			for _, column := range group.Columns {
				p.pool, p.groups, taken[&column.Values[0]] = append(p.pool, column), append(p.groups, g), true
			}
		}
	}
	others := slices.DeleteFunc(append(columnsOf(d.Groups), d.Others...), func(c Column) bool { return taken[&c.Values[0]] })
	some, rest := Spaced(others, MostPooled-len(p.pool))
	p.pool, p.sizes = slices.Concat(p.pool, some, hubs(rest, p.components[0])), make([]float32, len(p.groups))
	return p
}

// If a component is a measured variable's doing, blankets must be able to hold that one.
// So they may draw on the HubsEach columns that are closest to each of the Leading ones.
const Leading, HubsEach = 32, 4

func hubs(columns []Column, components [][]float32) (chosen []Column) {
	components = components[:min(len(components), Leading)]
	dots := make([]float32, len(columns)*len(components))
	parallel.Each(len(columns), func(c int) {
		kernel.Cross32(dots[c*len(components):], columns[c].Values, components)
		pages.Touch()
	})
	var places []int32
	for _, closest := range Closest(dots, len(components)) {
		for _, c := range closest {
			if !slices.Contains(places, c.Variable) {
				places, chosen = append(places, c.Variable), append(chosen, columns[c.Variable])
			}
		}
	}
	return chosen
}

// Closest takes each column's products with so many components, and lists the HubsEach closest to each.
func Closest(products []float32, components int) (closest [][]pairs.Candidate) {
	for k := range components {
		var list pairs.Shortlist
		list.Reset(HubsEach, 0)
		for c := range len(products) / components {
			list.Add(pairs.Candidate{Variable: int32(c), Score: products[c*components+k] * products[c*components+k]})
		}
		closest = append(closest, list.Sorted())
	}
	return closest
}

// measure passes each probe's squares along its fold's components, and the mean of
// those along all other directions. Each is 1 on average if samples are independent.
func (p *probes) measure(columns []Column, use func(probe int, along []float32, rest float64)) {
	residuals, free := valuesOf(columns), float32(p.free())
	for fold, span := range [2][2]int{{0, p.firstFold}, {p.firstFold, len(residuals)}} {
		for i, along := range kernel.MatrixOf(p.components[fold], p.Samples).Packed().Of(residuals[span[0]:span[1]], p.Samples).Vectors() {
			residual := residuals[span[0]+i]
			rest := free * (kernel.Dot32(residual, residual) - kernel.Dot32(along, along)) / (free - float32(p.count))
			for k := range along {
				along[k] *= free * along[k]
			}
			use(span[0]+i, along[:p.count], float64(rest))
		}
	}
}

// variances returns that of the residuals along each component, over that along the
// other directions: falling, at least 1, and for the group in which it is largest.
// ordinary is the mean of the latter. The residuals must not be whitened.
func (p *probes) variances(residuals []Column) (variances []float64, ordinary float64) {
	type sums struct {
		along []float64
		rest  float64
	}
	groups := make([]sums, slices.Max(p.groups)+1)
	for g := range groups {
		groups[g].along = make([]float64, p.count)
	}
	p.measure(residuals, func(probe int, along []float32, rest float64) {
		group := &groups[p.groups[probe]]
		group.rest += rest
		for k, square := range along {
			group.along[k] += float64(square)
		}
	})
	variances = slices.Repeat([]float64{1}, p.count)
	for _, group := range groups {
		ordinary += group.rest / float64(len(p.groups))
		for k, sum := range falling(group.along) {
			if group.rest > 0 {
				variances[k] = max(variances[k], sum/group.rest)
			}
		}
	}
	return variances, max(ordinary, 1e-9)
}

// refine turns the leading directions toward the leading eigenvectors of XΘX', where Θ
// is the inverse covariance of the probes that their blankets imply. It returns all
// directions, and the leading ones' variances.
func (p *probes) refine(start, components [][]float32, leading int, residuals []Column) (directions [][]float32, variances []float64) {
	basis := kernel.MatrixOf(start[:leading], p.Samples)
	apply := func() *kernel.Matrix {
		loadings := basis.Packed().Of(valuesOf(p.pool[:len(residuals)]), p.Samples)
		for v, row := range loadings.Vectors() {
			for k := range row {
				row[k] /= max(p.sizes[v], 1e-2)
			}
		}
		return kernel.Mixtures(loadings, leading, valuesOf(residuals), p.Samples)
	}
	for range passes {
		basis = pairs.Orthonormal(apply().Vectors(), p.Samples)
	}
	square := kernel.Products(basis, apply())
	rows := square.Vectors()
	for i := range rows {
		for j := range i {
			rows[i][j] = (rows[i][j] + rows[j][i]) / 2
			rows[j][i] = rows[i][j]
		}
	}
	rotation := pairs.Eigenvectors(square, leading)
	for k, row := range kernel.Products(rotation, square).Vectors() {
		variances = append(variances, float64(kernel.Dot32(row, rotation.Row(k)))*float64(p.free())/float64(len(residuals)))
	}
	directions = kernel.Products(rotation, basis.Transposed(p.Samples)).Vectors()
	return pairs.Orthonormal(append(directions, components[leading:]...), p.Samples).Vectors(), variances
}

// falling returns the closest sequence that never rises, by pooling adjacent violators.
func falling(values []float64) (fitted []float64) {
	var sums []float64
	var counts []int
	for _, sum := range values {
		count := 1
		for last := len(sums) - 1; last >= 0 && sums[last]*float64(count) < sum*float64(counts[last]); last-- {
			sum, count, sums, counts = sum+sums[last], count+counts[last], sums[:last], counts[:last]
		}
		sums, counts = append(sums, sum), append(counts, count)
	}
	for i, sum := range sums {
		fitted = append(fitted, slices.Repeat([]float64{sum / float64(counts[i])}, counts[i])...)
	}
	return fitted
}
