package prepare

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/naming"
	"github.com/plearn/plearn/pkg/dataset/segments"
)

// How the status of a group's member begins. The group's name follows.
const (
	IdenticalTo  = "identical to "
	InTheSegment = "in the segment "
)

// Segments lists the members of each, by their places among the inputs. The first gives it its values.
type Segments [][]segments.Member

func maySegment(v *dataset.Variable) bool {
	return v.Layer == dataset.LayerCopyNumber && v.Dropped == "" && v.Levels == nil
}

// FindSegments takes at least the parts with CopyNumbers.
func (d *Data) FindSegments(inputs Inputs) Segments {
	if !d.options.Segments {
		return nil
	}
	var genes []*dataset.Variable
	var places []int
	for i, input := range inputs {
		if maySegment(input) {
			genes, places = append(genes, input), append(places, i)
		}
	}
	found := segments.Find(genes, d.Order)
	for _, members := range found {
		for m := range members {
			members[m].Gene = places[members[m].Gene]
		}
	}
	return found
}

// Silent marks, among so many inputs, the members that are not first, and need no preparing.
func (s Segments) Silent(inputs int) []bool {
	silent := make([]bool, inputs)
	for _, members := range s {
		for _, member := range members[1:] {
			silent[member.Gene] = true
		}
	}
	return silent
}

// grouping gathers the variables that the data cannot tell apart. It knows them by
// their places among the inputs.
type grouping struct {
	inputs []Variable
	// members lists each group under its first member, whose values it takes.
	members   map[int][]segments.Member
	inSegment []bool
}

func newGrouping(inputs []Variable, found Segments) *grouping {
	g := &grouping{inputs, map[int][]segments.Member{}, found.Silent(len(inputs))}
	for _, members := range found {
		g.members[members[0].Gene], g.inSegment[members[0].Gene] = slices.Clip(members), true
	}
	return g
}

func (g *grouping) membersOf(first int) []segments.Member {
	if members := g.members[first]; members != nil {
		return members
	}
	return []segments.Member{{Gene: first, Correlation: 1}}
}

// addTwin moves a variable, with its segment if it has one, into the group of an identical one.
func (g *grouping) addTwin(first, twin int, sign float64) {
	members := g.membersOf(first)
	for _, member := range g.membersOf(twin) {
		members = append(members, segments.Member{Gene: member.Gene, Correlation: sign * member.Correlation})
	}
	g.members[first] = members
	delete(g.members, twin)
}

// join returns the variables with one more for each group, in name order. Its members
// stay, as dropped variables whose reason names it.
func (g *grouping) join() []Variable {
	variables := g.inputs
	if len(g.members) == 0 {
		return variables
	}
	var groups []Variable
	var firsts []int
	for first := range g.inputs {
		members := g.members[first]
		if members != nil && variables[first].Dropped == "" {
			groups, firsts = append(groups, g.node(variables[first], members)), append(firsts, first)
			continue
		}
		for _, member := range members {
			variables[member.Gene].Dropped = variables[first].Dropped
		}
	}
	g.tellApart(groups)
	for k, first := range firsts {
		for _, member := range g.members[first] {
			v, reason := &variables[member.Gene], IdenticalTo
			if g.inSegment[member.Gene] {
				reason = InTheSegment
			}
			v.Dropped, v.Correlation, v.Response, v.Predictor, v.Levels = reason+groups[k].Name, member.Correlation, nil, nil, nil
		}
	}
	slices.SortFunc(groups, func(a, b Variable) int { return cmp.Compare(a.Name, b.Name) })
	joined := make([]Variable, 0, len(variables)+len(groups))
	for _, group := range groups {
		before, _ := findName(variables, group.Name)
		joined, variables = append(append(joined, variables[:before]...), group), variables[before:]
	}
	return append(joined, variables...)
}

func findName(sorted []Variable, name string) (place int, found bool) {
	return sort.Find(len(sorted), func(i int) int { return cmp.Compare(name, sorted[i].Name) })
}

// node makes a group's first member into the group.
func (g *grouping) node(v Variable, members []segments.Member) Variable {
	var inputs []*dataset.Variable
	var labels []string
	for _, member := range members {
		input := &g.inputs[member.Gene]
		inputs, v.Members, labels = append(inputs, &dataset.Variable{Locus: input.Locus}), append(v.Members, input.Name), append(labels, naming.Bare(input.Name, v.Layer))
	}
	span := segments.Span(inputs)
	v.Locus, v.Genes, v.Aliases = &span, nil, nil
	const mostNamed = 3
	switch slices.Sort(labels); {
	case v.Layer == dataset.LayerCopyNumber && span.Chromosome != "":
		v.Name = span.String()
	case len(labels) <= mostNamed:
		v.Name = strings.Join(labels, "+")
	default:
		v.Name = fmt.Sprintf("%s+%d", labels[max(segments.Landmark(labels), 0)], len(labels)-1)
	}
	if v.Layer != "" {
		v.Name = v.Layer + ":" + v.Name
	}
	return v
}

// tellApart numbers the groups whose name is taken, as several segments of one cytoband are.
func (g *grouping) tellApart(groups []Variable) {
	uses, numbers := map[string]int{}, map[string]int{}
	isInput := func(name string) bool {
		_, found := findName(g.inputs, name)
		return found
	}
	for _, group := range groups {
		uses[group.Name]++
	}
	for k := range groups {
		name := groups[k].Name
		for v := &groups[k]; uses[v.Name] > 1 || v.Name != name && uses[v.Name] > 0 || isInput(v.Name); {
			numbers[name]++
			v.Name = fmt.Sprintf("%s_%d", name, numbers[name])
		}
	}
}

func (d *Data) describeGroups() {
	var genes, segmentCount, twins, groups int
	for i := range d.Variables {
		switch v := &d.Variables[i]; {
		case v.Members == nil:
		case v.Layer == dataset.LayerCopyNumber:
			genes, segmentCount = genes+len(v.Members), segmentCount+1
		default:
			twins, groups = twins+len(v.Members), groups+1
		}
	}
	if segmentCount > 0 {
		d.note("Genes whose copy number changes together: %d, in %d segments. Each segment is one node, and groups.tsv lists its genes.", genes, segmentCount)
	}
	if groups > 0 {
		d.note("Variables that are identical to another: %d, in %d groups. Each group is one node, and groups.tsv lists its members.", twins, groups)
	}
}
