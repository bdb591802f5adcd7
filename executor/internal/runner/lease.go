package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/trouve-sql/trouve/executor/internal/schedule"
	"github.com/trouve-sql/trouve/executor/internal/store"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

const (
	// LeaseTTL is how long a dead executor's steps wait to be taken over.
	LeaseTTL = 6 * time.Second
	// syncInterval is how often a lease is renewed, and so how soon a step in
	// flight hears that its run was cancelled.
	syncInterval = 500 * time.Millisecond
	// storePatience is how long a step waits for a store that does not answer.
	storePatience = time.Minute
	pollInterval  = 100 * time.Millisecond
)

// acquire waits for the lease of a step's target. Its errors are those of
// [store.Store.Acquire], without the BusyError.
func (j *job) acquire(ctx context.Context, position int) (*store.Lease, error) {
	step := &j.plan.Steps[position]
	giveUp := time.Now().Add(j.LeaseWait)
	var told store.BusyError
	for {
		lease, err := j.Store.Acquire(ctx, j.attempt, position)
		holder, busy := errors.AsType[*store.BusyError](err)
		if !busy {
			return lease, err
		}

		switch {
		case *holder == store.BusyError{RunID: j.attempt.RunID, Position: position}:
			err = nil // another call is running this very step, or has died doing so
		case time.Now().After(giveUp):
			why := fail("TARGET_BUSY", "run %s held %s for more than %v; retry when it has ended", holder.RunID, step.Target, j.LeaseWait)
			err = j.Store.GiveUp(ctx, j.attempt, position, why.Failure, schedule.Descendants(j.plan.Graph, position))
		case *holder != told:
			told = *holder
			err = j.Store.Note(ctx, j.attempt, noticeEvent(&trouvev1.Notice{
				Trouve: step.GetTrouve(), Code: "WAITING_FOR_TARGET", Message: fmt.Sprintf("waiting for run %s, which holds %s", holder.RunID, step.Target),
			}))
		default:
			err = nil
		}
		if err := errors.Join(err, sleep(ctx, pollInterval)); err != nil {
			return nil, err
		}
	}
}

// tenure is a lease that is being kept alive.
type tenure struct {
	*store.Lease

	// held ends when the lease is lost or the step is handed over. From then on
	// the step may not touch the warehouse, except to roll back.
	held context.Context
	lose context.CancelCauseFunc
	// wanted also ends when the run is told to stop, with a *failure as its cause.
	wanted context.Context
	stop   context.CancelCauseFunc

	renewing sync.WaitGroup
}

// hold keeps a lease alive until [tenure.end].
func hold(ctx context.Context, lease *store.Lease) *tenure {
	t := &tenure{Lease: lease}
	t.held, t.lose = context.WithCancelCause(ctx)
	t.wanted, t.stop = context.WithCancelCause(t.held)
	if lease.Stop != nil {
		t.stop(&failure{lease.Stop})
	}
	t.renewing.Go(func() {
		for sleep(t.held, syncInterval) == nil {
			_ = t.sync(t.held) // a store that is down is fence's to wait for
		}
	})
	return t
}

func (t *tenure) sync(ctx context.Context) error {
	stop, err := t.Sync(ctx)
	if errors.Is(err, store.ErrLeaseLost) {
		t.lose(err)
	} else if stop != nil {
		t.stop(&failure{stop})
	}
	return err
}

// fence makes sure that the lease is still held, and that the store has all
// that the step has recorded. If it fails, the tenure is over.
func (t *tenure) fence() error {
	err := persist(t.held, t.sync)
	if err != nil {
		t.lose(err)
	}
	return err
}

// end stops renewing the lease. With an outcome it finishes the step; with none,
// or if that fails, the step is left to the next holder.
func (t *tenure) end(outcome *store.Outcome) error {
	err := context.Cause(t.held)
	if err == nil && outcome != nil {
		err = persist(t.held, func(ctx context.Context) error { return t.Finish(ctx, *outcome) })
	}
	if err != nil || outcome == nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(t.held), time.Second)
		defer cancel()
		_ = t.Release(ctx) // or else it expires
	}
	t.lose(nil)
	t.renewing.Wait()
	return err
}

// persist repeats a write under a lease while the store does not answer.
func persist(ctx context.Context, write func(context.Context) error) error {
	giveUp := time.Now().Add(storePatience)
	for {
		err := write(ctx)
		if err == nil || errors.Is(err, store.ErrLeaseLost) || time.Now().After(giveUp) || sleep(ctx, pollInterval) != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
