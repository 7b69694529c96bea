// Package segments finds the genes whose copy number is gained and lost together.
//
// A change of copy number covers hundreds of neighbouring genes, whose values are then
// near copies. Each would stand in for the others in every blanket, so that none showed
// its effect on expression. A segment is such a set of genes, with the values of its
// most typical one. Segments come from the values, and need neither a gene map nor
// rows in the order of the genome.
package segments

import (
	"cmp"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/dataset"
)

// LeastCorrelation is that of each member with its segment, and with the members' mean.
const LeastCorrelation = 0.9

const (
	// Genes this like the first of a clump are within LeastCorrelation of its mean.
	clumpCorrelation = 0.96
	// Each clump is tried with so many of the nearest before it.
	mostPartners       = 8
	partnerCorrelation = 0.8
	// margin covers the rounding of float32 sums, and the samples that are later merged.
	margin = 0.002
)

// Member is a gene, by its index, and its correlation with its segment.
type Member struct {
	Gene        int
	Correlation float64
}

// Find returns the segments of two or more genes, on the given samples. A segment has
// the values of its first member, and the others follow by their likeness to it.
// The order of the genes breaks ties.
func Find(genes []*dataset.Variable, samples []int) (segments [][]Member) {
	f := finder{genes, make([][]float32, len(genes)), len(samples)}
	var arena pages.Arena
	defer arena.Free()
	parallel.Ranges(len(genes), func(from, to int) {
		for g := from; g < to; g++ {
			f.units[g] = arena.Filled(kernel.Padded(len(samples)), func(unit []float32) { standardise(unit, genes[g].Values, samples) })
			pages.Touch()
		}
	})
	all := make([]int, len(genes))
	for g := range all {
		all[g] = g
	}
	for _, c := range f.clusters(all) {
		for _, part := range f.onOneChromosome(c) {
			if len(part.genes) > 1 {
				segments = append(segments, f.members(part))
			}
		}
	}
	return segments
}

type finder struct {
	genes   []*dataset.Variable
	units   [][]float32 // whose products are correlations
	samples int
}

// standardise leaves a missing value at the mean, so genes with other gaps seem less alike.
func standardise(unit, values []float32, samples []int) {
	var sum, count, squares float64
	for i, sample := range samples {
		if unit[i] = values[sample]; unit[i]-unit[i] == 0 {
			sum, count = sum+float64(unit[i]), count+1
		}
	}
	for i, value := range unit[:len(samples)] {
		if unit[i] = 0; value-value == 0 {
			unit[i] = float32(float64(value) - sum/count)
			squares += float64(unit[i]) * float64(unit[i])
		}
	}
	if squares > 0 {
		scale := float32(1 / math.Sqrt(squares))
		for i := range unit {
			unit[i] *= scale
		}
	}
}

// cluster is a segment in the making.
type cluster struct {
	genes   []int
	sum     []float32 // of their units
	typical int
	joined  *cluster // the larger one that it became part of
}

func (c *cluster) whole() *cluster {
	for c.joined != nil {
		c = c.joined
	}
	return c
}

type link struct {
	a, b        int
	correlation float32
}

func stronger(x, y link) int {
	return cmp.Or(cmp.Compare(y.correlation, x.correlation), x.a-y.a, x.b-y.b)
}

// clusters joins clumps, the most alike first, for as long as every gene stays near its centre.
func (f finder) clusters(genes []int) (clusters []*cluster) {
	clumps, links := f.clumps(genes)
	slices.SortFunc(links, stronger)
	refused := map[[2]*cluster]bool{}
	for _, l := range links {
		a, b := clumps[l.a].whole(), clumps[l.b].whole()
		if a == b || refused[[2]*cluster{a, b}] {
			continue
		}
		both := &cluster{genes: slices.Concat(a.genes, b.genes), sum: slices.Clone(a.sum)}
		if add(both.sum, b.sum); f.centre(both) {
			*a, *b = cluster{joined: both}, cluster{joined: both}
		} else {
			refused[[2]*cluster{a, b}], refused[[2]*cluster{b, a}] = true, true
		}
	}
	seen := map[*cluster]bool{}
	for _, clump := range clumps {
		if c := clump.whole(); !seen[c] {
			seen[c], clusters = true, append(clusters, c)
		}
	}
	return clusters
}

// clumps puts each gene with the first gene of a clump that it nearly copies, or starts
// another with it. That takes a product for each gene and clump, not for each two genes.
func (f finder) clumps(genes []int) (clumps []*cluster, links []link) {
	const batchSize = 384
	var firsts [][]float32
	var correlations []float32
	for batch := range slices.Chunk(genes, batchSize) {
		before, known := len(firsts), kernel.MatrixOf(f.unitsOf(batch), f.samples).Packed().Of(firsts, f.samples).Transposed(len(batch))
		for i, g := range batch {
			correlations = append(correlations[:0], known.Row(i)[:before]...)
			for _, first := range firsts[before:] {
				correlations = append(correlations, kernel.Dot32(f.units[g], first))
			}
			var near []link
			for c, correlation := range correlations {
				if correlation >= partnerCorrelation {
					near = append(near, link{c, len(clumps), correlation})
				}
			}
			if slices.SortFunc(near, stronger); len(near) > 0 && near[0].correlation >= clumpCorrelation {
				c := clumps[near[0].a]
				c.genes = append(c.genes, g)
				add(c.sum, f.units[g])
				continue
			}
			clumps, firsts = append(clumps, &cluster{genes: []int{g}, sum: slices.Clone(f.units[g]), typical: g}), append(firsts, f.units[g])
			links = append(links, near[:min(len(near), mostPartners)]...)
		}
	}
	for _, c := range clumps {
		f.centre(c)
	}
	return clumps, links
}

// centre makes the gene nearest to the mean the typical one, if all are near enough to both.
func (f finder) centre(c *cluster) bool {
	units, dots := f.unitsOf(c.genes), make([]float32, len(c.genes))
	kernel.Cross32(dots, c.sum, units)
	if float64(slices.Min(dots)) < (LeastCorrelation+margin)*math.Sqrt(float64(kernel.Dot32(c.sum, c.sum))) {
		return false
	}
	typical := slices.Index(dots, slices.Max(dots))
	if kernel.Cross32(dots, units[typical], units); slices.Min(dots) < LeastCorrelation+margin {
		return false
	}
	c.typical = c.genes[typical]
	return true
}

// onOneChromosome parts a cluster whose chromosomes are gained or lost together. A gene
// with no known place goes with the chromosome that it is most like.
func (f finder) onOneChromosome(c *cluster) (parts []*cluster) {
	genes := make([]*dataset.Variable, len(c.genes))
	for i, g := range c.genes {
		genes[i] = f.genes[g]
	}
	chromosomes := mainChromosomes(genes)
	if len(chromosomes) < 2 {
		return []*cluster{c}
	}
	on, unplaced := make([][]int, len(chromosomes)), []int{}
	for _, g := range c.genes {
		if at := slices.Index(chromosomes, f.genes[g].Place().Chromosome); at >= 0 {
			on[at] = append(on[at], g)
		} else {
			unplaced = append(unplaced, g)
		}
	}
	for _, g := range unplaced {
		likeness := make([]float32, len(on))
		for at := range on {
			likeness[at] = kernel.Dot32(f.units[g], f.units[on[at][0]])
		}
		at := slices.Index(likeness, slices.Max(likeness))
		on[at] = append(on[at], g)
	}
	for _, genes := range on {
		parts = append(parts, f.clusters(genes)...)
	}
	return parts
}

func (f finder) members(c *cluster) (members []Member) {
	for _, g := range c.genes {
		if g != c.typical {
			members = append(members, Member{g, min(math.Round(1e3*float64(kernel.Dot32(f.units[g], f.units[c.typical])))/1e3, 1)})
		}
	}
	slices.SortFunc(members, func(a, b Member) int { return cmp.Or(cmp.Compare(b.Correlation, a.Correlation), a.Gene-b.Gene) })
	return slices.Insert(members, 0, Member{c.typical, 1})
}

func (f finder) unitsOf(genes []int) [][]float32 {
	units := make([][]float32, len(genes))
	for i, g := range genes {
		units[i] = f.units[g]
	}
	return units
}

func add(sum, unit []float32) {
	for i, value := range unit[:len(sum)] {
		sum[i] += value
	}
}
