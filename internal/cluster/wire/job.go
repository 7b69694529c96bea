package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/plearn"
)

// MaxThreads is the most threads that a worker may offer.
const MaxThreads = 4096

// DecodeOptions reads and resolves options in JSON. It refuses one that it
// does not know, since ignoring it would give another result than was asked for.
func DecodeOptions(content []byte) (plearn.Options, error) {
	options := plearn.DefaultOptions()
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&options); err != nil {
		return options, fmt.Errorf("the options are malformed, or come from a newer release: %w", err)
	}
	return options.Resolve()
}

// Shape is the size of a dataset as it was uploaded.
type Shape struct{ Samples, Variables int }

// DecodeJob makes a job from its options and its encoded dataset, which it prepares, or
// else its outline, whose blocks are in the store.
func DecodeJob(data, options []byte, store blocks.Store) (job *plearn.Job, shape Shape, err error) {
	defer parallel.Recover(&err)
	decodedOptions, err := DecodeOptions(options)
	if err != nil {
		return nil, shape, err
	}
	if IsOutline(data) {
		outline, err := DecodeOutline(data)
		if err != nil {
			return nil, shape, err
		}
		job, err = outline.Open(decodedOptions, store)
		return job, Shape{len(outline.Head.Samples), outline.Variables()}, err
	}
	decodedData, err := DecodeDataset(data)
	if err != nil {
		return nil, shape, err
	}
	job, err = plearn.NewJob(decodedData, decodedOptions)
	return job, Shape{len(decodedData.Samples), len(decodedData.Variables)}, err
}

// Engine names what decides a tile's bytes besides its inputs. Only programs
// with the same Engine may share a job.
func Engine() string {
	architecture := runtime.GOARCH
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			// From v3, the compiler fuses multiplications with additions.
			if setting.Key == "GOAMD64" && setting.Value >= "v3" {
				architecture += "v3"
			}
		}
	}
	return fmt.Sprintf("%v-%s-%s", plearn.EngineVersion, architecture, plearn.Layout())
}
