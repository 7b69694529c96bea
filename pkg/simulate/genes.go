package simulate

// The genes of the TCGA design. The links echo breast-cancer biology so that
// a result reads naturally, but every number is invented: none is evidence.

// drivers are mutated genes with an effect, and their share of carriers in
// tumours of typical burden.
var drivers = []struct {
	gene  string
	share float64
}{
	{"TP53", 0.35}, {"PIK3CA", 0.33}, {"GATA3", 0.12}, {"CDH1", 0.12},
	{"MAP3K1", 0.08}, {"PTEN", 0.07}, {"RB1", 0.06},
}

// passengers are long genes whose mutations follow the burden alone.
var passengers = []string{"TTN", "MUC16", "RYR2", "FLG", "SYNE1", "USH2A", "HMCN1", "OBSCN", "CSMD3", "DST"}

// silenced are genes whose promoter is either methylated or not. The other
// methylation values have one mode.
var silenced = []string{"BRCA1", "MLH1", "MGMT", "GSTP1", "RASSF1", "CDKN2A", "ESR1", "SFRP1"}

// regulator is a parent of an expressed gene.
type regulator struct {
	name   string
	weight float64
}

// pathways lists expressed genes, each after its regulators.
var pathways = []struct {
	gene       string
	regulators []regulator
}{
	{"ESR1", []regulator{{"mutations:TP53", -1.2}}},
	{"GATA3", []regulator{{"expression:ESR1", 0.9}, {"mutations:GATA3", 1.6}}},
	{"FOXA1", []regulator{{"expression:GATA3", 1}}},
	{"PGR", []regulator{{"expression:ESR1", 0.9}}},
	{"TFF1", []regulator{{"expression:ESR1", 0.8}}},
	{"TFF3", []regulator{{"expression:TFF1", 1.1}}},
	{"GREB1", []regulator{{"expression:ESR1", 0.7}}},
	{"BCL2", []regulator{{"expression:ESR1", 0.6}}},
	{"XBP1", []regulator{{"expression:FOXA1", 0.8}}},
	{"AR", []regulator{{"expression:FOXA1", 0.7}}},
	{"FOXC1", []regulator{{"expression:FOXA1", -0.8}}},
	{"KRT5", []regulator{{"expression:FOXC1", 0.7}}},
	{"KRT14", []regulator{{"expression:KRT5", 1.2}}},
	{"KRT17", []regulator{{"expression:KRT5", 1}}},
	{"SFRP1", []regulator{{"expression:FOXC1", 0.6}}},
	{"ERBB2", nil},
	{"GRB7", []regulator{{"expression:ERBB2", 1.5}}},
	{"STARD3", []regulator{{"expression:ERBB2", 1.2}}},
	{"PGAP3", []regulator{{"expression:ERBB2", 1.1}}},
	{"MDM2", []regulator{{"mutations:TP53", -1.3}}},
	{"CDKN1A", []regulator{{"mutations:TP53", -1.2}}},
	{"DDB2", []regulator{{"mutations:TP53", -1.1}}},
	{"RB1", []regulator{{"mutations:RB1", -2}}},
	{"CDKN2A", []regulator{{"expression:RB1", -0.8}}},
	{"CCND1", []regulator{{"expression:ESR1", 0.6}}},
	{"E2F1", []regulator{{"expression:RB1", -0.6}, {"expression:CDKN1A", -0.6}}},
	{"CCNE1", []regulator{{"expression:E2F1", 0.9}}},
	{"BRCA1", []regulator{{"expression:E2F1", 0.6}}},
	{"FOXM1", []regulator{{"expression:E2F1", 1}}},
	{"MKI67", []regulator{{"expression:FOXM1", 1}}},
	{"AURKA", []regulator{{"expression:FOXM1", 0.9}}},
	{"CCNB1", []regulator{{"expression:FOXM1", 1.1}}},
	{"PLK1", []regulator{{"expression:FOXM1", 1}}},
	{"BIRC5", []regulator{{"expression:FOXM1", 0.8}}},
	{"CDH1", []regulator{{"mutations:CDH1", -2.2}}},
	{"PTEN", []regulator{{"mutations:PTEN", -2}}},
	{"IRS2", []regulator{{"mutations:PIK3CA", -1.1}, {"expression:PTEN", 0.6}}},
	{"JUN", []regulator{{"mutations:MAP3K1", -1.6}}},
	{"FOS", []regulator{{"expression:JUN", 1}}},
	{"CD3E", nil},
	{"CD8A", []regulator{{"expression:CD3E", 1.2}}},
	{"GZMB", []regulator{{"expression:CD8A", 1}}},
	{"STAT1", []regulator{{"expression:CD8A", 0.7}}},
	{"CXCL10", []regulator{{"expression:STAT1", 1}}},
	{"CD274", []regulator{{"expression:STAT1", 0.7}}},
	{"MLH1", nil}, {"MGMT", nil}, {"GSTP1", nil}, {"RASSF1", nil},
}

// mostlyZero are genes that most tumours do not express at all. They share a
// regulator, which makes them look linked to a linear test.
var mostlyZero = []string{"MAGEA3", "MAGEA4", "CTAG1B", "SSX1"}

const mostlyZeroRegulator = "expression:CCNE1"
