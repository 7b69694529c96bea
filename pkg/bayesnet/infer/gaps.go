package infer

import (
	"math"
	"math/bits"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/bayesnet"
)

// Gaps holds the problems that some data's missing values pose to EM, which are the same in
// every step. It goes through them node by node, so that the parameters and columns of one
// are in the cache for the next, and samples with the same gaps share much of the work.
type Gaps struct {
	model       *bayesnet.Model
	data        *bayesnet.Data
	blocks      []block
	starts      []int32 // of each family's completions
	completions []Completion
}

// block has the problems of some samples whose first unknown node is among some nodes.
type block struct {
	// plan lists shapes: the lengths of a shape's lists, and then the lists.
	plan    []int32
	entries []float32
	chains  map[int32][]float32 // where Gibbs sampling left a problem, by its first completion
}

// shape is a problem, and the cases that have it. A case is a sample, and then the
// place of its completion of each family.
type shape struct{ unknown, families, cases []int32 }

func (b *block) shapes(yield func(shape) bool) {
	for rest := b.plan; len(rest) > 0; {
		var lists [3][]int32
		lengths := rest[:len(lists)]
		rest = rest[len(lists):]
		for i, length := range lengths {
			lists[i], rest = rest[:length], rest[length:]
		}
		if !yield(shape{lists[0], lists[1], lists[2]}) {
			return
		}
	}
}

// FindGaps takes data with a column for every node. order lists the nodes, each after its
// parents, and is best if neighbours are close in it.
func FindGaps(m *bayesnet.Model, data *bayesnet.Data, order []int32) *Gaps {
	// A small network is cut by its samples, to have blocks for every thread.
	const nodesEach, small = 128, 1024
	wordsEach := 8
	if len(order) < small {
		wordsEach = 1
	}
	marks := markGaps(m, data)
	across := (marks.words + wordsEach - 1) / wordsEach
	g := &Gaps{model: m, data: data, blocks: make([]block, (len(order)+nodesEach-1)/nodesEach*across), starts: make([]int32, len(order)+1)}
	g.eachBlock(func() func(int) {
		f := &finder{gapMarks: marks, model: m, taken: make([]bool, len(order))}
		return func(i int) {
			from, word := i/across*nodesEach, i%across*wordsEach
			f.plan = f.plan[:0]
			for _, v := range order[from:min(from+nodesEach, len(order))] {
				f.addShapes(v, word, min(word+wordsEach, marks.words))
			}
			g.blocks[i].plan = slices.Clone(f.plan)
		}
	})
	g.placeCompletions()
	return g
}

// eachBlock shares them out among threads, each of which first makes its own function.
func (g *Gaps) eachBlock(start func() func(block int)) {
	var next atomic.Int64
	parallel.Go(min(runtime.GOMAXPROCS(0), len(g.blocks)), func(int) {
		do := start()
		for i := int(next.Add(1)) - 1; i < len(g.blocks); i = int(next.Add(1)) - 1 {
			do(i)
		}
	})
}

// placeCompletions puts those of each family side by side.
func (g *Gaps) placeCompletions() {
	var end int32
	for i := range g.blocks {
		for s := range g.blocks[i].shapes {
			cases := int32(len(s.cases) / (1 + len(s.families)))
			for _, family := range s.families {
				g.starts[family] += cases
			}
		}
	}
	for v, count := range g.starts {
		end += count
		g.starts[v] = end
	}
	g.completions = make([]Completion, end)
	for i := range g.blocks {
		for s := range g.blocks[i].shapes {
			for places := range slices.Chunk(s.cases, 1+len(s.families)) {
				for k, family := range s.families {
					g.starts[family]--
					places[1+k] = g.starts[family]
				}
			}
		}
	}
}

// gapMarks has two bits for each node and sample, in so many words for each node.
type gapMarks struct {
	words int
	// counted marks the values that are known or needed, and needed those that are missing
	// but have a counted child. Any other gap sums to one, and is left out.
	counted, needed []uint64
}

func markGaps(m *bayesnet.Model, data *bayesnet.Data) gapMarks {
	words := (len(data.Samples) + 63) / 64
	g := gapMarks{words, make([]uint64, words*len(m.Nodes)), make([]uint64, words*len(m.Nodes))}
	parallel.Each(len(m.Nodes), func(v int) {
		for word, column := 0, data.Columns[v]; word < words; word++ {
			var known uint64
			for _, value := range slices.Backward(column[64*word : min(64*word+64, len(column))]) {
				const infinity = 0x7f800000
				known = known<<1 | uint64((math.Float32bits(value)&math.MaxInt32-infinity-1)>>31)
			}
			g.counted[v*words+word] = known
		}
	})
	for _, v := range slices.Backward(m.Order()) {
		counted, needed := g.counted[int(v)*words:][:words], g.needed[int(v)*words:][:words]
		for _, child := range m.Graph.Children(v) {
			for word, below := range g.counted[int(child)*words:][:words] {
				needed[word] |= below &^ counted[word]
				counted[word] |= below
			}
		}
	}
	return g
}

// finder divides the gaps as split does.
type finder struct {
	gapMarks
	model    *bayesnet.Model
	plan     []int32
	taken    []bool
	families []int32
	unknown  []int32
	shapes   []shape // of one node
}

// addShapes plans the problems whose first unknown node is v, in the samples of these words.
func (f *finder) addShapes(v int32, from, to int) {
	const mostCompared = 32
	f.shapes = f.shapes[:0]
	for word := from; word < to; word++ {
		for rest := f.needed[int(v)*f.words+word]; rest != 0; rest &= rest - 1 {
			if !f.grow(v, word, rest&-rest) {
				continue
			}
			// They are found in an order that depends only on the shape.
			i := slices.IndexFunc(f.shapes[:min(len(f.shapes), mostCompared)], func(s shape) bool {
				return slices.Equal(s.families, f.families) && slices.Equal(s.unknown, f.unknown)
			})
			if i < 0 {
				var s *shape
				i = len(f.shapes)
				f.shapes, s = extended(f.shapes)
				*s = shape{append(s.unknown[:0], f.unknown...), append(s.families[:0], f.families...), s.cases[:0]}
			}
			s := &f.shapes[i]
			s.cases = append(append(s.cases, int32(64*word+bits.TrailingZeros64(rest))), f.families...)
		}
	}
	for _, s := range f.shapes {
		f.model.SortByRank(s.unknown)
		f.model.SortByRank(s.families)
		f.plan = append(f.plan, int32(len(s.unknown)), int32(len(s.families)), int32(len(s.cases)))
		f.plan = append(append(append(f.plan, s.unknown...), s.families...), s.cases...)
	}
}

// grow finds the problem of one gap, and reports false if it has an earlier unknown node.
func (f *finder) grow(start int32, word int, sample uint64) (first bool) {
	m, first := f.model, true
	f.families, f.unknown, f.taken[start] = append(f.families[:0], start), f.unknown[:0], true
	take := func(nodes []int32, marks []uint64) {
		for _, v := range nodes {
			if marks[int(v)*f.words+word]&sample != 0 && !f.taken[v] {
				f.families, f.taken[v] = append(f.families, v), true
			}
		}
	}
	for i := 0; i < len(f.families) && first; i++ {
		v := f.families[i]
		take(m.Graph.Parents(v), f.needed)
		if f.needed[int(v)*f.words+word]&sample != 0 {
			if f.unknown, first = append(f.unknown, v), m.Rank(v) >= m.Rank(start); first {
				take(m.Graph.Children(v), f.counted)
			}
		}
	}
	for _, v := range f.families {
		f.taken[v] = false
	}
	return first
}
