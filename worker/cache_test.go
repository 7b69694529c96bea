package worker

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func (c *cache) keys() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var keys []string
	for _, e := range c.entries {
		keys = append(keys, e.key)
	}
	return strings.Join(keys, " ")
}

func use(t *testing.T, c *cache, key string, size int64) (release func()) {
	value, release, err := cached(t.Context(), c, key, size, func() (string, error) { return key, nil })
	if err != nil || value != key {
		t.Fatalf("got %q and %v", value, err)
	}
	return release
}

func TestCacheKeepsToItsBound(t *testing.T) {
	c := newCache(10)
	want := func(keys string) {
		t.Helper()
		if c.keys() != keys {
			t.Errorf("the cache holds %q, want %q", c.keys(), keys)
		}
	}
	use(t, c, "a", 4)()
	use(t, c, "b", 4)()
	use(t, c, "a", 4)()
	release := use(t, c, "c", 4)
	want("a c")
	use(t, c, "vast", 99)()
	want("c vast") // one is in use, and the other would be loaded for every tile
	release()
	use(t, c, "d", 4)()
	want("c d")
	use(t, c, "packed", 1)
	c.resize("packed", 6)
	want("d packed")
}

func TestEvictedEntryServesOnlyItsUsers(t *testing.T) {
	freed := 0
	c := &cache{bound: 10, freed: func() { freed++ }}
	use(t, c, "job/idle", 1)()
	use(t, c, "job2/idle", 1)()
	release := use(t, c, "job/busy", 1)
	if c.evict("job/"); c.keys() != "job2/idle" || freed != 1 {
		t.Errorf("the cache holds %q, and freed %d", c.keys(), freed)
	}
	if release(); c.keys() != "job2/idle" || freed != 2 {
		t.Errorf("after the release, the cache holds %q, and freed %d", c.keys(), freed)
	}
}

func TestCacheLoadsOnceAndKeepsNoFailure(t *testing.T) {
	c := newCache(10)
	for _, load := range []func() (int, error){
		func() (int, error) { return 0, errors.New("no") },
		func() (int, error) { panic("no") },
	} {
		if _, _, err := cached(t.Context(), c, "a", 1, load); err == nil || c.bytes() != 0 {
			t.Errorf("got %v, and %d bytes", err, c.bytes())
		}
	}
	var loads atomic.Int32
	var users sync.WaitGroup
	for range 20 {
		users.Go(func() {
			value, release, err := cached(t.Context(), c, "a", 1, func() (int32, error) { return loads.Add(1), nil })
			if release(); err != nil || value != 1 {
				t.Errorf("got load %d and %v", value, err)
			}
		})
	}
	users.Wait()
}

func TestCacheForgetsIdleData(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCache(10)
		go c.expire(t.Context())
		use(t, c, "idle", 1)()
		defer use(t, c, "busy", 1)()
		time.Sleep(6 * time.Minute)
		if c.keys() != "busy" {
			t.Errorf("the cache holds %q", c.keys())
		}
	})
}
