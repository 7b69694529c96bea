package prepare

import (
	"iter"
	"slices"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/replicates"
)

// Outline is a dataset without its variables, which lie in parts, in name order.
// It is part of what a cluster stores.
type Outline struct {
	// Head has the covariates. It names each sample by its rank, and so names no patient.
	Head  dataset.Dataset
	Notes []string
	Parts []Part
}

// Part describes a run of the variables.
type Part struct {
	Variables int
	Columns   int // that they may have as predictors
	// These tell whether it has any that the burden counts, any that may join a segment,
	// and any time to an event.
	Mutations, CopyNumbers, Outcomes bool
}

// Inputs are variables with their places in name order.
type Inputs = iter.Seq2[int, *dataset.Variable]

// Split checks a dataset, merges its replicates, and cuts it into parts. Unless one part
// holds all, each layer begins a new one, so that studies with a layer in common have parts in common.
func Split(d *dataset.Dataset) (outline *Outline, parts [][]*dataset.Variable, err error) {
	if err := d.Validate(); err != nil {
		return nil, nil, err
	}
	d, merged := replicates.Merge(d)
	inputs, ranks := byName(d.Variables), dataset.Numbered(len(d.Samples))
	outline = &Outline{Head: dataset.Dataset{Samples: make([]string, len(ranks)), Covariates: d.Covariates, Distinct: true}, Notes: merged.Notes()}
	for rank, sample := range dataset.SampleOrder(d.Samples, append(slices.Clone(inputs), byName(d.Covariates)...)) {
		outline.Head.Samples[sample] = ranks[rank]
	}
	most, first, layers := blocks.Columns(len(d.Samples)), 0, map[string]bool{}
	for i, input := range inputs {
		if i == 0 || i-first == most || len(inputs) > most && !layers[input.Layer] {
			first, outline.Parts, parts = i, append(outline.Parts, Part{}), append(parts, nil)
			layers[input.Layer] = true
		}
		part := &outline.Parts[len(parts)-1]
		part.Variables, parts[len(parts)-1] = i+1-first, inputs[first:i+1]
		if part.Columns++; input.Kind == dataset.Categorical {
			part.Columns += min(max(len(input.Levels), 2), MaxLevels) - 2
		}
		part.Mutations, part.CopyNumbers = part.Mutations || inBurden(input), part.CopyNumbers || maySegment(input)
		part.Outcomes = part.Outcomes || input.Kind == dataset.Survival && input.Dropped == ""
	}
	return outline, parts, nil
}

// Variables counts those of all parts.
func (o *Outline) Variables() (count int) {
	for _, part := range o.Parts {
		count += part.Variables
	}
	return count
}
