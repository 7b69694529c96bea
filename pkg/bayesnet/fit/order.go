package fit

import (
	"slices"

	"github.com/plearn/plearn/pkg/bayesnet"
)

// depthFirst lists the nodes, each as soon as may be after its last parent. Neighbours in the
// graph then follow each other, and EM finds their columns in the cache.
func depthFirst(m *bayesnet.Model) (order []int32) {
	waiting, ready := make([]int, len(m.Nodes)), []int32(nil)
	for _, v := range slices.Backward(m.Order()) {
		if waiting[v] = len(m.Nodes[v].Parents); waiting[v] == 0 {
			ready = append(ready, v)
		}
	}
	for len(ready) > 0 {
		v := ready[len(ready)-1]
		order, ready = append(order, v), ready[:len(ready)-1]
		for _, child := range m.Graph.Children(v) {
			if waiting[child]--; waiting[child] == 0 {
				ready = append(ready, child)
			}
		}
	}
	return order
}
