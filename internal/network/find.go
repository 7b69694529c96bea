package network

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plearn/plearn/internal/suggest"
	"github.com/plearn/plearn/pkg/dataset"
)

// aliases yields, in lower case, what a user may call a node: its name, its
// label, and the genes in a label such as "ESR1;C6orf97|cg00601836".
func (n *Node) aliases(yield func(string) bool) {
	label := strings.ToLower(n.Label())
	if !yield(strings.ToLower(n.Name)) || !yield(label) {
		return
	}
	spaced := strings.Contains(label, "|") // cBioPortal's proteins are "AKT1 AKT2|Akt"
	for gene := range strings.FieldsFuncSeq(label, func(r rune) bool { return r == '|' || r == ';' || r == ' ' && spaced }) {
		if gene != label && (!yield(gene) || !yield(n.Layer+":"+gene)) {
			return
		}
	}
}

// Members returns the nodes that some names or genes stand for, in any layer
// and letter case, and the names that stand for none. A node's whole name
// stands for that node alone.
func (n *Network) Members(names []string) (nodes []int32, unknown []string) {
	matched, whole := map[string]bool{}, map[int32]bool{}
	key := func(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
	var loose []string
	for _, name := range names {
		if v, found := slices.BinarySearchFunc(n.Nodes, name, func(node Node, name string) int { return strings.Compare(node.Name, name) }); found {
			whole[int32(v)] = true
		} else {
			matched[key(name)], loose = false, append(loose, name)
		}
	}
	nodes = n.Where(func(v int32) bool {
		member := whole[v]
		if len(loose) == 0 {
			return member
		}
		for alias := range n.Nodes[v].aliases {
			if _, wanted := matched[alias]; wanted {
				matched[alias], member = true, true
			}
		}
		return member
	})
	return nodes, slices.DeleteFunc(loose, func(name string) bool { return matched[key(name)] })
}

// FindAll returns the nodes that the names stand for, and fails on a name that
// stands for none.
func (n *Network) FindAll(names ...string) ([]int32, error) {
	nodes, unknown := n.Members(names)
	if len(unknown) == 0 {
		return nodes, nil
	}
	// Of equally near names, the best connected is the likeliest to be meant.
	ranked := n.ByDegree(n.Where(func(int32) bool { return true }))
	candidates := n.Names(ranked)
	if !strings.Contains(unknown[0], ":") {
		for i, v := range ranked {
			candidates[i] = n.Nodes[v].Label()
		}
	}
	return nil, &dataset.InputError{
		Problem: fmt.Sprintf("no variable is named %q", unknown[0]),
		Remedy:  suggest.Remedy(unknown[0], candidates, "the result's nodes.tsv lists them"),
	}
}

// Find returns the one node that a name stands for. Among several, it is the
// only one that was used.
func (n *Network) Find(name string) (int32, error) {
	nodes, err := n.FindAll(name)
	if err != nil {
		return 0, err
	}
	if used := slices.DeleteFunc(slices.Clone(nodes), func(v int32) bool { return !n.Nodes[v].Used() }); len(used) > 0 {
		nodes = used
	}
	if len(nodes) > 1 {
		const listed = 8
		choices := strings.Join(n.Names(n.ByDegree(nodes)[:min(listed, len(nodes))]), " or ")
		return 0, &dataset.InputError{Problem: fmt.Sprintf("%q could be %s", name, choices), Remedy: "give the whole name"}
	}
	return nodes[0], nil
}
