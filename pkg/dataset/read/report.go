package read

import (
	"slices"
	"strings"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/dataset"
)

// Study is the data that Load read, with an account of how.
type Study struct {
	Data   *dataset.Dataset
	Report Report
	// Columns chooses what Inputs.Columns did, and names no sample.
	Columns []string

	arenas []*pages.Arena
}

// Free sets Data to nil, and gives up the files that hold its values if they did not fit
// in memory. No slice of those values may be used afterwards. A study need not be freed.
func (s *Study) Free() {
	free(s.arenas)
	s.Data, s.arenas = nil, nil
}

// Report says what was read, matched and left out. It holds no measurement of
// any patient, so it can be stored with a result.
type Report struct {
	Files  []File  `json:"files"`
	Layers []Layer `json:"layers"`
	// DroppedSamples is sorted by layer and id.
	DroppedSamples []DroppedSample `json:"dropped_samples,omitempty"`
	// MergedSamples lists the replicates that became one sample after reading.
	MergedSamples [][]string `json:"merged_samples,omitempty"`
	// UnknownVariantClasses counts the variants, by class, that are in neither
	// vocabulary and were not taken as mutations.
	UnknownVariantClasses map[string]int `json:"unknown_variant_classes,omitempty"`
	// UnmatchedGenes lists the members of the gene set that no layer has.
	UnmatchedGenes []string `json:"unmatched_genes,omitempty"`
	// Notes are sentences for the user, on each choice made for them.
	Notes []string `json:"notes,omitempty"`
	Choices
}

// Choices names the variables that the Inputs alone would not bring back.
type Choices struct {
	// Spared were kept from --top-variance, since a target or a rule named them.
	Spared []string `json:"kept_by_name,omitempty"`
	// MutationParts are the classes and hotspots into which genes were split.
	MutationParts []string `json:"mutation_parts,omitempty"`
}

// File is one input file.
type File struct {
	Path   string `json:"path"` // "-" for standard input; ARCHIVE/MEMBER inside an archive
	Layer  string `json:"layer,omitempty"`
	Layout string `json:"layout"`
	Bytes  int64  `json:"bytes"`  // as stored, before decompression
	SHA256 string `json:"sha256"` // of the same bytes
}

// Layer is what one layer brought to the join, and what it cost.
type Layer struct {
	Name      string `json:"name"`      // "table" for a plain table
	Samples   int    `json:"samples"`   // in its files
	Patients  int    `json:"patients"`  // with a sample of a wanted type
	Cost      int    `json:"cost"`      // patients that the study would gain without this layer
	Variables int    `json:"variables"` // in its files
	Selected  int    `json:"selected"`  // of those, the ones that the reader did not drop
}

// DroppedSample is a sample that was read and takes no part.
type DroppedSample struct {
	ID     string `json:"id"`
	Layer  string `json:"layer"`
	Reason string `json:"reason"`
}

// ListsVariants reports whether the mutations were read from a list of variants,
// and not from a matrix.
func (r *Report) ListsVariants() bool {
	return slices.ContainsFunc(r.Files, func(file File) bool {
		return file.Layer == dataset.LayerMutations && (strings.HasPrefix(file.Layout, "MAF") || strings.HasPrefix(file.Layout, "mutation table"))
	})
}
