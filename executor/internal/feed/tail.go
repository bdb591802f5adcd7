package feed

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/trouve-sql/trouve/executor/internal/store"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// tail follows one run in the store, for all of its watchers.
type tail struct {
	latest   atomic.Pointer[view]
	wake     chan struct{}
	stop     context.CancelFunc
	watchers atomic.Int32 // It is changed under Hub.mu.
}

// view is the end of a run's events at one moment. It never changes.
type view struct {
	after    int64 // This is the number of the event before the first.
	events   []*trouvev1.Event
	ended    bool          // The run was not running, or cannot be read.
	outdated chan struct{} // It is closed when there is a newer view.
}

func newTail(s *store.Store, run store.RunRow) *tail {
	ctx, stop := context.WithCancel(context.Background())
	t := &tail{wake: make(chan struct{}, 1), stop: stop}
	t.latest.Store(&view{after: run.LastSequence, ended: !run.Running(), outdated: make(chan struct{})})
	go func() {
		for {
			select {
			case <-t.wake:
			case <-time.After(pollInterval):
			case <-ctx.Done():
				return
			}
			t.refresh(ctx, s, run.RunID)
			time.Sleep(gatherInterval + time.Duration(t.watchers.Load())*gatherPerWatcher)
		}
	}()
	return t
}

func (t *tail) view() *view { return t.latest.Load() }

// lastSequence returns the number of the view's last event.
func (v *view) lastSequence() int64 { return v.after + int64(len(v.events)) }

// refresh publishes what is new. While the store does not answer, it publishes nothing
// and the watchers wait. If the run is gone or the store is damaged, it publishes a view
// that has ended, and each watcher then gets that error from the store.
func (t *tail) refresh(ctx context.Context, s *store.Store, runID string) {
	run, err := s.Run(ctx, runID)
	if err != nil && !errors.Is(err, store.ErrNotFound) && !errors.Is(err, store.ErrDamaged) {
		return
	}
	if t.view().lastSequence() >= run.LastSequence {
		if !run.Running() || t.view().ended {
			t.publish(nil, !run.Running())
		}
		return
	}
	for t.view().lastSequence() < run.LastSequence {
		last := t.view().lastSequence()
		events, err := s.Events(ctx, runID, last, batchSize)
		if err != nil || len(events) == 0 {
			return
		}
		caughtUp := last+int64(len(events)) >= run.LastSequence
		t.publish(events, caughtUp && !run.Running())
	}
}

// publish replaces the view by one with more events, and wakes the watchers.
func (t *tail) publish(events []*trouvev1.Event, ended bool) {
	old := t.view()
	next := &view{after: old.after, events: old.events, ended: ended, outdated: make(chan struct{})}
	next.events = append(next.events, events...)
	if surplus := len(next.events) - tailSize; surplus > 0 {
		next.after += int64(surplus)
		next.events = next.events[surplus:]
	}
	t.latest.Store(next)
	close(old.outdated)
}
