// Package feed delivers a run's events to its watchers.
//
// Events come from the store alone, so a watcher sees the same ones on every
// executor, and one that is slow holds up nobody: it falls behind and reads the
// store for itself. Those that keep up share one reader for each run.
package feed

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/trouve-sql/trouve/executor/internal/store"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

const (
	// pollInterval is how soon the writes of other processes are seen.
	pollInterval = 100 * time.Millisecond
	// gatherInterval is the least time between two reads, so that the events of
	// a busy run travel in batches. A batch costs a write to each watcher, so each
	// adds gatherPerWatcher, which bounds the CPU that watching takes from the run.
	gatherInterval   = 40 * time.Millisecond
	gatherPerWatcher = 500 * time.Microsecond
	batchSize        = 500
	// tailSize is how many of a run's newest events are kept in memory.
	tailSize = 4 * batchSize
)

// ErrTooManyWatchers says that the hub is full.
var ErrTooManyWatchers = errors.New("too many watchers")

// Hub serves the watchers of one executor.
type Hub struct {
	maxWatchers int

	mu       sync.Mutex
	watchers int
	tails    map[string]*tail
}

// NewHub returns a hub for at most the given number of watchers.
func NewHub(maxWatchers int) *Hub {
	return &Hub{maxWatchers: maxWatchers, tails: map[string]*tail{}}
}

// Changed tells the hub that a run has changed, which saves waiting for a poll.
func (h *Hub) Changed(runID string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if t := h.tails[runID]; t != nil {
		select {
		case t.wake <- struct{}{}:
		default:
		}
	}
}

// Admit counts a watcher in until leave is called.
func (h *Hub) Admit() (leave func(), err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.watchers >= h.maxWatchers {
		return nil, ErrTooManyWatchers
	}
	h.watchers++
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.watchers--
	}, nil
}

// Watch sends a run's events after the given one, until the run is no longer
// running, and returns the state that it is then in.
func (h *Hub) Watch(ctx context.Context, s *store.Store, run store.Head, after int64, send func(*trouvev1.Event) error) (trouvev1.RunState, error) {
	t, leave := h.join(s, run)
	defer leave()
	for {
		view := t.view()
		events := view.events[min(max(after-view.after, 0), int64(len(view.events))):]
		var err error
		if after < view.after {
			events, err = s.Events(ctx, run.RunID, after, batchSize)
			if err == nil && len(events) == 0 {
				err = store.ErrNotFound // it has been pruned
			}
		}
		for i := 0; err == nil && i < len(events); i++ {
			after, err = events[i].GetSequence(), send(events[i])
		}
		if err != nil {
			return 0, err
		}
		if len(events) > 0 {
			continue
		}

		if view.ended { // which a retry may have changed since
			if run, err = s.Head(ctx, run.RunID); err != nil || !run.Running() && run.LastSequence == after {
				return run.State, err
			}
		}
		select {
		case <-view.outdated:
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

func (h *Hub) join(s *store.Store, run store.Head) (t *tail, leave func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if t = h.tails[run.RunID]; t == nil {
		t = newTail(s, run)
		h.tails[run.RunID] = t
	}
	t.watchers.Add(1)
	return t, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if t.watchers.Add(-1) == 0 {
			t.stop()
			delete(h.tails, run.RunID)
		}
	}
}
