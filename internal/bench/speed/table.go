package speed

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/plearn/plearn/pkg/plearn"
)

const (
	stagesShown = 3
	gapsShown   = 20
	// Rows take a while, so each is printed as it comes, at fixed widths.
	speedColumns = "%-52s %8s %7s %7s %8s %8s %9s  %s"
)

// speedRow holds a case's figures. Only run and submit have those after Repeats.
type speedRow struct {
	Group   string `json:"group"`
	Name    string `json:"name"`
	LeftOut string `json:"left_out,omitempty"`
	Target  target `json:"target,omitzero"`
	usage
	Repeats []float64 `json:"repeats,omitempty"`

	Samples     int                `json:"samples,omitempty"`
	Variables   int                `json:"variables,omitempty"`
	Edges       int                `json:"edges,omitempty"`
	Kernel      string             `json:"kernel,omitempty"`
	GramSeconds float64            `json:"gram_seconds,omitempty"`
	G           float64            `json:"g,omitempty"`
	NetG        float64            `json:"g_reading_aside,omitempty"`
	Predicted   float64            `json:"predicted_seconds,omitempty"`
	Stages      []plearn.StageTime `json:"stages,omitempty"`
	F1          float64            `json:"f1,omitempty"`
	Peer        *score             `json:"bnlearn,omitempty"`
}

// gap is a figure beside what it should be. It is met if its ratio is 1 or less.
type gap struct {
	ratio      float64
	name, text string
}

// gaps sets the row beside each of its targets.
func (r speedRow) gaps() (gaps []gap) {
	add := func(figure, limit float64, format string, args ...any) {
		if limit > 0 && r.LeftOut == "" {
			gaps = append(gaps, gap{figure / limit, r.Name, fmt.Sprintf(format, args...)})
		}
	}
	t := r.Target
	add(r.Seconds, t.Seconds, "at most %.3g s", t.Seconds)
	add(r.G, t.G, "at most %v G", t.G)
	add(r.NetG, t.NetG, "at most %v G net", t.NetG)
	net := r.NetG * r.GramSeconds
	add(net, t.NetSeconds, "%s s net, for at most %v", figure(net), t.NetSeconds)
	if r.Predicted > 0 && max(net, r.Predicted) >= briefSeconds {
		add(max(net/r.Predicted, r.Predicted/net), predictionFactor, "predicted %s s for %s", figure(r.Predicted), figure(net))
	}
	add(float64(r.Bytes), t.Bytes, "at most %s", humanize.IBytes(uint64(t.Bytes)))
	if r.Peer != nil {
		add(r.CPU, r.Peer.CPU/t.PeerRatio, "%.0f times less CPU than bnlearn's %.1f s, for at least %v", r.Peer.CPU/r.CPU, r.Peer.CPU, t.PeerRatio)
		add(r.Peer.F1, max(r.F1, 1e-3), "F1 %.3f, for over bnlearn's %.3f", r.F1, r.Peer.F1)
	}
	return gaps
}

func writeHeading(out io.Writer, group string) {
	fmt.Fprintf(out, "\n"+speedColumns+"\n", strings.ToUpper(group), "seconds", "G", "G net", "CPU s", "peak", "predicted", "costliest stages; targets")
}

func (r speedRow) write(out io.Writer) {
	if r.LeftOut != "" {
		fmt.Fprintf(out, "%-52s left out: %s\n", r.Name, r.LeftOut)
		return
	}
	var stages, notes []string
	costliest := slices.SortedFunc(slices.Values(r.Stages), func(a, b plearn.StageTime) int { return cmp.Compare(b.Seconds, a.Seconds) })
	for _, stage := range costliest[:min(stagesShown, len(costliest))] {
		stages = append(stages, fmt.Sprintf("%s %.0f%%", stage.Name, 100*stage.Seconds/r.Seconds))
	}
	if len(stages) > 0 {
		notes = append(notes, strings.Join(stages, ", "))
	}
	for _, g := range r.gaps() {
		notes = append(notes, g.text+map[bool]string{true: " (met)", false: " (MISSED)"}[g.ratio <= 1])
	}
	if r.Target.PeerRatio > 0 && r.Peer == nil {
		notes = append(notes, "not compared with bnlearn: give --rscript")
	}
	peak := ""
	if r.Bytes > 0 {
		peak = humanize.IBytes(r.Bytes)
	}
	line := fmt.Sprintf(speedColumns, r.Name, figure(r.Seconds), figure(r.G), figure(r.NetG), figure(r.CPU), peak, figure(r.Predicted), strings.Join(notes, "; "))
	fmt.Fprintln(out, strings.TrimSpace(line))
}

// figure gives three digits, and nothing for zero.
func figure(value float64) string {
	switch {
	case value == 0:
		return ""
	case value >= 100:
		return fmt.Sprintf("%.0f", value)
	case value >= 1:
		return fmt.Sprintf("%#.3g", value)
	}
	return fmt.Sprintf("%.3f", value)
}

// writeGaps ends the table with what most needs work.
func writeGaps(out io.Writer, rows []speedRow) {
	var targets, others []gap
	var left []string
	for _, r := range rows {
		targets = append(targets, r.gaps()...)
		switch {
		case r.LeftOut != "":
			left = append(left, r.Name+": "+r.LeftOut)
		case r.Predicted == 0:
			others = append(others, gap{r.Seconds, r.Name, humanize.IBytes(r.Bytes)})
		}
	}
	writeWorst(out, "Worst gaps, as figure over target (above 1 is a miss)", targets)
	writeWorst(out, "Slowest other commands, in seconds", others)
	if len(left) > 0 {
		fmt.Fprintf(out, "\nLeft out\n  %s\n", strings.Join(left, "\n  "))
	}
}

func writeWorst(out io.Writer, heading string, gaps []gap) {
	if len(gaps) > 0 {
		fmt.Fprintf(out, "\n%s\n", heading)
	}
	slices.SortStableFunc(gaps, func(a, b gap) int { return cmp.Compare(b.ratio, a.ratio) })
	for _, g := range gaps[:min(gapsShown, len(gaps))] {
		fmt.Fprintf(out, "%8.2f  %s: %s\n", g.ratio, g.name, g.text)
	}
}
