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
	watchers atomic.Int32 // changed under Hub.mu
}

// view is the end of a run's events at one moment. It never changes.
type view struct {
	after    int64 // the number of the event before the first
	events   []*trouvev1.Event
	ended    bool          // the run was not running
	outdated chan struct{} // closed when there is a newer view
}

func newTail(s *store.Store, run store.Head) *tail {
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

// refresh publishes what is new. While the store does not answer there is
// nothing, and the watchers wait.
func (t *tail) refresh(ctx context.Context, s *store.Store, runID string) {
	run, err := s.Head(ctx, runID)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return
	}
	for {
		old := t.view()
		next := &view{after: old.after, events: old.events, outdated: make(chan struct{})}
		last := old.after + int64(len(old.events))
		if last < run.LastSequence {
			events, err := s.Events(ctx, runID, last, batchSize)
			if err != nil || len(events) == 0 {
				return
			}
			next.events, last = append(next.events, events...), last+int64(len(events))
		} else if run.Running() && !old.ended {
			return
		}
		if surplus := len(next.events) - tailSize; surplus > 0 {
			next.after, next.events = next.after+int64(surplus), next.events[surplus:]
		}
		next.ended = !run.Running() && last >= run.LastSequence
		t.latest.Store(next)
		close(old.outdated)
		if last >= run.LastSequence {
			return
		}
	}
}
