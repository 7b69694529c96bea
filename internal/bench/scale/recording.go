package scale

import (
	"fmt"
	"os"
	"time"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/flat"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/simulate"
)

// recording is all that workers would do for a job, timed on one core.
type recording struct {
	Samples, Variables int
	Upload             int64   // bytes
	PerByte            float64 // the processor's seconds to take in a byte from the network
	Blocks             []block
	Steps              []step
	Finish             time.Duration // the driver's, after the last step
	Edges              []plearn.Edge
}

type block struct {
	blocks.Ref
	Decode time.Duration
	Raw    bool // it is of the data as read, which a worker does not keep
}

type step struct {
	Name   string
	Input  int64
	Whole  bool          // it is on all the variables, and not on a sample of fixed size
	Sweeps bool          // it passes over all pairs of those
	Driver time.Duration // since the step before, with the checks of that one's outputs
	// A worker pays Open if it runs any tile. Lasting is what later steps use too, such as
	// a version of the data and its coarse copies, and comes from the blocks in Brief and Reads.
	Open, Lasting time.Duration
	Brief, Reads  []int32
	Tiles         []tile
	Sketched      int // tiles that did not really run
}

type tile struct {
	Time   time.Duration
	Output []byte
	// These are places in Blocks. A worker fetches Needs ahead, and Gets once the tile asks.
	Needs, Gets, Puts []int32
}

func (r *recording) study() (*simulate.Study, error) {
	return simulate.Generate(simulate.Design{Kind: simulate.Genome, Samples: r.Samples, Variables: r.Variables, Seed: 1})
}

func (r *recording) size(places []int32) (bytes int64) {
	for _, place := range places {
		bytes += r.Blocks[place].Size
	}
	return bytes
}

func (s *step) work() (sum time.Duration) {
	for _, t := range s.Tiles {
		sum += t.Time
	}
	return sum
}

var codec = flat.NewCodec(&recording{})

func load(path string) (*recording, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	value, err := codec.Decode(content)
	if r, ok := value.(*recording); ok {
		return r, nil
	}
	return nil, fmt.Errorf("%s is not a recording: %w", path, err)
}

func (r *recording) save(path string) error {
	content, err := codec.Encode(r)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
