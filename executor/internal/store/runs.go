package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// NewRun is a run to be stored.
type NewRun struct {
	Pace
	Plan   *trouvev1.Plan
	Keys   []StepKeys // one for each step of the plan
	Labels map[string]string
	Trace  string
}

// Pace is how many steps an attempt may have in flight, and how long it may take.
type Pace struct {
	Threads int
	Timeout time.Duration
}

// StepKeys are the forms in which a step's names are compared.
type StepKeys struct {
	Trouve string
	Target string // the same for all steps that write one object of one account
}

// Create stores a run and starts its first attempt. If the same plan is stored
// already it changes nothing, and reports that it did not create the run.
func (s *Store) Create(ctx context.Context, run NewRun) (created bool, err error) {
	if err := s.noticeDeaths(ctx); err != nil {
		return false, err
	}
	id := run.Plan.GetRunId()
	err = s.transact(ctx, func(q *querier) error {
		inserted, err := q.count(`INSERT INTO runs (`+headColumns+`)
			VALUES ($1, 0, $2, 0, 0, 0, $3, $4, $5, 0, FALSE, '', FALSE, $6, 0, NULL) ON CONFLICT DO NOTHING`,
			id, run.Plan.GetEnvironment(), run.Threads, run.Trace, run.Timeout.Microseconds(), now())
		if created = inserted == 1; err != nil || !created {
			return err
		}
		return s.changeIn(q, id, func(c *change) error {
			if err := c.insertDetails(run); err != nil {
				return err
			}
			return s.beginAttempt(c)
		})
	})
	if err != nil || created {
		return created && err == nil, err
	}

	stored, err := s.Plan(ctx, id)
	if err == nil && !proto.Equal(stored, run.Plan) {
		return false, ErrOtherPlan
	}
	return false, err
}

func (c *change) insertDetails(run NewRun) error {
	if err := c.exec("INSERT INTO plans (run_id, plan) VALUES ($1, $2)", c.RunID, wire{run.Plan}); err != nil {
		return err
	}
	for name, value := range run.Labels {
		if err := c.exec("INSERT INTO labels (run_id, name, value) VALUES ($1, $2, $3)", c.RunID, name, value); err != nil {
			return err
		}
	}
	for i, step := range run.Plan.GetSteps() {
		record := pendingRecord(c.RunID, step.GetTrouve(), step.GetTarget(), step.GetType())
		err := c.exec(`INSERT INTO steps (run_id, position, run_time, trouve, target, writes, wrote, state, duration, record)
			VALUES ($1, $2, $3, $4, $5, $6, FALSE, $7, 0, $8)`,
			c.RunID, i, c.startTime, run.Keys[i].Trouve, run.Keys[i].Target, len(step.GetStatements()) > 0, record.GetState(), wire{record})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) beginAttempt(c *change) error {
	running, err := first(c.querier, whole[int], "SELECT count(*) FROM runs WHERE state = $1", trouvev1.RunState_RUN_STATE_RUNNING)
	if err != nil {
		return err
	}
	if running >= s.config.MaxRuns {
		return ErrTooManyRuns
	}
	if err := s.adopt(c); err != nil {
		return err
	}
	c.Number++
	c.AttemptAfter, c.cancelled, c.endTime, c.failure = c.LastSequence, false, 0, nil
	if c.timeout > 0 {
		c.deadline = now() + c.timeout
	}
	summary, err := summarize(c.querier, c.Head)
	if err != nil {
		return err
	}
	summary.LastSequence++
	return c.emit(&trouvev1.Event{Detail: &trouvev1.Event_RunStarted{RunStarted: summary}})
}

// adopt makes the run a running one of this process.
func (s *Store) adopt(c *change) (err error) {
	c.State, c.resumable = trouvev1.RunState_RUN_STATE_RUNNING, s.config.Resumable
	c.owner, err = s.owners.me()
	return err
}

// Owns reports whether this process may work on a run. In a cluster, all may.
func (s *Store) Owns(h Head) bool { return s.owners == nil || h.owner == s.owners.self }

// SupersededError says that a later run has written a target which the run to
// be retried still has to write.
type SupersededError struct{ Trouve, RunID string }

func (e *SupersededError) Error() string {
	return fmt.Sprintf("the later run %s has written the target of %s; start a new run", e.RunID, e.Trouve)
}

// Reopen starts a new attempt of a run that has neither succeeded nor is running.
// Where the pace has a zero, the run keeps what it had.
func (s *Store) Reopen(ctx context.Context, runID string, pace Pace) error {
	if err := s.noticeDeaths(ctx); err != nil {
		return err
	}
	return s.change(ctx, runID, func(c *change) error {
		if c.Running() || c.State == trouvev1.RunState_RUN_STATE_SUCCEEDED {
			return nil
		}
		var owed trouvev1.StepRun
		later, err := first(c.querier, func(runID *string) []any { return []any{wire{&owed}, runID} },
			`SELECT mine.record, later.run_id FROM steps mine
			JOIN steps later ON later.target = mine.target AND later.run_time > mine.run_time AND later.wrote
			WHERE mine.run_id = $1 AND mine.writes LIMIT 1`, runID)
		if err == nil {
			return &SupersededError{Trouve: owed.GetTrouve(), RunID: later}
		} else if !errors.Is(err, ErrNotFound) {
			return err
		}
		if err := c.resetSteps(); err != nil {
			return err
		}
		c.Threads, c.timeout = cmp.Or(pace.Threads, c.Threads), cmp.Or(pace.Timeout.Microseconds(), c.timeout)
		return s.beginAttempt(c)
	})
}

// Resume takes up the interrupted runs of earlier resumable processes.
func (s *Store) Resume(ctx context.Context) error {
	if err := s.noticeDeaths(ctx); err != nil {
		return err
	}
	runs, err := s.heads(ctx, "state = $1 AND resumable", trouvev1.RunState_RUN_STATE_INTERRUPTED)
	for _, run := range runs {
		err = errors.Join(err, s.change(ctx, run.RunID, func(c *change) error {
			if c.State != trouvev1.RunState_RUN_STATE_INTERRUPTED {
				return nil
			}
			return s.adopt(c)
		}))
	}
	return err
}

// Cancel tells a run to stop. Its steps in flight learn of it when they renew
// their leases; with none, the run ends here. An interrupted run is adopted, so
// that this process can stop what its steps left running.
func (s *Store) Cancel(ctx context.Context, runID string) error {
	if err := s.noticeDeaths(ctx); err != nil {
		return err
	}
	return s.change(ctx, runID, func(c *change) error {
		if c.State == trouvev1.RunState_RUN_STATE_INTERRUPTED {
			if err := s.adopt(c); err != nil {
				return err
			}
		}
		if !c.Running() {
			return nil
		}
		c.cancelled = true
		counts, err := countSteps(c.querier, runID)
		if err != nil || counts.GetRunning() > 0 {
			return err
		}
		return c.conclude()
	})
}

// Conclude ends an attempt that has no step left to start, and returns its state.
func (s *Store) Conclude(ctx context.Context, a Attempt) (state trouvev1.RunState, err error) {
	err = s.changeAttempt(ctx, a, func(c *change) error {
		defer func() { state = c.State }()
		return c.conclude()
	})
	return state, err
}

func (c *change) conclude() error {
	stop := c.Stop()
	if err := c.cancelUnfinished(stop); err != nil {
		return err
	}
	summary, err := summarize(c.querier, c.Head)
	if err != nil {
		return err
	}
	switch steps := summary.GetSteps(); {
	case steps.GetSucceeded() == steps.GetTotal():
		c.State = trouvev1.RunState_RUN_STATE_SUCCEEDED
	case steps.GetCancelled() > 0 && c.cancelled:
		c.State, summary.Error = trouvev1.RunState_RUN_STATE_CANCELLED, stop
	case steps.GetCancelled() > 0 && stop != nil:
		c.State, summary.Error = trouvev1.RunState_RUN_STATE_FAILED, stop
	default:
		message := fmt.Sprintf("%d of %d steps failed", steps.GetFailed(), steps.GetTotal())
		c.State, summary.Error = trouvev1.RunState_RUN_STATE_FAILED, &trouvev1.Failure{Reason: "STEPS_FAILED", Message: message}
	}
	if c.failure, err = proto.Marshal(summary.GetError()); err != nil {
		return err
	}
	c.endTime = now()
	summary.State, summary.EndTime, summary.Stopping = c.State, timestamp(c.endTime), false
	summary.LastSequence++
	return c.emit(&trouvev1.Event{Detail: &trouvev1.Event_RunFinished{RunFinished: summary}})
}

// Prune deletes the runs that ended before the cutoff, and the interrupted ones
// that started before it.
func (s *Store) Prune(ctx context.Context, cutoff time.Time) error {
	const expired = "state <> $1 AND start_time < $2 AND end_time < $2"
	runs, err := s.heads(ctx, expired, trouvev1.RunState_RUN_STATE_RUNNING, cutoff.UnixMicro())
	for _, run := range runs { // one at a time, so that live runs get their turn
		err = errors.Join(err, s.transact(ctx, func(q *querier) error {
			return q.exec("DELETE FROM runs WHERE "+expired+" AND run_id = $3", trouvev1.RunState_RUN_STATE_RUNNING, cutoff.UnixMicro(), run.RunID)
		}))
	}
	return err
}
