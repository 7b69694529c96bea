package study

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/plearn/plearn/pkg/dataset"
)

func parse(args ...string) (Settings, error) {
	set := pflag.NewFlagSet("test", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	flags := AddFlags(set)
	if err := set.Parse(args); err != nil {
		return Settings{}, err
	}
	return flags.Settings(set.Args())
}

func realTempDir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func studyFile(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(realTempDir(t), "study.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEverySettingIsBothAFlagAndAKey(t *testing.T) {
	set := pflag.NewFlagSet("test", pflag.ContinueOnError)
	flags := AddJobFlags(set)
	fromFile := defaults()
	texts := map[reflect.Kind]string{reflect.Bool: "true", reflect.Slice: "7,8"}
	for i, f := range fieldsOf(&flags.given) {
		if f.help == "" {
			t.Errorf("%s has no help", f.name)
		}
		if f.name == positional {
			continue
		}
		text, special := texts[f.value.Kind()]
		if !special {
			text = "7"
		}
		path := studyFile(t, f.name+": "+text)
		if err := errors.Join(set.Set(f.name, text), f.anchor(filepath.Dir(path)), readFile(path, &fromFile)); err != nil {
			t.Fatal(err)
		}
		if key := fieldsOf(&fromFile)[i].value; f.value.IsZero() || !reflect.DeepEqual(f.value.Interface(), key.Interface()) {
			t.Errorf("%s is %v as a flag and %v as a key", f.name, f.value, key)
		}
	}
}

func TestFlagsOverrideTheFile(t *testing.T) {
	here := realTempDir(t)
	t.Chdir(here)
	path := studyFile(t, "fdr: 0.2\nseed: 9\nexact: true\ngenes: [A, B]\nexpression: rna.tsv\nmutations: a.maf\nout: ../result\n")
	got, err := parse(path, "--fdr", "0.01", "--exact=false", "--genes", "C,D", "--genes", "E", "--mutations", "b.maf", "-j", "3")
	if err != nil {
		t.Fatal(err)
	}
	want := defaults()
	want.FDR, want.Seed, want.Genes, want.Threads = 0.01, 9, []string{"C", "D", "E"}, 3
	want.Expression, want.Mutations = filepath.Join(path, "..", "rna.tsv"), filepath.Join(here, "b.maf")
	want.Out = filepath.Join(path, "..", "..", "result")
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v,\nwant %+v", got, want)
	}
}

func TestFileAsPeopleTypeIt(t *testing.T) {
	got, err := Load(studyFile(t, strings.ReplaceAll("\ufeff"+`---
version: 1
Screen_FDR: 5e-2
exact: Yes
table: "-"
sample-types: [01, 06]
missing: &codes [-999, null]
exclude: *codes
genes: TP53, NO
type:
  stage: ordinal
  "cn:*": count
---
`, "\n", "\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	lists := strings.Join(slices.Concat(got.SampleTypes, got.Exclude, got.Genes, got.Types), " ")
	if got.ScreenFDR != 0.05 || !got.Exact || got.Table != "-" || lists != "01 06 -999 null TP53 NO stage=ordinal cn:*=count" {
		t.Errorf("got %+v", got)
	}
}

func TestBadFilesNameTheirFault(t *testing.T) {
	for text, want := range map[string]string{
		"fdr: 0.1\nexpresion: a":     `line 2: unknown key "expresion"; did you mean "expression"?`,
		"parameters:\n  fdr: 0.1":    "top level",
		"fdr: 0.1\nFDR: 0.2":         "line 2: fdr was already set on line 1",
		"fdr: 5%":                    "line 1: fdr has a bad value 5%; use a number",
		"fdr: 5":                     "--fdr cannot be 5",
		"fdr: .nan":                  "bad value",
		"seed: -1":                   "0 or more",
		"mutations:":                 "give it one",
		"expression: [a, b]":         "give one value",
		"select:\n- mutations: TP53": "line 2 must be plain text",
		"genes: &a [*a]":             "plain text",
		"version: 2":                 "newer plearn",
		"fdr: 0.1\n---\nseed: 2":     "more than one document",
		"# nothing":                  "empty",
		"a,b\n1,2":                   "no settings",
		"genes:\n\t- A":              "indent with spaces",
		"threads: -2":                "--threads cannot be -2",
		"max-memory: 8":              "with its unit",

		"#" + strings.Repeat("x", maxFileBytes): "at most 1 MiB",
	} {
		_, err := Load(studyFile(t, text))
		if _, ok := errors.AsType[*dataset.InputError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want an InputError with %q", text, err, want)
		}
	}
}

func TestSecondFileForOneLayerIsRefused(t *testing.T) {
	if _, err := parse("--mutations", "a.maf", "--mutations", "b.maf"); err == nil || !strings.Contains(err.Error(), "already names a.maf") {
		t.Errorf("got %v", err)
	}
}

func TestMemoryLimit(t *testing.T) {
	if got := (Machine{MaxMemory: "1.5 GiB"}).MemoryLimit(); got != 3<<29 {
		t.Errorf("got %d", got)
	}
	if got := (Machine{}).MemoryLimit(); got < 1<<26 || got > 1<<50 {
		t.Errorf("this machine has %d bytes", got)
	}
}

func FuzzStudyFile(f *testing.F) {
	f.Add("fdr: 0.1\ngenes: [A, B]\ntype: {a: binary}\nexpression: &p a.tsv\nprotein: *p\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Load(studyFile(t, text)); err != nil {
			if _, ok := errors.AsType[*dataset.InputError](err); !ok {
				t.Errorf("got %v, which is no InputError", err)
			}
		}
	})
}

func TestSomeFlagsAreThoseWantedAlone(t *testing.T) {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	AddSomeFlags(set, []string{GroupMachine, "fdr"}, "out", "title")
	var names []string
	set.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if got := strings.Join(names, " "); got != "threads max-memory scratch fdr" {
		t.Error(got)
	}
}
