package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/naming"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/vars"
)

// parser reads a Spec into Rules.
type parser struct {
	*Rules
	*vars.Set
	names    *naming.Index // of the input nodes
	variable []int32       // each input's variable, or -1 if it is not used
	decoy    []int32       // likewise, its decoy's
	blocks   []pairs.Block // the pairs that each rule of Forbid forbids
}

// index makes ready to look up names. Among a million, that is not free.
func (s *parser) index() {
	s.names = s.Data.Names(s.Inputs)
	s.names.WholeFirst = true
	s.variable, s.decoy = slices.Repeat([]int32{-1}, s.Inputs), slices.Repeat([]int32{-1}, s.Inputs)
	for v, node := range s.NodeOf {
		if s.IsDecoy(node) {
			s.decoy[s.Data.Variables[node].Original] = int32(v)
		} else {
			s.variable[node] = int32(v)
		}
	}
}

// separatorOf tells a rule about a pair, A~B, from one about an arc, A>B.
func separatorOf(rule string) string {
	for _, separator := range []string{"~", "->", ">"} {
		if strings.Contains(rule, separator) {
			return separator
		}
	}
	return "~"
}

// parse returns the nodes on each side of a rule such as A~B. A name may
// itself hold the separator.
func (s *parser) parse(flag, rule string) (pairs.Block, error) {
	separator := separatorOf(rule)
	err := fault("write A"+separator+"B, where each side is a variable, a layer or a pattern with *", "--%s %q is not a pair", flag, rule)
	const mostSeparators = 8
	parts := strings.SplitN(rule, separator, mostSeparators)
	for cut := 1; cut < len(parts); cut++ {
		a, b := strings.TrimSpace(strings.Join(parts[:cut], separator)), strings.TrimSpace(strings.Join(parts[cut:], separator))
		block, unknown := pairs.Block{A: s.names.Select(a), B: s.names.Select(b)}, a
		if block.A != nil && block.B != nil {
			return block, nil
		} else if block.A != nil {
			unknown = b
		}
		err = s.unknown(flag, rule, unknown)
	}
	return pairs.Block{}, err
}

func (s *parser) unknown(flag, rule, name string) error {
	return fault(s.names.Remedy(name, "plearnctl inspect lists what was read"), "--%s %q: no variable or layer is named %q", flag, rule, name)
}

// inUse turns nodes into the variables in use, with their decoys if asked.
func (s *parser) inUse(nodes []int32, decoys bool) (variables []int32) {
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

func fault(remedy, format string, args ...any) error {
	return &dataset.InputError{Problem: fmt.Sprintf(format, args...), Remedy: remedy}
}
