package plearnctl

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plearn/plearn/internal/base/words"
	"github.com/plearn/plearn/internal/cohort/source"
	"github.com/plearn/plearn/internal/cohort/study"
	"github.com/plearn/plearn/pkg/dataset/read"
	"github.com/plearn/plearn/pkg/plearn"
)

// Long lists are cut in text. The JSON has them whole.
const (
	namesShown = 3
	linesShown = 15
)

// inspection is what a run would start from, and what it would cost.
type inspection struct {
	Samples   int `json:"samples"`
	Variables int `json:"variables"`
	read.Report
	Seconds     float64 `json:"expected_seconds"`
	Bytes       int64   `json:"expected_bytes"`
	Threads     int     `json:"threads"`
	MemoryLimit int64   `json:"memory_limit"`
	Fits        bool    `json:"fits"`
	// LeastBytes is the memory with which it still runs, by keeping up to ScratchBytes in files.
	LeastBytes   int64           `json:"least_bytes"`
	ScratchBytes int64           `json:"scratch_bytes"`
	Cluster      clusterNeeds    `json:"cluster"`
	Nodes        []inspectedNode `json:"nodes"`
}

// clusterNeeds is what submit would ask of a cluster.
type clusterNeeds struct {
	// Memory is the coordinator's, and that of a worker with one thread.
	Memory       int64         `json:"memory_bytes"`
	ThreadMemory int64         `json:"memory_bytes_per_further_thread"`
	Room         int64         `json:"worker_disk_bytes"`
	Data         int64         `json:"data_bytes"`
	Store        int64         `json:"store_bytes"`
	Times        []clusterTime `json:"times"`
}

type clusterTime struct {
	Threads int     `json:"threads"`
	Seconds float64 `json:"expected_seconds"`
}

// A run that takes less is not worth a word on clusters.
const worthACluster = 60 // seconds

type inspectedNode struct {
	Name    string `json:"name"`
	Layer   string `json:"layer,omitempty"`
	Type    string `json:"type"`
	Status  string `json:"status"`
	Missing int    `json:"missing"`
}

func inspectCommand(link source.Link) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect [TABLE | study.yaml]",
		Short: "Show what was read, matched, typed and dropped, and what a run would cost",
		Long: "Show what was read, matched, typed and dropped, and the time and memory that a run would need.\n" +
			"It takes the flags of run, and writes nothing. With --format json it lists every sample and variable.\n\n" + inputsHelp,
		Example: "  plearnctl inspect --expression rna.tsv --mutations calls.maf",
	}
	flags := study.AddFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := flags.Settings(args)
		if err != nil {
			return err
		}
		found, err := inspect(cmd, link, settings)
		if err != nil {
			return err
		}
		return answer(cmd, found, found.write)
	}
	return cmd
}

func inspect(cmd *cobra.Command, link source.Link, settings study.Settings) (*inspection, error) {
	defer settings.Use()()
	session := newSession(cmd, link, settings)
	defer session.Display.Close()
	loaded, _, err := session.Read(cmd.Context())
	if err != nil {
		return nil, err
	}
	found := &inspection{
		Samples: len(loaded.Data.Samples), Report: loaded.Report,
		Threads: settings.Threads, MemoryLimit: settings.MemoryLimit(),
	}
	job, err := session.Prepare(cmd.Context(), loaded.Data)
	if err != nil {
		// How the files were read is often the cause, so it is still shown.
		session.Display.Close()
		return nil, errors.Join(err, words.Aligned(cmd.ErrOrStderr(), func(w io.Writer) {
			found.writeReading(w)
			writeNotes(w, found.Notes)
			fmt.Fprintln(w)
		}))
	}
	found.Samples = job.Samples()
	estimate := job.Estimate(settings.Threads)
	demand := job.Demand()
	found.Seconds, found.Bytes, found.LeastBytes, found.ScratchBytes = estimate.Seconds, estimate.Bytes, estimate.LeastBytes, demand.Data+demand.Room
	found.Fits = found.LeastBytes <= found.MemoryLimit
	found.Cluster = clusterNeeds{Memory: demand.Memory, ThreadMemory: demand.TileMemory, Room: demand.Room, Data: demand.Data, Store: demand.Store}
	for _, threads := range []int{10, 100, 1000} {
		found.Cluster.Times = append(found.Cluster.Times, clusterTime{threads, job.ClusterSeconds(threads)})
	}
	found.Notes = append(found.Notes, job.Notes()...)
	for _, node := range job.Nodes() {
		found.Nodes = append(found.Nodes, inspectedNode{node.Name, node.Layer, node.Type, node.Status, node.Missing})
		if node.Status == plearn.StatusUsed {
			found.Variables++
		}
	}
	return found, nil
}

func (in *inspection) write(w io.Writer) {
	in.writeReading(w)
	used, dropped := groups{}, groups{}
	for _, node := range in.Nodes {
		feature := strings.TrimPrefix(node.Name, node.Layer+":")
		if node.Status == plearn.StatusUsed {
			used.add(node.Layer, node.Type, feature)
		} else {
			dropped.add(node.Layer, (&plearn.Node{Status: node.Status}).Reason(), feature)
		}
	}
	used.write(w, "Variables used")
	dropped.write(w, "Variables dropped")
	writeNotes(w, in.Notes)

	fmt.Fprintf(w, "\nA run would use %s and %s.\n", words.Counted(in.Samples, "sample"), words.Counted(in.Variables, "variable"))
	fmt.Fprintf(w, "After reading, expect about %s on %s, and %s of the %s of memory.\n",
		words.Duration(in.Seconds), words.Counted(in.Threads, "thread"), words.Bytes(max(min(in.Bytes, in.MemoryLimit), in.LeastBytes)), words.Bytes(in.MemoryLimit))
	if err := study.CheckMemory(in.LeastBytes, in.MemoryLimit); err != nil {
		fmt.Fprintf(w, "It would be refused: %v.\n", err)
	} else if in.Bytes > in.MemoryLimit {
		fmt.Fprintf(w, "To hold all in memory would take %s, so it would keep up to %s in the folder of --scratch.\n", words.Bytes(in.Bytes), words.Bytes(in.ScratchBytes))
	}
	if in.Seconds > worthACluster || in.Bytes > in.MemoryLimit {
		in.Cluster.write(w)
	}
}

func (c clusterNeeds) write(w io.Writer) {
	fmt.Fprintln(w, "\nOn a cluster")
	fmt.Fprintf(w, "  each worker\t%s of memory, %s more for each further thread, and a --disk of %s\n", words.Bytes(c.Memory), words.Bytes(c.ThreadMemory), words.Bytes(c.Room))
	fmt.Fprintf(w, "  the coordinator\t%s of memory, and a --max-data of %s\n", words.Bytes(c.Memory), words.Bytes(c.Data))
	fmt.Fprintf(w, "  the store\tup to %s while the job runs\n", words.Bytes(c.Store))
	for _, t := range c.Times {
		fmt.Fprintf(w, "  %s\tabout %s after the upload\n", words.Counted(t.Threads, "thread"), words.Duration(t.Seconds))
	}
}

func (in *inspection) writeReading(w io.Writer) {
	fmt.Fprintln(w, "Files\tsize\tread as")
	for _, file := range in.Files[:min(linesShown, len(in.Files))] {
		fmt.Fprintf(w, "  %s\t%s\t%s\n", words.Printable(shortPath(file.Path)), words.Bytes(file.Bytes), file.Layout)
	}
	writeRest(w, len(in.Files), "file")

	fmt.Fprintln(w, "\nLayers\tvariables\tsamples\tpatients\tpatients that it costs")
	for _, layer := range in.Layers {
		fmt.Fprintf(w, "  %s\t%s\t%s\t%s\t%s\n", layer.Name, words.Comma(layer.Variables), words.Comma(layer.Samples), words.Comma(layer.Patients), words.Comma(layer.Cost))
	}
	samples := groups{}
	for _, sample := range in.DroppedSamples {
		samples.add(sample.Layer, sample.Reason, sample.ID)
	}
	samples.write(w, "Samples left out")
	writeMerged(w, in.MergedSamples)
}

// groups collects names by their layer and by something that they share.
type groups map[[2]string][]string

func (g groups) add(layer, shared, name string) {
	key := [2]string{cmp.Or(layer, "table"), shared}
	g[key] = append(g[key], name)
}

// write prints the largest groups.
func (g groups) write(w io.Writer, heading string) {
	if len(g) == 0 {
		return
	}
	keys := slices.SortedFunc(maps.Keys(g), func(a, b [2]string) int {
		return cmp.Or(cmp.Compare(len(g[b]), len(g[a])), slices.Compare(a[:], b[:]))
	})
	keys = keys[:min(linesShown, len(keys))]
	slices.SortStableFunc(keys, func(a, b [2]string) int { return cmp.Compare(a[0], b[0]) })
	fmt.Fprintf(w, "\n%s\n", heading)
	for _, key := range keys {
		fmt.Fprintf(w, "  %s\t%s\t%s: %s\n", key[0], words.Comma(len(g[key])), words.Printable(key[1]), words.SomeOf(g[key], namesShown))
	}
	writeRest(w, len(g), "smaller group")
}

func writeRest(w io.Writer, lines int, noun string) {
	if lines > linesShown {
		fmt.Fprintf(w, "  and %s, which --format json lists\n", words.Counted(lines-linesShown, noun))
	}
}
