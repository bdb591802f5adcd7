package runner

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trouve-sql/trouve/executor/internal/store"
)

// attemptIdleTime is how long the state of an attempt is kept after its last use. In a
// cluster, only one of the executors that worked on a run sees it end.
const attemptIdleTime = time.Minute

// attemptCache loads the state of each attempt once, for all its steps in this process.
type attemptCache struct {
	load    func(context.Context, store.Attempt) (*attemptState, error)
	onEvict func(*attemptState)

	mu      sync.Mutex
	entries map[store.Attempt]*cacheEntry
}

type cacheEntry struct {
	// loading has an element while one caller loads the state, and the others wait.
	loading chan struct{}
	state   atomic.Pointer[attemptState]

	// The cache's mutex guards these.
	users int
	idle  *time.Timer
}

func newAttemptCache(load func(context.Context, store.Attempt) (*attemptState, error), onEvict func(*attemptState)) *attemptCache {
	return &attemptCache{load: load, onEvict: onEvict, entries: map[store.Attempt]*cacheEntry{}}
}

// use returns the state of an attempt, and a function to call when done with it.
func (c *attemptCache) use(ctx context.Context, a store.Attempt) (state *attemptState, done func(), err error) {
	entry := c.addUser(a)
	state, err = c.stateOf(ctx, a, entry)
	if err != nil {
		c.removeUser(entry)
		return nil, nil, err
	}
	return state, func() { c.removeUser(entry) }, nil
}

func (c *attemptCache) stateOf(ctx context.Context, a store.Attempt, entry *cacheEntry) (*attemptState, error) {
	select {
	case entry.loading <- struct{}{}:
		defer func() { <-entry.loading }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if state := entry.state.Load(); state != nil {
		return state, nil
	}
	state, err := c.load(ctx, a)
	entry.state.Store(state)
	return state, err
}

func (c *attemptCache) addUser(a store.Attempt) *cacheEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry := c.entries[a]
	if entry == nil {
		entry = &cacheEntry{loading: make(chan struct{}, 1)}
		entry.idle = time.AfterFunc(attemptIdleTime, func() { c.evictIfUnused(a) })
		c.entries[a] = entry
	}
	entry.users++
	return entry
}

func (c *attemptCache) removeUser(entry *cacheEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry.users--
	entry.idle.Reset(attemptIdleTime)
}

// ofRun returns the states that are loaded for the attempts of a run.
func (c *attemptCache) ofRun(runID string) []*attemptState {
	c.mu.Lock()
	defer c.mu.Unlock()
	var states []*attemptState
	for a, entry := range c.entries {
		if state := entry.state.Load(); state != nil && a.RunID == runID {
			states = append(states, state)
		}
	}
	return states
}

func (c *attemptCache) evictIfUnused(a store.Attempt) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry := c.entries[a]; entry != nil && entry.users == 0 {
		c.evict(a, entry)
	}
}

func (c *attemptCache) evictAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for a, entry := range c.entries {
		c.evict(a, entry)
	}
}

// evict removes an entry. The caller holds the mutex.
func (c *attemptCache) evict(a store.Attempt, entry *cacheEntry) {
	entry.idle.Stop()
	delete(c.entries, a)
	if state := entry.state.Load(); state != nil {
		c.onEvict(state)
	}
}
