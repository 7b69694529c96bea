package scale

import (
	"fmt"
	"io"
	"text/tabwriter"
	"time"
)

// measurement is where the mean worker's time went.
type measurement struct {
	*recording
	workers int
	upload  time.Duration
	// rows has one for each step, whose coordination is what led up to it, and one for the job's end.
	rows []cost
	// A replay also gives the bytes that the coordinator sent, and its peak memory.
	sent, peak int64
}

func (m *measurement) sum() (all cost) {
	for _, row := range m.rows {
		all.add(row)
	}
	return all
}

// efficiency also returns the time on one such worker, with the same upload and coordination.
func (m *measurement) efficiency(h hardware) (share float64, alone time.Duration) {
	one, all := m.predict(h, 1).sum(), m.sum()
	one[coordinated] = all[coordinated]
	alone = m.upload + one.total()
	return alone.Seconds() / (float64(m.workers) * (m.upload + all.total()).Seconds()), alone
}

func table(out io.Writer) *tabwriter.Writer {
	return tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
}

func megabytes(bytes int64) float64 { return float64(bytes) / 1e6 }

// eachRun passes on the steps in runs: one on all the variables, or all in a row that are on a sample.
func (r *recording) eachRun(use func(name string, from, to int)) {
	for from, to := 0, 1; from < len(r.Steps); from, to = to, to+1 {
		for !r.Steps[from].Whole && to < len(r.Steps) && !r.Steps[to].Whole {
			to++
		}
		if r.Steps[from].Whole {
			use(r.Steps[from].Name, from, to)
		} else {
			use(fmt.Sprint(to-from, " on a sample"), from, to)
		}
	}
}

func (r *recording) write(out io.Writer) {
	fmt.Fprintf(out, "%d × %d on one core. The upload has %.0f MB, and taking in a megabyte costs %.2f ms.\n", r.Samples, r.Variables, megabytes(r.Upload), r.PerByte*1e9)
	w := table(out)
	fmt.Fprintln(w, "stage\tdriver s\tinput MB\tall read MB\topen s\tlasting s\ttiles\tsketched\ttiles s\town MB\twritten MB\toutput MB\t")
	r.eachRun(func(name string, from, to int) {
		var sum step
		var tiles int
		var work time.Duration
		var reads, own, written, output int64
		for _, s := range r.Steps[from:to] {
			sum.Driver, sum.Input, sum.Open, sum.Lasting, sum.Sketched = sum.Driver+s.Driver, sum.Input+s.Input, sum.Open+s.Open, sum.Lasting+s.Lasting, sum.Sketched+s.Sketched
			tiles, work, reads = tiles+len(s.Tiles), work+s.work(), max(reads, r.size(s.Brief)+r.size(s.Reads))
			for _, t := range s.Tiles {
				own, written, output = own+r.size(t.Needs)+r.size(t.Gets), written+r.size(t.Puts), output+int64(len(t.Output))
			}
		}
		fmt.Fprintf(w, "%s\t%.2f\t%.1f\t%.0f\t%.2f\t%.2f\t%d\t%d\t%.2f\t%.0f\t%.0f\t%.1f\t\n", name, sum.Driver.Seconds(), megabytes(sum.Input), megabytes(reads),
			sum.Open.Seconds(), sum.Lasting.Seconds(), tiles, sum.Sketched, work.Seconds(), megabytes(own), megabytes(written), megabytes(output))
	})
	fmt.Fprintf(w, "result\t%.2f\t\n", r.Finish.Seconds())
	_ = w.Flush()
}

func (m *measurement) write(out io.Writer, h hardware, how string) {
	fmt.Fprintf(out, "\n%d simulated workers, %s, in seconds:\n", m.workers, how)
	w := table(out)
	fmt.Fprintln(w, "stage\ttiles\tdisk\tset-up\ttransfer\tidle\tcoordinator\t")
	line := func(name string, rows []cost) {
		fmt.Fprint(w, name)
		for _, part := range (&measurement{rows: rows}).sum() {
			fmt.Fprintf(w, "\t%.2f", part.Seconds())
		}
		fmt.Fprintln(w, "\t")
	}
	m.eachRun(func(name string, from, to int) { line(name, m.rows[from:to]) })
	line("result", m.rows[len(m.Steps):])
	line("all", m.rows)
	_ = w.Flush()
	all := m.sum()
	efficiency, alone := m.efficiency(h)
	fmt.Fprintf(out, "%.1f s against %.1f s on one worker: an efficiency of %.1f%%. The upload took %.1f s, and %.1f s are neither that nor tiles.\n",
		(m.upload + all.total()).Seconds(), alone.Seconds(), 100*efficiency, m.upload.Seconds(), (all.total() - all[computing]).Seconds())
	if m.sent > 0 {
		fmt.Fprintf(out, "The coordinator sent %.0f MB, and its peak memory was %.2f GiB.\n", megabytes(m.sent), float64(m.peak)/(1<<30))
	}
}
