package plearn_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/simulate"
)

// memoryStore loses the blocks that it is told to.
type memoryStore struct {
	sync.Mutex
	held  map[blocks.Ref][]byte
	loses func(blocks.Ref) bool
}

func (s *memoryStore) Put(ref blocks.Ref, content []byte) error {
	s.Lock()
	defer s.Unlock()
	s.held[ref] = content
	return nil
}

func (s *memoryStore) Get(ref blocks.Ref) ([]byte, error) {
	s.Lock()
	defer s.Unlock()
	if s.held[ref] == nil || s.loses != nil && s.loses(ref) {
		return nil, blocks.ErrLost
	}
	return bytes.Clone(s.held[ref]), nil
}

// writeOnly is the driver's store.
type writeOnly struct{ blocks.Store }

var errRead = errors.New("the driver read data")

func (writeOnly) Get(blocks.Ref) ([]byte, error) { return nil, errRead }

// storedCluster deals tiles to workers that share nothing but a store.
type storedCluster struct {
	driver  *plearn.Job
	workers []*plearn.Job
	store   *memoryStore
	reads   []atomic.Int32 // of each part as it was read
	stages  []string
}

func newStoredCluster(t *testing.T, c sameCase, loses func(blocks.Ref) bool) *storedCluster {
	t.Helper()
	outline, parts, err := prepare.Split(c.data)
	if err != nil {
		t.Fatal(err)
	}
	cluster := &storedCluster{store: &memoryStore{held: map[blocks.Ref][]byte{}, loses: loses}, reads: make([]atomic.Int32, len(parts))}
	open := func(store blocks.Store, read func(int) ([]*dataset.Variable, error)) *plearn.Job {
		job, err := plearn.OpenJob(plearn.Stored{Outline: outline, Parts: make([]blocks.Ref, len(parts)), Read: read, Store: store}, c.options)
		if err != nil {
			t.Fatal(err)
		}
		return job
	}
	cluster.driver = open(writeOnly{cluster.store}, func(int) ([]*dataset.Variable, error) { return nil, errRead })
	for range 3 {
		cluster.workers = append(cluster.workers, open(cluster.store, func(part int) (own []*dataset.Variable, _ error) {
			cluster.reads[part].Add(1)
			for _, v := range parts[part] {
				own = append(own, new(*v))
			}
			return own, nil
		}))
	}
	return cluster
}

func (c *storedCluster) Execute(ctx context.Context, job *plearn.Job, stage plearn.Stage, gather func(int, plearn.Output)) error {
	c.stages = append(c.stages, stage.Name())
	for w, worker := range c.workers {
		received, err := recoded(stage, plearn.EncodeStage, plearn.DecodeStage)
		if err != nil {
			return err
		}
		run := received.Open(worker)
		for tile := (w + len(c.stages)) % len(c.workers); tile < stage.Tiles(job); tile += len(c.workers) {
			if len(received.Needs(worker, tile)) != len(stage.Needs(job, tile)) || len(received.Reads(worker)) != len(stage.Reads(job)) {
				return errors.New("a worker and the driver name different blocks")
			}
			output, err := run(ctx, tile)
			if err == nil {
				output, err = recoded(output, plearn.EncodeOutput, plearn.DecodeOutput)
			}
			if err != nil {
				return err
			}
			gather(tile, output)
		}
	}
	runtime.GC() // which frees the files of tables that are done with
	return nil
}

func (c *storedCluster) learn(t *testing.T) *plearn.Result {
	t.Helper()
	result, err := c.driver.Learn(t.Context(), c, nil)
	if err != nil {
		t.Fatal(err)
	}
	result.Stages = nil
	return result
}

// inSmallBlocks lasts until the test ends.
func inSmallBlocks(t *testing.T) {
	before := blocks.MostColumns
	blocks.MostColumns = 64
	t.Cleanup(func() { blocks.MostColumns = before })
}

// withSegments adds two runs of genes whose copy number changes together.
func withSegments(data *dataset.Dataset) *dataset.Dataset {
	random := rand.New(rand.NewPCG(4, 0))
	for gene := range 140 {
		v := dataset.Variable{Name: fmt.Sprintf("copy-number:G%03d", gene), Layer: dataset.LayerCopyNumber, Kind: dataset.Continuous}
		for sample := range data.Samples {
			v.Values = append(v.Values, float32(sample*(1+gene%2)%7)+float32(random.NormFloat64()/10))
		}
		data.Variables = append(data.Variables, v)
	}
	return data
}

// printed compares results that hold NaN.
func printed(r *plearn.Result) string {
	var rewiring plearn.Rewiring
	if r.Rewiring != nil {
		rewiring = *r.Rewiring
	}
	encoded, _ := json.Marshal([]any{r.Trust, r.Decoys, r.Effective, r.Thresholds})
	return fmt.Sprint(r.Nodes, r.Edges, r.Arcs, r.Factors, r.FactorLinks, r.ModuleLinks, r.Targets, r.Hazards, r.Curves, r.Notes, rewiring, string(encoded))
}

func TestStoredStudiesGiveTheSameResultAndTheDriverReadsNoData(t *testing.T) {
	cases := sameCases(t)
	extras, groups := sameCase{withSegments(mixedStudy(t, 200)), plearn.DefaultOptions()}, sameCase{mixedStudy(t, 150), optionsFor(plearn.MethodRefined)}
	first := func(i int) string { return extras.data.Variables[i].Name }
	extras.options.Decoys, extras.options.Bootstrap, extras.options.Targets = true, 1, []string{first(5), "died"}
	extras.options.Require, extras.options.Forbid = []string{first(5) + "~" + first(6)}, []string{first(7) + "~" + first(8), first(5) + ">" + first(9)}
	groups.data, groups.options.Factors = inGroups(groups.data, 45, 45), "2"
	for i, c := range append(cases, extras, groups) {
		t.Run(fmt.Sprint(i, c.options.Method), func(t *testing.T) {
			want := printed(learntBy(t, c.data, c.options, plearn.Local{}))
			inSmallBlocks(t)
			if printed(newStoredCluster(t, c, nil).learn(t)) != want {
				t.Error("blocks change the result")
			}
		})
	}
}

// The study has more variables than the samples' covariance is estimated from, and than trust is.
func TestALargeStudyIsPreparedOnceAndGivesTheSameResultFromFiles(t *testing.T) {
	c := sameCase{simulated(t, simulate.Design{Kind: simulate.Random, Samples: 60, Variables: 20_000, Hidden: true, Seed: 1}), plearn.DefaultOptions()}
	c.data.Variables = slices.DeleteFunc(c.data.Variables, func(v dataset.Variable) bool { return v.Kind != dataset.Continuous })
	want := learntBy(t, c.data, c.options, plearn.Local{})
	defer func(before int) { blocks.MostColumns = before }(blocks.MostColumns)
	blocks.MostColumns = 512
	defer pages.Limit(400<<20, t.TempDir())()
	job := jobFor(t, c.data, c.options)
	if pages.Mapped() < int64(4*60*len(c.data.Variables)) {
		t.Errorf("only %d bytes are in files", pages.Mapped())
	}
	if got, err := job.Learn(t.Context(), plearn.Local{}, nil); err != nil || printed(got) != printed(want) {
		t.Errorf("files change the result, or give the error %v", err)
	}
	cluster := newStoredCluster(t, c, nil)
	if printed(cluster.learn(t)) != printed(want) || want.Effective == nil {
		t.Error("blocks change the result, or the samples have no covariance")
	}
	for part := range cluster.reads {
		if reads := cluster.reads[part].Load(); reads != 1 {
			t.Errorf("part %d was prepared %d times", part, reads)
		}
	}
	for _, stage := range []string{"prepare", "gather", "factors", "adjust", "nulls"} {
		if !slices.Contains(cluster.stages, stage) {
			t.Errorf("no stage is called %s: %v", stage, cluster.stages)
		}
	}
}

func TestLostBlocksAreComputedAgain(t *testing.T) {
	c := sameCase{mixedStudy(t, 300), plearn.DefaultOptions()}
	want := printed(learntBy(t, c.data, c.options, plearn.Local{}))
	inSmallBlocks(t)
	for name, loses := range map[string]func(blocks.Ref) bool{
		"half": func(ref blocks.Ref) bool { return ref.Sum[0]%2 == 0 },
		"all":  func(blocks.Ref) bool { return true },
	} {
		if printed(newStoredCluster(t, c, loses).learn(t)) != want {
			t.Errorf("losing %s of the blocks changes the result", name)
		}
	}
}

// keeper holds on to the outputs that are variables' values, as one that replays them would.
type keeper struct{ columns [][]float32 }

func (k *keeper) Execute(ctx context.Context, job *plearn.Job, stage plearn.Stage, gather func(int, plearn.Output)) error {
	return plearn.Local{}.Execute(ctx, job, stage, func(tile int, output plearn.Output) {
		if values, ok := output.([]prepare.Values); ok {
			k.columns = append(k.columns, values[0].Predictor.Columns...)
		}
		gather(tile, output)
	})
}

func TestOutputsOutlastTheFilesOfTheirJob(t *testing.T) {
	data, inMemory, inFiles := mixedStudy(t, 200), new(keeper), new(keeper)
	learntBy(t, data, plearn.DefaultOptions(), inMemory)
	defer pages.Limit(400<<20, t.TempDir())()
	learntBy(t, data, plearn.DefaultOptions(), inFiles)
	for tries := 0; pages.Mapped() > 0 && tries < 100; tries++ {
		runtime.GC()
	}
	for _, k := range []*keeper{inMemory, inFiles} {
		slices.SortFunc(k.columns, slices.Compare)
	}
	if len(inMemory.columns) == 0 || !slices.EqualFunc(inFiles.columns, inMemory.columns, slices.Equal) {
		t.Errorf("the %d columns differ from the %d in memory", len(inFiles.columns), len(inMemory.columns))
	}
}
