package speed

import (
	"path/filepath"
	"slices"
	"strings"
)

// layer is a file under $PLEARN_TESTDATA, and the flag that takes it. A plain table has none.
type layer struct{ flag, file string }

type realStudy struct {
	name   string
	layers []layer
}

var realStudies = []realStudy{
	{"brca348", []layer{
		{"expression", "brca348/expression.tsv"}, {"methylation", "brca348/methylation.tsv"}, {"mirna", "brca348/mirna.tsv"},
		{"protein", "brca348/rppa.tsv"}, {"mutations", "brca348/mutations.maf"}, {"clinical", "brca348/clinical.tsv"},
	}},
	{"brca533", []layer{
		{"expression", "brca533/expression.tsv.gz"}, {"copy-number", "brca533/copy_number.tsv.gz"},
		{"mutations", "brca348/mutations_all974.maf.gz"}, {"clinical", "survival/tcga_cdr.tsv.gz"},
	}},
	{"metabric", []layer{{"expression", "metabric/expression.tsv.gz"}, {"mutations", "metabric/mutations.tsv.gz"}, {"clinical", "metabric/clinical.tsv"}}},
	{"agilent273", []layer{
		{"expression", "agilent273/expression.tsv.gz"}, {"methylation", "agilent273/methylation27_kirp.tsv.gz"},
		{"mutations", "agilent273/mutations.maf.gz"}, {"clinical", "agilent273/samples.tsv"},
	}},
	{"miniACC", []layer{
		{"expression", "miniACC/rnaseq.tsv"}, {"copy-number", "miniACC/copy_number.tsv"}, {"mirna", "miniACC/mirna.tsv"},
		{"protein", "miniACC/rppa.tsv"}, {"mutations", "miniACC/mutations_genomewide.maf.gz"}, {"clinical", "miniACC/clinical.tsv"},
	}},
	{"sachs", []layer{{"", "sachs/sachs.tsv"}}},
	{"sachs-conditions", []layer{{"", "sachs/sachs_log_with_conditions.tsv"}}},
}

// realData names every study in every combination of its layers, as STUDY:LAYER+LAYER.
func realData() (names []string) {
	for _, study := range realStudies {
		for chosen := 1; chosen < 1<<len(study.layers); chosen++ {
			var flags []string
			for i, l := range study.layers {
				if chosen>>i&1 == 1 {
					flags = append(flags, l.flag)
				}
			}
			names = append(names, strings.TrimSuffix(study.name+":"+strings.Join(flags, "+"), ":"))
		}
	}
	return names
}

// realInputs returns the arguments of a run on one of realData, or nil for any other name.
func realInputs(root, data string) (args []string) {
	name, flags, _ := strings.Cut(data, ":")
	for _, study := range realStudies {
		for _, l := range study.layers {
			if study.name != name || !slices.Contains(strings.Split(flags, "+"), l.flag) {
				continue
			}
			if l.flag != "" {
				args = append(args, "--"+l.flag)
			}
			args = append(args, filepath.Join(root, l.file))
		}
	}
	return args
}
