package speed

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plearn/plearn/pkg/simulate"
)

// workspace is the folder of the commands on one set of data. Other
// processes do all the heavy work, because Linux starts a child's peak memory
// at its parent's.
type workspace struct {
	plearnctl, dir, data string
	inputs, shape        []string // arguments of run, and of simulate
	hub                  *httptest.Server
}

// enter moves to the workspace of a set of data, and removes the last one.
func (t *speedTest) enter(ctx context.Context, data string) (err error) {
	if t.space != nil && t.space.data == data {
		return nil
	}
	w := &workspace{plearnctl: t.plearnctl, dir: filepath.Join(t.scratch, "work"), data: data}
	t.space = nil
	if err := errors.Join(os.RemoveAll(w.dir), os.Mkdir(w.dir, 0o777)); err != nil {
		return err
	}
	_, missing := os.Stat(data)
	switch root := os.Getenv("PLEARN_TESTDATA"); {
	case data == "":
	case missing == nil:
		w.inputs = []string{data}
	case realInputs(root, data) == nil:
		err = w.simulate(ctx, t.seed)
	case root == "":
		err = leftOut("PLEARN_TESTDATA is not set")
	default:
		w.inputs = realInputs(root, data)
	}
	if err == nil {
		t.space = w
	}
	return err
}

func (w *workspace) simulate(ctx context.Context, seed uint64) error {
	design, err := simulate.ParseShape(w.data)
	if err != nil {
		return err
	}
	kind, _, _ := strings.Cut(w.data, ":")
	w.shape = []string{kind, "-n", fmt.Sprint(design.Samples), "-p", fmt.Sprint(design.Variables), "--seed", fmt.Sprint(seed)}
	err = w.do(ctx, "simulate SHAPE --out ./")
	if w.inputs = []string{w.path("data.csv")}; w.has("study.yaml") {
		w.inputs = []string{w.path("study.yaml")}
	}
	return err
}

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workspace) has(name string) bool {
	_, err := os.Stat(w.path(name))
	return err == nil
}

// do runs a line, untimed.
func (w *workspace) do(ctx context.Context, line string, flags ...string) error {
	args, err := w.expand(ctx, line)
	if err == nil {
		_, err = call(ctx, io.Discard, w.plearnctl, append(args, flags...)...)
	}
	return err
}

// expand replaces a line's capitals, and makes what they stand for if need be.
// Paths that start with ./ lie in the workspace.
func (w *workspace) expand(ctx context.Context, line string) (args []string, err error) {
	for word := range strings.FieldsSeq(line) {
		words := []string{word}
		if name, inside := strings.CutPrefix(strings.Replace(word, "OUT", "./"+outFolder, 1), "./"); inside {
			words[0] = w.path(name)
		}
		switch word {
		case "DATA":
			words = w.inputs
		case "SHAPE":
			words = w.shape
		case "RESULT":
			words[0], err = w.made(ctx, "result", "run DATA")
		case "MODEL":
			words[0], err = w.made(ctx, "model.jsonl", "fit RESULT")
		case "A", "B", "B=VALUE":
			words[0], err = w.ofStrongestEdge(ctx, word)
		case "CONTINUOUS", "BINARY":
			words[0], err = w.firstOfType(ctx, strings.ToLower(word))
		case "SETS":
			words[0], err = w.geneSets(ctx)
		case "COHORT":
			words = w.serveCohort()
		}
		if err != nil {
			return nil, err
		}
		args = append(args, words...)
	}
	return args, nil
}

func (w *workspace) made(ctx context.Context, name, line string) (string, error) {
	if w.has(name) {
		return w.path(name), nil
	}
	return w.path(name), w.do(ctx, line, "--out", w.path(name))
}

// ofStrongestEdge returns that edge's end A or B, or B with a value that it has.
func (w *workspace) ofStrongestEdge(ctx context.Context, word string) (string, error) {
	dir, err := w.made(ctx, "result", "run DATA")
	if err != nil {
		return "", err
	}
	column := "to"
	if word == "A" {
		column = "from"
	}
	name, err := firstCell(filepath.Join(dir, "edges.tsv"), '\t', column)
	if err != nil || word != "B=VALUE" {
		return name, err
	}
	value, err := firstCell(w.path("data.csv"), ',', name)
	return name + "=" + value, err
}

// firstCell returns a column's first value that is not missing.
func firstCell(path string, separator rune, column string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	table := csv.NewReader(file)
	table.Comma, table.ReuseRecord = separator, true
	row, err := table.Read()
	for at := slices.Index(row, column); at >= 0 && err == nil; {
		if row, err = table.Read(); err == nil && row[at] != "NA" {
			return row[at], nil
		}
	}
	return "", fmt.Errorf("%s has no value of %s", path, column)
}

// serveCohort offers the layers as a Xena hub on loopback would, until tidy,
// and returns the flags that name it.
func (w *workspace) serveCohort() []string {
	if w.hub == nil {
		w.hub = httptest.NewServer(http.StripPrefix("/download", http.FileServer(http.Dir(w.dir))))
	}
	return []string{
		"--source", "xena", "--source-url", w.hub.URL, "--cohort", "simulated", "--cache", w.path("cache"),
		"--datasets", "expression=expression.tsv,methylation=methylation.tsv,mutations=mutations.maf",
	}
}

const outFolder = "out"

// tidy removes all that a timed command leaves.
func (w *workspace) tidy() error {
	if w.hub != nil {
		w.hub.Close()
		w.hub = nil
	}
	return errors.Join(os.RemoveAll(w.path(outFolder)), os.RemoveAll(w.path("cache")))
}

// figure returns a number from a line's answer in JSON. It reads no further
// than it must, since answers may be large.
func (w *workspace) figure(ctx context.Context, key, line string, flags ...string) (value float64, err error) {
	args, err := w.expand(ctx, line)
	if err != nil {
		return 0, err
	}
	answer, err := os.Create(w.path("answer.json"))
	if err != nil {
		return 0, err
	}
	defer answer.Close()
	if _, err := call(ctx, answer, w.plearnctl, slices.Concat(args, flags, []string{"--format", "json"})...); err != nil {
		return 0, err
	}
	for decoder := json.NewDecoder(io.NewSectionReader(answer, 0, 1<<40)); ; {
		if token, err := decoder.Token(); err != nil {
			return 0, fmt.Errorf("%s gave no %s: %w", line, key, err)
		} else if token == key {
			err = decoder.Decode(&value)
			return value, err
		}
	}
}
