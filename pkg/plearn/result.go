package plearn

import (
	"github.com/plearn/plearn/internal/base/words"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/empbayes"
)

// StatusUsed is the status of a variable that took part in the run.
const StatusUsed = "used"

// Result is a learnt moral graph with the evidence behind it. It holds no
// value of any one sample. All but Stages is the same from any Executor.
type Result struct {
	Options    Options // as resolved
	Samples    int     // the number used
	Variables  int     // the number used
	Covariates []string
	Nodes      []Node // every input variable and every group of them, in name order
	Edges      []Edge // strongest first
	Pairs      []Edge // with Options.AllPairs, every pair, strongest first
	Arcs       []Arc  // the direct links, in the order of Edges; none from the refined method
	// Trust, from 0 to 1, is how far the data bear out the directions that the
	// averaged method found. It is nil for the other methods.
	Trust *float64
	// Repeats is nil unless Trust was measured on parts of the samples.
	Repeats    *Repeats
	Thresholds []Threshold
	// ByLayer holds the conditional multiple test of each two layers or types, which a
	// pair must pass besides that of all pairs. The paper's method has none.
	ByLayer []Threshold
	// Factors are the hidden factors that every test was adjusted for. If Effective is
	// set, they are only the broadest part of that adjustment.
	Factors []Factor
	// FactorLinks and ModuleLinks are in the order of their numbers, and then strongest first.
	// The modules are those of Modules.
	FactorLinks, ModuleLinks []TraitLink
	// Targets has every variable in use against each of Options.Targets, strongest first.
	Targets []TargetTest
	// Enrichment is nil until gene sets are tried, which is no part of Learn. It then holds
	// the tests with a p-value of at most 0.05, part by part, strongest first.
	Enrichment []Enrichment
	// Effective is nil unless the tests were adjusted for a covariance between the samples.
	Effective *Effective
	Decoys    *Decoys // nil without Options.Decoys
	// Outcomes are the times to events, in name order, with their hazard ratios and curves.
	Outcomes []Outcome
	Hazards  []Hazard
	Curves   []CurvePoint
	Stages   []StageTime
	// Replication is nil unless the edges were tested in another cohort.
	Replication *Replication
	// Rewiring is nil unless the data had groups to compare.
	Rewiring *Rewiring
	// Notes are sentences for the user about how the data was treated.
	Notes []string
	// WhyEmpty is a sentence that explains a graph with no edges.
	WhyEmpty string
}

// Hidden words what the tests were adjusted for besides the covariates, or is empty.
func (r *Result) Hidden() string {
	if r.Effective != nil {
		return "the covariance between samples"
	} else if len(r.Factors) > 0 {
		return words.Counted(len(r.Factors), "hidden factor")
	}
	return ""
}

// Node is an input variable, or a group of those that the data cannot tell apart.
type Node struct {
	Name, Layer, Type string
	Status            string // StatusUsed, or why not
	Class             string // its layer or type, as Result.ByLayer names them
	Missing           int    // samples with no value
	Degree            int
	Blanket           []int32 // what its tests were given, as indexes into Nodes
	// Members names the variables that a group stands for, such as the genes of a
	// copy-number segment. It has the values of the first. Each is also a node that is
	// not used, whose Correlation with the group is negative if it is a mirror image.
	Members     []string
	Correlation float64
	// Genes are those that it measures, if its name does not say: ERBB2 for the protein HER2.
	Genes []string
	// Aliases are the other names that the user gave for its gene, in capitals with no punctuation.
	Aliases []string
	Locus   dataset.Locus // the zero one if its place is not known; see CisTrans
	// Levels are those of a discrete or ordered variable, the reference first. See Contrast.
	Levels []prepare.Level
}

// Edge is a tested pair. Probabilities are natural logarithms, because strong
// edges fall below the smallest float64.
type Edge struct {
	From, To int32 // indexes into Nodes, From < To
	// Effect is on the scale of a partial correlation. It has no sign, and
	// is positive, if an end is categorical.
	Effect           float64
	LogP, LogQ       float64
	LogPFrom, LogPTo float64 // the test with that end as the response
	// Kind is KindDirect or KindCoParents, or empty from the refined method.
	Kind string
	// Probability is the averaged method's chance that the edge is real.
	Probability float64
	// Support is the share of Options.Bootstrap resamples that have the edge.
	Support float64
	// Rule is RuleRequired or RuleMarried for an edge that a rule put there.
	Rule string
	// Via names the shared child of co-parents whose own tests did not pass. LogP is then
	// the larger of their two links' to it, and Effect is what those links imply.
	Via string
}

// The values of Edge.Kind.
const (
	KindDirect    = "direct"     // one end is a parent of the other
	KindCoParents = "co-parents" // the ends only share a child
)

// Arc is a direct link. A result's arcs are pointed so as to form one acyclic
// network, whether or not their directions are known.
type Arc struct {
	From, To int32 // indexes into Nodes
	// Directed is true only if the data or the rules decide the direction.
	Directed bool
	ByRule   bool // the tiers or rules allow no other direction
	// Probability is the averaged method's chance that the link is direct, and
	// Direction its chance that the link, if it is, points this way.
	Probability, Direction float64
	// Support is the share of Options.Bootstrap resamples that have the link,
	// and DirectionSupport the share that also claim it points this way.
	Support, DirectionSupport float64
}

// The values of Edge.Rule.
const (
	RuleRequired = "required"
	// RuleMarried is a restricted pair with a shared child, which Edge.Via names.
	RuleMarried = "married"
)

// Repeats counts the links that two parts of the samples, learnt apart, both point:
// those pointed the same way, and those pointed opposite ways.
type Repeats struct {
	Same     int `json:"same"`
	Opposite int `json:"opposite"`
}

// Effective tells how many independent samples the real ones are worth.
type Effective struct {
	// Unadjusted is what they would be worth to tests that ignored their covariance.
	Unadjusted int `json:"unadjusted"`
	// Adjusted is what they are worth to the run's tests, which count on no more.
	Adjusted int `json:"adjusted"`
}

// Factor is a principal component that drives variables beyond what their
// blankets explain, as subtype, purity and batch do.
type Factor struct {
	Name string `json:"name"`
	// Share is its part of the variance of the standardised variables.
	Share     float64   `json:"share_of_variance"`
	Strongest []Loading `json:"strongest"`
	// GoesWith lists its ten strongest FactorLinks, with their effects.
	GoesWith []Loading `json:"goes_with"`
	// Loadings holds each node's correlation with the factor, given the
	// covariates, and 0 for one that was not used. The factor is the sum of
	// the standardised variables times these, scaled to unit variance.
	Loadings []float64 `json:"-"`
}

// Loading is a variable's correlation with a factor.
type Loading struct {
	Name    string  `json:"name"`
	Loading float64 `json:"loading"`
}

// Decoys is what the permuted copies of the variables showed. They reveal
// edges that arise by chance, but not indirect links taken for direct ones.
type Decoys struct {
	Variables int `json:"variables"`
	// Edges touch a decoy, and are not in the Result.
	Edges int `json:"edges"`
	// ShareTouching is their share of all edges, the real ones included.
	ShareTouching float64 `json:"share_touching"`
	// ChanceShare estimates the share of the Result's edges that are due to
	// chance. It is a lower bound on the share that are false.
	ChanceShare float64 `json:"chance_share"`
	// BetweenLayers is nil unless there are several layers.
	BetweenLayers *BetweenLayers `json:"between_layers,omitempty"`
}

// BetweenLayers counts the edges that join two layers: in the Result, and once the
// patients of each layer are shuffled, which leaves no such edge real.
type BetweenLayers struct {
	Real     int `json:"real"`
	Shuffled int `json:"shuffled"`
}

// Threshold records one multiple test.
type Threshold struct {
	Stage  string  `json:"stage"`
	Test   string  `json:"test"`
	Level  float64 `json:"level"`
	Tests  int64   `json:"tests"`
	Passed int64   `json:"passed"`
	// Z is the score that a test needed to pass.
	Z float64 `json:"z"`
	// Histogram counts the scores of a fixed sample of the tests.
	Histogram empbayes.Histogram `json:"histogram"`
	// Mixture is the empirical Bayes fit to Histogram; nil for other tests.
	Mixture *empbayes.Mixture `json:"mixture,omitempty"`
	// Between names the two layers or types whose pairs were tested, unless all were.
	Between []string `json:"between,omitempty"`
}

// StageTime is the wall time that a stage took.
type StageTime struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

// Progress tells how far a run has come.
type Progress struct {
	Stage       string
	Done, Tiles int // of this stage
	// Fraction estimates the share of the whole run's work that is done. In a
	// long run it may fall, once the screen has shown how much is left.
	Fraction float64
}
