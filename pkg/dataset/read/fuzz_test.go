package read

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plearn/plearn/pkg/dataset"
)

// checkLoad holds Load to its contract: an InputError, or a well-formed dataset.
func checkLoad(t *testing.T, in Inputs) {
	study, err := Load(t.Context(), in)
	if input := new(dataset.InputError); errors.As(err, &input) {
		return
	}
	must(t, err)
	samples, names := map[string]bool{}, map[string]bool{}
	for _, id := range study.Data.Samples {
		if id != "" && samples[id] {
			t.Fatalf("sample %q is repeated", id)
		}
		samples[id] = true
	}
	for _, v := range study.Data.Variables {
		if v.Name == "" || names[v.Name] {
			t.Fatalf("the name %q is empty or repeated", v.Name)
		}
		if names[v.Name] = true; v.Dropped == "" && len(v.Values) != len(study.Data.Samples) {
			t.Fatalf("%s has %d values for %d samples", v.Name, len(v.Values), len(study.Data.Samples))
		}
		for _, value := range v.Values {
			isLevel := isWhole(value) && value >= 0 && int(value) < len(v.Levels)
			if isNaN(value) && math.Float32bits(value)<<10 > 1<<10 || math.IsInf(float64(value), 0) || v.Levels != nil && !isNaN(value) && !isLevel {
				t.Fatalf("%s has the value %v (%#x), with levels %q", v.Name, value, math.Float32bits(value), v.Levels)
			}
		}
	}
}

// FuzzTable covers the table reader and every layout of a single file.
func FuzzTable(f *testing.F) {
	for _, seed := range []string{
		cleanTable, "A title\n\"\";\"a\";\"b\"\r\n\"k\";1,5;\"x\ny\"\r\n", "\"k\" \"l\"\n\"A\" 100 2\n\"A\" NA 3\n",
		tsv("#1.3", "1 2 1 1", "id symbol k l", "dose na 10 20", "1_at A 1 2"), tsv("#1.2", "1 1", "Name Description k", "ENSG00000000003.15 A 1"),
		tsv("Hybridization^REF TCGA-AA-0001-01A TCGA-AA-0001-01A", "gene_id raw_count x", "?|1 100 X"),
		tsv(`!Sample_characteristics_ch1 "age:^58"`, "!series_matrix_table_begin", "ID_REF GSM1", "20 1", "!series_matrix_table_end"),
		tsv("#tumor.aliquots.submitter_id^k,l", mafHeader, "A Missense_Mutation k"), tsv("Hugo_Symbol Entrez_Gene_Id k", "A 1 2", "A 2 3"),
	} {
		for mode := range byte(5) {
			f.Add(seed, mode)
		}
	}
	path := filepath.Join(f.TempDir(), "t")
	f.Fuzz(func(t *testing.T, text string, mode byte) {
		replaceFile(t, path, text)
		modes := waysToRead(path)
		checkLoad(t, modes[int(mode)%len(modes)])
	})
}

// FuzzIndex covers the files that describe others: meta files, case lists,
// sample sheets, lists of samples, gene sets and probe maps.
func FuzzIndex(f *testing.F) {
	study := folder(f, cBioPortalStudy())
	download := folder(f, map[string]string{"e/e.tsv": starCounts("1"), "b/b.txt": "cg00000001\t0.5\n", "m/m.maf": tsv(mafHeader, "A Splice_Site k")})
	path := filepath.Join(study, "s", "meta_z.txt")
	matrix := write(f, "m", tsv("gene k l", "A 1 2", "ENSG00000000003 3 4"))
	modes := []Inputs{
		{Table: study}, {Table: download, SampleSheet: path}, {Mutations: filepath.Join(download, "m"), Sequenced: path},
		{Expression: matrix, GeneSet: path}, {Expression: matrix, ProbeMaps: []string{path}},
	}
	for mode, seed := range []string{
		meta("PROTEIN_LEVEL", "LOG2-VALUE", "rppa", "one.txt"),
		tsv("File^ID File^Name Data^Type Case^ID Sample^ID Sample^Type", "e e.tsv Gene^Expression^Quantification C C-1 Tumor",
			"b b.txt Methylation^Beta^Value C C-2 Tumor", "m m.maf Masked^Somatic^Mutation C,^C C-3,^C-1 Normal,^Tumor"),
		"case_list_ids: k\tTCGA-AA-0001-01\n", "SET\thttp://x\tA\tB\n", tsv("#id gene", "ENSG00000000003.1 A"),
	} {
		f.Add(seed, byte(mode))
	}
	f.Fuzz(func(t *testing.T, text string, mode byte) {
		replaceFile(t, path, text)
		checkLoad(t, modes[int(mode)%len(modes)])
	})
}

// Tables made of the words that the readers look for reach more of them than random bytes do.
func TestRandomTablesKeepTheContract(t *testing.T) {
	words := append(strings.Fields(`0 1 1 2 2.5 1,5 1,234 100 900 -3 01005 NA None - + TRUE A A A|1 ?|2 A#2 unnamed k l id sample gene batch date
		Hugo_Symbol Entrez_Gene_Id Description Name Tumor_Sample_Barcode Variant_Classification Splice_Site #1.2 #1.3 #id #STRING (kg)
		TCGA-AA-0001-01 TCGA-AA-0001-01 TCGA-AA-0001-11 TCGA-AA-0002 GSM1 cg00000001 ENSG00000000003.1 ENSG00000000003.1_PAR_Y Hybridization.REF
		raw_count !series_matrix_table_begin !Sample_characteristics_ch1 a:1 Total 2020-01-02 __x CDE_ID:1 " "" ...`), "", "", "a b", "a  b", "\"a\tb\"")
	random, path := seeded(6), filepath.Join(t.TempDir(), "t")
	for trial := range 1500 {
		var text strings.Builder
		width, separator := 1+random.IntN(5), []string{"\t", ",", ";", " "}[random.IntN(4)]
		for row := range 1 + random.IntN(7) {
			for j := range width + random.IntN(20)/19 {
				if j > 0 {
					text.WriteString(separator)
				}
				vocabulary := words
				if row > 0 && j > 0 && random.IntN(8) > 0 {
					vocabulary = words[:13]
				}
				text.WriteString(vocabulary[random.IntN(len(vocabulary))])
			}
			text.WriteString("\n")
		}
		replaceFile(t, path, text.String())
		checkLoad(t, waysToRead(path)[trial%len(waysToRead(path))])
	}
}

// replaceFile removes the file first, because truncating one makes some file systems wait for the disk.
func replaceFile(t *testing.T, path, text string) {
	must(t, os.RemoveAll(path))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func waysToRead(path string) []Inputs {
	return []Inputs{
		{Table: path}, {Table: path, VariablesInRows: true}, {Expression: path}, {Mutations: path}, {Clinical: path},
		{CopyNumber: path, SamplesInRows: true, TopVariance: []string{"1"}}, {Table: path, Types: []string{"*=categorical"}},
		{MiRNA: path, Scale: []string{"counts"}}, {Table: path, Protein: path, Join: joinAny},
	}
}
