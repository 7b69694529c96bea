package vars

import (
	"slices"
	"strings"

	"github.com/plearn/plearn/pkg/pairs"
)

// Group is the variables of one layer that are discrete as responses, or those that
// are not. Each two groups have a null, a prior and a false discovery rate of their
// own, so that the true edges of one pair cannot pay for false ones in another.
type Group struct {
	Layer    string
	Discrete bool
}

// group returns the place of one among the Groups, to which it adds a new one.
func (s *Set) group(own Group) int32 {
	if place := slices.Index(s.Groups, own); place >= 0 {
		return int32(place)
	}
	s.Groups = append(s.Groups, own)
	return int32(len(s.Groups) - 1)
}

// GroupName returns a group's layer, and its type unless that says nothing more.
func (s *Set) GroupName(g int32) string {
	group, kind := s.Groups[g], "continuous "
	if group.Layer != "" && !slices.Contains(s.Groups, Group{group.Layer, !group.Discrete}) {
		return group.Layer
	} else if group.Discrete {
		kind = "discrete "
	}
	return strings.TrimSpace(kind + group.Layer)
}

// Classes returns the number of pairs of groups, a group with itself among them.
func (s *Set) Classes() int { return len(s.Groups) * (len(s.Groups) + 1) / 2 }

// Class numbers the pair of two variables' groups.
func (s *Set) Class(v, w int32) int { return pairs.Class(s.GroupOf[v], s.GroupOf[w]) }

// ClassNames returns the names of each class's two groups.
func (s *Set) ClassNames() [][2]string {
	names := make([][2]string, s.Classes())
	for b := range int32(len(s.Groups)) {
		for a := range b + 1 {
			names[pairs.Class(a, b)] = [2]string{s.GroupName(a), s.GroupName(b)}
		}
	}
	return names
}
