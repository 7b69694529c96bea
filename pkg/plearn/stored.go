package plearn

import (
	"context"
	"errors"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/flat"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/intake"
	"github.com/plearn/plearn/pkg/plearn/internal/rules"
)

// Stored is a study whose variables lie in a store, in blocks. A cluster's processes each
// open it, and then hold only the blocks that they read.
type Stored struct {
	*prepare.Outline
	// Parts names the block of each of the outline's parts, and Read returns its variables,
	// which are then the job's to change.
	Parts []blocks.Ref
	Read  func(part int) ([]*dataset.Variable, error)
	Store blocks.Store
}

// OpenJob returns a job that reads no data until its tiles do. Learn prepares it, by stages
// of its own. Until then it can only tell its Demand, and be given to a Stage.
func OpenJob(study Stored, options Options) (*Job, error) {
	options, err := options.Resolve()
	if err != nil {
		return nil, err
	}
	return newJob(&intake.Study{Outline: study.Outline, Read: study.Read, Refs: study.Parts, Store: study.Store}, options)
}

// brief is what the driver works out once the variables are prepared, and workers then take from it.
type brief struct {
	Prepared *intake.Prepared
	Rules    *rules.Rules
}

var briefCodec = flat.NewCodec(brief{}).InPlace()

// share leaves a brief in the store, if there is one, without the variables' descriptions.
func (j *Job) share(b brief) (ref blocks.Ref, err error) {
	if j.study.Store == nil {
		return ref, nil
	}
	prepared, set, data := *b.Prepared, *b.Prepared.Set, *b.Prepared.Set.Data
	b.Prepared, prepared.Set, set.Data, data.Variables = &prepared, &set, &data, nil
	content, err := briefCodec.Encode(b)
	if err != nil {
		return ref, err
	}
	ref = blocks.RefOf(content)
	return ref, j.study.Store.Put(ref, content)
}

// prepared returns the engine's job, which a worker makes from the driver's brief. If that
// is lost, the worker prepares the whole study itself.
func (j *Job) prepared(ref blocks.Ref) (*engine.Job, error) {
	err := func() error {
		j.preparing.Lock()
		defer j.preparing.Unlock()
		if j.engine != nil {
			return nil
		}
		content, err := j.study.Store.Get(ref)
		if err != nil {
			return err
		}
		value, err := briefCodec.Decode(content)
		if err == nil {
			j.open(value.(brief))
		}
		return err
	}()
	if errors.Is(err, blocks.ErrLost) {
		err = j.prepare(context.Background(), Local{}, nil)
	}
	if err != nil {
		return nil, err
	}
	return j.engine, nil
}
