// Package study turns flags and a study.yaml into the settings of a run.
//
// Both come from struct tags: json names the flag and the key, help describes
// it, and path:"true" marks the names of files. A field added to read.Inputs,
// plearn.Options, source.Remote or Machine appears in both.
package study

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/plearn/plearn/internal/cohort/source"
	"github.com/plearn/plearn/pkg/dataset/read"
	"github.com/plearn/plearn/pkg/plearn"
)

// Settings is all that flags and a study.yaml can say.
type Settings struct {
	Machine
	Cluster
	plearn.Options
	read.Inputs
	source.Remote
}

// Machine holds the settings that have no effect on the result's tables.
type Machine struct {
	Out       string `json:"out" path:"true" help:"folder for the result"`
	Title     string `json:"title" help:"names the study in the report (default: from the inputs)"`
	Threads   int    `json:"threads" help:"cores to use (default: all)"`
	MaxMemory string `json:"max-memory" help:"memory that the run may use, such as 8GiB (default: the machine's, or the container's limit)"`
	Scratch   string `json:"scratch" path:"true" help:"folder on a disk for data that do not fit in memory (default: plearn in the user's cache folder)"`
}

// Cluster holds the settings of a job on a cluster, which other commands ignore.
type Cluster struct {
	Share []string `json:"share" help:"groups whose members may see the job and fetch its result (default: none)"`
}

func defaults() Settings {
	return Settings{Options: plearn.DefaultOptions(), Inputs: read.DefaultInputs()}
}

// field is one setting inside a Settings.
type field struct {
	name, help string
	group      string // the embedded struct that holds it
	isPath     bool
	value      reflect.Value
}

func fieldsOf(settings *Settings) []field {
	var fields []field
	value := reflect.ValueOf(settings).Elem()
	for _, f := range reflect.VisibleFields(value.Type()) {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			group := value.Type().Field(f.Index[0]).Name
			fields = append(fields, field{name, f.Tag.Get("help"), group, f.Tag.Get("path") == "true", value.FieldByIndex(f.Index)})
		}
	}
	return fields
}

// parse sets the field from text. A list is separated by commas, and grows.
func (f field) parse(text string) error {
	var err error
	var want string
	switch target := f.value.Addr().Interface().(type) {
	case *string:
		*target = text
	case *[]string:
		for item := range strings.SplitSeq(text, ",") {
			if item = strings.TrimSpace(item); item != "" {
				*target = append(*target, item)
			}
		}
	case *int:
		*target, err = strconv.Atoi(text)
		want = "a whole number"
	case *uint64:
		*target, err = strconv.ParseUint(text, 10, 64)
		want = "a whole number, 0 or more"
	case *float64:
		*target, err = strconv.ParseFloat(text, 64)
		want = "a number, such as 0.05"
	case *bool:
		*target, err = parseBool(text)
		want = "true or false"
	default:
		panic(fmt.Sprintf("study: setting %s has unsupported type %T", f.name, target))
	}
	if err != nil {
		return fmt.Errorf("use %s", want)
	}
	return nil
}

func parseBool(text string) (bool, error) {
	switch text = strings.ToLower(text); text {
	case "yes", "on":
		return true, nil
	case "no", "off":
		return false, nil
	}
	return strconv.ParseBool(text)
}

// paths returns the names of files that the field holds.
func (f field) paths() (paths []*string) {
	if !f.isPath {
		return nil
	}
	switch target := f.value.Addr().Interface().(type) {
	case *string:
		paths = append(paths, target)
	case *[]string:
		for i := range *target {
			paths = append(paths, &(*target)[i])
		}
	}
	return paths
}

// anchor makes the field's paths absolute, so that run.json names the same
// files wherever it is read. Relative ones start from dir.
func (f field) anchor(dir string) error {
	for _, path := range f.paths() {
		var err error
		if *path, err = absolute(*path, dir); err != nil {
			return err
		}
	}
	return nil
}

func absolute(path, dir string) (string, error) {
	switch {
	case path == "" || path == "-" || filepath.IsAbs(path):
		return path, nil
	case strings.HasPrefix(path, "~/"):
		home, err := os.UserHomeDir()
		return filepath.Join(home, path[2:]), err
	}
	// ".." must leave the folder that a link leads to, as it does in a shell.
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return filepath.Join(dir, path), err
}
