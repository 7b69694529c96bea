package plearn

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/plearn/plearn/internal/suggest"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/pairs"
)

// selector finds the variables that one side of a rule names.
type selector struct {
	*Job
	// nodes holds input variables by name, and by each other way to name them,
	// in lower case: name, layer, and feature without its layer.
	exact    map[string]int32
	loose    [3]map[string][]int32
	variable []int32 // for each node, its index in use or -1
	decoy    []int32 // likewise, its decoy's
}

func (j *Job) newSelector() *selector {
	s := &selector{Job: j, exact: map[string]int32{}, loose: [3]map[string][]int32{{}, {}, {}}}
	s.variable, s.decoy = slices.Repeat([]int32{-1}, j.inputs), slices.Repeat([]int32{-1}, j.inputs)
	for node, v := range j.data.Variables[:j.inputs] {
		s.exact[v.Name] = int32(node)
		for way, name := range []string{v.Name, v.Layer, strings.TrimPrefix(v.Name, v.Layer+":")} {
			key := strings.ToLower(name)
			s.loose[way][key] = append(s.loose[way][key], int32(node))
		}
	}
	for v, node := range j.nodeOf {
		if j.isDecoy(node) {
			s.decoy[j.data.Variables[node].Original] = int32(v)
		} else {
			s.variable[node] = int32(v)
		}
	}
	return s
}

// nodes returns the input variables that a name, a layer or a pattern selects.
func (s *selector) nodes(side string) (nodes []int32) {
	if node, ok := s.exact[side]; ok {
		return []int32{node}
	}
	for _, names := range s.loose {
		if nodes, ok := names[strings.ToLower(side)]; ok && side != "" {
			return nodes
		}
	}
	if !strings.Contains(side, "*") {
		return nil
	}
	pattern, err := regexp.Compile("(?is)^" + strings.ReplaceAll(regexp.QuoteMeta(side), `\*`, ".*") + "$")
	for node, v := range s.data.Variables[:s.inputs] {
		if err == nil && pattern.MatchString(v.Name) {
			nodes = append(nodes, int32(node))
		}
	}
	return nodes
}

// parse returns the nodes on each side of a rule such as A~B. A name may
// itself hold the separator.
func (s *selector) parse(flag, rule, separator string) (pairs.Block, error) {
	fault := &dataset.InputError{
		Problem: fmt.Sprintf("--%s %q is not a pair", flag, rule),
		Remedy:  fmt.Sprintf("write A%sB, where each side is a variable, a layer or a pattern with *", separator),
	}
	const mostSeparators = 8
	parts := strings.SplitN(rule, separator, mostSeparators)
	for cut := 1; cut < len(parts); cut++ {
		a, b := strings.TrimSpace(strings.Join(parts[:cut], separator)), strings.TrimSpace(strings.Join(parts[cut:], separator))
		block, unknown := pairs.Block{A: s.nodes(a), B: s.nodes(b)}, a
		if block.A != nil && block.B != nil {
			return block, nil
		} else if block.A != nil {
			unknown = b
		}
		fault = s.unknown(flag, rule, unknown)
	}
	return pairs.Block{}, fault
}

func (s *selector) unknown(flag, rule, name string) *dataset.InputError {
	known := append(slices.Sorted(maps.Keys(s.loose[1])), slices.Sorted(maps.Keys(s.exact))...)
	return &dataset.InputError{
		Problem: fmt.Sprintf("--%s %q: no variable or layer is named %q", flag, rule, name),
		Remedy:  suggest.Remedy(name, known, "plearnctl inspect lists what was read"),
	}
}

// inUse turns nodes into the variables in use, with their decoys if asked.
func (s *selector) inUse(nodes []int32, decoys bool) (variables []int32) {
	for _, node := range nodes {
		if v := s.variable[node]; v >= 0 {
			variables = append(variables, v)
		}
		if v := s.decoy[node]; v >= 0 && decoys {
			variables = append(variables, v)
		}
	}
	return variables
}
