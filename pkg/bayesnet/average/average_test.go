package average

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/pkg/graph"
)

// table is a linear Gaussian network, whose variables may have several columns.
type table struct {
	random  *rand.Rand
	samples int
	columns [][][]float32
}

func newTable(samples int) *table {
	return &table{random: rand.New(rand.NewPCG(5, 5)), samples: samples}
}

func (t *table) Tabled(int32, int) (int, []float32) { return 0, nil }
func (t *table) Width(v int32) int                  { return len(t.columns[v]) }
func (t *table) Column(v int32, c int) []float32    { return t.columns[v][c] }

func (t *table) add(width int, weight float64, parents ...int32) int32 {
	var made [][]float64
	var columns [][]float32
	for c := range width {
		values := make([]float64, t.samples)
		for i := range values {
			values[i] = t.random.NormFloat64() / math.Sqrt(float64(t.samples))
			for _, parent := range parents {
				values[i] += weight * float64(t.Column(parent, c%t.Width(parent))[i])
			}
		}
		for _, earlier := range made {
			floats.AddScaled(values, -floats.Dot(values, earlier), earlier)
		}
		floats.Scale(1/floats.Norm(values, 2), values)
		column := make([]float32, kernel.Padded(t.samples))
		for i, value := range values {
			column[i] = float32(value)
		}
		made, columns = append(made, values), append(columns, column)
	}
	t.columns = append(t.columns, columns)
	return int32(len(t.columns) - 1)
}

func (t *table) matrix(variables ...int32) *mat.Dense {
	var columns [][]float32
	for _, v := range variables {
		columns = append(columns, t.columns[v]...)
	}
	m := mat.NewDense(t.samples, len(columns), nil)
	m.Apply(func(i, j int, _ float64) float64 { return float64(columns[j][i]) }, m)
	return m
}

// deviance fits v on its parents by gonum's least squares.
func (t *table) deviance(v int32, parents []int32) float64 {
	if len(parents) == 0 {
		return 0
	}
	x, y := t.matrix(parents...), t.matrix(v)
	var slopes, residuals, covariance mat.Dense
	if err := slopes.Solve(x, y); err != nil {
		panic(err)
	}
	residuals.Mul(x, &slopes)
	residuals.Sub(y, &residuals)
	covariance.Mul(residuals.T(), &residuals)
	return -float64(t.samples) * math.Log(mat.Det(&covariance))
}

func subset(list []int32, set int) (members []int32) {
	for a, v := range list {
		if set>>a&1 == 1 {
			members = append(members, v)
		}
	}
	return members
}

// score returns the deviance of each set of the parents.
func score(s *Scorer, v int32, parents []int32) []float64 {
	family, _ := s.Score(v, parents, nil)
	return slices.Clone(s.subsets.deviances(s.widths, family.Correlations, s.Free))
}

func TestDeviancesMatchLeastSquares(t *testing.T) {
	data := newTable(80)
	a := data.add(1, 0)
	b := data.add(3, 0.5, a)
	parents := []int32{a, b, data.add(1, 0.7, a, b), data.add(2, 0)}
	for len(parents) < MaxCandidates {
		parents = append(parents, data.add(1+len(parents)%2, 0.3, a))
	}
	for _, width := range []int{1, 2} {
		v, scorer := data.add(width, -0.6, parents[1:3]...), &Scorer{Columns: data, Free: 80}
		for set, got := range score(scorer, v, parents) {
			if want := data.deviance(v, subset(parents, set)); math.Abs(got-want) > 1e-3 {
				t.Errorf("width %d, set %b: deviance %v, want %v", width, set, got, want)
			}
		}
		want := -math.Sqrt((data.deviance(v, parents[:3]) - data.deviance(v, parents[:2])) * 76 / 80)
		scorer.Score(v, parents[1:3], parents[:2])
		if got := scorer.Root(v, parents[2], parents[:2]); math.Abs(got-want) > 1e-3 {
			t.Errorf("width %d: root %v, want %v", width, got, want)
		}
	}
}

func TestATwinAddsNothing(t *testing.T) {
	data := newTable(50)
	a := data.add(1, 0)
	v := data.add(1, 1, a)
	data.columns = append(data.columns, data.columns[a])
	if d := score(&Scorer{Columns: data, Free: 50}, v, []int32{a, 2}); d[1] < 10 || d[3] != d[1] {
		t.Errorf("deviances %v", d)
	}
}

// part returns one of all the variables, in which every arc and every two parents have these odds.
func (t *table) part(parents [][]int32, arcOdds, pairOdds float32) (part choices) {
	scorer := Scorer{Columns: t, Free: float64(t.samples)}
	for v, own := range parents {
		family, _ := scorer.Score(int32(v), own, nil)
		part.Variables, part.Counts = append(part.Variables, int32(v)), append(part.Counts, uint8(len(own)))
		part.Parents, part.Widths = append(part.Parents, own...), append(part.Widths, scorer.widths...)
		part.Correlations = append(part.Correlations, family.Correlations...)
		for a := range own {
			part.Odds = append(append(part.Odds, slices.Repeat([]float32{pairOdds}, a)...), arcOdds)
		}
	}
	return part
}

// Variable 0 is a hub. Places are made to collide, and the noise has few values, so that scores do.
func TestMovesSideBySideGiveTheSameBits(t *testing.T) {
	data, parents := newTable(40), make([][]int32, 200)
	for v := range parents {
		data.add(1, 0.5, slices.Repeat([]int32{0}, min(v, 1))...)
		for _, parent := range append([]int{0}, data.random.Perm(len(parents))[:data.random.IntN(MaxCandidates)]...) {
			if parent != v && !slices.Contains(parents[v], int32(parent)) {
				parents[v] = append(parents[v], int32(parent))
			}
		}
	}
	tables := newTables(&schedule{Free: 40, Weight: 0.4}, new(data.part(parents, -2, -0.5)))
	coarse := *noiseTable()
	for i, value := range coarse.gumbel {
		coarse.gumbel[i] = float32(math.Round(float64(value)))
	}
	for _, heat := range []float32{1, 8, math.MaxFloat32} {
		each, together := tables.start(1, 0), tables.start(1, 0)
		for _, m := range []*mover{each, together} {
			m.cold, m.noise = 1/heat, &coarse
			for v := range m.nodes {
				m.nodes[v].place[v%lanes] %= 4
			}
		}
		for sweep := range 5 {
			each.moveEach(tables.moves)
			if together.moveSideBySide(tables.moves); !slices.Equal(each.nodes, together.nodes) {
				t.Fatalf("at heat %v, sweep %d differs", heat, sweep)
			}
		}
	}
}

// With every other variable a candidate, a chain must visit orders by their
// scores, which here are summed over every order and every parent set.
func TestChainsMatchEnumeration(t *testing.T) {
	const size, arcOdds, pairOdds, weight = 4, -1.5, -0.5, 0.45
	data := newTable(60)
	c := data.add(1, 0.45, data.add(1, 0), data.add(1, 0))
	data.add(1, 0.35, c)
	var others [][]int32
	for v := range int32(size) {
		others = append(others, slices.DeleteFunc([]int32{0, 1, 2, 3}, func(u int32) bool { return u == v }))
	}
	round := &schedule{Free: 60, Batches: 2, Weight: weight, Anneal: 5, Keep: 4000, Seed: 1}
	want, total := make([]float64, size*triangle(size-1, 0)), 0.0
	for _, order := range combin.Permutations(size, size) {
		score, chances := 1.0, make([]float64, len(want))
		for v, candidates := range others {
			own, sum := chances[v*triangle(size-1, 0):][:triangle(size-1, 0)], 0.0
			for set := range 1 << len(candidates) {
				parents := subset(candidates, set)
				if slices.ContainsFunc(parents, func(u int32) bool { return order[u] > order[v] }) {
					continue
				}
				k := float64(len(parents))
				w := math.Exp(weight*data.deviance(int32(v), parents) + arcOdds*k + pairOdds*k*(k-1)/2)
				sum += w
				for a := range candidates {
					for b := 0; b <= a; b++ {
						own[triangle(a, b)] += w * float64(set>>a&(set>>b)&1)
					}
				}
			}
			floats.Scale(1/sum, own)
			score *= sum
		}
		floats.AddScaled(want, score, chances)
		total += score
	}
	got, err := round.sample(t.Context(), new(data.part(others, arcOdds, pairOdds)))
	if err != nil {
		t.Fatal(err)
	}
	for i := range want {
		if math.Abs(float64(got[i])-want[i]/total) > 0.015 {
			t.Errorf("entry %d: %.3f, want %.3f", i, got[i], want[i]/total)
		}
	}
}

func TestFitIsWhatTheCoParentsBearOut(t *testing.T) {
	for name, c := range map[string]struct {
		width     int
		draw      func(data *table, width int) (a, b, child int32)
		low, high float64
	}{
		"v-structures": {1, collider, 0.85, 1},
		"wide ones":    {2, collider, 0.85, 1},
		"chains taken for them": {1, func(data *table, _ int) (a, b, child int32) {
			a = data.add(1, 0)
			child = data.add(1, 0.7, a)
			return a, data.add(1, 0.7, child), child
		}, 0, 0},
	} {
		data, m, s := newTable(300), new(Model), &sampler{Part: &Part{share: 1}}
		for range 40 {
			a, b, child := c.draw(data, c.width)
			s.Variables = append(s.Variables, min(a, b, child), min(a, b, child)+1, min(a, b, child)+2)
			s.pairs = append(s.pairs, pair{Edge: graph.Edge{From: a, To: child}, forward: 1}, pair{Edge: graph.Edge{From: b, To: child}, forward: 1})
		}
		s.likely.collect(120, s.pairs)
		checks, _ := s.checks()
		if m.Judge(data.check(checks)); m.fit < c.low || m.fit > c.high {
			t.Errorf("%s: fit %v, want %v to %v", name, m.fit, c.low, c.high)
		}
	}
}

func (t *table) check(checks []Check) (results []Agreement) {
	scorer := Scorer{Columns: t, Free: float64(t.samples)}
	for _, c := range checks {
		results = append(results, scorer.Check(c))
	}
	return results
}

// The network's precision matrix is (I - B)' D⁻¹ (I - B), for the coefficients B of its
// regressions and their residuals' covariances D.
func TestACheckMatchesItsMatrices(t *testing.T) {
	data := newTable(100)
	a, b := data.add(2, 0), data.add(3, 0)
	child := data.add(2, 0.7, a, b)
	residuals := func(y, x *mat.Dense) (slopes, left *mat.Dense) {
		slopes, left = new(mat.Dense), new(mat.Dense)
		if err := slopes.Solve(x, y); err != nil {
			t.Fatal(err)
		}
		left.Mul(x, slopes)
		left.Sub(y, left)
		return slopes, left
	}
	var noise, weighted, precision, seen, predicted, products, squares mat.Dense
	slopes, left := residuals(data.matrix(child), data.matrix(a, b))
	noise.Mul(left.T(), left)
	if err := weighted.Solve(&noise, slopes.T()); err != nil {
		t.Fatal(err)
	}
	precision.Mul(slopes, &weighted)
	for i := range 2 {
		precision.Set(i, i, precision.At(i, i)+1)
	}
	_, left = residuals(data.matrix(a, b), data.matrix(child))
	seen.Mul(left.T(), left)
	ab := precision.Slice(0, 2, 2, 5)
	if err := predicted.Solve(precision.Slice(0, 2, 0, 2), ab); err != nil {
		t.Fatal(err)
	}
	products.Mul(ab, seen.Slice(2, 5, 0, 2))
	squares.Product(ab, seen.Slice(2, 5, 2, 5), predicted.T())
	got := data.check([]Check{{a, b, []int32{a, b, ^child, ^a}}})[0]
	if want := []float64{-100 * products.Trace(), 100 * squares.Trace()}; !floats.EqualApprox([]float64{got.Products, got.Squares}, want, 1e-4) || got.Plain {
		t.Errorf("%+v, want %v", got, want)
	}
}

func collider(data *table, width int) (a, b, child int32) {
	a, b = data.add(width, 0), data.add(width, 0)
	return a, b, data.add(width, 0.7, a, b)
}

func TestNearPairsAreCountedFromASample(t *testing.T) {
	const size = 9000 // a ring of links to the next two makes 54,000 paths
	var pairs []pair
	for v := range int32(size) {
		for _, step := range []int32{1, 2} {
			pairs = append(pairs, pair{Edge: graph.Edge{From: v, To: (v + step) % size}, forward: 1})
		}
	}
	var likely likelyLinks
	// Each node shares a neighbour with the next four.
	if likely.collect(size, pairs); math.Abs(likely.nearPairs(mostPaths)/(4*size)-1) > 0.03 {
		t.Errorf("%v near pairs, want %d", likely.nearPairs(mostPaths), 4*size)
	}
}

// Rings of many sizes, and variables with no link, are mixed in one order.
func TestPartsHoldEachWholeGroupOnce(t *testing.T) {
	const size = 9000
	order, want := rand.New(rand.NewPCG(1, 2)).Perm(size), make([]int, size)
	var bonds []bond
	for ring := 3000; ring > 1; ring = ring * 3 / 5 {
		for i, v := range order[:ring] {
			bonds, want[v] = append(bonds, bond{Edge: graph.Edge{From: int32(v), To: int32(order[(i+1)%ring])}}), 1
		}
		order = order[ring:]
	}
	got, home := homes(size, bonds)
	if !slices.Equal(got, want) || slices.Max(home) == 0 {
		t.Error("the parts miss or repeat variables, or are one")
	}
	if i := slices.IndexFunc(bonds, func(b bond) bool { return home[b.From] != home[b.To] }); i >= 0 {
		t.Errorf("%v leaves its part", bonds[i])
	}
}

// The first half of the variables is a band with weak bonds to anywhere in it. The
// second is as large, but its bonds to anywhere are strong.
func TestALargeGroupIsSplitOnlyAtLittleCost(t *testing.T) {
	const half = 5 * largestGroup
	var bonds []bond
	random := rand.New(rand.NewPCG(1, 2))
	for v := range int32(half - 1) {
		far := random.Int32N(half)
		bonds = append(bonds, bond{graph.Edge{From: v, To: v + 1}, 20}, bond{graph.Edge{From: v, To: far}, -5},
			bond{graph.Edge{From: half + v, To: half + v + 1}, 20}, bond{graph.Edge{From: half + v, To: half + far}, 5})
	}
	counts, home := homes(2*half, bonds)
	if slices.Min(counts) != 1 || slices.Max(counts) != 1 {
		t.Error("the parts miss or repeat variables")
	}
	if band, tangle := len(slices.Compact(home[:half])), len(slices.Compact(home[half:])); band != 5 || tangle != 1 {
		t.Errorf("%d and %d runs of variables, want 5 and 1", band, tangle)
	}
}

// Either direction gives a lone link the same odds, so being cut must leave its chance alone.
func TestALinkBetweenPartsKeepsItsChance(t *testing.T) {
	const odds, weight = -2, 0.4
	data := newTable(60)
	data.add(1, 0.3, data.add(1, 0))
	both := data.part([][]int32{{1}, {0}}, odds, 0)
	round, got := &schedule{Free: 60, Weight: weight, Batches: 1, Anneal: 1, Keep: 1, Seed: 1}, 0.0
	for v := range int32(2) {
		visits, err := round.sample(t.Context(), &choices{[]int32{v}, []uint8{1}, []int32{^(1 - v)}, both.Widths[:2], both.Odds[:1], both.Correlations[:1]})
		if err != nil {
			t.Fatal(err)
		}
		got += float64(visits[0])
	}
	if want := 1 / (1 + math.Exp(-odds-weight*data.deviance(1, []int32{0}))); math.Abs(got-want) > 1e-4 {
		t.Errorf("chance %v, want %v", got, want)
	}
}

// homes returns how many parts hold each variable, and the last of them.
func homes(size int, bonds []bond) (counts, home []int) {
	parts, _ := divide(size, bonds)
	counts, home = make([]int, size), make([]int, size)
	for i, part := range parts {
		for _, v := range part {
			counts[v], home[v] = counts[v]+1, i
		}
	}
	return counts, home
}

func TestTrustIsNoHigherThanDirectionsRepeat(t *testing.T) {
	for _, c := range []struct {
		same, opposite int
		low, high      float64
	}{{3, 0, 0.9, 0.9}, {970, 30, 0.9, 0.9}, {800, 200, 0.6, 0.7}, {10, 4, 0.2, 0.4}, {50, 50, 0, 0.05}} {
		p := Posterior{Fit: 0.9, Repeats: Repeats{Same: c.same, Opposite: c.opposite}}
		if got := p.Trust(); got < c.low || got > c.high {
			t.Errorf("%+v: trust %v", c, got)
		}
	}
}

// Each variable has the one before it as a parent, and a candidate anywhere besides its neighbours.
func TestALongChainIsFoundAcrossItsParts(t *testing.T) {
	const size, samples = 2*largestGroup + 100, 128
	data := newTable(samples)
	for v := range int32(size) {
		data.add(1, 1, slices.Repeat([]int32{v - 1}, int(min(v, 1)))...)
	}
	families, scorer := make([]Family, size), Scorer{Columns: data, Free: samples}
	for v := range int32(size) {
		near := []int32{v - 2, v - 1, v + 1, v + 2, (v + 3 + data.random.Int32N(size-5)) % size}
		families[v], _ = scorer.Score(v, slices.DeleteFunc(near, func(u int32) bool { return u < 0 || u >= size }), nil)
		for a, c := range families[v].Candidates {
			blanket := slices.DeleteFunc([]int32{v - 1, v + 1}, func(u int32) bool { return u < 0 || u >= size || u == c.Parent })
			families[v].Candidates[a].Root = float32(scorer.Root(v, c.Parent, blanket))
		}
	}
	m := NewModel(Problem{
		Free: samples, Families: families, Widths: slices.Repeat([]uint8{1}, size), Discrete: make([]bool, size),
		Groups: make([]int32, size), Classes: []Class{{Pairs: size * (size - 1) / 2, Edges: size}}, Seed: 1,
	})
	for round := m.Next(); round != nil; round = m.Next() {
		outcomes := make([]Outcome, len(round.Parts))
		for part := range outcomes {
			var err error
			if outcomes[part], err = round.Run(t.Context(), part); err != nil || len(outcomes) < 2 || !round.Possible(part, &outcomes[part], size) {
				t.Fatalf("part %d of %d is impossible, or gave %v", part, len(outcomes), err)
			}
		}
		m.Judge(data.check(m.Observe(outcomes)))
	}
	var found, wrong int
	for _, c := range m.Posterior().Pairs {
		if c.Direct() > 0.5 && c.To == c.From+1 {
			found++
		} else if c.Direct() > 0.5 {
			wrong++
		}
	}
	if found < size*99/100 || wrong > size/20 {
		t.Errorf("%d true links and %d false ones", found, wrong)
	}
}
