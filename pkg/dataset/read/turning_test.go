package read

import (
	"fmt"
	"strings"
	"testing"
)

func TestOtherLayersShowWhichWayRoundAMatrixIs(t *testing.T) {
	turned := func(a, b string) string { return write(t, "t", tsv("sample "+a+" "+b, "kim 1 2", "lee 3 4")) }
	want := []string{"kim lee", "expression:A [1 3]", "expression:B [2 4]"}
	// Both matrices are turned, and have the same genes.
	clinical := write(t, "c", tsv("patient age", "kim 40", "lee 50"))
	expect(t, load(t, Inputs{Expression: turned("A", "B"), Protein: turned("A", "B"), Clinical: clinical}),
		want[0], "clinical:age [40 50]", want[1], want[2], "protein:A [1 3]", "protein:B [2 4]")
	refused(t, Inputs{Expression: turned("A", "B"), Protein: turned("A", "B")}, "seems to have one row a sample")
	// They share their rows alone.
	expect(t, load(t, Inputs{Expression: turned("A", "B"), Protein: turned("C", "D")}), append(want, "protein:C [1 3]", "protein:D [2 4]")...)
	// Only one is turned.
	straight := write(t, "s", tsv("what kim lee", "A 5 6", "B 7 8"))
	expect(t, load(t, Inputs{Expression: turned("A", "B"), Protein: straight}), append(want, "protein:A [5 6]", "protein:B [7 8]")...)
	// So it is where the straight ones share their genes.
	three := load(t, Inputs{Expression: straight, CopyNumber: straight, Protein: write(t, "p", tsv("what C D", "kim 1 2", "lee 3 4"))})
	equal(t, strings.Join(three.Data.Samples, " "), want[0])
	// Xena heads its genes "sample".
	xena := write(t, "x", tsv("sample kim lee", "A 1 3", "B 2 4"))
	expect(t, load(t, Inputs{Expression: xena, Clinical: clinical}), want[0], "clinical:age [40 50]", want[1], want[2])
}

func TestMatrixThatSeemsTurnedIsRefused(t *testing.T) {
	for cause, rows := range map[string][]string{
		"headed Patient_ID":    {"Patient_ID A B", "kim 1 2", "lee 3 4"},
		"rows have names like": {"~ A B", "S1 1 2", "S2 3 4"},
		"names like G1":        {"~ G1 G2", "kim 1 2", "lee 3 4"},
		"names like SOX2":      {"~ SOX2 KLF4 NANOG", "BR01 1 2 3", "BR02 4 5 6"},
	} {
		path := write(t, "m", tsv(rows...))
		refused(t, Inputs{Expression: path}, cause, "--samples-in-rows", "--variables-in-rows")
		equal(t, load(t, Inputs{Expression: path, SamplesInRows: true}).Data.Samples[0], strings.Fields(rows[1])[0])
		equal(t, len(load(t, Inputs{Expression: path, VariablesInRows: true}).Data.Variables), 2)
	}
}

func TestRowsNamedLikeFeaturesOutweighSignsOfTurning(t *testing.T) {
	for _, header := range []string{"sample kim lee", "~ X1 X2", "~ V1 V2"} {
		for _, ids := range [][3]string{
			{"SOX2", "KLF4", "NANOG"}, {"P04637", "P38398", "P00533"}, {"NM_000546", "NM_007294", "NM_005228"}, {"miR-21", "miR-155", "let-7a"},
		} {
			path := write(t, "m", tsv(header, ids[0]+" 1 2", ids[1]+" 3 4", ids[2]+" 5 6"))
			equal(t, strings.Join(load(t, Inputs{Protein: path}).Data.Samples, " "), strings.SplitN(header, " ", 2)[1])
		}
	}
}

func TestLevelsShowGenesWhereNamesDoNot(t *testing.T) {
	random := seeded(1)
	matrix := func(corner string, rowSpread, columnSpread float64) string {
		levels, lines := make([]float64, 60), []string{corner}
		for j := range levels {
			levels[j], lines[0] = columnSpread*random.NormFloat64(), lines[0]+fmt.Sprint(" c", j)
		}
		for i := range 40 {
			line, level := fmt.Sprint("r", i), rowSpread*random.NormFloat64()
			for j := range levels {
				line += fmt.Sprintf(" %.3f", level+levels[j]+random.NormFloat64())
			}
			lines = append(lines, line)
		}
		return write(t, "m", tsv(lines...))
	}
	refused(t, Inputs{Expression: matrix("~", 0.3, 3)}, "differ in level")
	equal(t, len(load(t, Inputs{Expression: matrix("sample", 5, 0.3)}).Data.Samples), 60)
	equal(t, len(load(t, Inputs{Expression: matrix("~", 0, 1)}).Data.Samples), 60) // z-scores of genes that move together
}
