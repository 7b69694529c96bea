package speed

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/plearn/plearn/pkg/simulate"
)

// speedCase is one command on one set of data.
type speedCase struct {
	group string
	data  string // a shape, a file, one of realData, or nothing
	// line is plearnctl's arguments. workspace.expand explains its capitals.
	line    string
	flags   []string // of the method, if the command learns
	before  string   // a line to run first, untimed
	cluster bool
	target  target
	// It may take at most so many times as long as this line did on the same data, if that was timed.
	times  float64
	beside string
}

// target holds limits. Zero is no limit.
type target struct {
	Seconds float64 `json:"seconds,omitempty"`
	G       float64 `json:"g,omitempty"`
	NetG    float64 `json:"g_reading_aside,omitempty"`
	// NetSeconds, like NetG, leaves reading aside.
	NetSeconds float64 `json:"seconds_reading_aside,omitempty"`
	Bytes      float64 `json:"peak_bytes,omitempty"`
	// PeerRatio is the least that bnlearn's CPU time may be over plearn's.
	PeerRatio float64 `json:"peer_cpu_ratio,omitempty"`
}

// The default method's limits, with reading aside.
const (
	anyShapeG           = 8 // for any shape whose G lies in this range of seconds
	smallestG, largestG = 0.3, 60
	realG, realSeconds  = 6, 1 // for a real study, whichever is more
	// A prediction may be off by this factor, unless both it and the run are brief.
	predictionFactor, briefSeconds = 2, 0.5
)

const (
	mebibyte, gibibyte     = 1 << 20, 1 << 30
	genomeSize, genome     = ":287x62198", "genome" + genomeSize
	smallShape, smallMixed = "random:300x900", "random+multinomial:300x900"
	runLine, submitLine    = "run DATA --out OUT", "submit DATA --out OUT"
	inspectLine            = "inspect DATA"
	scanNumber, scanBinary = "scan DATA --target CONTINUOUS --out OUT/scan.tsv", "scan DATA --target BINARY --out OUT/scan.tsv"
)

func (c speedCase) learns() bool { return c.line == runLine || c.line == submitLine }

// brief drops from a line what need not be in its name.
var brief = strings.NewReplacer(" MODEL DATA", " DATA", " MODEL", "", " DATA", "", " RESULT", "", " SHAPE", "", " COHORT", "", " SETS", "", " --out OUT/", " ", " --out OUT", "", "./", "")

func (c speedCase) name() string {
	line := brief.Replace(c.line)
	if c.before == c.line {
		line += " again"
	}
	return strings.TrimSpace(strings.Join(slices.Concat([]string{c.data, line}, c.flags), " "))
}

func groupNames() []string {
	return []string{"targets", "sizes", "types", "structures", "real", "methods", "options", "cluster", "random", "commands", "genome-commands"}
}

func groupCases(group string, seed uint64) (cases []speedCase) {
	switch group {
	case "targets":
		cases = targetCases()
	case "sizes":
		cases = runs(slices.Concat(
			shapes([]string{"random"}, "100x100", "100x3000", "100x60000", "100x250000", "300x100", "300x3000", "300x30000", "300x100000"),
			shapes([]string{"random"}, "1000x100", "1000x3000", "1000x20000", "3000x100", "3000x10000", "10000x100", "10000x1000", "10000x5500"),
		), "")
	case "types":
		kinds := []string{"random+continuous", "random+binary", "random+multinomial", "random+rare", "random+mutations", "random+missing", "random+blocks"}
		cases = runs(shapes(kinds, "300x30000", "3000x10000"), "")
	case "structures":
		cases = runs(append(shapes([]string{"ar2", "hubs", "hubs+hidden", "genome", "tcga"}, "300x30000", "3000x10000"), "genome:6000x5000"), "")
	case "real":
		cases = runs(realData(), "")
	case "methods":
		cases = runs([]string{"ar2:300x900", "hubs:1000x3000", "genome:287x30000"}, "--method averaged", "--method refined", "--method paper")
	case "options":
		cases = slices.Concat(
			runs([]string{"random+batch:300x30000"}, ""),
			runs([]string{"tcga:300x30000"}, "--forbid mutations~mutations --require mutations:TP53~expression:MDM2", "--tiers mutations,methylation,expression", "--restricted", "--decoys"),
			runs([]string{"random:300x3000"}, "--bootstrap 20"),
			runs([]string{smallShape}, "--all-pairs"),
		)
	case "cluster":
		cases = clusterCases()
	case "random":
		cases = runs(randomShapes(seed), "")
	case "commands":
		cases = commandCases(smallShape, "tcga:300x900", smallMixed, "random+missing:300x900")
	case "genome-commands":
		cases = commandCases("ar2"+genomeSize, "tcga"+genomeSize, "random+multinomial"+genomeSize, "ar2+missing"+genomeSize)
	}
	for i := range cases {
		cases[i].group = group
	}
	return cases
}

func targetCases() []speedCase {
	run := func(data, flags string, limits target) speedCase {
		return speedCase{data: data, line: runLine, flags: strings.Fields(flags), target: limits}
	}
	return []speedCase{
		{line: "--help", target: target{Seconds: 0.05}},
		run("ar2:100x100", "", target{Seconds: 0.15}),
		run(genome, "", target{G: 1.5, Bytes: 600 * mebibyte}),
		{data: genome, line: inspectLine},
		{data: genome, line: scanNumber, times: 2, beside: inspectLine},
		{data: genome, line: scanBinary, times: 0.25, beside: runLine},
		run(genome, "--method paper", target{}),
		run("genome:287x250000", "", target{G: 3, Bytes: 3 * gibibyte}),
		run("ar2:300x3000", "", target{PeerRatio: 150}),
		run("ar2:300x3000", "--method refined", target{PeerRatio: 150}),
	}
}

func shapes(kinds []string, sizes ...string) (all []string) {
	for _, size := range sizes {
		for _, kind := range kinds {
			all = append(all, kind+":"+size)
		}
	}
	return all
}

// runs returns a run on each set of data with each set of flags.
func runs(data []string, flags ...string) (cases []speedCase) {
	for _, d := range data {
		for _, f := range flags {
			cases = append(cases, speedCase{data: d, line: runLine, flags: strings.Fields(f)})
		}
	}
	return cases
}

// randomShapes draws shapes that nobody has tuned to. Their np² gives a G of
// about 0.5 to 5 seconds on two cores.
func randomShapes(seed uint64) (drawn []string) {
	rng := rand.New(rand.NewPCG(seed, 0))
	logUniform := func(low, high float64) float64 { return low * math.Pow(high/low, rng.Float64()) }
	for range 6 {
		kind := []string{simulate.AR2, simulate.Random, simulate.Hubs, simulate.Genome}[rng.IntN(4)]
		if kind != simulate.Genome {
			kind += "+" + simulate.Scenarios[rng.IntN(len(simulate.Scenarios))]
		}
		n := logUniform(100, 10000)
		drawn = append(drawn, fmt.Sprintf("%s:%.0fx%.0f", kind, n, math.Sqrt(logUniform(1.2e11, 1.2e12)/n)))
	}
	return drawn
}

func clusterCases() (cases []speedCase) {
	for _, data := range []string{"ar2:100x100", "random:3000x10000", genome} {
		cases = append(cases, speedCase{data: data, line: runLine}, speedCase{data: data, line: submitLine, cluster: true})
	}
	const submitted, fetch = "submit DATA --id job --out OUT/first", "fetch job --out OUT/again"
	cases = append(cases, speedCase{data: genome, line: fetch, before: submitted, cluster: true})
	for _, line := range []string{fetch, "list", "status job", "watch job", "logs job", "delete job", "workers"} {
		cases = append(cases, speedCase{data: "ar2:100x100", line: line, before: submitted, cluster: true})
	}
	return append(cases, speedCase{data: smallShape, line: "cancel job", before: "submit DATA --id job --bootstrap 100 --detach", cluster: true})
}

// commandCases times every other command on plain data, reanalyze on layers,
// and on the harder data those commands whose work depends on it.
func commandCases(plain, layers string, harder ...string) (cases []speedCase) {
	add := func(data string, lines ...string) {
		for _, line := range lines {
			cases = append(cases, speedCase{data: data, line: line})
		}
	}
	onData := []string{
		inspectLine, scanNumber, scanBinary, "test DATA A B", "graph why RESULT A B", "plot edge RESULT A B --out OUT/edge.svg",
		"fit RESULT --out OUT/model.jsonl", "query MODEL --target A --evidence B=VALUE", "query MODEL DATA --target A",
		"query MODEL DATA --impute", "query MODEL --generate 300", "diagnose RESULT",
	}
	if plain == smallShape {
		add("", "version", "example OUT")
	}
	add(plain, "simulate SHAPE --out OUT", "compare RESULT ./moral.tsv")
	add(plain, "graph neighbours RESULT A", "graph blanket RESULT A", "graph paths RESULT A B", "graph hubs RESULT",
		"graph components RESULT", "graph modules RESULT", "graph chain RESULT", "graph separated RESULT A B",
		"graph equivalent RESULT ./arcs.tsv", "graph representative RESULT", "graph structure RESULT")
	add(plain, "graph programmes RESULT", "enrich RESULT --gene-set SETS", "enrich RESULT --scores OUT/scores.tsv")
	for _, extension := range strings.Fields("graphml cyjs sif dot mtx csv parquet xlsx") {
		add(plain, "export RESULT --out OUT/network."+extension)
	}
	add(plain, "plot RESULT --out OUT/all.svg", "plot RESULT --out OUT/all.pdf", "plot RESULT --out OUT/all.png", "plot RESULT A --depth 2 --out OUT/near.svg")
	for _, data := range append([]string{plain}, harder...) {
		add(data, onData...)
	}
	const reanalyze = "reanalyze COHORT --out OUT"
	return append(cases, speedCase{data: layers, line: reanalyze}, speedCase{data: layers, line: reanalyze, before: reanalyze})
}
