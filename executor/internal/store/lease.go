package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"

	"google.golang.org/protobuf/types/known/timestamppb"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// sweeping is the position of a lease that belongs to no step.
const sweeping = -1

// Lease is the right to write one target. It expires unless [Lease.Sync] renews
// it, but is lost only once another holder has taken it.
//
// What a holder records is kept in memory until the next Sync, Finish or Release.
type Lease struct {
	// Record is the step's, just started.
	Record *trouvev1.StepRun
	// Leftovers are the sessions of earlier holders that did not clean up.
	Leftovers []Session
	// Stop is why the run has to stop, if it already had to.
	Stop *trouvev1.Failure

	store         *Store
	attempt       Attempt
	position      int
	target, token string

	mu     sync.Mutex
	events []*trouvev1.Event
	opened []Session
	closed []string
}

// Session is a warehouse session that may have a statement running, a
// transaction open or a staging table standing.
type Session struct {
	ID          string
	Environment string
	Role        string
	Staging     string // the only table that it may have left
}

func (s *Session) fields() []any { return []any{&s.ID, &s.Environment, &s.Role, &s.Staging} }

// BusyError says who holds the lease that was asked for.
type BusyError struct {
	RunID    string
	Position int
}

func (e *BusyError) Error() string { return "the target is held by run " + e.RunID }

// DoneError says that a step needs no lease: it has ended, or its run is
// stopping, in which case State is cancelled.
type DoneError struct{ State trouvev1.StepState }

func (e *DoneError) Error() string { return fmt.Sprintf("the step is %v", e.State) }

// Acquire takes the lease of a step's target and starts the step. It fails with
// [ErrAttemptOver], a [*DoneError] or a [*BusyError].
//
// A step that was in flight gets its lease even if the run is stopping, so that
// what its last holder left running can be stopped.
func (s *Store) Acquire(ctx context.Context, a Attempt, position int) (*Lease, error) {
	lease := &Lease{store: s, attempt: a, position: position, token: rand.Text()}
	err := s.changeAttempt(ctx, a, func(c *change) (err error) {
		_, err = first(c.querier, func(*struct{}) []any { return append(message(&lease.Record), &lease.target) },
			"SELECT record, target FROM steps WHERE run_id = $1 AND position = $2", c.RunID, position)
		if err != nil {
			return err
		}
		switch state := lease.Record.GetState(); {
		case !unfinished(state):
			return &DoneError{State: state}
		case state == trouvev1.StepState_STEP_STATE_PENDING && c.Stop() != nil:
			return &DoneError{State: trouvev1.StepState_STEP_STATE_CANCELLED}
		}
		err = lease.take(c)
		if busy, ok := errors.AsType[*BusyError](err); ok && c.Stop() != nil && *busy != (BusyError{c.RunID, position}) {
			return &DoneError{State: trouvev1.StepState_STEP_STATE_CANCELLED} // that holder has cleaned up after this step
		} else if err != nil {
			return err
		}
		return c.startStep(position, lease.Record)
	})
	if _, busy := errors.AsType[*BusyError](err); busy {
		return nil, errors.Join(err, s.noticeDeaths(ctx))
	} else if err != nil {
		return nil, err
	}
	return lease, nil
}

// Abandoned returns the targets at which sessions of a run's environment were
// left behind, but for those that are held, or that the run is about to take over.
func (s *Store) Abandoned(ctx context.Context, runID string) ([]string, error) {
	return collect(s.read(ctx), whole[string], `SELECT DISTINCT target FROM sessions
		WHERE environment = (SELECT environment FROM runs WHERE run_id = $1)
		AND NOT EXISTS (SELECT 1 FROM leases WHERE leases.target = sessions.target AND expires > `+s.clock+`)
		AND NOT EXISTS (SELECT 1 FROM steps WHERE steps.target = sessions.target AND run_id = $1 AND state = $2)`,
		runID, trouvev1.StepState_STEP_STATE_RUNNING)
}

// AcquireToSweep takes the lease of a target, to clear its leftovers. It fails
// with [ErrAttemptOver] or a [*BusyError].
func (s *Store) AcquireToSweep(ctx context.Context, a Attempt, target string) (*Lease, error) {
	lease := &Lease{store: s, attempt: a, position: sweeping, target: target, token: rand.Text()}
	if err := s.changeAttempt(ctx, a, lease.take); err != nil {
		return nil, err
	}
	return lease, nil
}

func (l *Lease) take(c *change) error {
	s := l.store
	taken, err := c.count(`INSERT INTO leases (target, token, run_id, position, expires) VALUES ($1, $2, $3, $4, `+s.clock+` + $5)
		ON CONFLICT (target) DO UPDATE
		SET token = excluded.token, run_id = excluded.run_id, position = excluded.position, expires = excluded.expires
		WHERE leases.expires <= `+s.clock, l.target, l.token, c.RunID, l.position, s.config.LeaseTTL.Microseconds())
	if err != nil {
		return err
	}
	if taken == 0 {
		holder, err := first(c.querier, func(e *BusyError) []any { return []any{&e.RunID, &e.Position} },
			"SELECT run_id, position FROM leases WHERE target = $1", l.target)
		if err != nil {
			return err
		}
		return &holder
	}
	l.Stop = c.Stop()
	l.Leftovers, err = collect(c.querier, (*Session).fields, "SELECT id, environment, role, staging FROM sessions WHERE target = $1", l.target)
	return err
}

// Emit records an event.
func (l *Lease) Emit(event *trouvev1.Event) {
	event.Time = timestamppb.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = append(l.events, event)
}

// Remember records a session, for later holders to clean up after.
func (l *Lease) Remember(session Session) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.opened = append(l.opened, session)
}

// Forget records that a session has left nothing behind.
func (l *Lease) Forget(sessionID string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.opened = slices.DeleteFunc(l.opened, func(s Session) bool { return s.ID == sessionID })
	l.closed = append(l.closed, sessionID)
}

// Sync checks and renews the lease, and stores what has been recorded. It
// returns why the run has to stop, if it has to, and fails with [ErrLeaseLost].
func (l *Lease) Sync(ctx context.Context) (stop *trouvev1.Failure, err error) {
	err = l.write(ctx, func(c *change) error {
		stop = c.Stop()
		return nil
	}, "UPDATE leases SET expires = "+l.store.clock+" + $3 WHERE target = $1 AND token = $2", l.store.config.LeaseTTL.Microseconds())
	return stop, err
}

const releaseLease = "DELETE FROM leases WHERE target = $1 AND token = $2"

// Finish ends the step and gives the lease up.
func (l *Lease) Finish(ctx context.Context, o Outcome) error {
	return l.write(ctx, func(c *change) error { return c.finishStep(l.position, o) }, releaseLease)
}

// Release gives the lease up and leaves the step for another holder.
func (l *Lease) Release(ctx context.Context) error {
	return l.write(ctx, func(*change) error { return nil }, releaseLease)
}

// write stores what has been recorded and then calls do, provided that the
// fence, a statement on the lease's row, finds the row.
func (l *Lease) write(ctx context.Context, do func(*change) error, fence string, args ...any) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.store.changeAttempt(ctx, l.attempt, func(c *change) error {
		if held, err := c.count(fence, append([]any{l.target, l.token}, args...)...); err != nil {
			return err
		} else if held == 0 {
			return ErrLeaseLost
		}
		if err := l.flush(c); err != nil {
			return err
		}
		return do(c)
	})
	if errors.Is(err, ErrAttemptOver) {
		return ErrLeaseLost
	} else if err == nil {
		l.events, l.opened, l.closed = nil, nil, nil
	}
	return err
}

func (l *Lease) flush(c *change) error {
	for _, id := range l.closed {
		if err := c.exec("DELETE FROM sessions WHERE target = $1 AND id = $2", l.target, id); err != nil {
			return err
		}
	}
	for _, s := range l.opened {
		err := c.exec(`INSERT INTO sessions (target, id, environment, role, staging) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (target, id) DO UPDATE SET staging = excluded.staging`, l.target, s.ID, s.Environment, s.Role, s.Staging)
		if err != nil {
			return err
		}
	}
	for _, event := range l.events {
		if err := c.emit(event); err != nil {
			return err
		}
	}
	return nil
}
