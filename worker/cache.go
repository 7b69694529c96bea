package worker

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/plearn/plearn/internal/base/parallel"
)

// idleLifetime is how long patient data stays in memory after its last use.
const idleLifetime = 5 * time.Minute

// cache holds values by the hash of what they were made from. To make room it
// drops the least recently used, but never one in use, so a job that is larger
// than the bound still runs.
type cache struct {
	bound int64
	// freed, if set, is told when the last user has let go of an entry that was dropped.
	freed   func()
	mu      sync.Mutex
	entries []*entry // least recently used first
}

type entry struct {
	key      string
	size     int64
	users    int
	released time.Time
	loading  chan struct{} // a lock that can be given up on; it guards value
	value    any           // nil until a load has succeeded
}

func newCache(bound int64) *cache { return &cache{bound: bound} }

// cached returns the value for a key, which one caller at a time tries to
// load. The value is in use until release is called.
func cached[T any](ctx context.Context, c *cache, key string, size int64, load func() (T, error)) (value T, release func(), err error) {
	e := c.use(key, size)
	release = func() { c.release(e) }
	defer func() {
		if err != nil {
			c.release(e)
			c.drop(func(other *entry) bool { return other == e && e.value == nil })
		}
	}()
	defer parallel.Recover(&err)
	select {
	case e.loading <- struct{}{}:
		defer func() { <-e.loading }()
	case <-ctx.Done():
		return value, nil, ctx.Err()
	}
	if e.value == nil {
		if value, err = load(); err != nil {
			return value, nil, err
		}
		e.value = value
	}
	return e.value.(T), release, nil
}

func (c *cache) use(key string, size int64) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.entries {
		if e.key == key {
			e.users++
			return e
		}
	}
	added := &entry{key: key, size: size, users: 1, loading: make(chan struct{}, 1)}
	c.entries = append(c.entries, added)
	c.makeRoom()
	return added
}

// resize is for a value whose size is found while it loads.
func (c *cache) resize(key string, size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.entries {
		if e.key == key {
			e.size = size
		}
	}
	c.makeRoom()
}

func (c *cache) makeRoom() {
	excess := c.total() - c.bound
	c.remove(func(e *entry) bool {
		if e.users > 0 || excess <= 0 {
			return false
		}
		excess -= e.size
		return true
	})
}

func (c *cache) release(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e.users, e.released = e.users-1, time.Now()
	if at := slices.Index(c.entries, e); at >= 0 {
		c.entries = append(slices.Delete(c.entries, at, at+1), e)
	} else {
		c.free(e)
	}
}

// remove needs mu.
func (c *cache) remove(unwanted func(*entry) bool) {
	c.entries = slices.DeleteFunc(c.entries, func(e *entry) bool {
		if !unwanted(e) {
			return false
		}
		c.free(e)
		return true
	})
}

func (c *cache) free(e *entry) {
	if e.users == 0 && c.freed != nil {
		c.freed()
	}
}

// drop removes the unwanted entries that are not in use.
func (c *cache) drop(unwanted func(*entry) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.remove(func(e *entry) bool { return e.users == 0 && unwanted(e) })
}

// evict removes the entries whose keys have a prefix. One that is in use serves only those who have it already.
func (c *cache) evict(prefix string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.remove(func(e *entry) bool { return strings.HasPrefix(e.key, prefix) })
}

// expire drops entries as they fall idle, until ctx ends.
func (c *cache) expire(ctx context.Context) {
	for ticks := time.Tick(idleLifetime / 10); ; {
		select {
		case <-ticks:
			c.drop(func(e *entry) bool { return time.Since(e.released) > idleLifetime })
		case <-ctx.Done():
			return
		}
	}
}

func (c *cache) bytes() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.total()
}

func (c *cache) total() (bytes int64) {
	for _, e := range c.entries {
		bytes += e.size
	}
	return bytes
}
