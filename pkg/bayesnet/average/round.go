package average

import (
	"context"
	"slices"

	"github.com/plearn/plearn/pkg/graph"
)

// Round is all that a set of chains needs. It holds no sample's values.
type Round struct {
	Parts []Part

	schedule
	chances [][]float32 // each part's from the round before, if there was one
	priors  priors
	// last asks for the chances of all pairs, and checked for checks.
	last, checked bool
}

// Part is some variables whose orders are sampled apart from the others'. Its
// other lists hold the entries of one variable after another.
type Part struct {
	Variables    []int32
	Widths       []uint8
	Correlations []float32 // as in Family

	counts  []uint8
	options []option
	// near, unless nil, has the options' nearness by the links of all parts in the round before.
	near  []float32
	share float64 // of all parts' options
}

// option is a Candidate in a Part.
type option struct {
	// parent is a place in the part or, for a variable that is not there, the complement of its number.
	parent             int32
	excess, best, root float32
	class, freedom     uint16 // the second is the number of coefficients in its link
	width, kind        uint8
	required           bool
	reverse            Set // the variable's own bit among the parent's options, or 0
}

// Outcome is what a part's chains found. Whatever takes a pass over the part is
// done, so that a Model need only add up.
type Outcome struct {
	Chances []float32 // of each option

	tally tally
	// checks are a sample of those of so many unlinked co-parents.
	checks   []Check
	unlinked int
	pairs    []Chances
}

// Possible reports whether an outcome has lengths and indexes that a part could give.
func (r *Round) Possible(part int, o *Outcome, variables int32) bool {
	outside := func(v int32) bool { return v < 0 || v >= variables }
	return len(o.Chances) == len(r.Parts[part].options) && len(o.tally.classes) == len(r.priors.densities) && o.unlinked >= len(o.checks) &&
		!slices.ContainsFunc(o.pairs, func(c Chances) bool { return outside(c.From) || outside(c.To) || c.From >= c.To }) &&
		!slices.ContainsFunc(o.checks, func(c Check) bool {
			return outside(c.A) || outside(c.B) || len(c.Families) == 0 || c.Families[len(c.Families)-1] != ^c.A ||
				slices.ContainsFunc(c.Families, func(member int32) bool { return outside(max(member, ^member)) })
		})
}

// sampler takes a part through a round. It knows the variables by their places there.
type sampler struct {
	*Part
	priors  *priors
	options []option // the part's, made alike in both directions
	starts  []int    // of each variable's
	pairs   []pair
	likely  likelyLinks
}

// pair is two variables of which at least one is a candidate of the other.
type pair struct {
	graph.Edge
	forward, backward float32 // the chance of each arc
}

func (p *pair) direct() float32 { return min(p.forward+p.backward, 1) }

// likelier returns the pair pointed its more probable way, and that arc's chance.
func (p *pair) likelier() (graph.Edge, float32) {
	if p.backward > p.forward {
		return p.Reversed(), p.backward
	}
	return p.Edge, p.forward
}

// Run runs the chains of one part. It is safe for concurrent use.
func (r *Round) Run(ctx context.Context, part int) (Outcome, error) {
	s := newSampler(&r.Parts[part], &r.priors)
	if r.chances != nil {
		s.believe(r.chances[part])
	}
	chosen, kept := s.choose()
	visits, err := r.sample(ctx, chosen)
	if err != nil {
		return Outcome{}, err
	}
	o, rest := Outcome{Chances: make([]float32, len(s.options))}, visits
	for v, set := range kept {
		for a := 0; set != 0; a, set = a+1, set&(set-1) {
			o.Chances[s.starts[v]+set.first()], rest = max(rest[a], 0), rest[a+1:]
		}
	}
	s.believe(o.Chances)
	if o.tally.classes = make([]float64, len(r.priors.densities)); r.last {
		o.pairs = s.allChances(o.Chances, chosen, visits)
	} else {
		s.count(&o.tally, o.Chances)
	}
	if r.checked {
		o.checks, o.unlinked = s.checks()
	}
	return o, nil
}

func newSampler(part *Part, p *priors) *sampler {
	s := &sampler{Part: part, priors: p, options: slices.Clone(part.options), starts: make([]int, len(part.Variables)+1)}
	for v, count := range part.counts {
		s.starts[v+1] = s.starts[v] + int(count)
	}
	// Both directions have one prior, or it would choose between them.
	for v := range int32(len(part.Variables)) {
		for a := range s.of(v) {
			if c := &s.of(v)[a]; c.parent > v {
				if b := slices.IndexFunc(s.of(c.parent), func(other option) bool { return other.parent == v }); b >= 0 {
					other := &s.of(c.parent)[b]
					c.excess, c.root, c.reverse = (c.excess+other.excess)/2, (c.root+other.root)/2, 1<<b
					other.excess, other.root, other.required, other.reverse = c.excess, c.root, c.required, 1<<a
				}
			}
		}
	}
	return s
}

func (s *sampler) of(v int32) []option { return s.options[s.starts[v]:s.starts[v+1]] }

// believe takes the options' chances as those of the pairs within the part.
func (s *sampler) believe(chances []float32) {
	s.pairs = s.pairs[:0]
	for v := range int32(len(s.Variables)) {
		for a, c := range s.of(v) {
			p := pair{Edge: graph.Edge{From: c.parent, To: v}, forward: chances[s.starts[v]+a]}
			if c.parent < 0 || c.reverse != 0 && c.parent > v {
				continue
			} else if c.reverse != 0 {
				p.backward = chances[s.starts[c.parent]+c.reverse.first()]
			}
			if p.direct() > unlikely {
				s.pairs = append(s.pairs, p)
			}
		}
	}
	s.likely.collect(len(s.Variables), s.pairs)
}

// nearness returns that of one of v's options. It is 0 before the first round.
func (s *sampler) nearness(v int32, a int) (nearness float64) {
	if parent := s.of(v)[a].parent; len(s.pairs) > 0 && parent >= 0 {
		nearness, _ = s.likely.nearness(v, parent)
	} else if s.near != nil {
		nearness = float64(s.near[s.starts[v]+a])
	}
	return nearness
}

// priorNearness is that by which an option's odds are set.
func (s *sampler) priorNearness(v int32, a int) float64 {
	if s.near != nil {
		return float64(s.near[s.starts[v]+a])
	}
	return s.nearness(v, a)
}

// linked returns the chance of a link between two parents, or 0 if one is in another part.
func (s *sampler) linked(a, b int32) float32 {
	if len(s.pairs) == 0 || min(a, b) < 0 {
		return 0
	}
	return s.likely.chance(a, b)
}

// number returns that of a parent among all variables.
func (s *sampler) number(parent int32) int32 {
	if parent < 0 {
		return ^parent
	}
	return s.Variables[parent]
}

// quota returns the part's share of a sample, and some to spare.
func (s *sampler) quota(sample int) int {
	return min(int(3*s.share*float64(sample))+1+sample/64, sample)
}
