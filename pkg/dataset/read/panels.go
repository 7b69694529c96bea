package read

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read/internal/table"
)

// targetedPanel stands for the panel of GDC's targeted sequencing, which its files do not name.
const targetedPanel = "targeted sequencing"

// recurrent is how many of a panel's samples must have a call in a gene that its
// list lacks, to show that the list only has it under another name.
const recurrent = 5

// wholeExome holds cBioPortal's names for no panel, in lower case.
var wholeExome = wordSet(`wxs wes wgs wxs/wgs`)

func isPanelFile(member string) bool {
	name := strings.ToLower(path.Base(member))
	return strings.Contains(name, "panel") || strings.Contains(name, "gene_matrix")
}

// isTargeted recognises GDC's experimental strategy, and the names of its files.
func isTargeted(text string) bool { return strings.Contains(table.Fold(text), "targeted_sequencing") }

// learnPanel keeps the genes of a cBioPortal panel file, and reports whether it is one.
func (l *loader) learnPanel(meta map[string]string) bool {
	id, genes := meta["stable_id"], meta["gene_list"]
	if id == "" || genes == "" {
		return false
	}
	if l.panels[id] == nil {
		l.panels[id] = wordSet(strings.ToUpper(strings.Join(listItems(genes), " ")))
	}
	return true
}

// readPanelFiles reads --gene-panel, which outranks a study's own files.
func (l *loader) readPanelFiles(ctx context.Context) error {
	for _, file := range l.GenePanels {
		lines, err := l.readList(ctx, file, "gene panel")
		if err != nil {
			return err
		}
		if l.learnPanel(keyValues(lines)) {
			continue
		}
		if len(l.GenePanels) > 1 {
			return &dataset.InputError{File: file, Problem: "it does not say which panel it is", Remedy: "give it the lines stable_id: NAME and gene_list: GENES"}
		}
		l.learnPanel(map[string]string{"stable_id": targetedPanel, "gene_list": strings.Join(lines, "\t")})
	}
	if len(l.panels) == 1 {
		l.panels[targetedPanel] = slices.Collect(maps.Values(l.panels))[0]
	}
	return nil
}

// readPanelMatrix returns each sample's panel, by profile. Where it has NA there is
// no entry: such a sample is either not in the profile, or was sequenced whole.
func readPanelMatrix(r *table.Reader) (map[string]map[string]string, error) {
	profiles, id := map[string]map[string]string{}, max(0, r.Column("SAMPLE_ID"))
	for _, profile := range r.Header {
		profiles[profile] = map[string]string{}
	}
	return profiles, r.RawRecords(func(_ int, cells [][]byte) error {
		for j, cell := range cells {
			if j != id && !r.Missing(string(cell)) {
				profiles[r.Header[j]][string(cells[id])] = string(cell)
			}
		}
		return table.CheckSize(r.Name, len(profiles[r.Header[len(cells)-1]]), 16*len(cells))
	})
}

// applyPanels makes a gene missing in the samples whose panel lacks it, given
// the panel of each id. A call that was made there nonetheless is kept.
func (l *loader) applyPanels(y *layer, panelOf map[string]string) {
	ids := slices.Sorted(maps.Keys(panelOf))
	listed, columns := l.rosterOf(ids), map[string][]int{}
	for j, id := range y.samples {
		panel, ok := panelOf[id]
		if !ok {
			if found := listed.find(l.identify(id)); len(found) > 0 {
				panel = panelOf[ids[found[0].column]]
			}
		}
		if panel != "" && !wholeExome[strings.ToLower(panel)] {
			columns[panel] = append(columns[panel], j)
		}
	}
	var unlisted []string
	samples, hidden := 0, 0
	for panel, columns := range columns {
		onList := func(f feature) bool {
			return l.panels[panel][strings.ToUpper(f.Name)] || l.panels[panel][strings.ToUpper(f.symbols)]
		}
		proof := recurrent
		if !slices.ContainsFunc(y.features, onList) {
			proof, unlisted = 1, append(unlisted, panel)
		}
		for _, f := range y.features {
			if !onList(f) {
				hidden += hideUncalled(f.Values, columns, proof)
			}
		}
		samples += len(columns)
	}
	if hidden == 0 {
		return
	}
	l.notef("In the %s layer %d samples were sequenced on a gene panel; a gene that is not on a sample's panel is missing there.", y.name, samples)
	if slices.Sort(unlisted); len(unlisted) > 0 {
		l.notef("No list gives the genes of these panels, so each is taken to hold the genes with a call in one of its samples: %s. --gene-panel gives the lists.", some(unlisted, 6))
	}
}

// hideUncalled makes the zeros in some columns missing, unless enough of them have a call.
func hideUncalled(values []float32, columns []int, enough int) (hidden int) {
	pages.Touch()
	for _, j := range columns {
		if values[j] != 0 && !isNaN(values[j]) {
			enough--
		}
	}
	for _, j := range columns {
		if enough > 0 && values[j] == 0 {
			values[j] = nan
			hidden++
		}
	}
	return hidden
}
