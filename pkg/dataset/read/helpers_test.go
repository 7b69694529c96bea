package read

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/plearn/plearn/pkg/dataset"
)

// write saves content under a new folder and returns its path.
func write(t testing.TB, name, content string) string {
	t.Helper()
	return filepath.Join(folder(t, map[string]string{name: content}), name)
}

func folder(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return dir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tsv turns rows written with spaces between cells, and ~ for an empty cell, into a file's text.
func tsv(rows ...string) string {
	return strings.NewReplacer(" ", "\t", "~", "", "^", " ").Replace(strings.Join(rows, "\n")) + "\n"
}

// load also checks that the study is the same when all its values are kept in files.
func load(t testing.TB, in Inputs) *Study {
	t.Helper()
	study, err := Load(t.Context(), in)
	must(t, err)
	if _, timed := t.(*testing.B); timed || slices.ContainsFunc(study.Report.Files, func(f File) bool { return f.Path == "-" }) {
		return study
	}
	defer pageAll(t.TempDir())()
	paged, err := Load(t.Context(), in)
	must(t, err)
	defer paged.Free()
	if !reflect.DeepEqual(paged.Report, study.Report) || !slices.Equal(paged.Data.Samples, study.Data.Samples) ||
		!slices.EqualFunc(slices.Concat(paged.Data.Variables, paged.Data.Covariates), slices.Concat(study.Data.Variables, study.Data.Covariates), sameVariable) {
		t.Fatalf("kept in files, the study is\n%.2000s\nand in memory\n%.2000s", describe(paged), describe(study))
	}
	return study
}

func sameVariable(a, b dataset.Variable) bool {
	sameValues := slices.EqualFunc(a.Values, b.Values, func(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) })
	a.Values, b.Values = nil, nil
	return sameValues && reflect.DeepEqual(a, b)
}

// refused checks that Load fails with an InputError whose message has all the parts.
func refused(t *testing.T, in Inputs, parts ...string) {
	t.Helper()
	study, err := Load(t.Context(), in)
	if input := new(dataset.InputError); !errors.As(err, &input) {
		if err == nil {
			t.Fatalf("read as\n%s\nwant an error with %q", describe(study), parts)
		}
		t.Fatalf("got %v, want an InputError with %q", err, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q lacks %q", err, part)
		}
	}
}

// describe writes a study's samples, then its variables and covariates in name order, one a line.
func describe(s *Study) string {
	var lines []string
	for i, v := range slices.Concat(s.Data.Variables, s.Data.Covariates) {
		line := describeVariable(v)
		if i >= len(s.Data.Variables) {
			line = "given " + line
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return strings.Join(append([]string{strings.TrimSpace(strings.Join(s.Data.Samples, " "))}, lines...), "\n")
}

func describeVariable(v dataset.Variable) string {
	switch {
	case v.Dropped != "":
		return v.Name + " dropped: " + v.Dropped
	case v.Kind == dataset.Continuous || v.Layer == layerMutations:
		return fmt.Sprint(v.Name, " ", v.Values)
	}
	return fmt.Sprint(v.Name, " ", v.Kind, " ", v.Levels, " ", v.Values)
}

// expect checks a study against the lines of its description.
func expect(t *testing.T, s *Study, lines ...string) {
	t.Helper()
	if got, want := describe(s), strings.Join(lines, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func variable(t testing.TB, s *Study, name string) dataset.Variable {
	t.Helper()
	at := slices.IndexFunc(s.Data.Variables, func(v dataset.Variable) bool { return v.Name == name })
	if at < 0 {
		t.Fatalf("no variable %s", name)
	}
	return s.Data.Variables[at]
}

func expectNote(t *testing.T, s *Study, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(s.Report.Notes, "\n"), part) {
		t.Errorf("no note has %q: %q", part, s.Report.Notes)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }
