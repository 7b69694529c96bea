package read

import (
	"cmp"
	"math"

	"github.com/plearn/plearn/internal/base/pages"
)

// A contentOrder orders two columns of one id by their content alone: fewer
// missing values first, then by a checksum that ignores the order of features.
type contentOrder struct {
	*layer
	roster roster
	// prints is made when first needed, in one pass for all the patients with several columns.
	prints []fingerprint
}

type fingerprint struct {
	missing  int
	checksum uint64
	// hash depends on the order of the features, and only shows that two columns are equal.
	hash uint64
}

func (o *contentOrder) compare(a, b int) int {
	if o.prints == nil {
		o.takePrints()
	}
	p, q := o.prints[a], o.prints[b]
	if order := cmp.Or(cmp.Compare(p.missing, q.missing), cmp.Compare(q.checksum, p.checksum)); order != 0 || p.hash == q.hash {
		return order
	}
	return o.compareByName(a, b)
}

func (o *contentOrder) takePrints() {
	const fnvPrime = 1099511628211
	var columns []int
	for _, entries := range o.roster {
		for i := 0; i < len(entries) && len(entries) > 1; i++ {
			columns = append(columns, entries[i].column)
		}
	}
	o.prints = make([]fingerprint, len(o.samples))
	for i := range o.features {
		pages.Touch()
		values := o.features[i].Values
		for _, j := range columns {
			p, bits := &o.prints[j], uint64(math.MaxUint32)
			if values == nil || isNaN(values[j]) {
				p.missing++
			} else {
				bits = uint64(math.Float32bits(values[j]))
				p.checksum += bits
			}
			p.hash = (p.hash ^ p.hash>>32 + bits + 1) * fnvPrime
		}
	}
}

// compareByName orders two columns by the first feature, in name order, where they differ.
func (y *layer) compareByName(a, b int) (order int) {
	first := ""
	for i := range y.features {
		if f := &y.features[i]; f.Values != nil && (order == 0 || f.Name < first) {
			pages.Touch()
			if differs := cmp.Compare(f.Values[b], f.Values[a]); differs != 0 {
				first, order = f.Name, differs
			}
		}
	}
	return order
}
