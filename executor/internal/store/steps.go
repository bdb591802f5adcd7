package store

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/types/known/timestamppb"

	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// Outcome is how a step ended.
type Outcome struct {
	Record *trouvev1.StepRun
	// Wrote says that the step changed its target. Final adds that running it
	// again would not, as its load is in the ledger.
	Wrote, Final bool
	// Skip lists the steps that cannot run now.
	Skip []int
}

// positioned is a step's record and its place in the plan.
type positioned struct {
	position int
	record   *trouvev1.StepRun
}

func (p *positioned) fields() []any { return append(message(&p.record), &p.position) }

func pendingRecord(runID, trouve, target string, kind trouvev1.TrouveType) *trouvev1.StepRun {
	return &trouvev1.StepRun{RunId: runID, Trouve: trouve, Target: target, Type: kind, State: trouvev1.StepState_STEP_STATE_PENDING}
}

func unfinished(state trouvev1.StepState) bool {
	return state == trouvev1.StepState_STEP_STATE_PENDING || state == trouvev1.StepState_STEP_STATE_RUNNING
}

func (c *change) step(position int) (*trouvev1.StepRun, error) {
	return first(c.querier, message[trouvev1.StepRun], "SELECT record FROM steps WHERE run_id = $1 AND position = $2", c.RunID, position)
}

func (c *change) saveStep(position int, record *trouvev1.StepRun) error {
	return c.exec("UPDATE steps SET state = $3, record = $4 WHERE run_id = $1 AND position = $2", c.RunID, position, record.GetState(), wire{record})
}

func (c *change) startStep(position int, record *trouvev1.StepRun) error {
	record.State, record.StartTime = trouvev1.StepState_STEP_STATE_RUNNING, timestamppb.Now()
	if err := c.saveStep(position, record); err != nil {
		return err
	}
	return c.emit(&trouvev1.Event{Detail: &trouvev1.Event_StepStarted{StepStarted: record}})
}

func (c *change) finishStep(position int, o Outcome) error {
	o.Record.EndTime = timestamppb.Now()
	succeeded, duration := o.Record.GetState() == trouvev1.StepState_STEP_STATE_SUCCEEDED, int64(0)
	if succeeded && o.Record.GetAlreadyAppliedTime() == nil {
		duration = o.Record.GetEndTime().AsTime().Sub(o.Record.GetStartTime().AsTime()).Microseconds()
	}
	err := c.exec(`UPDATE steps SET state = $3, record = $4, duration = $5, wrote = wrote OR $6, writes = writes AND $7
		WHERE run_id = $1 AND position = $2`,
		c.RunID, position, o.Record.GetState(), wire{o.Record}, duration, o.Wrote, !succeeded && !o.Final)
	if err != nil {
		return err
	}
	if err := c.emit(&trouvev1.Event{Detail: &trouvev1.Event_StepFinished{StepFinished: o.Record}}); err != nil {
		return err
	}
	return c.skip(o.Skip, o.Record.GetTrouve())
}

func (c *change) skip(positions []int, cause string) error {
	for _, position := range positions {
		record, err := c.step(position)
		if err != nil {
			return err
		}
		if record.GetState() != trouvev1.StepState_STEP_STATE_PENDING {
			continue
		}
		record.State = trouvev1.StepState_STEP_STATE_SKIPPED
		record.Error = &trouvev1.Failure{Reason: "UPSTREAM_FAILED", Message: fmt.Sprintf("its upstream %s failed", cause), Upstream: cause}
		if err := c.finishStep(position, Outcome{Record: record}); err != nil {
			return err
		}
	}
	return nil
}

// cancelUnfinished ends the steps that the scheduler has given up on.
func (c *change) cancelUnfinished(why *trouvev1.Failure) error {
	steps, err := collect(c.querier, (*positioned).fields,
		"SELECT record, position FROM steps WHERE run_id = $1 AND state IN ($2, $3) ORDER BY position",
		c.RunID, trouvev1.StepState_STEP_STATE_PENDING, trouvev1.StepState_STEP_STATE_RUNNING)
	if err != nil {
		return err
	}
	for _, step := range steps {
		step.record.State, step.record.Error = trouvev1.StepState_STEP_STATE_CANCELLED, why
		if err := c.finishStep(step.position, Outcome{Record: step.record}); err != nil {
			return err
		}
	}
	return nil
}

// resetSteps makes every step that did not succeed pending again.
func (c *change) resetSteps() error {
	steps, err := collect(c.querier, (*positioned).fields,
		"SELECT record, position FROM steps WHERE run_id = $1 AND state <> $2", c.RunID, trouvev1.StepState_STEP_STATE_SUCCEEDED)
	if err != nil {
		return err
	}
	for _, step := range steps {
		old := step.record
		if err := c.saveStep(step.position, pendingRecord(c.RunID, old.GetTrouve(), old.GetTarget(), old.GetType())); err != nil {
			return err
		}
	}
	return nil
}

// Progress is what a scheduler needs to know of a step.
type Progress struct {
	State trouvev1.StepState
	// LastDuration is how many microseconds the target's latest build took, or 0.
	LastDuration int64
}

// Progress returns that of each step of a run, in order.
func (s *Store) Progress(ctx context.Context, runID string) ([]Progress, error) {
	return collect(s.read(ctx), func(p *Progress) []any { return []any{&p.State, &p.LastDuration} },
		`SELECT state, coalesce((
			SELECT duration FROM steps earlier WHERE earlier.target = steps.target AND earlier.wrote AND earlier.duration > 0
			ORDER BY earlier.run_time DESC LIMIT 1), 0)
		FROM steps WHERE run_id = $1 ORDER BY position`, runID)
}

// Note stores an event of a step that holds no lease.
func (s *Store) Note(ctx context.Context, a Attempt, event *trouvev1.Event) error {
	return s.changeAttempt(ctx, a, func(c *change) error { return c.emit(event) })
}

// GiveUp fails a step that could not get its lease, unless it has been started
// by someone who did.
func (s *Store) GiveUp(ctx context.Context, a Attempt, position int, why *trouvev1.Failure, skip []int) error {
	return s.changeAttempt(ctx, a, func(c *change) error {
		record, err := c.step(position)
		if err != nil {
			return err
		}
		held, err := first(c.querier, whole[int], "SELECT count(*) FROM leases WHERE run_id = $1 AND position = $2", c.RunID, position)
		if err != nil || held > 0 || !unfinished(record.GetState()) {
			return err
		}
		record.State, record.Error = trouvev1.StepState_STEP_STATE_FAILED, why
		return c.finishStep(position, Outcome{Record: record, Skip: skip})
	})
}
