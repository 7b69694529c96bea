package coordinator

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/plearn/plearn/internal/store"
	"github.com/plearn/plearn/internal/wire"
)

const (
	// maxUnsaved bounds the work that the leader's death can lose. A job gets
	// no new tiles while it has an output that has gone unsaved for so long.
	maxUnsaved      = 10 * time.Second
	lastSaveTimeout = 3 * time.Second

	checkpointPrefix = "checkpoint-"
	checkpointFormat = 1
)

// place is a stage's place in its job.
type place struct {
	Step  int
	Stage string
	Tiles int
}

// checkpoint holds some outputs of one stage. It is stored as its SHA-256 and
// then its gob, under a name that gives the format, the engine and the step.
type checkpoint struct {
	Place   place
	Outputs map[int][]byte
	begun   time.Time
}

// checkpoints saves a job's outputs as they come, and replays them.
type checkpoints struct {
	objects *store.Store
	log     *slog.Logger
	found   []store.Object // saved by earlier leaders, and not yet replayed

	mu      sync.Mutex
	unsaved []*checkpoint // oldest first
	sealed  int           // how many of them are being written, and take no more
}

func enginePrefix() string {
	return fmt.Sprintf("%s%d-%s-", checkpointPrefix, checkpointFormat, engine)
}

func stepPrefix(step int) string { return fmt.Sprintf("%s%d-", enginePrefix(), step) }

// find lists the saved checkpoints, and deletes those of another engine.
func (c *checkpoints) find(ctx context.Context) (discarded bool, err error) {
	if c.found, err = c.objects.List(ctx); err != nil {
		return false, err
	}
	for _, object := range c.found {
		if strings.HasPrefix(object.Name, checkpointPrefix) && !strings.HasPrefix(object.Name, enginePrefix()) {
			discarded = true
			if err := c.objects.Delete(ctx, object.Name); err != nil {
				return discarded, err
			}
		}
	}
	return discarded, nil
}

// replay passes on a stage's saved outputs, some perhaps more than once. It
// skips a damaged checkpoint, whose tiles then simply run again.
func (c *checkpoints) replay(ctx context.Context, at place, visit func(tile int, encoded []byte)) error {
	prefix := stepPrefix(at.Step)
	for _, object := range c.found {
		if !strings.HasPrefix(object.Name, prefix) {
			continue
		}
		content, err := c.objects.Read(ctx, object.Name, object.Size)
		if err != nil {
			return err
		}
		saved, err := decodeCheckpoint(content)
		if err != nil || saved.Place != at {
			c.log.Warn("skipping a checkpoint that is damaged or does not fit", "object", object.Name)
			continue
		}
		for tile, encoded := range saved.Outputs {
			visit(tile, encoded)
		}
	}
	return nil
}

func (c *checkpoints) add(at place, tile int, encoded []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if n := len(c.unsaved); n == c.sealed || c.unsaved[n-1].Place != at {
		c.unsaved = append(c.unsaved, &checkpoint{at, map[int][]byte{}, time.Now()})
	}
	c.unsaved[len(c.unsaved)-1].Outputs[tile] = encoded
}

func (c *checkpoints) behind(now time.Time) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.unsaved) > 0 && now.Sub(c.unsaved[0].begun) > maxUnsaved
}

// save writes the outputs added so far. Calls must not overlap.
func (c *checkpoints) save(ctx context.Context) error {
	c.mu.Lock()
	batch := slices.Clone(c.unsaved)
	c.sealed = len(batch)
	c.mu.Unlock()
	for _, next := range batch {
		content, err := next.encode()
		if err != nil {
			return err
		}
		if err := c.objects.Write(ctx, stepPrefix(next.Place.Step)+randomName(), content); err != nil {
			return err
		}
		c.log.Debug("checkpoint saved", "step", next.Place.Step, "tiles", slices.Sorted(maps.Keys(next.Outputs)), "bytes", len(content))
		c.mu.Lock()
		c.unsaved, c.sealed = slices.Delete(c.unsaved, 0, 1), c.sealed-1
		c.mu.Unlock()
	}
	return nil
}

func (c *checkpoint) encode() ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, sha256.Size))
	if err := gob.NewEncoder(buffer).Encode(c); err != nil {
		return nil, err
	}
	content := buffer.Bytes()
	sum := sha256.Sum256(content[sha256.Size:])
	copy(content, sum[:])
	return content, nil
}

func decodeCheckpoint(content []byte) (saved checkpoint, err error) {
	if len(content) < sha256.Size || [sha256.Size]byte(content) != sha256.Sum256(content[sha256.Size:]) {
		return saved, wire.ErrDamaged
	}
	err = gob.NewDecoder(bytes.NewReader(content[sha256.Size:])).Decode(&saved)
	return saved, err
}
