package read

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read/internal/table"
)

// The values of --split-mutations.
const (
	splitByClass   = "class"
	splitByHotspot = "hotspot"
)

// The parts of a gene's mutations, besides its hotspots. Each is named GENE|PART.
const (
	partTruncating = "truncating"
	partMissense   = "missense"
	partOther      = "other"
	// partAny is the whole gene, which still counts toward the burden.
	partAny = "any"
)

const (
	// A part is worth a variable from leastCarriers samples, and a codon is a hotspot
	// if they are also hotspotShare of those sequenced.
	leastCarriers = 5
	hotspotShare  = 0.01
)

var (
	proteinChangeHeaders = []string{"HGVSp_Short", "Protein_Change", "Amino_Acid_Change", "AAChange", "HGVSp"}
	truncatingClass      = regexp.MustCompile(`nonsense|nonstop|frame_shift|(^|[^n])frameshift|splice_(site|donor_v|acceptor)|splicing|translation_start|stop_?(gain|los)|start_?los|(start|stop)_codon|initiator|ablation|exon_loss`)
	missenseClass        = regexp.MustCompile(`missense|nonsynonymous`)
)

// call is a variant that counts as a mutation.
type call struct {
	sample       int
	class, codon string
}

func partOfClass(class string) string {
	switch class = table.Fold(class); {
	case truncatingClass.MatchString(class):
		return partTruncating
	case missenseClass.MatchString(class):
		return partMissense
	}
	return partOther
}

// splitting says how genes are split into parts.
type splitting struct {
	byClass, byHotspot bool
	// known, unless empty, has the parts of each gene that an earlier run used. A model
	// needs those of new samples, however few their carriers.
	known map[string][]string
}

func (in Inputs) splitting() splitting {
	modes := foldLayers(in.SplitMutations)
	s := splitting{byClass: slices.Contains(modes, splitByClass), byHotspot: slices.Contains(modes, splitByHotspot), known: map[string][]string{}}
	for _, name := range slices.Concat(in.Earlier.MutationParts, slices.Collect(maps.Keys(in.Variables))) {
		bare, isMutation := strings.CutPrefix(name, layerMutations+":")
		gene, part, _ := strings.Cut(bare, "|")
		if isClass := part == partTruncating || part == partMissense; isMutation && (isClass || part == partOther || codonName.MatchString(part)) {
			s.known[gene], s.byClass = append(s.known[gene], part), s.byClass || isClass
		}
	}
	return s
}

func (s splitting) wanted() bool { return s.byClass || s.byHotspot || len(s.known) > 0 }

// parts returns the carriers of each part of a gene, or nil if it stays whole.
func (s splitting) parts(gene string, calls []call, sequenced int) map[string]map[int]bool {
	carriers := func(partOf func(call) string) map[string]map[int]bool {
		parts := map[string]map[int]bool{}
		for _, c := range calls {
			part := partOf(c)
			if parts[part] == nil {
				parts[part] = map[int]bool{}
			}
			parts[part][c.sample] = true
		}
		return parts
	}
	hotspots := s.known[gene]
	if len(s.known) == 0 && s.byHotspot {
		for codon, samples := range carriers(func(c call) string { return c.codon }) {
			if codon != "" && float64(len(samples)) >= max(leastCarriers, hotspotShare*float64(sequenced)) {
				hotspots = append(hotspots, codon)
			}
		}
	}
	parts := carriers(func(c call) string {
		switch {
		case slices.Contains(hotspots, c.codon):
			return c.codon
		case s.byClass:
			return c.class
		}
		return partOther
	})
	common := 0
	for _, samples := range parts {
		common += boolToInt(len(samples) >= leastCarriers)
	}
	if hotspots == nil && (common < 2 || len(s.known) > 0) {
		return nil
	}
	for _, part := range s.known[gene] {
		if parts[part] == nil {
			parts[part] = map[int]bool{}
		}
	}
	return parts
}

// splitMutations adds a feature for each part of a gene. columns gives the layer's
// column, or -1, of each of v.samples.
func (l *loader) splitMutations(y *layer, v *variants, columns []int) error {
	if !v.split.wanted() {
		return nil
	}
	if v.split.byHotspot && !v.hasChanges {
		return &dataset.InputError{File: v.file, Problem: "it has no column of protein changes, such as HGVSp_Short, so it shows no hotspots", Remedy: "give --split-mutations class"}
	}
	split := 0
	for i := range len(y.features) {
		whole := y.features[i]
		var calls []call
		for _, c := range v.calls[whole.Name] {
			if c.sample = columns[c.sample]; c.sample >= 0 {
				calls = append(calls, c)
			}
		}
		parts := v.split.parts(whole.Name, calls, len(y.samples))
		if parts == nil {
			continue
		}
		if err := table.CheckSparse(v.file, len(y.features)+len(parts), len(y.samples), v.counted); err != nil {
			return err
		}
		pages.Touch()
		for _, part := range slices.Sorted(maps.Keys(parts)) {
			f := whole
			f.Name, f.Derived = whole.Name+"|"+part, true
			f.Values = y.arena.Filled(len(whole.Values), func(values []float32) {
				for sample, value := range whole.Values {
					if value != 1 || parts[part][sample] {
						values[sample] = value
					}
				}
			})
			y.features, l.report.MutationParts = append(y.features, f), append(l.report.MutationParts, layerMutations+":"+f.Name)
		}
		y.features[i].Name, y.features[i].Dropped = whole.Name+"|"+partAny, "split by --split-mutations"
		split++
	}
	l.notef("Genes whose mutations are split into parts, each named GENE|PART: %d. The others have too few carriers for that.", split)
	return nil
}

// addCall counts a variant of a gene in a sample. Its class or its protein change may be empty.
func (v *variants) addCall(gene string, sample int, class, change string) {
	if carriers := v.carriers[gene]; carriers == nil || carriers[len(carriers)-1] != sample {
		v.carriers[gene] = append(carriers, sample)
	}
	if v.counted++; !v.split.wanted() {
		return
	}
	c := call{sample: sample}
	c.codon, c.class = parseProteinChange(change)
	if class != "" {
		if v.partOf[class] == "" {
			v.partOf[class] = partOfClass(class)
		}
		c.class = v.partOf[class]
	}
	v.calls[gene] = append(v.calls[gene], c)
}

// checkSplit refuses to split a matrix of zeros and ones.
func (l *loader) checkSplit() error {
	if len(l.SplitMutations) == 0 || l.report.ListsVariants() || l.Reread {
		return nil
	}
	return &dataset.InputError{Problem: "--split-mutations needs the variants themselves", Remedy: "give --mutations a MAF or a table of protein changes"}
}
