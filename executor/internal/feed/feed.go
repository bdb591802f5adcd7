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
func (h *Hub) Watch(
	ctx context.Context, s *store.Store, run store.RunRow, after int64, send func(*trouvev1.Event) error,
) (trouvev1.RunState, error) {
	t, leave := h.join(s, run)
	defer leave()
	for {
		view := t.view()
		events, err := eventsAfter(ctx, s, run.RunID, view, after)
		if err != nil {
			return 0, err
		}
		for _, event := range events {
			if err := send(event); err != nil {
				return 0, err
			}
			after = event.GetSequence()
		}
		if len(events) > 0 {
			continue
		}

		if view.ended {
			// A retry may have begun since the view was made, so the store decides.
			current, err := s.Run(ctx, run.RunID)
			if err != nil {
				return 0, err
			}
			if !current.Running() && current.LastSequence == after {
				return current.State, nil
			}
		}
		select {
		case <-view.outdated:
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

// eventsAfter returns the next events from the view or, for a watcher that has fallen
// behind it, from the store.
func eventsAfter(ctx context.Context, s *store.Store, runID string, view *view, after int64) ([]*trouvev1.Event, error) {
	if after >= view.after {
		seen := min(after-view.after, int64(len(view.events)))
		return view.events[seen:], nil
	}
	events, err := s.Events(ctx, runID, after, batchSize)
	if err == nil && len(events) == 0 {
		return nil, store.ErrNotFound // The run has been pruned.
	}
	return events, err
}

func (h *Hub) join(s *store.Store, run store.RunRow) (t *tail, leave func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t = h.tails[run.RunID]
	if t == nil {
		t = newTail(s, run)
		h.tails[run.RunID] = t
	}
	t.watchers.Add(1)
	return t, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		remaining := t.watchers.Add(-1)
		if remaining == 0 {
			t.stop()
			delete(h.tails, run.RunID)
		}
	}
}
